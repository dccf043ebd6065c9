# SPDX-License-Identifier: BSD-3-Clause
"""A suite as a bundle. It carries recipes and not cases, which would take gigabytes."""

import dataclasses
import os
import re
import shlex
import tempfile
from collections.abc import Iterable
from pathlib import Path

from clsweep.running.bundle.archive import SCRIPTS, Archive, new_archive
from clsweep.running.elsewhere.parcels import design_parcel, folder_parcel
from clsweep.running.elsewhere.programs import programs_parcel
from clsweep.running.suite.file import Suite
from clsweep.running.suite.forecast import expected_seconds, in_words
from clsweep.running.suite.parts import (
    Part,
    generate_matrices,
    generator_flags,
    parts_of,
    require_distinct,
)
from clsweep.spec.options import Measure, StrPath, listed
from clsweep.support import bindings, host
from clsweep.support.errors import RefusalError

# NUL stands for the bundle's folder until the words are quoted, since no path can hold it.
_HERE = "\0"


def bundle_suite(suite: Suite, work: Path, out: Path, measure: Measure) -> str:
    """Renders the designs in the folder `work`. Returns the name of the archive's folder."""
    if measure.save or measure.shard or measure.via:
        raise RefusalError("found --save, --shard or --via, which a suite's bundle does not take")
    require_distinct(suite.studies)
    with new_archive(out, programs_parcel(measure.host, "csr_gen")) as archive:
        matrices = generate_matrices(suite, work / "matrices")
        packer = _Packer(archive, matrices)
        steps = [packer.generating(suite, name) for name in matrices]
        parts = [p for each in suite.studies for p in parts_of(each, matrices, work, None, measure)]
        # Of the parts for different kinds of GPU, only one runs.
        runs = [part for part in parts if host.GPU_KINDS[0] in (part.gpu_kinds or host.GPU_KINDS)]
        left_s = sum(forecasts := expected_seconds(runs))
        for part in parts:
            if part in runs:
                line = f"[suite] {part.operation}; on two cores, {in_words(left_s)} would be left"
                steps.append(f"echo {shlex.quote(line)} >&2")
                left_s -= forecasts[runs.index(part)]
            steps.append(packer.sweeping(part))
        script = (SCRIPTS / "suite.sh").read_text()
        archive.add({"run.sh": os.fsencode(script.replace("# STEPS", "\n".join(steps)))})
    return archive.top


class _Packer:
    """Adds what a step needs to the archive, and returns the step as a line of the script."""

    def __init__(self, archive: Archive, matrices: dict[str, Path]) -> None:
        self._archive = archive
        self._places = {(file, ""): f"matrices/{file.name}" for file in matrices.values()}
        self._designs: set[Path] = set()

    def generating(self, suite: Suite, name: str) -> str:
        def with_its_file(word: str) -> str:
            flag, value = re.split(r"(?<==)", word, maxsplit=1) if "=" in word else ("", word)
            file = suite.file.parent / value
            return flag + self._carried(file) if file.is_file() else word

        words = map(with_its_file, generator_flags(suite, name))
        return _step([f"{_HERE}/bin/csr_gen", *words, f"--out={_HERE}/matrices/{name}.npz"])

    def sweeping(self, part: Part) -> str:
        folder = f"designs/{part.folder.name}"
        for design in sorted(set(part.designs) - self._designs):
            self._archive.add(design_parcel(design), folder)
        self._designs.update(part.designs)
        problem = dataclasses.replace(
            part.problem,
            inputs=list(map(self._carried, listed(part.problem.inputs))),
            cases=[self._carried(case, is_case=True) for case in listed(part.problem.cases)],
            operands={n: self._carried(file, n) for n, file in part.problem.operands.items()},
        )
        out = f"{_HERE}/results/parts/{part.folder.name}"
        words = [f"{_HERE}/bin/clsweep-host", "run", f"--out={out}"]
        words += [f"--for-gpu-kind={kind}" for kind in part.gpu_kinds]
        words += [f"{_HERE}/{folder}/{design.name}" for design in part.designs]
        return _step([*words, *problem.flags(), *part.measure.flags_elsewhere()]) + ' "$@"'

    def _carried(self, given: StrPath, operand: str = "", is_case: bool = False) -> str:
        path = Path(given).absolute()
        if (path, operand) not in self._places:
            place = self._places[path, operand] = f"files/{len(self._places)}/{path.name}"
            if is_case:
                self._archive.add(folder_parcel(path), place)
            else:
                self._add_matrices(path, place, operand)
        return f"{_HERE}/{self._places[path, operand]}"

    def _add_matrices(self, path: Path, place: str, operand: str) -> None:
        """The other machine has no Python, so a file that needs it is converted under its name."""
        if path.is_dir():
            for entry in sorted(path.glob("[!.]*")):  # The host reads no hidden file.
                if not (entry.is_symlink() and entry.is_dir()):
                    self._add_matrices(entry, f"{place}/{entry.name}", operand)
        elif bindings.call("needs_importer", path):
            with tempfile.TemporaryDirectory() as folder:
                converted = Path(folder, "operand.npy" if operand else "matrix.npz")
                host.convert(path, converted, "--variable", operand)
                self._archive.add({place: converted})
        else:
            self._archive.add({place: path})


def _step(words: Iterable[str]) -> str:
    def quoted(word: str) -> str:
        return '"$here"'.join(shlex.quote(piece) if piece else "" for piece in word.split(_HERE))

    return " \\\n  ".join(["step", *map(quoted, words)])
