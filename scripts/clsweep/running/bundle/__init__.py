# SPDX-License-Identifier: BSD-3-Clause
"""A sweep as an archive that needs nothing but an OpenCL driver and /bin/sh."""

import shlex
from collections.abc import Iterator, Sequence
from pathlib import Path

from clsweep.running.bundle.archive import SCRIPTS, new_archive
from clsweep.running.folder import or_remembered, problem_for, stated
from clsweep.spec.options import Problem
from clsweep.support import bindings, host
from clsweep.support.errors import RefusalError, say


def write_bundle(folder: Path, out: Path, problem: Problem, run_flags: Sequence[str]) -> str:
    """Returns the name of the archive's folder. The default problem is the folder's latest."""
    designs = bindings.designs_in(folder)
    if len(operations := stated(designs, "operation")) > 1:
        raise RefusalError(f"found designs of {' and '.join(operations)}, expected one operation")
    problem = problem_for(folder, or_remembered(problem, folder, "problem"))

    inputs: dict[str, None] = {}
    with new_archive(out) as archive:
        for precision in stated(designs, "precision"):
            for name, case in _cases(operations[0], precision, problem):
                inputs[name] = None
                archive.add(case, f"cases/{name}/{precision}")
        for design in designs:
            archive.add_design(design, "designs")
        words = [f'--case "$here"/{shlex.quote(f"cases/{name}")}' for name in inputs]
        words += [shlex.join(run_flags)] if run_flags else []
        run = (SCRIPTS / "run.sh").read_text()
        archive.add_script("run.sh", run.replace('"$@"', " \\\n  ".join([*words, '"$@"'])))
    say(f"{len(designs)} designs; inputs: {', '.join(inputs)}")
    if unbuilt := [each.name for each in designs if bindings.describe(each).get("lacks_binary")]:
        warning = f"{len(unbuilt)} designs, such as {unbuilt[0]}, have no binary for a board"
        say(f"warning: {warning}; `compile --stage hardware` builds them")
    return str(archive.top)


def _cases(operation: str, precision: str, problem: Problem) -> Iterator[tuple[str, Path]]:
    for case in host.structures(operation, precision, problem.flags()):
        if "refusal" in case:
            raise RefusalError(case["refusal"])
        if not Path(case["folder"]).is_dir():
            raise RefusalError("the cases do not fit the cache together; raise CLSWEEP_CACHE_GB")
        if "/" in case["input"]:
            raise RefusalError(f"{case['input']}: found two inputs of one name; rename one")
        yield case["input"], Path(case["folder"])
