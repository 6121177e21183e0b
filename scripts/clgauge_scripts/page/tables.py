"""The page's tables: the ceilings, what went wrong, and the offload answers."""

from collections import Counter, defaultdict
from itertools import combinations
from typing import NamedTuple, Optional

from .. import offload
from ..cells import readable, speedup_of
from ..columns import Column, row_counts
from ..formats import format_size, format_speedup
from ..names import CEILINGS, ceilings, parse
from ..results import FAULTS


class Cell(NamedTuple):
    figure: str
    detail: str = ""
    share: float = 0  # of the line's best speed
    alarm: bool = False


class Line(NamedTuple):
    title: str
    name: str
    cells: list[Cell]


def _cell(column: Column, name: str, baseline: Optional[Column], shortest: float) -> Cell:
    row = column.rows.get(name)
    if not row or not row.ok:
        return Cell(readable(row), alarm=bool(row and row.status in FAULTS))
    speedup = speedup_of(row, baseline.rows.get(name)) if baseline and column is not baseline else None
    spread = row.high / row.time - 1
    detail = (
        format_speedup(speedup) if speedup else f"±{spread:.0%}" if spread >= 0.0095 else f"±{max(spread, 0.001):.1%}"
    )
    return Cell(readable(row), detail, shortest / row.time)


def ceiling_lines(columns: list[Column], names: list[str], baseline: Optional[Column]) -> list[Line]:
    lines = []
    for name in ceilings(row_counts(columns, names)):
        parts = parse(name)
        title = CEILINGS.get(parts.family, parts.subject) + (
            f", {format_size(4 * parts.size, 'B')}" if parts.size else ""
        )
        shortest = min((row.time for column in columns if (row := column.measured(name))), default=0)
        lines.append(
            Line(title + ", cold" * parts.cold, name, [_cell(column, name, baseline, shortest) for column in columns])
        )
    return lines


class Trouble(NamedTuple):
    """The rows of one column that went without a figure in one way."""

    device: str
    status: str
    rows: str
    cards: str
    reason: list[str]


def _some(items: list[str], most: int = 4) -> str:
    return ", ".join(items[:most]) + f" and {len(items) - most:,} more" * (len(items) > most)


def troubles(columns: list[Column], names: list[str]) -> tuple[list[Trouble], list[Trouble]]:
    """Faults, each family on its own line; then what is only unsupported, interrupted or timed by the host."""
    faults: list[Trouble] = []
    lesser: list[Trouble] = []
    for column in columns:
        found = defaultdict(list)
        for run in column.runs:
            for name in names:
                if (row := run.rows.get(name)) and (not row.ok or row.clock_fault):
                    key = (row.status, parse(name).family) if row.status in FAULTS else (row.status, "")
                    found[key].append((name, run.card, row.reason or row.clock_fault))
        for (status, _), cases in found.items():
            rows, cards, reasons = (list(dict.fromkeys(part)) for part in zip(*cases))
            reason = (
                reasons[0][:2000].splitlines()[:12]
                if status in FAULTS
                else [_some([each[:200] for each in reasons], 2)]
            )
            trouble = Trouble(
                column.title, "clock failed its audit" if status == "ok" else status, _some(rows), _some(cards), reason
            )
            (faults if status in FAULTS else lesser).append(trouble)
    return faults, lesser


def status_counts(columns: list[Column], names: list[str]) -> "Counter[str]":
    return Counter(
        run.rows[name].status for column in columns for run in column.runs for name in names if name in run.rows
    )


class Match(NamedTuple):
    rival: Column
    base: Column
    answers: dict[str, list[offload.Answer]]


def matches(
    columns: list[Column], plotted: list[Column], base: Column, names: list[str]
) -> tuple[list[Match], list[Match]]:
    """The pairs to show, and the others: every column against the base, and the plotted ones against each other."""
    costs = {column: offload.costs(column) for column in columns}
    rivals = sorted((column for column in columns if column is not base), key=lambda column: column.model.type == "cpu")
    pairs = [*((rival, base) for rival in rivals), *combinations(filter(plotted.__contains__, rivals), 2)]
    every = [
        Match(one, other, found) for one, other in pairs if (found := offload.answers(costs[one], costs[other], names))
    ]
    with_base = [match for match in every if match.base is base]
    # Offloading is from one type of device to another.
    shown = ([match for match in with_base if match.rival.model.type != base.model.type] or with_base or every)[:4]
    return shown, [match for match in every if match not in shown]
