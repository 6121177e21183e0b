"""A broken driver gives no false number and loses no row. Each fault is injected in front of real PoCL."""

import json
import os
import re
from pathlib import Path

import pytest

from support import SIX_TIMED_LAUNCHES, all_fired, clgauge, fault, kernel_file, measure, times_fired, vendors

KERNEL, OTHER, WRITE = "kernel/mul/plain/65536", "kernel/add/plain/65536", "transfer/write/pinned/65536"


def measure_with(name, *rows, kernel="", code=1, arguments=(), **options):
    sizes = ",".join({row.split("/")[3] for row in rows if row.count("/") >= 3} or ["1"])
    result = measure(
        "--filter", f"^({'|'.join(rows)})$", "--sizes", sizes, *arguments, code=code, **fault(name, kernel), **options
    )
    assert all_fired(name)
    return result


def assert_host_timed(row, reason):
    assert row["timer"] == "host" and row["real_time"] == row["host_time"] and reason in row["timer_reason"]
    assert "event_time" not in row and "queue_time" not in row


@pytest.mark.parametrize(
    "name, reason",
    [
        ("no_timestamps", "no timestamps"),
        ("zero_timestamps", "no timestamps"),
        ("zero_durations", "timestamps are"),
        ("constant_durations", "timestamps are"),
        ("ends_before_start", "out of order"),
        ("coarse_clock", "too coarse"),
        ("fast_clock", "timestamps"),
        ("slow_clock", "do not keep pace"),
        ("clock_in_microseconds", "do not keep pace"),
        ("long_durations", "run fast"),
        ("short_durations", "miss part of the work"),
    ],
)
def test_a_bad_clock_puts_rows_on_the_hosts(name, reason):
    pipeline = "pipeline/mul/pinned/65536"
    result = measure_with(name, KERNEL, WRITE, pipeline, code=0)
    for row in KERNEL, WRITE:
        assert_host_timed(result.rows[row], reason)
    assert result.rows[KERNEL]["timer_reason"] in result.table
    assert "kernel" not in result.rows[pipeline].get("phases", {})


def test_only_the_affected_rows_leave_the_devices_clock():
    result = measure_with("short_transfers", KERNEL, WRITE, code=0)
    assert_host_timed(result.rows[WRITE], "miss part of the work")
    assert result.rows[KERNEL]["timer"] == "event"


def test_a_bad_queued_stamp_costs_only_the_queue_times():
    result = measure_with("queued_on_another_clock", KERNEL, "dispatch/launch", code=0)
    assert_host_timed(result.rows["dispatch/launch"], "timestamps")
    assert result.rows[KERNEL]["timer"] == "event" and "queue_time" not in result.rows[KERNEL]


def test_a_clock_that_breaks_after_its_audit():
    result = measure_with("clock_breaks_later", KERNEL, code=0, arguments=["--benchmark_min_time=400x"])
    assert_host_timed(result.rows[KERNEL], "run fast")


def test_an_audit_that_crashes_costs_no_row():
    result = measure_with("launch_crashes", KERNEL, kernel="spin", code=0, rounds=2)
    assert_host_timed(result.rows[KERNEL], "could not be audited")
    assert times_fired() == 1


def test_a_wait_that_returns_early_does_not_stop_the_clock():
    row = measure_with("wait_returns_early", KERNEL, code=0).rows[KERNEL]
    assert row["host_time"] > row["event_time"]


def test_a_driver_that_calls_everything_complete_gets_no_numbers():
    result = measure_with("always_complete", KERNEL, WRITE)
    assert result.rows == {} and "before the work is done" in result.unmeasured[KERNEL]["reason"]


@pytest.mark.parametrize(
    "name, status, reason",
    [
        ("drops_launches", "wrong", "65536 of 65536 elements"),
        ("drops_later_launches", "wrong", "a timed run left"),
        ("drops_one_timed_launch", "wrong", "a timed run left"),
        ("drops_a_launch_within_a_train", "wrong", "a timed run left"),
        ("wrong_in_a_later_visit", "wrong", "from index 10"),
        ("launches_half", "wrong", "from index 32768"),
        ("one_wrong_bit", "wrong", "1 of 65536 elements of c are wrong, from index 10"),
        ("wrong_after_some_launches", "wrong", "from index 10"),
        ("wrong_in_the_second_round", "wrong", "from index 10"),
        ("changes_an_input", "wrong", "the input a was changed"),
        ("writes_past_the_end", "wrong", "guard zone after c"),
        ("launch_crashes", "crashed", "Segmentation fault"),
        ("launch_exits", "crashed", "exited with code 0"),
        ("compiler_crashes", "crashed", "WIDTH=1"),
        ("compiler_fails", "failed", "the build failed"),
    ],
)
def test_a_fault_in_one_kernel_costs_only_its_row(name, status, reason):
    after = "kernel/scale/plain/65536"
    result = measure_with(name, OTHER, KERNEL, after, kernel="mul", rounds=3, arguments=[SIX_TIMED_LAUNCHES])
    assert result.statuses == {KERNEL: status} and reason in result.unmeasured[KERNEL]["reason"]
    assert [len(result.rows[row]["rounds"]) for row in (OTHER, after)] == [3, 3]
    assert f"{status}: {KERNEL}" in result.table


