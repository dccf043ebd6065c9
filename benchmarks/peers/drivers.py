# SPDX-License-Identifier: BSD-3-Clause
"""The winners of peers.toml under several drivers of one CPU, in turns, against the first."""

import argparse
import statistics
from pathlib import Path

import clsweep
import product

ROUNDS = 3


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path, help="the suite's")
    parser.add_argument(
        "vendors", nargs="+", type=Path, help="a folder with one driver's .icd file"
    )
    options = parser.parse_args()
    product.print_header("Matrix", "Type", *map(str, options.vendors))
    ratios = []
    for winner in clsweep.load(options.results).winners():
        (matrix,) = options.results.glob(f"matrices/**/{winner['input']}")
        command = ("run", product.design_of(winner, options.results), "--input", matrix)
        rounds = [
            [
                product.records("clsweep-host", *command, OCL_ICD_VENDORS=vendors)[0]["time_ms"]
                for vendors in options.vendors
            ]
            for _ in range(ROUNDS)
        ]
        each_round = ([time / times[0] for time in times] for times in rounds)
        ratios.append([statistics.median(each) for each in zip(*each_round, strict=True)])
        product.print_row(matrix.stem, winner["precision"], *(f"{r:.2f}" for r in ratios[-1]))
    means = (statistics.geometric_mean(each) for each in zip(*ratios, strict=True))
    product.print_row("Geometric mean", "", *(f"{mean:.2f}" for mean in means))


if __name__ == "__main__":
    main()
