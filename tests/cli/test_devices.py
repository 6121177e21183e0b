"""GPUs of other makers, imitated by the fault layer in front of PoCL."""

from pathlib import Path

import pytest

from made_up import sysfs
from support import all_fired, clgauge, fault, kernel_file, measure

MEBI = 2**20
FEW_ROWS = ["--sizes", "4K", "--filter", "(add|dot)/plain|global_read$|int8_dot|int64|write/svm"]


def card_behind_its_own_switch(vendor):
    """As Arc and Navi appear: the GPU's own function claims a link of 2.5 GT/s x1."""
    ports = ["0000:00:01.0", "0000:01:00.0", "0000:02:01.0", "0000:03:00.0"]
    files = {}
    for depth, (speed, width) in enumerate([(32, 16), (16, 8), (2.5, 1), (2.5, 1)]):
        folder = "/".join(["devices/pci0000:00", *ports[: depth + 1]])
        files.update({f"{folder}/vendor": vendor if depth else "0x8086", f"{folder}/max_link_width": width})
        files[f"{folder}/max_link_speed"] = f"{speed} GT/s PCIe"
    changes = sysfs(files)
    Path("sys/bus/pci/devices").mkdir(parents=True)
    Path("sys/bus/pci/devices", ports[-1]).symlink_to(Path("sys", folder).resolve())
    return changes


@pytest.mark.parametrize("name, cache", [("arc", 16 * MEBI), ("iris", 4 * MEBI), ("mali", MEBI // 4)])
def test_the_cache_is_measured_and_the_memory_is_read_beyond_it(name, cache):
    result = measure(*FEW_ROWS, **fault(name))
    assert all_fired(name) and cache <= result.context["device"]["measured_cache_bytes"] < 2 * cache
    read = result.rows["peak/global_read"]
    assert 4 * read["variant"]["n"] >= max(4 * cache, MEBI) and "timer_reason" not in read
    lacking = {"peak/int8_dot", *(["peak/int64", "transfer/write/svm/4096"] if name == "mali" else [])}
    assert result.statuses == dict.fromkeys(lacking, "unsupported")


def test_an_mi300_is_known_by_its_board_and_its_large_cache():
    system = card_behind_its_own_switch("0x1002")
    result = measure("--device", "MI300", "--sizes", "16M", "--filter", "mul/plain", **fault("mi300"), **system)
    device = result.context["device"]
    assert (device["name"], device["pci_address"]) == ("AMD Instinct MI300X (gfx942:sramecc+:xnack-)", "0000:03:00.0")
    assert device["limits"]["link"] == pytest.approx(15.75e9, rel=1e-3)
    assert device["measured_cache_bytes"] >= 256 * MEBI and result.rows["kernel/mul/plain/16777216"]["fits_cache"]


def test_an_h20_has_no_limit_for_fp64():
    limits = measure("--filter", "dispatch/launch", **fault("h20")).context["device"]["limits"]
    assert "fp32" in limits and "fp64" not in limits


def test_out_of_resources_is_a_lack_of_memory_only_if_the_buffers_do_not_fit():
    result = measure("--sizes", "12M,16M", "--filter", "(add|copy)/plain", **fault("mali+ran_out_of_resources"))
    assert all_fired("mali+ran_out_of_resources") and len(result.rows) == 3
    assert "could not allocate" in result.unmeasured["kernel/add/plain/16777216"]["reason"]
    failed = measure("--filter", "add/plain/1024$", code=1, **fault("launch_out_of_resources", "add"))
    assert list(failed.statuses.values()) == ["failed"]


def test_no_launch_of_a_default_size_nears_a_watchdog():
    file = Path(kernel_file("float v = x[i]; for (int j = 0; j < 20000; ++j) v = v * 1.0f + j * 0.0f; y[i] = 2 * v;"))
    file.write_text(file.read_text().replace("sizes = [64]\n", ""))
    result = measure("-k", file, **fault("iris"))
    assert "watchdog" in result.unmeasured["kernel/k/plain/16777216"]["reason"] and "kernel/k/plain/1024" in result.rows


def test_a_memory_ceiling_grows_no_further_than_a_watchdog_allows():
    result = measure("--filter", "global_read$", **fault("mali+slow_memory"), code=None)
    assert "watchdog" in result.unmeasured["peak/global_read"]["reason"]


def test_a_sine_within_the_specification_fails_the_recipe_and_is_told_so():
    done = clgauge("check", "--filter", "a_sin_b/(plain/1024|copy_host_ptr/10000)$", code=1, **fault("biased_sine"))
    assert "1 of 2 rows passed" in done.stdout and "The device is within the specification" in done.stdout
