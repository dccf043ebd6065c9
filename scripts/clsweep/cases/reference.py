# SPDX-License-Identifier: BSD-3-Clause
"""Expected outputs that one design computes, for a kernel that has no reference of its own."""

import dataclasses
import tempfile
from collections.abc import Callable, Mapping
from pathlib import Path

import numpy as np

from clsweep.cases.case_files import CaseFiles
from clsweep.cases.case_script import Array, Case, FromReference, Given
from clsweep.cases.storage import Storage
from clsweep.support.errors import RefusalError

# Runs the design on the case in one folder, saves its outputs in another, and returns its name.
RunReference = Callable[[Path, Path], str]

_USUAL_ROUNDINGS = 256


def with_reference(
    operation: str, storage: Storage, given: Given, case: Case, run: RunReference
) -> tuple[Case, str]:
    """The case with the design's outputs where the script asks for them, and the design's name."""
    wanted = {name: each for name, each in case.outputs.items() if isinstance(each, FromReference)}
    if not wanted:
        return case, ""

    def outputs_against(expected: Mapping[str, Array]) -> tuple[dict[str, Array], str]:
        trial = _completed(case, expected, dict.fromkeys(wanted, 0))
        with tempfile.TemporaryDirectory() as folder:
            CaseFiles(operation, storage, given, trial).write(Path(folder, "case"))
            design = run(Path(folder, "case"), Path(folder, "saved"))
            return {name: _loaded(Path(folder, "saved", f"{name}.npy")) for name in wanted}, design

    # The host never poisons an element with what is expected there. So an element that the design
    # leaves alone comes out differently in the second run.
    first, design = outputs_against({n: np.zeros(each.shape, int) for n, each in wanted.items()})
    second, _ = outputs_against(first)
    outputs, bounds = {}, {}
    for name, values in first.items():
        is_real = values.dtype.kind == "f"
        unsteady = np.isnan(values) & ~np.isnan(second[name]) if is_real else values != second[name]
        if unsteady.size and unsteady.all():
            raise RefusalError(
                f"the reference design {design} sets no element of {name}; if it adds to what is "
                "there, make that an operand too, or zero it with a `fill` step"
            )
        if unsteady.any():
            storage.warnings.append(
                f"warning: the reference design {design} leaves {unsteady.sum():,} of the "
                f"{unsteady.size:,} elements of {name} unset or unsteady; they are not compared"
            )
        outputs[name] = np.ma.masked_array(values, unsteady)
        bounds[name] = _bound_around(values, wanted[name].tolerance, given) if is_real else 0
    return _completed(case, outputs, {**bounds, **case.bounds}), design


def _loaded(file: Path) -> Array:
    """Poison is a signalling NaN, of which NumPy would warn at every use."""
    values = np.load(file)
    if values.dtype.kind == "f":
        values[np.isnan(values)] = np.nan
    return values


def _completed(case: Case, outputs: Mapping[str, Array], bounds: Mapping[str, Array]) -> Case:
    return dataclasses.replace(
        case, outputs={**case.outputs, **outputs}, bounds={**case.bounds, **bounds}
    )


def _bound_around(values: Array, tolerance: float | None, given: Given) -> Array:
    """An element near zero may be a difference of large terms, so the mean magnitude counts too."""
    if tolerance is None:
        kind = {2: "half", 4: "float", 8: "double"}[values.itemsize]
        tolerance = given.rounding(4 if kind == "half" else _USUAL_ROUNDINGS, kind)
    finite = np.isfinite(values)
    magnitudes = np.where(finite, np.abs(values, dtype=np.float64), 0)
    return tolerance * (magnitudes + magnitudes.sum() / max(finite.sum(), 1))
