# SPDX-License-Identifier: BSD-3-Clause
"""A suite's studies as sweeps, with their designs rendered and their matrices generated."""

import dataclasses
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from clsweep.running.machine import HERE, machine_of
from clsweep.running.plan import Plan
from clsweep.running.suite.file import Study, Suite
from clsweep.spec.operation import load_operation
from clsweep.spec.options import Measure, Problem
from clsweep.spec.targets import FPGA_TARGETS, NO_PRECISION
from clsweep.support import host, outputs
from clsweep.support.errors import RefusalError


@dataclass(frozen=True)
class Part:
    """A part is one sweep. Devices share designs, so that no design is synthesized twice."""

    operation: str
    designs: list[Path]
    folder: Path
    problem: Problem
    measure: Measure
    is_for_fpga: bool
    work: list[tuple[float, float]]  # The bytes and flops of each problem, in the first precision.
    precisions: int
    gpu_kinds: tuple[str, ...] = ()  # Only these kinds of GPU run the part. Empty means every kind.


def generator_flags(suite: Suite, name: str) -> list[str]:
    words = suite.matrices[name]
    seeded = any(word == "-R" or word.startswith("--seed") for word in words)
    return [*words, *([] if seeded else ["--seed", "1"])]


def generate_matrices(suite: Suite, folder: Path) -> dict[str, Path]:
    used = {name for study in suite.studies for name in study.inputs}
    files = {name: folder.absolute() / f"{name}.npz" for name in suite.matrices if name in used}
    for name, file in files.items():
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder.absolute(), prefix=".") as drafts:
            draft = Path(drafts, file.name)
            command = [host.program("csr_gen"), *generator_flags(suite, name), f"--out={draft}"]
            done = subprocess.run(command, cwd=suite.file.parent, capture_output=True, check=False)
            if done.returncode != 0:
                cause = done.stderr.decode(errors="replace").strip()
                raise RefusalError(f"{suite.file}: matrices.{name}: {cause}")
            outputs.place({file: draft}, "matrix")
    return files


def require_distinct(studies: Sequence[Study]) -> None:
    """Two operations must not share a name, since that name is their designs' folder."""
    folders: dict[str, Path] = {}
    for study in studies:
        operation = load_operation(study.operation)
        name, folder = operation.name, operation.folder.resolve()
        if folders.setdefault(name, folder) != folder:
            clash = f"found the name {name!r} for two different things; rename a copy of one"
            raise study.origin.refusal("operation", clash)


def parts_of(
    study: Study, matrices: dict[str, Path], out: Path, device: host.Device | None, given: Measure
) -> Iterator[Part]:
    """Without a device, the parts are for another machine, which may have any kind of GPU."""
    index = device.index if device else None
    kinds = (device.gpu_kind,) if device else host.GPU_KINDS
    settings = {
        name: value for name, value in study.measure.items() if getattr(given, name) is None
    }
    settings["baselines"] = (*study.measure.get("baselines", ()), *given.baselines)
    measure = dataclasses.replace(given, device=index, format="none", **settings)
    machine = machine_of(given) if device else HERE
    operation = load_operation(study.operation)
    folder = out / "parts" / operation.folder_name
    space = study.space
    if not operation.precisions and "precisions" not in study.origin.entries:
        # The suite's precisions do not apply to an operation without reals.
        space = dataclasses.replace(space, precisions=(NO_PRECISION,))
    for sized in study.problems:
        problem = dataclasses.replace(sized, inputs=[matrices.get(i, i) for i in study.inputs])
        kinds_by_designs: dict[tuple[Path, ...], list[str]] = {}
        with study.origin.blaming(None):
            sweep = (study.operation, folder, space, problem, index, machine)
            plan = Plan(*sweep, needs_device=bool(device), runs_here=bool(device))
            plan.check_problem()
            for kind in kinds:
                points = plan.points(gpu_kind=kind)
                kinds_by_designs.setdefault(tuple(plan.write(points)), []).append(kind)
                if points[0].target != "gpu":
                    break
        is_for_fpga = points[0].target in FPGA_TARGETS
        for designs, own_kinds in kinds_by_designs.items():
            only = tuple(own_kinds) if len(kinds_by_designs) > 1 else ()
            job = (operation.name, [*designs], folder, plan.problem, measure, is_for_fpga)
            yield Part(*job, plan.work, len(plan.precisions), only)
