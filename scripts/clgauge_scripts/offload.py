"""From which size one device beats another at a kernel, with and without the transfers."""

from bisect import bisect_left
from collections import defaultdict
from enum import Enum
from itertools import groupby
from typing import NamedTuple, Optional

from .columns import Column
from .formats import format_size, format_speedup
from .names import parse
from .results import Row

MEASURES = ["kernel alone", "with its launch", "with transfers"]


class Cost(NamedTuple):
    time: float
    low: float
    high: float
    route: str = ""
    estimated: bool = False


Curve = dict[int, Cost]  # by size


class Outcome(Enum):
    NONE = "none"
    SOME = "some"  # wins at some sizes, but not at the largest
    WINS = "wins"


class Answer(NamedTuple):
    text: str
    detail: str = ""
    outcome: Outcome = Outcome.NONE


def _scaled_to(time: float, row: Row, route: str = "") -> Cost:
    """A file has an interval for the row's own time only, so another time gets its relative width."""
    return Cost(time, row.low * time / row.time, row.high * time / row.time, route)


def _waited(row: Row, route: str = "") -> Cost:
    return _scaled_to(row.host_time, row, route)


def _queued(row: Row, route: str) -> Cost:
    """A program waits only once, so one more command adds its delay in the queue and its own time."""
    return _scaled_to(row.time + row.queue_time if row.timer == "event" else row.host_time, row, route)


def _weighted_sum(parts: list[tuple[float, Cost]], route: str) -> Cost:
    return Cost(
        sum(weight * cost.time for weight, cost in parts),
        sum(weight * cost.low for weight, cost in parts),
        sum(weight * cost.high for weight, cost in parts),
        route,
        estimated=True,
    )


def _transfer(curve: Curve, size: float) -> Optional[Cost]:
    """Between the measured sizes in bytes. Beyond them only where latency alone, or the rate alone, sets the time."""
    sizes = sorted(curve)
    at = bisect_left(sizes, size)
    if at == len(sizes):
        if not sizes or sizes[-1] < 2**22:
            return None
        last = curve[sizes[-1]]
        return last if last.route == "zero-copy" else _weighted_sum([(size / sizes[-1], last)], last.route)
    if at == 0:
        return curve[sizes[0]] if sizes[0] <= max(size, 2**14) else None
    share = (size - sizes[at - 1]) / (sizes[at] - sizes[at - 1])
    return _weighted_sum([(1 - share, curve[sizes[at - 1]]), (share, curve[sizes[at]])], curve[sizes[at]].route)


def _summed(kernel: Row, writes: Curve, reads: Curve) -> Optional[Cost]:
    if kernel.arrays is None:
        return None
    inputs, outputs = kernel.arrays
    wanted = [_transfer(writes, size) for size in inputs] + [_transfer(reads, size) for size in outputs]
    moves = [cost for cost in wanted if cost]
    if not moves or len(moves) < len(wanted):
        return None
    return _weighted_sum([(1, cost) for cost in [_waited(kernel), *moves]], moves[0].route)


def costs(column: Column) -> dict[str, list[Curve]]:
    """For each kernel and each of MEASURES, the cheapest way that the column has at each size."""
    rows = [(parse(name), row) for name, row in column.rows.items() if row.ok and parse(name).size]
    moves: dict[tuple[str, str, bool], Curve] = defaultdict(dict)
    for name, row in rows:
        if name.kind == "transfer":
            moves[name.subject, name.way, name.cold][4 * name.size] = _queued(row, row.label or name.way)
    kernels: dict[str, list[Curve]] = defaultdict(lambda: [{} for _ in MEASURES])

    def offer(curve: Curve, size: int, cost: Optional[Cost]) -> None:
        if cost:
            curve[size] = min(cost, curve.get(size, cost))

    for name, row in rows:
        if name.kind == "kernel":
            alone, launched, moved = kernels[name.topic]
            offer(alone, name.size, None if row.clock_fault else Cost(row.time, row.low, row.high))
            offer(launched, name.size, _waited(row))
            for way in "pageable", "pinned", "mapped":
                offer(moved, name.size, _summed(row, moves["write", way, name.cold], moves["read", way, name.cold]))
    for name, row in rows:
        if name.kind == "pipeline":
            _, launched, moved = kernels[name.topic]
            # A recipe at a size of its own has one fixed route, which would pass for the best.
            if name.size in launched or not launched:
                offer(moved, name.size, _waited(row, name.way))
    return dict(kernels)


def _stretches(wins: list[int], losses: list[int]) -> list[tuple[int, int]]:
    """The first and the last size of each run of wins that no loss interrupts."""
    runs = [list(run) for _, run in groupby(wins, key=lambda size: bisect_left(losses, size))]
    return [(run[0], run[-1]) for run in runs]


def _phrase(first: int, last: int, sizes: list[int]) -> str:
    if first == last and (last != sizes[-1] or len(sizes) == 1):
        return f"at {format_size(first)}"
    if last == sizes[-1]:
        return f"from {format_size(first)}"
    return f"up to {format_size(last)}" if first == sizes[0] else f"{format_size(first)} to {format_size(last)}"


def answer(rival: Curve, base: Curve) -> Answer:
    """Where the rival wins. A win or a loss needs intervals that do not overlap."""
    sizes = sorted(rival.keys() & base.keys())
    if not sizes:
        return Answer("not measured")
    wins = [size for size in sizes if rival[size].high < base[size].low]
    losses = [size for size in sizes if base[size].high < rival[size].low]
    largest = sizes[-1]
    new, old = rival[largest], base[largest]
    detail = "≈" * (new.estimated or old.estimated) + f"{format_speedup(old.time / new.time)} at {format_size(largest)}"
    detail += f", {new.route} against {old.route}" * bool(new.route)
    if not wins and largest not in losses:
        return Answer(f"not up to {format_size(losses[-1])}, then a tie" if losses else "a tie", detail)
    if not wins:
        return Answer("never" if len(sizes) > 1 else f"not at {format_size(largest)}", detail)
    if wins == sizes and len(sizes) > 1:
        return Answer(f"always, from {format_size(sizes[0])}", detail, Outcome.WINS)
    text = " and ".join(_phrase(first, last, sizes) for first, last in _stretches(wins, losses))
    return Answer(text, detail, Outcome.WINS) if largest in wins else Answer(f"only {text}", detail, Outcome.SOME)


def topics(names: list[str]) -> list[str]:
    return list(dict.fromkeys(parse(name).topic for name in names if parse(name).kind in ("kernel", "pipeline")))


def answers(rival: dict[str, list[Curve]], base: dict[str, list[Curve]], names: list[str]) -> dict[str, list[Answer]]:
    """For each kernel of `names` that both devices have."""
    shared = (topic for topic in topics(names) if topic in rival and topic in base)
    return {topic: [*map(answer, rival[topic], base[topic])] for topic in shared}


def usual_base(columns: list[Column]) -> Column:
    """Work is offloaded from a CPU."""
    return next((column for column in columns if column.model.type == "cpu"), columns[0])
