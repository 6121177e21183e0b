"""The sections that plot against size."""

import math
from collections import defaultdict
from typing import Callable, Iterable

from .. import offload
from ..cells import unit_of
from ..columns import Column
from ..formats import format_size, round_rate, round_time
from ..names import parse
from ..results import Row
from .plots import INK, Axis, Plot, Point, Series, line_through, log_axis
from .section import MOST_PLOTS, Device, Section, left_out

TRANSFERS = {
    "write": "Host to device",
    "read": "Device to host",
    "duplex": "Both ways at once",
    "copy": "Copy within the device",
}


def figure_point(x: float, row: Row, unit: str) -> Point:
    if unit == "ns":
        return Point(x, row.time, row.low, row.high)
    amount = row.rates[unit] * row.time
    return Point(x, row.rates[unit], amount / row.high, amount / row.low)


def _size_axis(series: list[Series], unit: str = "") -> Axis:
    sizes = sorted({point.x for each in series for point in each.points})
    low, high = sizes[0] / 1.3, sizes[-1] * 1.3
    ticks = [float(4**power) for power in range(26) if low <= 4**power <= high]
    shown = ticks[::-1] if len(ticks) > 1 else sorted({sizes[0], sizes[-1]})
    stride = math.ceil(len(shown) / (4 if unit else 8))
    labels = {tick: format_size(int(tick), unit) for tick in shown[::stride]}
    return Axis(low, high, labels, "bytes moved" if unit else "elements")


def _value_axis(series: Iterable[Series], label: Callable[[float], str]) -> Axis:
    return log_axis([point.y for each in series for point in each.points], label)


def labeller(unit: str) -> Callable[[float], str]:
    return round_time if unit == "ns" else lambda value: round_rate(value, unit)


def families_of(names: list[str], kind: str) -> dict[str, dict[str, list[str]]]:
    """The names by topic and way."""
    found: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for name in names:
        if (parts := parse(name)).kind == kind and parts.size:
            found[parts.topic][parts.way].append(name)
    return found


def _points(device: Device, names: list[str], unit: str, scale: int = 1) -> list[Point]:
    rows = ((parse(name).size * scale, device.column.measured(name)) for name in names)
    return [figure_point(size, row, unit) for size, row in rows if row and (unit == "ns" or unit in row.rates)]


def _legend(devices: list[Device], **styles: str) -> list[Series]:
    keys = [Series([], INK, "", dashes, label.replace("_", " ")) for label, dashes in styles.items()]
    return [device.series([]) for device in devices] + keys


def _zero_copy(devices: list[Device], names: list[str]) -> str:
    free = [
        each.column.title
        for each in devices
        if any(row.label for row in filter(None, map(each.column.measured, names)))
    ]
    return f"Zero-copy, so without a rate: {'; '.join(free)}." if free else ""


def transfers(devices: list[Device], names: list[str]) -> Section:
    places = {subject: at for at, subject in enumerate(TRANSFERS)}
    families = [own for ways in families_of(names, "transfer").values() for own in ways.values()]
    families.sort(
        key=lambda own: (
            places.get(parse(own[0]).subject, 9),
            parse(own[0]).way == "mapped",
            parse(own[0]).way != "pinned",
        )
    )
    plots = []
    for own in families[:MOST_PLOTS]:
        parts = parse(own[0])
        title = (
            TRANSFERS.get(parts.subject, parts.subject)
            + f", {parts.way}" * (parts.way != "device")
            + ", cold cache" * parts.cold
        )
        if series := [device.series(points) for device in devices if (points := _points(device, own, "B/s", 4))]:
            y = _value_axis(series, labeller("B/s"))
            plots.append(Plot(title, _size_axis(series, "B"), y, series, caption=_zero_copy(devices, own)))
    # The routes over the link share a scale, so that they can be compared.
    over_link = [plot for plot in plots if not plot.title.startswith(TRANSFERS["copy"])]
    for plot in over_link:
        plot.y = _value_axis([each for other in over_link for each in other.series], labeller("B/s"))
    sentence = (
        "Higher is faster: a line climbs while latency dominates, and flattens at the rate of the link or the memory."
    )
    return Section("transfers", "Transfers", sentence, _legend(devices), plots)


def kernels(devices: list[Device], names: list[str]) -> Section:
    plots = []
    families = families_of(names, "kernel")
    for topic, ways in list(families.items())[:MOST_PLOTS]:
        rows = [row for own in ways.values() for name in own for d in devices if (row := d.column.measured(name))]
        if not rows:
            continue
        unit = unit_of(max(rows, key=lambda row: row.time), "rate")
        series = [
            device.series(points, "--" if way == "plain" else "-")
            for way, own in ways.items()
            for device in devices
            if (points := _points(device, own, unit))
        ]
        caption = "It declares no work, so this is its time, and lower is faster." * (unit == "ns")
        plots.append(
            Plot(
                topic,
                _size_axis(series),
                _value_axis(series, labeller(unit)),
                series,
                caption=caption,
                left=0.68 + 0.2 * ("OP" in unit),
            )
        )
    sentence = (
        "Higher is faster, with the data already on the device; the gap from dashed to solid is what tuning gained."
    )
    legend = _legend(devices, tuned="-", plain="--")
    return Section("kernels", "Kernels", sentence, legend, plots, remark=left_out(len(families), "kernels"))


def _speedups(rival: offload.Curve, base: offload.Curve) -> list[Point]:
    pairs = ((size, rival[size], base[size]) for size in sorted(rival.keys() & base.keys()))
    return [Point(size, old.time / new.time, old.low / new.high, old.high / new.low) for size, new, old in pairs]


def speedups(devices: list[Device], base: Column, names: list[str]) -> Section:
    rivals = {device: offload.costs(device.column) for device in devices}
    base_costs = offload.costs(base)
    plots = []
    for topic in offload.topics(names)[:MOST_PLOTS]:
        series = [
            device.series(points, dashes)
            for device, own in rivals.items()
            for measure, dashes in ((0, "--"), (-1, "-"))
            if topic in own
            and topic in base_costs
            and (points := _speedups(own[topic][measure], base_costs[topic][measure]))
        ]
        if series:
            x = _size_axis(series)
            series.insert(0, Series(line_through((x.low, 1), (x.high, 1)), INK))
            plots.append(Plot(topic, x, _value_axis(series, lambda value: f"{value:g}×"), series, left=0.5))
    sentence = f"Where a line is above the black one at 1×, its device is faster than {base.title}."
    legend = _legend(list(rivals), with_transfers="-", kernel_alone="--")
    return Section("offload", "Offload", sentence, legend, plots)
