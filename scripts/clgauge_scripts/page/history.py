"""Rows over time, with the change points that `clgauge history` found."""

from collections import Counter, defaultdict

from ..cells import nanojoules
from ..formats import format_change, format_figure, format_moment, shortened
from ..gates import Change, device_series
from ..names import telling
from ..results import Figure, Run, comparable
from .colours import ALARM, FAINT, GOOD, INK
from .plots import Axis, Note, Plot, Series, line_through, value_axis
from .section import MOST_PLOTS, Section, figure_of, left_out, point_at


def _moment(date: str, label: str) -> str:
    return f"{format_moment(date)} {label}".strip()


def _levels(changes: list[Change], starts: list[int], count: int) -> list[Series]:
    """The level on either side of each change, and a step between them."""
    edges = [-0.5, *(start - 0.5 for start in starts), count - 0.5]
    series = []
    for change, left, at, right in zip(changes, edges, edges[1:], edges[2:]):
        corners = line_through((left, change.before), (at, change.before), (at, change.after), (right, change.after))
        levels = " to ".join(format_figure(level, change.unit) for level in (change.before, change.after))
        step = [corners[1], corners[2]._replace(reading=f"{_moment(change.date, change.label)}: a step from {levels}")]
        series += [Series(corners, INK, width=1), Series(step, _colour(change), width=2.5)]
    return series


def _colour(change: Change) -> str:
    return ALARM if change.after > change.before else GOOD


def _flags(changes: list[Change], starts: list[int], times: list[float]) -> tuple[list[Series], list[Note]]:
    """The largest changes get a label above all the times, each at a height of its own."""
    largest = sorted(zip(changes, starts), key=lambda pair: -pair[0].size)[:3]
    step = max(max(times) / min(times), 1.15) ** 0.14
    poles, notes = [], []
    for rank, (change, start) in enumerate(largest):
        x, y = start - 0.5, max(times) * step ** (rank + 0.5)
        poles.append(Series(line_through((x, change.after), (x, y * step**0.7)), _colour(change), "", ":", width=0.8))
        notes.append(Note(x, y, f"{format_change(change.ratio)} {shortened(change.label, 12)}", _colour(change)))
    return poles, notes


def _figures(name: str, runs: list[Run]) -> dict[Run, Figure]:
    """Of the runs that measured the row, or the energy that the name stands for."""
    rows = {run: run.rows[name] for run in runs if name in run.rows and run.rows[name].ok}
    stem, _, suffix = name.rpartition("/")
    if rows or suffix not in ("energy", "sustained"):
        return {run: figure_of(row, "ns") for run, row in zip(rows, comparable([*rows.values()]))}
    loads = {run: load for run in runs if stem in run.rows and (load := run.rows[stem].energy)}
    return {run: nanojoules(load) if suffix == "energy" else load.time for run, load in loads.items()}


def _history_plot(device: str, name: str, by_run: dict[Run, Figure], changes: list[Change]) -> Plot:
    """The runs are oldest first. Without them, there are only the levels to show."""
    changes = sorted(changes, key=lambda change: change.date)
    unit = changes[0].unit if changes else "ns"
    figures = [*by_run.values()]
    dates = [(run.date, run.label) for run in by_run]
    if all((change.date, change.label) in dates for change in changes):
        starts = [dates.index((change.date, change.label)) for change in changes]
    else:
        figures, starts = [], list(range(1, len(changes) + 1))
        dates = [("before", ""), *((change.date, change.label) for change in changes)]
    points = [point_at(at, _moment(*dates[at]), figure, unit) for at, figure in enumerate(figures)]
    series = [
        Series(points, FAINT, "o" if len(points) <= 120 else "", width=0.8),
        *_levels(changes, starts, len(dates)),
    ]
    poles, notes = _flags(changes, starts, [point.y for each in series for point in each.points])
    y = value_axis(series + poles, unit)
    part = slice(11, 16) if dates[0][0][:10] == dates[-1][0][:10] else slice(10)  # the hour, or the day
    # No label sits at the right edge, where it would be cut off.
    places = {len(dates) * third // 3 for third in range(3)} if len(dates) > 3 else range(len(dates))
    x = Axis(-0.5, len(dates) - 0.5, {at: dates[at][0][part] for at in sorted(places)}, logarithmic=False)
    return Plot(name, x, y, series + poles, notes, device, left=0.6)


def history(runs: list[Run], names: list[str], changes: list[Change]) -> Section:
    """The rows of the first `changes`, or the main ones if there is none."""
    by_device = device_series(runs)
    rows = defaultdict(list)
    for change in changes:
        rows[change.device, change.name].append(change)
    steady = [(device, name) for name in telling(Counter(names)) for device in by_device]
    plots = []
    for device, name in list(rows or steady)[:MOST_PLOTS]:
        own = _figures(name, by_device.get(device, []))
        if own or (device, name) in rows:
            plots.append(_history_plot(device, name, own, rows.get((device, name), [])))
    sentence = "Each run's time or energy, so higher is worse; a coloured step in the levels is a change point."
    legend = [
        Series([], FAINT, "o", "-", "runs"),
        Series([], ALARM, "", "-", "slower"),
        Series([], GOOD, "", "-", "faster"),
    ]
    return Section("history", "History", sentence, legend, plots, notes=left_out(len(rows), "changed rows"))
