"""The verdicts of `clgauge ab` and `compare`, as dots with their intervals."""

import math
from typing import Callable

from ..formats import counted, format_change, format_energy, format_time
from ..gates import Comparison, Gate, Verdict
from .colours import ALARM, FAINT, GOOD, INK, RULE
from .plots import Series
from .section import Bar, Chart, Section, Stretch

VERDICT_COLOURS = {"slower": ALARM, "faster": GOOD, "same": INK, "inconclusive": FAINT}
MEANINGS = {
    "slower": "beyond the threshold, by more than the noise explains",
    "faster": "the same, the other way",
    "same": "the whole interval is within the threshold",
    "inconclusive": "the interval is too wide to tell",
    "missing": "the base has the row, and the new side does not",
}


def _verdict_bar(verdict: Verdict, reach: float) -> Bar:
    note = verdict.note.partition("\n")[0][:300]
    if not (judged := verdict.judged):
        return Bar(verdict.name, verdict.word, [], remark=note, alarm=verdict.fails)

    def place(ratio: float) -> float:
        return 0.5 + math.log(ratio) / reach / 2

    limit = 1 + judged.threshold
    band = Stretch(place(1 / limit), place(limit), RULE)
    ends = f"interval {format_change(judged.low)} to {format_change(judged.high)}, threshold {format_change(limit)}"
    interval = Stretch(place(judged.low), place(judged.high), VERDICT_COLOURS.get(verdict.word, INK))
    times = " → ".join(map(format_energy if judged.in_joules else format_time, (judged.base_time, judged.new_time)))
    return Bar(
        label=verdict.name,
        figure=f"{verdict.word}, {format_change(judged.ratio)}",
        parts=[band, Stretch(0.498, 0.502, FAINT)],
        interval=interval,
        point=place(judged.ratio),
        remark="; ".join(part for part in (times, ends, note) if part),
        alarm=verdict.fails,
    )


def _verdict_chart(gate: Gate, comparison: Comparison, verdicts: list[Verdict]) -> Chart:
    judged = [verdict.judged for verdict in verdicts if verdict.judged]
    reach = 1.4 * max(
        (max(abs(math.log(each.ratio)), math.log(1 + each.threshold), 0.01) for each in judged), default=1
    )
    verdicts = sorted(verdicts, key=lambda each: (not each.fails, -each.judged.ratio if each.judged else -math.inf))
    remarks = [counted(len(verdicts), "row"), *comparison.differences]
    if not comparison.complete:
        remarks.append("a run was incomplete")
    bars = [_verdict_bar(verdict, reach) for verdict in verdicts]
    return Chart(f"{gate.file}: {comparison.device}", bars, "; ".join(remarks) + ".")


def verdicts(gates: list[Gate], wanted: Callable[[str], bool]) -> Section:
    sentence = (
        "A dot is the new time against the base's: to the right is slower, and the grey band is the threshold. "
        "A whisker that ends in an arrow goes on beyond the plot."
    )
    legend = [Series([], colour, "o", "", word) for word, colour in VERDICT_COLOURS.items()]
    section = Section("verdicts", "Verdicts", sentence, legend, folded_title="Rows without a clear change")
    section.terms = {word: text for word, text in MEANINGS.items() if any(word in gate.tally for gate in gates)}
    for gate in gates:
        for comparison in gate.comparisons:
            notable: list[Verdict] = []
            quiet: list[Verdict] = []
            # No filter hides why a gate failed.
            rows = [each for each in comparison.verdicts if each.fails or wanted(each.name)]
            for each in rows:
                stands_out = each.fails or each.word not in ("same", "inconclusive")
                (notable if stands_out or len(rows) <= 12 else quiet).append(each)
            if notable:
                section.charts.append(_verdict_chart(gate, comparison, notable))
            if quiet:
                section.folded.append(_verdict_chart(gate, comparison, quiet))
    return section
