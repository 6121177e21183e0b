"""ab, end to end."""

import json
import os
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest
import yaml

from gates import ROW, counting_kernel, gate, summary
from support import PROGRAM, ROOT, VENDORS, clgauge, environment, fault, kernel_file, times_fired


def ab(base, new, *arguments, **options):
    return gate("ab", "--base", f"{PROGRAM} {base}", "--new", f"{PROGRAM} {new}", *arguments, **options)


def short_gate(base, new, *limits):
    """Its rows, none of which fails. So few pairs may leave the gate undecided."""
    rows = gate("ab", "--base", base, "--new", new, "--threshold", 1e6, *limits, code=None).values()
    assert all("ratio" in row and not row["fails"] for row in rows) and "incomplete" not in summary()
    return rows


def with_fault(name, kernel=""):
    """The words that go before one side's command."""
    return " ".join(f"{variable}={value}" for variable, value in fault(name, kernel).items())


def test_ab_fails_a_kernel_made_several_times_slower_and_never_a_speed_up():
    fast, slow = counting_kernel("fast", 2000), counting_kernel("slow", 10000)
    row = ab(f"-k {fast}", f"-k {slow}", "--budget", 60, code=1)[ROW]
    assert row["verdict"] == "slower" and 1.05 < row["interval"][0] < row["ratio"] < row["interval"][1]
    assert f"| {ROW} | slower |" in Path("v.md").read_text()
    assert ElementTree.parse("v.xml").find(f".//testcase[@name='{ROW}']/failure") is not None
    assert ab(f"-k {slow}", f"-k {fast}", "--budget", 60)[ROW]["verdict"] == "faster"


def test_ab_stops_when_a_row_is_decided_and_says_what_an_open_one_needs():
    file = counting_kernel("only", 2000)
    assert ab(f"-k {file}", f"-k {file}", "--threshold", 300, "--budget", 600)[ROW]["verdict"] == "same"
    # At so small a threshold one gate in a hundred finds a change, so any verdict must do.
    limits = ["--threshold", 1e-6, "--budget", 0.1, "--format", "json"]
    done = clgauge("ab", "--base", f"{PROGRAM} -k {file}", "--new", f"{PROGRAM} -k {file}", *limits, code=None)
    (row,) = json.loads(done.stdout)["devices"][0]["rows"]
    assert row["processes"] == 3 and (row["verdict"] != "inconclusive" or "--budget" in row["note"])


def test_ab_starts_a_command_once_for_each_pair():
    side = f"{PROGRAM} --filter dispatch/roundtrip"
    counted = f"echo >> starts; {side}"
    (row,) = short_gate(side, counted, "--budget", 0.1)
    assert len(Path("starts").read_text()) == row["processes"] == 3


def test_ab_fails_rows_that_are_wrong_or_missing():
    right, wrong = counting_kernel("right", 10), counting_kernel("wrong", 10, start="0")
    rows = ab(f"-k {right} --sizes 64,128", f"-k {wrong} --sizes 64,256", code=1)
    assert [row["verdict"] for row in rows.values()] == ["wrong", "missing", "wrong"]
    assert ab(f"-k {right}", f"-k {right} --sizes 64,128", "--threshold", 1e4)["kernel/k/plain/128"]["verdict"] == "new"


def test_ab_goes_on_after_a_crash_with_both_sides_on_one_variant():
    rows = "--filter 'mul/plain|scale/tuned' --sizes 64K"
    broken = with_fault("launch_crashes", "mul")
    found = gate(
        "ab",
        "--base",
        f"{PROGRAM} {rows}",
        "--new",
        f"{broken} {PROGRAM} {rows}",
        "--budget",
        1,
        "--threshold",
        1e4,
        code=1,
    )
    assert times_fired() == 1 and found["kernel/mul/plain/65536"]["verdict"] == "crashed"
    assert (
        found["kernel/scale/tuned/65536"]["processes"] >= 3
        and "variant" not in found["kernel/scale/tuned/65536"]["note"]
    )


