# SPDX-License-Identifier: BSD-3-Clause
"""The designs that a search may visit, stored by column so that a million of them stay small."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Setting = bool | int | float | str | None
Candidate = Mapping[str, Setting]


@dataclass(frozen=True, eq=False)
class Candidates:
    # The distinct values of each knob, in any order. None stands for a design without the knob.
    settings: dict[str, tuple[Setting, ...]]
    # A row for each design and a column for each knob: the index of its value in `settings`.
    choices: NDArray[np.int32]

    def __post_init__(self) -> None:
        if self.choices.shape[1:] != (len(self.settings),):
            expected = f"a column for each of {len(self.settings)} knobs"
            raise ValueError(f"found choices of shape {self.choices.shape}, expected {expected}")

    def __len__(self) -> int:
        return len(self.choices)

    @classmethod
    def from_mappings(cls, designs: Sequence[Candidate]) -> "Candidates":
        knobs = dict.fromkeys(knob for design in designs for knob in design)
        settings = {}
        choices = np.empty((len(designs), len(knobs)), np.int32)
        for column, knob in enumerate(knobs):
            indices: dict[tuple[bool, Setting], int] = {}
            # Python takes True for 1, and a knob may have both.
            keys = ((isinstance(each.get(knob), bool), each.get(knob)) for each in designs)
            choices[:, column] = [indices.setdefault(key, len(indices)) for key in keys]
            settings[knob] = tuple(value for _, value in indices)
        return cls(settings, choices)
