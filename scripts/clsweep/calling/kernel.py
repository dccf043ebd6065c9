# SPDX-License-Identifier: BSD-3-Clause
"""A design as a function."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from clsweep.analysis.results import Results
from clsweep.calling.arrays import Array, Outputs, is_on_device, is_sorted_csr
from clsweep.calling.handle import Handle
from clsweep.calling.interface import Arrays, Interface, Sizes
from clsweep.spec.options import StrPath
from clsweep.support.errors import RefusalError, unknown


@dataclass(frozen=True)
class _Uploaded:
    """Stands for values that only the library holds, so that a large matrix is not kept twice."""

    shape: tuple[int, ...]
    dtype: np.dtype[Any]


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
        self._interface = Interface(described)
        self._outputs = Outputs(described["alignment"])
        self._queue = queue
        self._stated: Sizes = {}
        self._fixed: dict[str, Array | _Uploaded] = {}
        self._bound: Sizes | None = None
        self._was_sorted = False  # Whether the library has the entries in another order than A.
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
        sizes, arrays = self._interface.fixed_from(fixed)
        with self._handle.turn():
            if "Ax" in fixed and self._was_sorted and "Aj" not in arrays:
                found = "found Ax, and A was given in another order than sorted CSR"
                raise RefusalError(f"{found}; expected the whole matrix as A")
            self._change(sizes, dict(arrays))
            if "Aj" in arrays:
                self._was_sorted = "A" in fixed and not is_sorted_csr(fixed["A"])

    def _change(self, sizes: Sizes, arrays: Arrays) -> None:
        if (
            "Ax" in arrays
            and self._bound
            and all(self._has(n, arrays.get(n)) for n in ("Ap", "Aj"))
        ):
            del arrays["Ap"], arrays["Aj"]
        if sizes.items() <= self._stated.items() and all(
            self._fixed_like(name) == _Uploaded(array.shape, array.dtype)
            for name, array in arrays.items()
        ):
            for name, array in arrays.items():
                self._handle.update(name, array)
            return
        # A scalar is a size while it is a whole number, and else an array of one.
        stated = {n: size for n, size in (self._stated | sizes).items() if n not in arrays}
        arrays = {n: each for n, each in self._with_the_others(arrays).items() if n not in sizes}
        sizes = self._interface.sizes_of(arrays, stated)
        # A call may still bring the rest, and only a built-in operation says what that is.
        if self._interface.is_built_in and not self._interface.missing({*sizes, *arrays}):
            self._bind(sizes, arrays)
        else:
            self._fixed = {name: array.copy() for name, array in arrays.items()}
            self._bound = None
        self._stated = stated

    def __call__(self, /, **operands: Any) -> Any:
        """Returns the output, or a dictionary if there are several."""
        with self._handle.turn():
            changes = {name: operands.pop(name) for name in list(operands) if self._is_fixed(name)}
            if changes:
                self.update(**changes)
            arrays = {name: self._interface.passed(name, each) for name, each in operands.items()}
            sizes = self._interface.sizes_of(self._fixed | arrays, self._stated)
            if sizes != self._bound:
                if missing := self._interface.missing({*sizes, *self._fixed}):
                    giver = self._interface.input_with(missing[0])
                    absent = giver if giver and giver not in {*arrays, *self._fixed} else missing[0]
                    raise RefusalError(f"found no {absent}, expected it as an argument")
                self._bind(sizes, self._with_the_others({}))
            outputs = self._apply(arrays, sizes)
        return outputs.popitem()[1] if len(outputs) == 1 else outputs

    def read(self, name: str) -> Array:
        """A copy of a fixed operand as it is now."""
        with self._handle.turn():
            if name not in self._fixed:
                raise unknown("fixed operand", name, self._fixed)
            if not isinstance(fixed := self._fixed[name], _Uploaded):
                return fixed.copy()
            values = np.empty(fixed.shape, fixed.dtype)
            self._handle.read(name, values)
            return values

    def _has(self, name: str, indices: Array) -> bool:
        fixed: Array = self._fixed.get(name)
        return indices is not None and np.array_equal(indices, fixed)

    def _fixed_like(self, name: str) -> _Uploaded | None:
        fixed = self._fixed.get(name)
        return fixed if isinstance(fixed, _Uploaded) else None

    def _is_fixed(self, name: str) -> bool:
        return name in self._fixed or self._interface.is_always_fixed(name)

    def _with_the_others(self, arrays: Arrays) -> Arrays:
        return {name: self.read(name) for name in self._fixed if name not in arrays} | arrays

    def _bind(self, sizes: Sizes, fixed: Arrays) -> None:
        self._handle.bind(sizes, fixed)
        self._bound = sizes
        self._fixed = {
            name: _Uploaded(each.shape, each.dtype)
            if self._interface.holds_values(name)
            else each.copy()
            for name, each in fixed.items()
        }

    def _apply(self, arrays: Arrays, sizes: Sizes) -> Arrays:
        """An output that the caller leaves out is made here, and starts from zero."""
        on_device = [name for name, array in arrays.items() if is_on_device(array)]
        if 0 < len(on_device) < len(arrays):
            raise RefusalError(f"found {on_device[0]} on the device, expected all or none there")
        operands = self._interface.operands
        written = [n for n, each in operands.items() if each.is_written and n not in self._fixed]
        updated = [name for name in written if operands[name].role == "updated"]
        left_out = [name for name in updated if name not in arrays]
        if left_out not in ([], updated):
            raise RefusalError(f"found no {left_out[0]}, expected all or none of {updated}")
        self._handle.set_overwrite(bool(left_out))
        empty = self._empty_on_device if on_device else self._outputs.empty
        for name in written:
            if name not in arrays:
                shape = self._interface.shape_of(name, sizes)
                if (dtype := operands[name].dtype) is None:
                    raise RefusalError(f"found no {name}, expected it, since its type is unknown")
                arrays[name] = empty(shape, dtype)
        if on_device:
            self._handle.enqueue(arrays, written)
        else:
            self._handle.call(arrays)
        return {name: arrays[name] for name in written}

    def _empty_on_device(self, shape: tuple[int, ...], dtype: Any) -> Array:
        import pyopencl.array

        return pyopencl.array.empty(self.queue, shape, dtype)


def _folder_of(design: StrPath | Results) -> Path:
    if not isinstance(design, Results):
        folder = Path(design)
        within = [] if (folder / "design.json").exists() else folder.glob("*/design.json")
        if names := sorted(file.parent.name for file in within):
            raise RefusalError(
                f"{folder}: found {len(names)} designs, expected one such as {names[0]}"
            )
        if (folder / "results.csv").exists():
            raise RefusalError(
                f"{folder}: found a sweep, expected a design or clsweep.load() of it"
            )
        return folder
    winner = design.best()
    if (found := design.design_folders([winner])[0]) is None:
        name = winner["design"]
        raise RefusalError(f"{design.folder}: found no design {name} as it was when it won")
    return found
