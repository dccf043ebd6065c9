# SPDX-License-Identifier: BSD-3-Clause
"""Times the default sweep's best SpMM beside MKL.

`default` names the operation's default problem. Of the real matrices, only those count that take
the peer over a millisecond.
"""

import argparse
import tempfile
from pathlib import Path

import product
from contest import Contest, Words, add_contest_flags, print_summary
from matrices import make_matrix

DEFAULT_SIZE = 1024
WIDTHS = (32, 256)
COUNTED_MS = 1


def compare(contest: Contest, rivals: list[str], matrix: Path, n: int, out: Path) -> float | None:
    task: Words = ["spmm", matrix, str(n)]
    if matrix.stem != "default":
        _, first_look = Contest(contest.device, contest.precision, 1).time([], [], rivals, task)
        if min(first_look.values()) <= COUNTED_MS:
            return None
    problem: Words = ["--input", matrix, "--size", f"n={n}"]
    winner = contest.sweep("spmm", problem, out)[0]
    (ours,), theirs = contest.time([winner], problem, rivals, task)
    speedup = min(theirs.values()) / ours
    times = (f"{time_ms:.3g}" for time_ms in (*theirs.values(), ours))
    product.print_row(matrix.stem, n, *times, f"{speedup:.2f}", winner["design"])
    return speedup


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("collection", type=Path, help="a folder of .mtx, .mtx.gz or .tar.gz files")
    parser.add_argument("names", nargs="*", metavar="NAME", help="default: `default` and all those")
    add_contest_flags(parser)
    arguments = parser.parse_args()
    files = [*arguments.collection.glob("*.mtx*"), *arguments.collection.glob("*.tar.gz")]
    names = arguments.names or ["default", *sorted(file.name.split(".")[0] for file in files)]

    contest = Contest.announce(arguments)
    rivals = ["mkl", "mkl-optimized"]
    product.print_header("Matrix", "n", *rivals, "best", "Speed-up", "Best design")
    speedups = []
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        for name in names:
            if name == "default":
                flags = (
                    f"--kind uniform -n {DEFAULT_SIZE} --nnz {round(DEFAULT_SIZE**2 / 10)} --seed 1"
                )
                product.run("csr_gen", *flags.split(), "--out", folder / "default.npz")
                compare(contest, rivals, folder / "default.npz", DEFAULT_SIZE, folder)
            else:
                matrix = make_matrix(name, arguments.collection, False, folder)
                speedups += [compare(contest, rivals, matrix, n, folder) for n in WIDTHS]
    print_summary("real matrices", [speedup for speedup in speedups if speedup is not None])


if __name__ == "__main__":
    main()
