"""The pipelines, as bars of their phases."""

from collections import defaultdict

from ..cells import legend, readable
from ..formats import format_size, format_time
from ..names import parse
from ..results import Row
from .bars import interval_of, interval_text, track_of
from .plots import Series
from .section import MOST_PLOTS, Bar, Chart, Device, Section, Stretch, figure_of, left_out

PHASES = {
    "create": "#8e7cc3",
    "upload": "#3d85c6",
    "kernel": "#f1a208",
    "download": "#38a68b",
    "release": "#c27ba0",
    "other": "#a9b2bd",
}
LONGEST_BAR = 9  # times the shortest, whose phases must stay visible
STRATEGIES = {
    "write_read": "lasting buffers, with blocking writes and reads of ordinary host memory",
    "copy_host_ptr": "buffers are created each time, the inputs as copies of the host's arrays",
    "use_host_ptr": "buffers are created each time, the inputs on the host's own arrays",
    "pinned": "lasting buffers, and the host's arrays are page-locked",
    "overlapped": "as pinned, in chunks on three queues. Its phases run at once, so they add up to more than its bar.",
    "mapped": "the host works in mapped buffers; a CPU or an integrated GPU copies nothing",
    "svm": "the same in shared virtual memory",
}


def _bar(strategy: str, row: Row, track: float, device: Device) -> Bar:
    """Phases may overlap, and their medians need not add up, so they are scaled to the whole."""
    times = row.phases or {"other": row.time}
    phases = [phase for phase in dict.fromkeys([*PHASES, *times]) if phase in times]
    scale, start, parts = row.time / sum(times.values()) / track, 0.0, []
    for phase in phases:
        parts.append(Stretch(start, start + times[phase] * scale, PHASES.get(phase, PHASES["other"])))
        start = parts[-1].end
    whole = figure_of(row, "ns")
    remark = ", ".join(f"{phase} {format_time(times[phase])}" for phase in phases if row.phases)
    remark = "; ".join(part for part in (remark, interval_text(whole, "ns")) if part)
    return Bar(strategy, readable(row, "time"), parts, interval_of(whole, track), device=device, remark=remark)


def _chart(title: str, device: Device, names: list[str]) -> Chart:
    rows = {parse(name).way: row for name in names if (row := device.column.measured(name))}
    ranked = sorted(rows.items(), key=lambda pair: pair[1].time)
    track = track_of([min(row.time, LONGEST_BAR * ranked[0][1].time) for row in rows.values()])
    return Chart(title, [_bar(strategy, row, track, device) for strategy, row in ranked], device=device.place)


def pipelines(devices: list[Device], names: list[str]) -> Section:
    problems: dict[str, dict[int, list[str]]] = defaultdict(lambda: defaultdict(list))
    for name in names:
        if (parts := parse(name)).kind == "pipeline":
            problems[parts.topic][parts.size].append(name)
    sentence = (
        "Each bar is the time from host arrays to a host result by one strategy, split into its phases, so shorter is "
        "better. Each chart has its own scale, and an arrow shows what goes on beyond it."
    )
    keys = [Series([], colour, "block", "", phase) for phase, colour in PHASES.items()]
    section = Section("pipelines", "Pipelines", sentence, keys, folded_title="Other kernels and sizes")
    # The problem that was run in the most ways is shown, and of equals the largest.
    every = [(topic, size, own) for topic, sizes in list(problems.items())[:MOST_PLOTS] for size, own in sizes.items()]
    for topic, size, own in sorted(every, key=lambda each: (-len(each[2]), -each[1])):
        charts = [_chart(f"{topic}, {format_size(size)} elements", device, own) for device in devices]
        (section.folded if section.charts else section.charts).extend(chart for chart in charts if chart.bars)
    shown = [name for _, _, own in every for name in own]
    section.terms = {way: text for way, text in STRATEGIES.items() if any(parse(name).way == way for name in shown)}
    section.terms["other"] = "what the host spent outside the phases, such as launch latency"
    section.notes = legend([each.column.rows.get(name) for each in devices] for name in shown)
    section.notes += left_out(len(problems), "kernels")
    return section
