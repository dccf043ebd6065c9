# SPDX-License-Identifier: BSD-3-Clause
"""A design as a function."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from clsweep.analysis.results import Results
from clsweep.calling.arrays import Array, Outputs, is_on_device
from clsweep.calling.defaults import allow_calling_thread
from clsweep.calling.handle import Handle, Turns, refuse_folder_of_designs
from clsweep.calling.images import ImageShapes
from clsweep.calling.interface import Arrays, Interface, Sizes
from clsweep.calling.pattern import is_sorted_csr
from clsweep.spec.options import StrPath
from clsweep.support import bindings
from clsweep.support.errors import RefusalError, unknown


@dataclass(frozen=True)
class _Fixed:
    """Sizes and operands that stay from call to call. The arrays are copies that never change."""

    sizes: Sizes = field(default_factory=dict)
    arrays: Arrays = field(default_factory=dict)
    was_sorted: bool = False  # Whether Ax is in another order than the matrix that was given.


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
        self._folder, self._device_choice = _folder_of(design).absolute(), device
        if queue is None and bindings.describe(self._folder).get("calling_thread"):
            allow_calling_thread()
        self._handle = Handle(self._folder, device, queue)
        described = self._handle.description
        self.design: str = described["design"]
        self.device: str = described["device"]
        if queue is not None:
            self._device_choice = self.device
        self._interface = Interface(described)
        self._images = ImageShapes(self._folder, self._interface.own_sizes)
        self._outputs = Outputs(described["alignment"])
        self._turns = Turns()
        self._queue = queue
        self._fixed = _Fixed()
        # The library holds these operands. They may differ from `_fixed` after a refused call.
        self._bound: _Fixed | None = None
        self.update(**fixed)

    def __getstate__(self) -> tuple[Path, str | int | None, _Fixed]:
        """A copy opens the design's folder again, and has a queue of its own."""
        with self._turns.take():
            return self._folder, self._device_choice, self._as_it_is_now(self._fixed)

    def __setstate__(self, state: tuple[Path, str | int | None, _Fixed]) -> None:
        Kernel.__init__(self, state[0], device=state[1])
        self._fixed = state[2]

    @property
    def queue(self) -> Any:
        """A `pyopencl.CommandQueue`, in whose context arrays for this kernel must be."""
        if self._queue is None:
            import pyopencl

            self._queue = pyopencl.CommandQueue.from_int_ptr(self._handle.queue_address)
        return self._queue

    def update(self, /, **fixed: Any) -> None:
        """New values keep the layout. New sizes, indices or shapes make a new layout."""
        with self._turns.take():
            changed = self._changed(fixed)
            sizes = self._interface.sizes_of(changed.arrays, changed.sizes)
            # A call may bring more operands, and only a built-in operation says which are missing.
            missing = self._interface.missing({*sizes, *changed.arrays})
            if self._interface.is_built_in and not missing:
                self._bind(sizes, changed.arrays)
            else:
                for name, operand in self._interface.operands.items():
                    if operand.range and name in changed.arrays:
                        self._handle.check(sizes, name, changed.arrays[name])
                has_those_sizes = self._bound and sizes.items() <= self._bound.sizes.items()
                if self._bound and has_those_sizes and self._differing(changed.arrays) is not None:
                    self._bind(self._bound.sizes, changed.arrays)
            self._fixed = changed

    def __call__(self, /, **operands: Any) -> Any:
        """Returns the output, or a dictionary if there are several."""
        with self._turns.take():
            changes = {name: operands.pop(name) for name in list(operands) if self._is_fixed(name)}
            fixed = self._changed(changes) if changes else self._fixed
            arrays = {name: self._interface.passed(name, each) for name, each in operands.items()}
            sizes = self._interface.sizes_of(fixed.arrays | arrays, fixed.sizes)
            if missing := self._interface.missing({*sizes, *fixed.arrays}):
                giver = self._interface.input_with(missing[0])
                absent = giver if giver and giver not in {*arrays, *fixed.arrays} else missing[0]
                raise RefusalError(f"found no {absent}, expected it as an argument")
            self._interface.check_views(arrays, sizes)
            self._images.check(fixed.arrays | arrays, sizes)
            self._bind(sizes, fixed.arrays)
            outputs = self._apply(arrays, sizes, fixed)
            self._fixed = fixed
        return outputs.popitem()[1] if len(outputs) == 1 else outputs

    def read(self, name: str) -> Array:
        """Returns a copy of a fixed operand as it is now."""
        with self._turns.take():
            if name not in self._fixed.arrays:
                raise unknown("fixed operand", name, self._fixed.arrays)
            return self._as_it_is_now(self._fixed).arrays[name].copy()

    def _is_fixed(self, name: str) -> bool:
        return name in self._fixed.arrays or self._interface.is_always_fixed(name)

    def _changed(self, given: dict[str, Any]) -> _Fixed:
        old = self._fixed
        sizes, arrays = self._interface.fixed_from(given)
        if "Ax" in given and old.was_sorted and "Aj" not in arrays:
            found = "found Ax, and A was given in another order than sorted CSR"
            raise RefusalError(f"{found}; expected the whole matrix as A")
        was_sorted = old.was_sorted
        if "Aj" in arrays:
            was_sorted = "A" in given and not is_sorted_csr(given["A"])
        if self._bound and any(map(self._is_written, old.arrays)):
            old = self._fixed = self._as_it_is_now(old)
        # A scalar is a size while it is a whole number, and else an array of one.
        kept = {name: each for name, each in old.arrays.items() if name not in sizes}
        for name, array in arrays.items():
            is_indices = name in kept and not self._interface.holds_values(name)
            is_alike = is_indices and array.dtype == kept[name].dtype
            if not (is_alike and np.array_equal(array, kept[name])):
                kept[name] = array.copy()
        stated = {name: size for name, size in (old.sizes | sizes).items() if name not in arrays}
        return _Fixed(stated, kept, was_sorted)

    def _is_written(self, name: str) -> bool:
        return name in self._interface.operands and self._interface.operands[name].is_written

    def _as_it_is_now(self, fixed: _Fixed) -> _Fixed:
        """Reads back each fixed operand that a user's kernel may have written to."""
        arrays = dict(fixed.arrays)
        for name in filter(self._is_written, fixed.arrays):
            if self._bound and self._bound.arrays.get(name) is arrays[name]:
                arrays[name] = np.empty_like(arrays[name])
                self._handle.read(name, arrays[name])
        return _Fixed(fixed.sizes, arrays, fixed.was_sorted)

    def _differing(self, arrays: Arrays) -> Arrays | None:
        """Returns the values that the library lacks, or None if more than values differ."""
        bound = self._bound.arrays if self._bound else None
        if bound is None or bound.keys() != arrays.keys():
            return None
        new = {name: each for name, each in arrays.items() if each is not bound[name]}
        is_alike = (
            self._interface.holds_values(name)
            and (each.shape, each.dtype) == (bound[name].shape, bound[name].dtype)
            for name, each in new.items()
        )
        return new if all(is_alike) else None

    def _bind(self, sizes: Sizes, arrays: Arrays) -> None:
        new = self._differing(arrays)
        if self._bound is None or new is None or sizes != self._bound.sizes:
            self._handle.bind(sizes, self._as_it_is_now(_Fixed(sizes, arrays)).arrays)
            self._bound = _Fixed(sizes, dict(arrays))
            return
        for name, values in new.items():
            self._handle.update(name, values)
            self._bound.arrays[name] = values

    def _apply(self, arrays: Arrays, sizes: Sizes, fixed: _Fixed) -> Arrays:
        """An output that the caller leaves out is made here, and starts from zero."""
        on_device = [name for name, array in arrays.items() if is_on_device(array)]
        if 0 < len(on_device) < len(arrays):
            raise RefusalError(f"found {on_device[0]} on the device, expected all or none there")
        operands = self._interface.operands
        written = [n for n, each in operands.items() if each.is_written and n not in fixed.arrays]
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
        refuse_folder_of_designs(folder)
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
