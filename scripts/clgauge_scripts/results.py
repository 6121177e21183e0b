"""Result files, and the rows and runs that they hold. Times are in nanoseconds."""

import math
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, Callable, Iterator, Mapping, NamedTuple, Optional, Sequence

from .names import parse

NEWEST_FORMAT = 1
UNCHECKED = 0  # the timing method of a plain Google Benchmark file
NANOSECONDS = {"ns": 1.0, "us": 1e3, "ms": 1e6, "s": 1e9}
FAULTS = ("wrong", "failed", "crashed", "timed_out")


class Figure(NamedTuple):
    value: float
    low: float
    high: float

    def over(self, other: "Figure") -> "Figure":
        """The two intervals are independent, so their widths add in quadrature."""
        ratio = self.value / other.value
        below = math.hypot(math.log(self.value / self.low), math.log(other.high / other.value))
        above = math.hypot(math.log(self.high / self.value), math.log(other.value / other.low))
        return Figure(ratio, ratio / math.exp(below), ratio * math.exp(above))


class Energy(NamedTuple):
    """A row under sustained load. Joules and time are for the same amount of work as the row's own time."""

    watts: Figure
    joules: Figure
    time: Figure
    throttled: str


class Trial(NamedTuple):
    variant: str
    time: float


class Row(NamedTuple):
    """One row of one run. Only a status of "ok" comes with figures."""

    status: str
    reason: str = ""
    time: float = 0.0
    low: float = 0.0
    high: float = 0.0
    host_time: float = 0.0
    queue_time: float = 0.0
    timer: str = ""
    clock_fault: str = ""
    unstable: bool = False
    negligible_below: float = 0.0  # set if the time is too short to mean anything
    method: int = 1  # by which it was timed
    failed_elsewhere: bool = False  # in another run of its group
    label: str = ""
    per: str = ""
    variant: str = ""  # the tuner's choice
    rates: Mapping[str, float] = {}  # by unit
    flop_type: str = ""
    phases: Mapping[str, float] = {}
    throttled: str = ""  # by what
    energy: Optional[Energy] = None
    ranking: Sequence[Trial] = ()  # the best first

    @property
    def ok(self) -> bool:
        return self.status == "ok"

    @property
    def faulty(self) -> bool:
        return self.status in FAULTS

    @property
    def unit(self) -> str:
        """Bytes are the rate to show unless the row does several operations for each of them."""
        return max(self.rates, key=lambda unit: self.rates[unit] * (4 if unit == "B/s" else 1), default="")

    def same_clock(self, other: "Row") -> bool:
        """An event's time is never held against the host's, nor are those of two timing methods."""
        return self.timer == other.timer and self.method == other.method

    def by_host(self) -> "Row":
        """With the host's time as its figure. A file has an interval only for a row's own, so that is moved along."""
        scale = self.host_time / self.time
        rates = {unit: rate / scale for unit, rate in self.rates.items()}
        return self._replace(
            time=self.host_time, low=self.low * scale, high=self.high * scale, rates=rates, negligible_below=0.0
        )

    @property
    def bounded_time(self) -> Figure:
        """A time that is too short to mean anything counts as its bound."""
        scale = max(self.negligible_below / self.time, 1)
        return Figure(self.time * scale, self.low * scale, self.high * scale)

    def speedup(self, base: "Row") -> Figure:
        new, old = comparable([self, base])
        return old.bounded_time.over(new.bounded_time)


def one_clock(rows: Sequence[Row]) -> bool:
    return all(row.same_clock(rows[0]) for row in rows)


def comparable(rows: Sequence[Row]) -> Sequence[Row]:
    """The rows as they may be held against each other: the host's times mean the same for all."""
    return rows if one_clock(rows) else [row.by_host() for row in rows]


class Model(NamedTuple):
    """What identical devices have in common."""

    name: str
    platform: str
    driver: str
    type: str
    compute_units: int
    method: int  # runs that were timed differently are not pooled


@dataclass(frozen=True, eq=False)
class Run:
    path: Path
    model: Model
    platform_index: int
    device_index: int
    pci_address: str
    host: str
    date: str
    label: str
    complete: bool
    rows: dict[str, Row]

    @property
    def checked(self) -> bool:
        return self.model.method != UNCHECKED

    @property
    def address(self) -> str:
        return f"{self.platform_index}:{self.device_index}"

    @property
    def card(self) -> str:
        """Tells a device from its like. A scheduler may show each job its own card as 0:0, but not on one bus."""
        return f"{self.host} {self.pci_address or self.address}"


def positive(value: Any, key: str, name: str) -> float:
    if type(value) not in (float, int) or not 1e-30 < value < 1e30:
        raise ValueError(f"{key} of {name} is {value!r:.40}, not a positive number below 1e30")
    return float(value)