@pytest.mark.parametrize("name", ["launch_hangs", "compiler_hangs"])
def test_a_kernel_that_hangs_is_not_tried_at_every_size(name):
    result = measure(
        "--filter", "kernel/(mul|scale)/plain", "--sizes", "1,2,3,4", "--timeout", 4, code=1, **fault(name, "mul")
    )
    assert times_fired() == 2
    assert list(result.statuses.values()) == ["timed_out"] * 4 and len(result.rows) == 4


def test_hangs_at_large_sizes_do_not_cost_the_small_ones():
    file = kernel_file("while (get_global_size(0) > 64 && *(volatile global float*)x > 0) {} y[i] = 2 * x[i];")
    result = measure("-k", file, "--sizes", "32,64,128,256,512", "--timeout", 4, rounds=2, code=1)
    assert [len(row["rounds"]) for row in result.rows.values()] == [2, 2]
    assert list(result.statuses.values()) == ["timed_out"] * 3
    assert re.search(r"kernel/k/plain +µs +\S+ +\S+ +timed_out +timed_out +timed_out", result.table)


def test_a_figure_of_the_first_round_does_not_outlive_a_wrong_second():
    assert measure_with("wrong_in_the_second_round", KERNEL, kernel="mul", rounds=2).statuses == {KERNEL: "wrong"}
    assert not Path("result-2.json").exists()


def test_a_slow_device_gets_few_samples_and_no_timeout():
    result = measure_with(
        "slow_launches", "pipeline/mul/pinned/65536", kernel="mul", code=0, arguments=["--timeout", 4]
    )
    assert result.rows["pipeline/mul/pinned/65536"]["iterations"] == 1


@pytest.mark.parametrize(
    "name, kernel, rows",
    [
        (
            "drops_launches",
            "",
            [
                "dispatch/launch",
                "dispatch/batched",
                "peak/fp32",
                "peak/local_read",
                "kernel/dot/tuned/65536",
                "pipeline/mul/overlapped/65536",
            ],
        ),
        ("drops_launches", "flush", ["peak/memory_latency"]),
        ("drops_launches_and_fills", "", [KERNEL]),
        ("drops_later_launches", "mul", ["pipeline/mul/write_read/65536"]),
        ("drops_fills", "", [KERNEL, WRITE]),
        (
            "drops_writes",
            "",
            [WRITE, "transfer/write/pageable/65536", "transfer/duplex/pinned/65536", "pipeline/mul/pinned/65536"],
        ),
        ("drops_repeated_writes", "", [WRITE, "pipeline/mul/pinned/65536"]),
        ("drops_reads", "", ["transfer/read/pinned/65536", "pipeline/mul/use_host_ptr/65536"]),
        ("reads_short", "", ["transfer/read/pageable/65536"]),
        ("drops_copies", "", ["transfer/copy/device/65536", "transfer/read/mapped/65536"]),
        ("loses_a_group", "dot_product", ["kernel/dot/plain/16777216", "kernel/dot/tuned/16777216"]),
    ],
)
def test_work_that_did_not_happen_is_wrong(name, kernel, rows):
    result = measure_with(name, *rows, kernel=kernel, arguments=["--benchmark_min_time=5x"])
    assert result.statuses == dict.fromkeys(rows, "wrong")


def test_an_error_status_fails_the_row():
    result = measure_with("kernels_end_in_error", KERNEL, WRITE)
    assert result.statuses == {KERNEL: "failed"}
    assert_host_timed(result.rows[WRITE], "could not be audited")


def test_uploads_are_of_touched_random_aligned_data_to_a_real_buffer():
    assert len(measure_with("punishes_easy_data", WRITE, "transfer/write/pageable/65536", code=0).rows) == 2


@pytest.mark.parametrize(
    "name, status", [("launch_crashes", "crashed"), ("context_crashes", "crashed"), ("context_fails", "failed")]
)
def test_a_device_that_keeps_dying_is_given_up(name, status):
    result = measure("--filter", "^kernel/", rounds=3, code=1, **fault(name))
    # The clock's audit and six rows; and if it gets as far as a search, five further variants.
    assert 0 < times_fired() <= (12 if name == "launch_crashes" else 7)
    assert set(result.statuses.values()) == {status} and result.rows == {} and "given up" in result.table


