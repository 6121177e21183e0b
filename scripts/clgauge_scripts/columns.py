"""What stands side by side: a column for each run, or one for many runs of identical devices."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from typing import Callable, Collection, Iterable, Optional

from .inputs import InputError
from .results import FAULTS, Model, Row, Run

# Fewer runs than this, on fewer cards, are there to be compared with each other.
GROUP_CARDS = 3
GROUP_RUNS = 5


@dataclass(frozen=True, eq=False)
class Column:
    title: str
    runs: list[Run]
    rows: dict[str, Row]

    @property
    def model(self) -> Model:
        return self.runs[0].model

    def measured(self, name: str) -> Optional[Row]:
        row = self.rows.get(name)
        return row if row and row.ok else None


def by_model(runs: Iterable[Run]) -> list[list[Run]]:
    groups = defaultdict(list)
    for run in runs:
        groups[run.model].append(run)
    return list(groups.values())


def typical(rows: list[Row]) -> Row:
    """The row of the median run. Its interval grows to span the middle 80% of the runs."""
    measured = [row for row in rows if row.ok]
    faults = [row for row in rows if row.status in FAULTS]
    # Among more runs, a fault is pointed out as an outlier.
    if not measured or (faults and len(rows) < GROUP_CARDS):
        return (faults or rows)[0]
    ranked = sorted([row for row in measured if not row.clock_fault] or measured, key=lambda row: row.time)
    middle, tail = ranked[len(ranked) // 2], len(ranked) // 10
    return middle._replace(low=min(middle.low, ranked[tail].time), high=max(middle.high, ranked[-1 - tail].time))


def typical_rows(runs: list[Run]) -> dict[str, Row]:
    if len(runs) == 1:
        return runs[0].rows
    names = {name for run in runs for name in run.rows}
    return {name: typical([run.rows[name] for run in runs if name in run.rows]) for name in names}


def _titles(groups: list[list[Run]]) -> list[str]:
    """Each group's device, with just as much more as tells it from the others."""
    details: list[Callable[[Run], str]] = [
        lambda run: run.model.driver,
        lambda run: run.model.platform,
        lambda run: f"{run.model.compute_units} compute units",
        lambda run: run.host,
        lambda run: run.address,
        lambda run: run.date,
        lambda run: str(run.path),
    ]
    keys = [runs[0].model.name for runs in groups]
    for detail in details:
        seen = defaultdict(set)
        for key, runs in zip(keys, groups):
            seen[key].add(detail(runs[0]))
        keys = [f"{key}, {detail(runs[0])}" if len(seen[key]) > 1 else key for key, runs in zip(keys, groups)]
    return [key + _remark(runs) for key, runs in zip(keys, groups)]


def _remark(runs: list[Run]) -> str:
    incomplete = sum(not run.complete for run in runs)
    if len(runs) == 1:
        return " (incomplete)" if incomplete else ""
    return f" ({len(runs)} runs, {incomplete} incomplete)" if incomplete else f" ({len(runs)} runs)"


def arrange(runs: list[Run], each: bool, apart: Collection[Run] = ()) -> list[Column]:
    """In the order of the files. Runs that are set `apart` share a column with no other run."""
    groups = []
    for same in by_model(apart):
        groups += [[run] for run in same] if each else [same]
    for same in by_model(run for run in runs if run not in apart):
        many = len(same) >= GROUP_RUNS or len({run.card for run in same}) >= GROUP_CARDS
        groups += [same] if many and not each else [[run] for run in same]
    places = {run: at for at, run in enumerate(runs)}
    groups.sort(key=lambda group: places[group[0]])
    return [Column(title, group, typical_rows(group)) for title, group in zip(_titles(groups), groups)]


def find(columns: list[Column], wanted: str) -> Column:
    """The one column that `wanted` means: its title, its kind of device, its label, or part of its title."""
    tests: list[Callable[[Column], bool]] = [
        lambda column: wanted == column.title,
        lambda column: wanted == column.model.type,
        lambda column: {wanted} == {run.label for run in column.runs},
        lambda column: wanted.casefold() in column.title.casefold(),
    ]
    found: list[Column] = next(filter(None, ([*filter(test, columns)] for test in tests)), [])
    if len(found) != 1:
        choices = "; ".join(column.title for column in (found or columns)[:20])
        cause = "matches several columns" if found else "is no file, and matches none of the columns"
        raise InputError(f"the baseline '{wanted}' {cause}: {choices}")
    return found[0]


def row_counts(columns: list[Column], names: list[str]) -> "Counter[str]":
    """How many of the columns have each row."""
    return Counter({name: sum(name in column.rows for column in columns) for name in names})
