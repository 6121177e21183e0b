"""Puts the page together."""

import base64
import hashlib
import json
import pkgutil
from collections import Counter
from typing import Any

import jinja2
from markupsafe import Markup

from ..columns import row_counts
from ..costs import Measure
from ..formats import counted, format_change, format_figure, format_moment, printable
from ..names import best_kernels, ceilings
from ..outliers import OUTLIER_HEADINGS, find_outliers
from ..results import FAULTS
from ..selection import Selection
from ..troubles import troubles
from . import bars, curves, tables
from .colours import COLOURS, themed
from .history import history
from .offload_answers import offload_answers
from .pipelines import pipelines
from .plots import inline_svg, readings
from .rankings import rankings
from .roofline import roofline
from .scatter import scatter
from .section import Device, Section
from .verdicts import verdicts


def _plotted(selection: Selection) -> list[Device]:
    """As many columns as there are colours: the baseline, and those with the most runs."""
    base = selection.base
    chosen = sorted(selection.columns, key=lambda column: (column is not base, -len(column.runs)))[: len(COLOURS)]
    return [Device(column, at) for at, column in enumerate(each for each in selection.columns if each in chosen)]


def _template(name: str) -> str:
    return (pkgutil.get_data(__package__, name) or b"").decode()


def _as_text(value: Any) -> Any:
    return printable(value) if type(value) is str else value


def _devices(selection: Selection) -> tuple[dict[str, Any], list[Section]]:
    """What the result files give: the template's values, and the sections."""
    columns, names, runs = selection.columns, selection.names, selection.inputs.runs
    if not columns:
        return {"columns": [], "devices": {}}, []
    devices, counts, outliers = _plotted(selection), row_counts(columns, names), find_outliers(runs, names)
    statuses = Counter(run.rows[name].status for run in runs for name in names if name in run.rows)
    unchecked = sum(run.rows[name].ok for run in runs if not run.checked for name in names if name in run.rows)
    faults, lesser = troubles(columns, names)
    against = offload_answers(devices, selection)
    values = {
        "columns": columns,
        "devices": {device.column: device for device in devices},
        "baseline": next(device for device in devices if device.column is selection.base),
        "titles": {run: column.title for column in columns for run in column.runs},
        "passed": statuses["ok"] - unchecked,
        "unchecked": unchecked,
        "failed": sum(statuses[status] for status in FAULTS),
        "ceilings": tables.side_by_side(selection, devices, ceilings(counts)),
        "best_kernels": tables.side_by_side(selection, devices, best_kernels(counts)),
        "faults": faults,
        "lesser": lesser,
        "outliers": outliers,
        "offload": against,
    }
    return values, [
        scatter(runs, names, outliers),
        *(each.section for each in against if each.base.column is selection.base),
        curves.transfers(devices, names),
        curves.kernels(devices, names),
        rankings(devices, names),
        pipelines(devices, names),
        roofline(devices, names),
        bars.latency(devices, names),
        bars.energy(devices, counts),
    ]


def render(selection: Selection, pattern: str) -> tuple[str, list[Section]]:
    """The page, and the sections that are on it."""
    inputs, wanted = selection.inputs, selection.wanted
    values, sections = _devices(selection)
    sections += [verdicts(inputs.gates, wanted), bars.profiles(inputs.profiles)]
    changes = None
    if inputs.changes is not None:
        changes = [change for change in inputs.changes if wanted(change.name)]
        changes.sort(key=lambda change: -change.size)
        sections.append(history(inputs.runs, selection.names, changes))
    shown = [section for section in sections if section.plots or section.charts or section.folded]
    environment = jinja2.Environment(
        loader=jinja2.FunctionLoader(_template),
        autoescape=True,
        finalize=_as_text,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(svg=lambda plot: Markup(inline_svg(plot)), percent=lambda share: f"{share:.1%}")
    environment.filters.update(counted=counted, figure=format_figure, change=format_change)
    environment.filters.update(moment=format_moment)
    environment.filters.update(themed=themed, readings=lambda plot: json.dumps(readings(plot), ensure_ascii=False))
    script = _template("page.js")
    page = environment.get_template("page.html").render(
        runs=inputs.runs,
        gates=inputs.gates,
        changes=changes,
        sections={section.key: section for section in shown},
        plain_sections=["transfers", "kernels", "rankings", "pipelines", "roofline", "latency", "energy"],
        measures=list(Measure),
        outlier_headings=OUTLIER_HEADINGS,
        filter=pattern,
        script=Markup(script),
        script_digest=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        style=Markup(themed(_template("page.css"))),
        **values,
    )
    return page, shown
