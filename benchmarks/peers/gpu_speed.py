# SPDX-License-Identifier: BSD-3-Clause
"""Times every operation's best design on an NVIDIA GPU, beside cuSPARSE, cuBLAS and Mops.

It needs CuPy, and the CUDA toolkit's libraries where the loader finds them.
"""

import argparse
import json
import statistics
import tempfile
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import product
from contest import Contest, Words, print_summary, samples_for
from matrices import GENERATED, REAL, make_matrix
from on_cuda import MOPS_ON_CUDA, Peer

OPERATIONS = ("spmv", "spmm", "gemm", "strassen", "hpe", "sap", "opsa", "opsaw", "sasaw")
MOST_SAMPLES = 50


@dataclass(frozen=True)
class Study:
    operation: str
    precision: str
    name: str
    problem: Words

    def prepare(self) -> Path:
        flags = [*self.problem, f"--precision={self.precision}"]
        return Path(
            json.loads(product.run("clsweep-host", "structure", self.operation, *flags))["folder"]
        )


def problems_of(operation: str, arguments: argparse.Namespace, folder: Path) -> dict[str, Words]:
    if operation == "spmv":
        with ThreadPoolExecutor() as pool:
            files = pool.map(
                lambda name: make_matrix(name, arguments.collection, True, folder),
                arguments.matrices,
            )
        return {file.stem: ["--input", file] for file in files}
    if operation in ("gemm", "strassen"):
        return {str(size): ["--size", f"m={size},n={size},k={size}"] for size in arguments.sizes}
    return {"default": []}


def compare(study: Study, case: Path, contest: Contest, libmops: str, out: Path) -> float | None:
    """Prints the study's row, and returns its speed-up if there is a peer."""
    winner = contest.sweep(study.operation, study.problem, out)[0]
    has_peer = study.operation in OPERATIONS[:4] or (libmops and study.operation in MOPS_ON_CUDA)
    peer = Peer(study.operation, case, libmops) if has_peer else None
    samples = min(samples_for(winner["time_ms"]), MOST_SAMPLES)
    flags = [*study.problem, f"--device={contest.device['index']}", f"--samples={samples}"]
    ours, theirs = [], []
    for _ in range(contest.rounds):
        ours.append(product.records("clsweep-host", "run", winner["folder"], *flags)[0]["time_ms"])
        theirs += [peer.median_ms(samples)] if peer else []
    time_ms = statistics.median(ours)
    speedup = statistics.median(theirs) / time_ms if peer else None
    product.print_row(
        *(study.operation, study.name, study.precision),
        *((peer.name, f"{1e3 * statistics.median(theirs):.1f}") if peer else ("", "")),
        f"{1e3 * time_ms:.1f}",
        f"{speedup:.2f}" if speedup else "",
        f"{100 * winner['sol_ms'] / time_ms:.0f}%",
        f"{winner['max_error']:.1e}",
        winner["design"],
    )
    return speedup


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("collection", type=Path, help="a folder with NAME.mtx.gz or NAME.tar.gz")
    parser.add_argument("--operations", nargs="+", choices=OPERATIONS, default=OPERATIONS)
    parser.add_argument("--precisions", nargs="+", choices=("f32", "f64"), default=("f32", "f64"))
    parser.add_argument("--matrices", nargs="+", default=[*GENERATED, *REAL], metavar="NAME")
    parser.add_argument("--sizes", nargs="+", type=int, default=[4096], help="of GEMM and Strassen")
    parser.add_argument("--libmops", default="", metavar="FILE", help="a libmops.so with CUDA")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--out", type=Path, help="keep the sweeps here")
    arguments = parser.parse_args()

    (device,) = product.records("clsweep-host", "devices", "--device", "NVIDIA")
    print(f"{device['name']}, driver {device['driver']}; times in microseconds\n")
    titles = ("Library", "Its time", "clsweep", "Speed-up", "Of light", "Error", "Best design")
    product.print_header("Operation", "Problem", "Type", *titles)
    speedups = defaultdict(list)
    with tempfile.TemporaryDirectory() as folder:
        studies = [
            Study(operation, precision, name, problem)
            for operation in arguments.operations
            for name, problem in problems_of(operation, arguments, Path(folder)).items()
            for precision in arguments.precisions
        ]
        with ThreadPoolExecutor(4) as pool:
            cases = list(pool.map(Study.prepare, studies))
        for study, case in zip(studies, cases, strict=True):
            contest = Contest(device, study.precision, arguments.rounds)
            out = Path(arguments.out or folder, f"{study.operation}-{study.name}-{study.precision}")
            if speedup := compare(study, case, contest, arguments.libmops, out):
                speedups[f"{study.operation} in {study.precision}"].append(speedup)
    for title, figures in speedups.items():
        print_summary(title, figures if len(figures) > 1 else [])


if __name__ == "__main__":
    main()
