"""Real drivers other than plain PoCL, and machines that have none."""

import os
import subprocess
from pathlib import Path

import pytest

from support import VENDORS, Result, clgauge, measure, vendors


def test_rusticl_is_measured_by_the_hosts_clock():
    result = measure(
        "--sizes",
        "10007",
        "--filter",
        "10007|dispatch|peak/(fp32|local)",
        OCL_ICD_VENDORS=VENDORS / "rusticl.icd",
        RUSTICL_ENABLE="llvmpipe",
    )
    needing_svm = "transfer/write", "transfer/read", "pipeline/mul"
    assert result.statuses == {f"{start}/svm/10007": "unsupported" for start in needing_svm}
    row = result.rows["kernel/mul/tuned/10007"]
    if result.context["device"]["driver"].startswith("22."):
        assert row["timer"] == "host" and "events last 1.00 ns" in row["timer_reason"]
    assert row["real_time"] > 1000


def test_two_devices_with_one_name_stay_apart():
    twins = {"POCL_DEVICES": "pthread pthread"}
    row = ["--filter", "dispatch/launch", "--rounds", 1]
    clgauge(*row, **twins)
    devices = [Result(path.read_text()).context["device"] for path in sorted(Path("results").iterdir())]
    assert devices[0]["name"] == devices[1]["name"] and [device["device_index"] for device in devices] == [0, 1]
    assert ", 0:1" in clgauge("tabulate", "results").stdout
    assert measure(*row[:2], "--device", "0:1", **twins).context["device"]["device_index"] == 1
    assert "2 are selected" in clgauge(*row, "--out", "one.json", code=2, **twins).stderr


def test_two_different_devices_are_measured_in_turn():
    clgauge("--sizes", "4099", "--filter", "4099|dispatch", "--rounds", 1, POCL_DEVICES="basic pthread")
    first, second = (Result(path.read_text()) for path in Path("results").iterdir())
    assert first.context["device"]["name"] != second.context["device"]["name"]
    assert first.statuses == second.statuses == {} and list(first.rows) == list(second.rows)


@pytest.fixture
def on_one_busy_core():
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(cores)})
    loops = [subprocess.Popen(["sh", "-c", "while :; do :; done"]) for _ in range(4)]
    yield
    for loop in loops:
        loop.kill()
        loop.wait()
    os.sched_setaffinity(0, cores)


def test_a_driver_that_works_in_the_callers_thread_is_recognised_on_a_busy_machine(on_one_busy_core):
    """It would hang if work were queued ahead."""
    result = measure("--filter", "write/pinned", "--sizes", 4099, POCL_DEVICES="basic")
    assert list(result.rows) == ["transfer/write/pinned/4099"]


def test_no_registered_driver():
    empty = {"OCL_ICD_VENDORS": vendors()}
    assert "apt install pocl-opencl-icd" in clgauge("devices", code=2, **empty).stdout
    assert "No OpenCL driver is registered" in clgauge(code=2, **empty).stderr


def test_each_driver_without_a_device_is_explained():
    listing = clgauge(
        "devices", OCL_ICD_VENDORS=vendors("pocl", "rusticl", gone="libgone.so.1", other="libm.so.6")
    ).stdout
    assert "0:0" in listing and "RUSTICL_ENABLE" in listing
    assert "libgone.so.1: cannot open shared object file" in listing
    assert "other.icd) loads, but offers no platform" in listing
