# SPDX-License-Identifier: BSD-3-Clause
"""Renders points of a space into design folders."""

import contextlib
import functools
import hashlib
import itertools
import os
from collections.abc import Iterable
from pathlib import Path

from clsweep.designs.point import Point
from clsweep.designs.render import Renderer
from clsweep.designs.twins import Twins
from clsweep.spec.operation import Operation
from clsweep.spec.targets import HLS_SOURCE, OPENCL_SOURCE
from clsweep.spec.variant import Variant
from clsweep.support.errors import RefusalError, say
from clsweep.support.files import locked, read_json, write_atomically
from clsweep.support.resources import KERNELS

# This file has the hashes of a design's files as they were generated, which reveal a user's edits.
# For a user's operation it also has `origin_mark`, `inputs_mark` and `renderer_mark`.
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
        designs, marks = {}, dict[str, bytes]()
        for point in points:
            variant = point.variant
            folder = _folder_for(self._operation, out / "designs" / point.name)
            files = {
                variant.source_file: self._kernel(point).encode(),
                "design.json": self._renderer.description(point).encode(),
            }
            if variant.name not in marks:
                marks[variant.name] = b"" if variant.is_built_in else self._marks_of(variant, out)
            designs[folder] = (files, marks[variant.name])
        self.warn_of_twins()
        with locked(out):
            for folder, (files, mark) in designs.items():
                _write_design(folder, files, mark, overwrite)
        return list(designs)

    def _marks_of(self, variant: Variant, out: Path) -> bytes:
        operation = self._operation
        return origin_mark(operation, out) + inputs_mark(operation, variant) + renderer_mark()

    def warn_of_twins(self, unwritten: Iterable[Point] = ()) -> None:
        """Looks for twins among these designs and all designs that were written before."""
        for point in (each for each in unwritten if not each.variant.is_built_in):
            self._kernel(point)
        say(*self._twins.new_warnings())

    def _kernel(self, point: Point) -> str:
        kernel = self._renderer.kernel(point)
        if not point.variant.is_built_in:  # A test checks that built-in variants have no twins.
            self._twins.add(point, kernel)
        return kernel


def _folder_for(operation: Operation, usual: Path) -> Path:
    """Adds a prefix if another operation's design already has the usual name."""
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
            names = (f"{name}.edited{n if n > 1 else ''}" for n in itertools.count(1))
            kept = next(each for each in names if not (folder / each).exists())
            write_atomically(folder / kept, found[name])
            say(f"{folder / name} is replaced; your version is {kept}")
        else:
            say(f"{folder / name} was edited and is kept; --overwrite replaces it")
    if edited and not overwrite:
        return
    (folder / OUTDATED).unlink(missing_ok=True)
    if found != files:
        for name, data in files.items():
            write_atomically(folder / name, data)
    if stamp != (new_stamp := b"".join(map(_hash, files.values())) + marks):
        write_atomically(folder / STAMP, new_stamp)


def origin_mark(operation: Operation, out: Path) -> bytes:
    """Marks the operation's folder, since two operations may have one name."""
    return _hash(os.fsencode(os.path.relpath(operation.folder.resolve(), out.resolve())))


def inputs_mark(operation: Operation, variant: Variant) -> bytes:
    """The mark changes with the variant's entry and its sources, but not with its spaces."""
    entry = {k: v for k, v in variant.origin.entries.items() if k not in ("knobs", "spaces")}
    files = {operation.folder / name for name in (variant.template, *variant.sources)}
    files |= {
        file for kind in ("*.j2", "*.h", "*.hpp", "*.cl") for file in operation.folder.glob(kind)
    }
    texts = (file.read_bytes() for file in sorted(files) if file.is_file())
    return _hash(b"\0".join([repr(entry).encode(), *texts]))


@functools.cache
def renderer_mark() -> bytes:
    """The mark changes with clsweep's own part in a user's design, as after an upgrade."""
    files = [*KERNELS.glob("*/*.j2"), *KERNELS.glob("*/*.toml"), *KERNELS.glob("*/*.json")]
    files += Path(__file__).parent.glob("*.py")
    return _hash(b"\0".join(file.read_bytes() for file in sorted(files)))


def source_of(design: Path) -> Path:
    is_hls = read_json(design / "design.json").get("source") == HLS_SOURCE
    return design / (HLS_SOURCE if is_hls else OPENCL_SOURCE)


def unedited_designs(out: Path) -> dict[Path, dict[str, bytes]]:
    """Returns the files of each design that is still as it was generated."""
    designs = {}
    for stamp in sorted(out.glob(f"designs/*/{STAMP}")):
        with contextlib.suppress(OSError, RefusalError):
            names = (source_of(stamp.parent).name, "design.json")
            files = {name: stamp.with_name(name).read_bytes() for name in names}
            if all(_hash(data) in stamp.read_bytes() for data in files.values()):
                designs[stamp.parent] = files
    return designs


def _hash(data: bytes) -> bytes:
    return hashlib.sha256(data).hexdigest().encode() + b"\n"
