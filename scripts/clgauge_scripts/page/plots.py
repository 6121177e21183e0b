"""Plots as SVG whose labels are text. They are small, so that a page can wrap them to any width."""

import io
import math
import re
import warnings
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Optional, Sequence

import matplotlib.style
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from ..formats import printable, tick_label
from .colours import FAINT, INK, PAPER, RULE, themed

MARKERS = "os^Dv<>p"
PAGE_SIZE, FILE_SIZE = (3.7, 2.75), (6.4, 3.6)  # inches
STYLE = {
    "svg.fonttype": "none",
    "svg.hashsalt": "clgauge",
    "text.parse_math": False,
    "font.size": 8.5,
    "text.color": INK,
    "axes.edgecolor": FAINT,
    "axes.linewidth": 0.6,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.facecolor": "none",
    "xtick.labelcolor": INK,
    "ytick.labelcolor": INK,
    "axes.axisbelow": True,
    "grid.color": RULE,
    "grid.linewidth": 0.6,
    "xtick.major.size": 0,
    "ytick.major.size": 0,
}


class Point(NamedTuple):
    x: float
    y: float
    low: float
    high: float
    reading: str = ""  # what the page tells a reader who points at it


class Series(NamedTuple):
    points: Sequence[Point]
    colour: str
    marker: str = ""
    dashes: str = "-"  # or "--", ":", or "" for no line
    label: str = ""
    width: float = 1.3
    device: Optional[int] = None  # its place among those that the page can hide


class Axis(NamedTuple):
    """Ticks are at values, with their labels."""

    low: float
    high: float
    ticks: dict[float, str]
    title: str = ""
    logarithmic: bool = True

    def place(self, value: float) -> float:
        # matplotlib gets linear axes, so that it adds no minor ticks and no labels of its own.
        return math.log10(value) if self.logarithmic else value


class Note(NamedTuple):
    x: float
    y: float
    text: str
    colour: str = INK
    beside: bool = False  # to the right of its place; otherwise above it, and towards the middle


@dataclass
class Plot:
    title: str
    x: Axis
    y: Axis
    series: list[Series]
    notes: list[Note] = field(default_factory=list)
    caption: str = ""
    left: float = 0.68  # inches for the labels of y
    device: Optional[int] = None  # if it is all about one that the page can hide


