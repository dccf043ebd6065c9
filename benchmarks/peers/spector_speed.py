# SPDX-License-Identifier: BSD-3-Clause
"""The winners of Spector's operations as calls from Python, in turns with their peers."""

import argparse
import functools
import os
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import scipy.io
import scipy.sparse
from scipy.sparse.csgraph import breadth_first_order

import clsweep
import ipp_fir
import product

THREADS = len(os.sched_getaffinity(0))
ROADS = "luxembourg_osm.mtx.gz"
RANDOM = np.random.default_rng(1)


@dataclass(frozen=True)
class Contest:
    problem: str
    winner: product.Record
    ours: Callable[[], object] | None = None
    peers: dict[str, Callable[[], object]] | None = None  # The fastest counts.


def swept(operation: str, out: Path, *inputs: Path) -> Any:
    measure = clsweep.Measure(sample_time=0.3, finalists=3, format="none")
    return clsweep.sweep(operation, out, problem=clsweep.Problem(inputs), measure=measure)


def into_one_array(kernel: Any, output: str, **operands: Any) -> Callable[[], Any]:
    return functools.partial(kernel, **operands, **{output: kernel(**operands)})


def bfs(out: Path, matrices: Path) -> Iterator[Contest]:
    product.run("csr_gen", "--kind=rmat", "--scale=20", "--seed=1", "--out", out / "rmat.npz")
    readers = {out / "rmat.npz": scipy.sparse.load_npz, matrices / ROADS: scipy.io.mmread}
    for file, read in readers.items():
        graph = scipy.sparse.csr_array(read(file), dtype=float)
        results = swept("bfs", out / file.stem, file)
        ours = into_one_array(clsweep.Kernel(results, A=graph), "depth", source=0)
        theirs = functools.partial(breadth_first_order, graph, 0, return_predecessors=False)
        np.testing.assert_array_equal(np.flatnonzero(ours() >= 0), np.sort(theirs()))
        yield Contest(file.name.partition(".")[0], results.best(), ours, {"SciPy": theirs})


def fir(out: Path, _: Path) -> Iterator[Contest]:
    results = swept("fir", out)
    x, taps = (RANDOM.random((256, length, 2), np.float32) for length in (16384, 32))
    ours = into_one_array(clsweep.Kernel(results, TAPS=taps), "Y", X=x)
    pool = ThreadPoolExecutor(THREADS)

    def in_threads(algorithm: str) -> Callable[[], object]:
        """IPP's filter has no threads of its own."""
        parts = (np.array_split(each.view(np.complex64)[..., 0], THREADS) for each in (x, taps))
        banks = [ipp_fir.Filters(xs, own, algorithm) for xs, own in zip(*parts, strict=True)]

        def call() -> None:
            list(pool.map(ipp_fir.Filters.__call__, banks))

        call()
        expected = np.concatenate([bank.result for bank in banks])
        np.testing.assert_allclose(ours().view(np.complex64)[..., 0], expected, atol=1e-4)
        return call

    peers = {f"IPP, {name}": in_threads(name) for name in ipp_fir.ALGORITHMS}
    yield Contest("256 x 16,384, 32 taps", results.best(), ours, peers)


def histogram(out: Path, _: Path) -> Iterator[Contest]:
    results = swept("histogram", out)
    data = RANDOM.normal(128, 43, 2**26).clip(0, 255).astype(np.uint8)
    ours = into_one_array(clsweep.Kernel(results), "counts", data=data)
    theirs = functools.partial(cv2.calcHist, [data.reshape(8192, -1)], [0], None, [256], [0, 256])
    np.testing.assert_array_equal(ours(), theirs().ravel())
    yield Contest("2^26 bytes", results.best(), ours, {"OpenCV": theirs})


def mergesort(out: Path, _: Path) -> Iterator[Contest]:
    results = swept("mergesort", out)
    keys = RANDOM.integers(0, 2**24, 2**24, np.int32)
    ours = into_one_array(clsweep.Kernel(results), "sorted", keys=keys)
    copy = np.empty_like(keys)

    def theirs() -> None:
        np.copyto(copy, keys)  # numpy.sort would also have to fault in a new array.
        copy.sort()

    theirs()
    np.testing.assert_array_equal(ours(), copy)
    yield Contest("2^24 keys", results.best(), ours, {"NumPy": theirs})


def sobel(out: Path, _: Path) -> Iterator[Contest]:
    """OpenCV's luma differs, so the two results are not compared."""
    results = swept("sobel", out)
    image = RANDOM.integers(0, 2**24, (4096, 4096), np.uint32)
    ours = into_one_array(clsweep.Kernel(results), "EDGES", IMAGE=image)
    pixels = image.view(np.uint8).reshape(*image.shape, 4)
    luma, across, down = np.empty((3, *image.shape), np.uint8)
    gx, gy = np.empty((2, *image.shape), np.int16)

    def theirs() -> None:
        cv2.cvtColor(pixels, cv2.COLOR_BGRA2GRAY, luma)
        cv2.spatialGradient(luma, gx, gy)
        cv2.add(cv2.convertScaleAbs(gx, across), cv2.convertScaleAbs(gy, down), luma)
        cv2.threshold(luma, 32, 1, cv2.THRESH_BINARY, luma)

    yield Contest("4096 x 4096", results.best(), ours, {"OpenCV": theirs})


def dct(out: Path, _: Path) -> Iterator[Contest]:
    yield Contest("4096 x 4096", swept("dct", out).best())


def normals(out: Path, _: Path) -> Iterator[Contest]:
    yield Contest("2048 x 2048", swept("normals", out).best())


def beside_peers(contest: Contest) -> list[str]:
    if not contest.ours or not contest.peers:
        return [""] * 4
    ours, *times = product.in_turns(5, 5, contest.ours, *contest.peers.values())
    theirs, peer = min(zip(times, contest.peers, strict=True))
    return [f"{ours:.3g}", peer, f"{theirs:.3g}", f"{theirs / ours:.2f}"]


def main() -> None:
    known = {each.__name__: each for each in (bfs, dct, fir, histogram, mergesort, normals, sobel)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--matrices", type=Path, default=Path(__file__).with_name("matrices"))
    parser.add_argument("--operation", choices=known, action="append")
    arguments = parser.parse_args()
    cv2.setNumThreads(THREADS)
    titles = ("Winner", "Kernels, ms", "Of its limit", "Call, ms", "Peer", "Its ms", "Speed-up")
    product.print_header("Operation", "Problem", *titles)
    with product.cold_folder() as folder:
        for name in arguments.operation or known:
            (folder / name).mkdir()
            for contest in known[name](folder / name, arguments.matrices):
                winner = contest.winner
                own = (
                    winner["design"],
                    f"{winner['time_ms']:.3g}",
                    f"{winner['limit_percent']:.0f}%",
                )
                product.print_row(name, contest.problem, *own, *beside_peers(contest))


if __name__ == "__main__":
    main()
