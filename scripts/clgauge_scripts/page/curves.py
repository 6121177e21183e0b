"""The sections that plot against size."""

import math


from .. import offload
from ..cells import unit_of
from ..columns import Column
from ..costs import Curve, Measure
from ..formats import format_size, tick_label
from ..names import Name, families_of, parse
from .plots import FAINT, INK, Axis, Plot, Point, Series, line_through, value_axis
from .section import MOST_PLOTS, Device, Section, figure_point, left_out

TRANSFERS = {
    "transfer/write/pinned": "Host to device, pinned",
    "transfer/write/pageable": "Host to device, pageable",
    "transfer/write/mapped": "Host to device, mapped",
    "transfer/read/pinned": "Device to host, pinned",
    "transfer/read/pageable": "Device to host, pageable",
    "transfer/read/mapped": "Device to host, mapped",
    "transfer/duplex/pinned": "Both ways at once, pinned",
    "transfer/copy/device": "Copy within the device",
}


def _size_axis(series: list[Series], unit: str = "") -> Axis:
    sizes = sorted({point.x for each in series for point in each.points})
    low, high = sizes[0] / 1.3, sizes[-1] * 1.3
    ticks = [float(4**power) for power in range(26) if low <= 4**power <= high]
    shown = ticks[::-1] if len(ticks) > 1 else sorted({sizes[0], sizes[-1]})
    stride = math.ceil(len(shown) / (4 if unit else 8))
    labels = {tick: format_size(int(tick), unit) for tick in shown[::stride]}
    return Axis(low, high, labels, "bytes moved" if unit else "size, n")


def _points(device: Device, names: list[str], unit: str, scale: int = 1) -> list[Point]:
    rows = ((parse(name).size * scale, device.column.measured(name)) for name in names)
    return [figure_point(size, row, unit) for size, row in rows if row and (unit == "ns" or unit in row.rates)]


def _legend(devices: list[Device], solid: str = "", dashed: str = "") -> list[Series]:
    styles = [Series([], INK, "", dashes, label) for label, dashes in ((solid, "-"), (dashed, "--")) if label]
    return [device.series([]) for device in devices] + styles


def _zero_copy(devices: list[Device], names: list[str]) -> str:
    columns = [device.column for device in devices]
    free = [each.title for each in columns if any((row := each.measured(name)) and row.label for name in names)]
    return f"Zero-copy, so without a rate: {'; '.join(free)}." if free else ""


def transfers(devices: list[Device], names: list[str]) -> Section:
    places = {family: at for at, family in enumerate(TRANSFERS)}
    families = [own for ways in families_of(names, "transfer").values() for own in ways.values()]
    families.sort(key=lambda own: (parse(own[0]).cold, places.get(parse(own[0]).family, len(places))))
    plots: dict[Name, Plot] = {}
    for own in families:
        name = parse(own[0])
        title = TRANSFERS.get(name.family, name.family) + (", cold cache" if name.cold else "")
        if series := [device.series(points) for device in devices if (points := _points(device, own, "B/s", 4))]:
            y = value_axis(series, tick_label("B/s"))
            plots[name] = Plot(title, _size_axis(series, "B"), y, series, caption=_zero_copy(devices, own))
    # The routes over the link share a scale, so that they can be compared.
    over_link = [plot for name, plot in plots.items() if name.subject != "copy"]
    if over_link:
        shared = value_axis([each for plot in over_link for each in plot.series], tick_label("B/s"))
        for plot in over_link:
            plot.y = shared
    sentence = (
        "Higher is faster: a line climbs while latency dominates, and flattens at the rate of the link or the memory."
    )
    return Section("transfers", "Transfers", sentence, _legend(devices), list(plots.values())[:MOST_PLOTS])


def kernels(devices: list[Device], names: list[str]) -> Section:
    plots = []
    for topic, ways in families_of(names, "kernel").items():
        rows = [row for own in ways.values() for name in own for each in devices if (row := each.column.measured(name))]
        if not rows:
            continue
        unit = unit_of(max(rows, key=lambda row: row.time), "rate")
        series = [
            device.series(points, "--" if way == "plain" else "-")
            for way, own in ways.items()
            for device in devices
            if (points := _points(device, own, unit))
        ]
        plot = Plot(topic, _size_axis(series), value_axis(series, tick_label(unit)), series)
        if unit == "ns":
            plot.caption = "It declares no work, so this is its time, and lower is faster."
        elif unit != "B/s":
            plot.left = 0.88
        plots.append(plot)
    sentence = (
        "Higher is faster, with the data already on the device; the gap from dashed to solid is what tuning gained."
    )
    legend = _legend(devices, solid="tuned", dashed="plain")
    return Section("kernels", "Kernels", sentence, legend, plots[:MOST_PLOTS], remark=left_out(len(plots), "kernels"))


def _speedups(rival: Curve, base: Curve) -> list[Point]:
    pairs = ((size, rival[size], base[size]) for size in sorted(rival.keys() & base.keys()))
    return [Point(size, old.time / new.time, old.low / new.high, old.high / new.low) for size, new, old in pairs]


def speedups(devices: list[Device], base: Column, names: list[str]) -> Section:
    plots = []
    for topic in [topic for topic in offload.topics(names) if topic in base.costs]:
        series = [
            device.series(points, dashes)
            for device in devices
            if topic in device.column.costs
            for measure, dashes in ((Measure.ALONE, "--"), (Measure.MOVED, "-"))
            if device.column.costs[topic].comparable(base.costs[topic], measure)
            if (points := _speedups(device.column.costs[topic].curves[measure], base.costs[topic].curves[measure]))
        ]
        if series:
            x = _size_axis(series)
            series.insert(0, Series(line_through((x.low, 1), (x.high, 1)), FAINT + "80", width=3))
            plots.append(Plot(topic, x, value_axis(series, lambda value: f"{value:g}×"), series, left=0.5))
    sentence = f"Where a line is above the grey one at 1×, its device is faster than {base.title}."
    legend = _legend(devices, solid=Measure.MOVED.value, dashed=Measure.ALONE.value)
    return Section("offload", "Offload", sentence, legend, plots[:MOST_PLOTS], remark=left_out(len(plots), "kernels"))
