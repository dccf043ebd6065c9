# SPDX-License-Identifier: BSD-3-Clause
"""How near a search came to the best of a space whose designs are all known."""

import math
import statistics
from collections.abc import Sequence

from clsweep.search.pareto import pareto_front
from clsweep.support.columns import Row


def adrs(found: Sequence[Row], front: Sequence[Row], objectives: Sequence[str]) -> float:
    """The average distance from the reference set, as a share.

    For each design on the true front, the nearest found design is worse by some share in its worst
    objective. ADRS is the mean of those shares, and is infinite if a cost of 0 or less was missed.
    """
    return statistics.fmean(
        min(max(_excess(row[name], ideal[name]) for name in objectives) for row in found)
        for ideal in front
    )


def describe_nearness(found: list[Row], recorded: list[Row], objectives: Sequence[str]) -> str:
    """`found` is the front of the visited designs, and `recorded` all designs that worked."""
    if not recorded:
        return "No recorded design worked."
    if len(objectives) == 1:
        return _against_the_best(found, recorded, objectives[0])
    front = pareto_front(recorded, objectives)
    points, reached = ({tuple(map(row.get, objectives)) for row in rows} for rows in (front, found))
    text = f"Found {len(points & reached):,} of the {len(points):,} points on the recorded front."
    if not found or math.isinf(distance := adrs(found, front, objectives)):
        return text
    return f"{text} The mean distance from it (ADRS) is {distance:.2%}."


def _against_the_best(found: list[Row], recorded: list[Row], name: str) -> str:
    best = min(row[name] for row in recorded)
    if not found:
        return f"The recorded best {name} is {best:.6g}."
    value = found[0][name]
    if value == best:
        return f"Found the recorded best {name}, {best:.6g}."
    gap = f"{value / best:.4f} times" if best > 0 else f"{value - best:.6g} above"
    rank = 1 + sum(row[name] < value for row in recorded)
    return (
        f"The best {name} found is {gap} the recorded best, {best:.6g}, "
        f"and ranks {rank:,} of {len(recorded):,}."
    )


def _excess(value: float, ideal: float) -> float:
    if value <= ideal:
        return 0
    return value / ideal - 1 if ideal > 0 else math.inf
