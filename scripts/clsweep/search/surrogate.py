# SPDX-License-Identifier: BSD-3-Clause
"""A Gaussian process that predicts one quantity from the designs seen so far."""

import numpy as np
from scipy.linalg import solve_triangular

from clsweep.search.covariance import Points, most_probable
from clsweep.search.features import Array, Features

_REFIT_GROWTH = 1.15
_MOST_FITTED = 256  # Fitting is cubic in the designs, and more of them teach the kernel little.


class Surrogate:
    def __init__(self, features: Features) -> None:
        self._features = features
        self._fitted_to = b""

    def learn(self, seen: list[int], values: Array) -> None:
        """The covariance is fitted anew only when the history has grown by a share.

        Each fit starts from the prior, so a resumed search has the same as one that ran on.
        """
        early = values[: _milestone(len(seen))]
        if early.tobytes() != self._fitted_to:
            self._fitted_to = early.tobytes()
            points = Points.of(self._features, seen[: len(early)])
            self._covariance = most_probable(points, (early - early.mean()) / _spread_of(early))
        self.suppose(seen, values)

    def suppose(self, seen: list[int], values: Array) -> None:
        """Predicts from these values from now on, with the covariance as it is."""
        self._seen = Points.of(self._features, seen)
        self._mean, self.spread = values.mean(), _spread_of(values)
        self._factor = np.linalg.cholesky(self._covariance.among(self._seen))
        self._whitened = solve_triangular(self._factor, values - self._mean, lower=True)

    def predict(self, designs: list[int]) -> tuple[Array, Array]:
        """The mean and the standard deviation of each design."""
        points = Points.of(self._features, designs)
        mean, explained = self._condition(points)
        variances = self._covariance.variances(points) - (explained**2).sum(axis=0)
        return mean, self.spread * np.sqrt(variances)

    def draw_each(self, designs: list[int], deviates: Array) -> Array:
        """A row for each deviate, by which all designs depart from their means."""
        mean, deviation = self.predict(designs)
        return mean + np.outer(deviates, deviation)

    def draw_jointly(self, designs: list[int], deviates: Array) -> Array:
        """A row for each row of deviates, in which designs that are alike vary together."""
        points = Points.of(self._features, designs)
        mean, explained = self._condition(points)
        factor = np.linalg.cholesky(self._covariance.among(points) - explained.T @ explained)
        return np.asarray(mean + self.spread * deviates[:, : len(designs)] @ factor.T)

    def _condition(self, points: Points) -> tuple[Array, Array]:
        """The means, and a root of the covariance that the designs seen so far explain."""
        crossed = self._covariance.between(points, self._seen).T
        explained = solve_triangular(self._factor, crossed, lower=True, check_finite=False)
        return self._mean + self._whitened @ explained, explained


def _spread_of(values: Array) -> float:
    """Equal values can have a deviation of a rounding error, which is no scale."""
    return float(values.std()) if np.ptp(values) > 0 else 1.0


def _milestone(count: int) -> int:
    reached = 1
    while (following := int(reached * _REFIT_GROWTH) + 1) <= min(count, _MOST_FITTED):
        reached = following
    return reached
