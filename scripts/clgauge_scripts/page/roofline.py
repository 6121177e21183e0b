"""The roofline: each device's ceilings of memory and arithmetic, with its kernels under them."""

from ..formats import format_figure, shortened
from ..names import families_of, parse
from ..results import Row
from .colours import FAINT, INK
from .plots import Note, Plot, Point, Series, line_through, log_axis
from .section import Device, Section, figure_of, point_at

MOST_KERNELS = 12


def _roofs(device: Device, kernels: dict[str, Row]) -> tuple[float, dict[str, float]]:
    """The memory's rate, and the arithmetic's by type; 0 and none where they were not measured."""

    def rate(name: str, unit: str) -> float:
        row = device.column.measured(name)
        return row.rates.get(unit, 0) if row else 0

    kinds = sorted({"fp32", "fp64", *(row.flop_type for row in kernels.values())})
    arithmetic = {kind: top for kind in kinds if (top := rate(f"peak/{kind}", "FLOP/s"))}
    return rate("peak/global_read", "B/s"), arithmetic


def _kernels(device: Device, names: list[str]) -> dict[str, Row]:
    """Each kernel that declares bytes and operations: at its largest size, and tuned if it can be."""
    best = {}
    for topic, ways in families_of(names, "kernel").items():
        for name in sorted(
            (name for own in ways.values() for name in own),
            key=lambda name: (parse(name).size, parse(name).way == "tuned"),
        ):
            if (row := device.column.measured(name)) and {"B/s", "FLOP/s"} <= row.rates.keys():
                best[topic] = row
    return best


def _labelled(points: list[tuple[str, Point]], top: float) -> tuple[list[Series], list[Note]]:
    """Kernels often coincide, so their names stand in a column, each with a line to its dot."""
    x = 2.5 * max(point.x for _, point in points)
    # A line of text takes this share of the height, which the column itself adds to.
    line = 0.055
    step = max(top / min(point.y for _, point in points) * 2, 100) ** (line / (1 - line * len(points)))
    y, leaders, notes = top, [], []
    for label, point in sorted(points, key=lambda pair: -pair[1].y):
        y = min(y / step, point.y)
        leaders.append(Series(line_through((point.x, point.y), (x, y)), FAINT, width=0.5))
        notes.append(Note(x, y, label, beside=True))
    return leaders, notes


def _plot(device: Device, kernels: dict[str, Row]) -> Plot:
    memory, arithmetic = _roofs(device, kernels)
    top, points, above = max(arithmetic.values()), [], False
    for topic, row in list(kernels.items())[:MOST_KERNELS]:
        share = max(row.rates["B/s"] / memory, row.rates["FLOP/s"] / arithmetic.get(row.flop_type, top))
        above |= share > 1.05
        label = f"{shortened(topic, 16)} {share:.0%}"
        intensity = row.rates["FLOP/s"] / row.rates["B/s"]
        where = f"{topic}, {intensity:.3g} FLOP per byte"
        points.append((label, point_at(intensity, where, figure_of(row, "FLOP/s"), "FLOP/s")))
    leaders, notes = _labelled(points, top)
    reach = [point.x for _, point in points] + [roof / memory for roof in arithmetic.values()]
    # The longest label takes this share of the width.
    room = 0.026 * max(len(note.text) for note in notes)
    end = notes[0].x * (notes[0].x / min(reach)) ** (room / (1 - room))
    x = log_axis([min(reach), max(3 * top / memory, end, 10 * notes[0].x)], "", "FLOP per byte")
    roofs = []
    for kind, roof in arithmetic.items():
        corners = line_through((x.low, x.low * memory), (roof / memory, roof), (x.high, roof))
        limits = f"{kind} roof: {format_figure(roof, 'FLOP/s')}; memory: {format_figure(memory, 'B/s')}"
        corners[1] = corners[1]._replace(reading=limits)
        roofs.append(Series(corners, device.colour, "", "-" if kind == "fp32" else ":"))
        notes.append(Note(x.high, roof / 2 if kind == "fp64" else roof, kind, FAINT))
    series = roofs + leaders + [Series([point for _, point in points], INK, "o", "")]
    y = log_axis([1.3 * top, *(point.y for each in series for point in each.points)], "FLOP/s")
    remarks = ["Above the roof, a cache helped, or reads and writes ran at once."] if above else []
    if len(kernels) > MOST_KERNELS:
        remarks.append(f"{MOST_KERNELS} of {len(kernels)} kernels; --filter chooses others.")
    return Plot(device.column.title, x, y, series, notes, " ".join(remarks), left=0.88, device=device.place)


def roofline(devices: list[Device], names: list[str]) -> Section:
    plots = [
        _plot(device, kernels)
        for device in devices
        if (kernels := _kernels(device, names)) and all(_roofs(device, kernels))
    ]
    sentence = (
        "Memory limits a kernel under the slope, and arithmetic one under the flat roof; "
        "the percentage is how much of that limit it reaches at its largest size."
    )
    return Section("roofline", "Roofline", sentence, plots=plots)