def test_ab_gives_up_on_a_side_that_keeps_dying():
    broken = with_fault("context_crashes")
    rows = gate("ab", "--base", PROGRAM, "--new", f"{broken} {PROGRAM}", "--filter", "/1024$", code=1)
    assert times_fired() == 6 and {row["verdict"] for row in rows.values()} == {"crashed", "inconclusive"}


def test_ab_goes_by_the_hosts_clock_when_its_audit_crashes():
    side = f"{PROGRAM} --filter add/plain --sizes 1K"
    broken = with_fault("launch_crashes", "spin")
    (row,) = short_gate(side, f"{broken} {side}", "--budget", 1)
    assert times_fired() == 1 and row["processes"] >= 3 and "the timers differ" in row["note"]


def test_a_slow_side_shows_life_as_often_as_abs_own_timeout_needs():
    rows = "--filter mul/plain --sizes 1K"
    # This fills the driver's cache: a compiler gives no sign of life.
    clgauge(*rows.split(), "--rounds", 1)
    slow = f"{with_fault('slow_launches', 'mul')} {PROGRAM} {rows}"
    (row,) = short_gate(slow, f"{PROGRAM} {rows}", "--timeout", 2, "--budget", 0.1)
    assert times_fired() > 0 and row["processes"] == 3


def test_ab_refuses_another_byte_order():
    done = clgauge("ab", "--base", PROGRAM, "--new", f"{with_fault('big_endian')} {PROGRAM}", code=2)
    assert times_fired() > 0 and "--new: the device is big-endian" in done.stderr


def test_ab_of_two_drivers_names_them_and_never_mixes_their_clocks():
    row = f"{PROGRAM} --filter add/plain --sizes 1K"
    broken = with_fault("zero_durations")
    other = f"env OCL_ICD_VENDORS={VENDORS}/rusticl.icd RUSTICL_ENABLE=llvmpipe {broken} {row}"
    # So few pairs may leave the gate undecided.
    text = clgauge("ab", "--base", row, "--new", other, "--budget", 1, "--threshold", 1e6, code=None).stdout
    assert "Failed" not in text
    assert "Portable Computing Language -> rusticl" in text and "the timers differ" in text


@pytest.mark.parametrize(
    "new, cause",
    [
        ("true", "did not start a working clgauge"),
        (f"{PROGRAM} --nonsense", "--nonsense"),
        (f"{PROGRAM} --filter peak", "no row in common"),
        (f"POCL_DEVICES='pthread pthread' {PROGRAM}", "choose one with --device"),
    ],
)
def test_ab_names_a_command_that_it_cannot_use(new, cause):
    assert cause in clgauge("ab", "--base", f"{PROGRAM} --filter dispatch", "--new", new, code=2).stderr


def tuned_kernel(directory, steps, more=""):
    """`steps` is in the macro V."""
    Path(directory).mkdir()
    body = f"volatile float z = 0; for (int s = 0; s < ({steps}); ++s) z += 1; y[i] = 2 * x[i];"
    return kernel_file(body, f"{directory}/k", more=f"tune.V = [1, 2, 3, 4]\n{more}")


def test_each_side_gets_its_own_best_variant():
    old, new = tuned_kernel("old", "V == 2 ? 500 : 9000"), tuned_kernel("new", "V == 3 ? 50 : 9000")
    row = ab(f"-k {old}", f"-k {new}", "--filter", "tuned", "--budget", 60)["kernel/k/tuned/64"]
    assert row["verdict"] == "faster" and "the variant is V=3, was V=2" in row["note"]


def test_a_regression_in_the_variant_that_a_run_would_choose_fails():
    steps = "get_global_size(0) > 64 ? (V == 4 ? {} : 8000 / V) : 500 * V * V"
    old, new = (tuned_kernel(name, steps.format(best), "start.V = 1") for name, best in [("old", 100), ("new", 1000)])
    sides = (f"-k {file} --sizes 64,256" for file in (old, new))
    rows = ab(*sides, "--filter", "tuned", "--threshold", 100, "--budget", 60, code=1)
    assert [row["verdict"] for row in rows.values()] == ["same", "slower"]


