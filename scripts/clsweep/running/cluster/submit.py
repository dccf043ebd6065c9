# SPDX-License-Identifier: BSD-3-Clause
"""Submits the designs that are neither finished nor in the queue, as one job array."""

import json
import math
import os
import shlex
import shutil
import time
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path

from clsweep.fpga.synthesis import pending
from clsweep.running import sweeps
from clsweep.running.cluster import progress
from clsweep.running.cluster.work import Cluster, Work, carry_out, receipt_file, receipt_of
from clsweep.running.folder import shard_of, stated
from clsweep.spec.options import Measure, Synthesis
from clsweep.support import host
from clsweep.support.errors import RefusalError, say
from clsweep.support.files import locked, write_atomically

_MOST_JOBS = 1000  # Slurm's default MaxArraySize allows no more.
_RUNS_PER_JOB = 25
_FIRST_POLL_S = 2.0
_LAST_POLL_S = 60.0


def submit(work: Work, designs: list[Path], cluster: Cluster) -> int:
    if work.synthesis and work.synthesis.dry_run:
        return sweeps.compile_designs(designs, work.measure, work.synthesis)
    if work.measure.via:
        raise RefusalError(
            "found --via beside --executor slurm, whose jobs would disturb each other's times; "
            "`sweep` and `tune` take both with a --stage, and leave only that to Slurm"
        )
    if shutil.which("sbatch") is None:
        raise RefusalError("found no sbatch; --shard I/N serves other schedulers")
    folder = work.folder(cluster)
    if "%" in str(folder) or not str(folder).isprintable():
        raise RefusalError(f"{folder}: Slurm takes no % or control character in a log's path")
    chosen = [design.resolve() for design in shard_of(designs, work.measure.shard)]
    with locked(folder):
        states = progress.states_in(folder)
        idle = [design for design in chosen if states.get(design) not in ("running", "queued")]
        groups = _unfinished(work, folder, idle)
        missing = [design for group in groups for design in group]
        say(f"{len(chosen) - len(idle)} designs in the queue, {len(idle) - len(missing)} finished")
        if missing and work.problem:  # A typing error should not have to wait in the queue.
            operation, precision = (stated(missing, name)[0] for name in ("operation", "precision"))
            host.sound_structures(operation, precision, work.problem.flags())
        if missing:
            _submit_array(work, folder, groups, cluster)
    start = time.monotonic()
    while cluster.wait and progress.live_jobs(folder):
        # A wait of hours should not burden a controller that a whole site shares.
        time.sleep(min(max(_FIRST_POLL_S, (time.monotonic() - start) / 20), _LAST_POLL_S))
    if any(folder.glob("results/*/records/*.json")):
        host.merge([folder / "results"], work.out)
    if not cluster.wait:
        say(f"To follow them: clsweep status {shlex.quote(str(work.out))}")
        return 0
    states = {k: state for k, state in progress.states_in(folder).items() if k in chosen}
    say(f"{work.title}: {progress.summary(states)}; the logs are in {folder / 'logs'}")
    return 2 if "missing" in states.values() else int("failed" in states.values())


def synthesizer_on(cluster: Cluster, out: Path) -> sweeps.Synthesizer:
    """Leaves only the synthesis to the cluster, for a caller that goes on to time the designs."""

    def synthesize(designs: Sequence[Path], measure: Measure, synthesis: Synthesis) -> int:
        work = Work(out, replace(measure, via=None, host=None), synthesis=synthesis)
        if (status := submit(work, list(designs), replace(cluster, wait=True))) == 2:
            raise RefusalError("Slurm ended a job early; the same command resumes")
        return status

    return synthesize


def _unfinished(work: Work, folder: Path, designs: list[Path]) -> list[list[Path]]:
    """Groups the designs that share a build, so that one job takes them all."""
    measure, unbuilt = work.measure, []
    if synthesis := work.synthesis:
        stage, settings = synthesis.stage, synthesis.settings
        unbuilt = pending(designs, stage, settings, measure.build_timeout, measure.redo)
        if not work.problem:
            return unbuilt

    def is_finished(design: Path) -> bool:
        receipt = None if measure.redo == "everything" else receipt_of(folder, design)
        if receipt is None or receipt.get("timed_out_at") not in (None, work.limits):
            return False
        return measure.redo == "nothing" or bool(receipt["sound"])

    built = sorted(set(designs).difference(*unbuilt))
    return unbuilt + [[design] for design in built if not is_finished(design)]


def _submit_array(work: Work, folder: Path, groups: list[list[Path]], cluster: Cluster) -> None:
    try:
        import submitit
    except ImportError as error:
        raise RefusalError("found no submitit; `pip install submitit` adds it") from error

    size = cluster.designs_per_job or (1 if work.synthesis else _RUNS_PER_JOB)
    size = max(size, math.ceil(len(groups) / _MOST_JOBS))
    shares = [list(chain(*groups[first : first + size])) for first in range(0, len(groups), size)]
    designs = list(chain(*groups))
    options = {
        name: value if equals else True
        for name, equals, value in (option.partition("=") for option in cluster.sbatch)
    }
    cpus = options.get("cpus-per-task") or options.get("cpus_per_task") or cluster.cpus
    executor = submitit.SlurmExecutor(folder / "logs")
    executor.update_parameters(
        job_name=progress.job_name(folder),
        partition=cluster.partition,
        mem=cluster.memory,
        time=cluster.time,
        gpus_per_node=cluster.gpus or None,
        cpus_per_task=cluster.cpus,
        array_parallelism=cluster.max_jobs or len(shares),
        stderr_to_stdout=True,
        # In Slurm 22.05 to 23.02, srun does not inherit the job's number of CPUs.
        srun_args=[f"--cpus-per-task={cpus}"] if cpus else [],
        wckey=None,  # A site that enforces keys would refuse submitit's default key.
        additional_parameters=options,
    )
    (folder / "done").mkdir(exist_ok=True)
    for design in designs:
        receipt_file(folder, design).unlink(missing_ok=True)
    try:
        count = len(shares)
        jobs = executor.map_array(carry_out, [work] * count, [folder] * count, shares)
    except submitit.core.utils.FailedJobError as error:
        raise RefusalError(f"Slurm refused the jobs: {' '.join(str(error).split())}") from error

    base = folder.resolve()
    submitted = progress.jobs_in(folder) | {
        job.job_id: [os.path.relpath(design, base) for design in share]
        for job, share in zip(jobs, shares, strict=True)
    }
    text = json.dumps({"schema": 1, "title": work.title, "jobs": submitted}, indent=2)
    write_atomically(folder / progress.JOBS, f"{text}\n".encode())
    say(f"Submitted {len(designs)} designs in {count} jobs, as {jobs[0].job_id.split('_')[0]}")
