# SPDX-License-Identifier: BSD-3-Clause
"""The default operator beside SciPy on small matrices in f64, for one vector and for 16."""

import argparse
import statistics
from pathlib import Path
from typing import Any

import numpy as np
import scipy.sparse

import clsweep
import product

FEWEST_ENTRIES, MOST_ENTRIES = 20_000, 1_000_000
WIDTH = 16


def measure(name: str, matrix: Any) -> tuple[float, float]:
    operator = clsweep.aslinearoperator(matrix)
    block = np.random.default_rng(1).random((matrix.shape[1], WIDTH))
    vectors = list(block.T.copy())
    np.testing.assert_allclose(operator @ block, matrix @ block, atol=1e-9 * abs(matrix).max())
    scipys, ours = product.in_turns(
        15, 100, lambda: matrix @ vectors[0], lambda: operator @ vectors[0]
    )
    singly, at_once = product.in_turns(
        9, 10, lambda: [operator @ each for each in vectors], lambda: operator @ block
    )
    ratios = scipys / ours, singly / at_once
    product.print_row(name, f"{matrix.nnz:,}", f"{1000 * ours:.0f}", *(f"{r:.2f}" for r in ratios))
    return ratios


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--matrices", type=Path, default=Path("matrices"))
    product.print_header("Matrix", "Entries", "op @ x, us", "Over SciPy", "op @ X over 16 of them")
    rows = []
    with product.cold_folder() as folder:
        for file in sorted(parser.parse_args().matrices.glob("*.gz")):
            product.run("clsweep", "convert", file, "--out", folder / "a.npz")
            matrix = scipy.sparse.csr_array(scipy.sparse.load_npz(folder / "a.npz"))
            if FEWEST_ENTRIES <= matrix.nnz <= MOST_ENTRIES:
                rows.append(measure(file.name.partition(".")[0], matrix))
    means = map(statistics.geometric_mean, zip(*rows, strict=True))
    product.print_row("Geometric mean", "", "", *(f"{mean:.2f}" for mean in means))


if __name__ == "__main__":
    main()
