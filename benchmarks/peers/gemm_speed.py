# SPDX-License-Identifier: BSD-3-Clause
"""Times the default sweeps' best GEMM and Strassen beside OpenBLAS and MKL."""

import argparse
import tempfile
from pathlib import Path

import product
from contest import Contest, add_contest_flags, print_summary


def compare(
    contest: Contest, size: str, operations: list[str], libraries: list[str], out: Path
) -> float:
    """Prints the size's row. Strassen's speed-up is over the fastest classical product of all."""
    m, n, k = size.split("x") if "x" in size else [size] * 3
    problem = ["--size", f"m={m},n={n},k={k}"]
    winners = [contest.sweep(name, problem, out / name)[0] for name in operations]
    ours, theirs = contest.time(winners, problem, libraries, ["gemm", m, n, k])
    rival_ms = min(time_ms for name, time_ms in theirs.items() if name != "clblast")
    speedups = [rival_ms / ours[0], *(min(rival_ms, ours[0]) / time_ms for time_ms in ours[1:])]
    product.print_row(
        size,
        *(f"{time_ms:.4g}" for time_ms in (*theirs.values(), *ours)),
        *(f"{speedup:.2f}" for speedup in speedups),
        *(f"{winner['max_error']:.1e}" for winner in winners),
        " ".join(winner["design"] for winner in winners),
    )
    return speedups[0]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sizes", nargs="*", default=["1024", "2048", "4096"], metavar="N|MxNxK")
    parser.add_argument("--strassen", action="store_true", help="time Strassen too")
    parser.add_argument("--clblast", action="store_true", help="and CLBlast (Debian: libclblast1)")
    add_contest_flags(parser)
    arguments = parser.parse_args()

    contest = Contest.announce(arguments)
    if arguments.clblast and contest.device["index"] != 0:
        parser.error("CLBlast runs on device 0 only")
    operations = ["gemm", "strassen"] if arguments.strassen else ["gemm"]
    libraries = ["openblas", "mkl"]
    libraries += ["clblast"] if arguments.clblast else []
    figures = (f"{name} {figure}" for figure in ("speed-up", "error") for name in operations)
    product.print_header("Size", *libraries, *operations, *figures, "Best designs")
    with tempfile.TemporaryDirectory() as out:
        speedups = [
            compare(contest, size, operations, libraries, Path(out)) for size in arguments.sizes
        ]
    print_summary("gemm", speedups)


if __name__ == "__main__":
    main()
