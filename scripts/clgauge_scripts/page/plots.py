"""Plots as SVG whose labels are text. They are small, so that a page can wrap them to any width."""

import io
import math
import random
import re
import warnings
from dataclasses import dataclass, field
from typing import Any, Callable, NamedTuple, Optional, Sequence

import matplotlib.style
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from ..formats import printable

# Hues that most colour-blind eyes tell apart. A device has its own marker as well.
COLOURS = "#0072b2 #d55e00 #009e73 #cc79a7 #e69f00 #56b4e9 #7b3294 #8c6d31".split()
MARKERS = "os^Dv<>p"
INK, FAINT, ALARM, GOOD = "#1f2933", "#7b8794", "#c81e1e", "#009e73"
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
    "axes.axisbelow": True,
    "grid.color": "#e4e7eb",
    "grid.linewidth": 0.6,
    "xtick.major.size": 0,
    "ytick.major.size": 0,
}


class Point(NamedTuple):
    x: float
    y: float
    low: float
    high: float


class Series(NamedTuple):
    points: Sequence[Point]
    colour: str
    marker: str = ""
    dashes: str = "-"  # or "--", ":", or "" for no line
    label: str = ""
    width: float = 1.3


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


def log_axis(values: Sequence[float], label: Callable[[float], str], title: str = "", most: int = 9) -> Axis:
    """A little wider than the values, with round ticks that are as far apart as `most` of them would be."""
    low, high = min(values), max(values)
    margin = max((high / low) ** 0.07, 1.06)
    low, high = low / margin, high * margin
    return Axis(low, high, {tick: label(tick) for tick in _round_values(low, high, most)}, title)


def value_axis(series: Sequence[Series], label: Callable[[float], str]) -> Axis:
    return log_axis([point.y for each in series for point in each.points], label)


def line_through(*corners: tuple[float, float]) -> list[Point]:
    """Points without intervals."""
    return [Point(x, y, y, y) for x, y in corners]


def scattered(values: Sequence[float], y: float) -> list[Point]:
    """Dots about the height y, apart enough to be counted."""
    chance = random.Random(0)
    return line_through(*((value, y + chance.uniform(-0.25, 0.25)) for value in values))


def _draw_series(axes: Any, plot: Plot, series: Series) -> None:
    xs = [plot.x.place(point.x) for point in series.points]
    ys = [plot.y.place(point.y) for point in series.points]
    lows = [plot.y.place(point.low) for point in series.points]
    highs = [plot.y.place(point.high) for point in series.points]
    if lows != highs and series.dashes and len(xs) > 1:
        axes.fill_between(xs, lows, highs, color=series.colour, alpha=0.13, linewidth=0)
    elif lows != highs:
        axes.vlines(xs, lows, highs, color=series.colour, linewidth=1)
    line = Line2D(xs, ys, color=series.colour, marker=series.marker, ls=series.dashes, lw=series.width, mew=0)
    line.set_markersize(3.5 if len(xs) > 1 and (series.dashes or len(xs) > 3) else 5.5)
    if len(xs) == 1 and series.dashes == "--":
        # A lone point has no line to be dashed, so it is hollow.
        line.set(markerfacecolor="white", markeredgewidth=1)
    axes.add_line(line)


def _draw(plot: Plot, legend: Optional[Sequence[Series]]) -> Figure:
    width, height = (6.4, 3.6) if legend is not None else (3.7, 2.75)
    figure = Figure(figsize=(width, height))
    bottom = 0.45 if plot.x.title else 0.28
    axes = figure.add_axes((plot.left / width, bottom / height, 1 - (plot.left + 0.16) / width, 0.97 - bottom / height))
    for axis, shown, set_limits in (plot.x, axes.xaxis, axes.set_xlim), (plot.y, axes.yaxis, axes.set_ylim):
        set_limits(axis.place(axis.low), axis.place(axis.high))
        shown.set_ticks([axis.place(tick) for tick in axis.ticks], [*map(printable, axis.ticks.values())])
    # With a fixed place for them, matplotlib need not measure every tick to put the titles.
    axes.xaxis.set_label_coords(0.5, -0.26 / (height - bottom))
    axes.yaxis.set_label_coords(0, 0)
    axes.set_title(printable(plot.title) if legend is not None else "", y=1, fontweight="bold")
    axes.set_xlabel(plot.x.title, color=FAINT)
    for series in plot.series:
        _draw_series(axes, plot, series)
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
    return re.sub(r'<g id="[^"]*"', "<g", "<svg" + _svg(plot, None).partition("<svg")[2])


def svg_file(plot: Plot, legend: Sequence[Series]) -> str:
    return _svg(plot, legend, bbox_inches="tight")
