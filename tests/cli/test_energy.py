"""Telemetry, throttling and --energy, with made-up sensors beside PoCL."""

import io
import json
import threading
import time
from contextlib import contextmanager
from pathlib import Path

import pandas
import pytest

from made_up import sysfs
from support import BUILD, PROGRAM, clgauge, fault, kernel_file, measure

ROW = "kernel/add/plain/65536"
ONE_ROW = ["--filter", ROW]
MONITOR = "bus/pci/devices/0000:03:00.0/hwmon/hwmon3"
PACKAGE = "class/powercap/intel-rapl:0"


def card(watts=300, **more):
    return {**fault("h20"), "LD_LIBRARY_PATH": BUILD / "tests/sensors", "WATTS": watts, **more}


@contextmanager
def counting(name, text_at):
    """Keeps writing a file of the made-up sysfs, as a function of the seconds since the start."""
    start, stop, path = time.monotonic(), threading.Event(), Path("sys", name).resolve()

    def write():
        while not stop.wait(0.02):
            path.with_suffix(".new").write_text(text_at(time.monotonic() - start))
            path.with_suffix(".new").rename(path)

    writer = threading.Thread(target=write)
    writer.start()
    try:
        yield
    finally:
        stop.set()
        writer.join()


def test_without_a_sensor_a_run_is_as_ever_and_energy_is_refused():
    assert "telemetry" not in measure(*ONE_ROW, **sysfs({})).context
    assert "no RAPL" in clgauge(*ONE_ROW, "--energy", code=2, **sysfs({})).stderr
    assert "no energy counter" in clgauge(*ONE_ROW, "--energy", code=2, **card(watts=0)).stderr
    assert "only to root" in clgauge(*ONE_ROW, "--energy", code=2, **sysfs({f"{PACKAGE}/name": "package-0"})).stderr
    assert "flushing" in clgauge("--energy", "--cache", "cold", code=2).stderr


def test_a_cards_energy_is_in_the_table_the_file_and_the_report():
    result = measure("--filter", f"{ROW}|write/pinned/65536|peak/int32", "--energy", rounds=2, **card())
    assert result.context["device"]["limits"]["memory"] == pytest.approx(4814e9, rel=1e-3)
    seen = {"sensor": "NVML", "clock_mhz": [1980] * 2, "temperature": [41] * 2, "other_processes": 2}
    assert seen.items() <= result.context["telemetry"].items() and "2 other processes" in result.table
    for row in result.rows.values():
        energy = row["energy"]
        watts, joules, sustained = (energy[key]["value"] for key in ("watts", "joules", "sustained_ns"))
        assert watts == pytest.approx(300, rel=0.15) and joules == pytest.approx(watts * sustained * 1e-9, rel=0.1)
        assert len(energy["watts"]["rounds"]) == 2 and sustained > row["real_time"] / 2 and "throttled" not in row
    assert result.rows[ROW]["energy"]["bytes_per_joule"] * result.rows[ROW]["energy"]["joules"][
        "value"
    ] == pytest.approx(12 * 65536)
    assert "under sustained load" in result.table and "OP/J" in result.table
    assert "OP/J" in clgauge("tabulate", "result.json", "--metric", "per_joule").stdout
    tidy = pandas.read_csv(io.StringIO(clgauge("tabulate", "result.json", "--format", "tidy").stdout))
    assert tidy.watts.between(250, 350).all()
    assert " sustained, " in clgauge("report", "result.json", "--out", "-").stdout


def test_work_that_goes_wrong_under_the_load_gets_no_figure():
    changes = {**card(), **fault("h20+wrong_in_a_later_visit", "add")}
    assert measure(*ONE_ROW, "--energy", code=1, **changes).statuses == {ROW: "wrong"}


def test_rapl_counts_past_its_wrapping():
    files = {
        "name": "package-0",
        "energy_uj": 1,
        "max_energy_range_uj": 9_000_000,
        "constraint_0_power_limit_uw": 65_000_000,
    }
    system = sysfs({f"{PACKAGE}/{name}": value for name, value in files.items()} | {f"{PACKAGE}:0/name": "core"})
    with counting(f"{PACKAGE}/energy_uj", lambda seconds: str(int(40e6 * seconds) % 9_000_000)):
        result = measure(*ONE_ROW, "--energy", **system)
    assert result.rows[ROW]["energy"]["watts"]["value"] == pytest.approx(40, rel=0.2)
    assert result.context["telemetry"] == {"sensor": "RAPL", "power_limit": [65, 65]}


