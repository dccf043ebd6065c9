# SPDX-License-Identifier: BSD-3-Clause
"""The library counts only an image's elements, and would take one that is transposed."""

import math
from collections.abc import Mapping
from pathlib import Path

from clsweep.calling.arrays import Array
from clsweep.spec.expressions import evaluate, variables_in
from clsweep.support.errors import RefusalError
from clsweep.support.files import read_json


class ImageShapes:
    def __init__(self, design: Path, own_sizes: Mapping[str, int]) -> None:
        description = read_json(design / "design.json")
        self._sizes = {name: each["size"] for name, each in description.get("images", {}).items()}
        self._names = {**description.get("knobs", {}), **own_sizes}

    def check(self, arrays: Mapping[str, Array], sizes: Mapping[str, int]) -> None:
        """An array may be flat, have a row for each pixel, or have the image's own rows."""
        for name in self._sizes.keys() & arrays.keys():
            names = {**self._names, **sizes}
            if any(variables_in(str(each)) - names.keys() for each in self._sizes[name]):
                continue  # Only the library knows a size that follows from the device or a layout.
            due = tuple(evaluate(str(each), names) for each in reversed(self._sizes[name]))
            shape = arrays[name].shape
            is_flat = len(shape) < len(due) or shape[0] == math.prod(due)
            if not is_flat and shape[: len(due) - 1] != due[:-1]:
                raise RefusalError(f"found the shape {shape} in the image {name}, expected {due}")