def _round_values(low: float, high: float, most: int) -> list[float]:
    if high / low < 5:
        even = MaxNLocator(most // 2 + 1, steps=[1, 2, 5, 10]).tick_values(low, high)
        return [tick for tick in even if low <= tick <= high]
    room = math.log(high / low) / most
    powers = range(math.floor(math.log10(low)), math.ceil(math.log10(high)) + 1)
    ticks: list[float] = []
    for steps in [1], [2, 5] if room < math.log(2) else [3]:
        for tick in (step * 10.0**power for step in steps for power in powers):
            if low <= tick <= high and all(abs(math.log(tick / other)) >= room for other in ticks):
                ticks.append(tick)
        if len(ticks) >= 3:
            break
    return sorted(ticks)


def log_axis(values: Sequence[float], unit: str, title: str = "", most: int = 9) -> Axis:
    """A little wider than the values, with round ticks that are as far apart as `most` of them would be."""
    low, high = min(values), max(values)
    margin = max((high / low) ** 0.07, 1.06)
    low, high = low / margin, high * margin
    return Axis(low, high, {tick: tick_label(tick, unit) for tick in _round_values(low, high, most)}, title)


def value_axis(series: Sequence[Series], unit: str) -> Axis:
    return log_axis([point.y for each in series for point in each.points], unit)


def line_through(*corners: tuple[float, float]) -> list[Point]:
    """Points without intervals."""
    return [Point(x, y, y, y) for x, y in corners]


class Layout(NamedTuple):
    """Where a plot's data go, in shares of its picture."""

    plot: Plot
    left: float
    bottom: float
    width: float
    height: float

    def xs(self, series: Series) -> list[float]:
        """Devices stand a little apart, so that lines which coincide each show their markers."""
        devices = sorted({each.device for each in self.plot.series if each.device is not None})
        axis = self.plot.x
        step = (axis.place(axis.high) - axis.place(axis.low)) * min(0.014, 0.05 / max(len(devices), 1))
        shift = 0 if series.device is None else step * (devices.index(series.device) - (len(devices) - 1) / 2)
        return [axis.place(point.x) + shift for point in series.points]

    def shares(self, x: float, y: float) -> tuple[float, float]:
        """From the picture's left and top, for places on the axes."""
        across, up = (
            (at - axis.place(axis.low)) / (axis.place(axis.high) - axis.place(axis.low))
            for at, axis in ((x, self.plot.x), (y, self.plot.y))
        )
        return self.left + across * self.width, 1 - self.bottom - up * self.height


def _layout(plot: Plot, size: tuple[float, float]) -> Layout:
    (width, height), bottom = size, 0.45 if plot.x.title else 0.28
    return Layout(plot, plot.left / width, bottom / height, 1 - (plot.left + 0.16) / width, 0.97 - bottom / height)


def _draw_series(axes: Any, layout: Layout, series: Series) -> None:
    xs, place = layout.xs(series), layout.plot.y.place
    ys = [place(point.y) for point in series.points]
    lows, highs = [place(point.low) for point in series.points], [place(point.high) for point in series.points]
    gid = None if series.device is None else f"device-{series.device}"
    if lows != highs and series.dashes and len(xs) > 1:
        axes.fill_between(xs, lows, highs, color=series.colour, alpha=0.13, linewidth=0, gid=gid)
    elif lows != highs:
        axes.vlines(xs, lows, highs, color=series.colour, linewidth=1, gid=gid)
    line = Line2D(xs, ys, color=series.colour, marker=series.marker, ls=series.dashes, lw=series.width, mew=0, gid=gid)
    line.set_markersize(3.5 if len(xs) > 1 and (series.dashes or len(xs) > 3) else 5.5)
    if series.dashes == "--":
        # Hollow and larger, these still show where a solid line covers theirs.
        line.set(markerfacecolor="none", markeredgewidth=0.7, markersize=5.5)
    axes.add_line(line)


def _draw(plot: Plot, legend: Optional[Sequence[Series]]) -> Figure:
    size = FILE_SIZE if legend is not None else PAGE_SIZE
    figure, layout = Figure(figsize=size, facecolor=PAPER), _layout(plot, size)
    axes = figure.add_axes(layout[1:])
    for axis, shown, set_limits in (plot.x, axes.xaxis, axes.set_xlim), (plot.y, axes.yaxis, axes.set_ylim):
        set_limits(axis.place(axis.low), axis.place(axis.high))
        shown.set_ticks([axis.place(tick) for tick in axis.ticks], [*map(printable, axis.ticks.values())])
    # With a fixed place for them, matplotlib need not measure every tick to put the titles.
    axes.xaxis.set_label_coords(0.5, -0.26 / (size[1] * layout.height))
    axes.yaxis.set_label_coords(0, 0)
    axes.set_title(printable(plot.title) if legend is not None else "", y=1, fontweight="bold")
    axes.set_xlabel(plot.x.title, color=FAINT)
    for series in plot.series:
        _draw_series(axes, layout, series)
    middle = (plot.x.place(plot.x.low) + plot.x.place(plot.x.high)) / 2
    for note in plot.notes:
        x, y = plot.x.place(note.x), plot.y.place(note.y)
        side, gap = ("left", 5) if x < middle or note.beside else ("right", -5)
        axes.annotate(
            printable(note.text),
            (x, y),
            (gap, -2.5 if note.beside else 3),
            textcoords="offset points",
            ha=side,
            color=note.colour,
            size=7.5,
        )
    if legend:
        keys = [Line2D([], [], color=each.colour, marker=each.marker, ls=each.dashes, mew=0, ms=5) for each in legend]
        drawn = axes.legend(keys, ["key"] * len(keys), loc="upper left", bbox_to_anchor=(1.02, 1), frameon=False)
        # Given at once, a label that starts with an underscore would be left out.
        for text, each in zip(drawn.get_texts(), legend):
            text.set_text(printable(each.label))
    return figure


def _svg(plot: Plot, legend: Optional[Sequence[Series]], **options: Any) -> str:
    out = io.StringIO()
    # The default style comes first, so that a user's matplotlibrc cannot send the names through TeX.
    with matplotlib.style.context(["default", STYLE]), warnings.catch_warnings():
        # It is the viewer's fonts that draw the text.
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        metadata = dict.fromkeys(["Creator", "Date", "Format", "Type"])
        _draw(plot, legend).savefig(out, format="svg", metadata=metadata, **options)
    return out.getvalue()


def inline_svg(plot: Plot) -> str:
    """For a page, which has its own title and legend for it, and in which an id may stand only once."""
    svg = "<svg" + _svg(plot, None).partition("<svg")[2]
    svg = re.sub(r'<g id="[^"]*"', "<g", svg.replace('<g id="device-', '<g data-device="'))
    return re.sub(r"<[a-z][^<>]*#[^<>]*>", lambda tag: themed(tag[0]), svg)


def readings(plot: Plot) -> list[dict[str, Any]]:
    """For the page's script: each series whose points can be read, with their places in the picture."""
    layout, found = _layout(plot, PAGE_SIZE), []
    for series in plot.series:
        points = [
            [*(round(share, 4) for share in layout.shares(x, plot.y.place(point.y))), printable(point.reading)]
            for x, point in zip(layout.xs(series), series.points)
            if point.reading
        ]
        if points:
            found.append({"label": printable(series.label), "device": series.device, "points": points})
    return found


def svg_file(plot: Plot, legend: Sequence[Series]) -> str:
    return _svg(plot, legend, bbox_inches="tight")
