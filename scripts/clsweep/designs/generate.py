# SPDX-License-Identifier: BSD-3-Clause
"""Renders points of a space into design folders."""

import contextlib
import hashlib
import sys
from collections.abc import Sequence
from pathlib import Path

from clsweep.designs.point import Point
from clsweep.designs.render import Renderer
from clsweep.spec.operation import Operation
from clsweep.support.errors import RefusalError
from clsweep.support.files import locked, read_json, write_atomically

# The hashes of the files as they were generated, by which a user's edits are recognized.
_STAMP = ".generated"


def generate(
    operation: Operation, points: Sequence[Point], out: Path, overwrite: bool
) -> list[Path]:
    """Writes out/designs/NAME for each point. An edited design stays, unless `overwrite`."""
    renderer = Renderer(operation)
    designs = {
        _folder_for(operation, out / "designs" / point.name): {
            "kernel.cl": renderer.kernel(point),
            "design.json": renderer.description(point),
        }
        for point in points
    }
    with locked(out):
        for folder, texts in designs.items():
            _write_design(folder, {name: text.encode() for name, text in texts.items()}, overwrite)
    return list(designs)


def _folder_for(operation: Operation, usual: Path) -> Path:
    """Where another operation's design has the usual name, this one's gets a prefix."""
    with contextlib.suppress(RefusalError):
        if read_json(usual / "design.json").get("operation", operation.name) != operation.name:
            return usual.with_name(f"{operation.folder_name}-{usual.name}")
    return usual


def _write_design(folder: Path, files: dict[str, bytes], overwrite: bool) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    found = {
        name: (folder / name).read_bytes() for name in [*files, _STAMP] if (folder / name).exists()
    }
    stamp = found.pop(_STAMP, b"")
    edited = [
        name for name, data in found.items() if data != files[name] and _hash(data) not in stamp
    ]
    for name in edited:
        if overwrite:
            write_atomically(folder / f"{name}.edited", found[name])
            print(f"{folder / name} is replaced; your version is {name}.edited", file=sys.stderr)
        else:
            print(
                f"{folder / name} was edited and is kept; --overwrite replaces it", file=sys.stderr
            )
    if found != files and (overwrite or not edited):
        for name, data in files.items():
            write_atomically(folder / name, data)
    if (overwrite or not edited) and stamp != (new_stamp := b"".join(map(_hash, files.values()))):
        write_atomically(folder / _STAMP, new_stamp)


def _hash(data: bytes) -> bytes:
    return hashlib.sha256(data).hexdigest().encode() + b"\n"
