# SPDX-License-Identifier: BSD-3-Clause
"""`clsweep.mops` beside Mops' Python package in f64, with other indices and edges in every call."""

import importlib
import itertools
import statistics
from collections.abc import Callable
from typing import Any

import numpy as np

import product
from clsweep import mops as ours

RANDOM = np.random.default_rng(1)
Arguments = list[Any]


def reals(*shape: int) -> Any:
    return RANDOM.random(shape)


def indices(below: int, *shape: int) -> Any:
    return RANDOM.integers(0, below, shape, np.int32)


def problems(less: int) -> dict[str, tuple[Arguments, Arguments]]:
    """Gives each function's arrays and sizes. They are those of Mops' benchmarks, `less` a few."""
    terms, rows, edges = 100_000 - less, 32_000 - less, 60_000 - less
    return {
        "homogeneous_polynomial_evaluation": (
            [reals(1000, 2000), reals(terms), indices(2000, terms, 4)],
            [],
        ),
        "sparse_accumulation_of_products": (
            [reals(rows, 13), reals(rows, 7), reals(900), *(indices(n, 900) for n in (13, 7, 100))],
            [100],
        ),
        "outer_product_scatter_add": (
            [reals(edges, 13), reals(edges, 20), indices(1000, edges)],
            [1000],
        ),
        "outer_product_scatter_add_with_weights": (
            [reals(edges, 13), reals(edges, 20), reals(1000, 20), *indices(1000, 2, edges)],
            [],
        ),
        "sparse_accumulation_scatter_add_with_weights": (
            [
                *(reals(edges, 13), reals(edges, 32), reals(900), reals(1000, 7, 32)),
                *(indices(13, 900), indices(1000, edges), indices(7, 900)),
                *(indices(1000, edges), indices(100, 900)),
            ],
            [100],
        ),
    }


def cycling(function: Callable[..., Any], calls: list[Arguments]) -> Callable[[], Any]:
    arguments = itertools.cycle(calls)
    return lambda: function(*next(arguments))


def speedup(name: str, calls: list[Arguments]) -> float:
    both = [cycling(getattr(each, name), calls) for each in (importlib.import_module("mops"), ours)]
    expected, found = (call() for call in both)
    for pair in zip(expected, found, strict=True):
        np.testing.assert_allclose(*pair, rtol=1e-9)
    theirs_ms, ours_ms = product.in_turns(3, len(calls), *both)
    product.print_row(name, f"{theirs_ms:.3g}", f"{ours_ms:.3g}", f"{theirs_ms / ours_ms:.2f}")
    return theirs_ms / ours_ms


def main() -> None:
    product.print_header("Function", "Mops, ms", "clsweep, ms", "Speed-up")
    variations, speedups = [problems(less) for less in (0, 7, 19)], []
    for name in variations[0]:
        given = [each[name] for each in variations]
        speedups.append(speedup(name, [arrays + sizes for arrays, sizes in given]))
        outputs = (getattr(ours, name)(*arrays, *sizes) for arrays, sizes in given)
        backward = [[output, *arrays] for output, (arrays, _) in zip(outputs, given, strict=True)]
        speedups.append(speedup(f"{name}_vjp", backward))
    product.print_row("Geometric mean", "", "", f"{statistics.geometric_mean(speedups):.2f}")


if __name__ == "__main__":
    main()
