# SPDX-License-Identifier: BSD-3-Clause
"""Predicts how designs do on a problem from how they did on the problems nearest to it.

The module keeps to NumPy, since importing a library of models would slow a pick by half.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]

_NEIGHBOURS = 8
_MOST_LEFT_OUT = 200
_SAME = 1e-9


@dataclass(frozen=True)
class Forecast:
    # An entry is a design's column and its expected share of the best speed. Each design adds most
    # to the designs before it, so that timing the first few tries different things.
    ranking: list[tuple[int, float]]
    nearest: int
    was_swept: bool
    # Whether the problem is farther from the known problems than they are from each other.
    is_unlike: bool
    # With each known problem left out in turn, picks reached these shares of the best speed: in
    # geometric mean, and in nine of ten. None means that there are too few problems to tell.
    tried: tuple[float, float] | None
    single: float  # The best single design reaches this share, in geometric mean.


class Neighbours:
    def __init__(self, traits: Sequence[Mapping[str, float]], shares: Array) -> None:
        """`shares` has a row for each problem and a column for each design, and NaN if untried."""
        self._names = list(dict.fromkeys(name for each in traits for name in each))
        table = np.array([[each.get(name, np.nan) for name in self._names] for each in traits])
        self._middle = np.nanmedian(table, axis=0)
        spread = np.nanstd(table, axis=0)
        self._scale = np.where(spread > _SAME, spread, 1)
        self._known = ~np.isnan(table)
        self._points = np.nan_to_num((table - self._middle) / self._scale)
        logs = np.log(shares)
        # An untried design counts as a little worse than its own mean or the problem's mean.
        tried = np.ma.masked_invalid(logs)
        usual = np.minimum(tried.mean(axis=0).filled(0), tried.mean(axis=1).filled(0)[:, None])
        self._logs = np.where(np.isnan(logs), usual - 0.01, logs)

    def forecast(self, traits: Mapping[str, float]) -> Forecast:
        values = np.array([traits.get(name, np.nan) for name in self._names])
        point = np.nan_to_num((values - self._middle) / self._scale)
        distances, problems = self._near(point[None], _NEIGHBOURS)
        own = np.where(self._known, np.abs(self._points - point), 0).sum(axis=1)
        if was_swept := bool(own.min() < _SAME):
            distances, problems = np.zeros((1, 1)), own.argmin().reshape(1, 1)
        tried, widest_gap = self._left_out()
        return Forecast(
            self._ranking(_weights(distances[0]), self._logs[problems[0]]),
            int(problems[0, 0]),
            was_swept,
            bool(distances[0, 0] > widest_gap),
            tried,
            float(np.exp(self._logs.mean(axis=0).max())),
        )

    def _near(self, points: Array, count: int) -> tuple[Array, NDArray[np.intp]]:
        distances = np.array([np.abs(self._points - point).sum(axis=1) for point in points])
        problems = distances.argsort(axis=1, kind="stable")[:, :count]
        return np.take_along_axis(distances, problems, axis=1), problems

    def _left_out(self) -> tuple[tuple[float, float] | None, float]:
        """Scores picks with each problem left out, and finds the widest gap between neighbours."""
        if len(self._logs) < 3:
            return None, 0
        left_out = np.arange(0, len(self._logs), math.ceil(len(self._logs) / _MOST_LEFT_OUT))
        distances, problems = self._near(self._points[left_out], _NEIGHBOURS + 1)
        distances, problems = distances[:, 1:], problems[:, 1:]
        picks = np.einsum("pn,pnd->pd", _weights(distances), self._logs[problems]).argmax(axis=1)
        reached = self._logs[left_out, picks]
        tried = float(np.exp(reached.mean())), float(np.exp(np.quantile(reached, 0.1)))
        return tried, float(distances[:, 0].max())

    @staticmethod
    def _ranking(weights: Array, logs: Array) -> list[tuple[int, float]]:
        expected = weights @ logs
        order = [int(expected.argmax())]
        while len(order) < min(len(expected), _NEIGHBOURS):
            best_so_far = logs[:, order].max(axis=1, keepdims=True)
            promise = weights @ np.maximum(logs, best_so_far) + 0.1 * expected
            promise[order] = -np.inf
            order.append(int(promise.argmax()))
        order += [at for at in np.argsort(-expected).tolist() if at not in order]
        return [(at, float(np.exp(expected[at]))) for at in order]


def _weights(distances: Array) -> Array:
    weights = 1 / (distances + _SAME)
    return np.asarray(weights / weights.sum(axis=-1, keepdims=True))
