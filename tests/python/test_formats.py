# SPDX-License-Identifier: BSD-3-Clause
"""The matrix readers against SciPy and NumPy, and against the verdicts of the test data."""

import bz2
import csv
import gzip
import lzma
import os
import re
from pathlib import Path

import numpy as np
import pytest
import scipy.io
import scipy.sparse
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

from matrix_files import (
    EXACT,
    QUICK,
    assert_same,
    convert,
    matrices,
    read,
    refusal_of,
    saved,
    tar_of,
    zip_of,
)


@QUICK
@given(
    matrices() | matrices(EXACT, duplicates=True),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "utf-32"]),
    st.sampled_from(["\n", "\r\n", "\r", " \t\n\n"]),
    st.sampled_from([bytes, gzip.compress, bz2.compress, lzma.compress]),
)
def test_coordinate_file_reads_however_it_is_saved(matrix, encoding, line_end, compress):
    text = saved(scipy.io.mmwrite, matrix, symmetry="general").decode()
    assert_same(read(compress(text.replace("\n", line_end).encode(encoding))), matrix)


@QUICK
@given(
    matrices(EXACT, square=True),
    st.sampled_from([("symmetric", 1), ("skew-symmetric", -1)]),
    st.sampled_from([np.float64, np.int64]),
    st.booleans(),
)
def test_symmetry_is_expanded(half, symmetry, dtype, dense):
    name, sign = symmetry
    full = (half + sign * half.T).toarray().astype(dtype)
    content = saved(
        scipy.io.mmwrite, full if dense else scipy.sparse.coo_array(full), symmetry=name
    )
    np.testing.assert_array_equal(read(content).toarray(), full)


@QUICK
@given(
    matrices() | matrices(EXACT, duplicates=True),
    st.sampled_from(["csr", "csc", "coo"]),
    st.booleans(),
)
def test_npz_reads_as_scipy_saved_it(matrix, layout, compressed):
    content = saved(scipy.sparse.save_npz, matrix.asformat(layout), compressed=compressed)
    assert_same(read(content), matrix)


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize(
    "dtype", ["?", "i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8", "f2", "f4", "f8", "g"]
)
@settings(QUICK, max_examples=5)
@given(st.data())
def test_npy_reads_in_any_order_and_type(dtype, order, data):
    elements = {"allow_nan": False, "allow_infinity": False}
    shapes = arrays.array_shapes(min_dims=2, max_dims=2)
    array = data.draw(arrays.arrays("f8" if dtype == "g" else dtype, shapes, elements=elements))
    for byte_order in "<>":
        stored = array.astype(np.dtype(dtype).newbyteorder(byte_order), order=order)
        np.testing.assert_array_equal(read(saved(np.save, stored)).toarray(), array.astype(float))


@QUICK
@given(matrices(), st.sampled_from(["a.csr", "a.csr.gz", "a.mtx", "a.mtx.gz", "a.npz"]))
def test_what_csr_gen_writes_reads_back(matrix, name):
    assert_same(read(saved(scipy.sparse.save_npz, matrix), through=name), matrix)


def scalar_file(value):
    return f"%%MatrixMarket matrix array real general\n1 1\n{value}\n".encode()


@pytest.mark.parametrize("pack", [tar_of, zip_of])
@pytest.mark.parametrize(
    "members",
    [
        {"m/m_b.mtx": scalar_file(1), "m/m.mtx": scalar_file(7), "m/m_x.mtx": scalar_file(2)},
        {"./m/._m.mtx": b"\0\5\26\7", "./m/m.mtx": scalar_file(7)},
        {"README": b"Notes", "matrix.txt": scalar_file(7)},
        {"a.mtx.gz": gzip.compress(scalar_file(7))},
        {"data.npy": saved(np.save, [[7]])},
    ],
)
def test_archive_gives_its_matrix(pack, members):
    assert read(saved(pack, members)).toarray().tolist() == [[7]]


