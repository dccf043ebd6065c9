# SPDX-License-Identifier: BSD-3-Clause
"""Makes matrix files, and reads them through csr_gen."""

import io
import subprocess
import tarfile
import tempfile
import zipfile
from pathlib import Path

import numpy as np
import scipy.io
import scipy.sparse
from hypothesis import settings
from hypothesis import strategies as st

QUICK = settings(max_examples=30, derandomize=True, deadline=None, database=None)
FINITE = st.floats(allow_nan=False, allow_infinity=False)
EXACT = st.integers(-(2**20), 2**20).map(float)  # Their sums do not depend on the order.


def convert(source, target, *flags):
    command = ["csr_gen", "--kind", "repeat", "--input", source, "--out", target, *flags]
    return subprocess.run(command, capture_output=True, text=True, check=False, timeout=120)


def read(content, through=None):
    """The matrix in `content`, under a name that says nothing, optionally rewritten once."""
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, "input")
        source.write_bytes(content)
        for name in filter(None, [through, "output.npz"]):
            result = convert(source, Path(folder, name))
            assert result.returncode == 0, result.stderr
            source = Path(folder, name)
        return scipy.sparse.load_npz(source)


def saved(save, *arguments, **options):
    file = io.BytesIO()
    save(file, *arguments, **options)
    return file.getvalue()


def assert_same(found, matrix):
    expected = scipy.sparse.csr_array(matrix)
    expected.sum_duplicates()
    assert found.shape == expected.shape
    np.testing.assert_array_equal(found.indptr, expected.indptr)
    np.testing.assert_array_equal(found.indices, expected.indices)
    np.testing.assert_array_equal(found.data, expected.data.astype(np.float64))


@st.composite
def matrices(draw, values=FINITE, square=False, duplicates=False):
    rows = draw(st.integers(1, 12))
    cols = rows if square else draw(st.integers(1, 12))
    position = st.tuples(st.integers(0, rows - 1), st.integers(0, cols - 1))
    positions = draw(st.lists(position, max_size=40, unique=not duplicates))
    data = np.array([draw(values) for _ in positions], dtype=np.float64)
    indices = np.array(positions, dtype=np.int64).reshape(-1, 2).T
    return scipy.sparse.coo_array((data, tuple(indices)), shape=(rows, cols))


def tar_of(file, members):
    with tarfile.open(fileobj=file, mode="w:gz") as archive:
        for name, content in members.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(content)
            archive.addfile(entry, io.BytesIO(content))


def zip_of(file, members):
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)


def refusal_of(content, folder):
    (folder / "input").write_bytes(content)
    result = convert(folder / "input", folder / "output.npz")
    assert result.returncode == 2
    return result.stderr
