# SPDX-License-Identifier: BSD-3-Clause
"""Designs that no other beats in every objective."""

from collections.abc import Iterable, Sequence

from clsweep.support.columns import Row, is_number
from clsweep.support.groups import grouped

AREAS = ("logic", "registers", "ram_blocks", "dsp")
# Areas are comparable only where all of these columns agree.
AREA_BASIS = ("logic_unit", "area_scope", "area_stage")


def pareto_front(rows: Iterable[Row], objectives: Sequence[str]) -> list[Row]:
    """Minimizes all objectives, skips rows that lack one, and sorts the front by the first."""
    complete = [row for row in rows if all(is_number(row.get(name)) for name in objectives)]
    front: list[Row] = []
    for row in sorted(complete, key=lambda row: [row[name] for name in objectives]):
        if not any(_dominates(other, row, objectives) for other in reversed(front)):
            front.append(row)
    return front


def by_area_basis(rows: Iterable[Row]) -> dict[str, list[Row]]:
    """Groups the rows whose areas can be compared, under labels such as "ALM, chip, fitted"."""
    return grouped(
        (", ".join(str(row[name]) for name in AREA_BASIS if name in row), row) for row in rows
    )


def _dominates(first: Row, second: Row, objectives: Sequence[str]) -> bool:
    return all(first[name] <= second[name] for name in objectives) and any(
        first[name] < second[name] for name in objectives
    )