@pytest.mark.parametrize("pack", [tar_of, zip_of])
@pytest.mark.parametrize("names", [("a.mtx", "b.mtx"), ("a/a.mtx", "b/b.mtx")])
def test_archive_of_two_matrices_is_refused(pack, names, tmp_path):
    assert names[1] in refusal_of(saved(pack, dict.fromkeys(names, scalar_file(1))), tmp_path)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format": "dia"}, "found the format 'dia', expected csr, csc or coo"),
        ({"format": None}, "found no format.npy"),
        ({"shape": [2, 2**31]}, "(shape.npy): found 2147483648 at [1]"),
        ({"shape": [2, -3]}, "(shape.npy): found 2 rows and -3 columns"),
        ({"indptr": [0, 2]}, "(indptr.npy): found the shape (2,), expected (3,)"),
        ({"indptr": [0, 1, 3]}, "(indptr.npy): found pointers from 0 to 3, expected 0 to 2"),
        ({"indptr": [0, 3, 2]}, "(indptr.npy): found 2 after 3 at [2]"),
        ({"indices": [0, 3]}, "(indices.npy): found 3 for entry 1, expected a column index"),
        ({"data": [1, np.nan]}, "(data.npy): found nan at [1]"),
        ({"format": "coo", "coords": [[0, 2], [0, 0]]}, "found 2 for entry 1, expected a row"),
    ],
)
def test_inconsistent_npz_is_refused(change, message, tmp_path):
    sound = {"shape": [2, 3], "indptr": [0, 1, 2], "indices": [0, 2], "data": [1.0, 2.0]}
    members = {"format": "csr"} | sound | change
    content = saved(np.savez, **{name: value for name, value in members.items() if value})
    assert message in refusal_of(content, tmp_path)


def verdicts():
    root = os.environ.get("CLSWEEP_TEST_DATA")
    if not root:
        return [pytest.param(None, None, marks=pytest.mark.skip("CLSWEEP_TEST_DATA is not set"))]
    return [
        pytest.param(folder / row["file"], row, id=row["file"])
        for folder in (Path(root, "formats"), Path(root, "matrices"))
        for row in csv.DictReader((folder / "expected.csv").read_text().splitlines())
    ]


def assert_checksums(matrix, row):
    assert (*matrix.shape, matrix.nnz) == (int(row["rows"]), int(row["cols"]), int(row["nnz"]))
    i, j = np.arange(matrix.shape[0]), np.arange(matrix.shape[1])
    y = matrix @ (1 + j % 7 / 8) + i % 5 / 4
    sums = {"y_sum": y.sum(), "y_abs_sum": abs(y).sum(), "y_weighted_sum": (1 + i % 11) @ y}
    expected = {name: float(row[name]) for name in sums}
    assert sums == pytest.approx(expected, rel=0, abs=1e-12 * float(row["abs_scale"]))


def first_of_opendwarfs(path):
    words = np.array(path.read_text().split())
    rows, cols, nnz = words[1:4].astype(int)
    pointers, columns, values, _ = np.split(words[8:], np.cumsum([rows + 1, nnz, nnz]))
    parts = (values.astype(float), columns.astype(int), pointers.astype(int))
    return scipy.sparse.csr_array(parts, shape=(rows, cols))


@pytest.mark.parametrize(("path", "row"), verdicts())
def test_file_gets_its_verdict(path, row, tmp_path):
    may_hold_several = path.name.startswith("csrmatrix")
    output = tmp_path / ("output.csr" if may_hold_several else "output.npz")
    result = convert(path, output)
    if row["verdict"] == "refuse" or (row["verdict"] == "either" and result.returncode != 0):
        assert result.returncode == 2
        assert len(result.stderr.splitlines()) == 1
        if row["verdict"] == "refuse":
            assert re.search(rf"{re.escape(path.name)}\S*: found .+, expected .+", result.stderr)
    else:
        assert result.returncode == 0, result.stderr
        load = first_of_opendwarfs if may_hold_several else scipy.sparse.load_npz
        assert_checksums(load(output), row)
