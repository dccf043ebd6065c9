# SPDX-License-Identifier: BSD-3-Clause
"""The gradients' winners beside Mops' own, in f64 at the default sizes, on the host's clock."""

import argparse
import statistics
from pathlib import Path

import clsweep
import product
from clsweep.support.resources import built_in_operations


def measure(operation: str, mops: Path, out: Path) -> float:
    """Mops prepares its lists in every call, so ours pay for their layouts in every call too."""
    space = clsweep.Space(precisions=["f64"])
    beside = clsweep.Measure(sample_time=0.3, baselines=[f"mops={mops}"], format="none")
    records = clsweep.sweep(operation, out, space=space, measure=beside).records
    (library,) = (each for each in records if each["kind"] == "library")

    def whole_ms(design: product.Record) -> float:
        return float(design["final_wall_ms"] + (design.get("layout_ms") or 0))

    finalists = (each for each in records if each.get("final_wall_ms") and each is not library)
    winner = min(finalists, key=whole_ms)
    theirs: float = library["final_wall_ms"]
    times = (winner["final_wall_ms"], winner.get("layout_ms") or 0, theirs)
    speedup = theirs / whole_ms(winner)
    product.print_row(operation, winner["design"], *(f"{ms:.3g}" for ms in times), f"{speedup:.2f}")
    return speedup


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mops", type=Path, help="libmops.so, or its folder")
    mops = parser.parse_args().mops
    product.print_header("Operation", "Winner", "Call, ms", "Layout, ms", "Mops, ms", "Speed-up")
    with product.cold_folder() as folder:
        names = (name for name in built_in_operations() if name.endswith("_vjp"))
        speedups = [measure(name, mops, folder / name) for name in names]
    product.print_row("Geometric mean", *[""] * 4, f"{statistics.geometric_mean(speedups):.2f}")


if __name__ == "__main__":
    main()
