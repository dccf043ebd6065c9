# SPDX-License-Identifier: BSD-3-Clause
"""What a search found, for people: the best design, or the front."""

from collections.abc import Sequence

from clsweep.support.columns import Row
from clsweep.support.errors import printable


def describe_front(front: list[Row], objectives: Sequence[str], settings: Sequence[str]) -> str:
    """A heading, then a line for each design with its objectives and the columns in `settings`."""
    if not front:
        return "No visited design worked."
    goal = " and ".join("modelled cycles" if name == "cycles" else name for name in objectives)
    heading = f"Best by {goal}:" if len(objectives) == 1 else f"Pareto front of {goal}:"
    used = [name for name in settings if any(name in row for row in front)]
    columns = [*objectives, *used]
    table = [columns, *([_cell(row.get(name, "")) for name in columns] for row in front)]
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    lines = ("  ".join(map(str.rjust, cells, widths)) for cells in table)
    return "\n".join(map(printable, [heading, *lines]))


def _cell(value: object) -> str:
    return f"{value:.6g}" if isinstance(value, float) else str(value)
