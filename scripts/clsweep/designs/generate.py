# SPDX-License-Identifier: BSD-3-Clause
"""Renders points of a space into design folders."""

import contextlib
import hashlib
import itertools
import os
import sys
from collections.abc import Iterable
from pathlib import Path

from clsweep.designs.point import Point
from clsweep.designs.render import Renderer
from clsweep.designs.twins import Twins
from clsweep.spec.operation import Operation, Variant
from clsweep.support.errors import RefusalError
from clsweep.support.files import locked, read_json, write_atomically

# The hashes of the files as they were generated, by which a user's edits are recognized. A design
# of a user's operation also has the hashes of `origin_mark` and `inputs_mark` there.
STAMP = ".generated"
# The host neither runs nor ranks a design whose folder has a file of this name.
OUTDATED = "outdated"


class Generator:
    def __init__(self, operation: Operation) -> None:
        self._operation = operation
        self._renderer = Renderer(operation)
        self._twins = Twins()

    def write(self, points: Iterable[Point], out: Path, overwrite: bool) -> list[Path]:
        """Writes out/designs/NAME for each point. An edited design stays, unless `overwrite`."""
        designs, marks = {}, {}
        for point in points:
            folder = _folder_for(self._operation, out / "designs" / point.name)
            designs[folder] = {
                "kernel.cl": self._kernel(point).encode(),
                "design.json": self._renderer.description(point).encode(),
            }
            marks[folder] = b"" if point.variant.is_built_in else origin_mark(self._operation, out)
            if marks[folder] and point.specialization and point.specialization.tables:
                marks[folder] += inputs_mark(self._operation, point.variant)
        self.warn_of_twins()
        with locked(out):
            for folder, files in designs.items():
                _write_design(folder, files, marks[folder], overwrite)
        return list(designs)

    def warn_of_twins(self, unwritten: Iterable[Point] = ()) -> None:
        """Among these designs and all earlier ones."""
        for point in (each for each in unwritten if not each.variant.is_built_in):
            self._kernel(point)
        for warning in self._twins.new_warnings():
            print(warning, file=sys.stderr)

    def _kernel(self, point: Point) -> str:
        kernel = self._renderer.kernel(point)
        if not point.variant.is_built_in:  # A test holds those to it.
            self._twins.add(point, kernel)
        return kernel


def _folder_for(operation: Operation, usual: Path) -> Path:
    """Where another operation's design has the usual name, this one's gets a prefix."""
    with contextlib.suppress(RefusalError):
        if read_json(usual / "design.json").get("operation", operation.name) != operation.name:
            return usual.with_name(f"{operation.folder_name}-{usual.name}")
    return usual


def _write_design(folder: Path, files: dict[str, bytes], marks: bytes, overwrite: bool) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    found = {
        name: (folder / name).read_bytes() for name in [*files, STAMP] if (folder / name).exists()
    }
    stamp = found.pop(STAMP, b"")
    edited = [
        name for name, data in found.items() if data != files[name] and _hash(data) not in stamp
    ]
    for name in edited:
        if overwrite:
            names = (
                f"{name}.edited{number if number > 1 else ''}" for number in itertools.count(1)
            )
            kept = next(each for each in names if not (folder / each).exists())
            write_atomically(folder / kept, found[name])
            print(f"{folder / name} is replaced; your version is {kept}", file=sys.stderr)
        else:
            print(
                f"{folder / name} was edited and is kept; --overwrite replaces it", file=sys.stderr
            )
    if edited and not overwrite:
        return
    (folder / OUTDATED).unlink(missing_ok=True)
    if found != files:
        for name, data in files.items():
            write_atomically(folder / name, data)
    if stamp != (new_stamp := b"".join(map(_hash, files.values())) + marks):
        write_atomically(folder / STAMP, new_stamp)


def origin_mark(operation: Operation, out: Path) -> bytes:
    """Tells which folder's operation a design came from, since two may have one name."""
    return _hash(os.fsencode(os.path.relpath(operation.folder.resolve(), out.resolve())))


def inputs_mark(operation: Operation, variant: Variant) -> bytes:
    """Changes with the variant's entry and the sources beside it, but not with its spaces."""
    entry = {k: v for k, v in variant.origin.entries.items() if k not in ("knobs", "spaces")}
    files = {operation.folder / variant.template, *operation.folder.glob("*.j2")}
    files |= {*operation.folder.glob("*.h"), *operation.folder.glob("*.cl")}
    texts = (file.read_bytes() for file in sorted(files) if file.is_file())
    return _hash(b"\0".join([repr(entry).encode(), *texts]))


def unedited_designs(out: Path) -> dict[Path, dict[str, bytes]]:
    """The files of each design that is as it was generated."""
    designs = {}
    for stamp in sorted(out.glob(f"designs/*/{STAMP}")):
        with contextlib.suppress(OSError):
            files = {
                name: stamp.with_name(name).read_bytes() for name in ("kernel.cl", "design.json")
            }
            if all(_hash(data) in stamp.read_bytes() for data in files.values()):
                designs[stamp.parent] = files
    return designs


def _hash(data: bytes) -> bytes:
    return hashlib.sha256(data).hexdigest().encode() + b"\n"
