# SPDX-License-Identifier: BSD-3-Clause
"""cuSPARSE, cuBLAS and Mops on one of clsweep's cases, through their C APIs and CuPy."""

import ctypes
import functools
import statistics
from collections.abc import Callable, Iterator
from ctypes import byref, c_int64, c_size_t, c_void_p
from pathlib import Path
from typing import Any

import cupy
import numpy as np

from mops_library import FUNCTIONS, tensor

# From cusparse.h, cublas_api.h and library_types.h.
NOT_TRANSPOSED = 0
INDICES = (2, 2, 0)  # 32-bit offsets and columns, from zero.
ROW_MAJOR = 2
SPMV_CSR = {"CSR 1": 2, "CSR 2": 3}
SPMV_SELL = 5
SPMM_CSR = {"CSR 1": 4, "CSR 2": 6, "CSR 3": 12}

SLICE = 32
MOST_PADDING = 3
MOPS_ON_CUDA = ("hpe", "sap", "opsa")

Call = Callable[[], None]
SetUps = Iterator[tuple[str, Call]]


def call(library: str, function: str, *arguments: object) -> None:
    words = [c_void_p(a.data.ptr) if isinstance(a, cupy.ndarray) else a for a in arguments]
    if status := getattr(_loaded(library), function)(*words):
        raise RuntimeError(f"{function} returned {status}")


@functools.cache
def _loaded(library: str) -> ctypes.CDLL:
    return ctypes.CDLL(library)


sparse = functools.partial(call, "libcusparse.so")
blas = functools.partial(call, "libcublas.so")


def created(library: Callable[..., None], function: str, *arguments: object) -> c_void_p:
    handle = c_void_p()
    library(function, byref(handle), *arguments)
    return handle


def sizes(*counts: int) -> list[c_int64]:
    return [c_int64(count) for count in counts]


