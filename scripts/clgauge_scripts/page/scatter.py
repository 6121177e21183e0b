"""How the runs of identical devices scatter."""

import math
import random
from collections import Counter

from ..columns import typical_rows
from ..device_names import short_name
from ..formats import counted, shortened
from ..names import CEILINGS, parse, telling
from ..outliers import Outlier, peer_groups
from ..results import Row, Run
from .colours import ALARM, FAINT
from .plots import Axis, Note, Plot, Point, Series, log_axis
from .section import MOST_PLOTS, Section, left_out, reading


def _title(name: str) -> str:
    family = parse(name).family
    return shortened(CEILINGS.get(family) or family.partition("/")[2] or name, 20)


def _dots(name: str, rows: dict[Run, Row], usual: Row, y: float) -> dict[Run, Point]:
    """About the height y, apart enough to be counted. From the slowest on, which is how a reader steps through them."""
    chance, dots = random.Random(0), {}
    for run, speedup in sorted(((run, row.speedup(usual)) for run, row in rows.items()), key=lambda pair: pair[1]):
        height = y + chance.uniform(-0.25, 0.25)
        dots[run] = Point(speedup.value, height, height, height, f"{name}, {run.card}: {reading(speedup, '×')}")
    return dots


def _plots(runs: list[Run], names: list[str], outliers: list[Outlier]) -> list[Plot]:
    """One plot, or none if no row was measured."""
    usual, model = typical_rows(runs), runs[0].model
    findings = [[each for each in outlier.findings if each.row.ok] for outlier in outliers]
    far = {(finding.run, finding.name) for own in findings for finding in own}
    clearest = [own[0].name for own in findings if own and own[0].run.model == model]
    shown = list(
        dict.fromkeys(telling(Counter(name for name in names if name in usual and usual[name].ok)) + clearest)
    )[:8]
    if not shown:
        return []
    series, notes = [], []
    for at, name in enumerate(shown):
        rows = {run: row for run in runs if (row := run.rows.get(name)) and row.ok}
        dots = _dots(name, rows, usual[name], -at)
        marked = {run: dots.pop(run) for run in rows if (run, name) in far}
        series += [Series([*dots.values()], FAINT + "80", "o", ""), Series([*marked.values()], ALARM, "D", "")]
        if marked:
            run, dot = max(marked.items(), key=lambda pair: abs(math.log(pair[1].x)))
            notes.append(Note(dot.x, dot.y, shortened(run.host, 16), ALARM))
    speeds = [0.8, 1.25, *(dot.x for each in series for dot in each.points)]
    x = log_axis(speeds, "×", "speed against the median run", most=6)
    y = Axis(0.4 - len(shown), 0.7, {-at: _title(name) for at, name in enumerate(shown)}, logarithmic=False)
    return [
        Plot(
            f"{short_name(model)}, {counted(len(runs), 'run')}",
            x,
            y,
            series,
            notes,
            f"Driver {model.driver}",
            left=1.25,
        )
    ]


def scatter(runs: list[Run], names: list[str], outliers: list[Outlier]) -> Section:
    troubled = {outlier.findings[0].run.model for outlier in outliers}
    groups = sorted(peer_groups(runs), key=lambda members: members[0].model not in troubled)
    plots = [plot for members in groups[:MOST_PLOTS] for plot in _plots(members, names, outliers)]
    sentence = "Each dot is one run of an identical device; a dot far to the left is slower than its like."
    legend = [Series([], FAINT, "o", "", "a run"), Series([], ALARM, "D", "", "an outlier")]
    return Section(
        "outliers", "Identical devices", sentence, legend, plots, notes=left_out(len(groups), "kinds of device")
    )
