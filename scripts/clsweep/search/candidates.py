# SPDX-License-Identifier: BSD-3-Clause
"""The designs that a search may visit, stored by column so that a million of them stay small."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from clsweep.designs.points import Points

Setting = bool | int | float | str | None
Candidate = Mapping[str, Setting]


@dataclass(frozen=True, eq=False)
class Candidates:
    # The distinct values of each knob, in any order. None stands for a design without the knob.
    settings: dict[str, tuple[Setting, ...]]
    # A row for each design and a column for each knob: the value's index in `settings`.
    choices: NDArray[np.int32]

    def __post_init__(self) -> None:
        if self.choices.shape[1:] != (len(self.settings),):
            expected = f"a column for each of {len(self.settings)} knobs"
            raise ValueError(f"found choices of shape {self.choices.shape}, expected {expected}")

    def __len__(self) -> int:
        return len(self.choices)

    @classmethod
    def from_mappings(cls, designs: Sequence[Candidate]) -> "Candidates":
        knobs = {knob: _Values() for design in designs for knob in design}
        choices = np.empty((len(designs), len(knobs)), np.int32)
        for column, (knob, values) in enumerate(knobs.items()):
            choices[:, column] = values.indices(design.get(knob) for design in designs)
        return cls({knob: values.settings() for knob, values in knobs.items()}, choices)

    @classmethod
    def joined(cls, parts: Sequence[tuple[Candidate, "Candidates"]]) -> "Candidates":
        """Concatenates parts. Each part comes with the settings that all its designs share."""
        knobs = {knob: _Values() for shared, part in parts for knob in [*shared, *part.settings]}
        blocks = []
        for shared, part in parts:
            block = np.empty((len(part), len(knobs)), np.int32)
            own = dict(zip(part.settings, part.choices.T, strict=True))
            for column, (knob, values) in enumerate(knobs.items()):
                indices = np.array(values.indices(part.settings.get(knob, [shared.get(knob)])))
                block[:, column] = indices[own.get(knob, 0)]
            blocks.append(block)
        return cls({knob: values.settings() for knob, values in knobs.items()}, np.vstack(blocks))


def candidates_of(points: Points) -> Candidates:
    parts = []
    for family in points.families:
        common = family.common
        tag = {"specialization": common.specialization.tag} if common.specialization else {}
        knobs = Candidates({k: tuple(each) for k, each in family.values.items()}, family.choices)
        parts.append(({"variant": common.variant.name, **tag}, knobs))
    return Candidates.joined(parts)


class _Values:
    """Numbers a knob's values as they come. Python takes True for 1, and a knob may have both."""

    def __init__(self) -> None:
        self._indices: dict[tuple[bool, Setting], int] = {}

    def indices(self, values: Iterable[Setting]) -> list[int]:
        known = self._indices
        return [known.setdefault((isinstance(each, bool), each), len(known)) for each in values]

    def settings(self) -> tuple[Setting, ...]:
        return tuple(value for _, value in self._indices)
