"""What stands side by side: a column for each run, or one for many runs of identical devices."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import cached_property
from typing import Callable, Collection, Iterable, Optional

from .costs import KernelCosts, kernel_costs
from .device_names import short_name
from .results import Model, Row, Run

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

    @cached_property
    def costs(self) -> dict[str, KernelCosts]:
        return kernel_costs(self.rows)

    def measured(self, name: str) -> Optional[Row]:
        row = self.rows.get(name)
        return row if row and row.ok else None


def by_model(runs: Iterable[Run]) -> list[list[Run]]:
    groups = defaultdict(list)
    for run in runs:
        groups[run.model].append(run)
    return list(groups.values())


def current(runs: list[Run]) -> list[Run]:
    """A label marks a version of the work, so each card counts only with the label of its latest run."""
    labels = {run.card: run.label for run in sorted(runs, key=lambda run: run.date)}
    return [run for run in runs if run.label == labels[run.card]]


def typical(rows: list[Row]) -> Row:
    """The row of the median run. Its interval grows to span the middle 80% of the runs."""
    measured = [row for row in rows if row.ok]
    faults = [row for row in rows if row.faulty]
    if not measured:
        return (faults or rows)[0]
    ranked = sorted([row for row in measured if not row.clock_fault] or measured, key=lambda row: row.time)
    middle, tail = ranked[len(ranked) // 2], len(ranked) // 10
    low, high = min(middle.low, ranked[tail].time), max(middle.high, ranked[-1 - tail].time)
    return middle._replace(low=low, high=high, failed_elsewhere=bool(faults))


def typical_rows(runs: list[Run]) -> dict[str, Row]:
    if len(runs) == 1:
        return runs[0].rows
    names = {name for run in runs for name in run.rows}
    return {name: typical([run.rows[name] for run in runs if name in run.rows]) for name in names}


def _remark(runs: list[Run]) -> str:
    counted = current(runs)
    incomplete = sum(not run.complete for run in counted)
    if len(runs) == 1:
        return " (incomplete)" if incomplete else ""
    text = f"{len(runs)} runs" if counted == runs else f"the latest {len(counted)} of {len(runs)} runs"
    return f" ({text}, {incomplete} incomplete)" if incomplete else f" ({text})"


def _file_name(run: Run) -> str:
    """Unless it is the one that clgauge gave it, which begins with a timestamp."""
    return "" if re.match(r"\d{8}T\d{6}Z", run.path.name) else run.path.stem


def _numbered(titles: list[str], groups: list[list[Run]]) -> list[str]:
    """Titles that are still alike get a number, from the oldest run on."""
    counts, numbers = Counter(titles), Counter[str]()
    for at in sorted(range(len(titles)), key=lambda at: groups[at][0].date):
        if counts[title := titles[at]] > 1:
            numbers[title] += 1
            titles[at] = f"{title}, run {numbers[title]}"
    return titles


def _titles(groups: list[list[Run]], exact: bool) -> list[str]:
    """Each group's device, with just as much more as tells it from the others."""
    details: list[Callable[[Run], str]] = [
        lambda run: run.model.driver,
        lambda run: run.model.platform,
        lambda run: run.model.name,
        lambda run: f"{run.model.compute_units} compute units",
        lambda run: f"timing method {run.model.method}",
        lambda run: run.host,
        lambda run: run.address,
        lambda run: run.label,
        (lambda run: run.date) if exact else _file_name,
        (lambda run: str(run.path)) if exact else (lambda run: run.date[:10]),
    ]
    titles = [runs[0].model.name if exact else short_name(runs[0].model) for runs in groups]
    for detail in details:
        # A group has only those details in which its runs agree.
        words = [own.pop() if len(own) == 1 else "" for own in ({*map(detail, current(runs))} for runs in groups)]
        seen = defaultdict(set)
        for title, word in zip(titles, words):
            seen[title].add(word)
        titles = [f"{title}, {word}" if word and len(seen[title]) > 1 else title for title, word in zip(titles, words)]
    marks = {True: "", False: " (unchecked)"}
    return [title + _remark(runs) + marks[runs[0].checked] for title, runs in zip(_numbered(titles, groups), groups)]


def arrange(runs: list[Run], each: bool, apart: Collection[Run] = (), exact: bool = False) -> list[Column]:
    """In the order of the files. Runs that are set `apart` share a column with no other run. Titles that are `exact`
    are for programs: they have the driver's name for a device, and whole dates."""
    groups = []
    for same in by_model(apart):
        groups += [[run] for run in same] if each else [same]
    for same in by_model(run for run in runs if run not in apart):
        many = len(same) >= GROUP_RUNS or len({run.card for run in same}) >= GROUP_CARDS
        groups += [same] if many and not each else [[run] for run in same]
    places = {run: at for at, run in enumerate(runs)}
    groups.sort(key=lambda group: places[group[0]])
    return [Column(title, group, typical_rows(current(group))) for title, group in zip(_titles(groups, exact), groups)]


def row_counts(columns: list[Column], names: list[str]) -> "Counter[str]":
    """How many of the columns have a figure or a fault for each row."""
    rows = {name: [column.rows[name] for column in columns if name in column.rows] for name in names}
    return Counter({name: sum(row.ok or row.faulty for row in own) for name, own in rows.items()})
