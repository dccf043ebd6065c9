# SPDX-License-Identifier: BSD-3-Clause
"""Converts each of a script's arrays to the type that op.toml declares for the device."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from clsweep.cases.case_script import Array, dtype_of
from clsweep.cases.structs import is_structured, words_of
from clsweep.spec.arguments import TYPES, Argument
from clsweep.spec.expressions import variables_in
from clsweep.spec.operation import Operation
from clsweep.support.errors import RefusalError
from clsweep.support.toml_table import Table

_KEPT_TYPES = ("u8", "u16", "u32", "i32")
_IN_OPENCL = {name: in_opencl for in_opencl, name in TYPES.items()}


@dataclass(frozen=True)
class _Declaration:
    type: str
    argument: Argument
    step: Table

    def disagreement(self, found: str) -> RefusalError:
        declared = f"{_IN_OPENCL[self.type]}{'*' if self.argument.is_buffer else ''}"
        if self.argument.lanes != 1 or self.argument.image:
            declared = self.argument.declaration.removeprefix("const ").rpartition(" ")[0]
        problem = f"{self.argument.source} is declared as {declared}, and the case has {found}"
        return self.step.refusal("arguments", problem)


class Storage:
    def __init__(self, operation: Operation, precision: str) -> None:
        self.warnings: list[str] = []
        self._real = precision if precision in operation.precisions else "f32"
        self._declared: dict[str, list[_Declaration]] = defaultdict(list)
        self._buffers: set[str] = set()
        self._numbers: set[str] = set()
        for variant in operation.variants.values():
            for work in (*variant.steps, *variant.scratch):
                self._numbers.update(*map(variables_in, work.expressions))
            for launch in variant.launches:
                for each in launch.arguments:
                    self._buffers |= {each.source} if each.is_buffer else set()
                    if each.type and each.kind != "local":
                        kind = self._real if each.type == "real" else each.type
                        self._declared[each.source].append(_Declaration(kind, each, launch.origin))

    def describe(self) -> object:
        """Returns all that the stored arrays depend on, for the cache's key."""
        types = {
            name: sorted({f"{each.type} {each.argument.lanes}" for each in declarations})
            for name, declarations in self._declared.items()
        }
        return [types, sorted(self._buffers), sorted(self._numbers)]

    def real_type_of(self, name: str) -> str:
        types = {each.type for each in self._declared.get(name, ()) if each.type[0] == "f"}
        return types.pop() if len(types) == 1 else self._real

    def is_scalar(self, name: str, array: Array) -> bool:
        """Whether the operand is passed by value."""
        has_lanes = any(each.argument.lanes != 1 for each in self._declared.get(name, ()))
        return name in self._numbers - self._buffers and (array.size == 1 or has_lanes)

    def plain(self, name: str, array: Array) -> Array:
        """Gives an operand as numbers. A struct by value is bytes, and structs are words."""
        for each in self._declared.get(name, ()):
            lanes = each.argument.lanes
            if lanes is None and is_structured(array) and array.size == 1:
                return words_of(array).view(np.uint8)
            if lanes is None and array.dtype != np.uint8:
                raise each.disagreement(f"{array.size} of {array.dtype}, and not one struct")
            if lanes == 3 == array.size:  # A vector of three has room for four.
                return np.append(array, array.dtype.type(0))
            if lanes not in (None, 1) and array.size != (4 if lanes == 3 else lanes):
                raise each.disagreement(f"{array.size} numbers there")
            if lanes is not None and is_structured(array):
                raise each.disagreement("structs there")
        return words_of(array) if is_structured(array) else array

    def operand_type(self, name: str, array: Array) -> str:
        if array.dtype.kind not in "buif":
            raise TypeError(f"found {array.dtype} in {name}, expected real numbers or integers")
        if self.is_scalar(name, array):
            return self._type_of(name, array, "f64" if array.dtype.kind == "f" else "i64")
        own = name_of(array.dtype)
        usual = self._real if own[0] == "f" else own if own in _KEPT_TYPES else "i32"
        return self._type_of(name, array, usual)

    def output_type(self, name: str, compared: Array) -> str:
        return self._type_of(name, compared, self._real)

    def stored(self, name: str, array: Array, kind: str) -> Array:
        if (misfit := _misfit(array, kind)) is None:
            return np.ascontiguousarray(array, dtype_of(kind))
        if declarations := [each for each in self._declared.get(name, ()) if each.type == kind]:
            raise declarations[0].disagreement(f"{array.dtype} there, with the value {misfit}")
        raise ValueError(f"found {misfit} in {name}, which is beyond {_IN_OPENCL[kind]}")

    def _type_of(self, name: str, array: Array, usual: str) -> str:
        """`usual` is the array's type if no step declares a type."""
        declared = {each.type: each for each in self._declared.get(name, ())}
        if not declared or usual in declared or (len(declared) > 1 and name not in self._buffers):
            return usual
        first, *others = declared.values()
        if others and name_of(array.dtype) not in declared:
            also = f"{array.dtype} there, and another step declares {_IN_OPENCL[others[0].type]}*"
            raise first.disagreement(also)
        return name_of(array.dtype) if others else first.type


def _misfit(array: Array, kind: str) -> object:
    """Returns the first element that the type cannot hold, or None. A real may be rounded."""
    with np.errstate(all="ignore"):
        converted = array.astype(dtype_of(kind))
        if kind[0] == "f":
            changed = np.isfinite(array) & ~np.isfinite(converted)
        else:
            changed = (converted.astype(array.dtype) != array) | ((converted < 0) != (array < 0))
    return array.flat[changed.argmax()] if changed.any() else None


def name_of(dtype: np.dtype[np.generic]) -> str:
    return f"{dtype.kind}{8 * dtype.itemsize}"
