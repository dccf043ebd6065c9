# SPDX-License-Identifier: BSD-3-Clause
"""Writes a script's case in the host's format. Any error here counts as the script's fault."""

import json
import math
import operator
import re
from pathlib import Path

import numpy as np

from clsweep.cases.case_script import Array, Case, Given, Near, dtype_of
from clsweep.cases.storage import Storage, name_of
from clsweep.cases.structs import expected_words, field_types, is_structured, layout_of, words_of
from clsweep.spec.knobs import NAME

# An output may be this many roundings from what another kernel computed.
_USUAL_ROUNDINGS = {"f16": (4, "half"), "f32": (256, "float"), "f64": (256, "double")}


class CaseFiles:
    def __init__(self, operation: str, storage: Storage, given: Given, case: Case) -> None:
        if not case.outputs:
            raise ValueError("found no outputs, expected at least one")
        self._storage = storage
        operands = self._operands_of(given, case)
        sizes = given.sizes | {name: operator.index(size) for name, size in case.sizes.items()}
        for name in [*operands, *case.outputs, *sizes]:
            if not re.fullmatch(NAME, name):
                raise ValueError(f"found the name {name!r}, expected letters, digits and _")
        self.types = {name: storage.operand_type(name, array) for name, array in operands.items()}
        self._arrays = {f"real/{name}": each for name, each in self._stored(operands).items()}
        self._fields: dict[str, list[str]] = {}
        self._tolerances: dict[str, list[float]] = {}
        for name in case.outputs:
            self._add_output(name, given, case)
        if all(np.isinf(self._arrays[f"real/{name}.bound"]).all() for name in case.outputs):
            raise ValueError("no element is compared; the bound of at least one must be finite")
        near = ((name, each) for name, each in case.outputs.items() if isinstance(each, Near))
        self.unanswered = [name for name, each in near if each.is_unanswered]

        scalars = [name for name, array in operands.items() if storage.is_scalar(name, array)]
        moved = [(name, array) for name, array in operands.items() if name not in scalars]
        moved += [(name, self._arrays[f"real/{name}.expected"]) for name in case.outputs]
        traffic = sum(each.size * np.dtype(dtype_of(self.types[n])).itemsize for n, each in moved)
        pure_outputs = (name for name in case.outputs if name not in operands)
        where_needed = {
            "unit": str(case.unit) if case.items is not None else "",
            "scalars": scalars,
            "types": {n: self.types[n] for n in pure_outputs if self.types[n] != given.precision},
            "fields": self._fields,
            "structs": _structs_in(given, case),
            "tolerances": self._tolerances,
        }
        self._description = {
            "schema": 1,
            "operation": operation,
            "precision": given.precision,
            "dimensions": sizes,
            **_work_of(case, traffic),
            "operands": list(operands),
            "outputs": list(case.outputs),
            **{key: value for key, value in where_needed.items() if value},
        }

    def add_integers(self, value_set: str, given: Given, case: Case) -> None:
        """Adds a value set of integers, or raises and leaves the case unchanged."""
        arrays = {}
        for name, array in self._stored(self._operands_of(given, case)).items():
            if not np.array_equal(array, self._arrays[f"real/{name}"]):
                arrays[f"{value_set}/{name}"] = array
        for name in case.outputs:
            values, _, ignored = _expected_of(name, case)
            kind = "f64" if name in self._fields else self.types[name]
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
            like = self._arrays[f"real/{name}.expected"].dtype
            arrays[f"{value_set}/{name}.expected"] = np.ascontiguousarray(values, like)
            bound = np.where(ignored, np.inf, 0) if ignored.any() else np.zeros(1)
            arrays[f"{value_set}/{name}.bound"] = np.ascontiguousarray(bound)
        self._arrays |= arrays

    def write(self, folder: Path) -> None:
        for name, array in self._arrays.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            np.save(folder / f"{name}.npy", array)
        (folder / "case.json").write_text(json.dumps(self._description, indent=2) + "\n")

    def leave_answers_to(self, reference: str, folder: Path) -> None:
        """Makes the written case take its unanswered outputs from the design in its folder."""
        description = self._description | {"reference": reference, "unanswered": self.unanswered}
        (folder / "case.json").write_text(json.dumps(description, indent=2) + "\n")

    def _stored(self, operands: dict[str, Array]) -> dict[str, Array]:
        return {n: self._storage.stored(n, each, self.types[n]) for n, each in operands.items()}

    def _operands_of(self, given: Given, case: Case) -> dict[str, Array]:
        operands = {**given.operands, **case.operands}
        return {
            name: self._storage.plain(name, np.asarray(each)) for name, each in operands.items()
        }

    def _add_output(self, name: str, given: Given, case: Case) -> None:
        output, array = case.outputs[name], _output_of(name, case)
        values, bound, ignored = _expected_of(name, case)
        if unbounded := (np.isposinf(bound) & ignored).sum():
            found = f"{unbounded:,} elements of {name} have an infinite bound"
            self._storage.warnings.append(f"warning: {found}, and are not compared")
        if is_structured(array):
            kind = self.types[name] = name_of(words_of(array).dtype)
            starting = field_types(array.dtype)
            self._fields[name] = [kind if each is None else name_of(each) for each in starting]
        else:
            kind = self.types.get(name) or self._storage.output_type(name, values)
            self.types[name] = kind
        kinds = self._fields.get(name, [kind])
        if name not in case.bounds and not _USUAL_ROUNDINGS.keys().isdisjoint(kinds):
            if not isinstance(output, Near):
                raise ValueError(f"found no bound for the output {name}")
            self._tolerances[name] = [_tolerance_of(each, output, given) for each in kinds]
        # An expected infinity must be met exactly, since a bound computed from it is useless.
        if ignored.any() or not np.isfinite(values).all():
            bound = np.where(ignored, np.inf, np.where(np.isfinite(values), bound, 0))
        if not (bound >= 0).all():
            raise ValueError(f"the bound of {name} must be 0 or more, and a number")
        are_integers = kind[0] != "f" and name not in self._fields
        if are_integers and not (np.isfinite(bound) & (bound > 0)).any():
            self._storage.stored(name, values, kind)
        # Expected values are doubles, which hold every type but the 64-bit integers.
        keeps_type = are_integers and (kind in ("i64", "u64") or isinstance(output, Near))
        with np.errstate(invalid="ignore"):  # A program's memory may hold a signalling NaN.
            expected = np.ascontiguousarray(values, dtype_of(kind if keeps_type else "f64"))
        self._arrays[f"real/{name}.expected"] = expected
        stated = np.shape(case.bounds.get(name, 0))
        is_as_stated = math.prod(stated) == bound.size and not ignored.any()
        self._arrays[f"real/{name}.bound"] = np.ascontiguousarray(
            bound.reshape(stated) if is_as_stated else bound
        )