class Peer:
    """The fastest of a library's set-ups, each of which is verified as a design would be."""

    def __init__(self, operation: str, case: Path, libmops: str) -> None:
        self._host = {f.name.removesuffix(".npy"): np.load(f) for f in case.glob("real/*.npy")}
        (output,) = (name.split(".")[0] for name in self._host if name.endswith(".expected"))
        self._expected, self._bound = (
            self._host.pop(f"{output}.{x}") for x in ("expected", "bound")
        )
        self._start = self._host.get(output)
        self._real = next(array.dtype for array in self._host.values() if array.dtype.kind == "f")
        if operation == "opsa":  # Mops' kernel needs its edges sorted by output.
            order = np.argsort(self._host["PO"], kind="stable")
            self._host = {name: array[order] for name, array in self._host.items()}
        self._arrays = {name: cupy.asarray(array) for name, array in self._host.items()}
        self._result = cupy.empty(self._expected.shape, self._real)
        single = self._real == np.float32
        self._type = 0 if single else 1
        self._zero, self._one = (
            byref((ctypes.c_float if single else ctypes.c_double)(v)) for v in (0, 1)
        )

        products = {
            "spmv": self._spmv,
            "spmm": self._spmm,
            "gemm": self._gemm,
            "strassen": self._gemm,
        }
        set_ups = products[operation]() if operation in products else self._mops(operation, libmops)
        timed = [(self._verified_ms(name, run), name, run) for name, run in set_ups]
        _, self.name, self._run = min(timed, key=lambda entry: entry[0])

    def median_ms(self, samples: int) -> float:
        return self._median_ms(self._run, samples)

    def _median_ms(self, run: Call, samples: int) -> float:
        return statistics.median([self._sample_ms(run) for _ in range(samples + 1)][1:])

    def _sample_ms(self, run: Call) -> float:
        """As clsweep takes a sample: y comes from the host, and the device is busy meanwhile."""
        if self._start is not None:
            self._result.set(self._start)
        start, end = cupy.cuda.Event(), cupy.cuda.Event()
        _gate()((1,), (1,), ())
        start.record()
        run()
        end.record()
        end.synchronize()
        return float(cupy.cuda.get_elapsed_time(start, end))

    def _verified_ms(self, name: str, run: Call) -> float:
        self._result.fill(0)
        self._sample_ms(run)
        if not np.all(abs(self._result.get() - self._expected).ravel() <= self._bound.ravel()):
            raise RuntimeError(f"the result of {name} is wrong")
        return self._median_ms(run, 9)

    def _csr(self, cols: int) -> c_void_p:
        starts, columns, values = (self._arrays[name] for name in ("Ap", "Aj", "Ax"))
        shape = sizes(len(starts) - 1, cols, len(values))
        return created(
            sparse, "cusparseCreateCsr", *shape, starts, columns, values, *INDICES, self._type
        )

    def _sliced_ell(self, cols: int) -> c_void_p | None:
        starts, nnz = self._arrays["Ap"], len(self._arrays["Ax"])
        rows = len(starts) - 1
        lengths = cupy.pad(cupy.diff(starts), (0, -rows % SLICE))
        offsets = cupy.pad(cupy.cumsum(lengths.reshape(-1, SLICE).max(axis=1)) * SLICE, (1, 0))
        if (slots := int(offsets[-1])) > MOST_PADDING * nnz:
            return None
        entry = cupy.arange(nnz)
        row = cupy.searchsorted(starts, entry.astype(np.int32), "right") - 1
        slot = offsets[row // SLICE] + (entry - starts[row]) * SLICE + row % SLICE
        columns, values = cupy.full(slots, -1, np.int32), cupy.zeros(slots, self._real)
        columns[slot], values[slot] = self._arrays["Aj"], self._arrays["Ax"]
        self._sell = (offsets.astype(np.int32), columns, values)
        shape = sizes(rows, cols, nnz, slots, SLICE)
        return created(sparse, "cusparseCreateSlicedEll", *shape, *self._sell, *INDICES, self._type)

    def _preprocessed(self, function: str, *arguments: object) -> Call:
        arguments = (created(sparse, "cusparseCreate"), *arguments)
        size = c_size_t()
        sparse(f"{function}_bufferSize", *arguments, byref(size))
        workspace = cupy.empty(size.value + 1, np.uint8)
        sparse(f"{function}_preprocess", *arguments, workspace)
        return lambda: sparse(function, *arguments, workspace)

    def _spmv(self) -> SetUps:
        cols = len(self._arrays["x"])
        x, y = (
            created(sparse, "cusparseCreateDnVec", *sizes(len(vector)), vector, self._type)
            for vector in (self._arrays["x"], self._result)
        )
        formats = [(name, self._csr(cols), algorithm) for name, algorithm in SPMV_CSR.items()]
        if sell := self._sliced_ell(cols):
            formats.append(("SELL", sell, SPMV_SELL))
        for name, matrix, algorithm in formats:
            product = (NOT_TRANSPOSED, self._one, matrix, x, self._one, y, self._type, algorithm)
            yield f"cuSPARSE {name}", self._preprocessed("cusparseSpMV", *product)

    def _spmm(self) -> SetUps:
        b, c = (
            created(
                sparse,
                "cusparseCreateDnMat",
                *sizes(*dense.shape, dense.shape[1]),
                dense,
                self._type,
                ROW_MAJOR,
            )
            for dense in (self._arrays["B"], self._result)
        )
        for name, algorithm in SPMM_CSR.items():
            matrix = self._csr(len(self._arrays["B"]))
            product = (self._one, matrix, b, self._zero, c, self._type, algorithm)
            yield (
                f"cuSPARSE {name}",
                self._preprocessed("cusparseSpMM", NOT_TRANSPOSED, NOT_TRANSPOSED, *product),
            )

    def _gemm(self) -> SetUps:
        a, b = self._arrays["A"], self._arrays["B"]
        (m, k), n = a.shape, b.shape[1]
        function = "cublasSgemm_v2" if self._real == np.float32 else "cublasDgemm_v2"
        # cuBLAS is column-major, where the same arrays are the transposes.
        form = (created(blas, "cublasCreate_v2"), NOT_TRANSPOSED, NOT_TRANSPOSED, n, m, k)
        yield (
            "cuBLAS",
            lambda: blas(function, *form, self._one, b, n, a, k, self._zero, self._result, n),
        )

    def _mops(self, operation: str, libmops: str) -> SetUps:
        name, operands = FUNCTIONS[operation]
        function = f"mops_cuda_{name}_f{8 * self._real.itemsize}"
        arrays = [self._result, *(self._arrays[operand] for operand in operands.split())]
        tensors = [tensor(array.data.ptr, array.shape) for array in arrays]
        yield "Mops", lambda: call(libmops, function, *tensors)


@functools.cache
def _gate() -> Any:
    body = "for (long long end = clock64() + 1000000; clock64() < end;) {}"
    return cupy.RawKernel(f'extern "C" __global__ void spin() {{ {body} }}', "spin")
