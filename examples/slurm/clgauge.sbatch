#!/usr/bin/env bash
# Runs clgauge once on each node of the job, into one directory that all of them can write to:
#
#   sbatch --nodes 16 --gpus-per-node 4 clgauge.sbatch DIRECTORY [CLGAUGE_OPTION...]
#
# The program is $CLGAUGE, or else the clgauge on the PATH. The exit code is the highest of the nodes'.
#
#SBATCH --job-name=clgauge
#SBATCH --ntasks-per-node=1
#SBATCH --exclusive
#SBATCH --time=30
set -euo pipefail

if [[ ${1:--} == -* ]]; then
  echo "Usage: sbatch --nodes N clgauge.sbatch DIRECTORY [CLGAUGE_OPTION...]" >&2
  exit 2
fi
directory=$1
shift
logs=$directory/logs/${SLURM_JOB_ID:?start this script with sbatch}
mkdir -p "$logs"

# A result's name has its time, host and device, and clgauge never replaces a file, so no two can collide.
# One node's failure, or its early end, must not stop the others. A CPU device needs all of its node's cores.
status=0
# shellcheck disable=SC2016  # each node's shell expands these
srun --kill-on-bad-exit=0 --wait=0 --cpu-bind=none \
  bash -c 'log=$0/$SLURMD_NODENAME.txt; exec "$@" >"$log" 2>&1' \
  "$logs" "${CLGAUGE:-clgauge}" run --out "$directory/" "$@" || status=$?
echo "Each node's table and messages are in $logs. Next: clgauge report $directory"
exit "$status"
