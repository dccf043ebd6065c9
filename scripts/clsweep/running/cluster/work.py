# SPDX-License-Identifier: BSD-3-Clause
"""What a cluster's job does to each of its designs, and the receipt that it leaves."""

import contextlib
import dataclasses
import json
import os
import signal
import uuid
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import xxhash

from clsweep.designs.generate import source_of
from clsweep.running import sweeps
from clsweep.running.folder import has_records, manifests_of
from clsweep.spec.options import Measure, Problem, Synthesis, listed
from clsweep.support import host
from clsweep.support.errors import RefusalError
from clsweep.support.files import read_json, write_atomically


@dataclass(frozen=True)
class Cluster:
    """Says what to ask Slurm for. None leaves a setting to the partition."""

    partition: str | None = None
    memory: str | None = None
    time: str | None = None
    gpus: int | None = None
    cpus: int | None = None
    max_jobs: int | None = None
    designs_per_job: int | None = None
    sbatch: Sequence[str] = ()
    wait: bool = False


@dataclass(frozen=True)
class Work:
    out: Path
    measure: Measure
    problem: Problem | None = None  # Without a problem, the designs are only compiled.
    synthesis: Synthesis | None = None

    @property
    def title(self) -> str:
        stage = [self.synthesis.stage] if self.synthesis else []
        return " and ".join([*stage, *(["run"] if self.problem else [])]) or "compile"

    @property
    def limits(self) -> list[float | None]:
        return [self.measure.timeout, self.measure.build_timeout]

    def folder(self, cluster: Cluster) -> Path:
        """The folder's name hashes all that decides an outcome and is known before the job."""
        measure = self.measure
        decisive: list[object] = [measure.device, self.synthesis and self.synthesis.settings]
        if self.problem:
            problem = self.problem.anchored()
            files = [*listed(problem.inputs), *listed(problem.cases), *problem.operands.values()]
            decisive += [problem, [_stamps_under(Path(file)) for file in files]]
            decisive += [measure.samples, measure.sample_time, measure.cache]
            decisive += [*measure.profile_flags(), *measure.baseline_flags()]
            # These options may choose other nodes, or another share of a node.
            allocation = [cluster.partition, cluster.gpus, cluster.cpus, *cluster.sbatch]
            decisive += filter(None, allocation)
        digest = xxhash.xxh3_64_hexdigest(ascii(decisive).encode())[:8]
        return self.out.absolute() / "cluster" / f"{self.title.replace(' ', '-')}-{digest}"


def receipt_of(folder: Path, design: Path) -> dict[str, object] | None:
    """Returns None if the design is not finished, or has changed since it finished."""
    with contextlib.suppress(RefusalError, OSError):
        receipt = read_json(receipt_file(folder, design))
        if receipt.get("design") == _state_of(design):
            return receipt
    return None


def receipt_file(folder: Path, design: Path) -> Path:
    return folder / "done" / f"{design.name}.json"


def carry_out(work: Work, folder: Path, designs: list[Path]) -> None:
    """Runs in a job, in the working directory of its submission."""
    # Submitit would give up ahead of the time limit, and outlive a cancellation.
    signal.signal(signal.SIGUSR2, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, _end_job)
    own = folder / "results" / os.environ["SLURM_JOB_ID"]
    try:
        if work.synthesis:  # Designs can share a build only within one call.
            unsharded = dataclasses.replace(work.measure, shard=None)
            sweeps.compile_designs(designs, unsharded, work.synthesis)
        for design in designs:
            status, rows = _process(work, design, own)
            if status != 2:  # A refused design, as on a node without a device, is tried again.
                receipt: dict[str, object] = {
                    "design": _state_of(design),
                    "status": status,
                    "sound": not status and rows <= {"ok"},
                }
                receipt |= {"timed_out_at": work.limits} if "timeout" in rows else {}
                text = json.dumps({"schema": 1} | receipt).encode()
                write_atomically(receipt_file(folder, design), text, uuid.uuid4().hex)
    finally:
        if (work.out / "designs").is_dir() or work.problem:
            host.merge([own] if has_records(own) else [], work.out)


def _end_job(*_: object) -> None:
    # srun repeats the signal while the records are merged.
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    raise KeyboardInterrupt("Slurm ended the job; the same command submits what is missing")


def _process(work: Work, design: Path, own: Path) -> tuple[int, set[str]]:
    """Returns the exit status, and the statuses of the design's rows."""
    measure = dataclasses.replace(work.measure, finalists=0, shard=None, format="none")
    status = 0
    if work.synthesis or not work.problem:
        on_record = dataclasses.replace(measure, redo="nothing") if work.synthesis else measure
        status = sweeps.compile_designs([design], on_record, work.synthesis)
    if not work.problem:
        return status, set()
    if measure.save:
        measure = dataclasses.replace(measure, save=Path(measure.save, design.name))
    ran = sweeps.run_designs([design], own, work.problem, measure)
    statuses = {record["status"] for record in ran.records if "library" not in record}
    return max(status, ran.status), statuses


def _state_of(design: Path) -> str:
    """Hashes the design's source, and the manifests of a vendor's compiler."""
    files = [source_of(design), design / "design.json", *manifests_of(design)]
    return xxhash.xxh3_128_hexdigest(b"\0".join(file.read_bytes() for file in files))


def _stamps_under(path: Path) -> list[tuple[int, int]]:
    if not path.exists():
        raise RefusalError(f"{path}: found no such file")
    files = [file for file in sorted(path.rglob("[!.]*")) if file.is_file()] or [path]
    return [(file.stat().st_size, file.stat().st_mtime_ns) for file in files]
