# SPDX-License-Identifier: BSD-3-Clause
"""How much of the best design's speed `clsweep pick` gets, with each matrix left out in turn.

All copies of a real matrix are left out together. A sweep's times are noisy, so the picks and the
sweep's winner are judged by a final of their own, which had no part in choosing them.
"""

import argparse
import dataclasses
import math
import statistics
import time
from collections import defaultdict
from pathlib import Path

import clsweep
import product
from clsweep.analysis import ranks
from clsweep.analysis.pick import History, task_of
from clsweep.support import host

SIZES = (1e3, 1e4, 1e5, 6e5, 3e6)
LARGEST = 2e7
COLUMNS = ("pick", "With --time 3", "The best single design", "The sweep's winner")


def generated(entries: float) -> dict[str, str]:
    """Flags of csr_gen for about so many entries."""

    def side(per_row: int, axes: int = 1) -> int:
        return round(math.pow(entries / per_row, 1 / axes))

    return {
        "stencil5": f"--kind=stencil2d --points=5 -n {side(5, 2)}",
        "stencil9": f"--kind=stencil2d --points=9 -n {side(9, 2)}",
        "stencil7": f"--kind=stencil3d --points=7 -n {side(7, 3)}",
        "stencil27": f"--kind=stencil3d --points=27 -n {side(27, 3) + 1}",
        "banded3": f"--kind=banded --bandwidth=1 -n {side(3)}",
        "banded21": f"--kind=banded --bandwidth=10 -n {side(21)}",
        "uniform4": f"--kind=uniform --per-row=4 -n {side(4)}",
        "uniform24": f"--kind=uniform --per-row=24 -n {side(24)}",
        "rmat": f"--kind=rmat --scale={side(16).bit_length()}",
    }


def recipes(matrices: Path) -> dict[str, list[str]]:
    """By a name whose part before `@` is what is left out together."""
    listed = {
        f"{kind}-{entries:.0e}": flags.split()
        for entries in (*SIZES, LARGEST)
        for kind, flags in generated(entries).items()
        if entries < LARGEST or kind in ("stencil27", "uniform24")
    }
    for at, file in enumerate(sorted([*matrices.glob("*.mtx*"), *matrices.glob("*.tar.gz")])):
        for entries in (1, 1e6 if file.name != "lp1.mtx.gz" else 4e6, 5e6 + 14e6 * (at % 6 == 0)):
            flags = ["--kind=repeat", f"--input={file}", f"--nnz={entries:.0f}", "--random-values"]
            listed[f"{file.name.split('.')[0]}@{entries:.0e}"] = flags
    return listed


def family_of(row: product.Record) -> str:
    return str(row["input"]).split("@")[0]


def best_single(rows: list[product.Record]) -> str:
    slowness: dict[str, float] = defaultdict(lambda: 1)
    for ranking in map(ranks.ranked, ranks.contests(rows)):
        for row in ranking:
            slowness[row["design"]] *= 1 + ranks.loss(row, ranking[0])
    return min(slowness, key=slowness.__getitem__)


def shares_on(contest: list[product.Record], results: clsweep.Results, out: Path) -> list[float]:
    first = contest[0]
    others = [row for row in results.records if family_of(row) != family_of(first)]
    device = host.choose_device(None, None)
    history = History([dataclasses.replace(results, records=others)], "spmv", "f32", device)
    likeliest = [each.design for each in history.pick(task_of(contest)).likeliest[:3]]
    ranking = [row["design"] for row in ranks.ranked(contest)]
    # The sweep's order of the three stands for the timing that --time 3 does.
    chosen = [likeliest[0], min(likeliest, key=ranking.index), best_single(others), ranking[0]]
    designs = [results.folder / "designs" / name for name in dict.fromkeys(chosen)]
    problem = ("--input", first["recipe"]["file"])
    product.run("clsweep-host", "run", *designs, *problem, "--sample-time=0.1", "--out", out)
    final = ranks.ranked(clsweep.load(out).records)
    shares = {row["design"]: 1 / (1 + ranks.loss(row, final[0])) for row in final}
    return [shares[name] for name in chosen]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path, help="for 3 GB of matrices and the results; it resumes")
    parser.add_argument("--matrices", type=Path, default=Path("matrices"))
    options = parser.parse_args()
    inputs, swept = options.out / "inputs", options.out / "sweep"
    inputs.mkdir(parents=True, exist_ok=True)
    for name, flags in recipes(options.matrices).items():
        if not (file := inputs / f"{name}.npz").exists():
            product.run("csr_gen", *flags, "--seed=1", "--out", file)
    sweep = ("--space=quick", "--sample-time=0.04")
    product.run("clsweep", "sweep", "spmv", *sweep, "--input", inputs, "--out", swept)
    results = clsweep.load(swept)
    by_size: dict[str, list[list[float]]] = defaultdict(list)
    for contest in ranks.contests(results.records):
        shares = shares_on(contest, results, options.out / "finals" / contest[0]["input"])
        by_size["Under 100,000" if contest[0]["nnz"] < 1e5 else "More"].append(shares)
        by_size["All"].append(shares)
    product.print_header("Entries", "Matrices", *COLUMNS)
    for size, rows in sorted(by_size.items(), reverse=True):
        means = map(statistics.geometric_mean, zip(*rows, strict=True))
        product.print_row(size, len(rows), *(f"{mean:.1%}" for mean in means))
    started = time.monotonic()
    product.run("clsweep", "pick", "spmv", "--input", inputs / "rmat-1e+03.npz", "--from", swept)
    print(
        f"\nA pick from these {len(results.records)} rows takes {time.monotonic() - started:.2f} s."
    )


if __name__ == "__main__":
    main()