def require_format(version: Any, newest: int) -> None:
    if not isinstance(version, (int, float)):
        raise ValueError(f"its format is {version!r:.40}, not a number")
    if version > newest:
        raise ValueError(f"it has format {version}, which needs a newer clgauge")


def _energy(entry: dict[str, Any], name: str) -> Energy:
    def figure(key: str) -> Figure:
        return Figure(*(positive(number, key, name) for number in (entry[key]["value"], *entry[key]["interval"])))

    return Energy(figure("watts"), figure("joules"), figure("sustained_ns"), str(entry.get("throttled", "")))


def _variant(macros: dict[str, Any]) -> str:
    texts = ("x".join(map(str, value)) if isinstance(value, list) else value for value in macros.values())
    return " ".join(f"{key}={text}" for key, text in zip(macros, texts))


def _measured(entry: dict[str, Any], method: int) -> Row:
    name, scale, work = str(entry["name"]), NANOSECONDS[entry["time_unit"]], entry.get("work", {})
    time = positive(entry["real_time"], "real_time", name)
    low, high = entry.get("interval", (time, time))
    units = ("bytes_per_second", "B/s"), ("flops_per_second", "FLOP/s"), ("ops_per_second", "OP/s")
    winner = entry.get("variant", {}) if parse(name).way == "tuned" else {}
    ranking = entry.get("tuning", {}).get("ranking", ())
    bound = "negligible_below"
    return Row(
        status="ok",
        time=time * scale,
        # The shortest sample of one round can be too short for the clock.
        low=min(time, positive(low or time / 1000, "interval", name)) * scale,
        high=max(time, positive(high, "interval", name)) * scale,
        host_time=positive(entry.get("host_time", time), "host_time", name) * scale,
        queue_time=positive(entry["queue_time"], "queue_time", name) * scale if entry.get("queue_time") else 0.0,
        timer=str(entry.get("timer", "")),
        clock_fault=str(entry.get("timer_reason", "")),
        unstable=bool(entry.get("unstable")),
        negligible_below=positive(entry[bound], bound, name) * scale if bound in entry else 0.0,
        method=method,
        label=str(entry.get("label", "")),
        per=str(entry.get("per", "")),
        variant=_variant(winner),
        rates={unit: positive(entry[key], key, name) for key, unit in units if key in entry},
        flop_type=str(work.get("flop_type", "")),
        phases={key: positive(value, key, name) * scale for key, value in entry.get("phases", {}).items() if value},
        throttled=str(entry.get("throttled", "")),
        energy=_energy(entry["energy"], name) if "energy" in entry else None,
        ranking=[Trial(_variant(each["variant"]), positive(each["time"], "time", name)) for each in ranking],
    )


def _unmeasured(entry: dict[str, Any]) -> Row:
    row = Row(str(entry["status"]), str(entry.get("reason", "")))
    if row.ok:
        raise ValueError(f"{entry['name']} is unmeasured, but its status is ok")
    return row


def _whole_rows(entries: list[dict[str, Any]]) -> Iterator[dict[str, Any]]:
    """Among a row's repetitions and aggregates, the median holds it whole."""
    for entry in entries:
        if "repetition_index" not in entry and entry.get("aggregate_name", "median") == "median":
            yield {**entry, "name": entry["run_name"]} if "aggregate_name" in entry else entry


def read_run(path: Path, document: dict[str, Any]) -> Run:
    context = document["context"]
    own, device = context["clgauge"], context["device"]
    require_format(own["format"], NEWEST_FORMAT)
    rows: dict[str, Row] = {}
    method = int(own.get("method", 1))
    readers: list[Callable[[dict[str, Any]], Row]] = [partial(_measured, method=method), _unmeasured]
    for entries, read in zip((_whole_rows(document["benchmarks"]), document.get("unmeasured", [])), readers):
        for entry in entries:
            name = str(entry["name"])
            if name in rows:
                raise ValueError(f"it has 2 rows called {name}")
            rows[name] = read(entry)
    return Run(
        path=path,
        model=Model(
            name=str(device["name"]),
            platform=str(device.get("platform", "")),
            driver=str(device["driver"]),
            type=str(device.get("type", "")),
            compute_units=int(device.get("compute_units", 0)),
            method=method,
        ),
        platform_index=int(device.get("platform_index", 0)),
        device_index=int(device.get("device_index", 0)),
        pci_address=str(device.get("pci_address", "")),
        host=str(context["host_name"]),
        date=str(context["date"]),
        label=str(own.get("label") or ""),
        complete=bool(own["complete"]),
        rows=rows,
    )
