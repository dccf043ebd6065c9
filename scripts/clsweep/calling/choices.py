# SPDX-License-Identifier: BSD-3-Clause
"""The designs that a SciPy operator may run on, the likeliest to be fast first."""

import functools
import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from clsweep.analysis.pick import History, Task, loaded
from clsweep.analysis.results import Results
from clsweep.calling.pattern import Pattern
from clsweep.designs.generate import Generator
from clsweep.designs.request import SpaceRequest
from clsweep.designs.space import points_of
from clsweep.spec.operation import (
    FPGA_TARGETS,
    REAL_BYTES,
    Operation,
    load_operation,
)
from clsweep.spec.options import StrPath
from clsweep.support import host
from clsweep.support.errors import RefusalError
from clsweep.support.files import read_json
from clsweep.support.library import check, library, parsed
from clsweep.support.resources import built_in_operations

Sweeps = StrPath | Results | Sequence[StrPath | Results]

_MOST_PICKS = 3


class Choices:
    """Holds the sweeps' best designs by absolute paths, which outlive a change of directory."""

    def __init__(self, pattern: Pattern, sweeps: Sweeps | None, device: host.Device) -> None:
        self._picks: dict[str, list[Path]] = {}
        # This is design.json of the likeliest design in any precision.
        self._best: dict[str, Any] = {}
        if sweeps is None:
            if device.target in FPGA_TARGETS:
                raise RefusalError("found no results, expected a sweep of synthesized designs")
            return
        task = Task(pattern.sizes, _features_of(pattern))
        listed = [sweeps] if isinstance(sweeps, str | os.PathLike | Results) else sweeps
        results, refusals = list(map(loaded, listed)), []
        for precision in REAL_BYTES:
            try:
                likeliest = History(results, "spmv", precision, device).pick(task).likeliest
            except RefusalError as error:
                refusals.append(error)
                continue
            self._picks[precision] = [each.folder.absolute() for each in likeliest[:_MOST_PICKS]]
            self._best = read_json(likeliest[0].folder / "design.json")
        if not self._picks:
            raise refusals[-1]

    def designs(self, precision: str, device: host.Device, scratch: Path) -> Iterator[Path]:
        """Yields the sweeps' designs, or their best variant in this precision; then defaults."""
        yield from self._picks.get(precision, ())
        if device.target in FPGA_TARGETS:
            return
        spmv, generator = _spmv()
        wanted: list[tuple[str, tuple[str, ...], dict[str, list[Any]]]] = []
        if precision not in self._picks and self._best.get("variant") in spmv.variants:
            knobs = {name: [value] for name, value in self._best.get("knobs", {}).items()}
            width = knobs.get("VECT_WIDTH", [1])[0]
            as_many_bytes = width * REAL_BYTES[self._best["precision"]] // REAL_BYTES[precision]
            for lanes in (as_many_bytes, width):
                wanted.append(("full", (self._best["variant"],), knobs | {"VECT_WIDTH": [lanes]}))
        plainest = {"BLOCKDIM": [64], "UNROLL_F": [1], "VECT_WIDTH": [1]}
        for space, variants, knobs in [*wanted, ("single", (), {}), ("quick", ("csr",), plainest)]:
            request = SpaceRequest(
                space,
                device.target,
                variants,
                (precision,),
                knobs,
                device,
                gpu_kind=device.gpu_kind,
            )
            try:
                points = points_of(spmv, request, quietly=True)
            except RefusalError:
                continue  # Those knobs make no design in this precision, or on this device.
            for point in points:
                yield from generator.write([point], scratch, overwrite=False)


@functools.cache
def _spmv() -> tuple[Operation, Generator]:
    """Compiling the templates takes longer than laying out a small matrix."""
    operation = load_operation(str(built_in_operations()["spmv"]))
    return operation, Generator(operation)


def _features_of(pattern: Pattern) -> dict[str, float]:
    ffi, functions = library()
    starts, columns = (ffi.from_buffer("int32_t[]", pattern.structure[n]) for n in ("Ap", "Aj"))
    text = ffi.new("const char**")
    check(functions.clsweep_features(*pattern.shape, starts, columns, text))
    return parsed(text[0])