def test_a_variant_that_only_one_sides_search_finds_makes_no_verdict():
    steps = "V == 4 ? 200 : V == 1 ? 2000 : 9000"
    stuck, lucky = tuned_kernel("stuck", steps, "start.V = 1"), tuned_kernel("lucky", steps, "start.V = 4")
    for base, new in (stuck, lucky), (lucky, stuck):
        row = ab(f"-k {base}", f"-k {new}", "-f", "tuned", "--threshold", 100, "--budget", 60)["kernel/k/tuned/64"]
        assert row["verdict"] == "same" and "variant" not in row["note"]


def test_a_side_searches_as_its_own_command_says():
    old = tuned_kernel("old", "V == 1 ? 2000 : 9000", "start.V = 1")
    new = tuned_kernel("new", "V == 4 ? 200 : V == 1 ? 2000 : 9000", "start.V = 1")
    rows = ab(f"-k {old}", f"-k {new} --tune exhaustive", "-f", "tuned", "--threshold", 100, "--budget", 60)
    assert "the variant is V=4, was V=1" in rows["kernel/k/tuned/64"]["note"]


def test_a_kernel_file_that_is_edited_during_a_gate_ends_it():
    file = counting_kernel("edited", 2000)
    edits = f"sed -i 's/i + 1/i + 1 + 0/' {file}; exec {PROGRAM} -k {file}"
    done = clgauge("ab", "--base", f"{PROGRAM} -k {counting_kernel('kept', 2000)}", "--new", edits, code=None)
    assert done.returncode != 0 and "a kernel file was changed during the run" in done.stdout + done.stderr


@pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2, reason="one core has no room for compilers")
def test_the_calibrations_relay_slows_a_row_whose_search_compiles_ahead():
    row, command = "kernel/k/tuned/64", f"{PROGRAM} -k {tuned_kernel('both', '2000 * V')} -f tuned"
    sides = [f"{sys.executable} {ROOT}/scripts/calibrate relay {factor} {row} {command}" for factor in (1, 10)]
    empty_cache = {"POCL_CACHE_DIR": Path("cache").resolve()}
    done = clgauge("ab", "--base", sides[0], "--new", sides[1], "--budget", 60, "-v", code=1, **empty_cache)
    assert "Failed: 1 slower" in done.stdout and "started compiler" in done.stderr


def test_two_kernels_of_different_names_are_compared():
    slow = counting_kernel("slow", 20000)
    Path(slow).rename("slow/other.toml")
    rows = ab(f"-k {counting_kernel('fast', 2000)}", "-k slow/other.toml", "--budget", 60, code=1)
    assert (
        rows["kernel/other/plain/64"]["verdict"] == "slower" and f"was {ROW}" in rows["kernel/other/plain/64"]["note"]
    )


def test_a_row_that_fails_on_both_sides_fails_the_gate_and_shows_its_error():
    files = f"-k {kernel_file('y[i] = 2 * x[i];', 'good')} {kernel_file('y[i] = no_such_name;')}"
    row = ab(files, files, "--threshold", 1e4, code=1)[ROW]
    assert row["fails"] and row["note"].startswith("on both sides")
    assert "no_such_name" in ElementTree.parse("v.xml").find(".//failure").text
    assert "no_such_name" in Path("v.md").read_text()


def kernel_with_header(directory, steps):
    Path(directory, "my headers").mkdir(parents=True)
    Path(directory, "my headers/steps.h").write_text(f"#define STEPS {steps}\n")
    body = "\n#include <steps.h>\n volatile float z = 0; for (int s = 0; s < STEPS; ++s) z += 1; y[i] = 2 * x[i];"
    return kernel_file(body, f"{directory}/k", more="options = '-I \"my headers\"'")


def test_each_side_is_built_with_its_own_headers(monkeypatch):
    kernel_with_header("base", 500), kernel_with_header("new", 10000)
    monkeypatch.chdir("new")
    assert ab("-k ../base/k.toml", "-k k.toml", "--budget", 60, code=1)[ROW]["verdict"] == "slower"


