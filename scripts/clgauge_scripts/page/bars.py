"""The sections that are bars: pipelines, launch latency and energy."""

from collections import Counter, defaultdict

from ..cells import energy_figure, readable
from ..formats import format_size, format_time
from ..names import headlines, parse
from ..results import Row
from .plots import Series
from .section import MOST_PLOTS, Bar, Chart, Device, Section, Stretch, left_out

PHASES = {
    "create": "#8e7cc3",
    "upload": "#3d85c6",
    "kernel": "#f1a208",
    "download": "#38a68b",
    "release": "#c27ba0",
    "other": "#c3cad3",
}
DISPATCH = {
    "dispatch/launch": "From queued to start",
    "dispatch/roundtrip": "Enqueue, and wait for the end",
    "dispatch/batched": "Each launch of a long batch",
}


def _interval(row: Row, longest: float) -> Stretch:
    return Stretch(
        row.low / longest, min(row.high / longest, 1), hint=f"{format_time(row.low)} to {format_time(row.high)}"
    )


def _track(rows: list[Row]) -> float:
    """The time that fills a track. One wide interval does not shrink every bar."""
    return 1.15 * max(row.time for row in rows)


def _stacked(row: Row, longest: float) -> list[Stretch]:
    """Phases may overlap, and their medians need not add up, so they are scaled to the whole."""
    phases = row.phases or {"other": row.time}
    scale, start, parts = row.time / sum(phases.values()) / longest, 0.0, []
    for phase in [phase for phase in dict.fromkeys([*PHASES, *phases]) if phase in phases]:
        end = start + phases[phase] * scale
        parts.append(Stretch(start, end, PHASES.get(phase, PHASES["other"]), f"{phase}: {format_time(phases[phase])}"))
        start = end
    return parts


def _pipeline_bars(devices: list[Device], names: list[str]) -> list[Bar]:
    rows = {device: {name: row for name in names if (row := device.column.measured(name))} for device in devices}
    measured = [row for own in rows.values() for row in own.values()]
    longest = _track(measured) if measured else 0
    return [
        Bar(
            parse(name).way,
            readable(row, "time"),
            _stacked(row, longest),
            _interval(row, longest),
            heading=None if at else device,
        )
        for device, own in rows.items()
        for at, (name, row) in enumerate(sorted(own.items(), key=lambda pair: pair[1].time))
    ]


def pipelines(devices: list[Device], names: list[str]) -> Section:
    problems: dict[str, dict[int, list[str]]] = defaultdict(lambda: defaultdict(list))
    for name in names:
        if (parts := parse(name)).kind == "pipeline":
            problems[parts.topic][parts.size].append(name)
    sentence = "Each bar is the time from host arrays to a host result, split into its phases, so shorter is better."
    legend = [Series([], colour, "block", "", phase) for phase, colour in PHASES.items()]
    section = Section("pipelines", "Pipelines", sentence, legend, folded_title="Smaller sizes")
    for topic, sizes in problems.items():
        for size in sorted(sizes, reverse=True):
            if bars := _pipeline_bars(devices, sizes[size]):
                overlaps = any(bar.label == "overlapped" for bar in bars)
                caption = "In overlapped the phases run at once, and are scaled to fit the bar." if overlaps else ""
                chart = Chart(f"{topic}, {format_size(size)} elements", bars, caption)
                (section.charts if size == max(sizes) else section.folded).append(chart)
    section.charts.sort(key=lambda chart: -len(chart.bars))
    return section


def latency(devices: list[Device], names: list[str]) -> Section:
    charts = []
    for name in [name for name in DISPATCH if name in names]:
        rows = {device: row for device in devices if (row := device.column.measured(name))}
        longest = _track(list(rows.values())) if rows else 0
        bars = [
            Bar(
                "",
                readable(row),
                [Stretch(0, row.time / longest, device.colour)],
                _interval(row, longest),
                heading=device,
            )
            for device, row in rows.items()
        ]
        if bars:
            charts.append(Chart(DISPATCH[name], bars, name))
    sentence = "Shorter is better: this is what a kernel costs before it does any work."
    return Section("latency", "Launch latency", sentence, charts=charts)


def _energy_chart(devices: list[Device], name: str) -> Chart:
    rows = {device: row for device in devices if (row := device.column.measured(name))}
    figures = {device: found for device, row in rows.items() if (found := energy_figure(row, "per_joule"))}
    longest = 1.15 * max((figure.value for figure, _ in figures.values()), default=0)
    bars = []
    for device, (figure, _) in figures.items():
        row = rows[device]
        remark = f"{readable(row, 'watts')}; {readable(row, 'sustained')} sustained, {readable(row)} in a burst"
        if row.energy and row.energy.throttled:
            remark += f"; throttled by {row.energy.throttled}"
        whole = Stretch(0, figure.value / longest, device.colour)
        interval = Stretch(figure.low / longest, min(figure.high / longest, 1))
        bars.append(Bar("", readable(row, "per_joule"), [whole], interval, heading=device, remark=remark))
    return Chart(name, bars)


def energy(devices: list[Device], names: "Counter[str]") -> Section:
    charts = [chart for name in headlines(names) if (chart := _energy_chart(devices, name)).bars]
    sentence = "Work for each joule under sustained load, so longer is better. A row without a rate shows its joules."
    return Section("energy", "Energy", sentence, charts=charts[:MOST_PLOTS], remark=left_out(len(charts), "rows"))
