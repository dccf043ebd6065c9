# SPDX-License-Identifier: BSD-3-Clause
"""Times clsweep's best SpMV design beside MKL and SciPy, or beside cuSPARSE on an NVIDIA GPU.

The default `clsweep sweep spmv` chooses the design. It is then timed afresh, in rounds in which the
contenders take turns. Each figure is the median of the rounds' medians.
"""

import argparse
import contextlib
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import product
from spmv_matrices import GENERATED, REAL, make_matrix

SETTLE_SECONDS = 0.25  # OpenMP threads spin for 0.2 s after a call.

Round = Callable[[], float]


@dataclass(frozen=True)
class Bench:
    device: product.Record
    precision: str
    rounds: int
    samples: int

    @property
    def on_cpu(self) -> bool:
        return bool(self.device["type"] == "cpu")

    @property
    def rivals(self) -> tuple[str, ...]:
        """The faster of these sets the ratio."""
        return ("mkl", "mkl-optimized") if self.on_cpu else ("cusparse",)

    @property
    def libraries(self) -> tuple[str, ...]:
        return (*self.rivals, "scipy") if self.on_cpu else self.rivals

    def flags(self, matrix: Path) -> list[str | Path]:
        return ["--input", matrix, "--device", str(self.device["index"])]


@contextlib.contextmanager
def library_round(bench: Bench, name: str, matrix: Path) -> Iterator[Round]:
    threads = str(len(os.sched_getaffinity(0)))
    # The same threads, pinning and huge pages as clsweep's kernels get.
    settings = {
        "MKL_NUM_THREADS": threads,
        "MKL_DYNAMIC": "false",
        "OMP_PROC_BIND": "true",
        "GLIBC_TUNABLES": "glibc.malloc.hugetlb=1",
    }
    script = Path(__file__).with_name("spmv_libraries.py")
    with subprocess.Popen(
        [sys.executable, script, name, matrix, bench.precision],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
        env=os.environ | settings,
    ) as process:

        def take(samples: int) -> float:
            assert process.stdin is not None and process.stdout is not None
            print(samples, file=process.stdin, flush=True)
            if not (line := process.stdout.readline()):
                sys.exit(f"{name} failed on {matrix.name}")
            time.sleep(SETTLE_SECONDS)
            return float(statistics.median(json.loads(line)))

        take(1)  # Its preparation must not overlap another's timing.
        yield lambda: take(bench.samples if name in bench.rivals else max(bench.samples // 8, 1))


def design_round(bench: Bench, design: Path, matrix: Path) -> Round:
    """On a CPU the libraries are timed by the host's clock, so ours is too, launch included."""
    flags = [*bench.flags(matrix), "--samples", str(bench.samples)]
    clock = "wall_ms" if bench.on_cpu else "time_ms"
    return lambda: float(product.records("clsweep-host", "run", design, *flags)[0][clock])


def alternate(contenders: dict[str, Round], rounds: int) -> dict[str, float]:
    names = list(contenders)
    times: dict[str, list[float]] = {name: [] for name in names}
    for index in range(rounds):
        for name in names if index % 2 == 0 else reversed(names):
            times[name].append(contenders[name]())
    return {name: statistics.median(values) for name, values in times.items()}


def compare(bench: Bench, matrix: Path, also: list[str]) -> list[float]:
    """Prints the matrix's row, and returns the speed-ups of the winner and of each of `also`."""
    out = matrix.with_suffix("")
    start = time.perf_counter()
    swept = product.records(
        "clsweep",
        *("sweep", "spmv", "--precision", bench.precision, "--out", out, *bench.flags(matrix)),
    )
    sweep_seconds = time.perf_counter() - start
    ranked = sorted((r for r in swept if r["status"] == "ok"), key=lambda r: r["time_ms"])
    winner = ranked[0]
    chosen = [winner, *(next(r for r in ranked if r["variant"] == name) for name in also)]

    with contextlib.ExitStack() as stack:
        contenders = {
            record["design"]: design_round(bench, out / "designs" / record["design"], matrix)
            for record in chosen
        }
        for name in bench.libraries:
            contenders[name] = stack.enter_context(library_round(bench, name, matrix))
        times = alternate(contenders, bench.rounds)

    ours = [times[record["design"]] for record in chosen]
    speedups = [min(times[name] for name in bench.rivals) / time_ms for time_ms in ours]
    product.print_row(
        matrix.stem,
        *(f"{time_ms:.3g}" for time_ms in (*(times[name] for name in bench.libraries), *ours)),
        *(f"{speedup:.2f}" for speedup in speedups),
        f"{100 * winner['sol_ms'] / ours[0]:.0f}%",
        f"{winner['layout_ms']:.3g}" if "layout_ms" in winner else "",
        f"{sweep_seconds:.0f}",
        winner["design"],
    )
    return speedups


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("collection", type=Path, help="a folder with NAME.mtx.gz or NAME.tar.gz")
    parser.add_argument("names", nargs="*", default=[*GENERATED, *REAL], metavar="NAME")
    parser.add_argument("--as-is", action="store_true", help="do not repeat the real matrices")
    parser.add_argument("--precision", choices=("f32", "f64"), default="f32")
    parser.add_argument("--device", default="0")
    parser.add_argument("--also", action="append", default=[], help="time this variant's best too")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--samples", type=int, default=32, help="in each round")
    return parser.parse_args()


def main() -> None:
    arguments = parse_arguments()
    device = product.records("clsweep-host", "devices", "--device", arguments.device)[0]
    if device["type"] != "cpu" and "NVIDIA" not in device["platform"]:
        sys.exit(f"There is no peer library for {device['name']}")
    bench = Bench(device, arguments.precision, arguments.rounds, arguments.samples)
    ours = ["best", *arguments.also]
    print(f"{device['name']}, driver {device['driver']}, {bench.precision}; times in ms\n")
    ratios = (f"{name} speed-up" for name in ours)
    product.print_header(
        "Matrix", *bench.libraries, *ours, *ratios, "Of light", "Layout", "Sweep s", "Best design"
    )
    speedups = []
    for name in arguments.names:
        with tempfile.TemporaryDirectory() as folder:
            # Each sweep starts cold, and measures the ceilings as they are at that moment.
            os.environ.update(CLSWEEP_CACHE_DIR=folder, POCL_CACHE_DIR=f"{folder}/pocl")
            matrix = make_matrix(name, arguments.collection, not arguments.as_is, Path(folder))
            speedups.append(compare(bench, matrix, arguments.also))
    print()
    for name, column in zip(ours, zip(*speedups, strict=True), strict=True):
        mean = statistics.geometric_mean(column)
        print(f"{name}: {mean:.2f}x in geometric mean, {min(column):.2f}x at worst")


if __name__ == "__main__":
    main()
