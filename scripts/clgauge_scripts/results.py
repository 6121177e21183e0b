"""Reads result files: the only Python that knows their format."""

import json
import math
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Callable, Iterable

NEWEST_FORMAT = 1
MAX_FILE_BYTES = 256 * 2**20
RATE_UNITS = {"bytes_per_second": "B/s", "flops_per_second": "FLOP/s", "ops_per_second": "OP/s"}
NANOSECONDS = {"ns": 1.0, "us": 1e3, "ms": 1e6, "s": 1e9}


class InputError(Exception):
    """A file or an option is at fault. The message names it."""


@dataclass(frozen=True)
class Row:
    """One row of one run. Only a status of "ok" comes with figures."""

    status: str
    time_ns: float = 0.0
    rate: float = 0.0
    rate_unit: str = ""
    label: str = ""
    bad_clock: bool = False
    unstable: bool = False


@dataclass(frozen=True)
class Run:
    path: Path
    device: str
    driver: str
    address: str
    host: str
    date: str
    complete: bool
    rows: dict[str, Row]


def _positive(entry: dict[str, Any], key: str) -> float:
    value = entry[key]
    if isinstance(value, bool) or not isinstance(value, (int, float)) or not 0 < value < math.inf:
        raise ValueError(f"{key} of {entry['name']} is {value!r}, not a positive number")
    return float(value)


def _measured(entry: dict[str, Any]) -> Row:
    rates = {key: _positive(entry, key) for key in RATE_UNITS if key in entry}
    # Bytes are the rate to show unless the row does several operations for each of them.
    key = max(rates, key=lambda name: rates[name] * (4 if name == "bytes_per_second" else 1), default="")
    return Row(
        status="ok",
        time_ns=_positive(entry, "real_time") * NANOSECONDS[entry["time_unit"]],
        rate=rates.get(key, 0.0),
        rate_unit=RATE_UNITS.get(key, ""),
        label=str(entry.get("label", "")),
        bad_clock="timer_reason" in entry,
        unstable=bool(entry.get("unstable")),
    )


def _run(path: Path, document: Any) -> Run:
    context = document.get("context") if isinstance(document, dict) else None
    if not isinstance(context, dict) or "clgauge" not in context:
        raise ValueError("it is not a clgauge result file")
    version = context["clgauge"]["format"]
    if not isinstance(version, int):
        raise ValueError(f"its format is {version!r}, not a number")
    if version > NEWEST_FORMAT:
        raise ValueError(f"it has format {version}, which needs a newer clgauge")
    pairs = [(str(entry["name"]), _measured(entry)) for entry in document["benchmarks"]]
    pairs += [(str(entry["name"]), Row(str(entry["status"]))) for entry in document.get("unmeasured", [])]
    for name, count in Counter(name for name, _ in pairs).items():
        if count > 1:
            raise ValueError(f"it has {count} rows called {name}")
    device = context["device"]
    return Run(
        path=path,
        device=str(device["name"]),
        driver=str(device["driver"]),
        address=f"{device.get('platform_index', 0)}:{device.get('device_index', 0)}",
        host=str(context["host_name"]),
        date=str(context["date"]),
        complete=bool(context["clgauge"]["complete"]),
        rows=dict(pairs),
    )


def load_run(path: Path) -> Run:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_FILE_BYTES + 1)
        if len(data) > MAX_FILE_BYTES:
            raise ValueError("it is over the limit of 256 MiB")
        return _run(path, json.loads(data))
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    except json.JSONDecodeError as error:
        raise InputError(f"{path}:{error.lineno}: not valid JSON, or cut short: {error.msg}") from error
    except KeyError as error:
        raise InputError(f"{path}: {error} is missing or unknown") from error
    except (ValueError, TypeError, AttributeError, OverflowError, RecursionError) as error:
        raise InputError(f"{path}: {error}") from error


def load_runs(paths: Iterable[Path]) -> list[Run]:
    """A directory stands for the .json files in it."""
    runs = []
    for path in paths:
        files = sorted(path.glob("*.json")) if path.is_dir() else [path]
        if not files:
            raise InputError(f"{path} has no .json file")
        runs += [load_run(file) for file in files]
    return runs


def titles(runs: list[Run]) -> list[str]:
    """Each run's device, with just as much more as tells it from the others."""
    names = [run.device for run in runs]
    details: list[Callable[[Run], str]] = [
        lambda run: run.driver,
        lambda run: run.host,
        lambda run: run.address,
        lambda run: run.date,
        lambda run: str(run.path),
    ]
    for detail in details:
        seen: dict[str, set[str]] = {}
        for name, run in zip(names, runs):
            seen.setdefault(name, set()).add(detail(run))
        names = [f"{name}, {detail(run)}" if len(seen[name]) > 1 else name for name, run in zip(names, runs)]
    return [name if run.complete else f"{name} (incomplete)" for name, run in zip(names, runs)]
