# SPDX-License-Identifier: BSD-3-Clause
"""How far the jobs of a folder have come, from their receipts and from Slurm's queue."""

import os
import shutil
import subprocess
from pathlib import Path

import xxhash

from clsweep.running.cluster.work import receipt_of
from clsweep.support.errors import RefusalError
from clsweep.support.files import read_json

STATES = ("done", "failed", "running", "queued", "missing")
JOBS = "jobs.json"


def job_name(folder: Path) -> str:
    return f"clsweep-{xxhash.xxh3_64_hexdigest(os.fsencode(folder.resolve()))[:8]}"


def jobs_in(folder: Path) -> dict[str, list[str]]:
    """Maps each submitted job's id to its designs, as paths relative to the folder."""
    return dict(read_json(folder / JOBS)["jobs"]) if (folder / JOBS).exists() else {}


def live_jobs(folder: Path) -> dict[str, str]:
    """Maps each job's id to `running` or `queued`. Unlike sacct, squeue needs no accounting."""
    if shutil.which("squeue") is None:
        return {}
    # Without --all, jobs in a hidden partition would seem to have ended.
    command = ["squeue", "--all", "--noheader", "--array", "--format=%i %T"]
    command += ["--name", job_name(folder)]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        raise RefusalError(f"squeue failed: {done.stderr.strip()}")
    states = dict(line.split() for line in done.stdout.splitlines())
    return {job: "queued" if state == "PENDING" else "running" for job, state in states.items()}


def states_in(folder: Path) -> dict[Path, str]:
    """Gives each submitted design one of STATES."""
    jobs = jobs_in(folder)
    # Finished work needs no scheduler, so its folder can be read away from the cluster.
    finished = all(
        receipt_of(folder, (folder / p).resolve()) for each in jobs.values() for p in each
    )
    # The queue is read before the receipts, so that a job that ends meanwhile is not missed.
    live = {} if finished else live_jobs(folder)
    states: dict[Path, str] = {}
    for job, paths in jobs.items():
        state = live.get(job, "missing")
        for design in ((folder / path).resolve() for path in paths):
            if receipt := receipt_of(folder, design):
                states[design] = "done" if receipt["status"] == 0 else "failed"
            elif design.exists() and states.get(design, "missing") == "missing":
                states[design] = state
                # A job runs only one of its designs at a time.
                state = "queued" if state == "running" else state
    return states


def summary(states: dict[Path, str]) -> str:
    counts = {state: list(states.values()).count(state) for state in STATES}
    return ", ".join(f"{count} {state}" for state, count in counts.items() if count) or "no designs"
