# SPDX-License-Identifier: BSD-3-Clause
"""The files that travel together, each set under the hash of its contents."""

import functools
import io
import os
import tarfile
import time
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import xxhash

from clsweep.running.folder import portable_files, stated
from clsweep.spec.options import Problem
from clsweep.support import host
from clsweep.support.columns import Row
from clsweep.support.errors import RefusalError

# A parcel has files by their relative names. Bytes stand for a script.
Parcel = Mapping[str, Path | bytes]


def hash_of(parcel: Parcel) -> str:
    hashes = sorted((name, _hash_of_file(source)) for name, source in parcel.items())
    return xxhash.xxh3_128_hexdigest(ascii(hashes).encode())


def _hash_of_file(source: Path | bytes) -> str:
    if isinstance(source, bytes):
        return xxhash.xxh3_128_hexdigest(source)
    state = source.stat()
    return _hash_of_contents(source, state.st_ino, state.st_size, state.st_ctime_ns)


@functools.cache
def _hash_of_contents(file: Path, *_state: int) -> str:
    digest = xxhash.xxh3_128()
    with file.open("rb") as stream:
        while block := stream.read(1 << 20):
            digest.update(block)
    return digest.hexdigest()


def within(folder: str, parcel: Parcel) -> dict[str, Path | bytes]:
    return {f"{folder}/{name}": source for name, source in parcel.items()}


def design_parcel(design: Path) -> Parcel:
    return within(design.name, {str(f.relative_to(design)): f for f in portable_files(design)})


def folder_parcel(folder: Path) -> Parcel:
    return {str(f.relative_to(folder)): f for f in sorted(folder.rglob("*")) if f.is_file()}


@dataclass
class Input:
    """An input travels as its cases, so the other machine needs no reader of any format."""

    origin: Row  # The `name` and the `recipe` that its records should have.
    cases: list[Parcel] = field(default_factory=list)  # A case is named for its precision.


def inputs_for(
    designs: Sequence[Path], problem: Problem
) -> tuple[dict[str, Input], dict[str, str]]:
    """Gives the inputs by their labels, and the reason for each that is refused."""
    if len(operations := stated(designs, "operation")) > 1:
        raise RefusalError(f"found designs of {' and '.join(operations)}, expected one operation")
    inputs: dict[str, Input] = {}
    refusals = {}
    for precision in stated(designs, "precision"):
        for case in host.structures(operations[0], precision, problem.flags()):
            if "refusal" in case:
                refusals[case["input"]] = case["refusal"]
                continue
            if not (folder := Path(case["folder"])).is_dir():
                raise RefusalError(
                    "the cases do not fit the cache together; raise CLSWEEP_CACHE_GB"
                )
            origin = {"name": case["name"], "recipe": case["recipe"]}
            carried = inputs.setdefault(case["input"], Input(origin))
            carried.cases.append(within(precision, folder_parcel(folder)))
    return inputs, refusals


def all_inputs_for(designs: Sequence[Path], problem: Problem) -> dict[str, Input]:
    """Raises the first refusal."""
    inputs, refusals = inputs_for(designs, problem)
    if refusals:
        raise RefusalError(next(iter(refusals.values())))
    return inputs


Entry = tuple[tarfile.TarInfo, Path | bytes]


def entries_of(parcel: Parcel) -> list[Entry]:
    """An entry names no owner, since an archive may be passed on."""
    entries = []
    for name, source in parcel.items():
        entry = tarfile.TarInfo(name)
        entry.size = len(source) if isinstance(source, bytes) else source.stat().st_size
        entry.mode = 0o755 if isinstance(source, bytes) or os.access(source, os.X_OK) else 0o644
        entry.mtime = int(time.time())
        entries.append((entry, source))
    return entries


def pack(entries: Iterable[Entry], tar: tarfile.TarFile) -> None:
    for entry, source in entries:
        with io.BytesIO(source) if isinstance(source, bytes) else source.open("rb") as stream:
            tar.addfile(entry, stream)
