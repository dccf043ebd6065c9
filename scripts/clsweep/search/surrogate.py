# SPDX-License-Identifier: BSD-3-Clause
"""A Gaussian process that predicts one quantity from the designs seen so far.

The kernel is a Matern 3/2 function with a length scale for each feature, plus noise, plus a linear
trend that extrapolates along the axes.
"""

import numpy as np
import scipy.optimize
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import DotProduct, Kernel, Matern, WhiteKernel

from clsweep.search.features import Array, Features

_REFIT_GROWTH = 1.15
_MOST_FITTED = 256  # Fitting is cubic in the designs, and more of them teach the kernel little.
# The factors and their length scales shrink alike, so Matern sees them and DotProduct does not.
_TINY = 1e-6
# The medians of the priors, for values of variance 1.
_AXIS_SCALE = 1.5
_FACTOR_SCALE = 3.0  # Factors count for less than axes, until the data say otherwise.
_TREND, _NOISE = 0.3, 0.003
_FARTHEST = 7  # A parameter's logarithm stays this near its median, or the matrix may be singular.


class Surrogate:
    def __init__(self, features: Features) -> None:
        self._features = features
        self._fitted_to = b""

    def learn(self, seen: list[int], values: Array) -> None:
        """Refits the kernel only when the history has grown by a share.

        Each fit starts from the prior, so a resumed search has the kernel of an unbroken one.
        """
        early = values[: _milestone(len(seen))]
        if early.tobytes() != self._fitted_to:
            self._fitted_to = early.tobytes()
            self._kernel = _prior(self._features)
            self.suppose(seen[: len(early)], early)
            self._kernel = _most_probable_kernel(self._process)
        self.suppose(seen, values)

    def suppose(self, seen: list[int], values: Array) -> None:
        """Predicts from these values from now on, without refitting the kernel."""
        self._mean = values.mean()
        # normalize_y would take the rounding error among equal values for their scale.
        self.spread = float(values.std()) if np.ptp(values) > 0 else 1.0
        self._process = GaussianProcessRegressor(self._kernel, optimizer=None)
        self._process.fit(self._rows(seen), (values - self._mean) / self.spread)

    def predict(self, designs: list[int]) -> tuple[Array, Array]:
        """Returns the mean and the standard deviation of each design."""
        mean, deviation = self._process.predict(self._rows(designs), return_std=True)
        return self._mean + self.spread * mean, self.spread * deviation

    def draw_each(self, designs: list[int], deviates: Array) -> Array:
        """Returns a row for each deviate, which moves all designs from their means alike."""
        mean, deviation = self.predict(designs)
        return mean + np.outer(deviates, deviation)

    def draw_jointly(self, designs: list[int], deviates: Array) -> Array:
        """Returns a row for each row of deviates, in which similar designs vary together."""
        mean, covariance = self._process.predict(self._rows(designs), return_cov=True)
        draws = mean + deviates[:, : len(designs)] @ np.linalg.cholesky(covariance).T
        return np.asarray(self._mean + self.spread * draws)

    def _rows(self, designs: list[int]) -> Array:
        """The ones are the trend's intercept, and the only column if no knob varies."""
        axes, factors = self._features.axes.of(designs), self._features.factors.of(designs)
        return np.column_stack([np.ones(len(designs)), axes - 0.5, _TINY * factors])


def _prior(features: Features) -> Kernel:
    scales = [_AXIS_SCALE] * (1 + len(features.axes))
    scales += [_TINY * _FACTOR_SCALE] * len(features.factors)
    return 1.0 * Matern(scales, nu=1.5) + _TREND * DotProduct(0, "fixed") + WhiteKernel(_NOISE)


def _most_probable_kernel(process: GaussianProcessRegressor) -> Kernel:
    """Centres log-normal priors on the process's kernel, since a few designs mislead a plain fit.

    This is no `optimizer` of the regressor, whose `fit` would warn of a parameter at a bound.
    """
    medians = process.kernel.theta
    widths = np.ones(len(medians))
    widths[-2:] = 2  # Less is known beforehand about the trend and the noise.
    # The tolerance is relative, so the likelihood's constant term would end the fit early.
    constant = len(process.y_train_) * np.log(2 * np.pi) / 2

    def cost(logs: Array) -> tuple[float, Array]:
        fit, slope = process.log_marginal_likelihood(logs, eval_gradient=True, clone_kernel=False)
        scores = (logs - medians) / widths
        return scores @ scores / 2 - fit - constant, scores / widths - slope

    bounds = scipy.optimize.Bounds(medians - _FARTHEST, medians + _FARTHEST)
    best = scipy.optimize.minimize(
        cost, medians, jac=True, bounds=bounds, method="L-BFGS-B", options={"ftol": 1e-3}
    )
    return process.kernel.clone_with_theta(best.x)


def _milestone(count: int) -> int:
    reached = 1
    while (following := int(reached * _REFIT_GROWTH) + 1) <= min(count, _MOST_FITTED):
        reached = following
    return reached
