# SPDX-License-Identifier: BSD-3-Clause
"""csr_gen as a user runs it, with SciPy as the independent reader of what it writes."""

import gzip
import hashlib
import os
import re
import resource
import subprocess
import zipfile
from collections.abc import Callable
from functools import reduce
from pathlib import Path

import numpy as np
import pytest
from scipy import io, sparse

# Enough entries for every kind to be generated and written in several pieces.
LARGE_REQUESTS = [
    "-n 3000 -d 20000 -s 0.3",
    "--kind uniform -n 20000 --per-row 15",
    "--kind stencil3d -n 20 --points 27",
    "--kind rmat --scale 14",
]

# The start of each file's SHA-256 with --seed 1. A change here changes users' benchmarks.
PINNED = [
    ("-n 200 -d 50000 -s 0.3 -r 2", "a.csr", "92ab2cb7394d8186"),
    ("--kind uniform --rows 50 --cols 9000 --per-row 7.5", "a.mtx", "0f16d3a9af878baa"),
    ("--kind banded -n 40 --bandwidth 3", "a.csr", "1357ce07de29bc74"),
    ("--kind stencil2d -n 7 --points 9", "a.mtx", "905f8bfad1bc8f5e"),
    ("--kind stencil3d -n 4", "a.npz", "9e5388454376e14f"),
    ("--kind rmat --scale 8", "a.npz", "0331006903827bc1"),
]


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.chdir(tmp_path)


def csr_gen(
    flags: str, status: int = 0, restrict: Callable[[], None] | None = None
) -> subprocess.CompletedProcess[str]:
    result = subprocess.run(
        ["csr_gen", *flags.split()], capture_output=True, text=True, preexec_fn=restrict
    )
    assert result.returncode == status, result.stderr
    return result


def generated(flags: str) -> sparse.csr_matrix:
    csr_gen(f"{flags} --seed 1 --out generated.npz")
    return sparse.load_npz("generated.npz")


def read_opendwarfs(text: bytes) -> list[sparse.csr_matrix]:
    words = iter(text.split())
    matrices = []
    for _ in range(int(next(words))):
        rows, cols, nnz = np.fromiter(words, float, 7)[:3].astype(int)
        starts, columns = np.fromiter(words, int, rows + 1), np.fromiter(words, int, nnz)
        values = np.fromiter(words, float, nnz)
        matrices.append(sparse.csr_matrix((values, columns, starts), shape=(rows, cols)))
    assert next(words, None) is None
    return matrices


def same(left: sparse.spmatrix, right: sparse.spmatrix) -> bool:
    return bool(left.shape == right.shape and (left != right).nnz == 0)


def files() -> list[str]:
    return sorted(path.name for path in Path().glob("[!.]*"))


@pytest.mark.parametrize(
    "flags",
    [
        "--kind rectangular --rows 9000 --cols 70 --per-row 8",
        "--kind uniform -n 5 --nnz 0",
        "--kind rmat --scale 9",
    ],
)
def test_every_format_holds_the_same_matrix(flags: str) -> None:
    matrix = generated(flags)
    matrix.check_format()
    assert matrix.has_canonical_format
    for name in ["a.mtx", "a.mtx.gz", "a.csr", "a.csr.gz"]:
        csr_gen(f"{flags} --seed 1 --out {name}")
    assert same(io.mmread("a.mtx"), matrix)
    assert same(io.mmread("a.mtx.gz"), matrix)
    assert same(read_opendwarfs(Path("a.csr").read_bytes())[0], matrix)
    for name in ["a.mtx", "a.csr"]:
        assert gzip.decompress(Path(f"{name}.gz").read_bytes()) == Path(name).read_bytes()


@pytest.mark.parametrize(("flags", "name", "digest"), PINNED)
def test_bytes_are_pinned(flags: str, name: str, digest: str) -> None:
    csr_gen(f"{flags} --seed 1 --out {name}")
    content = Path(name).read_bytes()
    if name.endswith(".npz"):  # The zip records around the members depend on libarchive's version.
        with zipfile.ZipFile(name) as archive:
            content = b"".join(path.encode() + archive.read(path) for path in archive.namelist())
    assert hashlib.sha256(content).hexdigest()[:16] == digest


@pytest.mark.parametrize("flags", LARGE_REQUESTS)
def test_bytes_do_not_depend_on_the_threads(flags: str) -> None:
    processors = os.sched_getaffinity(0)
    if len(processors) == 1:
        pytest.skip("needs two processors")
    csr_gen(f"{flags} --seed 1 --out all.mtx.gz")
    csr_gen(
        f"{flags} --seed 1 --out one.mtx.gz",
        restrict=lambda: os.sched_setaffinity(0, {min(processors)}),
    )
    assert Path("all.mtx.gz").read_bytes() == Path("one.mtx.gz").read_bytes()


def test_defaults_are_those_of_opendwarfs() -> None:
    csr_gen("-R")
    csr_gen("--kind opendwarfs -n 512 -d 5000 -s 0.01 -r 1 --seed 10000 -f spelled_out")
    text = Path("csrmatrix_R1_N512_D5000_S01").read_bytes()
    assert text == Path("spelled_out").read_bytes()
    (matrix,) = read_opendwarfs(text)
    assert matrix.shape == (512, 512)
    assert matrix.nnz == pytest.approx(3 * 512, abs=20)


def test_numbers_are_decimal() -> None:
    assert generated("--kind banded -n 010 --bandwidth 1e0").shape == (10, 10)
    assert f"--seed {2**64 - 1}" in csr_gen(f"--seed {2**64 - 1}").stderr


