"""What `clgauge ab`, `compare` and `history` decided, from their JSON. Times are in nanoseconds."""

import math
from collections import Counter, defaultdict
from typing import Any, NamedTuple, Optional

from .results import Run, positive, require_format


class Judgement(NamedTuple):
    """Ratios are of the new time to the base's."""

    ratio: float
    low: float
    high: float
    base_time: float
    new_time: float
    threshold: float
    in_joules: bool = False  # its times are nanojoules


class Verdict(NamedTuple):
    name: str
    word: str
    fails: bool
    note: str
    judged: Optional[Judgement]


class Comparison(NamedTuple):
    device: str
    differences: list[str]
    complete: bool
    verdicts: list[Verdict]


class Gate(NamedTuple):
    file: str
    outcome: str  # passed, failed or undecided
    summary: str
    cause: str  # why it is undecided, or failed for no row's sake
    comparisons: list[Comparison]

    @property
    def tally(self) -> "Counter[str]":
        """How many rows have each verdict; those that fail the gate come first."""
        verdicts = [verdict for comparison in self.comparisons for verdict in comparison.verdicts]
        return Counter(verdict.word for verdict in sorted(verdicts, key=lambda each: (not each.fails, each.word)))

    @property
    def is_clear_pass(self) -> bool:
        """A gate passes rows that it could not decide, but such a pass says little."""
        return self.outcome == "passed" and 2 * self.tally["inconclusive"] < sum(self.tally.values())

    @property
    def statement(self) -> str:
        """The outcome, with its counts and cause."""
        counts = ", ".join(f"{count:,} {word}" for word, count in self.tally.items()) or "no row was compared"
        return f"{self.outcome}: {self.cause}; {counts}" if self.cause else f"{self.outcome}: {counts}"


class Change(NamedTuple):
    device: str
    name: str
    date: str
    label: str
    before: float
    after: float
    note: str
    unit: str  # of the two levels: ns or nJ

    @property
    def ratio(self) -> float:
        return self.after / self.before

    @property
    def size(self) -> float:
        """The same for twice as slow and twice as fast."""
        return abs(math.log(self.ratio))


def device_series(runs: list[Run]) -> dict[str, list[Run]]:
    """Oldest first, under the names that a history gives them. Drivers that take turns are kept apart."""
    devices = defaultdict(list)
    for run in sorted(runs, key=lambda run: run.date):
        devices[run.model.name, run.device_index, run.model.platform].append(run)
    series = defaultdict(list)
    for (name, index, platform), own in devices.items():
        title = f"{name} #{index}" if index else name
        if any(other[0] == name and other[2] != platform for other in devices):
            title += f", {platform}"
        drivers = [run.model.driver for run in own]
        apart = sum(one != two for one, two in zip(drivers, drivers[1:])) > 2 * (len({*drivers}) - 1)
        for run in own:
            series[f"{title}, {run.model.driver}" if apart else title].append(run)
    return dict(series)


def _verdict(row: dict[str, Any]) -> Verdict:
    name, judged = str(row["name"]), None
    if "ratio" in row:
        # Few processes that scatter widely give an interval that is past what a number holds.
        low, high = (min(max(end, 1e-9), 1e9) for end in (row["interval"][0], row["interval"][1] or 1e9))
        ratio, base, new = (positive(row[key], key, name) for key in ("ratio", "base_time", "new_time"))
        threshold = positive(row["threshold"] or 1e-9, "threshold", name)
        judged = Judgement(
            ratio,
            positive(low, "interval", name),
            positive(high, "interval", name),
            base,
            new,
            threshold,
            row.get("unit") == "nJ",
        )
    return Verdict(name, str(row["verdict"]), bool(row["fails"]), str(row["note"]), judged)


def read_gate(file: str, document: dict[str, Any]) -> Gate:
    require_format(document["clgauge_verdicts"], 1)
    comparisons = [
        Comparison(
            str(each["device"]),
            [*map(str, each["differences"])],
            bool(each["complete"]),
            [*map(_verdict, each["rows"])],
        )
        for each in document["devices"]
    ]
    outcome = document.get("outcome", "passed" if document["passed"] else "failed")
    cause = document.get("cause", "" if all(each.complete for each in comparisons) else "a run was incomplete")
    return Gate(file, str(outcome), str(document.get("summary", "")), str(cause), comparisons)


def read_changes(document: dict[str, Any]) -> list[Change]:
    require_format(document["clgauge_changes"], 1)
    return [
        Change(
            device=str(each["device"]),
            name=str(each["name"]),
            date=str(each["date"]),
            label=str(each["label"]),
            before=positive(each["before"], "before", each["name"]),
            after=positive(each["after"], "after", each["name"]),
            note=str(each["note"]),
            unit="nJ" if each.get("unit") == "nJ" else "ns",
        )
        for each in document["changes"]
    ]
