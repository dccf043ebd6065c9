# SPDX-License-Identifier: BSD-3-Clause
"""The search, which proposes designs and is told their outcomes."""

import itertools
import math
from collections.abc import Sequence

import numpy as np

from clsweep.search import STRATEGIES
from clsweep.search.candidates import Candidates
from clsweep.search.model import History, Model
from clsweep.support.errors import unknown


class Search:
    """Minimizes one or more objectives over the candidates, which it names by index.

    A proposal depends only on the seed and on what was told, in order. To resume, tell a new
    search the same outcomes again.
    """

    def __init__(
        self,
        candidates: Candidates,
        objective_count: int = 1,
        strategy: str = "model",
        seed: int = 0,
    ) -> None:
        if strategy not in STRATEGIES:
            raise unknown("strategy", strategy, STRATEGIES)
        self._objective_count = objective_count
        self._history: History = {}
        # This order is the random strategy, and breaks the model's ties.
        self._order = np.random.default_rng(seed).permutation(len(candidates))
        self._model = (
            Model(candidates, self._order, objective_count, seed) if strategy == "model" else None
        )

    def propose(self, count: int = 1) -> list[int]:
        """Returns up to `count` unvisited designs that are unlike each other.

        A larger count gives the same designs and then more.
        """
        count = max(min(count, len(self._order) - len(self._history)), 0)
        if self._model is None:
            unvisited = (index for index in map(int, self._order) if index not in self._history)
            return list(itertools.islice(unvisited, count))
        batch: list[int] = []
        while len(batch) < count:
            batch.append(self._model.choose(self._history, batch))
        return batch

    def tell(self, index: int, objectives: Sequence[float] | None) -> None:
        """Records an outcome. `objectives` is None if the design failed or does not fit."""
        if not 0 <= index < len(self._order) or index in self._history:
            raise ValueError(f"found the index {index}, expected that of an unvisited candidate")
        if objectives is not None and (
            len(objectives) != self._objective_count or not all(map(math.isfinite, objectives))
        ):
            raise ValueError(f"found {objectives}, expected {self._objective_count} finite numbers")
        self._history[index] = None if objectives is None else tuple(objectives)
