# SPDX-License-Identifier: BSD-3-Clause
"""A measured figure with its 95% interval."""

import math
import statistics
from collections.abc import Sequence
from dataclasses import dataclass

from clsweep.support.columns import Row, is_number


@dataclass(frozen=True)
class Estimate:
    value: float
    interval: tuple[float, float] | None = None  # Fewer than six samples give no interval.

    @staticmethod
    def of(row: Row, value: str, low: str, high: str) -> "Estimate":
        """Reads the figure and its ends from three columns."""
        is_known = all(is_number(row.get(end)) and row[end] > 0 for end in (low, high))
        return Estimate(float(row[value]), (row[low], row[high]) if is_known else None)

    def times(self, factor: float) -> "Estimate":
        ends = self.interval and (factor * self.interval[0], factor * self.interval[1])
        return Estimate(factor * self.value, ends)

    def over(self, other: "Estimate", noise: float) -> "Estimate":
        """Divides independent figures. `noise` is a further half-width, as a logarithm."""
        ratio = self.value / other.value
        if not (self.interval and other.interval):
            return Estimate(ratio)
        down, up = (
            math.hypot(math.log(own / self.value), math.log(theirs / other.value), noise)
            for own, theirs in zip(self.interval, reversed(other.interval), strict=True)
        )
        return Estimate(ratio, (ratio * math.exp(-down), ratio * math.exp(up)))


def geometric_mean(estimates: Sequence[Estimate]) -> Estimate:
    """The figures come from one machine, so their errors are not assumed to cancel."""
    mean = statistics.geometric_mean(each.value for each in estimates)
    intervals = [each.interval for each in estimates if each.interval]
    if len(intervals) < len(estimates):
        return Estimate(mean)
    low, high = map(statistics.geometric_mean, zip(*intervals, strict=True))
    return Estimate(mean, (low, high))
