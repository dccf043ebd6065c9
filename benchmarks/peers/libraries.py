# SPDX-License-Identifier: BSD-3-Clause
"""One library's product, as a process that contest.py drives.

    libraries.py LIBRARY PRECISION spmv MATRIX.npz | spmm MATRIX.npz N | gemm M N K

It checks its result once. Then, for each number on standard input, it takes that many samples and
prints them in milliseconds as a line of JSON.
"""

import json
import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import scipy.sparse

import on_cpu
import on_device
from operands import Library, Operands

LIBRARIES: dict[str, Callable[[Operands], Library]] = {
    "scipy": on_cpu.with_scipy,
    "mkl": on_cpu.with_mkl,
    "mkl-optimized": lambda operands: on_cpu.with_mkl(operands, optimize=True),
    "openblas": on_cpu.with_openblas,
    "clblast": on_device.Clblast,
}
CHECKED_ROWS = 256


def make_operands(precision: str, operation: str, problem: list[str]) -> Operands:
    dtype = np.float32 if precision == "f32" else np.float64
    random = np.random.default_rng(1)

    def dense(*shape: int) -> Any:
        return random.uniform(-1, 1, shape).astype(dtype)

    if operation == "gemm":
        m, n, k = map(int, problem)
        return Operands(operation, dense(m, k), dense(k, n), dense(m, n))
    matrix = scipy.sparse.csr_matrix(scipy.sparse.load_npz(problem[0]), dtype=dtype)
    width = [int(n) for n in problem[1:]]
    return Operands(
        operation, matrix, dense(matrix.shape[1], *width), dense(matrix.shape[0], *width)
    )


def verify(found: Any, operands: Operands) -> None:
    """On rows spread over the result: this guards against a wrong call, not a wrong library."""
    rows = slice(None, None, len(found) // CHECKED_ROWS + 1)
    left = operands.left[rows].astype(np.float64)
    start = operands.start[rows] if operands.accumulates else 0
    terms = (left != 0) @ np.ones_like(operands.right)
    magnitudes = abs(left) @ abs(operands.right) + abs(start)
    bounds = (terms + 1) * np.finfo(found.dtype).eps * magnitudes
    if not np.all(abs(found[rows] - (left @ operands.right + start)) <= bounds):
        sys.exit("the library's result is wrong")


def pin_threads() -> None:
    """One to a processor, as OpenMP and PoCL pin their own."""
    processors = sorted(os.sched_getaffinity(0))
    threads = sorted(int(task.name) for task in Path("/proc/self/task").iterdir())
    for index, thread in enumerate(threads):
        os.sched_setaffinity(thread, {processors[index % len(processors)]})


def serve(library: Library) -> None:
    for line in sys.stdin:
        library.sample_ms()  # Warms up the caches and the threads.
        print(json.dumps([library.sample_ms() for _ in range(int(line))]), flush=True)


def main() -> None:
    name, precision, operation, *problem = sys.argv[1:]
    operands = make_operands(precision, operation, problem)
    library = LIBRARIES[name](operands)
    library.sample_ms()
    verify(library.result(), operands)
    if name == "openblas":
        pin_threads()
    serve(library)


if __name__ == "__main__":
    main()
