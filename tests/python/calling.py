# SPDX-License-Identifier: BSD-3-Clause
"""Designs and operands for the tests of the library."""

import ctypes
import mmap
import sys
import textwrap

import numpy as np
import scipy.sparse

from sweeping import call


def designs_of(operation, out, *flags):
    """By variant, the first of each in the quick space, unless the flags say otherwise."""
    space = ["--space=quick", "--precision=f64", "--target=cpu"]
    call("clsweep", "generate", operation, *space, *flags, "--out", out)
    found = sorted((out / "designs").iterdir(), reverse=True)
    return {design.name.partition("-")[0]: design for design in found}


def random_matrix(rows=300, cols=200, seed=1):
    return scipy.sparse.random_array((rows, cols), density=0.05, format="csr", rng=seed)


def at_a_fence(values, side):
    """A copy that starts or ends at a page that cannot be read."""
    page = mmap.PAGESIZE
    inside = (values.nbytes // page + 1) * page
    memory = np.frombuffer(mmap.mmap(-1, inside + 2 * page), np.uint8)
    for offset in (0, page + inside):
        assert (
            ctypes.CDLL(None).mprotect(ctypes.c_void_p(memory.ctypes.data + offset), page, 0) == 0
        )
    start = page if side == "start" else page + inside - values.nbytes
    copy = memory[start : start + values.nbytes].view(values.dtype)
    copy[:] = values
    return copy


def in_a_process(program, *arguments, before=()):
    """A process chooses its OpenCL drivers once, so another driver needs another process."""
    head = "import sys, clsweep, numpy as np, scipy.sparse\n"
    return call(*before, sys.executable, "-c", head + textwrap.dedent(program), *arguments).stdout
