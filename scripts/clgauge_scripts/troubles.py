"""The rows that went without a figure, or without the device's clock, gathered into few lines."""

from collections import defaultdict
from typing import NamedTuple

from .columns import Column
from .names import parse
from .results import FAULTS


class Trouble(NamedTuple):
    """The rows of one column that share a fate."""

    device: str
    status: str
    rows: str
    where: str
    reason: str


def _some(items: list[str], most: int = 4) -> str:
    shown = ", ".join(items[:most])
    return f"{shown} and {len(items) - most:,} more" if len(items) > most else shown


def _of_column(column: Column, names: list[str]) -> list[Trouble]:
    cases = defaultdict(list)
    for run in column.runs:
        for name in names:
            if (row := run.rows.get(name)) and (not row.ok or row.clock_fault):
                status = "clock failed its audit" if row.ok else row.status
                family = parse(name).family if status in FAULTS else ""
                cases[status, family].append((name, f"{run.card} {run.label}".strip(), row.reason or row.clock_fault))
    found = []
    for (status, _), own in cases.items():
        rows, places, reasons = (list(dict.fromkeys(part)) for part in zip(*own))
        reason = reasons[0][:2000] if status in FAULTS else _some([reason[:200] for reason in reasons], 2)
        found.append(Trouble(column.title, status, _some(rows), _some(places), reason))
    return found


def troubles(columns: list[Column], names: list[str]) -> tuple[list[Trouble], list[Trouble]]:
    """Faults, a line for each family of rows; then what is only unsupported, interrupted or timed by the host."""
    found = [trouble for column in columns for trouble in _of_column(column, names)]
    return [each for each in found if each.status in FAULTS], [each for each in found if each.status not in FAULTS]
