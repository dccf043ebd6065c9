# SPDX-License-Identifier: BSD-3-Clause
"""A real matrix on the device, ready to multiply vectors or blocks of one width."""

import warnings
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np

from clsweep.calling.arrays import Array, Outputs
from clsweep.calling.handle import Handle
from clsweep.calling.pattern import Pattern
from clsweep.support import host
from clsweep.support.errors import RefusalError

# Copying an output this small costs less than finding aligned memory for it.
_MOST_BYTES_TO_COPY = 1 << 16


class Product:
    """`width` is the number of vectors in a block, or None for a single vector.

    A Kernel would add 0.1 ms to each call.
    """

    def __init__(self, handle: Handle, pattern: Pattern, values: Array, width: int | None) -> None:
        block = {} if width is None else {"n": width}
        handle.bind(pattern.sizes | block, {**pattern.structure, "Ax": values})
        handle.set_overwrite(True)
        self.handle, self.pattern = handle, pattern
        self.made_from: Array = None  # The device has a copy of these values of the operator.
        rows, cols = (extent * (width or 1) for extent in pattern.shape)
        sizes = {"B": cols, "C": rows} if block else {"x": cols, "y": rows}
        self._apply = handle.caller(values.dtype, sizes)
        self._shape = (pattern.shape[0], *block.values())
        is_small = rows * values.itemsize <= _MOST_BYTES_TO_COPY
        self._empty: Any = np.empty if is_small else Outputs(handle.description["alignment"]).empty

    def times(self, x: Array) -> Array:
        """`x` must have the matrix's type and columns, and be row-major and aligned."""
        y = self._empty(self._shape, x.dtype)
        self._apply(x, y)
        return y


def first_sound(
    designs: Iterable[Path], device: host.Device, pattern: Pattern, values: Array, width: int | None
) -> Product:
    """Takes the first design that passes the test which the library makes when it binds."""
    failures: list[Exception] = []
    for design in designs:
        try:
            product = Product(Handle(design, device.index, None), pattern, values, width)
        except (RefusalError, RuntimeError) as error:
            failures.append(error)
            continue
        if failures:
            warnings.warn(f"{failures[0]}; {design.name} runs instead", stacklevel=2)
        return product
    raise failures[0] if failures else RefusalError(f"found no design for {values.dtype}")
