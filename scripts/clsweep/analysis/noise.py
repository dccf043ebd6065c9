# SPDX-License-Identifier: BSD-3-Clause
"""How far a time may move from one sweep to the next, though nothing has changed.

A design's samples hide this noise: they come from one process, one place in memory and one moment.
All figures are natural logarithms of ratios.
"""

import math
import statistics
from collections.abc import Sequence

from clsweep.analysis import ranks
from clsweep.support.columns import Row, positive
from clsweep.support.groups import grouped

# These are the least standard deviations, since a steady sweep does not show that the next one will
# meet the same machine.
_ON_A_CPU = 0.08
_ELSEWHERE = 0.01
_Z = 1.96
_FEWEST_CONTROLS = 4
_UNCHANGED = ("design_hash", "case_hash", "device", "driver", "cache", "environment", "machine")


class Noise:
    def __init__(
        self, a: Sequence[Row], b: Sequence[Row], pairs: Sequence[tuple[Row, Row]]
    ) -> None:
        self._deviations: dict[int, float] = {}
        for contest in [*ranks.contests(a), *ranks.contests(b)]:
            self._deviations |= dict.fromkeys(map(id, contest), _deviation_in(contest))
        moves = grouped(
            (after["device"], abs(math.log(after["time_ms"] / before["time_ms"])))
            for before, after in filter(_is_control, pairs)
        )
        self._of_controls = {
            device: sorted(each)[math.ceil(0.975 * len(each)) - 1]
            for device, each in moves.items()
            if len(each) >= _FEWEST_CONTROLS
        }

    def half_width(self, a: Row, b: Row) -> float:
        """Returns half a 95% interval: the sweeps' own noise, or the unchanged designs' if more."""
        within = _Z * math.hypot(self._deviations[id(a)], self._deviations[id(b)])
        return max(within, self._of_controls.get(b.get("device"), 0))


def half_width_between(a: Sequence[Row], b: Sequence[Row]) -> float:
    """Returns half a 95% interval for the ratio of two times, one from each contest."""
    return _Z * math.hypot(_deviation_in(a), _deviation_in(b))


def _deviation_in(contest: Sequence[Row]) -> float:
    """Estimates a contest's noise from the finalists' two times and the control's drift."""
    twice = [row for row in contest if positive(row, "final_ms") and positive(row, "time_ms")]
    squares = [math.log(row["final_ms"] / row["time_ms"]) ** 2 for row in twice] or [0]
    drift = max(positive(row, "drift_percent") or 0 for row in contest) / 100
    least = _ON_A_CPU if contest[0].get("device_type") in ("cpu", "", None) else _ELSEWHERE
    return max(least, math.sqrt(statistics.fmean(squares) / 2), math.log1p(drift) / 2)


def _is_control(pair: tuple[Row, Row]) -> bool:
    a, b = pair
    timed = all(ranks.is_timed(row) and row.get("time_ms", 0) > 0 for row in pair)
    return timed and "design_hash" in a and all(a.get(key) == b.get(key) for key in _UNCHANGED)
