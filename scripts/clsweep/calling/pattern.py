# SPDX-License-Identifier: BSD-3-Clause
"""The structure of a SciPy matrix as sorted CSR, and the permutation that sorts its values."""

import copy
from typing import Any

import numpy as np
import scipy.sparse

from clsweep.calling.arrays import Array, converted
from clsweep.support.errors import RefusalError

_INDEX = np.dtype(np.int32)


def with_data(matrix: Any) -> Any:
    """Returns the matrix, or its CSR form if its own format keeps no array of values."""
    if not scipy.sparse.issparse(matrix) or matrix.ndim != 2:
        raise RefusalError(f"found {type(matrix).__name__}, expected a SciPy sparse matrix")
    if max(*matrix.shape, matrix.nnz) >= 2**31:
        raise RefusalError(f"found {matrix!r}, which is beyond 32-bit indices")
    if matrix.dtype.kind not in "buifc":
        raise RefusalError(f"found a matrix of {matrix.dtype}, expected numbers")
    return matrix.tocsr() if matrix.format in ("lil", "dok") else matrix


class Pattern:
    """A copy of a matrix's structure, with its columns in order and no entry twice."""

    def __init__(self, matrix: Any) -> None:
        """`matrix` comes from `with_data`."""
        self.shape: tuple[int, int] = matrix.shape
        self._storage = (matrix.format, matrix.shape, matrix.data.shape)
        self._indices = [each.copy() for each in _indices_of(matrix)]
        self._order: Array = None  # Where each entry is in the matrix's data.
        self._firsts: Array = None  # Where each run of duplicates starts, if there are any.
        self._places: Array = None  # Where each entry is in the structure, if that has others too.
        starts, columns = self._indices if is_sorted_csr(matrix) else self._sorted(matrix)
        self.structure: dict[str, Array] = {
            "Ap": converted("indptr", starts, _INDEX),
            "Aj": converted("indices", columns, _INDEX),
        }
        self.sizes = {"rows": self.shape[0], "cols": self.shape[1], "nnz": len(columns)}

    def following(self, matrix: Any) -> "Pattern":
        """Returns the pattern of a matrix in this structure. It may lack some of the entries."""
        is_stored_alike = self._storage == (matrix.format, matrix.shape, matrix.data.shape)
        if is_stored_alike and all(map(np.array_equal, _indices_of(matrix), self._indices)):
            return self
        other = Pattern(matrix)
        pairs = ((array, other.structure[name]) for name, array in self.structure.items())
        if other.shape == self.shape and all(np.array_equal(*pair) for pair in pairs):
            return other
        own, theirs = self._cells(), other._cells()
        places = np.searchsorted(own, theirs)
        if other.shape != self.shape or not np.array_equal(np.append(own, -1)[places], theirs):
            raise RefusalError(
                "found a matrix of another structure, expected only new values or fewer entries"
            )
        other._places, other.structure, other.sizes = places, self.structure, self.sizes
        return other

    @property
    def lacks_entries(self) -> bool:
        """Whether `values` has zeros in places where the matrix has no entry."""
        return self._places is not None

    def values(self, data: Array) -> Array:
        """Copies an array like the matrix's `data` into CSR order. Duplicates add in 64 bits."""
        data = np.asarray(data) if np.iscomplexobj(data) else converted("data", data, None)
        if data.shape != self._storage[2]:
            expected = f"{self._storage[2]} like the data of the latest matrix"
            raise RefusalError(f"found the shape {data.shape}, expected {expected}")
        data = data.copy() if self._order is None else data.ravel()[self._order]
        if self._firsts is not None:
            wide = np.result_type(data, float) if data.dtype.kind in "fc" else None
            data = np.add.reduceat(data, self._firsts, dtype=wide)
        if self._places is None:
            return data
        spread = np.zeros(self.sizes["nnz"], data.dtype)
        spread[self._places] = data
        return spread

    def matrix(self, values: Array) -> Any:
        """Gives the whole structure with these values."""
        arrays = (values, self.structure["Aj"], self.structure["Ap"])
        return scipy.sparse.csr_array(arrays, shape=self.shape)

    def own_matrix(self, values: Array) -> Any:
        """Gives the matrix without the entries that it lacks."""
        if self._places is None:
            return self.matrix(values)
        starts = np.searchsorted(self._places, self.structure["Ap"])
        arrays = (values[self._places], self.structure["Aj"][self._places], starts)
        return scipy.sparse.csr_array(arrays, shape=self.shape)

    def _cells(self) -> Array:
        rows = np.repeat(np.arange(self.shape[0]), np.diff(self.structure["Ap"]))
        return rows * self.shape[1] + self.structure["Aj"]

    def _sorted(self, matrix: Any) -> tuple[Array, Array]:
        # The entries are numbered from 1, since some formats drop the entries that are 0.
        numbered = copy.copy(matrix)
        numbered.data = np.arange(1, matrix.data.size + 1).reshape(matrix.data.shape)
        try:
            entries = numbered.tocoo()
        except ValueError as error:
            raise RefusalError(f"found a matrix whose indices are damaged: {error}") from error
        places = entries.row.astype(np.int64) * self.shape[1] + entries.col
        by_place = np.argsort(places, kind="stable")
        self._order, places = entries.data[by_place] - 1, places[by_place]
        firsts = np.flatnonzero(np.diff(places, prepend=-1))
        self._firsts = firsts if len(firsts) < len(places) else None
        rows, columns = np.divmod(places[firsts], max(self.shape[1], 1))
        return np.searchsorted(rows, np.arange(self.shape[0] + 1)), columns


def _indices_of(matrix: Any) -> tuple[Array, ...]:
    if matrix.format == "dia":
        return (matrix.offsets,)
    return (matrix.row, matrix.col) if matrix.format == "coo" else (matrix.indptr, matrix.indices)


def is_sorted_csr(matrix: Any) -> bool:
    """SciPy caches its answer even when the indices change, so a new matrix is asked."""
    if matrix.format != "csr":
        return False
    arrays = (matrix.data, matrix.indices, matrix.indptr)
    return bool(scipy.sparse.csr_array(arrays, shape=matrix.shape).has_canonical_format)
