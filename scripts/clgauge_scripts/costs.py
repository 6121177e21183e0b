"""What a kernel costs on a device at each size: alone, with its launch, and with its transfers. In nanoseconds."""

from collections import defaultdict
from dataclasses import dataclass, field
from enum import Enum
from typing import Mapping, NamedTuple, Optional

from .names import Name, parse
from .results import Figure, Row


class Measure(Enum):
    ALONE = "kernel alone"
    LAUNCHED = "with its launch"
    MOVED = "with transfers"


class Cost(NamedTuple):
    time: float
    low: float
    high: float
    route: str = ""

    @property
    def figure(self) -> Figure:
        return Figure(self.time, self.low, self.high)


Curve = dict[int, Cost]  # by size


def speedups_of(rival: Curve, base: Curve) -> dict[int, Figure]:
    """At the sizes that both have, from small to large."""
    return {size: base[size].figure.over(rival[size].figure) for size in sorted(rival.keys() & base.keys())}


@dataclass
class KernelCosts:
    curves: dict[Measure, Curve] = field(default_factory=lambda: {measure: {} for measure in Measure})
    gaps: dict[Measure, str] = field(default_factory=dict)  # why a curve lacks a size
    overlapped: set[int] = field(default_factory=set)  # the sizes at which that route was measured
    faults: int = 0
    method: int = 1

    def comparable(self, other: "KernelCosts", measure: Measure) -> bool:
        """Only the host's times mean the same by every timing method."""
        return self.method == other.method or measure is not Measure.ALONE

    def offer(self, measure: Measure, size: int, cost: Cost) -> None:
        """The cheapest offer stays."""
        self.curves[measure][size] = min(cost, self.curves[measure].get(size, cost))


def _lengthened(row: Row, time: float, roundtrip: Optional[Row]) -> Cost:
    """A file has an interval only for the row's own time. The rest is overhead, and as uncertain as a round trip."""
    overhead, like = max(time - row.time, 0), roundtrip or row
    scale = min(time / row.time, 1)
    low, high = overhead * like.low / like.time, overhead * like.high / like.time
    return Cost(time, row.low * scale + low, row.high * scale + high)


def _add_kernel(kernel: KernelCosts, name: Name, row: Row, roundtrip: Optional[Row]) -> None:
    kernel.method = row.method
    if row.timer != "event":
        kernel.gaps[Measure.ALONE] = "a clock failed its audit" if row.clock_fault else "it was timed by the host"
    else:
        kernel.offer(Measure.ALONE, name.size, Cost(row.time, row.low, row.high))
    kernel.offer(Measure.LAUNCHED, name.size, _lengthened(row, row.host_time, roundtrip))
    kernel.gaps[Measure.MOVED] = "measure with --pipelines"


def kernel_costs(rows: Mapping[str, Row]) -> dict[str, KernelCosts]:
    """By topic, from one device's rows."""
    roundtrip = rows.get("dispatch/roundtrip")
    kernels: dict[str, KernelCosts] = defaultdict(KernelCosts)
    pipelines = defaultdict(list)
    for name, row in [(parse(name), row) for name, row in rows.items() if parse(name).size]:
        if name.kind in ("kernel", "pipeline"):
            kernels[name.topic].faults += row.faulty or row.failed_elsewhere
        if row.ok and name.kind == "kernel":
            _add_kernel(kernels[name.topic], name, row, roundtrip if roundtrip and roundtrip.ok else None)
        elif row.ok and name.kind == "pipeline":
            pipelines[name.topic, name.size].append(Cost(row.time, row.low, row.high, name.way))
            if name.way == "overlapped":
                kernels[name.topic].overlapped.add(name.size)
    for (topic, size), routes in pipelines.items():
        # A recipe has one fixed route, which would pass for the best if nothing else were known at its size.
        if len(routes) > 1 or not kernels[topic].curves[Measure.LAUNCHED]:
            kernels[topic].offer(Measure.MOVED, size, min(routes))
    return dict(kernels)
