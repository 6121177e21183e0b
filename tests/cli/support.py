"""Runs the built program as a user would, on real drivers."""

import json
import os
import subprocess
from pathlib import Path

import jsonschema

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("CLGAUGE_BUILD", ROOT / "build"))
PROGRAM = BUILD / "clgauge"
VENDORS = Path("/etc/OpenCL/vendors")


def environment(**changes):
    """Only PoCL, unless the changes say otherwise."""
    inherited = {name: value for name, value in os.environ.items() if not name.startswith(("OCL_", "RUSTICL_"))}
    return {
        **inherited,
        "OCL_ICD_VENDORS": str(VENDORS / "pocl.icd"),
        **{name: str(value) for name, value in changes.items()},
    }


def clgauge(*arguments, program=PROGRAM, code=0, **changes):
    done = subprocess.run(
        [program, *map(str, arguments)], env=environment(**changes), capture_output=True, errors="replace", timeout=900
    )
    assert code in (None, done.returncode), done.stdout + done.stderr
    assert "Sanitizer" not in done.stderr and "runtime error:" not in done.stderr, done.stderr
    return done


def _refuse(constant):
    raise AssertionError(f"{constant} is not JSON")


def _closed(schema):
    """Readers must allow unknown keys, but what this build writes must all be in the schema."""
    return {"additionalProperties": False, **schema} if "properties" in schema else schema


SCHEMA = jsonschema.Draft202012Validator(
    json.loads((ROOT / "docs/result.schema.json").read_text(), object_hook=_closed)
)


class Result:
    def __init__(self, text):
        self.document = json.loads(text, parse_constant=_refuse)
        SCHEMA.validate(self.document)
        self.context = self.document["context"]
        self.rows = {row["name"]: row for row in self.document["benchmarks"]}
        self.unmeasured = {row["name"]: row for row in self.document["unmeasured"]}
        self.statuses = {name: row["status"] for name, row in self.unmeasured.items()}
        assert len(self.rows) == len(self.document["benchmarks"]) and not set(self.rows) & set(self.unmeasured)


def measure(*arguments, rounds=1, **options):
    """The result file of a run, which must account for every row that `list` promises."""
    Path("result.json").unlink(missing_ok=True)
    done = clgauge(*arguments, "--rounds", rounds, "--out", "result.json", **options)
    result = Result(Path("result.json").read_text())
    result.table = done.stdout
    promised = clgauge("list", *arguments, program=options.get("program", PROGRAM)).stdout.splitlines()
    assert sorted([*result.rows, *result.unmeasured]) == sorted(promised)
    return result


def fault(name, kernel=""):
    """The environment that puts the fault-injecting layer in front of the driver."""
    return {
        "OPENCL_LAYERS": BUILD / "tests/libfault_layer.so",
        "FAULT": name,
        "FAULT_KERNEL": kernel,
        "FAULT_LOG": Path("fault.log").resolve(),
    }


# For a fault in one of launches 2 to 7. On a busy machine, sampling could otherwise end before it, and the fault would
# meet a whole check in place of the spot check.
SIX_TIMED_LAUNCHES = "--benchmark_min_time=5x"


def times_fired():
    log = Path("fault.log")
    return len(log.read_text().splitlines()) if log.exists() else 0


def all_fired(names):
    return set(Path("fault.log").read_text().split()) == set(names.split("+"))


def vendors(*names, **extra):
    """A directory with those of the system's drivers, and with further entries."""
    directory = Path("vendors").resolve()
    directory.mkdir()
    for name in names:
        (directory / f"{name}.icd").write_text((VENDORS / f"{name}.icd").read_text())
    for name, library in extra.items():
        (directory / f"{name}.icd").write_text(library + "\n")
    return directory


def kernel_file(body, name="k", signature="global const float* x, global float* y", expect='"2 * x"', more=""):
    Path(f"{name}.cl").write_text(f"kernel void k({signature}) {{\n  const int i = get_global_id(0);\n  {body}\n}}\n")
    Path(f"{name}.toml").write_text(
        f"""source = "{Path(name).name}.cl"
entry = "k"
sizes = [64]
global = "n"
{more}
arg = [{{ name = "x", type = "float[n]", fill = "i + 1" }}, {{ name = "y", type = "float[n]", expect = {expect} }}]
"""
    )
    return f"{name}.toml"
