# SPDX-License-Identifier: BSD-3-Clause
"""The designs that the model scores at a step, so that a step's cost is bounded in any space."""

import functools
from collections.abc import Sequence

import numpy as np

from clsweep.search.candidates import Candidates
from clsweep.search.features import Indices

_SAMPLED = 2048
_NEIGHBOURS = 256  # The pool takes this many around each leading design.


class Pool:
    def __init__(self, candidates: Candidates, order: Indices) -> None:
        self._order = order
        self._places = np.argsort(order)
        narrow = np.min_scalar_type(candidates.choices.max(initial=0))
        self._columns = [column.astype(narrow)[order] for column in candidates.choices.T]
        self._nearest = functools.lru_cache(maxsize=256)(self._nearest_places)

    def designs(self, closed: Sequence[int], leaders: Sequence[int]) -> Indices:
        """Returns open designs in the seeded order: a sample, and the leaders' neighbours.

        Each step takes the next stretch of the order as its sample. A small space is taken whole.
        """
        length = _SAMPLED + len(closed)
        start = _SAMPLED * len(closed)
        sample = np.arange(start, start + length) % len(self._order)
        places = np.concatenate([sample, *map(self._nearest, leaders)])
        return self._order[np.setdiff1d(places, self._places[list(closed)])]

    def nearest_of(self, designs: Sequence[int], others: Sequence[int]) -> list[int]:
        """Returns the designs that differ in the fewest knobs from any design in `others`."""
        own, theirs = self._places[list(designs)], self._places[list(others)]
        differences = np.sum([each[own, None] != each[theirs] for each in self._columns], axis=0)
        fewest = differences.min(axis=1)
        return [designs[int(at)] for at in np.flatnonzero(fewest == fewest.min())]

    def _nearest_places(self, design: int) -> Indices:
        """Ranks by how many knobs differ, since constraints may forbid changing one alone."""
        differences = np.zeros(len(self._order), np.uint16)
        for column in self._columns:
            differences += column != column[self._places[design]]
        return np.argsort(differences, kind="stable")[:_NEIGHBOURS].copy()