@pytest.mark.parametrize("base", ["absent", "not TOML", "does not build", "does not fit", "crashes"])
def test_a_base_that_is_absent_or_broken_compares_nothing(base):
    Path("base").mkdir()
    if base != "absent":
        signature = "global const float* x, global float* y" + (", int more" if base == "does not fit" else "")
        kernel_file("y[i] = 2 * x[i]" + ("" if base == "does not build" else ";"), "base/k", signature)
    if base == "not TOML":
        Path("base/k.toml").write_text("<<<<<<<")
    right, wrong = counting_kernel("right", 1), counting_kernel("wrong", 1, start="0")
    sizes = "--sizes 1,2,3,4,5,64"
    old = f"{with_fault('launch_crashes', 'k') if base == 'crashes' else ''} {PROGRAM} -k base/*.toml {sizes}"
    sides = ["ab", "--base", old, "--new"]
    assert clgauge(*sides, f"{PROGRAM} -k {right} {sizes}", code=None).returncode != 0
    assert gate(*sides, f"{PROGRAM} -k {right} {sizes}", "--allow-no-base")[ROW]["verdict"] == "new"
    assert "nothing was compared" in summary()
    assert gate(*sides, f"{PROGRAM} -k {wrong} {sizes}", "--allow-no-base", code=1)[ROW]["verdict"] == "wrong"


def git(*arguments):
    subprocess.run(["git", "-c", "user.name=test", "-c", "user.email=test@example.invalid", *arguments], check=True)


def commit():
    git("add", "--all")
    git("commit", "--quiet", "--allow-empty", "--message", "a change")


def example_gate(service):
    """The example's own lines, from fetching the base to the gate."""
    if service == "github":
        steps = yaml.safe_load((ROOT / "examples/ci/github-actions.yml").read_text())["jobs"]["ab"]["steps"]
        return next(step["run"] for step in steps if " ab " in step.get("run", ""))
    lines = yaml.safe_load((ROOT / "examples/ci/gitlab-ci.yml").read_text())["performance"]["script"]
    return "\n".join(line for line in lines if "CI_MERGE_REQUEST" in line or "worktree" in line or " ab " in line)


@pytest.mark.parametrize("service", ["github", "gitlab"])
def test_the_example_workflows_take_ordinary_pull_requests(service, tmp_path, monkeypatch):
    git("init", "--quiet", "project")
    monkeypatch.chdir("project")
    git("remote", "add", "origin", ".")
    Path(".gitignore").write_text("verdicts.*\n")
    commit()

    def request():
        base = subprocess.check_output(["git", "rev-parse", "HEAD"], text=True).strip()
        commit()
        work = tmp_path / base
        (work / "clgauge").mkdir(parents=True)
        (work / "clgauge/build").symlink_to(PROGRAM.parent)
        script = (
            example_gate(service).replace("/tmp/", f"{work}/").replace("--budget 60", "--budget 60 --threshold 300")
        )
        variables = environment(RUNNER_TEMP=work, CI_MERGE_REQUEST_DIFF_BASE_SHA=base)
        done = subprocess.run(["bash", "-ec", script], env=variables, capture_output=True, text=True)
        assert os.path.exists("verdicts.xml"), done.stderr
        return done.returncode, done.stdout.splitlines()[-1]

    kernel_with_header("bench", 300), kernel_file("y[i] = 2 * x[i];", "bench/other")
    assert request() == (0, "Passed: nothing was compared, as no row was measured on both sides; 2 new.")
    Path("bench/k.toml").rename("bench/renamed.toml")
    Path("bench/other.toml").unlink()
    Path(".clgauge-gate.toml").write_text('rename = ["k=renamed"]\nremoved = ["/other/"]\n')
    assert request() == (0, "Passed: 1 removed, 1 same.")
    Path("bench/my headers/steps.h").write_text("#define STEPS 20000\n")
    assert request() == (1, "Failed: 1 slower.")
