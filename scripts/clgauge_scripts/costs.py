"""What a kernel costs on a device at each size: alone, with its launch, and with its transfers. In nanoseconds."""

from bisect import bisect_left
from collections import defaultdict
from dataclasses import dataclass, field
from enum import Enum
from typing import Mapping, NamedTuple, Optional

from .names import Name, parse
from .results import Row


class Measure(Enum):
    ALONE = "kernel alone"
    LAUNCHED = "with its launch"
    MOVED = "with transfers"


class Cost(NamedTuple):
    time: float
    low: float
    high: float
    route: str = ""
    estimated: bool = False


Curve = dict[int, Cost]  # by size


@dataclass
class KernelCosts:
    curves: dict[Measure, Curve] = field(default_factory=lambda: {measure: {} for measure in Measure})
    gaps: dict[Measure, str] = field(default_factory=dict)  # why a curve lacks a size
    faults: int = 0
    method: int = 1

    def comparable(self, other: "KernelCosts", measure: Measure) -> bool:
        """Only the host's times mean the same by every timing method."""
        return self.method == other.method or measure is not Measure.ALONE

    def offer(self, measure: Measure, size: int, cost: Cost) -> None:
        """The cheapest offer stays."""
        self.curves[measure][size] = min(cost, self.curves[measure].get(size, cost))


def _lengthened(row: Row, time: float, roundtrip: Optional[Row], route: str = "") -> Cost:
    """A file has an interval only for the row's own time. The rest is overhead, and as uncertain as a round trip."""
    overhead, like = max(time - row.time, 0), roundtrip or row
    scale = min(time / row.time, 1)
    low, high = overhead * like.low / like.time, overhead * like.high / like.time
    return Cost(time, row.low * scale + low, row.high * scale + high, route)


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


class _Device:
    def __init__(self, rows: Mapping[str, Row]) -> None:
        self.rows = [(parse(name), row) for name, row in rows.items() if parse(name).size]
        roundtrip = rows.get("dispatch/roundtrip")
        self.roundtrip = roundtrip if roundtrip and roundtrip.ok else None
        self.moves: dict[tuple[str, str, bool], Curve] = defaultdict(dict)
        for name, row in self.rows:
            if name.kind == "transfer" and row.ok:
                # A program waits only once, so one more command adds its delay in the queue and its own time.
                time = row.time + row.queue_time if row.timer == "event" else row.host_time
                cost = _lengthened(row, time, self.roundtrip, row.label or name.way)
                self.moves[name.subject, name.way, name.cold][4 * name.size] = cost

    def add_kernel(self, kernel: KernelCosts, name: Name, row: Row) -> None:
        kernel.method = row.method
        if row.clock_fault:
            kernel.gaps[Measure.ALONE] = "a clock failed its audit"
        else:
            kernel.offer(Measure.ALONE, name.size, Cost(row.time, row.low, row.high))
        launched = _lengthened(row, row.host_time, self.roundtrip)
        kernel.offer(Measure.LAUNCHED, name.size, launched)
        if row.arrays is None:
            kernel.gaps[Measure.MOVED] = "a file lacks the arrays' sizes; measure again"
            return
        inputs, outputs = row.arrays
        for way in "pageable", "pinned", "mapped":
            wanted = [_transfer(self.moves["write", way, name.cold], size) for size in inputs]
            wanted += [_transfer(self.moves["read", way, name.cold], size) for size in outputs]
            moves = [cost for cost in wanted if cost]
            if moves and len(moves) == len(wanted):
                total = _weighted_sum([(1, cost) for cost in [launched, *moves]], moves[0].route)
                kernel.offer(Measure.MOVED, name.size, total)
        if name.size not in kernel.curves[Measure.MOVED]:
            kernel.gaps[Measure.MOVED] = "a run lacks transfer rows; measure with --pipelines"


def kernel_costs(rows: Mapping[str, Row]) -> dict[str, KernelCosts]:
    """By topic, from one device's rows."""
    device = _Device(rows)
    kernels: dict[str, KernelCosts] = defaultdict(KernelCosts)
    pipelines = defaultdict(list)
    for name, row in device.rows:
        if name.kind in ("kernel", "pipeline"):
            kernels[name.topic].faults += row.faulty or row.failed_elsewhere
        if row.ok and name.kind == "kernel":
            device.add_kernel(kernels[name.topic], name, row)
        elif row.ok and name.kind == "pipeline":
            pipelines[name.topic, name.size].append(Cost(row.time, row.low, row.high, name.way))
    for (topic, size), routes in pipelines.items():
        kernel = kernels[topic]
        # A recipe has one fixed route, which would pass for the best if nothing else were known at its size.
        if len(routes) > 1 or size in kernel.curves[Measure.MOVED] or not kernel.curves[Measure.LAUNCHED]:
            kernel.offer(Measure.MOVED, size, min(routes))
    return dict(kernels)
