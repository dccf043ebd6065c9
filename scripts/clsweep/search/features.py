# SPDX-License-Identifier: BSD-3-Clause
"""The respects in which designs can be alike, as columns of numbers.

A size acts on a kernel in two ways. Its magnitude sets the work and the memory, and its factors of
two decide whether it fills warps, vectors and banks. Both get columns, and the surrogate learns
which of them matter.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import xxhash
from numpy.typing import NDArray

from clsweep.search.candidates import Candidates, Setting
from clsweep.support.columns import is_number

Array = NDArray[np.float64]
Indices = NDArray[np.intp]

_FEWEST_SIZES = 5  # With fewer values, three columns would tell each from all the others.


@dataclass(frozen=True)
class Columns:
    """Each column is the position of a knob, and a number for each of that knob's values."""

    choices: NDArray[np.int32]
    tables: list[tuple[int, Array]]

    def __len__(self) -> int:
        return len(self.tables)

    def of(self, designs: Indices | Sequence[int]) -> Array:
        choices = self.choices[np.asarray(designs, np.intp)]
        rows = np.empty((len(choices), len(self)))
        for column, (knob, table) in enumerate(self.tables):
            rows[:, column] = table[choices[:, knob]]
        return rows

    def sums(self) -> Array:
        """Returns the sum of each design's row, without building a matrix of the whole space."""
        columns = (table[self.choices[:, knob]] for knob, table in self.tables)
        return sum(columns, np.zeros(len(self.choices)))


class Features:
    """The columns of a space. A column that is constant or repeats another is left out."""

    def __init__(self, candidates: Candidates) -> None:
        # Axes run from 0 to 1: a knob's numbers in order, and a yes or no for each other value.
        self.axes = Columns(candidates.choices, [])
        # Factors run from 0 to 1: how often 2 divides a size, and whether it is a power of two.
        self.factors = Columns(candidates.choices, [])
        self._fingerprints: set[bytes] = set()
        for knob, settings in enumerate(candidates.settings.values()):
            choices = candidates.choices[:, knob].astype(np.intp)
            used = {int(index): settings[index] for index in np.flatnonzero(np.bincount(choices))}
            self._add_knob(knob, used, choices)

    def _add_knob(self, knob: int, settings: dict[int, Setting], choices: Indices) -> None:
        def add(columns: Columns, places: dict[int, float], elsewhere: float = 0.5) -> bool:
            """Adds a column if it is new. Unplaced values go to the middle, the trend's zero."""
            table = np.full(max(settings) + 1, elsewhere)
            table[list(places)] = list(places.values())
            is_new = self._is_new(table.round(9), choices)
            if is_new:
                columns.tables.append((knob, table))
            return is_new

        numbers = {index: value for index, value in settings.items() if is_number(value)}
        if numbers and add(self.axes, _magnitudes(numbers)) and len(numbers) >= _FEWEST_SIZES:
            for places in _factors(numbers):
                add(self.factors, places)
        for index in sorted(settings.keys() - numbers.keys(), key=lambda i: repr(settings[i])):
            add(self.axes, {index: 1}, elsewhere=0.0)

    def _is_new(self, table: Array, choices: Indices) -> bool:
        column = table[choices]
        fingerprint = xxhash.xxh3_128_digest(column.data)
        if np.ptp(column) == 0 or fingerprint in self._fingerprints:
            return False
        complement = (1 - table).round(9)[choices]
        self._fingerprints |= {fingerprint, xxhash.xxh3_128_digest(complement.data)}
        return True


def _magnitudes(numbers: dict[int, float]) -> dict[int, float]:
    """Sizes and counts act by their ratios. A knob that can be 0 has only its order."""
    values = np.array(list(numbers.values()), float)
    return _scaled(numbers, np.log(values) if values.min() > 0 else values.argsort().argsort())


def _factors(numbers: dict[int, float]) -> Iterator[dict[int, float]]:
    """Only sizes have factors, and the factors of powers of two would repeat the magnitude."""
    sizes = [int(value) for value in numbers.values() if value > 0 and value % 1 == 0]
    is_power = [size.bit_count() == 1 for size in sizes]
    if len(sizes) == len(numbers) and not all(is_power):
        yield _scaled(numbers, np.array([(size & -size).bit_length() for size in sizes]))
        if any(is_power):
            yield _scaled(numbers, np.array(is_power, float))


def _scaled(numbers: dict[int, float], values: Array | Indices) -> dict[int, float]:
    if np.ptp(values) == 0:
        return dict.fromkeys(numbers, 0.5)
    return dict(zip(numbers, (values - values.min()) / np.ptp(values), strict=True))