def test_help_is_shown_beside_a_bad_value() -> None:
    assert "Examples:" in csr_gen("-n 0 --help").stdout


def test_matrices_of_one_file_differ() -> None:
    csr_gen("-r 3 -R -f three")
    matrices = read_opendwarfs(Path("three").read_bytes())
    assert len({matrix.indices.tobytes() for matrix in matrices}) == 3


def test_an_unseeded_run_prints_the_seed_that_repeats_it() -> None:
    (seed_flag,) = re.findall(r"--seed \d+", csr_gen("-f first").stderr)
    csr_gen(f"{seed_flag} -f again")
    csr_gen("-f other")
    assert Path("first").read_bytes() == Path("again").read_bytes() != Path("other").read_bytes()


@pytest.mark.parametrize(("dimensions", "points"), [(2, 5), (2, 9), (3, 7), (3, 27)])
def test_stencils_are_products_of_lines(dimensions: int, points: int) -> None:
    line = sparse.diags([1.0, 1.0, 1.0], [-1, 0, 1], shape=(6, 6))
    expected = reduce(
        sparse.kron if points == 3**dimensions else sparse.kronsum, [line] * dimensions
    )
    matrix = generated(f"--kind stencil{dimensions}d -n 6 --points {points}")
    assert same(matrix != 0, expected.tocsr() != 0)


@pytest.mark.parametrize(
    ("amount", "copies"), [("", 1), ("--copies 3", 3), ("--nnz 1e2", 4), ("--nnz 5", 1)]
)
def test_repeat_makes_a_block_diagonal(amount: str, copies: int) -> None:
    csr_gen("--kind uniform --rows 5 --cols 9 --nnz 21 --seed 2 --out block.mtx.gz")
    expected = sparse.block_diag([io.mmread("block.mtx.gz")] * copies, format="csr")
    assert same(generated(f"--kind repeat --input block.mtx.gz {amount}"), expected)

    redrawn = generated(f"--kind repeat --input block.mtx.gz {amount} --random-values")
    assert same(redrawn != 0, expected != 0)
    assert len(set(redrawn.data) - set(expected.data)) == expected.nnz


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--colour red", "--colour"),
        ("--kind ring", "found 'ring'"),
        ("-n 0", "--size: found '0'"),
        ("-n 12x", "found '12x'"),
        ("-n 2147483648", "to 2147483647"),
        ("-d nan", "--density: found 'nan'"),
        ("--seed -1", "--seed: found '-1'"),
        ("--seed 1 -R", "--seed excludes --no-rand"),
        ("--kind uniform -n 4 --nnz 2 -d 5 --out a", "--density excludes --nnz"),
        ("--kind uniform -n 4 --per-row 4.5 --out a", "from 0 to 4"),
        ("-n 0x10", "found '0x10'"),
        ("--scale 4", "--scale has no meaning for --kind opendwarfs"),
        ("-r 2 --out a.mtx", "only OpenDwarfs"),
        ("--out a.npy", "cannot write a .npy"),
        ("--out .", "found a folder"),
        ("--kind banded -n 4 --bandwidth 1", "needs --out"),
        ("--kind banded -n 4 --out a", "needs --bandwidth"),
        ("--kind uniform -n 3 --nnz 10 --out a", "cannot hold 10 entries"),
        ("--kind stencil2d -n 4 --points 7 --out a", "expected 5 or 9"),
        ("--kind rmat --scale 4 --shares 0.5,0.5 --out a", "four numbers"),
        ("--kind rmat --scale 4 --shares 1,1,1,1 --out a", "add up to 1"),
        ("--kind repeat --input missing.mtx --out a", "missing.mtx"),
        ("-n 1e6 --out new/a", "32-bit"),
        ("--kind uniform -n 2e9 --per-row 2 --out a", "32-bit"),
        ("--kind banded -n 1e6 --bandwidth 1e4 --out a", "32-bit"),
        ("--kind stencil3d -n 500 --points 27 --out a", "32-bit"),
        ("--kind stencil3d -n 2000 --out a", "32-bit"),
        ("--kind rmat --scale 28 --out a", "32-bit"),
    ],
)
def test_refusals_name_the_cause_and_write_nothing(flags: str, cause: str) -> None:
    assert cause in csr_gen(flags, status=2).stderr
    assert files() == []


@pytest.mark.parametrize("flags", ["-n 2e5", "--kind rmat --scale 24", "--kind stencil2d -n 1e4"])
def test_a_matrix_beyond_the_free_memory_is_refused(flags: str) -> None:
    result = csr_gen(
        f"{flags} --out a",
        status=2,
        restrict=lambda: resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30)),
    )
    assert re.search(r"needs [\d.]+ GB of memory", result.stderr)
    assert files() == []


@pytest.mark.parametrize("name", ["a.csr", "a.mtx.gz", "a.npz"])
def test_a_failed_write_keeps_the_old_file(name: str) -> None:
    csr_gen(f"-n 3 --out {name}")
    old = Path(name).read_bytes()
    result = csr_gen(
        f"--out {name}",
        status=1,
        restrict=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000)),
    )
    assert "File too large" in result.stderr
    assert files() == [name]
    assert Path(name).read_bytes() == old


def test_the_examples_in_the_help_run() -> None:
    examples = re.findall(r"^  csr_gen (.*)$", csr_gen("--help").stdout, re.MULTILINE)
    assert len(examples) >= 5
    for example in examples:
        csr_gen(example)
    assert len(files()) == len(examples)


def test_version() -> None:
    assert re.fullmatch(r"csr_gen \d+\.\d+\.\d+\n", csr_gen("--version").stdout)
