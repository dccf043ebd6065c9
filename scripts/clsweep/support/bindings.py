# SPDX-License-Identifier: BSD-3-Clause
"""Calls the functions of host/bindings, so that no rule has to be written twice."""

import ctypes
import functools
import gc
import os
import sys
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec

from clsweep.support.columns import Row
from clsweep.support.errors import RefusalError
from clsweep.support.resources import installed


@dataclass(frozen=True)
class Input:
    """An input is one file, or generated data, at one combination of sizes."""

    name: str
    file: Path | None
    sizes: dict[str, int]


@functools.cache
def _entry_point() -> Any:
    """PyDLL keeps the interpreter's lock, so the host's functions run one at a time."""
    function = ctypes.PyDLL(str(installed("lib", "libclsweep_host.so"))).clsweep_call_host
    function.restype = ctypes.c_void_p
    return function


def _plain(value: Any) -> object:
    """Turns a path or one of NumPy's numbers into what MessagePack has."""
    return os.fsencode(value) if isinstance(value, os.PathLike) else value.item()


def _unpacked(_code: int, packed: memoryview) -> object:
    """Undoes pack() of host/model/json.hpp."""
    return msgspec.msgpack.decode(packed)


def call(name: str, *arguments: object) -> Any:
    try:
        packed = msgspec.msgpack.encode(arguments, enc_hook=_plain)
    except OverflowError as error:
        raise RefusalError("found an integer beyond 64 bits") from error
    size, is_refusal = ctypes.c_size_t(len(packed)), ctypes.c_bool()
    sys.stderr.flush()  # The host prints its notes itself.
    start = _entry_point()(name.encode(), packed, ctypes.byref(size), ctypes.byref(is_refusal))
    answer = memoryview((ctypes.c_char * size.value).from_address(start))
    if is_refusal:
        raise RefusalError(os.fsdecode(answer.tobytes()))
    return msgspec.msgpack.decode(answer, ext_hook=_unpacked)


def _encoded(texts: Iterable[str]) -> list[bytes]:
    return list(map(os.fsencode, texts))


def designs_in(*folders: Path, shard: str | None = None) -> list[Path]:
    """Each folder is a design, or holds designs."""
    return [Path(os.fsdecode(name)) for name in call("designs", folders, shard)]


def describe(design: Path) -> dict[str, Any]:
    """Gives the design's hashes and what a vendor's compiler needs, or {} for a bad design."""
    try:
        return dict(call("describe", design))
    except RefusalError:
        return {}


def axes_and_operands(
    sizes: Sequence[str], operands: Sequence[str]
) -> tuple[dict[str, list[int]], dict[str, str]]:
    """Reads the texts of --size and --operand."""
    axes, files = call("axes_and_operands", _encoded(sizes), _encoded(operands))
    return (
        {os.fsdecode(names): values for names, values in axes},
        {os.fsdecode(name): os.fsdecode(file) for name, file in files},
    )


def inputs_of(
    sizes: Sequence[str], operands: Sequence[str], files: Sequence[str], seed: int | None
) -> list[Input]:
    texts = map(_encoded, (sizes, operands, files))
    return [
        Input(os.fsdecode(name), Path(os.fsdecode(file)) if file else None, own_sizes)
        for name, file, own_sizes in call("inputs", *texts, None if seed is None else str(seed))
    ]


def format_csv(columns: Sequence[str], rows: Iterable[Row]) -> str:
    def cell(value: object) -> object:
        if isinstance(value, int) and abs(value) >= 2**63:  # MessagePack has no such integer.
            return float(value)
        return value.encode(errors="replace").decode() if isinstance(value, str) else value

    cells = [{cell(name): cell(row.get(name)) for name in columns} for row in rows]
    return str(call("csv", list(map(cell, columns)), cells))


def cached_case(key: str) -> tuple[Path, str] | None:
    """Gives the folder of a case that was kept, and its note."""
    found = call("cached_case", key)
    return (Path(os.fsdecode(found[0])), found[1]) if found else None


def rows(folder: Path) -> tuple[list[str], list[Row]]:
    """Gives the columns of results.csv, and its rows with all that their records hold."""
    was_collecting = gc.isenabled()
    gc.disable()  # Rows have no cycles, and the collector would walk them again and again.
    try:
        columns, *found = call("rows", folder)
    finally:
        if was_collecting:
            gc.enable()
    return columns, found
