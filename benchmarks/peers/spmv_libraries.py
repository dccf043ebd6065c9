# SPDX-License-Identifier: BSD-3-Clause
"""One library's y += A x, as a process that spmv_speed.py drives.

It checks its result once. Then, for each number on standard input, it takes that many samples and
prints them in milliseconds as a line of JSON.
"""

import ctypes
import json
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, Protocol

import numpy as np
import scipy.sparse
from numpy.typing import NDArray

Vector = NDArray[np.floating[Any]]


class Library(Protocol):
    def sample_ms(self) -> float:
        """Restores y outside the timed region, and applies the matrix once."""

    def result(self) -> Vector: ...


class OnHost:
    def __init__(self, apply: Callable[[Vector], None], y: Vector) -> None:
        self._apply, self._start, self._y = apply, y, y.copy()

    def sample_ms(self) -> float:
        np.copyto(self._y, self._start)
        start = time.perf_counter()
        self._apply(self._y)
        return 1e3 * (time.perf_counter() - start)

    def result(self) -> Vector:
        return self._y


def with_scipy(matrix: Any, x: Vector, y: Vector) -> Library:
    def apply(out: Vector) -> None:
        out += matrix @ x

    return OnHost(apply, y)


class _MatrixDescription(ctypes.Structure):
    _fields_ = (("type", ctypes.c_int), ("mode", ctypes.c_int), ("diag", ctypes.c_int))


def with_mkl(matrix: Any, x: Vector, y: Vector, optimize: bool) -> Library:
    mkl = ctypes.CDLL(str(next(Path(sys.prefix, "lib").glob("libmkl_rt.so*"))))
    letter, one = ("s", ctypes.c_float(1)) if x.dtype == np.float32 else ("d", ctypes.c_double(1))
    # The constants are those of mkl_spblas.h.
    zero_based, not_transposed, general = 0, 10, _MatrixDescription(20, 42, 50)
    handle = ctypes.c_void_p()

    def call(name: str, *arguments: object) -> None:
        if status := getattr(mkl, f"mkl_sparse_{name}")(*arguments):
            raise RuntimeError(f"mkl_sparse_{name} returned {status}")

    arrays = (matrix.indptr[:-1], matrix.indptr[1:], matrix.indices, matrix.data)
    pointers = [array.ctypes for array in arrays]
    call(f"{letter}_create_csr", ctypes.byref(handle), zero_based, *matrix.shape, *pointers)
    if optimize:
        call("set_mv_hint", handle, not_transposed, general, 1_000_000)
        call("optimize", handle)
    return OnHost(
        lambda out: call(
            f"{letter}_mv", not_transposed, one, handle, general, x.ctypes, one, out.ctypes
        ),
        y,
    )


class Cusparse:
    """Timed by the device's events, as clsweep's kernels are."""

    def __init__(self, matrix: Any, x: Vector, y: Vector) -> None:
        import cupy
        import cupyx.cusparse
        import cupyx.scipy.sparse

        self._cuda, self._spmv = cupy.cuda, cupyx.cusparse.spmv
        self._matrix = cupyx.scipy.sparse.csr_matrix(matrix)
        self._x, self._start, self._y = (cupy.asarray(vector) for vector in (x, y, y))
        self._busy = cupy.zeros(1 << 12)
        self._spin = cupy.ElementwiseKernel(
            "", "float64 out", "for (int i = 0; i < 200000; ++i) out = out * 0.5 + 1", "spin"
        )

    def sample_ms(self) -> float:
        self._y[...] = self._start
        start, end = self._cuda.Event(), self._cuda.Event()
        # The device is kept busy while Python enqueues, or it would be timed waiting for Python.
        self._spin(self._busy)
        start.record()
        self._spmv(self._matrix, self._x, self._y, alpha=1, beta=1)
        end.record()
        end.synchronize()
        return float(self._cuda.get_elapsed_time(start, end))

    def result(self) -> Vector:
        return np.asarray(self._y.get())


LIBRARIES: dict[str, Callable[[Any, Vector, Vector], Library]] = {
    "scipy": with_scipy,
    "mkl": lambda matrix, x, y: with_mkl(matrix, x, y, optimize=False),
    "mkl-optimized": lambda matrix, x, y: with_mkl(matrix, x, y, optimize=True),
    "cusparse": Cusparse,
}


def verify(found: Vector, matrix: Any, x: Vector, y: Vector) -> None:
    exact = matrix.astype(np.float64)
    magnitudes = abs(exact) @ abs(x) + abs(y)
    bounds = (np.diff(matrix.indptr) + 1) * np.finfo(x.dtype).eps * magnitudes
    if not np.all(abs(found - (exact @ x + y)) <= bounds):
        sys.exit("the library's result is wrong")


def main() -> None:
    name, matrix_file, precision = sys.argv[1:]
    dtype = np.float32 if precision == "f32" else np.float64
    matrix = scipy.sparse.csr_matrix(scipy.sparse.load_npz(matrix_file), dtype=dtype)
    random = np.random.default_rng(1)
    y, x = (random.uniform(-1, 1, size).astype(dtype) for size in matrix.shape)
    library = LIBRARIES[name](matrix, x, y)
    library.sample_ms()
    verify(library.result(), matrix, x, y)
    for line in sys.stdin:
        library.sample_ms()  # Warms up the caches and the threads.
        print(json.dumps([library.sample_ms() for _ in range(int(line))]), flush=True)


if __name__ == "__main__":
    main()
