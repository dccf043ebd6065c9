# SPDX-License-Identifier: BSD-3-Clause
"""SciPy, OpenBLAS and MKL, timed by the host's clock."""

import ctypes
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from operands import Library, Operands

# From mkl_cblas.h and mkl_spblas.h.
ROW_MAJOR = 101
CBLAS_NOT_TRANSPOSED = 111
SPARSE_NOT_TRANSPOSED = 10
ZERO_BASED = 0
GENERAL_MATRIX = (20, 42, 50)
EXPECTED_CALLS = 1_000_000


class OnCpu:
    """`bind` is given the result's array, so that the timed call has nothing left to look up."""

    def __init__(self, operands: Operands, bind: Callable[[Any], Callable[[], object]]) -> None:
        self._operands = operands
        self._result = aligned(operands.start)
        self._multiply = bind(self._result)

    def sample_ms(self) -> float:
        if self._operands.accumulates:
            np.copyto(self._result, self._operands.start)
        start = time.perf_counter()
        self._multiply()
        return 1e3 * (time.perf_counter() - start)

    def result(self) -> Any:
        return self._result


def aligned(array: Any) -> Any:
    """A copy that starts on a cache line, as an OpenCL buffer does."""
    spare = np.empty(array.nbytes + 64, np.uint8)
    copy = spare[-spare.ctypes.data % 64 :][: array.nbytes].view(array.dtype).reshape(array.shape)
    np.copyto(copy, array)
    return copy


def address(array: Any) -> Any:
    """A pointer that keeps the array alive."""
    return array.ctypes.data_as(ctypes.c_void_p)


def with_scipy(operands: Operands) -> Library:
    return OnCpu(operands, lambda y: lambda: np.add(y, operands.left @ operands.right, out=y))


def with_openblas(operands: Operands) -> Library:
    """NumPy's wheels carry it."""
    if "openblas" not in str(np.show_config("dicts")).lower():
        sys.exit("this NumPy does not use OpenBLAS")
    left, right = aligned(operands.left), aligned(operands.right)
    return OnCpu(operands, lambda out: partial(np.matmul, left, right, out=out))


class _MatrixDescription(ctypes.Structure):
    _fields_ = (("type", ctypes.c_int), ("mode", ctypes.c_int), ("diag", ctypes.c_int))


def with_mkl(operands: Operands, optimize: bool = False) -> Library:
    mkl = ctypes.CDLL(str(next(Path(sys.prefix, "lib").glob("libmkl_rt.so*"))))
    single = operands.right.dtype == np.float32
    letter = "s" if single else "d"
    zero, one = (ctypes.c_float(value) if single else ctypes.c_double(value) for value in (0, 1))
    (m, k), n = operands.left.shape, operands.right.shape[-1]
    right = address(aligned(operands.right))

    if operands.operation == "gemm":
        gemm, left = getattr(mkl, f"cblas_{letter}gemm"), address(aligned(operands.left))
        form = (ROW_MAJOR, CBLAS_NOT_TRANSPOSED, CBLAS_NOT_TRANSPOSED, m, n, k)
        return OnCpu(
            operands, lambda c: partial(gemm, *form, one, left, k, right, n, zero, address(c), n)
        )

    def call(name: str, *arguments: object) -> None:
        if status := getattr(mkl, f"mkl_sparse_{name}")(*arguments):
            raise RuntimeError(f"mkl_sparse_{name} returned {status}")

    matrix, handle, general = operands.left, ctypes.c_void_p(), _MatrixDescription(*GENERAL_MATRIX)
    arrays = (matrix.indptr[:-1], matrix.indptr[1:], matrix.indices, matrix.data)
    call(f"{letter}_create_csr", ctypes.byref(handle), ZERO_BASED, m, k, *map(address, arrays))
    vector = operands.operation == "spmv"
    if optimize:
        hint, shape = ("set_mv_hint", ()) if vector else ("set_mm_hint", (ROW_MAJOR, n))
        call(hint, handle, SPARSE_NOT_TRANSPOSED, general, *shape, EXPECTED_CALLS)
        call("optimize", handle)
    head = (SPARSE_NOT_TRANSPOSED, one, handle, general)
    if vector:
        mv = getattr(mkl, f"mkl_sparse_{letter}_mv")
        return OnCpu(operands, lambda y: partial(mv, *head, right, one, address(y)))
    mm = getattr(mkl, f"mkl_sparse_{letter}_mm")
    return OnCpu(
        operands, lambda c: partial(mm, *head, ROW_MAJOR, right, n, n, zero, address(c), n)
    )
