# SPDX-License-Identifier: BSD-3-Clause
"""Writes a script's case in the host's format. Any error here counts as the script's fault."""

import json
import math
import re
from pathlib import Path

import numpy as np

from clsweep.cases.case_script import Array, Case, Given, dtype_of
from clsweep.cases.storage import Storage
from clsweep.spec.knobs import NAME


class CaseFiles:
    def __init__(
        self, operation: str, storage: Storage, given: Given, case: Case, reference: str = ""
    ) -> None:
        """`reference` names the design that computed the expected values, if a design did."""
        if not case.outputs:
            raise ValueError("found no outputs, expected at least one")
        self._storage = storage
        operands = _operands_of(given, case)
        for name in [*operands, *case.outputs, *given.sizes]:
            if not re.fullmatch(NAME, name):
                raise ValueError(f"found the name {name!r}, expected letters, digits and _")
        self.types = {name: storage.operand_type(name, array) for name, array in operands.items()}
        self._arrays = {f"real/{name}": each for name, each in self._stored(operands).items()}
        for name in case.outputs:
            self._add_output(name, case)
        if all(np.isinf(self._arrays[f"real/{name}.bound"]).all() for name in case.outputs):
            raise ValueError("no element is compared; the bound of at least one must be finite")

        scalars = [name for name, array in operands.items() if storage.is_scalar(name, array)]
        moved = [(name, array) for name, array in operands.items() if name not in scalars]
        traffic = sum(
            np.size(array) * np.dtype(dtype_of(self.types[name])).itemsize
            for name, array in [*moved, *case.outputs.items()]
        )
        pure_outputs = (name for name in case.outputs if name not in operands)
        where_needed = {
            "unit": str(case.unit) if case.items is not None else "",
            "scalars": scalars,
            "types": {n: self.types[n] for n in pure_outputs if self.types[n] != given.precision},
            "reference": reference,
        }
        self._description = {
            "schema": 1,
            "operation": operation,
            "precision": given.precision,
            "dimensions": given.sizes,
            **_work_of(case, traffic),
            "operands": list(operands),
            "outputs": list(case.outputs),
            **{key: value for key, value in where_needed.items() if value},
        }

    def add_integers(self, value_set: str, given: Given, case: Case) -> None:
        """Adds a value set of integers, or raises and leaves the case unchanged."""
        arrays = {}
        for name, array in self._stored(_operands_of(given, case)).items():
            if not np.array_equal(array, self._arrays[f"real/{name}"]):
                arrays[f"{value_set}/{name}"] = array
        for name in case.outputs:
            values, ignored = _expected_of(name, case)
            kind = self.types[name]
            was_finite = np.isfinite(self._arrays[f"real/{name}.expected"]).all()
            if was_finite and not np.isfinite(values).all():
                raise ValueError(f"found NaN or infinity in the output {name}")
            with np.errstate(all="ignore"):
                is_exact = np.array_equal(values.astype(dtype_of(kind)), values, equal_nan=True)
            if not is_exact:
                raise ValueError(
                    f"on integers up to {case.exact_up_to}, {name} is not exact in "
                    f"{kind}; lower exact_up_to, or leave it out"
                )
            arrays[f"{value_set}/{name}.expected"] = _for_comparing(values, kind)
            bound = np.where(ignored, np.inf, 0) if ignored.any() else np.zeros(1)
            arrays[f"{value_set}/{name}.bound"] = np.ascontiguousarray(bound)
        self._arrays |= arrays

    def write(self, folder: Path) -> None:
        for name, array in self._arrays.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            np.save(folder / f"{name}.npy", array)
        (folder / "case.json").write_text(json.dumps(self._description, indent=2) + "\n")

    def _stored(self, operands: dict[str, Array]) -> dict[str, Array]:
        return {n: self._storage.stored(n, each, self.types[n]) for n, each in operands.items()}

    def _add_output(self, name: str, case: Case) -> None:
        values, ignored = _expected_of(name, case)
        if unbounded := (ignored & ~np.ma.getmaskarray(case.outputs[name])).sum():
            warning = (
                f"{unbounded:,} elements of {name} have an infinite bound, and are not compared"
            )
            self._storage.warnings.append(f"warning: {warning}")
        if name not in self.types:
            self.types[name] = self._storage.output_type(name, values)
        kind = self.types[name]
        if name not in case.bounds and kind[0] == "f":
            raise ValueError(f"found no bound for the output {name}")
        bound = np.ascontiguousarray(np.ma.filled(case.bounds.get(name, 0), 0), np.float64)
        # An expected infinity must be met exactly, since a bound computed from it is useless.
        if ignored.any() or not np.isfinite(values).all():
            bound = bound.reshape(values.shape if bound.size != 1 else ())
            bound = np.where(ignored, np.inf, np.where(np.isfinite(values), bound, 0))
        if not (bound >= 0).all():
            raise ValueError(f"the bound of {name} must be 0 or more, and a number")
        if kind[0] != "f" and not (np.isfinite(bound) & (bound > 0)).any():
            self._storage.stored(name, values, kind)
        self._arrays[f"real/{name}.expected"] = _for_comparing(values, kind)
        self._arrays[f"real/{name}.bound"] = np.ascontiguousarray(bound)


def _operands_of(given: Given, case: Case) -> dict[str, Array]:
    return {name: np.asarray(each) for name, each in {**given.operands, **case.operands}.items()}


def _expected_of(name: str, case: Case) -> tuple[Array, Array]:
    """Returns the values, and which of them a mask or an infinite bound leaves unchecked."""
    output = np.ma.asarray(case.outputs[name])
    if output.dtype.kind not in "buif":
        found = "a complex number" if output.dtype.kind == "c" else output.dtype
        raise ValueError(f"found {found} in the output {name}, expected real numbers or integers")
    bound = np.ma.filled(case.bounds.get(name, 0), 0)
    if bound.size not in (1, output.size):
        raise ValueError(f"the bound of {name} must be one number, or one for each element")
    unbounded = np.isposinf(bound).reshape(output.shape if bound.size != 1 else ())
    values = output.filled(0)
    return values, np.ma.getmaskarray(output) | (unbounded & np.isfinite(values))


def _for_comparing(values: Array, kind: str) -> Array:
    """Expected values are doubles, which hold every type but the 64-bit integers."""
    return np.ascontiguousarray(values, dtype_of(kind if kind in ("i64", "u64") else "f64"))


def _work_of(case: Case, traffic: int) -> dict[str, float]:
    stated = {
        "flops": case.flops,
        "bytes": traffic if case.bytes is None else case.bytes,
        "items": case.items,
    }
    work = {name: float(amount) for name, amount in stated.items() if amount is not None}
    for name, amount in work.items():
        if not 0 <= amount < math.inf:
            raise ValueError(f"found {name} = {stated[name]}, expected 0 or more")
    if case.items is not None and not str(case.unit).strip():
        raise ValueError("found an empty unit, expected a word such as pixels")
    return work
