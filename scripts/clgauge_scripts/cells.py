"""A row's figure and its ratio, in the metric that was asked for."""

from typing import Iterable, Optional

from .formats import format_rate, format_speedup, format_time
from .results import UNCHECKED, Row

METRICS = ["rate", "time", "host_time", "bytes", "flops"]
MARKS = {
    "~": "unstable: its interval stayed wide",
    "†": "timed by the host, because the device's clock failed its audit; a ratio with it is of both hosts' times",
    "!": "some of the column's runs failed this row; the figure is from the others",
}


def unit_of(row: Row, metric: str) -> str:
    """A row without such a rate shows its time."""
    unit = {"rate": row.unit, "bytes": "B/s", "flops": "FLOP/s"}.get(metric, "")
    return unit if unit in row.rates else "ns"


def value_of(row: Row, metric: str, unit: str) -> float:
    return row.rates.get(unit, row.host_time if metric == "host_time" else row.time)


def speedup_of(row: Optional[Row], base: Optional[Row], metric: str = "rate") -> Optional[float]:
    if not (row and base and row.ok and base.ok):
        return None
    if metric == "host_time":
        return base.host_time / row.host_time
    return None if row.negligible_below or base.negligible_below else row.speedup(base)


def _marks(row: Row) -> str:
    return "".join(mark for mark, shown in zip(MARKS, (row.unstable, row.clock_fault, row.failed_elsewhere)) if shown)


def legend(rows: Iterable[Optional[Row]]) -> list[str]:
    """What the marks on these rows mean."""
    measured = [row for row in rows if row and row.ok]
    used = {mark for row in measured for mark in _marks(row)}
    notes = [f"{mark} {meaning}" for mark, meaning in MARKS.items() if mark in used]
    if any(row.method == UNCHECKED for row in measured):
        notes.append("unchecked: from a plain Google Benchmark file; neither the work nor the clock was checked")
    if len({row.method for row in measured}) > 1:
        notes.append("† the files were timed by different methods, so a ratio between them is of the hosts' times")
    return notes


def readable(row: Optional[Row], metric: str = "rate") -> str:
    if row is None:
        return "-"
    if not row.ok:
        return row.status
    unit = unit_of(row, metric)
    value = value_of(row, metric, unit)
    if row.negligible_below and metric != "host_time":
        figure = f"<{format_time(row.negligible_below)}"
    elif unit != "ns":
        figure = format_rate(value, unit)
    else:
        figure = format_time(value) + (f"/{row.per}" if row.per and row.rates else "")
    return f"{row.label} {_marks(row)}{figure}".strip()


def readable_ratio(row: Optional[Row], base: Optional[Row], metric: str = "rate") -> str:
    speedup = speedup_of(row, base, metric)
    if not (speedup and row and base):
        return "-"
    return ("†" if row.clock_fault or not row.same_clock(base) else "") + format_speedup(speedup)
