"""A part of the page that shows figures: plots, or bars that the browser draws."""

from dataclasses import dataclass, field
from typing import NamedTuple, Optional, Sequence

from ..columns import Column
from ..formats import format_figure, format_interval
from ..results import Figure, Row
from .colours import COLOURS
from .plots import MARKERS, Plot, Point, Series


class Device(NamedTuple):
    """A column that is plotted."""

    column: Column
    place: int

    @property
    def colour(self) -> str:
        return COLOURS[self.place]

    def series(self, points: Sequence[Point], dashes: str = "-", what: str = "") -> Series:
        label = f"{self.column.title}, {what}" if what else self.column.title
        return Series(points, self.colour, MARKERS[self.place], dashes, label, device=self.place)


def figure_of(row: Row, unit: str) -> Figure:
    """The row's time or rate, with its interval."""
    if unit == "ns":
        return Figure(row.time, row.low, row.high)
    amount = row.rates[unit] * row.time
    return Figure(row.rates[unit], amount / row.high, amount / row.low)


def reading(figure: Figure, unit: str) -> str:
    interval = f" ({format_interval(figure, unit)})" if figure.low < figure.high else ""
    return format_figure(figure.value, unit) + interval


def point_at(x: float, where: str, figure: Figure, unit: str) -> Point:
    return Point(x, *figure, f"{where}: {reading(figure, unit)}")


class Stretch(NamedTuple):
    """From and to, as shares of a bar's track."""

    start: float
    end: float
    colour: str = ""

    @property
    def shown(self) -> "Stretch":
        """The part of it that lies on the track."""
        return self._replace(start=min(max(self.start, 0), 1), end=min(max(self.end, 0), 1))


class Bar(NamedTuple):
    label: str
    figure: str
    parts: list[Stretch]
    interval: Optional[Stretch] = None
    point: Optional[float] = None
    device: Optional[Device] = None
    remark: str = ""
    alarm: bool = False


class Chart(NamedTuple):
    title: str
    bars: list[Bar]
    caption: str = ""
    device: Optional[int] = None  # if it is all about one that the page can hide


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
    terms: dict[str, str] = field(default_factory=dict)  # words on it, and what they mean
    notes: list[str] = field(default_factory=list)


MOST_PLOTS = 24  # a page of more would be slow to make and to read


def left_out(count: int, what: str, most: int = MOST_PLOTS) -> list[str]:
    return [f"The first {most} of {count} {what} are plotted; --filter chooses others"] if count > most else []
