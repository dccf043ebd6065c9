# SPDX-License-Identifier: BSD-3-Clause
"""Finds the matrix among the variables of a MAT-file of version 5 to 7.3."""

import math
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, BinaryIO

import h5py
import numpy as np
import scipy.io
from scipy.sparse import coo_array, csc_array, issparse

from clsweep.importers.matrices import INDEX_LIMIT, MAX_INDEX, first_names, joined
from clsweep.support.errors import RefusalError, printable

_PROBLEM = "Problem.A"
# MATLAB stores no zeros, so SuiteSparse keeps the pattern of the explicit zeros in this field.
_ZEROS = "Problem.Zeros"


@dataclass(frozen=True)
class _Variable:
    """A numeric variable of two dimensions. Other variables are given as None."""

    shape: tuple[int, int]
    sparse: bool
    load: Callable[[], Any]


_Variables = Iterator[tuple[str, _Variable | None]]


def _scipy_variables(values: dict[str, Any], prefix: str = "") -> _Variables:
    for name, value in values.items():
        if name.startswith("__"):
            continue
        if isinstance(value, str):  # loadmat puts its message in place of an unreadable variable.
            raise ValueError(value)
        if not prefix and type(value) is np.ndarray and value.dtype.names and value.size == 1:
            fields = dict(zip(value.dtype.names, value.item(), strict=True))
            yield from _scipy_variables(fields, f"{name}.")
        elif value.dtype.kind in "biufc" and value.ndim == 2:
            yield prefix + name, _Variable(value.shape, issparse(value), value.copy)
        else:
            yield prefix + name, None


def _stored(dataset: h5py.Dataset) -> Any:
    """HDF5 would give zeros for data that is not there. Deflate shrinks 1032-fold at most."""
    if dataset.size > 1032 * (stored := dataset.id.get_storage_size()):
        raise ValueError(f"{stored} bytes for {dataset.size} numbers")
    return dataset[()].view(complex) if dataset.dtype.names else dataset[()]


def _hdf5_variable(node: h5py.Group | h5py.Dataset, kind: str) -> _Variable | None:
    if "MATLAB_sparse" in node.attrs:
        shape = (int(node.attrs["MATLAB_sparse"].item()), node["jc"].size - 1)
        if "data" not in node:  # A matrix without entries has only "jc".
            return _Variable(shape, True, lambda: csc_array(shape))
        parts = ("data", "ir", "jc")
        return _Variable(
            shape, True, lambda: csc_array(tuple(_stored(node[p]) for p in parts), shape)
        )
    numeric = kind.startswith(("double", "single", "logical", "int", "uint"))
    # An empty variable holds its dimensions in place of values.
    if numeric and getattr(node, "ndim", 0) == 2 and not node.attrs.get("MATLAB_empty"):
        return _Variable(node.shape[::-1], False, lambda: _stored(node).T)
    return None


def _hdf5_variables(group: h5py.Group, prefix: str = "") -> _Variables:
    for name in group:
        if name.startswith("#"):  # MATLAB keeps the content of cells and objects there.
            continue
        node = group[name]
        kind = np.asarray(node.attrs.get("MATLAB_class", "")).astype(str).item()
        if not prefix and kind == "struct" and isinstance(node, h5py.Group):
            yield from _hdf5_variables(node, f"{name}.")
        else:
            yield prefix + name, _hdf5_variable(node, kind)


def _choose(variables: dict[str, _Variable | None], file: str, wanted: str) -> str:
    """Sparse matrices come before full matrices, and those before vectors and scalars."""
    for name in (wanted, _PROBLEM):
        if variables.get(name):
            return name
    ranks = {
        name: (
            min(*found.shape, 2),
            min(max(found.shape), 2),
            found.sparse and min(found.shape) > 1,
        )
        for name, found in variables.items()
        if found and not name.startswith("Problem.")
    }
    others = first_names([name for name in variables if name not in ranks])
    if not ranks:
        found = f"only {others}" if others else "no variables"
        expected = "Problem.A or a numeric variable of two dimensions"
        raise RefusalError(f"{file}: found {found}, expected {expected}")
    top = max(ranks.values())
    best = [name for name in ranks if ranks[name] == top]
    if len(best) > 1:
        expected = "one matrix (save it alone: save('a.mat', 'A'))"
        raise RefusalError(f"{file}: found the variables {first_names(best)}, expected {expected}")
    # A matrix may hide in a cell or a nested struct, beside a size or a tolerance.
    if others and top < (1, 2):
        found = f"only the number {best[0]!r} beside {others}"
        raise RefusalError(f"{file}: found {found}, expected a matrix (save it alone)")
    return best[0]


def _entries(variable: _Variable, place: str) -> coo_array:
    count = max(*variable.shape, 0 if variable.sparse else math.prod(variable.shape))
    if count > MAX_INDEX:
        raise RefusalError(
            f"{place}: found {count} rows, columns or entries, expected {INDEX_LIMIT}"
        )
    values = variable.load()
    if values.dtype.kind == "c":
        raise RefusalError(f"{place}: found complex values, expected real ones (save real(A))")
    if variable.sparse:
        values.check_format()
        matrix = coo_array(values, dtype=float)
    else:
        positions = np.indices(variable.shape, np.int32).reshape(2, -1)
        matrix = coo_array((values.astype(float).ravel(), tuple(positions)), variable.shape)
    for entry in np.flatnonzero(~np.isfinite(matrix.data))[:1]:
        found = f"{matrix.data[entry]} at ({matrix.row[entry] + 1}, {matrix.col[entry] + 1})"
        raise RefusalError(f"{place}: found {found}, expected a finite value")
    return matrix


def _read(stream: BinaryIO, file: str, wanted: str) -> coo_array:
    if scipy.io.matlab.matfile_version(stream)[0] == 2:
        variables = dict(_hdf5_variables(h5py.File(stream)))
    else:
        variables = dict(_scipy_variables(scipy.io.loadmat(stream)))
    name = _choose(variables, file, wanted)
    chosen = variables[name]
    assert chosen
    matrix = _entries(chosen, f"{file}({printable(name)})")
    if name == _PROBLEM and (zeros := variables.get(_ZEROS)) and zeros.sparse:
        if zeros.shape != chosen.shape:
            found = f"{zeros.shape[0]} rows and {zeros.shape[1]} columns"
            raise RefusalError(f"{file}({_ZEROS}): found {found}, expected those of Problem.A")
        return joined(matrix, 0 * _entries(zeros, f"{file}({_ZEROS})"))
    if len(variables) > 1 and name not in (_PROBLEM, wanted):
        print(f"{file}: of its {len(variables)} variables, {name!r} is read", file=sys.stderr)
    return matrix


def read_matlab(stream: BinaryIO, file: str, wanted: str = "") -> coo_array:
    """The variable `wanted`, or else the file's one matrix. Messages call the stream `file`."""
    try:
        return _read(stream, file, wanted)
    except (RefusalError, MemoryError):
        raise
    except Exception as error:  # SciPy and h5py raise many types of error on a damaged file.
        found = f"truncated or damaged data ({printable(error)[:100]})"
        raise RefusalError(f"{file}: found {found}, expected an intact MAT-file") from error
