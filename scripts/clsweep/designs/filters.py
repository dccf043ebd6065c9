# SPDX-License-Identifier: BSD-3-Clause
"""The filters with which templates write unrolled code, permutations and tables of terms."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence

Term = dict[str, object]


def each(
    numbers: Iterable[int], pattern: str, separator: str = ", ", per_line: int = 0, indent: int = 0
) -> str:
    """Joins a copy of the pattern for each number, which replaces # (in hexadecimal in `.s#`)."""
    texts = [pattern.replace(".s#", f".s{n:x}").replace("#", str(n)) for n in numbers]
    return _joined(texts, separator, per_line, indent)


def _joined(texts: Sequence[str], separator: str, per_line: int, indent: int) -> str:
    length = per_line or len(texts) or 1
    lines = (separator.join(texts[at : at + length]) for at in range(0, len(texts), length))
    return f"{separator.rstrip()}\n{' ' * indent}".join(lines)


def plus(start: str, count: int, stride: str = "") -> str:
    """Writes `start + count * stride` as a person would, without a term 0 or a factor 1."""
    if count == 0:
        return start
    factors = [str(abs(count))] if abs(count) > 1 or not stride else []
    return f"{start} {'+' if count > 0 else '-'} {' * '.join(filter(None, [*factors, stride]))}"


def blend(width: int, bit: int, flip_first: int = 0, flip_second: int = 0) -> list[int]:
    """Numbers the lanes of a blend of two vectors, which count as one long vector.

    A lane whose number has the `bit` comes from the second vector, and any other from the first.
    Its source is the lane whose number differs from its own in the bits of that vector's flip.
    """
    return [width + (n ^ flip_second) if n & bit else n ^ flip_first for n in range(width)]


def perfect_shuffle(width: int) -> list[int]:
    """Numbers the lanes of two vectors, taken from each in turn."""
    return [first + lane for lane in range(width) for first in (0, width)]


def inverse(permutation: Sequence[int]) -> list[int]:
    """Inverts a permutation, whose numbers count modulo its length."""
    return sorted(range(len(permutation)), key=lambda at: permutation[at] % len(permutation))


def terms(outputs: Sequence[int], width: int = 1, **tables: Sequence[int]) -> dict[int, list[Term]]:
    """Lists each output's terms, each with its `position` and its index in every table.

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
    """Writes the sum of `pattern % item` over the items, or 0 if there are no items."""
    return _joined([pattern % item for item in items], " + ", per_line, indent) or "0"


def factored(items: Iterable[Term], factor: str, rest: str, indent: int) -> str:
    """Writes the sum of `factor * rest` over the items, with a line for each common factor."""
    groups: dict[str, list[Term]] = defaultdict(list)
    for item in items:
        groups[factor % item].append(item)
    lines: list[Term] = [{"factor": text, "sum": summed(own, rest)} for text, own in groups.items()]
    return summed(lines, "%(factor)s * (%(sum)s)", 1, indent)


def signed_sum(blocks: Iterable[tuple[int, int, int]], pattern: str) -> str:
    """Sums Strassen's blocks, each a row, a column and a sign. `pattern` takes the first two."""
    text = " ".join(
        f"{'+' if sign > 0 else '-'} {pattern % (row, col)}" for row, col, sign in blocks
    )
    return text.removeprefix("+ ")


def first_to_reach(sums: Iterable[Sequence[tuple[int, int, int]]]) -> list[int]:
    """Gives each of Strassen's sums a mask, with a bit for each block that no earlier sum has."""
    reached: set[tuple[int, int]] = set()
    masks = []
    for blocks in sums:
        masks.append(sum(1 << at for at, block in enumerate(blocks) if block[:2] not in reached))
        reached.update(block[:2] for block in blocks)
    return masks


def initializer(value: object) -> str:
    """Writes nested tuples in the braces of C."""
    return f"{{{', '.join(map(initializer, value))}}}" if isinstance(value, tuple) else str(value)


FILTERS: dict[str, Callable[..., object]] = {
    function.__name__: function
    for function in (
        *(each, plus, blend, perfect_shuffle, inverse, math.gcd),
        *(terms, summed, factored, signed_sum, first_to_reach, initializer),
    )
}
