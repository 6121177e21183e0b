"""The Slurm job script, with a stand-in for srun that starts four tasks at once on this host."""

import os
from pathlib import Path

from support import PROGRAM, ROOT, Result, clgauge

JOB = ROOT / "examples/slurm/clgauge.sbatch"
SRUN = """#!/usr/bin/env bash
while [[ $1 == --* ]]; do shift; done
for node in a b c d; do SLURMD_NODENAME=$node "$@" & tasks+=($!); done
for task in "${tasks[@]}"; do wait "$task" || status=$?; done
exit "${status:-0}"
"""


def job(*arguments, code=0):
    Path("srun").write_text(SRUN)
    Path("srun").chmod(0o755)
    path = f"{Path.cwd()}:{os.environ['PATH']}"
    return clgauge(*arguments, program=JOB, code=code, PATH=path, CLGAUGE=PROGRAM, SLURM_JOB_ID=9)


def test_tasks_of_one_host_and_second_keep_their_own_files():
    directory = Path("all $(of) them.json")
    job(directory, "--filter", "dispatch/(launch|roundtrip)", "--rounds", 1)
    assert [len(Result(file.read_text()).rows) for file in directory.glob("*.json")] == [2] * 4
    assert ["dispatch/launch" in log.read_text() for log in directory.glob("logs/9/?.txt")] == [True] * 4


def test_a_failure_on_the_nodes_fails_the_job():
    job("out", "--device", "nothing", code=2)
    assert "no device matches" in Path("out/logs/9/c.txt").read_text()
    assert "Usage" in job("--device", "gpu", code=2).stderr
