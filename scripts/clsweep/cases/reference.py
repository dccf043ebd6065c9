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

# This function runs the design on a case, saves the outputs, and returns the design's name.
RunReference = Callable[[Path, Path], str]

_USUAL_ROUNDINGS = 256
_STARTS = (85, 42)  # Every element type can hold these values.


def with_reference(
    operation: str, storage: Storage, given: Given, case: Case, run: RunReference
) -> tuple[Case, str]:
    """Returns the case with the reference design's outputs filled in, and that design's name."""
    wanted = {name: each for name, each in case.outputs.items() if isinstance(each, FromReference)}
    if not wanted:
        return case, ""

    def outputs_from(start: float) -> tuple[dict[str, Array], str]:
        """An element that the design leaves alone, or adds to, depends on the start."""
        zeros = {name: np.zeros(each.shape) for name, each in wanted.items()}
        starts = {name: each + start for name, each in zeros.items() if name not in given.operands}
        trial = _completed(case, zeros, dict.fromkeys(wanted, 0))
        trial = dataclasses.replace(trial, operands={**starts, **case.operands})
        with tempfile.TemporaryDirectory() as folder:
            CaseFiles(operation, storage, given, trial).write(Path(folder, "case"))
            design = run(Path(folder, "case"), Path(folder, "saved"))
            return {name: _loaded(Path(folder, "saved", f"{name}.npy")) for name in wanted}, design

    (first, design), (second, _) = map(outputs_from, _STARTS)
    operands, outputs, bounds = {**given.operands, **case.operands}, {}, {}
    for name, values in first.items():
        is_real = values.dtype.kind == "f"
        bounds[name] = _bound_around(values, wanted[name].tolerance, given) if is_real else 0
        steady = values == second[name]
        if is_real:
            steady = np.isclose(values, second[name], 0, bounds[name], equal_nan=True)
            steady &= (values != _STARTS[0]) | (second[name] != _STARTS[1])
        storage.warnings += _doubts_about(name, values, steady, f"the reference design {design}")
        if (
            values.size
            and name in operands
            and np.array_equal(values.ravel(), np.ravel(operands[name]))
        ):
            unchanged = (
                f"the reference design {design} leaves {name} as it was, so it checks little"
            )
            storage.warnings.append(f"warning: {unchanged}")
        outputs[name] = np.ma.masked_array(values, ~steady)
    return _completed(case, outputs, {**bounds, **case.bounds}), design


def _doubts_about(name: str, values: Array, steady: Array, design: str) -> list[str]:
    """Refuses an output by which no design could be told from another."""
    if values.size and not steady.any():
        raise RefusalError(
            f"{design} sets no element of {name}; if it adds to what is there, make that an "
            "operand too, or zero it with a `fill` step"
        )
    if values.size and np.isnan(values[steady]).all():
        raise RefusalError(
            f"{design} gives only NaN in {name}; does it read past an operand's end?"
        )
    counts = {
        "unset or unsteady; they are not compared": (~steady).sum(),
        "as NaN, which every design must then give too": np.isnan(values[steady]).sum(),
    }
    return [
        f"warning: {design} leaves {count:,} of the {values.size:,} elements of {name} {how}"
        for how, count in counts.items()
        if count
    ]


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
    """An element near zero may be a difference of large terms, so a typical magnitude counts."""
    if tolerance is None:
        kind = {2: "half", 4: "float", 8: "double"}[values.itemsize]
        tolerance = given.rounding(4 if kind == "half" else _USUAL_ROUNDINGS, kind)
    magnitudes = np.where(np.isfinite(values), np.abs(values, dtype=np.float64), 0)
    # A marker such as FLT_MAX counts once, however many elements hold it.
    distinct = np.unique(magnitudes[magnitudes > 0])
    typical = distinct[(len(distinct) - 1) // 2] if len(distinct) else 0
    return tolerance * (magnitudes + typical)
