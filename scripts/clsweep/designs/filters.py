# SPDX-License-Identifier: BSD-3-Clause
"""The filters with which templates write a table of terms as straight-line code."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence

Term = dict[str, object]


def grouped_by(positions: Iterable[int], table: Sequence[int]) -> dict[int, list[int]]:
    """The positions, by the index that the table has at each."""
    groups: dict[int, list[int]] = {}
    for position in positions:
        groups.setdefault(table[position], []).append(position)
    return groups


def terms(outputs: Sequence[int], width: int = 1, **tables: Sequence[int]) -> dict[int, list[Term]]:
    """For each output its terms, each with its `position` and its index in each of the tables.

    A term's `coefficient` is its element of `sorted_C` in the layout `term_groups`. Where it can
    be, that is a lane of `c`, the same array in vectors of `width`, so neighbours share a load.
    """
    whole = len(outputs) - len(outputs) % width if width > 1 else 0
    found: dict[int, list[Term]] = defaultdict(list)
    for place, position in enumerate(sorted(range(len(outputs)), key=outputs.__getitem__)):
        lane = f"c[{place // width}].s{place % width:x}"
        term: Term = {
            "position": position,
            "coefficient": lane if place < whole else f"sorted_C[{place}]",
        }
        found[outputs[position]].append(
            term | {name: table[position] for name, table in tables.items()}
        )
    return found


def summed(items: Iterable[Term], pattern: str, per_line: int = 0, indent: int = 0) -> str:
    """The sum of `pattern % item` over the items, or 0 if there are none."""
    texts = [pattern % item for item in items]
    length = per_line or len(texts) or 1
    lines = (" + ".join(texts[first : first + length]) for first in range(0, len(texts), length))
    return (" +\n" + " " * indent).join(lines) or "0"


def factored(items: Iterable[Term], factor: str, rest: str, indent: int) -> str:
    """The sum of `factor * rest` over the items, with a line for each common factor."""
    groups: dict[str, list[Term]] = defaultdict(list)
    for item in items:
        groups[factor % item].append(item)
    lines: list[Term] = [{"factor": text, "sum": summed(own, rest)} for text, own in groups.items()]
    return summed(lines, "%(factor)s * (%(sum)s)", 1, indent)


def signed_sum(blocks: Iterable[tuple[int, int, int]], pattern: str) -> str:
    """Of Strassen's blocks, each a row, a column and a sign. `pattern` takes the first two."""
    text = " ".join(
        f"{'+' if sign > 0 else '-'} {pattern % (row, col)}" for row, col, sign in blocks
    )
    return text.removeprefix("+ ")


FILTERS: dict[str, Callable[..., object]] = {
    function.__name__: function
    for function in (grouped_by, terms, summed, factored, signed_sum, math.gcd)
}
