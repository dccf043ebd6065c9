# SPDX-License-Identifier: BSD-3-Clause
"""What the layout of SpMV's `stream` predicts for an Alveo U280. It is only a model."""

import argparse
import statistics
from pathlib import Path

import product

SHAPE = ("--knob=COMP_U=16,24", "--knob=X_SIZE=8192", "--knob=LANE_ROWS=3584")
LEAST_ENTRIES = 50_000
LARGE = {
    "banded73": "--kind banded -n 377000 --bandwidth 36",
    "stencil27": "--kind stencil3d -n 100 --points 27",
    "rmat": "--kind rmat --scale 20",
}


def figures_of(designs: list[Path], matrix: Path) -> tuple[int, list[float]]:
    flags = ("sol", "spmv", "--profile=u280", "--input", matrix)
    narrow, wide = (product.records("clsweep", *flags, "--design", each)[0] for each in designs)
    rates = [each["flops"] / each["model_ms"] / 1e6 for each in (narrow, wide)]
    overall = 100 * narrow["nnz"] / (narrow["cycles"] * 16 * 8)
    return narrow["nnz"], [100 - narrow["padding_percent"], overall, narrow["model_ms"], *rates]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--matrices", type=Path, default=Path("matrices"))
    files = sorted(each for each in parser.parse_args().matrices.iterdir() if each.suffix != ".csv")
    titles = ("Busy lanes, %", "In all cycles, %", "Model ms", "Model GFLOP/s", "With 24 channels")
    product.print_header("Matrix", "Entries", *titles)
    with product.cold_folder() as folder:
        space = ("--target=amd-fpga", "--space=quick", "--variant=stream", *SHAPE)
        product.run("clsweep", "generate", "spmv", *space, "--out", folder)
        designs = sorted(folder.glob("designs/*"))
        rows = []
        for file in files:
            entries, figures = figures_of(designs, file)
            if entries > LEAST_ENTRIES:
                rows.append(figures)
                product.print_row(file.name.split(".")[0], f"{entries:,}", *map(rounded, figures))
        means = map(statistics.geometric_mean, zip(*rows, strict=True))
        product.print_row("Geometric mean", "", *map(rounded, means))
        for name, recipe in LARGE.items():
            product.run("csr_gen", *recipe.split(), "--seed=1", "--out", folder / "large.npz")
            entries, figures = figures_of(designs, folder / "large.npz")
            product.print_row(name, f"{entries:,}", *map(rounded, figures))


def rounded(figure: float) -> str:
    return f"{figure:.3g}"


if __name__ == "__main__":
    main()
