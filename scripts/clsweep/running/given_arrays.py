# SPDX-License-Identifier: BSD-3-Clause
"""Stores the matrices and arrays that a program holds in memory as files in a sweep's folder.

The host finds the files there, and so do later commands that take up the folder's problem.
"""

import dataclasses
import io
import os
from pathlib import Path
from typing import Any

import xxhash

from clsweep.spec.options import Problem
from clsweep.support.errors import RefusalError
from clsweep.support.files import write_atomically


def with_files(problem: Problem, out: Path) -> Problem:
    inputs: Any = problem.inputs
    inputs = [inputs] if _is_path(inputs) or hasattr(inputs, "shape") else list(inputs)
    return dataclasses.replace(
        problem,
        inputs=[each if _is_path(each) else _stored_matrix(each, out) for each in inputs],
        operands={
            name: each if _is_path(each) else _stored_array(name, each, out)
            for name, each in problem.operands.items()
        },
    )


def _is_path(given: object) -> bool:
    return isinstance(given, str | os.PathLike)


def _stored_matrix(matrix: Any, out: Path) -> Path:
    import numpy as np
    import scipy.sparse

    if not hasattr(matrix, "shape") or len(matrix.shape) != 2:
        found = f"{type(matrix).__name__} among the inputs"
        raise RefusalError(f"found {found}, expected a path, or a matrix of SciPy or NumPy")
    csr = scipy.sparse.csr_array(matrix)
    content = io.BytesIO()
    scipy.sparse.save_npz(content, csr, compressed=False)
    arrays = [np.array(csr.shape), csr.indptr, csr.indices, csr.data]
    return _stored(out, "matrix", ".npz", arrays, content)


def _stored_array(name: str, values: Any, out: Path) -> Path:
    import numpy as np

    if (array := np.asarray(values)).dtype.kind not in "buif":
        raise RefusalError(f"operand {name}: found {array.dtype}, expected a path or real numbers")
    content = io.BytesIO()
    np.save(content, array)
    return _stored(out, "array", ".npy", [array], content)


def _stored(out: Path, stem: str, suffix: str, arrays: list[Any], content: io.BytesIO) -> Path:
    """A file is named after its arrays' hash, so that only equal arrays count as one input."""
    digest = xxhash.xxh3_64()
    for array in arrays:
        digest.update(f"{array.dtype}{array.shape}".encode())
        digest.update(array.ravel().view("u1"))
    file = out / "inputs" / f"{stem}-{digest.hexdigest()[:10]}{suffix}"
    if not file.exists():
        file.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(file, content.getvalue(), writer=str(os.getpid()))
    return file
