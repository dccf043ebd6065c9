# SPDX-License-Identifier: BSD-3-Clause
"""One handle of libclsweep, with Python's types for its arguments."""

import os
import threading
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from clsweep.calling.arrays import Array
from clsweep.support.errors import RefusalError
from clsweep.support.library import check, library, parsed


class Handle:
    def __init__(self, folder: Path, device: str | int | None, queue: Any) -> None:
        """`queue` is PyOpenCL's, or None."""
        self._ffi, self._c = ffi, c = library()
        self._process = os.getpid()
        self._lock = threading.Lock()  # cffi lets other threads run during a call.
        opened = ffi.new("clsweep_kernel**")
        if queue is None:
            choice = ffi.NULL if device is None else str(device).encode()
            check(c.clsweep_open_on_device(os.fsencode(folder), choice, opened))
        else:
            check(c.clsweep_open(os.fsencode(folder), ffi.cast("void*", queue.int_ptr), opened))
        self._kernel = ffi.gc(opened[0], c.clsweep_close)
        self.description = parsed(c.clsweep_describe(self._kernel))
        self._names: dict[str, Any] = {}

    @property
    def queue_address(self) -> int:
        return int(self._ffi.cast("intptr_t", self._c.clsweep_queue(self._kernel)))

    def bind(self, sizes: Mapping[str, int], fixed: Mapping[str, Array]) -> None:
        if beyond := [name for name, size in sizes.items() if abs(size) >= 2**63]:
            raise RefusalError(f"found {beyond[0]} = {sizes[beyond[0]]}, which is beyond 64 bits")
        listed = [(self._name(name), size) for name, size in sizes.items()]
        self._call(self._c.clsweep_bind, listed, len(listed), self._arrays(fixed), len(fixed))

    def update(self, name: str, values: Array) -> None:
        self._call(self._c.clsweep_update, self._arrays({name: values}))

    def read(self, name: str, room: Array) -> None:
        self._call(self._c.clsweep_read, *self._arrays({name: room})[0])

    def set_overwrite(self, overwrite: bool) -> None:
        self._call(self._c.clsweep_set_overwrite, overwrite)

    def call(self, arrays: Mapping[str, Array]) -> None:
        self._call(self._c.clsweep_call, self._arrays(arrays), len(arrays))

    def enqueue(self, buffers: Mapping[str, Any], events: Sequence[Any]) -> int:
        """Takes PyOpenCL's objects. Returns the address of an event, which the caller releases."""
        ffi = self._ffi
        listed = [
            (self._name(name), ffi.cast("void*", 0 if buffer is None else buffer.int_ptr))
            for name, buffer in buffers.items()
        ]
        awaited = [ffi.cast("void*", event.int_ptr) for event in events]
        done = ffi.new("cl_event*")
        self._call(self._c.clsweep_enqueue, listed, len(listed), len(awaited), awaited, done)
        return int(ffi.cast("intptr_t", done[0]))

    def _call(self, function: Any, *arguments: object) -> None:
        if os.getpid() != self._process:  # It would wait for a driver's threads, which are gone.
            raise RefusalError("found a kernel from before a fork; use the start method 'spawn'")
        with self._lock:
            check(function(self._kernel, *arguments))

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
