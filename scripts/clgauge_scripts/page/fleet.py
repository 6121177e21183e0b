"""The sections about many runs: how identical devices scatter, and how rows changed over time."""

import math
from collections import Counter, defaultdict

from ..columns import Column, by_model, typical_rows
from ..formats import counted, format_change, round_time
from ..gates import Change, device_key
from ..names import CEILINGS, headlines, parse
from ..outliers import FEWEST_RUNS, Outlier
from ..results import Run
from .curves import figure_point
from .plots import ALARM, COLOURS, FAINT, GOOD, Axis, Note, Plot, Series, line_through, log_axis, scattered, thinned
from .section import MOST_PLOTS, Section, left_out

SCATTER_ROWS = 8
TELLING = ["transfer/write/pinned", "transfer/read/pinned", "peak/global_read", "peak/fp32", "dispatch/launch"]


def _short(name: str) -> str:
    text = CEILINGS.get(parse(name).family) or parse(name).family.partition("/")[2] or name
    return text if len(text) <= 20 else text[:19] + "…"


def _scatter_plot(runs: list[Run], names: list[str], outliers: list[Outlier]) -> list[Plot]:
    usual = Column("", runs, typical_rows(runs))
    measured = [name for name in names if usual.measured(name)]
    findings = [[each for each in outlier.findings if each.row.ok] for outlier in outliers]
    clearest = [own[0] for own in findings if own and own[0].run.model == usual.model]
    far = {(finding.run, finding.name) for own in findings for finding in own}
    main = headlines(Counter(measured))
    wanted = [name for name in main if parse(name).family in TELLING] or main[:5]
    # One size of a family is enough.
    shown = list({parse(name).family: name for name in wanted + [each.name for each in clearest[2::-1]]}.values())[
        :SCATTER_ROWS
    ]
    series, notes = [], []
    for at, name in enumerate(shown):
        rows = [(run, row) for run in runs if (row := run.rows.get(name)) and row.ok]
        dots = scattered([row.speedup(usual.rows[name]) for _, row in rows], -at)
        marked = [(run, dot) for (run, _), dot in zip(rows, dots) if (run, name) in far]
        series.append(
            Series([dot for (run, _), dot in zip(rows, dots) if (run, name) not in far], FAINT + "80", "o", "")
        )
        series.append(Series([dot for _, dot in marked], ALARM, "D", ""))
        if marked:
            run, dot = max(marked, key=lambda pair: abs(math.log(pair[1].x)))
            notes.append(Note(dot.x, dot.y, run.host[:24], ALARM))
    if not shown:
        return []
    x = log_axis(
        [0.8, 1.25, *(dot.x for each in series for dot in each.points)],
        lambda value: f"{value:g}×",
        "speed against the median run",
        most=6,
    )
    y = Axis(0.4 - len(shown), 0.7, {-at: _short(name) for at, name in enumerate(shown)}, logarithmic=False)
    title = f"{usual.model.name}, {counted(len(runs), 'run')}"
    return [Plot(title, x, y, series, notes, f"Driver {usual.model.driver}.", left=1.25)]


def scatter(runs: list[Run], names: list[str], outliers: list[Outlier]) -> Section:
    troubled = {outlier.findings[0].run.model for outlier in outliers}
    groups = [members for members in by_model(runs) if len(members) >= FEWEST_RUNS]
    groups.sort(key=lambda members: members[0].model not in troubled)
    plots = [plot for members in groups[: len(COLOURS)] for plot in _scatter_plot(members, names, outliers)]
    sentence = "Each dot is one run of an identical device; a dot far to the left is slower than its like."
    legend = [Series([], FAINT, "o", "", "a run"), Series([], ALARM, "D", "", "an outlier")]
    return Section("outliers", "Identical devices", sentence, legend, plots)


def _levels(changes: list[Change], starts: list[int], count: int) -> list[Series]:
    """The level before each change and after it, and a line where they meet."""
    edges = [-0.5, *(start - 0.5 for start in starts), count - 0.5]
    series = []
    for change, left, at, right in zip(changes, edges, edges[1:], edges[2:]):
        corners = (left, change.before), (at, change.before), (at, change.after), (right, change.after)
        series.append(Series(line_through(*corners), ALARM if change.after > change.before else GOOD))
    return series


def _history_plot(device: str, name: str, runs: list[Run], changes: list[Change]) -> Plot:
    """`runs` are those that measured the row, oldest first. Without them, there are only the levels to show."""
    changes = sorted(changes, key=lambda change: change.date)
    rows = [run.rows[name] for run in runs]
    if len({row.timer for row in rows}) > 1:
        rows = [row._replace(time=row.host_time, low=row.host_time, high=row.host_time) for row in rows]
    dates = [(run.date, run.label) for run in runs]
    if all((change.date, change.label) in dates for change in changes):
        starts = [dates.index((change.date, change.label)) for change in changes]
    else:
        rows, starts = [], list(range(1, len(changes) + 1))
        dates = [("before", ""), *((change.date, change.label) for change in changes)]
    points = [figure_point(at, row, "ns") for at, row in enumerate(rows)]
    series = [Series(points, FAINT, "o" if len(points) <= 120 else "", "-")] + _levels(changes, starts, len(dates))
    one_day = dates[0][0][:10] == dates[-1][0][:10]
    ticks = {at: dates[int(at)][0][slice(11, 16) if one_day else slice(10)] for at in thinned(range(len(dates)), 3)}
    y = log_axis([point.y for each in series for point in each.points], round_time)
    notes = [
        Note(
            start - 0.5,
            math.sqrt(change.before * change.after),
            f"{format_change(change.after / change.before)} {change.label[:16]}",
        )
        for change, start in zip(changes[:4], starts)
    ]
    x = Axis(-0.5, len(dates) - 0.5, ticks, "runs, oldest first" if rows else "", logarithmic=False)
    return Plot(name, x, y, series, notes, device, left=0.6)


def history(runs: list[Run], names: list[str], changes: list[Change]) -> Section:
    """The rows that changed most, or the main ones if none did."""
    by_device = defaultdict(list)
    for run in sorted(runs, key=lambda run: run.date):
        by_device[device_key(run)].append(run)
    rows = defaultdict(list)
    for change in sorted(changes, key=lambda change: -abs(math.log(change.after / change.before))):
        rows[change.device, change.name].append(change)
    main = headlines(Counter(names))
    steady = [
        (device, name) for device in by_device for name in [n for n in main if parse(n).family in TELLING] or main
    ]
    plots = []
    for device, name in list(rows or steady)[:MOST_PLOTS]:
        own = [run for run in by_device.get(device, []) if name in run.rows and run.rows[name].ok]
        if own or (device, name) in rows:
            plots.append(_history_plot(device, name, own, rows.get((device, name), [])))
    sentence = "Each run's time, so higher is slower; a step in the coloured line marks a change point."
    legend = [
        Series([], FAINT, "o", "-", "runs"),
        Series([], ALARM, "", "-", "slower"),
        Series([], GOOD, "", "-", "faster"),
    ]
    return Section("history", "History", sentence, legend, plots, remark=left_out(len(rows), "changed rows"))
