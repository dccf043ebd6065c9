# SPDX-License-Identifier: BSD-3-Clause
"""One handle of libclsweep, with Python's types for its arguments."""

import os
import threading
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any

import numpy as np

from clsweep.calling.arrays import Array
from clsweep.support.errors import RefusalError
from clsweep.support.library import check, library, parsed


class Turns:
    """A handle serves one thread at a time."""

    def __init__(self) -> None:
        self._process = os.getpid()
        self._lock = threading.RLock()

    def take(self) -> AbstractContextManager[object]:
        if os.getpid() != self._process:  # A thread that is gone may hold the lock.
            raise RefusalError("found a kernel from before a fork; use the start method 'spawn'")
        return self._lock


class Handle:
    def __init__(self, folder: Path, device: str | int | None, queue: Any) -> None:
        """`queue` is a PyOpenCL command queue, or None."""
        self._ffi, self._c = ffi, c = library()
        opened = ffi.new("clsweep_kernel**")
        if queue is None:
            choice = ffi.NULL if device is None else str(device).encode()
            check(c.clsweep_open_on_device(os.fsencode(folder), choice, opened))
        else:
            import pyopencl

            if not isinstance(queue, pyopencl.CommandQueue):
                raise RefusalError(f"found {type(queue).__name__}, expected a CommandQueue")
            check(c.clsweep_open(os.fsencode(folder), ffi.cast("void*", queue.int_ptr), opened))
        self._kernel = ffi.gc(opened[0], c.clsweep_close)
        self.description = parsed(c.clsweep_describe(self._kernel))
        self._names: dict[str, Any] = {}

    @property
    def queue_address(self) -> int:
        return int(self._ffi.cast("intptr_t", self._c.clsweep_queue(self._kernel)))

    def bind(self, sizes: Mapping[str, int], fixed: Mapping[str, Array]) -> None:
        self._call(self._c.clsweep_bind, *self._sizes(sizes), self._arrays(fixed), len(fixed))

    def check(self, sizes: Mapping[str, int], name: str, indices: Array) -> None:
        self._call(self._c.clsweep_check, *self._sizes(sizes), self._arrays({name: indices}))

    def update(self, name: str, values: Array) -> None:
        self._call(self._c.clsweep_update, self._arrays({name: values}))

    def read(self, name: str, room: Array) -> None:
        self._call(self._c.clsweep_read, *self._arrays({name: room})[0])

    def set_overwrite(self, overwrite: bool) -> None:
        self._call(self._c.clsweep_set_overwrite, overwrite)

    def call(self, arrays: Mapping[str, Array]) -> None:
        self._call(self._c.clsweep_call, self._arrays(arrays), len(arrays))

    def caller(self, dtype: Any, sizes: Mapping[str, int]) -> Callable[[Array, Array], None]:
        """Gives a `call` for an input and an output of fixed sizes, which costs far less."""
        arrays = self._ffi.new(
            "clsweep_array[]", self._arrays(dict.fromkeys(sizes, np.empty(0, dtype)))
        )
        given, result = arrays[0], arrays[1]
        given.count, result.count = sizes.values()
        view, call, kernel = self._ffi.from_buffer, self._c.clsweep_call, self._kernel

        def apply(source: Array, target: Array) -> None:
            given.elements, result.elements = view(source), view(target)
            if status := call(kernel, arrays, 2):
                check(status)

        return apply

    def enqueue(self, arrays: Mapping[str, Array], written: Sequence[str]) -> None:
        """Takes PyOpenCL's arrays, and keeps to their order of events."""
        import pyopencl

        ffi = self._ffi
        buffers = [
            (self._name(name), ffi.cast("void*", array.base_data.int_ptr if array.size else 0))
            for name, array in arrays.items()
        ]
        after = [ffi.cast("void*", e.int_ptr) for array in arrays.values() for e in array.events]
        done = ffi.new("cl_event*")
        self._call(self._c.clsweep_enqueue, buffers, len(buffers), len(after), after, done)
        event = pyopencl.Event.from_int_ptr(int(ffi.cast("intptr_t", done[0])), retain=False)
        for name in written:
            arrays[name].add_event(event)

    def _call(self, function: Any, *arguments: object) -> None:
        check(function(self._kernel, *arguments))

    def _sizes(self, sizes: Mapping[str, int]) -> tuple[list[tuple[object, int]], int]:
        if beyond := [name for name, size in sizes.items() if abs(size) >= 2**63]:
            raise RefusalError(f"found {beyond[0]} = {sizes[beyond[0]]}, which is beyond 64 bits")
        return [(self._name(name), size) for name, size in sizes.items()], len(sizes)

    def _arrays(self, arrays: Mapping[str, Array]) -> list[tuple[object, ...]]:
        return [
            (
                self._name(name),
                getattr(self._c, f"CLSWEEP_{array.dtype.kind.upper()}{8 * array.itemsize}"),
                self._ffi.cast("void*", array.ctypes.data),
                array.size,
            )
            for name, array in arrays.items()
        ]

    def _name(self, name: str) -> Any:
        if name not in self._names:
            self._names[name] = self._ffi.new("char[]", name.encode())
        return self._names[name]


def refuse_folder_of_designs(folder: Path) -> None:
    """An export of several winners holds a folder for each, and one of them must be named."""
    within = [] if (folder / "design.json").exists() else folder.glob("*/design.json")
    if names := sorted(file.parent.name for file in within):
        raise RefusalError(f"{folder}: found {len(names)} designs, expected one such as {names[0]}")
