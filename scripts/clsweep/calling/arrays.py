# SPDX-License-Identifier: BSD-3-Clause
"""NumPy arrays and SciPy matrices in the form in which the library takes them."""

import ctypes
import math
import weakref
from collections import deque
from typing import Any

import numpy as np
import scipy.sparse

from clsweep.support.errors import RefusalError

Array = Any

_SPARE_OUTPUTS = 2


def is_on_device(array: object) -> bool:
    """Whether it is PyOpenCL's, which need not be installed."""
    return hasattr(array, "base_data")


def is_sorted_csr(matrix: Any) -> bool:
    return bool(matrix.format == "csr" and matrix.has_canonical_format)


def converted(name: str, values: Array, dtype: np.dtype[Any] | None) -> Array:
    """Without a copy if it has that type already, and is in row-major order."""
    given = np.asarray(values)
    if dtype is not None and given.dtype == dtype and given.flags.carray:
        return given
    if given.dtype.kind not in "buif":
        raise RefusalError(f"found {given.dtype} in {name}, expected real numbers or integers")
    dtype = dtype or given.dtype.newbyteorder("=")
    with np.errstate(invalid="ignore"):
        array = np.require(given, dtype, ["C_CONTIGUOUS", "ALIGNED"])
    if dtype.kind != "f" and given.dtype != dtype and (changed := array != given).any():
        raise RefusalError(f"found {given[changed][0]} in {name}, which {dtype} cannot hold")
    return array


class Csr:
    """A matrix with its columns in order and no entry twice, and the way there from its data."""

    def __init__(self, matrix: Any) -> None:
        if not scipy.sparse.issparse(matrix) or matrix.ndim != 2:
            raise RefusalError(f"found {type(matrix).__name__}, expected a SciPy sparse matrix")
        if max(*matrix.shape, matrix.nnz) >= 2**31:
            raise RefusalError(f"found {matrix!r}, which is beyond 32-bit indices")
        if matrix.dtype.kind not in "buif":
            raise RefusalError(f"found a matrix of {matrix.dtype}, expected real numbers")
        if matrix.format not in ("csr", "csc", "coo"):
            matrix = matrix.tocsr()
        self.shape: tuple[int, int] = matrix.shape
        self.data_count: int = matrix.nnz
        self._order: Array = None
        self._firsts: Array = None  # Of each run of entries at one place, if there are any.
        self._source = weakref.ref(matrix)
        self._indices: list[Array] = []  # As they were when `_order` was worked out.
        if is_sorted_csr(matrix):
            starts, columns = matrix.indptr, matrix.indices[: matrix.nnz]
        else:
            self._indices = [each.copy() for each in _indices_of(matrix)]
            starts, columns = self._sorted(matrix.tocoo())
        self.structure: dict[str, Array] = {
            "Ap": converted("indptr", starts, np.dtype(np.int32)),
            "Aj": converted("indices", columns, np.dtype(np.int32)),
        }
        self.sizes = {"rows": self.shape[0], "cols": self.shape[1], "nnz": len(columns)}
        self.values: Array = self._in_order(matrix.data[: matrix.nnz])

    def arranged(self, data: Any) -> Array:
        """From a matrix of the same structure, or from the present order of the given one's `data`.

        Many of SciPy's functions sort a matrix in place, so that order may have changed.
        """
        if scipy.sparse.issparse(data):
            return self._like(data).values
        source = None if self._order is None else self._source()
        if source is None or all(map(np.array_equal, _indices_of(source), self._indices)):
            return self._in_order(data)
        return self._like(source)._in_order(data)

    def _like(self, matrix: Any) -> "Csr":
        other = Csr(matrix)
        pairs = ((array, other.structure[name]) for name, array in self.structure.items())
        if other.shape != self.shape or not all(np.array_equal(*pair) for pair in pairs):
            raise RefusalError("found a matrix of another structure, expected only new values")
        return other

    def _in_order(self, data: Array) -> Array:
        data = converted("data", data, None)
        if data.shape != (self.data_count,):
            raise RefusalError(f"found the shape {data.shape}, expected ({self.data_count},)")
        data = data if self._order is None else data[self._order]
        return data if self._firsts is None else np.add.reduceat(data, self._firsts, dtype=float)

    def detach(self) -> None:
        """Lets go of the matrix's arrays, which its owner may change."""
        self.structure = {name: array.copy() for name, array in self.structure.items()}
        del self.values

    def _sorted(self, entries: Any) -> tuple[Array, Array]:
        places = entries.row.astype(np.int64) * self.shape[1] + entries.col
        self._order = np.argsort(places, kind="stable")
        places = places[self._order]
        firsts = np.flatnonzero(np.diff(places, prepend=-1))
        self._firsts = firsts if len(firsts) < len(places) else None
        rows, columns = np.divmod(places[firsts], max(self.shape[1], 1))
        return np.searchsorted(rows, np.arange(self.shape[0] + 1)), columns


def _indices_of(matrix: Any) -> tuple[Array, Array]:
    return (matrix.row, matrix.col) if matrix.format == "coo" else (matrix.indptr, matrix.indices)


class Outputs:
    """Aligned arrays, whose memory is used again once nothing refers to them.

    For fresh memory the system must clear every page, which takes a good part of a product's time.
    """

    def __init__(self, alignment: int) -> None:
        self._alignment = alignment
        self._spare: deque[Array] = deque(maxlen=_SPARE_OUTPUTS)

    def empty(self, shape: tuple[int, ...], dtype: np.dtype[Any]) -> Array:
        size = math.prod(shape) * dtype.itemsize
        memory: Array = self._spare.pop() if self._spare else None
        if memory is None or len(memory) != size + self._alignment:
            memory = np.empty(size + self._alignment, np.uint8)
        # Every view of the result keeps this object alive, and so the memory in use.
        lease: Any = (ctypes.c_char * size).from_buffer(
            memory, -memory.ctypes.data % self._alignment
        )
        weakref.finalize(lease, self._spare.append, memory).atexit = False
        return np.frombuffer(lease, dtype).reshape(shape)
