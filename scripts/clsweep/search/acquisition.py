# SPDX-License-Identifier: BSD-3-Clause
"""What measuring a design promises.

Points are the logarithms of objectives, so a difference is a ratio. A point's lead over another is
the most by which it is better in any objective; its advance is its least lead over the front found
so far. The mean advance of the true front is, for small gaps, the ADRS that a search should lower.

`outcomes` holds draws of the designs' points, indexed by draw, design and objective.
"""

import functools

import numpy as np
from scipy.special import ndtr

from clsweep.search.features import Array


def front_of(points: Array) -> Array:
    distinct = np.unique(points, axis=0)
    is_covered = _leads(distinct, distinct) <= 0
    return np.asarray(distinct[is_covered.sum(axis=1) == 1])  # Each point covers itself.


def expected_improvement(mean: Array, deviation: Array, goal: float) -> Array:
    """How far below the goal a normal outcome is expected to be, counting a miss as 0."""
    scores = (goal - mean) / deviation
    density = np.exp(-(scores**2) / 2) / np.sqrt(2 * np.pi)
    return np.asarray(deviation * (scores * ndtr(scores) + density))


def expected_advance(outcomes: Array, front: Array) -> Array:
    """Scores each design on its own, which is quick enough for the whole pool."""
    advances = _advances(outcomes, front)
    # Where no draw advances, the design that comes nearest is the best hope.
    hope = 1e-9 * np.exp(np.minimum(advances.max(axis=0), 0))
    return np.asarray(np.maximum(advances, 0).mean(axis=0) + hope)


def expected_closing(outcomes: Array, front: Array) -> Array:
    """By how much each design would lower the mean gap to the true front, given joint draws.

    This score favours a design that stands in for a stretch of the front over one lucky extreme.
    """
    closing = np.zeros(outcomes.shape[1])
    for points, advances in zip(outcomes, _advances(outcomes, front), strict=True):
        ahead = np.flatnonzero(advances > 0)
        leads = _leads(points[ahead], points[ahead])
        is_optimal = (leads >= 0).all(axis=1)
        survivors = (_leads(front, points[ahead]) >= 0).all(axis=1)
        closed = np.maximum(advances[ahead, None] - leads, 0)[is_optimal]
        closing[ahead] += closed.sum(axis=0) / (is_optimal.sum() + survivors.sum())
    return closing / len(outcomes)


def _advances(outcomes: Array, front: Array) -> Array:
    return functools.reduce(np.minimum, (_leads(outcomes, point[None])[..., 0] for point in front))


def _leads(points: Array, others: Array) -> Array:
    """Returns each point's lead over each of `others`, which make the last axis."""
    gaps = (other - points[..., objective, None] for objective, other in enumerate(others.T))
    return np.asarray(functools.reduce(np.maximum, gaps))
