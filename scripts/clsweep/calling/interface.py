# SPDX-License-Identifier: BSD-3-Clause
"""The operands that a design takes, and how Python's arguments become them."""

import numbers
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from clsweep.calling.arrays import Array, converted, is_on_device
from clsweep.calling.pattern import Pattern, with_data
from clsweep.cases.case_script import dtype_of
from clsweep.cases.structs import is_vector_of, layout_of, words_of
from clsweep.spec.expressions import evaluate, variables_in
from clsweep.support.errors import RefusalError, unknown

Sizes = dict[str, int]
Arrays = dict[str, Array]


@dataclass(frozen=True)
class Operand:
    role: str
    axes: list[str] | None  # A user's own operation has no axes.
    type: str | None = None
    range: str = ""  # This size bounds the operand's indices, if it holds any.
    exported_count: int | None = None
    length: str = ""  # The op.toml of a user's own operation may state the length.

    @property
    def dtype(self) -> np.dtype[Any] | None:
        return np.dtype(dtype_of(self.type)) if self.type else None

    @property
    def is_written(self) -> bool:
        return self.role in ("output", "updated")


class Interface:
    def __init__(self, description: Mapping[str, Any]) -> None:
        """For a built-in operation, the description needs only its `operands`."""
        self.operands = {name: Operand(**each) for name, each in description["operands"].items()}
        self.is_built_in = all(each.axes for each in self.operands.values())
        self._value_types: dict[str, str] = description.get("value_types", {})
        self._structs: dict[str, str] = description.get("structs", {})
        self._exported_sizes: Sizes = description.get("exported_sizes", {})
        self.own_sizes: Sizes = self._exported_sizes | description.get("specialized_sizes", {})
        named = (n for each in self.operands.values() for n in [*(each.axes or ()), each.range])
        self._dimensions = [name for name in dict.fromkeys(named) if name.isidentifier()]

    def holds_values(self, name: str) -> bool:
        """Whether the name is an operand of values, and not indices, a size or a scalar."""
        return name in self.operands and self.operands[name].role not in ("indices", "starts")

    def is_always_fixed(self, name: str) -> bool:
        return not self.holds_values(name) or self.operands[name].role == "coefficients"

    def fixed_from(self, given: Mapping[str, Any]) -> tuple[Sizes, Arrays]:
        """Sorts the arguments into sizes and arrays. A real scalar becomes an array."""
        sizes: Sizes = {}
        arrays: Arrays = {}
        is_sparse = "Ap" in self.operands
        for name, value in given.items():
            if name == "A" and is_sparse:
                matrix_sizes, matrix_arrays = self._parts_of(with_data(value))
                sizes |= matrix_sizes
                arrays |= matrix_arrays
            elif is_on_device(value):
                raise RefusalError(f"found {name} on the device, expected a NumPy array to fix")
            elif name in self.operands:
                arrays[name] = self._converted(name, value)
            elif name in self._structs:
                arrays[name] = self._plain(name, value, np.dtype(np.uint8))
                if value.dtype.names and value.size != 1:
                    raise RefusalError(f"found {value.size} structs in {name}, expected one")
            elif isinstance(value, numbers.Integral) and (
                name in self._dimensions or not self.is_built_in
            ):
                sizes[name] = int(value)
            elif isinstance(value, numbers.Real) and not self.is_built_in:
                arrays[name] = np.array([value], np.float64)
            elif name in self._value_types and not self.is_built_in:
                lane = np.dtype(dtype_of(self._value_types[name]))
                arrays[name] = _vector(name, np.asarray(self._plain(name, value, lane)), lane)
            else:
                matrix_name = ["A (a SciPy sparse matrix)"] if is_sparse else []
                raise unknown("argument", name, [*matrix_name, *self.operands, *self._dimensions])
        return sizes, arrays

    def _parts_of(self, matrix: Any) -> tuple[Sizes, Arrays]:
        """A built-in operation gets only the sizes and arrays of the matrix that it names."""
        pattern = Pattern(matrix)
        sizes, arrays = pattern.sizes, dict(pattern.structure)
        if self.is_built_in:
            sizes = {name: size for name, size in sizes.items() if name in self._dimensions}
            if "cols" not in sizes and len(set(pattern.shape)) > 1:
                raise RefusalError(f"found the shape {pattern.shape} in A, expected a square")
        if "Ax" in self.operands or not self.is_built_in:
            values = pattern.values(matrix.data)
            if matrix.dtype.kind == "f":  # Sums are rounded as the matrix would be.
                values = values.astype(matrix.dtype, copy=False)
            arrays |= self.fixed_from({"Ax": values})[1]
        return sizes, arrays

    def passed(self, name: str, array: Any) -> Array:
        """Converts an input if needed. An output or an array on the device must fit as it is."""
        operand = self.operands[name]
        if is_on_device(array):
            expected = "a row-major array that starts its buffer"
            is_usable = array.flags.c_contiguous and not array.offset
        elif operand.is_written:
            expected = "a row-major NumPy array that can be written to"
            is_usable = isinstance(array, np.ndarray) and array.flags.carray
        else:
            return self._converted(name, array)
        if not is_usable:
            raise RefusalError(f"found {name} in another form, expected {expected}")
        array = self._plain(name, array, operand.dtype)
        if operand.dtype is not None and array.dtype != operand.dtype:
            raise RefusalError(f"found {array.dtype} in {name}, expected {operand.dtype}")
        return array

    def _converted(self, name: str, given: Any) -> Array:
        """A number is accepted for an array of one element."""
        operand = self.operands[name]
        array = converted(name, self._plain(name, given, operand.dtype), operand.dtype)
        return np.atleast_1d(array) if operand.axes == ["1"] else array

    def _plain(self, name: str, given: Any, dtype: np.dtype[Any] | None) -> Array:
        """Gives structs as words and vectors as lanes, if their fields are the expected ones."""
        own: Any = getattr(given, "dtype", None)
        layout = layout_of(own) if getattr(own, "names", None) else None
        if struct := self._structs.get(name):
            # An output that was made for the caller has words. To NumPy, None equals float64.
            if own is not None and dtype is not None and own == dtype:
                return given
            if layout != struct:
                found = layout or (type(given).__name__ if own is None else own)
                raise RefusalError(f"found {found} in {name}, expected an array of {struct}")
        elif layout is None:
            return given
        elif dtype is None or not is_vector_of(dtype, given.dtype):
            expected = f"{dtype or 'numbers'}, or an export whose case has such a struct there"
            raise RefusalError(f"found {layout} in {name}, expected {expected}")
        return (given if is_on_device(given) else words_of(np.asarray(given))).view(dtype)

    def sizes_of(self, arrays: Mapping[str, Array], stated: Mapping[str, int]) -> Sizes:
        """Returns the stated sizes, and the sizes that the arrays' shapes give."""
        sizes = dict(stated)
        if not self.is_built_in:
            for name, array in arrays.items():
                if name in self.operands and self.operands[name].length in self._exported_sizes:
                    sizes.setdefault(self.operands[name].length, array.size)
            return sizes
        computed: list[tuple[str, str, int]] = []
        for name, array in arrays.items():
            axes = self.operands[name].axes or []
            if len(axes) != len(array.shape):
                expected = f"expected ({', '.join(axes)})"
                raise RefusalError(f"found the shape {array.shape} in {name}, {expected}")
            extents = zip(axes, array.shape, strict=True)
            for axis, extent in [("rows", array.shape[0] - 1)] if name == "Ap" else extents:
                if not axis.isidentifier():
                    computed.append((name, axis, extent))
                elif sizes.setdefault(axis, extent) != extent:
                    raise RefusalError(f"found {axis} = {extent} in {name}, expected {sizes[axis]}")
        for name, axis, extent in computed:
            if variables_in(axis) <= sizes.keys() and (due := evaluate(axis, sizes)) != extent:
                raise RefusalError(f"found an axis of {extent} in {name}, expected {due}")
        return sizes

    def check_views(self, arrays: Mapping[str, Array], sizes: Mapping[str, int]) -> None:
        """The library sees only a view's buffer, so it cannot tell that the view is too short."""
        for name, array in arrays.items() if not self.is_built_in else ():
            is_a_view = is_on_device(array) and array.size and array.nbytes < array.base_data.size
            if is_a_view and array.size != (due := self.shape_of(name, sizes)[0]):
                raise RefusalError(f"found {array.size} elements in {name}, expected {due}")

    def missing(self, known: Collection[str]) -> list[str]:
        """Lists the operands and sizes that are still needed to bind a problem."""
        needed = [*filter(self.is_always_fixed, self.operands), *self._dimensions]
        return [name for name in needed if name not in known]

    def input_with(self, size: str) -> str | None:
        """Returns the first input whose shape gives that size."""
        inputs = (name for name, each in self.operands.items() if each.role == "input")
        return next((name for name in inputs if size in (self.operands[name].axes or ())), None)

    def shape_of(self, name: str, sizes: Mapping[str, int]) -> tuple[int, ...]:
        """The arrays of a user's own operation are flat."""
        operand = self.operands[name]
        if operand.axes:
            return tuple(
                sizes[axis] if axis in sizes else evaluate(axis, sizes) for axis in operand.axes
            )
        if operand.length:
            return (evaluate(operand.length, {**self.own_sizes, **sizes}),)
        is_as_exported = all(sizes.get(n, size) == size for n, size in self._exported_sizes.items())
        if operand.exported_count is None or not is_as_exported:
            raise RefusalError(f"found no {name}, expected it, since its length is unknown")
        return (operand.exported_count,)


def _vector(name: str, given: Array, lane: np.dtype[Any]) -> Array:
    lanes = [converted(name, each, lane) for each in given.flat]
    return np.array(lanes + lanes[:1] * (len(lanes) == 3))  # A vector of three has room for four.
