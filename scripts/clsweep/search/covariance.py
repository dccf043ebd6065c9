# SPDX-License-Identifier: BSD-3-Clause
"""How alike the outcomes of two designs are expected to be, and how that is learned.

The covariance is a Matern 3/2 function of the distance over all features, each with its own length
scale, plus a linear trend, which extrapolates. Only the axes have a trend, as only they go on.
"""

from dataclasses import dataclass

import numpy as np
import scipy.linalg
import scipy.optimize
from scipy.spatial.distance import cdist

from clsweep.search.features import Array, Features

# The medians of the priors, for values of variance 1.
_AXIS_SCALE = 1.5
_FACTOR_SCALE = 3.0  # They count for less, until the data say otherwise.
_VARIANCES = (1.0, 0.3, 0.003)  # Of the Matern function, the trend and the noise.
_VARIANCE_WIDTHS = (1, 2, 2)  # Of the trend and the noise, less is known beforehand.
_FARTHEST = 7  # From a median, in logarithms. This keeps the matrix positive definite.


@dataclass(frozen=True)
class Points:
    """The features of some designs."""

    axes: Array  # Centred on 0.
    coordinates: Array  # The axes and the factors.

    @classmethod
    def of(cls, features: Features, designs: list[int]) -> "Points":
        axes = features.axes.of(designs) - 0.5
        return cls(axes, np.hstack([axes, features.factors.of(designs)]))


@dataclass(frozen=True)
class Covariance:
    weights: Array  # The inverse squares of the length scales.
    amplitude: float
    trend: float
    noise: float

    @classmethod
    def from_logarithms(cls, logs: Array) -> "Covariance":
        return cls(np.exp(-2 * logs[:-3]), *np.exp(logs[-3:]))

    def between(self, first: Points, second: Points) -> Array:
        squares = cdist(first.coordinates, second.coordinates, "sqeuclidean", w=self.weights)
        return self.amplitude * _matern(squares)[0] + self.trend * _linear(first, second)

    def among(self, points: Points) -> Array:
        return self.between(points, points) + self.noise * np.eye(len(points.axes))

    def variances(self, points: Points) -> Array:
        return np.asarray(self.amplitude + self.trend * (1 + (points.axes**2).sum(1)) + self.noise)


def most_probable(points: Points, values: Array) -> Covariance:
    """With log-normal priors: from a few designs, the likelihood alone finds absurd parameters."""
    coordinates = points.coordinates.T
    gaps = (coordinates[:, :, None] - coordinates[:, None]) ** 2
    scales = np.where(np.arange(len(gaps)) < points.axes.shape[1], _AXIS_SCALE, _FACTOR_SCALE)
    medians = np.log([*scales, *_VARIANCES])
    widths = np.append(np.ones(len(scales)), _VARIANCE_WIDTHS)
    linear, identity = _linear(points, points), np.eye(len(values))

    def cost(logs: Array) -> tuple[float, Array]:
        """The negative logarithm of the posterior, and its gradient."""
        trial = Covariance.from_logarithms(logs)
        matern, slope = _matern(np.tensordot(trial.weights, gaps, 1))
        terms = np.array([trial.amplitude * matern, trial.trend * linear, trial.noise * identity])
        factor = scipy.linalg.cho_factor(terms.sum(axis=0))
        inverse = scipy.linalg.cho_solve(factor, identity)
        solved = inverse @ values
        by_entry = (inverse - np.outer(solved, solved)) / 2
        by_scale = -2 * trial.amplitude * trial.weights * np.tensordot(gaps, by_entry * slope)
        scores = (logs - medians) / widths
        value = (values @ solved + scores @ scores) / 2 + np.log(factor[0].diagonal()).sum()
        return value, np.append(by_scale, np.tensordot(terms, by_entry)) + scores / widths

    bounds = scipy.optimize.Bounds(medians - _FARTHEST, medians + _FARTHEST)
    best = scipy.optimize.minimize(
        cost, medians, jac=True, bounds=bounds, method="L-BFGS-B", options={"ftol": 1e-3}
    )
    return Covariance.from_logarithms(best.x)


def _matern(squares: Array) -> tuple[Array, Array]:
    """Of squared distances: the correlation, and its derivative by them."""
    distances = np.sqrt(3 * squares)
    decay = np.exp(-distances)
    return (1 + distances) * decay, -1.5 * decay


def _linear(first: Points, second: Points) -> Array:
    return 1 + first.axes @ second.axes.T
