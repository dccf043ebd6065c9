# SPDX-License-Identifier: BSD-3-Clause
"""CLBlast on the first OpenCL device, and cuBLAS and cuSPARSE through CuPy."""

import ctypes
import time
from collections.abc import Callable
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


class Cuda:
    """Timed by the device's events, as clsweep's kernels are."""

    def __init__(self, operands: Operands) -> None:
        import cupy
        import cupyx.cusparse
        import cupyx.scipy.sparse

        self._cuda = cupy.cuda
        self._multiply: Callable[[], object]
        self._start = cupy.asarray(operands.start)
        if operands.operation == "gemm":
            left, right, out = map(cupy.asarray, (operands.left, operands.right, operands.start))
            self._multiply = lambda: cupy.matmul(left, right, out=out)
        else:
            # CuPy's SpMM takes column-major operands only.
            left = cupyx.scipy.sparse.csr_matrix(operands.left)
            right, out = (
                cupy.array(array, order="F") for array in (operands.right, operands.start)
            )
            product = cupyx.cusparse.spmv if operands.accumulates else cupyx.cusparse.spmm
            self._multiply = lambda: product(left, right, out, beta=int(operands.accumulates))
        self._result = out
        self._busy = cupy.zeros(1 << 12)
        self._spin = cupy.ElementwiseKernel(
            "", "float64 out", "for (int i = 0; i < 200000; ++i) out = out * 0.5 + 1", "spin"
        )

    def sample_ms(self) -> float:
        self._result[...] = self._start
        start, end = self._cuda.Event(), self._cuda.Event()
        # The device is kept busy while Python enqueues, or it would be timed waiting for Python.
        self._spin(self._busy)
        start.record()
        self._multiply()
        end.record()
        end.synchronize()
        return float(self._cuda.get_elapsed_time(start, end))

    def result(self) -> Any:
        return self._result.get()
