"""A row's figure and its ratio, in the metric that was asked for."""

from typing import Iterable, Optional

from .formats import format_figure, format_speedup, format_time
from .results import UNCHECKED, Energy, Figure, Row, one_clock

ENERGY_METRICS = ["watts", "joules", "per_joule", "sustained"]
METRICS = ["rate", "time", "host_time", "bytes", "flops", *ENERGY_METRICS]
TIMER_METRICS = ["rate", "time", "bytes", "flops"]  # those that go by a row's own timer
MARKS = {
    "~": "unstable: its interval stayed wide",
    "†": "timed by the host, because the device's clock failed its audit",
    "‡": "throttled, by the card or by a CPU quota",
    "!": "some of the column's runs failed this row; the figure is from the others",
}


def nanojoules(load: Energy) -> Figure:
    return Figure(*(each * 1e9 for each in load.joules))


def energy_figure(row: Row, metric: str) -> Optional[tuple[Figure, str]]:
    """With its unit, if the metric is one of energy and the row has it."""
    if not row.energy:
        return None
    work = row.rates.get(row.unit, 0) * row.time * 1e-9

    def over(amount: float, figure: Figure) -> Figure:
        return Figure(amount / figure.value, amount / figure.high, amount / figure.low)

    if metric == "watts":
        return row.energy.watts, "W"
    if metric == "joules" or (metric == "per_joule" and not work):
        return nanojoules(row.energy), "nJ"
    if metric == "per_joule":
        return over(work, row.energy.joules), row.unit.replace("/s", "/J")
    if metric == "sustained":
        return (over(work * 1e9, row.energy.time), row.unit) if work else (row.energy.time, "ns")
    return None


def unit_of(row: Row, metric: str) -> str:
    """A row without such a figure shows its time."""
    if found := energy_figure(row, metric):
        return found[1]
    unit = {"rate": row.unit, "bytes": "B/s", "flops": "FLOP/s"}.get(metric, "")
    return unit if unit in row.rates else "ns"


def value_of(row: Row, metric: str, unit: str) -> float:
    if (found := energy_figure(row, metric)) and found[1] == unit:
        return found[0].value
    return row.rates.get(unit, row.host_time if metric == "host_time" else row.time)


def speedup_of(row: Optional[Row], base: Optional[Row], metric: str = "rate") -> Optional[float]:
    if not (row and base and row.ok and base.ok):
        return None
    if metric == "host_time":
        return base.host_time / row.host_time
    if metric in ENERGY_METRICS:
        own, other = energy_figure(row, metric), energy_figure(base, metric)
        if not (own and other and own[1] == other[1]):
            return None
        return own[0].value / other[0].value if "/" in own[1] else other[0].value / own[0].value
    return None if row.same_clock(base) and (row.negligible_below or base.negligible_below) else row.speedup(base).value


def _marks(row: Row) -> str:
    return "".join(
        mark
        for mark, shown in zip(MARKS, (row.unstable, row.clock_fault, row.throttled, row.failed_elsewhere))
        if shown
    )


def legend(lines: Iterable[Iterable[Optional[Row]]], with_ratios: bool = False) -> list[str]:
    """What the marks on these rows mean. Each line has the rows of one name."""
    measured = [[row for row in line if row and row.ok] for line in lines]
    rows = [row for line in measured for row in line]
    used = {mark for row in rows for mark in _marks(row)}
    notes = [f"{mark} {meaning}" for mark, meaning in MARKS.items() if mark in used]
    if any(row.negligible_below for row in rows):
        notes.append("< too short to time")
    if any(row.method == UNCHECKED for row in rows):
        notes.append("unchecked: from a plain Google Benchmark file; neither the work nor the clock was checked")
    if with_ratios and not all(map(one_clock, measured)):
        notes.append("† on a ratio: of both hosts' times, as the two rows have different timers or timing methods")
    return notes


def readable(row: Optional[Row], metric: str = "rate") -> str:
    if row is None:
        return "-"
    if not row.ok:
        return row.status
    unit = unit_of(row, metric)
    value = value_of(row, metric, unit)
    if row.negligible_below and metric != "host_time" and not energy_figure(row, metric):
        figure = f"<{format_time(row.negligible_below)}"
    else:
        figure = format_figure(value, unit)
        figure += f"/{row.per}" if row.per and (unit == "nJ" or (unit == "ns" and row.rates)) else ""
    return f"{row.label} {_marks(row)}{figure}".strip()


def readable_ratio(row: Optional[Row], base: Optional[Row], metric: str = "rate") -> str:
    speedup = speedup_of(row, base, metric)
    if not (speedup and row and base):
        return "-"
    by_hosts = row.clock_fault or (not row.same_clock(base) and metric in TIMER_METRICS)
    return ("†" if by_hosts else "") + format_speedup(speedup)
