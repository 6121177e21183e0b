"""The page's tables: figures side by side, and the offload answers."""

from itertools import combinations
from typing import NamedTuple, Optional

from .. import offload
from ..cells import legend, readable, readable_ratio
from ..columns import Column
from ..costs import Measure
from ..formats import format_size
from ..names import CEILINGS, parse
from ..results import Row
from ..selection import Selection

MOST_COLUMNS = 7
MOST_MATCHES = 4


class Cell(NamedTuple):
    figure: str
    detail: str = ""
    share: float = 0  # of the line's best speed
    alarm: bool = False
    variant: str = ""


class Line(NamedTuple):
    title: str
    name: str
    cells: list[Cell]


class Block(NamedTuple):
    """As many columns as fit a page's width."""

    columns: list[Column]
    lines: list[Line]


class SideBySide(NamedTuple):
    blocks: list[Block]
    notes: list[str]


def _spread(row: Row) -> str:
    if row.negligible_below:
        return "too short to time"
    reach = row.high / row.time
    if reach > 1.25:
        return f"within {reach:.1f}×"
    return f"±{reach - 1:.0%}" if reach >= 1.0095 else f"±{max(reach - 1, 0.001):.1%}"


def _line(name: str, shown: list[Column], selection: Selection, best: Optional[Row]) -> Line:
    parts, baseline, cells = parse(name), selection.baseline, []
    for column in shown:
        row = column.rows.get(name)
        if not (row and row.ok and best):
            cells.append(Cell(readable(row), alarm=bool(row and row.faulty)))
            continue
        base = baseline.measured(name) if baseline and column is not baseline else None
        detail = readable_ratio(row, base) if base else _spread(row)
        cells.append(Cell(readable(row), detail, min(row.speedup(best), 1), row.failed_elsewhere, row.variant))
    words = [CEILINGS.get(parts.family, parts.subject)]
    if parts.size:
        words += [parts.way, format_size(parts.size)] if parts.kind == "kernel" else [format_size(4 * parts.size, "B")]
    return Line(", ".join([*words, "cold"] if parts.cold else words), name, cells)


def side_by_side(selection: Selection, names: list[str]) -> SideBySide:
    """Without the columns that have none of these rows."""
    columns = [column for column in selection.columns if any(name in column.rows for name in names)]
    measured = {name: [row for column in columns if (row := column.measured(name))] for name in names}
    best = {name: min(rows, key=lambda row: row.time) for name, rows in measured.items() if rows}
    count = (len(columns) + MOST_COLUMNS - 1) // MOST_COLUMNS
    parts = [
        [column for at, column in enumerate(columns) if at * count // len(columns) == part] for part in range(count)
    ]
    blocks = [Block(shown, [_line(name, shown, selection, best.get(name)) for name in names]) for shown in parts]
    return SideBySide(blocks, legend(row for rows in measured.values() for row in rows))


class Match(NamedTuple):
    rival: Column
    base: Column
    answers: dict[str, dict[Measure, offload.Answer]]


def matches(selection: Selection, plotted: list[Column]) -> tuple[list[Match], list[Match]]:
    """The pairs to show, and the others: every column against the base, and the plotted ones against each other."""
    base = selection.offload_base
    rivals = sorted((each for each in selection.columns if each is not base), key=lambda each: each.model.type == "cpu")
    pairs = [*((rival, base) for rival in rivals), *combinations([each for each in rivals if each in plotted], 2)]
    every = [Match(*pair, found) for pair in pairs if (found := offload.answers(*pair, selection.names))]
    with_base = [match for match in every if match.base is base]
    # Offloading is from one type of device to another.
    across = [match for match in with_base if match.rival.model.type != base.model.type]
    shown = (across or with_base or every)[:MOST_MATCHES]
    return shown, [match for match in every if match not in shown]
