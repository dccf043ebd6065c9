# SPDX-License-Identifier: BSD-3-Clause
"""Times reading Matrix Market into CSR beside SciPy's mmread and tocsr.

The contenders alternate, each in a fresh process with all processors, on a file in the page cache.
The exit status is 1 if clsweep is slower, peaks at 40 bytes per entry or does not scale linearly.
"""

import argparse
import json
import math
import os
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np
import scipy.io
import scipy.sparse

ENTRIES_PER_ROW = 20
MOST_BYTES_PER_ENTRY = 40
MOST_GROWTH = 13  # for ten times the entries; the smaller matrix gains a little from the caches
ORDERS = ("by row", "by column", "shuffled")


@dataclass(frozen=True)
class Reading:
    seconds: float
    peak_bytes: int
    nnz: int
    checksum: float


def read_with_scipy(path: Path) -> Reading:
    start = time.perf_counter()
    matrix = scipy.io.mmread(path).tocsr()
    seconds = time.perf_counter() - start
    status = Path("/proc/self/status").read_text().split()
    peak_bytes = int(status[status.index("VmHWM:") + 1]) * 1024
    return Reading(seconds, peak_bytes, int(matrix.nnz), float(matrix.data @ matrix.indices))


def write_matrix(path: Path, entries: int, order: str) -> None:
    """Random positions and values of full precision. SuiteSparse lists entries by column."""
    random = np.random.default_rng(1)
    size = max(entries // ENTRIES_PER_ROW, 1)
    major, minor = np.divmod(np.sort(random.integers(size * size, size=entries)), size)
    if order == "shuffled":
        random.shuffle(major)
    positions = (minor, major) if order == "by column" else (major, minor)
    matrix = scipy.sparse.coo_array((random.random(entries), positions), shape=(size, size))
    with path.open("wb") as file:
        scipy.io.mmwrite(file, matrix, symmetry="general")
        file.flush()
        os.fsync(file.fileno())  # Or writing back would compete with the first rounds.


def run(*command: str | Path) -> Reading:
    return Reading(**json.loads(subprocess.check_output(command)))


def summarize(readings: list[Reading]) -> Reading:
    """The median time and the highest peak."""
    seconds = statistics.median(reading.seconds for reading in readings)
    peak_bytes = max(reading.peak_bytes for reading in readings)
    return Reading(seconds, peak_bytes, readings[0].nnz, readings[0].checksum)


def compare(driver: Path, path: Path, rounds: int) -> tuple[Reading, Reading]:
    pairs = [
        (run(driver, path), run(sys.executable, __file__, "--scipy-reads", path))
        for _ in range(rounds)
    ]
    ours, theirs = (summarize(list(readings)) for readings in zip(*pairs, strict=True))
    if ours.nnz != theirs.nnz or not math.isclose(ours.checksum, theirs.checksum, rel_tol=1e-9):
        sys.exit(f"The readers disagree: clsweep gives {ours}, SciPy {theirs}")
    return ours, theirs


def measure_order(driver: Path, path: Path, order: str, entries: int, rounds: int) -> list[str]:
    """Prints the table's rows for a tenth of `entries` and for all, and returns missed targets."""
    seconds = []
    for count in (entries // 10, entries):
        write_matrix(path, count, order)
        ours, theirs = compare(driver, path, rounds)
        seconds.append(ours.seconds)
        print(
            f"| {order} | {count:,} | {ours.seconds:.3f} | {theirs.seconds:.3f} "
            f"| {theirs.seconds / ours.seconds:.2f} | {seconds[-1] / seconds[0]:.1f} "
            f"| {ours.peak_bytes / count:.1f} | {theirs.peak_bytes / count:.1f} |",
            flush=True,
        )
    targets = {
        "no slower than SciPy": ours.seconds <= theirs.seconds,
        f"under {MOST_BYTES_PER_ENTRY} B/entry": ours.peak_bytes < MOST_BYTES_PER_ENTRY * entries,
        f"growth of at most {MOST_GROWTH}": seconds[1] <= MOST_GROWTH * seconds[0],
    }
    return [f"Missed ({order}): {target}" for target, met in targets.items() if not met]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    role = parser.add_mutually_exclusive_group(required=True)
    role.add_argument("--driver", type=Path, help="bin/read_speed of a build with CLSWEEP_TESTS")
    role.add_argument("--scipy-reads", type=Path, metavar="FILE", help="time SciPy once, as JSON")
    parser.add_argument("--entries", type=int, default=20_000_000)
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--order", choices=ORDERS, action="append", help="default: all")
    arguments = parser.parse_args()
    if arguments.scipy_reads:
        print(json.dumps(asdict(read_with_scipy(arguments.scipy_reads))))
        return 0

    print(f"SciPy {scipy.__version__}, {len(os.sched_getaffinity(0))} processors\n")
    print("| Order | Entries | clsweep s | SciPy s | Speed-up | Growth ", end="")
    print("| clsweep B/entry | SciPy B/entry |\n|---|" + "--:|" * 7)
    missed = []
    with tempfile.TemporaryDirectory() as folder:
        driver, path = arguments.driver.resolve(), Path(folder, "matrix.mtx")
        for order in arguments.order or ORDERS:
            missed += measure_order(driver, path, order, arguments.entries, arguments.rounds)
    print("", *missed or ["All targets are met."], sep="\n")
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main())
