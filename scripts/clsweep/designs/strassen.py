# SPDX-License-Identifier: BSD-3-Clause
"""Strassen's recursion run on symbols: closed formulas, and products shared between blocks."""

import functools
import itertools
import math
from dataclasses import dataclass
from typing import NamedTuple

from clsweep.support.errors import RefusalError

# A formula then has up to half a million operands, and eight times more at twice the size.
MAX_SIZE = 64


class Term(NamedTuple):
    """A block of a matrix, added or subtracted."""

    row: int
    col: int
    sign: int = 1


@dataclass(frozen=True)
class Product:
    """The sum of some blocks of A times the sum of some of B, which goes into some blocks of C."""

    left: tuple[Term, ...]
    right: tuple[Term, ...]
    result: tuple[Term, ...]


def _terms(text: str) -> tuple[Term, ...]:
    return tuple(Term(int(word[1]), int(word[2]), int(word[0] + "1")) for word in text.split())


# Each word is a sign, a row and a column.
_ONE_LEVEL = tuple(
    Product(*map(_terms, product))
    for product in (
        ("+00 +11", "+00 +11", "+00 +11"),
        ("+10 +11", "+00", "+10 -11"),
        ("+00", "+01 -11", "+01 +11"),
        ("+11", "+10 -00", "+00 +10"),
        ("+00 +01", "+11", "-00 +01"),
        ("+10 -00", "+00 +01", "+11"),
        ("+01 -11", "+10 +11", "+00"),
    )
)


def shared_products(levels: int) -> list[Product]:
    """Returns the 7^levels products that multiply matrices of 2^levels x 2^levels blocks."""

    def refined(coarse: tuple[Term, ...], fine: tuple[Term, ...]) -> tuple[Term, ...]:
        return tuple(
            Term(2 * outer.row + inner.row, 2 * outer.col + inner.col, outer.sign * inner.sign)
            for outer, inner in itertools.product(coarse, fine)
        )

    if levels == 0:
        return [Product(*[(Term(0, 0),)] * 3)]
    return [
        Product(
            refined(outer.left, inner.left),
            refined(outer.right, inner.right),
            refined(outer.result, inner.result),
        )
        for outer, inner in itertools.product(shared_products(levels - 1), _ONE_LEVEL)
    ]


def formula_terms(size: int, row: int, col: int) -> list[str]:
    """Returns the signed products whose sum is C[row, col], over the row-major a[i] and b[i]."""
    if size < 1 or size.bit_count() != 1:
        raise RefusalError(f"found the size {size}, expected a power of two")
    if size > MAX_SIZE:
        raise RefusalError(
            f"found the size {size}, expected at most {MAX_SIZE}: formulas grow too large"
        )
    if not (0 <= row < size and 0 <= col < size):
        raise RefusalError(f"found the element {row},{col}, expected both from 0 to {size - 1}")

    # Each level, from the outermost inwards, has products that reach the element's quadrant.
    halves = [size >> level for level in range(1, size.bit_length())]
    choices = [
        [
            (product, term.sign)
            for product in _ONE_LEVEL
            for term in product.result
            if (term.row, term.col) == (row // half % 2, col // half % 2)
        ]
        for half in halves
    ]
    terms = []
    for path in itertools.product(*choices):
        left = _operand("a", tuple(product.left for product, _ in path), size, 0)
        right = _operand("b", tuple(product.right for product, _ in path), size, 0)
        terms.append(f"{_symbol(math.prod(sign for _, sign in path))} {left} * {right}")
    return [terms[0].removeprefix("+ "), *terms[1:]]


def formula(size: int, row: int, col: int) -> str:
    return " ".join(formula_terms(size, row, col))


def _symbol(sign: int) -> str:
    return "+" if sign > 0 else "-"


@functools.lru_cache(maxsize=4096)
def _operand(name: str, sums: tuple[tuple[Term, ...], ...], size: int, index: int) -> str:
    """An element of the matrix that is left after taking each of `sums` of quadrants in turn."""
    if not sums:
        return f"{name}[{index}]"
    half = size >> len(sums)
    parts = [
        f"{_symbol(sign)} {_operand(name, sums[:-1], size, index + (row * size + col) * half)}"
        for row, col, sign in sums[-1]
    ]
    text = " ".join(parts).removeprefix("+ ")
    return f"({text})" if len(parts) > 1 else text
