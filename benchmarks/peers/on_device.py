# SPDX-License-Identifier: BSD-3-Clause
"""CLBlast on the first OpenCL device."""

import ctypes
import time
from typing import Any

import numpy as np

from operands import Operands

# From clblast_c.h.
ROW_MAJOR = 101
NOT_TRANSPOSED = 111


class Clblast:
    """Timed by the host's clock, since it gives the event of its last kernel only."""

    def __init__(self, operands: Operands) -> None:
        import pyopencl
        import pyopencl.array

        self._queue = pyopencl.CommandQueue(pyopencl.create_some_context(interactive=False))
        arrays = (operands.left, operands.right, operands.start)
        self._arrays = [pyopencl.array.to_device(self._queue, array) for array in arrays]
        single = operands.right.dtype == np.float32
        self._gemm = getattr(ctypes.CDLL("libclblast.so.1"), f"CLBlast{'S' if single else 'D'}gemm")
        zero, one = (
            ctypes.c_float(value) if single else ctypes.c_double(value) for value in (0, 1)
        )
        size = ctypes.c_size_t
        a, b, c = (
            (ctypes.c_void_p(array.data.int_ptr), size(0), size(array.shape[1]))
            for array in self._arrays
        )
        sizes = map(size, (*operands.start.shape, len(operands.right)))
        queue = ctypes.pointer(ctypes.c_void_p(self._queue.int_ptr))
        form = (ROW_MAJOR, NOT_TRANSPOSED, NOT_TRANSPOSED, *sizes)
        self._arguments = (*form, one, *a, *b, zero, *c, queue, None)

    def sample_ms(self) -> float:
        start = time.perf_counter()
        if status := self._gemm(*self._arguments):
            raise RuntimeError(f"CLBlast returned {status}")
        self._queue.finish()
        return 1e3 * (time.perf_counter() - start)

    def result(self) -> Any:
        return self._arrays[2].get()
