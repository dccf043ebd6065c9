# SPDX-License-Identifier: BSD-3-Clause
"""The generated formulas, expanded exactly as polynomials, are the classical product."""

import itertools
from collections import Counter

import pytest

from clsweep.designs import strassen
from sweeping import call


class Polynomial:
    def __init__(self, terms):
        self.terms = {monomial: factor for monomial, factor in terms.items() if factor}

    def __add__(self, other):
        terms = Counter(self.terms)
        terms.update(other.terms)
        return Polynomial(terms)

    def __neg__(self):
        return Polynomial({monomial: -factor for monomial, factor in self.terms.items()})

    def __sub__(self, other):
        return self + -other

    def __mul__(self, other):
        terms = Counter()
        for (left, one), (right, two) in itertools.product(self.terms.items(), other.terms.items()):
            terms[left + right] += one * two  # In this order: blocks do not commute.
        return Polynomial(terms)


def symbols(name, size):
    return [Polynomial({(f"{name}{index}",): 1}) for index in range(size * size)]


def classical(size, row, col):
    return {(f"a{row * size + inner}", f"b{inner * size + col}"): 1 for inner in range(size)}


def expanded(text, size):
    return eval(text, {"a": symbols("a", size), "b": symbols("b", size)}).terms


@pytest.mark.parametrize("size", [1, 2, 4, 8])
def test_every_formula_expands_to_the_classical_sum(size):
    products = 0
    for row, col in itertools.product(range(size), repeat=2):
        formula = strassen.formula(size, row, col)
        assert expanded(formula, size) == classical(size, row, col)
        products += formula.count("*")
    assert products == 12 ** (size.bit_length() - 1)


@pytest.mark.parametrize("levels", [1, 2, 3])
def test_the_shared_products_add_up_to_the_classical_product(levels):
    size = 2**levels

    def total(name, terms):
        return Polynomial({(f"{name}{row * size + col}",): sign for row, col, sign in terms})

    blocks = dict.fromkeys(itertools.product(range(size), repeat=2), Polynomial({}))
    products = strassen.shared_products(levels)
    for product in products:
        value = total("a", product.left) * total("b", product.right)
        for row, col, sign in product.result:
            blocks[row, col] += value if sign > 0 else -value
    assert len(products) == 7**levels
    assert all(block.terms == classical(size, *place) for place, block in blocks.items())


def test_the_command_prints_the_formula():
    corner = call("clsweep", "strassen", "--size", 4, "--element", "0,0").stdout
    assert corner.startswith(
        "((a[0] + a[10]) + (a[5] + a[15])) * ((b[0] + b[10]) + (b[5] + b[15])) "
    )
    assert corner.count("*") == 16
    inner = call("clsweep", "strassen", "--size", 16, "--element", "5,12").stdout
    assert expanded(inner, 16) == classical(16, 5, 12)


@pytest.mark.parametrize(
    ("size", "element", "cause"),
    [
        (6, "0,0", "power of two"),
        (0, "0,0", "power of two"),
        (1 << 20, "0,0", "at most 64"),
        (4, "4,0", "from 0 to 3"),
        (4, "1", "ROW,COL"),
    ],
)
def test_the_command_refuses(size, element, cause):
    assert (
        cause in call("clsweep", "strassen", "--size", size, "--element", element, status=2).stderr
    )
