"""Runs a gate, and holds its four reports and its exit code to each other."""

import json
from pathlib import Path
from xml.etree import ElementTree

from support import clgauge, kernel_file

ROW = "kernel/k/plain/64"


def counting_kernel(directory, steps, start="x[i]"):
    """A kernel whose time is in proportion to its steps."""
    Path(directory).mkdir()
    body = f"float v = {start}; for (int s = 0; s < {steps}; ++s) v = v * x[0] + x[0]; y[i] = v;"
    return kernel_file(body, f"{directory}/k", expect=f'"x + {steps}"')


def gate(*arguments, code=0, **changes):
    done = clgauge(*arguments, "-o", "v.json", "-o", "v.xml", "-o", "v.md", code=code, **changes)
    report, word = json.loads(Path("v.json").read_text()), ["Passed", "Failed", "Undecided"][done.returncode]
    assert report["outcome"] == word.lower() and report["passed"] == (word == "Passed")
    assert report.get("cause", "") in report["summary"] and ("cause" in report or word != "Undecided")
    assert done.stdout.splitlines()[-1].startswith(word) and (word == "Passed" or done.stdout.startswith(word))
    assert Path("v.md").read_text().startswith(f"**clgauge: {word}")
    failures = ElementTree.parse("v.xml").findall(".//failure")
    assert bool(failures) == (word != "Passed") and all(failure.text for failure in failures)
    return {row["name"]: row for device in report["devices"] for row in device["rows"]}


def summary():
    return json.loads(Path("v.json").read_text())["summary"]