@pytest.mark.parametrize(
    "name, code", [("one_platform_crashes", 1), ("one_platform_hangs", 1), ("one_platform_fails", 0)]
)
def test_a_broken_platform_hides_no_other(name, code):
    drivers = {"OCL_ICD_VENDORS": vendors("pocl", "rusticl")}
    assert KERNEL in measure_with(name, KERNEL, code=code, arguments=["--timeout", 4], **drivers).rows
    listing = clgauge("devices", "--timeout", 4, code=code, **drivers, **fault(name)).stdout
    assert "Portable Computing Language" in listing and "Reinstall or update" in listing


@pytest.mark.parametrize(
    "name, size, reason",
    [
        ("small_allocations", 2**20, "the device allocates at most 1.00 MiB"),
        ("endless_memory", 2**39, "free memory is"),
        ("creation_fails", 2**20, "could not allocate"),
    ],
)
def test_what_does_not_fit_is_unsupported(name, size, reason):
    large = [f"kernel/mul/plain/{size}", f"transfer/write/pinned/{size}"]
    result = measure_with(name, *large, KERNEL, code=0)
    assert result.statuses == dict.fromkeys(large, "unsupported")
    assert all(reason in row["reason"] for row in result.unmeasured.values())


def test_an_allocation_may_fail_as_late_as_the_launch():
    assert measure_with("allocation_fails_at_launch", KERNEL, OTHER, kernel="mul", code=0).statuses == {
        KERNEL: "unsupported"
    }


def test_another_byte_order_is_refused_by_name():
    assert "big-endian" in measure_with("big_endian", KERNEL, code=2).unmeasured[KERNEL]["reason"]


def test_memory_ceilings_stay_beyond_a_cache_that_is_misreported():
    result = measure_with("no_cache", "peak/global_write_strided", code=0)
    assert result.context["device"]["cache_bytes"] == 0
    assert result.rows["peak/global_write_strided"]["variant"]["n"] * 4 >= 4 * max(
        cache["size"] for cache in result.context["caches"]
    )


def test_a_drivers_printing_stays_out_of_the_output():
    done = clgauge("--filter", "dispatch/launch", "--format", "json", **fault("prints"))
    assert times_fired() > 0 and "noise" in done.stderr
    assert len(json.loads(done.stdout)["benchmarks"]) == 1


def test_a_devices_name_stays_text():
    table = clgauge("--filter", "dispatch/launch", **fault("odd_name")).stdout
    (path,) = Path("results").iterdir()
    assert times_fired() > 0 and "\033" not in table and path.name.endswith("_cmd-b-x-31m.json")
    assert json.loads(path.read_text())["context"]["device"]["name"].startswith("=cmd|")


def test_the_paths_for_a_separate_memory():
    rows = [
        "transfer/write/pageable/40000003",
        "transfer/read/pinned/40000003",
        "kernel/triad/tuned/65536",
        "kernel/dot/tuned/65536",
    ]
    result = measure_with("separate_memory", *rows, code=0)
    assert result.statuses == {} and [result.rows[row]["timer"] for row in rows[:2]] == ["host", "event"]


@pytest.mark.parametrize(
    "name, reason",
    [
        ("wrong_after_some_launches", "from index 10"),
        ("changes_an_input", "the input a was changed"),
        ("drops_a_launch_within_a_train", "a timed run left"),
    ],
)
def test_a_separate_memory_is_checked_as_strictly(name, reason):
    result = measure_with(f"separate_memory+{name}", KERNEL, kernel="mul", rounds=2, arguments=[SIX_TIMED_LAUNCHES])
    assert result.statuses == {KERNEL: "wrong"} and reason in result.unmeasured[KERNEL]["reason"]


@pytest.mark.parametrize("memory", ["", "separate_memory+"])
def test_an_earlier_run_vouches_only_for_the_same_bits(memory):
    assert KERNEL in measure_with(memory + "prints", KERNEL, code=0).rows
    (path,) = Path(os.environ["XDG_CACHE_HOME"], "clgauge").glob("digests-*")
    stored = json.loads(path.read_text())
    for entry in stored["passed"].values():
        entry["elements"] = 7
    for build, elements in (stored["build"], 7), ("another", 65536):
        path.write_text(json.dumps({**stored, "build": build}))
        assert measure_with(memory + "prints", KERNEL, code=0).rows[KERNEL]["check"]["elements"] == elements
    Path("fault.log").unlink()
    assert measure_with(memory + "one_wrong_bit", KERNEL, kernel="mul").statuses == {KERNEL: "wrong"}


@pytest.mark.parametrize("name", ["drops_launches", "drops_later_launches"])
def test_a_broken_checksum_kernel_costs_no_row(name):
    assert KERNEL in measure_with(f"separate_memory+{name}", KERNEL, kernel="checksum", code=0).rows
