"""The files of any other program that uses Google Benchmark. Nothing in them was checked."""

import statistics
from collections import defaultdict
from datetime import datetime, timezone
from pathlib import Path
from typing import Any

from .results import NANOSECONDS, UNCHECKED, Model, Row, Run

PLATFORM = "Google Benchmark"


def _in_utc(date: str) -> str:
    try:
        return datetime.strptime(date, "%Y-%m-%dT%H:%M:%S%z").astimezone(timezone.utc).isoformat()
    except ValueError:
        return date


def _row(entries: list[dict[str, Any]]) -> Row:
    for entry in entries:
        if entry.get("error_occurred"):
            return Row("failed", str(entry.get("error_message", "")))
        if entry.get("skipped"):
            return Row("unsupported", str(entry.get("skip_message", "")))
    named = defaultdict(list)
    for entry in entries:
        named[entry.get("aggregate_name")].append(entry)
    chosen = named[None] or named["median"] or named["mean"]
    times = [entry["real_time"] * NANOSECONDS[entry.get("time_unit", "ns")] for entry in chosen]
    if not times or not all(1e-30 < time < 1e30 for time in times):
        return Row("unsupported", "it has no positive time")
    time, rate = statistics.median(times), statistics.median(entry.get("bytes_per_second", 0) for entry in chosen)
    rates = {"B/s": float(rate)} if 1e-30 < rate < 1e30 else {}
    return Row("ok", "", time, min(times), max(times), time, timer="host", method=UNCHECKED, rates=rates)


def read_unchecked_run(path: Path, document: dict[str, Any]) -> Run:
    if not document.get("benchmarks"):
        raise ValueError("it is not a clgauge result file, nor a Google Benchmark file with benchmarks")
    benchmarks = defaultdict(list)
    for entry in document["benchmarks"]:
        # A fitted complexity is no time.
        if "big_o" not in entry and "rms" not in entry:
            benchmarks[str(entry.get("run_name", entry["name"]))].append(entry)
    context = document.get("context", {})
    return Run(
        path=path,
        model=Model(Path(context.get("executable", PLATFORM)).name, PLATFORM, "", "cpu", 0, UNCHECKED),
        platform_index=0,
        device_index=0,
        pci_address="",
        host=str(context.get("host_name", "")),
        date=_in_utc(str(context.get("date", ""))),
        label="",
        complete=True,
        rows={name: _row(entries) for name, entries in benchmarks.items()},
    )
