# SPDX-License-Identifier: BSD-3-Clause
"""Mops through its C API, or NumPy, as a process that contest.py drives.

    mops_library.py LIBMOPS|numpy PRECISION OPERATION CASE OUR_OUTPUT.npy

It first checks our output against its own. Then it takes samples as libraries.py does.
"""

import ctypes
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import scipy.sparse

from libraries import serve
from on_cpu import aligned

# Each function of the C API, and its arguments after the output.
FUNCTIONS = {
    "hpe": ("homogeneous_polynomial_evaluation", "A C P"),
    "sap": ("sparse_accumulation_of_products", "A B C PA PB PO"),
    "opsa": ("outer_product_scatter_add", "A B PO"),
    "opsaw": ("outer_product_scatter_add_with_weights", "A B W PW PO"),
    "sasaw": ("sparse_accumulation_scatter_add_with_weights", "A B C W PA PW1 PW2 PO1 PO2"),
}
Arrays = dict[str, Any]


class Timed:
    def __init__(self, compute: Callable[[], object], output: Any) -> None:
        self._compute, self._output = compute, output

    def sample_ms(self) -> float:
        start = time.perf_counter()
        self._compute()
        return 1e3 * (time.perf_counter() - start)

    def result(self) -> Any:
        return self._output


def tensor(address: int, shape: tuple[int, ...]) -> ctypes.Structure:
    class Tensor(ctypes.Structure):
        _fields_ = (("data", ctypes.c_void_p), ("shape", ctypes.c_int64 * len(shape)))

    return Tensor(address, shape)


def with_mops(path: str, operation: str, precision: str, arrays: Arrays) -> Callable[[], None]:
    name, arguments = FUNCTIONS[operation]
    function = getattr(ctypes.CDLL(path), f"mops_{name}_{precision}")
    operands = [arrays[operand] for operand in ["O", *arguments.split()]]
    tensors = [tensor(array.ctypes.data, array.shape) for array in operands]

    def compute() -> None:
        if function(*tensors) != 0:
            sys.exit(f"mops_{name} failed")

    return compute


def with_numpy(operation: str, arrays: Arrays) -> Callable[[], None]:
    """Whole-array expressions, in pieces that stay in cache. A baseline, and no rival."""
    a, b, c, w, output = (arrays.get(name, np.empty(0)) for name in "ABCWO")

    def scatter(name: str, count: int, weights: Any = None) -> Any:
        indices = arrays[name]
        values = np.ones(len(indices), a.dtype) if weights is None else weights
        shape = (count, len(indices))
        return scipy.sparse.csr_matrix((values, (indices, np.arange(len(indices)))), shape)

    def hpe() -> None:
        for row, factors in enumerate(a):
            output[row] = factors[arrays["P"]].prod(axis=1) @ c

    def sap() -> None:
        terms = scatter("PO", output.shape[1], c)
        for first in range(0, len(a), 256):
            rows = slice(first, first + 256)
            output[rows] = (terms @ (a[rows].T[arrays["PA"]] * b[rows].T[arrays["PB"]])).T

    def scatter_add() -> None:
        segments = scatter("PO1" if operation == "sasaw" else "PO", len(output))
        terms = scatter("PO2", output.shape[1], c) if operation == "sasaw" else None
        for index, edges in enumerate(np.split(segments.indices, segments.indptr[1:-1])):
            if terms is not None:
                sums = a[edges].T @ (b[edges, None] * w[arrays["PW1"][edges]]).transpose(1, 0, 2)
                output[index] = terms @ sums[arrays["PW2"], arrays["PA"]]
            else:
                output[index] = a[edges].T @ (b[edges] * (w[arrays["PW"][edges]] if w.size else 1))

    return {"hpe": hpe, "sap": sap}.get(operation, scatter_add)


def main() -> None:
    library, precision, operation, case, ours_file = sys.argv[1:]
    values = Path(case, "real")
    arrays = {
        name: aligned(np.load(values / f"{name}.npy")) for name in FUNCTIONS[operation][1].split()
    }
    ours = np.load(ours_file)
    arrays["O"] = aligned(np.zeros_like(ours))
    if library == "numpy":
        timed = Timed(with_numpy(operation, arrays), arrays["O"])
    else:
        timed = Timed(with_mops(library, operation, precision, arrays), arrays["O"])
    timed.sample_ms()
    # Each of the two may be off by the case's bound.
    if not np.all(
        abs(timed.result() - ours).ravel() <= 2 * np.load(values / "O.bound.npy").ravel()
    ):
        sys.exit(f"our output differs from that of {library}")
    serve(timed)


if __name__ == "__main__":
    main()
