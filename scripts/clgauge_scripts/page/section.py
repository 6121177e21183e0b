"""A part of the page that shows figures: plots, or bars that the browser draws."""

from dataclasses import dataclass, field
from typing import NamedTuple, Optional, Sequence

from ..columns import Column
from ..results import Row
from .plots import COLOURS, MARKERS, Plot, Point, Series


class Device(NamedTuple):
    """A column that is plotted."""

    column: Column
    place: int

    @property
    def colour(self) -> str:
        return COLOURS[self.place]

    def series(self, points: Sequence[Point], dashes: str = "-") -> Series:
        return Series(points, self.colour, MARKERS[self.place], dashes, self.column.title)


def figure_point(x: float, row: Row, unit: str) -> Point:
    """The row's time or rate, with its interval."""
    if unit == "ns":
        return Point(x, row.time, row.low, row.high)
    amount = row.rates[unit] * row.time
    return Point(x, row.rates[unit], amount / row.high, amount / row.low)


class Stretch(NamedTuple):
    """From and to, as shares of a bar's track."""

    start: float
    end: float
    colour: str = ""
    hint: str = ""


class Bar(NamedTuple):
    label: str
    figure: str
    parts: list[Stretch]
    interval: Optional[Stretch] = None
    point: Optional[float] = None
    heading: Optional[Device] = None  # starts a device's bars
    remark: str = ""
    alarm: bool = False


class Chart(NamedTuple):
    title: str
    bars: list[Bar]
    caption: str = ""


@dataclass
class Section:
    key: str
    title: str
    sentence: str
    legend: list[Series] = field(default_factory=list)
    plots: list[Plot] = field(default_factory=list)
    charts: list[Chart] = field(default_factory=list)
    folded: list[Chart] = field(default_factory=list)
    folded_title: str = ""
    remark: str = ""


# A page of more would be slow to make and to read.
MOST_PLOTS = 24


def left_out(count: int, what: str) -> str:
    return (
        f"The first {MOST_PLOTS} of {count} {what} are plotted; --filter chooses others." if count > MOST_PLOTS else ""
    )
