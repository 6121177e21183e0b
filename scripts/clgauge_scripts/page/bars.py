"""The sections that are plain bars: launch latency, energy, and an application's profile."""

from collections import Counter

from ..cells import energy_figure, legend, readable
from ..device_names import short_name
from ..formats import counted, format_interval, format_time
from ..names import headlines
from ..profiles import Commands, Profile
from ..results import Figure, comparable, one_clock
from .colours import COLOURS
from .plots import Series
from .section import MOST_PLOTS, Bar, Chart, Device, Section, Stretch, figure_of, left_out

DISPATCH = {
    "dispatch/launch": "From queued to start",
    "dispatch/roundtrip": "Enqueue, and wait for the end",
    "dispatch/batched": "Each launch of a long batch",
}
MOST_COMMANDS = 16


def track_of(values: list[float]) -> float:
    """The value that fills a track. One wide interval does not shrink every bar."""
    return 1.15 * max(values, default=1)


def interval_of(figure: Figure, track: float) -> Stretch:
    return Stretch(figure.low / track, figure.high / track)


def interval_text(figure: Figure, unit: str) -> str:
    return f"interval {format_interval(figure, unit)}"


def _bar(device: Device, text: str, figure: Figure, unit: str, track: float, more: str = "") -> Bar:
    whole = Stretch(0, figure.value / track, device.colour)
    return Bar("", text, [whole], interval_of(figure, track), device=device, remark=interval_text(figure, unit) + more)


def latency(devices: list[Device], names: list[str]) -> Section:
    charts, lines = [], []
    for name in [name for name in DISPATCH if name in names]:
        found = {device: row for device in devices if (row := device.column.measured(name))}
        rows = comparable([*found.values()])
        track = track_of([row.time for row in rows])
        bars = [_bar(device, readable(row), figure_of(row, "ns"), "ns", track) for device, row in zip(found, rows)]
        if bars:
            caption = name if one_clock([*found.values()]) else f"{name}, by the host's clock, as the timers differ"
            charts.append(Chart(DISPATCH[name], bars, caption))
            lines.append(rows)
    sentence = "Shorter is better: this is what a kernel costs before it does any work."
    return Section("latency", "Launch latency", sentence, charts=charts, notes=legend(lines))


def _energy_chart(devices: list[Device], name: str) -> Chart:
    rows = {device: row for device in devices if (row := device.column.measured(name))}
    figures = {device: found for device, row in rows.items() if (found := energy_figure(row, "per_joule"))}
    track, bars = track_of([figure.value for figure, _ in figures.values()]), []
    for device, (figure, unit) in figures.items():
        row = rows[device]
        more = f"; {readable(row, 'watts')}; {readable(row, 'sustained')} sustained, {readable(row)} in a burst"
        if row.energy and row.energy.throttled:
            more += f"; throttled by {row.energy.throttled}"
        bars.append(_bar(device, readable(row, "per_joule"), figure, unit, track, more))
    return Chart(name, bars)


def energy(devices: list[Device], names: "Counter[str]") -> Section:
    charts = [chart for name in headlines(names) if (chart := _energy_chart(devices, name)).bars]
    sentence = "Work for each joule under sustained load, so longer is better. A row without a rate shows its joules."
    notes = legend([each.column.rows.get(chart.title) for each in devices] for chart in charts)
    return Section(
        "energy", "Energy", sentence, charts=charts[:MOST_PLOTS], notes=notes + left_out(len(charts), "rows")
    )


def _commands_bar(commands: Commands, total: float, track: float) -> Bar:
    calls = counted(commands.calls, "call")
    if not commands.time:
        return Bar(commands.title, "not timed", [], remark=calls)
    whole = Stretch(0, commands.time / track, COLOURS[0 if commands.is_kernel else 1])
    each = f", of {format_time(commands.shortest)} to {format_time(commands.longest)} each"
    remark = calls + each * (commands.calls > 1)
    return Bar(commands.title, f"{format_time(commands.time)}, {commands.time / total:.0%}", [whole], remark=remark)


def _profile_chart(profile: Profile) -> Chart:
    ranked = sorted(profile.commands, key=lambda each: -each.time)
    total, track = sum(each.time for each in ranked), track_of([each.time for each in ranked])
    remarks = ["Unchecked."]
    if rest := ranked[MOST_COMMANDS:]:
        remarks.append(f"{len(rest):,} more take {format_time(sum(each.time for each in rest))} together.")
    if profile.span:
        remarks.append(f"The device was idle for {profile.idle / profile.span:.0%} of {format_time(profile.span)}.")
    if profile.clock_fault:
        remarks.append(f"Its clock failed the audit: {profile.clock_fault}")
    bars = [_commands_bar(each, total, track) for each in ranked[:MOST_COMMANDS]]
    return Chart(f"{profile.file}: {short_name(profile.model)}", bars, " ".join(remarks))


def profiles(found: list[Profile]) -> Section:
    sentence = "Where an application spent its device time, the largest first. Nothing checked these launches."
    keys = [Series([], colour, "block", "", word) for colour, word in zip(COLOURS, ("kernel", "transfer"))]
    charts = [*map(_profile_chart, found)]
    return Section(
        "profiles", "Profiles", sentence, keys, [], charts[:MOST_PLOTS], charts[MOST_PLOTS:], "More profiles"
    )
