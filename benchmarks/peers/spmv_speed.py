# SPDX-License-Identifier: BSD-3-Clause
"""Times the default sweep's best SpMV beside MKL and SciPy."""

import argparse
import time
from pathlib import Path

import product
from contest import Contest, Words, add_contest_flags, cold_folder, print_summary
from matrices import GENERATED, REAL, make_matrix

RIVALS = ("mkl", "mkl-optimized")  # The faster of these sets the speed-up.
LIBRARIES = (*RIVALS, "scipy")


def compare(contest: Contest, matrix: Path, also: list[str]) -> list[float]:
    """Prints the matrix's row, and returns the speed-ups of the winner and of each of `also`."""
    problem: Words = ["--input", matrix]
    start = time.perf_counter()
    ranked = contest.sweep("spmv", problem, matrix.with_suffix(""))
    sweep_seconds = time.perf_counter() - start
    winner = ranked[0]
    chosen = [winner, *(next(r for r in ranked if r["variant"] == name) for name in also)]
    ours, theirs = contest.time(chosen, problem, LIBRARIES, ["spmv", matrix])
    speedups = [min(theirs[name] for name in RIVALS) / time_ms for time_ms in ours]
    product.print_row(
        matrix.stem,
        *(f"{time_ms:.3g}" for time_ms in (*theirs.values(), *ours)),
        *(f"{speedup:.2f}" for speedup in speedups),
        f"{100 * winner['sol_ms'] / ours[0]:.0f}%",
        f"{winner['layout_ms']:.3g}" if "layout_ms" in winner else "",
        f"{sweep_seconds:.0f}",
        winner["design"],
    )
    return speedups


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("collection", type=Path, help="a folder with NAME.mtx.gz or NAME.tar.gz")
    parser.add_argument("names", nargs="*", default=[*GENERATED, *REAL], metavar="NAME")
    parser.add_argument("--as-is", action="store_true", help="do not repeat the real matrices")
    parser.add_argument("--also", action="append", default=[], help="time this variant's best too")
    add_contest_flags(parser)
    arguments = parser.parse_args()

    contest = Contest.announce(arguments)
    ours = ["best", *arguments.also]
    ratios = (f"{name} speed-up" for name in ours)
    product.print_header(
        "Matrix",
        *LIBRARIES,
        *ours,
        *ratios,
        "Of light",
        "Layout",
        "Sweep s",
        "Best design",
    )
    speedups = []
    for name in arguments.names:
        with cold_folder() as folder:
            matrix = make_matrix(name, arguments.collection, not arguments.as_is, folder)
            speedups.append(compare(contest, matrix, arguments.also))
    for name, column in zip(ours, zip(*speedups, strict=True), strict=True):
        print_summary(name, column)


if __name__ == "__main__":
    main()
