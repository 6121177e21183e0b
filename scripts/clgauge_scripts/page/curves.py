"""The sections that plot against size."""

import math

from .. import offload
from ..cells import unit_of
from ..columns import Column
from ..costs import Curve, Measure, speedups_of
from ..formats import format_size
from ..names import Name, families_of, parse
from ..results import Row, one_clock
from .colours import FAINT, INK
from .plots import Axis, Plot, Point, Series, line_through, value_axis
from .section import MOST_PLOTS, Device, Section, figure_of, left_out, point_at

TRANSFERS = {
    "transfer/write/pinned": "Host to device, pinned",
    "transfer/write/pageable": "Host to device, pageable",
    "transfer/write/mapped": "Host to device, mapped",
    "transfer/write/svm": "Host to device, SVM",
    "transfer/read/pinned": "Device to host, pinned",
    "transfer/read/pageable": "Device to host, pageable",
    "transfer/read/mapped": "Device to host, mapped",
    "transfer/read/svm": "Device to host, SVM",
    "transfer/duplex/pinned": "Both ways at once, pinned",
    "transfer/copy/device": "Copy within the device",
}
ROUTES = {
    "pinned": "page-locked host memory, which a card reads and writes directly",
    "pageable": "ordinary host memory, which a card's driver copies once more",
    "mapped": "the time to map a buffer for reading, or to unmap it after writing",
    "svm": "a copy between pinned memory and shared virtual memory",
}
BY_HOST = "The timers differ, so every line here is by the host's clock."


def _size_axis(series: list[Series], unit: str = "") -> Axis:
    sizes = sorted({point.x for each in series for point in each.points})
    low, high = sizes[0] / 1.3, sizes[-1] * 1.3
    ticks = [float(4**power) for power in range(26) if low <= 4**power <= high]
    shown = ticks[::-1] if len(ticks) > 1 else sorted({sizes[0], sizes[-1]})
    stride = math.ceil(len(shown) / (4 if unit else 8))
    labels = {tick: format_size(int(tick), unit) for tick in shown[::stride]}
    return Axis(low, high, labels, "bytes moved" if unit else "size, n")


def _rows(devices: list[Device], names: list[str]) -> list[Row]:
    return [row for name in names for device in devices if (row := device.column.measured(name))]


def _points(device: Device, names: list[str], unit: str, by_host: bool, scale: int = 1) -> list[Point]:
    points = []
    for name in names:
        if (row := device.column.measured(name)) and (unit == "ns" or unit in row.rates):
            size = parse(name).size * scale
            figure = figure_of(row.by_host() if by_host else row, unit)
            points.append(point_at(size, format_size(size, "B" if scale > 1 else ""), figure, unit))
    return points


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
        by_host = not one_clock([row for row in _rows(devices, own) if row.rates])
        if series := [each.series(points) for each in devices if (points := _points(each, own, "B/s", by_host, 4))]:
            caption = f"{BY_HOST if by_host else ''} {_zero_copy(devices, own)}".strip()
            plots[name] = Plot(title, _size_axis(series, "B"), value_axis(series, "B/s"), series, caption=caption)
    # The routes over the link share a scale, so that they can be compared.
    over_link = [plot for name, plot in plots.items() if name.subject != "copy"]
    if over_link:
        shared = value_axis([each for plot in over_link for each in plot.series], "B/s")
        for plot in over_link:
            plot.y = shared
    sentence = (
        "Higher is faster: a line climbs while latency dominates, and flattens at the rate of the link or the memory."
    )
    terms = {way: meaning for way, meaning in ROUTES.items() if any(name.way == way for name in plots)}
    return Section("transfers", "Transfers", sentence, _legend(devices), [*plots.values()][:MOST_PLOTS], terms=terms)


def kernels(devices: list[Device], names: list[str]) -> Section:
    plots = []
    for topic, ways in families_of(names, "kernel").items():
        rows = _rows(devices, [name for own in ways.values() for name in own])
        if not rows:
            continue
        unit = unit_of(max(rows, key=lambda row: row.time), "rate")
        by_host = not one_clock(rows)
        series = [
            device.series(points, "--" if way == "plain" else "-", way)
            for way, own in ways.items()
            for device in devices
            if (points := _points(device, own, unit, by_host))
        ]
        remarks = [BY_HOST] * by_host + ["It declares no work, so this is its time: lower is faster."] * (unit == "ns")
        left = 0.68 if unit in ("ns", "B/s") else 0.88
        plots.append(Plot(topic, _size_axis(series), value_axis(series, unit), series, [], " ".join(remarks), left))
    sentence = (
        "Higher is faster, with the data already on the device; the gap from dashed to solid is what tuning gained."
    )
    legend = _legend(devices, solid="tuned", dashed="plain")
    terms = {"plain": "the kernel as it is written", "tuned": "the fastest variant of its macros and local size"}
    notes = left_out(len(plots), "kernels")
    return Section("kernels", "Kernels", sentence, legend, plots[:MOST_PLOTS], terms=terms, notes=notes)


def _speedups(rival: Curve, base: Curve) -> list[Point]:
    return [point_at(size, format_size(size), ratio, "×") for size, ratio in speedups_of(rival, base).items()]


def speedups(devices: list[Device], base: Column, names: list[str], most: int) -> Section:
    plots = []
    for topic in [topic for topic in offload.topics(names) if topic in base.costs]:
        series = [
            device.series(points, dashes, measure.value)
            for device in devices
            if topic in device.column.costs
            for measure, dashes in ((Measure.ALONE, "--"), (Measure.MOVED, "-"))
            if device.column.costs[topic].comparable(base.costs[topic], measure)
            if (points := _speedups(device.column.costs[topic].curves[measure], base.costs[topic].curves[measure]))
        ]
        if series:
            x = _size_axis(series)
            series.insert(0, Series(line_through((x.low, 1), (x.high, 1)), FAINT + "80", width=3))
            plots.append(Plot(topic, x, value_axis(series, "×"), series, left=0.5))
    sentence = f"Where a line is above the grey one at 1×, its device is faster than {base.title}."
    legend = _legend(devices, solid=Measure.MOVED.value, dashed=Measure.ALONE.value)
    return Section("offload", "Offload", sentence, legend, plots[:most], notes=left_out(len(plots), "kernels", most))
