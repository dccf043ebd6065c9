# SPDX-License-Identifier: BSD-3-Clause
"""The designs that a SciPy operator may run on, the likeliest to be fast first."""

import functools
import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from clsweep.analysis.pick import History, Task, loaded
from clsweep.analysis.results import Results
from clsweep.calling.defaults import built_in, points_for, written
from clsweep.calling.handle import refuse_folder_of_designs
from clsweep.calling.pattern import Pattern
from clsweep.spec.options import StrPath
from clsweep.spec.targets import FPGA_TARGETS, REAL_BYTES
from clsweep.support import host
from clsweep.support.errors import RefusalError
from clsweep.support.files import read_json
from clsweep.support.library import check, library, parsed

Sweeps = StrPath | Results | Sequence[StrPath | Results]

_MOST_PICKS = 3
_PLAINEST = {"BLOCKDIM": [64], "UNROLL_F": [1], "VECT_WIDTH": [1]}


class Choices:
    """Holds the sweeps' best designs by absolute paths, which outlive a change of directory."""

    def __init__(self, pattern: Pattern, sweeps: Sweeps | None, device: host.Device) -> None:
        self._picks: dict[str, list[Path]] = {}
        # This is design.json of the likeliest design in any precision.
        self._best: dict[str, Any] = {}
        folder = Path(sweeps) if isinstance(sweeps, str | os.PathLike) else None
        if folder and not (folder / "records").exists():
            refuse_folder_of_designs(folder)
        if folder and (folder / "design.json").exists():
            self._take_design(folder)
        elif sweeps is not None:
            self._pick_from(sweeps, Task(pattern.sizes, _features_of(pattern)), device)
        elif device.target in FPGA_TARGETS:
            raise RefusalError("found no results, expected a sweep of synthesized designs")

    def _take_design(self, folder: Path) -> None:
        self._best = read_json(folder / "design.json")
        operation, precision = self._best.get("operation"), self._best.get("precision")
        if operation != "spmv" or precision not in tuple(REAL_BYTES):
            raise RefusalError(f"{folder}: found a design of {operation}, expected one of spmv")
        self._picks[str(precision)] = [folder.absolute()]

    def _pick_from(self, sweeps: Sweeps, task: Task, device: host.Device) -> None:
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
        wanted: list[tuple[str, tuple[str, ...], dict[str, list[Any]]]] = []
        variant = self._best.get("variant", "")
        if precision not in self._picks and variant in built_in("spmv")[0].variants:
            knobs = {name: [value] for name, value in self._best.get("knobs", {}).items()}
            width = knobs.get("VECT_WIDTH", [1])[0]
            as_many_bytes = width * REAL_BYTES[self._best["precision"]] // REAL_BYTES[precision]
            for lanes in (as_many_bytes, width):
                wanted.append(("full", (variant,), knobs | {"VECT_WIDTH": [lanes]}))
        for request in [*wanted, ("single", (), {}), ("quick", ("csr",), _PLAINEST)]:
            for point in points_for("spmv", precision, device, *request):
                yield written("spmv", point, scratch)


def designs_for_blocks(
    precision: str, device: host.Device, width: int, scratch: Path
) -> Iterator[Path]:
    """Yields the default designs of spmm for a block of so many vectors."""
    points_in = functools.partial(points_for, "spmm", precision, device, sizes={"n": width})
    for point in points_in("single") + points_in("quick", ("plain",), _PLAINEST):
        yield written("spmm", point, scratch)


def _features_of(pattern: Pattern) -> dict[str, float]:
    ffi, functions = library()
    starts, columns = (ffi.from_buffer("int32_t[]", pattern.structure[n]) for n in ("Ap", "Aj"))
    text = ffi.new("const char**")
    check(functions.clsweep_features(*pattern.shape, starts, columns, text))
    return parsed(text[0])
