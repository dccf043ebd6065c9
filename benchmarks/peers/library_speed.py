# SPDX-License-Identifier: BSD-3-Clause
"""The library in a user's program, in f64: products, solves and new values beside SciPy and MKL."""

import argparse
import json
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import scipy.sparse
from scipy.sparse.linalg import cg

import clsweep
import product

GENERATED = {
    "stencil27": "--kind stencil3d -n 70 --points 27",
    "stencil7": "--kind stencil3d -n 70 --points 7",
    "stencil5": "--kind stencil2d -n 1990 --points 5",
}
# The millions of entries to which each is repeated along the diagonal.
REAL = {"bcsstk33": 18, "ca-CondMat": 4, "luxembourg_osm": 2, "OPF_3754": 8, "epb1": 12, "lp1": 6}
ITERATIONS = 25
COLUMNS = ("op @ x", "Over wall_ms", "SciPy's cg", "C++ solver", "New values", "Set-up")


def definite(recipe: list[str], file: Path) -> Any:
    """Random weights on the matrix's symmetric pattern, with a dominant diagonal, scaled to 1."""
    product.run("csr_gen", *recipe, "--seed=1", "--out", file)
    weights = scipy.sparse.csr_array(scipy.sparse.load_npz(file), dtype=float)
    weights.data = np.random.default_rng(1).uniform(0.5, 1, weights.nnz)
    weights += weights.T
    scale = scipy.sparse.diags_array((1.001 * weights.sum(axis=1) + 1e-3) ** -0.5)
    matrix = scipy.sparse.csr_array(
        scipy.sparse.eye_array(scale.shape[0]) - scale @ weights @ scale
    )
    matrix.sort_indices()
    scipy.sparse.save_npz(file, matrix, compressed=False)
    return matrix


def solver_speedup(driver: Path, design: Path, file: Path) -> float:
    mkl = next(Path(sys.prefix, "lib").glob("libmkl_rt.so*"))
    pinned = os.environ | {"OMP_PROC_BIND": "true"}
    done = subprocess.run(
        [driver, design, file, mkl], env=pinned, stdout=subprocess.PIPE, check=True
    )
    times: dict[str, float] = json.loads(done.stdout)
    ours = times.pop("clsweep")
    return min(times.values()) / ours


def over_wall_ms(call: Callable[[], object], design: Path, file: Path) -> float:
    """The machine drifts, so the host times the design again, in turns with the call."""
    ratios: list[float] = []
    for _ in range(3):
        (record,) = product.records("clsweep-host", "run", design, "--input", file)
        ratios.append(product.in_turns(1, 50, call)[0] / record["wall_ms"])
    return statistics.median(ratios)


def measure(matrix: Any, file: Path, out: Path, driver: Path) -> tuple[str, list[float]]:
    space = clsweep.Space("quick", variants=["sell", "packed", "hybrid"], precisions=["f64"])
    problem, briefly = clsweep.Problem(inputs=[file]), clsweep.Measure(sample_time=0.1, finalists=6)
    results = clsweep.sweep("spmv", out, space=space, problem=problem, measure=briefly)
    winner = results.best()
    started = time.perf_counter()
    operator = clsweep.aslinearoperator(matrix, results)
    set_up = 1000 * (time.perf_counter() - started)
    x = np.random.default_rng(2).random(matrix.shape[1])
    np.testing.assert_allclose(operator @ x, matrix @ x, atol=1e-9)
    theirs, ours = product.in_turns(3, 25, lambda: matrix @ x, lambda: operator @ x)
    again, update = product.in_turns(
        3, 5, lambda: matrix @ x, lambda: operator.update_values(matrix.data)
    )
    alone, with_ours = product.in_turns(
        3,
        1,
        lambda: cg(matrix, x, rtol=0, maxiter=ITERATIONS),
        lambda: cg(operator, x, rtol=0, maxiter=ITERATIONS),
    )
    design = out / "designs" / winner["design"]
    overhead = over_wall_ms(lambda: operator @ x, design, file)
    figures = [theirs / ours, overhead, alone / with_ours, solver_speedup(driver, design, file)]
    return winner["variant"], [*figures, update / again, set_up / theirs]


def new_indices(out: Path) -> None:
    """opsa at its default size: what a call with other indices costs beyond one with the same."""
    space = clsweep.Space("quick", variants=["segments"], precisions=["f64"])
    results = clsweep.sweep("opsa", out, space=space)
    winner, random = results.best(), np.random.default_rng(3)
    edges, outputs = winner["size_J"], winner["size_NO"]
    indices = random.integers(0, outputs, edges, np.int32)
    kernel = clsweep.Kernel(results, NO=outputs, PO=indices)
    dense = {name: random.random((edges, winner[f"size_{n}"])) for name, n in ("AK", "BL")}
    same, new, by_numpy = product.in_turns(
        9,
        7,
        lambda: kernel(**dense),
        lambda: kernel(**dense, PO=indices),
        lambda: np.argsort(indices, kind="stable"),
    )
    print(
        f"\nopsa takes {same:.2f} ms, and {new - same:.2f} ms more with new indices. The sweep's "
        f"layout_ms is {winner['layout_ms']:.2f}, and NumPy sorts them in {by_numpy:.2f} ms."
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=[*GENERATED, *REAL], help="of the matrices")
    parser.add_argument("--matrices", type=Path, default=Path("matrices"))
    parser.add_argument("--driver", type=Path, default=Path("../../build/bin/solver_speed"))
    options = parser.parse_args()
    recipes = {name: recipe.split() for name, recipe in GENERATED.items()} | {
        name: ["--kind=repeat", f"--input={options.matrices}/{name}.mtx.gz", f"--nnz={size}e6"]
        for name, size in REAL.items()
    }
    product.print_header("Matrix", "Entries", "Winner", *COLUMNS)
    rows = []
    with product.cold_folder() as folder:
        for name in options.names:
            file = folder / f"{name}.npz"
            matrix = definite(recipes[name], file)
            variant, figures = measure(matrix, file, folder / "spmv", options.driver)
            rows.append(figures)
            product.print_row(name, f"{matrix.nnz / 1e6:.1f}M", variant, *map(rounded, figures))
        means = map(statistics.geometric_mean, zip(*rows, strict=True))
        product.print_row("Geometric mean", "", "", *map(rounded, means))
        new_indices(folder / "opsa")


def rounded(figure: float) -> str:
    return f"{figure:.2f}" if figure < 10 else f"{figure:.0f}"


if __name__ == "__main__":
    main()
