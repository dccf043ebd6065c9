# SPDX-License-Identifier: BSD-3-Clause
"""The problem of an operation with a script, whose cases may hold one of its designs."""

import contextlib
import dataclasses
import functools
import io
from collections.abc import Iterable, Sequence
from pathlib import Path

from clsweep.designs.render import Renderer
from clsweep.designs.request import SpaceRequest
from clsweep.designs.space import MAX_SEARCHED, points_of
from clsweep.designs.template_errors import traced
from clsweep.spec.operation import Operation
from clsweep.spec.options import Problem, listed
from clsweep.spec.targets import FPGA_TARGETS, HLS_SOURCE
from clsweep.support import host
from clsweep.support.errors import RefusalError, prefixed


def with_own_cases(
    operation: Operation,
    problem: Problem,
    precisions: Sequence[str],
    out: Path,
    targets: Iterable[str] = (),
) -> Problem:
    """Has the operation's script, if any, make the problem into out/cases/NAME/PRECISION."""
    if operation.case_script is None or problem.cases:
        return problem
    from clsweep.cases.own_cases import OwnCases  # The module needs NumPy, which is slow to import.

    problem = dataclasses.replace(problem, inputs=problem.inputs or operation.inputs)
    write_reference = functools.partial(_write_reference, operation)
    cases = OwnCases(operation, operation.case_script, out, write_reference)
    made = Problem(cases=cases.make(problem, precisions))
    # A board cannot build the reference, and the machine around it may have no other device.
    for design in _references_of(made) if set(targets) & set(FPGA_TARGETS) else ():
        host.answer(design.parent)
    return made


def reference_errors(operation: Operation, problem: Problem, reasons: Sequence[str]) -> list[str]:
    """Traces the errors for which the host refused an input, since its reference did not build."""
    if not (operation.reference and (designs := _references_of(problem))):
        return []
    variant = operation.variants[operation.reference.variant]
    lines = (line for reason in reasons for line in traced(operation, variant, designs[0], reason))
    return list(dict.fromkeys(lines))


def _references_of(problem: Problem) -> list[Path]:
    designs = (each for case in listed(problem.cases) for each in Path(case).glob("*/reference"))
    return [design for design in designs if not design.with_name("refusal.txt").exists()]


def _write_reference(operation: Operation, case: Path, precision: str) -> str:
    if (reference := operation.reference) is None:
        example = f'reference = {{ variant = "{next(iter(operation.variants))}" }}'
        file = operation.folder / "op.toml"
        raise RefusalError(f"{file}: found no reference for given.reference(), such as {example}")
    variant = operation.variants[reference.variant]
    target = "gpu" if "gpu" in variant.targets and "cpu" not in variant.targets else "cpu"
    # The design is the same for every device, so that their rows belong to one problem.
    request = SpaceRequest(
        "full",
        "amd-fpga" if variant.source_file == HLS_SOURCE else target,
        (reference.variant,),
        (precision,),
        {knob: [value] for knob, value in reference.knobs.items()},
        structures=functools.cache(
            lambda: host.sound_structures(operation.name, precision, ["--case", str(case)])
        ),
    )
    # The sweep will print the same notes.
    with prefixed("for the reference design: "), contextlib.redirect_stderr(io.StringIO()):
        point, renderer = points_of(operation, request, MAX_SEARCHED)[0], Renderer(operation)
        (folder := case / "reference").mkdir()
        (folder / point.variant.source_file).write_bytes(renderer.kernel(point).encode())
        (folder / "design.json").write_bytes(renderer.description(point).encode())
    return point.name
