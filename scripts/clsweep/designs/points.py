# SPDX-License-Identifier: BSD-3-Clause
"""The designs of a space, held by column so that a million of them stay small."""

import dataclasses
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from clsweep.designs.point import Point
from clsweep.spec.knobs import KnobValues

# A NumPy array with a row for each design and a column for each knob: the index of its value.
Choices = Any


@dataclass(frozen=True)
class Family:
    """Designs that differ only in their knobs."""

    common: Point  # This point has no knobs.
    values: KnobValues
    choices: Choices

    def point(self, row: int) -> Point:
        chosen = zip(self.values.items(), self.choices[row], strict=True)
        knobs = {knob: values[index] for (knob, values), index in chosen}
        return dataclasses.replace(self.common, knobs=knobs)

    def neighbours(self) -> list[Point]:
        """Lists the first design, and the designs that differ from the first in one knob."""
        distances = (self.choices != self.choices[:1]).sum(axis=1)
        return [self.point(row) for row in (distances <= 1).nonzero()[0][:100].tolist()]


@dataclass(frozen=True)
class Points:
    families: list[Family]

    def __len__(self) -> int:
        return sum(len(family.choices) for family in self.families)

    def __iter__(self) -> Iterator[Point]:
        return (each.point(row) for each in self.families for row in range(len(each.choices)))

    def __getitem__(self, index: int) -> Point:
        for family in self.families:
            if index < len(family.choices):
                return family.point(index)
            index -= len(family.choices)
        raise IndexError(index)
