# SPDX-License-Identifier: BSD-3-Clause
"""The model-based strategy: which design to measure next."""

import numpy as np
from scipy.spatial.distance import cdist
from scipy.special import ndtr
from threadpoolctl import ThreadpoolController

from clsweep.search.acquisition import (
    expected_advance,
    expected_closing,
    expected_improvement,
    front_of,
)
from clsweep.search.candidates import Candidates
from clsweep.search.features import Array, Features, Indices
from clsweep.search.pool import Pool
from clsweep.search.surrogate import Surrogate

# The objectives of each visited design, in order; None for a failure.
History = dict[int, tuple[float, ...] | None]

_OPENING = 6
_LEADERS = 4
_FEWEST_MEASURED = 3
_SHORTLIST = 128  # Drawing jointly is cubic in the designs.
_DRAWS = 128
_CAUTION = 3
# With one objective, a gain counts only beyond a margin, in standard deviations of the outcomes.
# Sure but tiny gains would keep the search on the first plateau. Steps take the margins in turn,
# and the step without a margin refines the best design.
_MARGINS = (0.0, 0.5, 0.5, 0.5)
# With several objectives, some steps choose only among the front's neighbours. A smooth model sees
# no cliff, such as that between one work-item and two, and would rate the far side by the near.
_LOCAL_EVERY = 3


class Model:
    def __init__(
        self, candidates: Candidates, order: Indices, objective_count: int, seed: int
    ) -> None:
        self._features = features = Features(candidates)
        self._pool = Pool(candidates, order)
        self._order = order
        self._seed = seed
        self._objectives = [Surrogate(features) for _ in range(objective_count)]
        self._success = Surrogate(features)
        self._libraries = ThreadpoolController()

    def choose(self, history: History, pending: list[int]) -> int:
        """Returns the most promising design not yet taken. The seeded order breaks ties."""
        taken = [*history, *pending]
        if not taken:  # The smallest design is the likeliest to fit.
            return int(self._order[self._features.axes.sums()[self._order].round(9).argmin()])
        measured = {index: values for index, values in history.items() if values is not None}
        unvisited: list[int] = self._pool.designs(taken, _leaders(measured)).tolist()
        if len(history) < _OPENING or not measured:
            return unvisited[self._farthest(unvisited, taken)]
        # The matrices are small: threads would only spin, beside the designs being timed.
        with self._libraries.limit(limits=1):
            if len(measured) < _FEWEST_MEASURED:
                return unvisited[self._chance_of_success(unvisited, history).argmax()]
            if len(self._objectives) > 1 and len(taken) % _LOCAL_EVERY == 0:
                unvisited = self._pool.nearest_of(unvisited, _on_the_front(measured))
            chance = self._chance_of_success(unvisited, history)
            front = self._learn(measured, pending)
            rule = self._for_the_best if len(self._objectives) == 1 else self._for_the_front
            return unvisited[rule(unvisited, front, chance, len(taken))]

    def _farthest(self, unvisited: list[int], taken: list[int]) -> int:
        axes = self._features.axes
        distances = cdist(axes.of(unvisited), axes.of(taken), "cityblock")
        return int(distances.min(axis=1).round(9).argmax())  # Rounding errors break no tie.

    def _chance_of_success(self, unvisited: list[int], history: History) -> Array:
        if None not in history.values():
            return np.ones(len(unvisited))
        signs = np.array([-1.0 if values is None else 1.0 for values in history.values()])
        self._success.learn(list(history), signs)
        mean, deviation = self._success.predict(unvisited)
        # Where designs fail, the objectives stay unknown and so keep their promise. The plain
        # chance of success is too weak to outweigh that promise.
        return np.asarray(ndtr(mean / deviation) ** _CAUTION)

    def _learn(self, measured: dict[int, tuple[float, ...]], pending: list[int]) -> Array:
        """Returns the front. Pending designs count as predicted, which spreads a batch out."""
        seen = list(measured)
        columns = []
        by_objective = np.array(list(measured.values()), float).T
        for surrogate, values in zip(self._objectives, by_objective, strict=True):
            logs = _logarithms(values)
            surrogate.learn(seen, logs)
            if pending:
                logs = np.append(logs, surrogate.predict(pending)[0])
                surrogate.suppose(seen + pending, logs)
            columns.append(logs)
        return front_of(np.column_stack(columns))

    def _for_the_best(self, unvisited: list[int], front: Array, chance: Array, step: int) -> int:
        (surrogate,) = self._objectives
        goal = front.item() - _MARGINS[step % len(_MARGINS)] * surrogate.spread
        return int(np.argmax(chance * expected_improvement(*surrogate.predict(unvisited), goal)))

    def _for_the_front(self, unvisited: list[int], front: Array, chance: Array, step: int) -> int:
        draws = list(zip(self._objectives, self._deviates(step), strict=True))
        alone = np.dstack([each.draw_each(unvisited, deviates[:, 0]) for each, deviates in draws])
        advance = chance * expected_advance(alone, front)
        shortlist = np.argsort(-advance, kind="stable")[:_SHORTLIST]
        designs = [unvisited[position] for position in shortlist]
        jointly = np.dstack([each.draw_jointly(designs, deviates) for each, deviates in draws])
        return int(shortlist[np.argmax(chance[shortlist] * expected_closing(jointly, front))])

    def _deviates(self, step: int) -> Array:
        """Draws by objective, draw and design. Mirrored pairs lessen the sampling error."""
        random = np.random.default_rng([self._seed, step])
        half = random.standard_normal((len(self._objectives), _DRAWS // 2, _SHORTLIST))
        return np.concatenate([half, -half], axis=1)


def _leaders(measured: dict[int, tuple[float, ...]]) -> list[int]:
    """Returns the designs that the fewest others match in every objective. The latest win ties."""
    if not measured:
        return []
    points = np.array(list(measured.values()))
    matched = (points[:, None] >= points).all(axis=2).sum(axis=1)
    designs = list(measured)
    return [designs[position] for position in np.argsort(-matched, kind="stable")[-_LEADERS:]]


def _on_the_front(measured: dict[int, tuple[float, ...]]) -> list[int]:
    front = set(map(tuple, front_of(np.array(list(measured.values()))).tolist()))
    return [design for design, values in measured.items() if values in front]


def _logarithms(values: Array) -> Array:
    """Costs compare by ratio. If a cost is 0, as DSPs can be, all rise by the first step."""
    levels = np.unique(values)
    if levels[0] <= 0:
        values = values - levels[0] + (levels[1] - levels[0] if len(levels) > 1 else 1)
    return np.log(values)
