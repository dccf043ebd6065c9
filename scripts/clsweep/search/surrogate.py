# SPDX-License-Identifier: BSD-3-Clause
"""A Gaussian process that predicts one quantity from the designs seen so far."""

import warnings
from collections.abc import Callable

import numpy as np
import scipy.optimize
from sklearn.exceptions import ConvergenceWarning
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import ConstantKernel, DotProduct, Matern, WhiteKernel

from clsweep.search.features import Array, Features

# The medians of the priors, for values of variance 1 over the unit cube.
_LENGTH_SCALE = 1.5
_TREND = 0.3
_NOISE = 0.003

_REFIT_GROWTH = 1.15
_MOST_FITTED = 256  # Fitting is cubic in the designs, and more of them teach the kernel little.


class Surrogate:
    """A linear trend, which extrapolates, plus a Matern kernel for what departs from it."""

    def __init__(self, features: Features) -> None:
        self._features = features
        self._prior = (
            ConstantKernel(1.0) * Matern(np.full(features.width, _LENGTH_SCALE), nu=1.5)
            + ConstantKernel(_TREND) * DotProduct(1.0, "fixed")
            + WhiteKernel(_NOISE)
        )
        self._process = GaussianProcessRegressor(self._prior, optimizer=None, normalize_y=True)
        self._fitted_to = b""

    def learn(self, seen: list[int], values: Array) -> None:
        """The kernel's parameters are fitted anew only when the history has grown by a share.

        Each fit starts from the prior, so a resumed search has the same kernel as one that ran on.
        """
        count = _milestone(len(seen))
        if values[:count].tobytes() != self._fitted_to:
            self._fitted_to = values[:count].tobytes()
            trial = GaussianProcessRegressor(
                self._prior, optimizer=_most_probable, normalize_y=True
            )
            with warnings.catch_warnings():
                # Values without noise put that parameter on its bound, which is no fault.
                warnings.simplefilter("ignore", ConvergenceWarning)
                trial.fit(self._features.of(seen[:count]) - 0.5, values[:count])
            self._process.kernel = trial.kernel_
        self.suppose(seen, values)

    def suppose(self, seen: list[int], values: Array) -> None:
        """Predicts from these values from now on, with the kernel as it is."""
        self._process.fit(self._features.of(seen) - 0.5, values)

    def predict(self, designs: list[int]) -> tuple[Array, Array]:
        """The mean and the standard deviation of each design."""
        mean, deviation = self._process.predict(self._features.of(designs) - 0.5, return_std=True)
        return mean, deviation

    def draw_each(self, designs: list[int], deviates: Array) -> Array:
        """A row for each deviate, by which all designs depart from their means."""
        mean, deviation = self.predict(designs)
        return mean + np.outer(deviates, deviation)

    def draw_jointly(self, designs: list[int], deviates: Array) -> Array:
        """A row for each row of deviates, in which designs that are alike vary together."""
        mean, covariance = self._process.predict(self._features.of(designs) - 0.5, return_cov=True)
        return np.asarray(mean + deviates[:, : len(designs)] @ np.linalg.cholesky(covariance).T)


def _milestone(count: int) -> int:
    reached = 1
    while (following := int(reached * _REFIT_GROWTH) + 1) <= min(count, _MOST_FITTED):
        reached = following
    return reached


def _most_probable(
    misfit: Callable[[Array], tuple[float, Array]], medians: Array, bounds: Array
) -> tuple[Array, float]:
    """Adds log-normal priors: from a few designs, the likelihood alone finds absurd parameters."""
    widths = np.ones(len(medians))
    widths[-2:] = 2  # Of the trend and the noise, less is known beforehand.

    def cost(logs: Array) -> tuple[float, Array]:
        value, gradient = misfit(logs)
        scores = (logs - medians) / widths
        return value + float(scores @ scores) / 2, gradient + scores / widths

    best = scipy.optimize.minimize(
        cost, medians, jac=True, bounds=bounds, method="L-BFGS-B", options={"ftol": 1e-3}
    )
    return best.x, best.fun
