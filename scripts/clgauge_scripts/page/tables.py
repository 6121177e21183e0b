"""The page's tables of figures side by side."""

from typing import NamedTuple, Optional

from ..cells import legend, readable, readable_ratio, unit_of
from ..columns import Column
from ..formats import format_size, format_spread
from ..names import CEILINGS, parse
from ..results import Row, comparable
from ..selection import Selection
from .section import Device, figure_of

MOST_COLUMNS = 7


class Cell(NamedTuple):
    figure: str
    spread: str = ""
    ratios: list[str] = []  # against each device that can be the baseline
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


def _ratio(row: Row, base: Optional[Row]) -> str:
    if row is base:
        return "baseline"
    text = readable_ratio(row, base)
    return f"{text} {format_spread(row.speedup(base), '×')}" if base and text != "-" else ""


def _cells(name: str, columns: list[Column], devices: list[Device]) -> dict[Column, Cell]:
    rows = {column: row for column in columns if (row := column.measured(name))}
    times = [max(row.time, row.negligible_below) for row in comparable([*rows.values()])]
    best, bases = min(times, default=0), [device.column.measured(name) for device in devices]
    cells = {}
    for (column, row), time in zip(rows.items(), times):
        unit = unit_of(row, "rate")
        spread = "" if row.negligible_below else format_spread(figure_of(row, unit), unit)
        ratios = [_ratio(row, base) for base in bases] if len(columns) > 1 else []
        cells[column] = Cell(readable(row), spread, ratios, best / time, row.failed_elsewhere, row.variant)
    for column in [column for column in columns if column not in cells]:
        lost = column.rows.get(name)
        cells[column] = Cell(readable(lost), alarm=bool(lost and lost.faulty))
    return cells


def _title(name: str) -> str:
    parts = parse(name)
    words = [CEILINGS.get(parts.family, parts.subject)]
    if parts.size:
        words += [parts.way, format_size(parts.size)] if parts.kind == "kernel" else [format_size(4 * parts.size, "B")]
    return ", ".join([*words, "cold"] if parts.cold else words)


def side_by_side(selection: Selection, devices: list[Device], names: list[str]) -> SideBySide:
    """Without the columns that have none of these rows."""
    columns = [column for column in selection.columns if any(name in column.rows for name in names)]
    cells = {name: _cells(name, columns, devices) for name in names}
    count = (len(columns) + MOST_COLUMNS - 1) // MOST_COLUMNS
    blocks = []
    for part in range(count):
        shown = [column for at, column in enumerate(columns) if at * count // len(columns) == part]
        blocks.append(Block(shown, [Line(_title(name), name, [cells[name][each] for each in shown]) for name in names]))
    return SideBySide(blocks, legend(([each.rows.get(name) for each in columns] for name in names), with_ratios=True))
