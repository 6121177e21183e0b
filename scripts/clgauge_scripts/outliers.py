"""The devices that stand out among their like, such as the one card on a slow link."""

import math
from collections import Counter, defaultdict
from statistics import median
from typing import Iterator, NamedTuple

from .cells import readable, readable_ratio
from .columns import by_model, current, typical
from .device_names import short_name
from .names import in_order, largest_sizes, parse
from .results import Row, Run

FEWEST_RUNS = 3
SMALLEST_CHANGE = math.log(1.15)
# In robust standard deviations. Times have heavy tails, and a cluster gives thousands of chances to be wrong.
DISTANCE = 8
OUTLIER_HEADINGS = ["card", "device", "rows that stand out", "the clearest", "here", "median", "ratio"]


class Finding(NamedTuple):
    run: Run
    name: str
    row: Row
    usual: Row  # the median run's
    distance: float  # infinite for a fault

    @property
    def faster(self) -> bool:
        return self.row.ok and self.row.time < self.usual.time

    def cells(self) -> list[str]:
        return [self.name, readable(self.row), readable(self.usual), readable_ratio(self.row, self.usual)]


class Outlier(NamedTuple):
    """One card."""

    findings: list[Finding]  # the clearest first
    runs: int

    def cells(self) -> list[str]:
        clearest = self.findings[0]
        kinds = Counter(parse(name).kind for name in {finding.name for finding in self.findings})
        where = ", ".join(f"{kinds[kind]} {kind}" for kind in in_order(kinds))
        if self.runs > 1:
            where += f", in {len({finding.run for finding in self.findings})} of {self.runs} runs"
        return [clearest.run.card, short_name(clearest.run.model), where, *clearest.cells()]


def _far_times(name: str, members: list[Run]) -> Iterator[Finding]:
    """A row stands out if it is far by the scatter of the runs and of their rounds, and so is all of its interval."""
    timed = [(run, row) for run in members if (row := run.rows.get(name)) and row.ok and not row.clock_fault]
    if len(timed) < FEWEST_RUNS:
        return
    usual = typical([row for _, row in timed])
    offsets = [abs(math.log(row.time / usual.time)) for _, row in timed]
    # An interval from three rounds reaches 2.5 of their standard deviations to each side.
    within = median(math.log(row.high / row.low) for _, row in timed) / 5
    spread = max(1.4826 * median(offsets), within, 1e-3)
    for (run, row), offset in zip(timed, offsets):
        nearest = max(math.log(row.low / usual.time), math.log(usual.time / row.high))
        if offset > max(SMALLEST_CHANGE, DISTANCE * spread) and nearest > DISTANCE / 2 * spread:
            yield Finding(run, name, row, usual, offset / spread)


def _lone_faults(name: str, members: list[Run]) -> list[Finding]:
    """A row that fails on every device sets none of them apart."""
    rows = {run: run.rows[name] for run in members if name in run.rows}
    faults = [run for run, row in rows.items() if row.faulty]
    measured = [row for row in rows.values() if row.ok] if faults else []
    usual = typical(measured) if measured else None
    return [Finding(run, name, rows[run], usual, math.inf) for run in faults] if usual else []


def peer_groups(runs: list[Run]) -> list[list[Run]]:
    """The runs that can be held against each other."""
    return [members for members in map(current, by_model(runs)) if len(members) >= FEWEST_RUNS]


def far_rows(runs: list[Run], names: list[str]) -> list[Finding]:
    findings: list[Finding] = []
    for members in peer_groups(runs):
        counts = Counter(name for run in members for name in names if name in run.rows)
        findings += [finding for name in counts for finding in _lone_faults(name, members)]
        # What is wrong with a link, a memory or a clock shows at the largest size. Smaller ones add only flukes.
        findings += [finding for name in largest_sizes(counts) for finding in _far_times(name, members)]
    return findings


def find_outliers(runs: list[Run], names: list[str]) -> list[Outlier]:
    """One for each card. Faults and slow rows come before fast ones, and the clearest first."""
    cards = defaultdict(list)
    for finding in sorted(far_rows(runs, names), key=lambda each: (each.faster, -each.distance)):
        cards[finding.run.model, finding.run.card].append(finding)
    run_counts = Counter((run.model, run.card) for members in peer_groups(runs) for run in members)
    return [Outlier(findings, run_counts[card]) for card, findings in cards.items()]
