# SPDX-License-Identifier: BSD-3-Clause
"""Searches a tenth of SpMV's full space with each strategy, beside a sweep of all of it.

The winners of the sweep and of every search then meet in one final, so that drift favours none.
"""

import argparse
import shutil
import tempfile
import time
from pathlib import Path

import clsweep
import product
from clsweep.analysis.ranks import time_of
from clsweep.search import STRATEGIES

SPACE = ("spmv", "--space=full", "--variant=csr,sell,packed")
SAMPLING = "--sample-time=0.1"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--input", type=Path, help="by default, the operation's default problem")
    parser.add_argument("--seeds", type=int, nargs="+", default=[1, 2, 3])
    arguments = parser.parse_args()
    problem: list[str | Path] = ["--input", arguments.input] if arguments.input else []
    runs: dict[str, tuple[str, int, float]] = {}
    with tempfile.TemporaryDirectory() as name:
        final = Path(name, "final")

        def take(title: str, *command: str) -> int:
            out, start = Path(name, title), time.monotonic()
            product.run("clsweep", *command, *SPACE, *problem, SAMPLING, "--out", out)
            found = clsweep.load(out)
            winner = found.best()["design"]
            runs[title] = winner, len(found.records), time.monotonic() - start
            shutil.copytree(
                out / "designs" / winner, final / "designs" / winner, dirs_exist_ok=True
            )
            return len(found.records)

        budget = f"--budget={take('sweep', 'sweep') // 10}"
        for seed in arguments.seeds:
            for strategy in STRATEGIES:
                take(
                    f"{strategy}, seed {seed}",
                    "tune",
                    budget,
                    f"--strategy={strategy}",
                    f"--seed={seed}",
                )
        product.run("clsweep", "run", final, *problem, "--sample-time=2")
        times = {row["design"]: time_of(row).value for row in clsweep.load(final).records}

    product.print_header("Run", "Designs", "Seconds", "ms", "Behind the best", "Winner")
    for title, (winner, count, seconds) in runs.items():
        behind = f"{times[winner] / min(times.values()) - 1:.1%}"
        product.print_row(title, count, f"{seconds:.0f}", f"{times[winner]:.4g}", behind, winner)


if __name__ == "__main__":
    main()
