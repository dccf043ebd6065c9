# SPDX-License-Identifier: BSD-3-Clause
"""A design as a function."""

import numbers
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import scipy.sparse

from clsweep.analysis.results import Results
from clsweep.calling.arrays import Array, Csr, Outputs, converted
from clsweep.calling.handle import Handle
from clsweep.cases.case_script import dtype_of
from clsweep.spec.options import StrPath
from clsweep.support.errors import RefusalError, unknown


@dataclass(frozen=True)
class _Operand:
    role: str
    type: str | None
    axes: list[str] | None  # None for a user's own operation.
    range: str = ""
    exported_count: int | None = None

    @property
    def dtype(self) -> np.dtype[Any] | None:
        return np.dtype(dtype_of(self.type)) if self.type else None

    @property
    def is_written(self) -> bool:
        return self.role in ("output", "updated")


class Kernel:
    """Give what stays fixed here: sizes, scalars, arrays, and a sparse matrix as `A`.

    A call takes the other operands by name and returns the outputs. docs/library.md has the rest.
    """

    def __init__(
        self,
        design: StrPath | Results,
        /,
        *,
        device: str | int | None = None,
        queue: Any = None,
        **fixed: Any,
    ) -> None:
        if device is not None and queue is not None:
            raise RefusalError("found both a device and a queue, expected one of them")
        self._handle = Handle(_folder_of(design), device, queue)
        described = self._handle.description
        self.design: str = described["design"]
        self.device: str = described["device"]
        self._operands = {name: _Operand(**each) for name, each in described["operands"].items()}
        self._is_built_in = all(each.axes for each in self._operands.values())
        self._outputs = Outputs(described["alignment"])
        self._queue = queue
        self._stated: dict[str, int] = {}
        self._fixed: dict[str, Array] = {}  # Copies, for as long as another problem may be bound.
        self._sizes: dict[str, int] | None = None  # Those that are bound.
        self._is_final = self._overwrites = False
        self.update(**fixed)

    @property
    def queue(self) -> Any:
        """A `pyopencl.CommandQueue`, in whose context arrays for this kernel must be."""
        if self._queue is None:
            import pyopencl

            self._queue = pyopencl.CommandQueue.from_int_ptr(self._handle.queue_address)
        return self._queue

    def update(self, /, **fixed: Any) -> None:
        """New values keep the layout. New sizes, indices or shapes make it again."""
        sizes, arrays = self._sorted(fixed)
        if self._sizes is not None and not sizes and all(map(self._only_revalues, arrays.items())):
            for name, array in arrays.items():
                self._handle.update(name, array)
                if not self._is_final:
                    self._fixed[name] = array.copy()
            return
        stated, all_fixed = self._stated | sizes, self._fixed | arrays
        if self._is_built_in:
            known = self._sizes_of(all_fixed, stated)
            if is_complete := not self._missing(known, all_fixed):
                self._bind(known, all_fixed)
            # A sparse matrix is large, and no call changes its product with a vector.
            self._is_final = is_complete and "Ap" in arrays and "x" in self._operands
        else:
            is_complete = False
        self._sizes = self._sizes if is_complete else None
        self._stated = stated
        self._fixed = (
            {} if self._is_final else self._fixed | {n: a.copy() for n, a in arrays.items()}
        )

    def __call__(self, /, **operands: Any) -> Any:
        """Returns the output, or a dictionary if there are several."""
        changed = {name: each for name, each in operands.items() if self._is_fixed(name, each)}
        if changed:
            self.update(**changed)
        given = {name: each for name, each in operands.items() if name not in changed}
        on_device = [name for name, each in given.items() if hasattr(each, "base_data")]
        if on_device and len(on_device) < len(given):
            raise RefusalError(
                f"found {on_device[0]} on the device, expected all or no operands there"
            )
        arrays = {name: self._checked(name, each, bool(on_device)) for name, each in given.items()}
        sizes = self._sizes_of(self._fixed | arrays, self._stated)
        if sizes != self._sizes:
            if missing := self._missing(sizes, self._fixed):
                raise RefusalError(f"found no {missing[0]}, expected it as an argument")
            self._bind(sizes, self._fixed)
        written = [
            n for n, each in self._operands.items() if each.is_written and n not in self._fixed
        ]
        new = [name for name in written if name not in arrays]
        self._set_overwrite(new, written)
        if on_device:
            self._enqueue(arrays, new, written)
        else:
            arrays |= {name: self._new_output(name, self._outputs.empty) for name in new}
            self._handle.call(arrays)
        return arrays[written[0]] if len(written) == 1 else {name: arrays[name] for name in written}

    def read(self, name: str) -> Array:
        """A copy of a fixed operand's current values."""
        if not self._is_final or name != "Ax":
            if name not in self._fixed:
                raise unknown("fixed operand", name, self._fixed)
            return self._fixed[name].copy()
        values = np.empty(self._stated["nnz"], self._operands[name].dtype)
        self._handle.read(name, values)
        return values

    def _bind(self, sizes: dict[str, int], fixed: Mapping[str, Array]) -> None:
        self._handle.bind(sizes, fixed)
        self._sizes = sizes

    def _is_fixed(self, name: str, value: Any) -> bool:
        """Whether a call's argument is of a kind that only binding takes."""
        operand = self._operands.get(name)
        return operand is None or bool(operand.range) or name in self._fixed or name == "Ax"

    def _only_revalues(self, entry: tuple[str, Array]) -> bool:
        name, array = entry
        if self._is_final:
            return name == "Ax"
        earlier, operand = self._fixed.get(name), self._operands.get(name)
        is_alike = earlier is not None and (earlier.shape, earlier.dtype) == (
            array.shape,
            array.dtype,
        )
        return is_alike and not (operand and operand.range)

    def _sorted(self, given: Mapping[str, Any]) -> tuple[dict[str, int], dict[str, Array]]:
        """Into sizes, and arrays of the operands' types."""
        sizes: dict[str, int] = {}
        arrays: dict[str, Array] = {}
        known = self._dimensions()
        for name, value in given.items():
            if name == "A" and "Ap" in self._operands and scipy.sparse.issparse(value):
                matrix = Csr(value)
                sizes |= matrix.sizes
                arrays |= self._sorted({**matrix.structure, "Ax": matrix.values})[1]
            elif name in self._operands:
                if hasattr(value, "base_data"):
                    raise RefusalError(f"found {name} on the device, expected a NumPy array to fix")
                arrays[name] = converted(name, value, self._operands[name].dtype)
            elif self._is_built_in and (
                name not in known or not isinstance(value, numbers.Integral)
            ):
                matrix_name = ["A (a SciPy sparse matrix)"] if "Ap" in self._operands else []
                raise unknown("argument", name, [*matrix_name, *self._operands, *known])
            elif isinstance(value, numbers.Integral):
                sizes[name] = int(value)
            elif isinstance(value, numbers.Real):
                arrays[name] = np.array([value], np.float64)
            else:
                raise unknown("operand", name, self._operands)
        return {
            name: size
            for name, size in sizes.items()
            if "A" in given or self._stated.get(name) != size
        }, arrays

    def _dimensions(self) -> list[str]:
        named = (
            name for each in self._operands.values() for name in [*(each.axes or ()), each.range]
        )
        return [name for name in dict.fromkeys(named) if name.isidentifier()]

    def _missing(self, sizes: Mapping[str, int], fixed: Mapping[str, Array]) -> list[str]:
        indices = (name for name, each in self._operands.items() if each.range)
        return [name for name in [*indices, *self._dimensions()] if name not in {*sizes, *fixed}]

    def _sizes_of(self, arrays: Mapping[str, Array], stated: Mapping[str, int]) -> dict[str, int]:
        """Those that are stated, and those that the arrays' shapes give."""
        sizes = dict(stated)
        for name, array in arrays.items():
            axes = (self._operands[name].axes if name in self._operands else None) or ()
            if axes and len(axes) != array.ndim:
                raise RefusalError(
                    f"found the shape {array.shape} in {name}, expected ({', '.join(axes)})"
                )
            for axis, extent in zip(axes, array.shape, strict=False):
                axis, extent = ("rows", extent - 1) if name == "Ap" else (axis, extent)
                if sizes.setdefault(axis, extent) != extent:
                    raise RefusalError(f"found {axis} = {extent} in {name}, expected {sizes[axis]}")
        return sizes

    def _checked(self, name: str, array: Any, on_device: bool) -> Array:
        """An input is converted if it must be. An output, or an array on the device, cannot be."""
        operand = self._operands[name]
        if not on_device and not operand.is_written:
            return converted(name, array, operand.dtype)
        is_in_place = on_device or (isinstance(array, np.ndarray) and array.flags.writeable)
        if not is_in_place or not array.flags.c_contiguous or (on_device and array.offset):
            start = "that starts its buffer" if on_device else "that can be written to"
            raise RefusalError(f"found another kind of {name}, expected a row-major array {start}")
        if operand.dtype is not None and array.dtype != operand.dtype:
            raise RefusalError(f"found {array.dtype} in {name}, expected {operand.dtype}")
        return array

    def _set_overwrite(self, new: list[str], written: list[str]) -> None:
        """An output that the caller leaves out starts from zero."""
        updated = [name for name in written if self._operands[name].role == "updated"]
        left_out = [name for name in updated if name in new]
        if left_out and left_out != updated:
            raise RefusalError(
                f"found no {left_out[0]}, expected all of {', '.join(updated)} or none"
            )
        if bool(left_out) != self._overwrites:
            self._handle.set_overwrite(bool(left_out))
            self._overwrites = bool(left_out)

    def _new_output(self, name: str, empty: Any) -> Array:
        operand, sizes = self._operands[name], self._sizes or {}
        if operand.axes:
            return empty(tuple(sizes[axis] for axis in operand.axes), operand.dtype)
        exported = self._handle.description["exported_sizes"]
        if operand.exported_count is None or any(sizes.get(n, s) != s for n, s in exported.items()):
            raise RefusalError(
                f"found no {name}, expected it as an argument: its length is unknown"
            )
        return empty((operand.exported_count,), operand.dtype)

    def _enqueue(self, arrays: dict[str, Array], new: list[str], written: list[str]) -> None:
        import pyopencl.array

        def empty(shape: tuple[int, ...], dtype: Any) -> Array:
            return pyopencl.array.empty(self.queue, shape, dtype)

        arrays |= {name: self._new_output(name, empty) for name in new}
        events = [event for array in arrays.values() for event in array.events]
        buffers = {name: array.base_data for name, array in arrays.items()}
        done = pyopencl.Event.from_int_ptr(self._handle.enqueue(buffers, events), retain=False)
        for name in written:
            arrays[name].add_event(done)


def _folder_of(design: StrPath | Results) -> Path:
    if not isinstance(design, Results):
        return Path(design)
    winner = design.best()
    if (folder := design.design_folders([winner])[0]) is None:
        raise RefusalError(
            f"{design.folder}: found no design {winner['design']} as it was when it won"
        )
    return folder
