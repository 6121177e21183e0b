"""What a time means: the device's alone, from visits all over the run, at the sizes that can finish."""

import json
import os
import statistics
from pathlib import Path

import pytest

from support import BUILD, PROGRAM, all_fired, clgauge, fault, kernel_file, measure


@pytest.mark.parametrize("name", ["slow_submission", "separate_memory+slow_submission"])
def test_a_slow_host_is_in_the_hosts_time_and_not_in_the_events(name):
    """The host sleeps for 4 ms between a sequence's two launches."""
    program = BUILD / "examples/prefix_sum/prefix_sum"
    result = measure("--sizes", 2000, "-f", "plain", rounds=3, program=program, **fault(name, "scan_blocks"))
    (row,) = result.rows.values()
    assert all_fired(name) and row["timer"] == "event"
    assert row["event_time"] < 4e6 < row["host_time"]


@pytest.mark.parametrize("name", ["launches_wait", "separate_memory+launches_wait"])
def test_a_driver_that_waits_in_each_launch_is_measured_all_the_same(name):
    (row,) = measure("--filter", "mul/plain/1024$", **fault(name, "mul")).rows.values()
    assert all_fired(name) and row["timer"] == "event" and row["event_time"] < row["host_time"]


def test_a_row_says_how_its_figure_was_made():
    result = measure("--filter", "dispatch|(mul/plain|read/mapped|add/copy_host_ptr)/1024$", "--details", rounds=3)
    assert result.context["clgauge"]["method"] == 2
    for name, row in result.rows.items():
        assert (row["statistic"] == "median") == name.startswith(("dispatch/", "pipeline/")), name
        assert row["real_time"] == statistics.median(row["rounds"]) and row["visits"] > 3, name
    mapped = result.rows["transfer/read/mapped/1024"]
    assert mapped["real_time"] < mapped["negligible_below"] and "unstable" not in mapped
    (line,) = [line for line in result.table.splitlines() if line.startswith("transfer/read/mapped")]
    assert "<1.00 µs" in line and "too short to time" in line and "%" not in line


def test_quick_rows_with_a_wide_interval_get_more_rounds_by_default():
    def rounds(*arguments):
        done = clgauge("--filter", "/(1024|4096)$", "--format", "json", *arguments)
        return {len(row["rounds"]) for row in json.loads(done.stdout)["benchmarks"]}

    assert 3 < max(rounds()) <= 5 and rounds("--rounds", 3) == {3}


def quadratic_kernel():
    """Each work-item takes 64 steps for every element, so that the sizes run out early."""
    body = "float v = 0; for (size_t s = 0; s < 64 * get_global_size(0); ++s) v = v * x[0]; y[i] = 2 * x[i] + v;"
    file = Path(kernel_file(body, more="local = 64"))
    file.write_text(file.read_text().replace("sizes = [64]", ""))
    # The compiler gives no sign of life, so it gets its turn under the usual timeout.
    clgauge("check", "--kernel", file, "--sizes", 1024)
    return file


def test_a_quadratic_kernel_gets_the_sizes_that_can_finish():
    result = measure("--kernel", quadratic_kernel(), "--timeout", 2)
    sizes = [int(name.split("/")[-1]) for name in [*result.rows, *result.unmeasured]]
    assert len(result.rows) >= 2 and sizes == sorted(sizes)
    assert set(result.statuses.values()) == {"unsupported"} and "would outlast the 2 s" in result.table


def test_check_and_ab_leave_out_the_same_sizes():
    file = quadratic_kernel()
    lines = clgauge("check", "--kernel", file, "--timeout", 2).stdout
    assert "kernel/k/plain/1024 " in lines and "would outlast" in lines and "timed_out" not in lines
    side = f"{PROGRAM} -k {file} --filter '/(1024|4096|16777216)$'"
    done = clgauge("ab", "--base", side, "--new", side, "--budget", 0.1, "--threshold", 1e4, "--format", "json")
    assert [row["name"] for row in json.loads(done.stdout)["devices"][0]["rows"]] == [
        "kernel/k/plain/1024",
        "kernel/k/plain/4096",
    ]


def tunable_kernel():
    """WAY 0 and 1 are the same code, and 2 takes far longer."""
    body = "float v = 0; for (int s = 0; s < (WAY == 2 ? 20000 : 1000); ++s) v = v * x[0]; y[i] = 2 * x[i] + v;"
    return kernel_file(body, more="tune.WAY = [0, 1, 2]")


def remember(way):
    (path,) = Path(os.environ["XDG_CACHE_HOME"], "clgauge").glob("variants-*")
    entries = json.loads(path.read_text())
    entries["kernel/k/tuned/64"]["chosen"]["WAY"] = way
    path.write_text(json.dumps(entries))
    return path


def test_a_variant_changes_from_run_to_run_only_for_a_clear_gain():
    file = tunable_kernel()

    def chosen(**changes):
        return measure("--kernel", file, **changes).rows["kernel/k/tuned/64"]["variant"]["WAY"]

    def stays(way):
        remember(way)
        return chosen() == way

    chosen()
    # On a busy machine, the same code wins a race by chance about once in a hundred runs.
    assert sum(map(stays, [1, 0] * 4)) >= 7
    for way in 2, 7:
        remember(way)
        assert chosen() in (0, 1)
    remember(1).write_text("{")
    assert chosen() in (0, 1) and chosen(XDG_CACHE_HOME="/proc", POCL_CACHE_DIR=Path("pocl").resolve()) in (0, 1)


def test_a_climb_from_a_remembered_variant_is_short_unless_the_ranking_is_wanted():
    def tried(*arguments):
        return measure("--filter", "mul/tuned/4096$", *arguments).rows["kernel/mul/tuned/4096"]["tuning"]["tried"]

    assert tried() > 4 >= min(tried(), tried(), tried())
    assert tried("--ranking") > 4
