# SPDX-License-Identifier: BSD-3-Clause
"""A sweep as an archive that needs nothing but an OpenCL driver and /bin/sh."""

import os
import shlex
from pathlib import Path

from clsweep.running.bundle.archive import SCRIPTS, new_archive
from clsweep.running.elsewhere.parcels import all_inputs_for, design_parcel
from clsweep.running.elsewhere.programs import programs_parcel
from clsweep.running.folder import or_remembered, problem_for
from clsweep.spec.options import Measure, Problem
from clsweep.support import bindings
from clsweep.support.errors import RefusalError, say


def write_bundle(folder: Path, out: Path, problem: Problem, measure: Measure) -> str:
    """Returns the name of the archive's folder. The default problem is the folder's latest."""
    designs = bindings.designs_in(folder)
    problem = problem_for(folder, or_remembered(problem, folder, "problem"))
    with new_archive(out, programs_parcel(measure.host)) as archive:
        inputs = all_inputs_for(designs, problem)
        for name, each in inputs.items():
            if "/" in name:
                raise RefusalError(f"{name}: found two inputs of one name; rename one")
            for case in each.cases:
                archive.add(case, f"cases/{name}")
        for design in designs:
            archive.add(design_parcel(design), "designs")
        words = [f'--case "$here"/{shlex.quote(f"cases/{name}")}' for name in inputs]
        words += filter(None, [shlex.join([*measure.profile_flags(), *measure.baseline_flags()])])
        script = (SCRIPTS / "run.sh").read_text().replace('"$@"', " \\\n  ".join([*words, '"$@"']))
        archive.add({"run.sh": os.fsencode(script)})
    say(f"{len(designs)} designs; inputs: {', '.join(inputs)}")
    if unbuilt := [each.name for each in designs if bindings.describe(each).get("lacks_binary")]:
        warning = f"{len(unbuilt)} designs, such as {unbuilt[0]}, have no binary for a board"
        say(f"warning: {warning}; `compile --stage hardware` builds them")
    return archive.top
