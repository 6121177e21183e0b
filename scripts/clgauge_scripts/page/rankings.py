"""The variants that a search tried, in the order of their times."""

from ..formats import format_time
from ..names import families_of, parse
from ..results import Row
from .plots import Plot, Point, log_axis, value_axis
from .section import MOST_PLOTS, Device, Section, left_out

MOST_VARIANTS = 300


def _points(row: Row) -> list[Point]:
    """Of a long ranking, all of the best and an even sample of the rest."""
    ranked = list(enumerate(sorted(row.ranking, key=lambda trial: trial.time), 1))
    half = MOST_VARIANTS // 2
    step = len(ranked) // half + 1 if len(ranked) > MOST_VARIANTS else 1
    points = []
    for place, (variant, time) in ranked[:half] + ranked[half:][::-step][::-1]:
        ratio = time / ranked[0][1].time
        text = f"{place} of {len(ranked)}, {variant or 'plain'}: {format_time(time)}, {ratio:.2f}× the best"
        points.append(Point(place, ratio, ratio, ratio, text))
    return points


def rankings(devices: list[Device], names: list[str]) -> Section:
    plots = []
    for ways in families_of(names, "kernel").values():
        for name in sorted(ways.get("tuned", []), key=lambda name: -parse(name).size):
            rows = {device: row for device in devices if (row := device.column.measured(name)) and row.ranking}
            if series := [device.series(_points(row)) for device, row in rows.items()]:
                x = log_axis([1, 10, *(len(row.ranking) for row in rows.values())], "", "place in the ranking")
                plots.append(Plot(name, x, value_axis(series, "×"), series, left=0.5))
                break
    sentence = (
        "Each variant's time over the best one's, at the kernel's largest size. A line that stays low means that many "
        "variants do as well. A trial is short, so it has no interval."
    )
    shown = {each.device for plot in plots for each in plot.series}
    keys = [device.series([]) for device in devices if device.place in shown]
    return Section("rankings", "Tuning", sentence, keys, plots[:MOST_PLOTS], notes=left_out(len(plots), "kernels"))
