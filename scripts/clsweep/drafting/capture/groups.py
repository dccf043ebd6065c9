# SPDX-License-Identifier: BSD-3-Clause
"""The sizes of the work-group that a captured kernel tries."""

import math
from collections.abc import Sequence

# These are the sides to try in each dimension, by the launch's number of dimensions.
_SIDES: dict[int, list[tuple[int, ...]]] = {
    1: [(8, 16, 32, 64, 128, 256, 512, 1024)],
    2: [(4, 8, 16, 32, 64, 128, 256), (1, 2, 4, 8, 16)],
    3: [(4, 16, 64, 256), (1, 4, 16), (1, 4)],
}
_FEWEST_ITEMS, _MOST_ITEMS = 16, 1024


def group_space(
    knobs: Sequence[str], sizes: Sequence[str], launches: Sequence[Sequence[int]]
) -> tuple[dict[str, list[int]], list[str]]:
    """Gives the knobs' values and constraints, for the work-items that `sizes` name.

    A kernel need not expect more work-items than its program gave it, so each side must divide.
    """
    values = {}
    for knob, sides, extents in zip(
        knobs, _SIDES[len(knobs)], zip(*launches, strict=True), strict=True
    ):
        # The largest launch matters most, and the common divisors serve all launches.
        usual = (side for side in sides if any(extent % side == 0 for extent in extents))
        near = (
            _divisor_up_to(side, e) for side in sides for e in (math.gcd(*extents), max(extents))
        )
        values[knob] = sorted({*usual, *near})
    constraints = [f"{size} % {knob} == 0" for size, knob in zip(sizes, knobs, strict=True)]
    if knobs[1:]:
        fewest = min(_FEWEST_ITEMS, math.prod(map(max, values.values())))
        constraints.append(f"{fewest} <= {' * '.join(knobs)} <= {_MOST_ITEMS}")
    return values, constraints


def _divisor_up_to(most: int, extent: int) -> int:
    return next(side for side in range(most, 0, -1) if extent % side == 0)