def test_hwmon_gives_a_power_and_intels_throttling():
    files = {f"{MONITOR}/power1_average": 150_000_000, f"{MONITOR}/temp1_input": 55_000}
    files["bus/pci/devices/0000:03:00.0/drm/card0/gt/gt0/throttle_reason_status"] = 1
    result = measure(*ONE_ROW, "--energy", **fault("arc"), **sysfs(files))
    energy = result.rows[ROW]["energy"]
    assert energy["watts"]["value"] == pytest.approx(150, rel=0.1) and "card's" in energy["throttled"]
    assert result.context["telemetry"] == {"sensor": "hwmon", "temperature": [55, 55]}


def test_a_cpu_quota_marks_the_rows_that_it_stops():
    system = sysfs({"fs/cgroup/cpu.max": "50000 100000", "fs/cgroup/cpu.stat": "nr_throttled 3"})
    assert "throttled" not in measure(*ONE_ROW, **system).rows[ROW]
    with counting("fs/cgroup/cpu.stat", lambda seconds: f"nr_throttled {3 + int(100 * seconds)}"):
        result = measure(*ONE_ROW, **system)
    assert result.rows[ROW]["throttled"] == "a CPU quota of 0.5 cores" and "Throttled by a CPU quota" in result.table
    assert "‡" in clgauge("tabulate", "result.json").stdout


def verdicts(*command, code, **changes):
    report = json.loads(clgauge(*command, "--format", "json", code=code, **changes).stdout)
    return {row["name"]: row for row in report["devices"][0]["rows"]}


def test_a_throttled_row_keeps_its_figure_and_is_no_regression():
    document = measure(*ONE_ROW, rounds=3, **card(THROTTLE_REASONS=4)).document
    (row,) = document["benchmarks"]
    assert row["throttled"] == "the card's power limit"
    for name, factor, throttled in ("base", 1, ""), ("slow", 10, ""), ("held", 10, row["throttled"]):
        times = {"real_time": 1e5 * factor, "event_time": 1e5 * factor, "rounds": [1e5 * factor] * 3}
        Path(f"{name}.json").write_text(
            json.dumps({**document, "benchmarks": [{**row, **times, "throttled": throttled}]})
        )
    assert verdicts("compare", "base.json", "slow.json", code=1)[ROW]["verdict"] == "slower"
    held = verdicts("compare", "base.json", "held.json", code=2)[ROW]
    assert held["verdict"] == "inconclusive" and "throttled by" in held["note"]


def test_ab_still_sees_a_regression_if_both_sides_are_throttled():
    sides = []
    for side, steps in ("old", 300), ("new", 30_000):
        Path(side).mkdir()
        body = f"float v = x[i]; for (int j = 0; j < {steps}; ++j) v = v * 0.5f + 1; y[i] = 2 * x[i] + (v > 99);"
        sides.append(f"{PROGRAM} -k {kernel_file(body, name=f'{side}/k')}")
    (row,) = verdicts("ab", "--base", sides[0], "--new", sides[1], code=1, **card(THROTTLE_REASONS=4)).values()
    assert row["verdict"] == "slower" and "both sides were throttled" in row["note"]


def test_the_gates_hold_energy_against_energy():
    for name, watts in ("base", 100), ("new", 2000):
        clgauge(*ONE_ROW, "--energy", "--rounds", 3, "--out", f"{name}.json", **card(watts))
    found = verdicts("compare", "base.json", "new.json", code=1)
    assert (found[f"{ROW}/energy"]["verdict"], found[f"{ROW}/energy"]["unit"]) == ("slower", "nJ")
    assert f"{ROW}/sustained" in found and "J " in clgauge("compare", "base.json", "new.json", code=1).stdout
    measure(*ONE_ROW, **card())
    assert list(verdicts("compare", "base.json", "result.json", code=None)) == [ROW]
    sides = [f"WATTS={watts} {PROGRAM} --energy --filter {ROW}" for watts in (100, 2000)]
    found = verdicts("ab", "--base", sides[0], "--new", sides[1], "--budget", 1, code=None, **card())
    assert found[f"{ROW}/energy"]["ratio"] > 5 and found[f"{ROW}/energy"]["processes"] == 3


def test_the_tuner_can_rank_by_joules():
    file = kernel_file(
        "float v = x[i]; for (int j = 0; j < WORK; ++j) v = v * 0.5f + 1; y[i] = 2 * x[i] + (v > 99);",
        more="tune.WORK = [30000, 1]",
    )
    row = measure("-k", file, "--tune-for", "energy", "--ranking", **card()).rows["kernel/k/tuned/64"]
    joules = [each["joules"] for each in row["tuning"]["ranking"]]
    assert row["variant"]["WORK"] == 1 and joules == sorted(joules) and len(joules) == 2 and "energy" in row
