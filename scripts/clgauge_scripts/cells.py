"""A row's figure, in the metric that was asked for."""

from typing import Optional

from .formats import format_rate, format_time
from .results import Row

METRICS = ["rate", "time", "host_time", "bytes", "flops"]
MARKS = {
    "~": "unstable: its interval stayed wide",
    "†": "timed by the host, because the device's clock failed its audit",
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
    return base.host_time / row.host_time if metric == "host_time" else row.speedup(base)


def readable(row: Optional[Row], metric: str = "rate") -> str:
    if row is None:
        return "-"
    if not row.ok:
        return row.status
    unit = unit_of(row, metric)
    value = value_of(row, metric, unit)
    marks = ("~" if row.unstable else "") + ("†" if row.clock_fault else "")
    return f"{row.label} {marks}{format_time(value) if unit == 'ns' else format_rate(value, unit)}".strip()
