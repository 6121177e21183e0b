"""From which size one device beats another at a kernel, in words."""

from enum import Enum
from itertools import groupby
from typing import NamedTuple

from .columns import Column
from .costs import Curve, KernelCosts, Measure, speedups_of
from .device_names import hardware
from .formats import format_size, format_speedup
from .names import parse
from .results import Figure


class Outcome(Enum):
    NONE = "none"
    SOME = "some"  # wins at some sizes, but not at the largest
    WINS = "wins"


class Answer(NamedTuple):
    text: str
    outcome: Outcome = Outcome.NONE
    size: int = 0  # the largest that both devices have; the next two are for it
    speedup: float = 0
    routes: str = ""
    remark: str = ""

    @property
    def detail(self) -> str:
        figure = f"{format_speedup(self.speedup)} at {format_size(self.size)}"
        return ", ".join(part for part in (figure if self.size else "", self.routes, self.remark) if part)


def _phrase(first: int, last: int, sizes: list[int]) -> str:
    if first == last and (last != sizes[-1] or len(sizes) == 1):
        return f"at {format_size(first)}"
    if last == sizes[-1]:
        return f"from {format_size(first)}"
    return f"up to {format_size(last)}" if first == sizes[0] else f"{format_size(first)} to {format_size(last)}"


def _words(speedups: dict[int, Figure]) -> tuple[str, Outcome]:
    sizes = list(speedups)
    wins = [size for size in sizes if speedups[size].low > 1]
    losses = [size for size in sizes if speedups[size].high < 1]
    if not wins and sizes[-1] in losses:
        return f"not {'up to' if len(sizes) > 1 else 'at'} {format_size(sizes[-1])}", Outcome.NONE
    if not wins:
        return f"not up to {format_size(losses[-1])}, then unclear" if losses else "unclear", Outcome.NONE
    if wins == sizes and len(sizes) > 1:
        return f"always, from {format_size(sizes[0])}", Outcome.WINS
    # A range runs from one win to another, over sizes at which at least the median is ahead.
    stretches = groupby(sizes, key=lambda size: speedups[size].value > 1)
    ranges = [[size for size in stretch if size in wins] for _, stretch in stretches]
    text = " and ".join(_phrase(won[0], won[-1], sizes) for won in ranges if won)
    if sizes[-1] in wins:
        return text, Outcome.WINS
    return f"only {text}" if sizes[-1] in losses else f"{text}, then unclear", Outcome.SOME


def answer(rival: Curve, base: Curve) -> Answer:
    """Where the rival wins. A win or a loss needs a speedup whose interval excludes 1."""
    if not (speedups := speedups_of(rival, base)):
        return Answer("not measured")
    size = max(speedups)
    new, old = rival[size], base[size]
    return Answer(
        *_words(speedups),
        size=size,
        speedup=speedups[size].value,
        routes=f"{new.route} against {old.route}" if new.route else "",
    )


def _explained(rival: KernelCosts, base: KernelCosts, measure: Measure) -> Answer:
    if not rival.comparable(base, measure):
        return Answer("not measured", remark="the files were timed by different methods; measure again")
    found = answer(rival.curves[measure], base.curves[measure])
    if rival.faults or base.faults:
        return found._replace(remark="but some of its rows failed" if found.size else "its rows failed")
    if not found.size:
        return found._replace(remark=rival.gaps.get(measure) or base.gaps.get(measure) or "no size in common")
    if measure is Measure.MOVED and found.outcome is not Outcome.WINS and found.size not in rival.overlapped:
        return found._replace(remark="overlap was not tried")
    return found


def topics(names: list[str]) -> list[str]:
    return list(dict.fromkeys(parse(name).topic for name in names if parse(name).kind in ("kernel", "pipeline")))


def answers(rival: Column, base: Column, names: list[str]) -> dict[str, dict[Measure, Answer]]:
    """For each kernel of `names` that both devices have. Nothing is offloaded from a processor to itself."""
    if hardware(rival.model) == hardware(base.model):
        return {}
    return {
        topic: {measure: _explained(rival.costs[topic], base.costs[topic], measure) for measure in Measure}
        for topic in topics(names)
        if topic in rival.costs and topic in base.costs
    }
