# SPDX-License-Identifier: BSD-3-Clause
"""Designs as points in the unit cube, where near means alike."""

from collections.abc import Iterator, Sequence

import numpy as np
import xxhash
from numpy.typing import NDArray

from clsweep.search.candidates import Candidates, Setting

Array = NDArray[np.float64]
Indices = NDArray[np.intp]


class Features:
    """What is constant, or repeats another column, has no column. Rows are made on demand."""

    def __init__(self, candidates: Candidates) -> None:
        self._choices = candidates.choices
        self._columns: list[tuple[int, Array]] = []
        known = set()
        for knob, settings in enumerate(candidates.settings.values()):
            choices = self._choices[:, knob].astype(np.intp)
            used = np.flatnonzero(np.bincount(choices))
            for column in _columns_of([settings[index] for index in used]):
                table = np.zeros(len(settings))
                table[used] = column
                # A column and its complement say the same.
                mark = xxhash.xxh3_128_digest(abs(table - table[choices[0]])[choices].data)
                if np.ptp(column) > 0 and mark not in known:
                    known.add(mark)
                    self._columns.append((knob, table))
        self.width = max(len(self._columns), 1)

    def of(self, designs: Indices | Sequence[int]) -> Array:
        choices = self._choices[np.asarray(designs, np.intp)]
        columns = [table[choices[:, knob]] for knob, table in self._columns]
        return np.column_stack(columns or [np.zeros(len(choices))])


def _columns_of(settings: list[Setting]) -> Iterator[Array]:
    """An axis for the knob's numbers, and a yes or no for each other value and for its absence."""
    numbers = {
        index: each
        for index, each in enumerate(settings)
        if isinstance(each, int | float) and not isinstance(each, bool)
    }
    if numbers:
        # The middle of the axis is nearest to all, and the trend is zero there.
        axis = np.full(len(settings), 0.5)
        places = _places_of(sorted(numbers.values()))
        axis[list(numbers)] = [places[each] for each in numbers.values()]
        yield axis
    for index in sorted(
        set(range(len(settings))) - numbers.keys(), key=lambda i: repr(settings[i])
    ):
        yield np.asarray(np.arange(len(settings)) == index, float)


def _places_of(numbers: list[float]) -> dict[object, float]:
    """Sizes and counts act by their ratios. A knob that can be 0 has only its order."""
    if len(numbers) < 2:
        return dict.fromkeys(numbers, 0.5)
    axis = np.log(np.array(numbers, float)) if numbers[0] > 0 else np.arange(len(numbers))
    return dict(zip(numbers, (axis - axis[0]) / np.ptp(axis), strict=True))