def _output_of(name: str, case: Case) -> Array:
    output = case.outputs[name]
    return output.values if isinstance(output, Near) else output


def _expected_of(name: str, case: Case) -> tuple[Array, Array, Array]:
    """Returns the values, their bounds, and which a mask or an infinite bound leaves unchecked."""
    output, bound = _output_of(name, case), case.bounds.get(name, 0)
    if is_structured(output):
        output, bound = expected_words(output, bound)
    output = np.ma.asarray(output)
    if output.dtype.kind not in "buif":
        found = "a complex number" if output.dtype.kind == "c" else output.dtype
        raise ValueError(f"found {found} in the output {name}, expected real numbers or integers")
    bound = np.asarray(np.ma.filled(bound, 0), np.float64)
    if bound.size not in (1, output.size):
        raise ValueError(f"the bound of {name} must be one number, or one for each element")
    bound = bound.reshape(output.shape if bound.size != 1 else ())
    values = output.filled(0)
    return values, bound, np.ma.getmaskarray(output) | (np.isposinf(bound) & np.isfinite(values))


def _structs_in(given: Given, case: Case) -> dict[str, str]:
    operands = {**given.operands, **case.operands}
    named = [*operands.items(), *((name, _output_of(name, case)) for name in case.outputs)]
    return {name: layout_of(np.asarray(each).dtype) for name, each in named if is_structured(each)}


def _tolerance_of(kind: str, output: Near, given: Given) -> float:
    if kind not in _USUAL_ROUNDINGS:
        return 0
    usual = given.rounding(*_USUAL_ROUNDINGS[kind])
    return usual if output.tolerance is None else float(output.tolerance)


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
