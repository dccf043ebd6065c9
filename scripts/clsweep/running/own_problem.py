# SPDX-License-Identifier: BSD-3-Clause
"""The problem of an operation with a script, whose cases may need one of its designs to run."""

import contextlib
import functools
import io
import tempfile
from collections.abc import Sequence
from pathlib import Path

from clsweep.designs.generate import Generator
from clsweep.designs.request import SpaceRequest
from clsweep.designs.space import MAX_SEARCHED, points_of
from clsweep.designs.template_errors import template_errors
from clsweep.spec.operation import FPGA_TARGETS, Operation
from clsweep.spec.options import Problem
from clsweep.support import host
from clsweep.support.errors import RefusalError, prefixed
from clsweep.support.files import read_json


def with_own_cases(
    operation: Operation,
    problem: Problem,
    precisions: Sequence[str],
    out: Path,
    device: str | int | None = None,
) -> Problem:
    """Has the operation's script, if any, make the problem into out/cases/NAME/PRECISION."""
    if operation.case_script is None or problem.cases:
        return problem
    from clsweep.cases.own_cases import OwnCases  # The module needs NumPy, which is slow to import.

    run = functools.partial(_run_reference, operation, device)
    return Problem(
        cases=OwnCases(operation, operation.case_script, out, run).make(problem, precisions)
    )


def _run_reference(operation: Operation, choice: str | int | None, case: Path, saved: Path) -> str:
    file = operation.folder / "op.toml"
    if (reference := operation.reference) is None:
        example = f'reference = {{ variant = "{next(iter(operation.variants))}" }}'
        raise RefusalError(f"{file}: found no reference for given.reference(), such as {example}")
    device = host.choose_device(choice, None)
    if device.target in FPGA_TARGETS:  # On an FPGA the reference would need a synthesis.
        device = host.choose_device(None, "cpu")
    precision, flags = read_json(case / "case.json")["precision"], ["--case", str(case)]
    request = SpaceRequest(
        "full",
        "gpu" if device.target == "gpu" else "cpu",
        (reference.variant,),
        (precision,),
        {knob: [value] for knob, value in reference.knobs.items()},
        device,
        functools.cache(lambda: host.sound_structures(operation.name, precision, flags)),
    )
    with tempfile.TemporaryDirectory() as folder:
        # The sweep will print the same notes.
        with prefixed("for the reference design: "), contextlib.redirect_stderr(io.StringIO()):
            point = points_of(operation, request, MAX_SEARCHED)[0]
            (design,) = Generator(operation).write([point], Path(folder), overwrite=False)
        record = host.run_quietly(design, [*flags, f"--device={device.index}", f"--save={saved}"])
        if not saved.exists():
            traced = template_errors(operation, design.parent, [record])
            cause = traced[0] if traced else record["message"].partition(" (see ")[0]
            raise RefusalError(f"the reference design {point.name}: {record['status']}: {cause}")
    return point.name
