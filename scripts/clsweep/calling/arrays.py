# SPDX-License-Identifier: BSD-3-Clause
"""NumPy arrays in the form in which the library takes them."""

import ctypes
import math
import weakref
from collections import deque
from typing import Any

import numpy as np

from clsweep.support.errors import RefusalError

Array = Any

_SPARE_OUTPUTS = 2


def is_on_device(array: object) -> bool:
    """Recognizes a PyOpenCL array without importing PyOpenCL, which need not be installed."""
    return hasattr(array, "base_data")


def converted(name: str, values: Array, dtype: np.dtype[Any] | None) -> Array:
    """Gives a row-major array of that type, copying only if needed. No array is narrowed."""
    given = np.asarray(values)
    if dtype is not None and given.dtype == dtype and given.flags.carray:
        return given
    if given.dtype.kind not in "buif":
        raise RefusalError(f"found {given.dtype} in {name}, expected real numbers or integers")
    dtype = dtype or given.dtype.newbyteorder("=")
    are_reals = given.dtype.kind == dtype.kind == "f"
    # As in NumPy, a single number takes the precision of what it meets.
    if are_reals and given.itemsize > dtype.itemsize and given.ndim > 0:
        raise RefusalError(
            f"found {given.dtype} in {name}, and the design computes in {dtype}; take a design of "
            f'that precision, or round the values yourself with astype("{dtype}")'
        )
    with np.errstate(invalid="ignore", over="ignore"):
        array = np.require(given, dtype, ["C_CONTIGUOUS", "ALIGNED"])
        if are_reals:
            return array
        changed = (array != given) | (array.astype(given.dtype) != given)
    if changed.any():
        raise RefusalError(f"found {given[changed][0]} in {name}, which {dtype} cannot hold")
    return array


class Outputs:
    """Makes aligned arrays, and uses their memory again once nothing refers to them.

    For fresh memory the system must clear every page, which takes a good part of a product's time.
    """

    def __init__(self, alignment: int) -> None:
        self._alignment = alignment
        self._spare: deque[Array] = deque(maxlen=_SPARE_OUTPUTS)

    def empty(self, shape: tuple[int, ...], dtype: np.dtype[Any]) -> Array:
        size = math.prod(shape) * dtype.itemsize
        needed = size + self._alignment
        for _ in range(len(self._spare)):
            memory = self._spare.popleft()
            if needed <= len(memory) <= 2 * needed:
                break
            self._spare.append(memory)
        else:
            # The margin serves a simulation, whose sizes change a little in every call.
            memory = np.empty(needed + needed // 16, np.uint8)
        start = -memory.ctypes.data % self._alignment
        # Every view of the result keeps this object alive, and so the memory in use.
        lease: Any = (ctypes.c_char * size).from_buffer(memory, start)
        weakref.finalize(lease, self._spare.append, memory).atexit = False
        return np.frombuffer(lease, dtype).reshape(shape)
