# SPDX-License-Identifier: BSD-3-Clause
"""Times clsweep's designs and other libraries in rounds in which they take turns."""

import argparse
import contextlib
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import clsweep
import product

SETTLE_SECONDS = 0.25  # OpenMP and BLAS threads spin for up to 0.2 s after a call.
ROUND_MS = 200
FEWEST_SAMPLES = 3

Words = Sequence[str | Path]
Round = Callable[[], float]


def add_contest_flags(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--precision", choices=("f32", "f64"), default="f32")
    parser.add_argument("--device", default="0")
    parser.add_argument("--rounds", type=int, default=3)


def samples_for(time_ms: float) -> int:
    return min(max(round(ROUND_MS / time_ms), FEWEST_SAMPLES), 1000)


def openblas_kernel() -> dict[str, str]:
    """OpenBLAS takes a processor that it does not know for one without AVX-512."""
    features = Path("/proc/cpuinfo").read_text().split()
    if "avx512vl" not in features:
        return {}
    return {"OPENBLAS_CORETYPE": "Cooperlake" if "avx512_bf16" in features else "SkylakeX"}


@contextlib.contextmanager
def cold_folder() -> Iterator[Path]:
    """With empty caches, so that a sweep measures the ceilings as they are at that moment."""
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(CLSWEEP_CACHE_DIR=folder, POCL_CACHE_DIR=f"{folder}/pocl")
        yield Path(folder)


@dataclass(frozen=True)
class Contest:
    device: product.Record
    precision: str
    rounds: int

    @staticmethod
    def announce(arguments: argparse.Namespace) -> "Contest":
        device = product.records("clsweep-host", "devices", "--device", arguments.device)[0]
        if device["type"] != "cpu":
            sys.exit(f"{device['name']} is no CPU; gpu_speed.py has the peers for NVIDIA's GPUs")
        if device["ordinal"] != 0:
            sys.exit("The peers use their platform's first device; hide the others from the driver")
        print(f"{device['name']}, driver {device['driver']}, {arguments.precision}; times in ms\n")
        return Contest(device, arguments.precision, arguments.rounds)

    def sweep(self, operation: str, problem: Words, out: Path) -> list[product.Record]:
        """The default sweep's sound designs, fastest first."""
        flags: Words = ["--precision", self.precision, "--device", str(self.device["index"])]
        swept = product.records("clsweep", "sweep", operation, *problem, *flags, "--out", out)
        ranks = {record.get("key"): record.get("rank", 0) for record in clsweep.load(out).records}
        ranked = sorted((r for r in swept if r["status"] == "ok"), key=lambda r: ranks[r["key"]])
        return [record | {"folder": out / "designs" / record["design"]} for record in ranked]

    def time(
        self,
        designs: Sequence[product.Record],
        problem: Words,
        libraries: Sequence[str],
        task: Words,
        script: str = "libraries.py",
    ) -> tuple[list[float], dict[str, float]]:
        """The median of the rounds' medians, for each design and for each library at `task`."""
        with contextlib.ExitStack() as stack:
            contenders = [self._design_round(design, problem) for design in designs]
            contenders += [
                stack.enter_context(self._library_round(script, name, task)) for name in libraries
            ]
            times: dict[Round, list[float]] = {contender: [] for contender in contenders}
            for _ in range(self.rounds):
                for contender in contenders:
                    times[contender].append(contender())
                contenders.reverse()
        medians = [statistics.median(values) for values in times.values()]
        return medians[: len(designs)], dict(zip(libraries, medians[len(designs) :], strict=True))

    def _design_round(self, design: product.Record, problem: Words) -> Round:
        """The libraries are timed by the host's clock, so ours is too, launch included."""
        flags = [f"--device={self.device['index']}", f"--samples={samples_for(design['time_ms'])}"]
        command: Words = ["run", design["folder"], *problem, *flags]
        costs = ["wall_ms", "layout_ms"] if design.get("with_layout") else ["wall_ms"]

        def take() -> float:
            (record,) = product.records("clsweep-host", *command)
            return float(sum(record[cost] for cost in costs))

        return take

    @contextlib.contextmanager
    def _library_round(self, script: str, name: str, task: Words) -> Iterator[Round]:
        threads = str(len(os.sched_getaffinity(0)))
        # The same threads, pinning and huge pages as clsweep's kernels get.
        settings = {
            "MKL_NUM_THREADS": threads,
            "MKL_DYNAMIC": "false",
            "OPENBLAS_NUM_THREADS": threads,
            "OMP_PROC_BIND": "true",
            "POCL_MAX_PTHREAD_COUNT": threads,
            "POCL_AFFINITY": "1" if threads == str(os.cpu_count()) else "0",
            "GLIBC_TUNABLES": "glibc.malloc.hugetlb=1",
        } | openblas_kernel()
        with subprocess.Popen(
            [sys.executable, Path(__file__).with_name(script), name, self.precision, *task],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            env=os.environ | settings,
        ) as process:

            def take(samples: int) -> float:
                assert process.stdin is not None and process.stdout is not None
                print(samples, file=process.stdin, flush=True)
                if not (line := process.stdout.readline()):
                    sys.exit(f"{name} failed")
                time.sleep(SETTLE_SECONDS)
                return float(statistics.median(json.loads(line)))

            samples = samples_for(take(1))  # Also, its preparation must not overlap any timing.
            yield lambda: take(samples)


def print_summary(title: str, speedups: Sequence[float]) -> None:
    if speedups:
        mean = statistics.geometric_mean(speedups)
        print(f"\n{title}: {mean:.2f}x in geometric mean, {min(speedups):.2f}x at worst")
