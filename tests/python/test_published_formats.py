# SPDX-License-Identifier: BSD-3-Clause
"""Harwell-Boeing and MATLAB files as other programs write them, and whole downloads."""

import gzip
import io
import os
import pickle
from pathlib import Path

import h5py
import numpy as np
import pytest
import scipy.io
import scipy.sparse
from hypothesis import given
from hypothesis import strategies as st

from matrix_files import (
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
from sweeping import call

PLATE = np.array([[4.0, 0, 1, 0], [0, 5, 0, 0], [2, 0, 6, 3], [0, 0, 0, 7]])
SPARSE = scipy.sparse.csc_array(PLATE)


def harwell_boeing(matrix):
    text = io.StringIO()
    scipy.io.hb_write(text, scipy.sparse.csc_array(matrix))
    return text.getvalue().encode()


def add_variable(parent, name, value):
    if isinstance(value, dict):
        node = parent.create_group(name)
        for field, content in value.items():
            add_variable(node, field, content)
    elif scipy.sparse.issparse(value):
        columns = scipy.sparse.csc_array(value)
        node = parent.create_group(name)
        node.attrs["MATLAB_sparse"] = np.uint64(columns.shape[0])
        node["jc"] = columns.indptr.astype(np.uint64)
        if columns.nnz:
            node.create_dataset("ir", data=columns.indices.astype(np.uint64), compression="gzip")
            node.create_dataset("data", data=columns.data, compression="gzip")
    elif isinstance(value, str):
        node = parent.create_dataset(name, data=np.array([[ord(c)] for c in value], np.uint16))
    else:
        node = parent.create_dataset(name, data=np.asarray(value).T)
    node.attrs["MATLAB_class"] = np.bytes_({dict: "struct", str: "char"}.get(type(value), "double"))


def version_73(variables):
    file = io.BytesIO()
    with h5py.File(file, "w", userblock_size=512) as root:
        for name, value in variables.items():
            add_variable(root, name, value)
    return b"MATLAB 7.3 MAT-file".ljust(124) + b"\0\2IM" + file.getvalue()[128:]


def version_6(variables):
    return saved(scipy.io.savemat, variables)


def version_7(variables):
    return saved(scipy.io.savemat, variables, do_compression=True)


MATLAB = [version_6, version_7, version_73]
every_version = pytest.mark.parametrize("save", MATLAB)


@QUICK
@given(matrices().filter(lambda matrix: matrix.nnz))
def test_harwell_boeing_reads_as_scipy_wrote_it(matrix):
    assert_same(read(harwell_boeing(matrix)), matrix)


@QUICK
@given(matrices(), st.sampled_from(MATLAB), st.sampled_from([bytes, gzip.compress]))
def test_problem_a_is_the_matrix(matrix, save, compress):
    problem = {"name": "a/b", "b": PLATE, "A": matrix, "aux": {"M": SPARSE}}
    assert_same(read(compress(save({"Problem": problem, "other": SPARSE}))), matrix)


@every_version
def test_explicit_zeros_of_a_problem_stay_stored(save):
    zeros = scipy.sparse.csc_array(([1.0], ([3], [0])), shape=(4, 4))
    found = read(save({"Problem": {"A": SPARSE, "Zeros": zeros}}))
    assert found.nnz == 8
    np.testing.assert_array_equal(found.toarray(), PLATE)


@every_version
@pytest.mark.parametrize(
    ("variables", "expected"),
    [
        ({"x": PLATE + 1, "K": SPARSE, "title": "plate"}, PLATE),
        ({"n": [[3.0]], "M": PLATE[:3].astype(np.int16), "b": PLATE[:1]}, PLATE[:3]),
        ({"S": {"G": SPARSE != 0}}, PLATE != 0),
    ],
)
def test_other_variables_give_way_to_the_matrix(save, variables, expected):
    if save is version_73 and "S" in variables:  # MATLAB stores a logical as a byte.
        variables = {"S": {"G": (SPARSE != 0).astype(np.uint8)}}
    np.testing.assert_array_equal(read(save(variables)).toarray(), expected)


@every_version
@pytest.mark.parametrize(
    ("variables", "message"),
    [
        ({"K": SPARSE, "M": SPARSE}, "found the variables 'K', 'M', expected one matrix"),
        ({"A": SPARSE * 1j}, "(A): found complex values"),
        ({"A": np.where(PLATE == 3, np.nan, PLATE)}, "(A): found nan at (3, 4)"),
        ({"T": np.ones((2, 2, 2)), "s": "text"}, "found only 'T', 's', expected Problem.A"),
        ({"T": np.ones((2, 2, 2)), "n": [[4.0]]}, "found only the number 'n' beside 'T'"),
        ({"Problem": {"A": SPARSE, "Zeros": SPARSE[:2]}}, "expected those of Problem.A"),
    ],
)
def test_mat_file_without_one_real_matrix_is_refused(save, variables, message, tmp_path):
    assert message in refusal_of(save(variables), tmp_path)


@every_version
def test_one_mat_file_holds_a_whole_system(save, tmp_path):
    x, y = np.arange(4.0)[:, None], np.ones((4, 1))
    (file := tmp_path / "system.mat").write_bytes(save({"A": SPARSE, "x": x, "y": y}))
    problem = ["--input", file, f"--operand=x={file}", f"--operand=y={file}", "--samples=1"]
    call(
        "clsweep",
        "sweep",
        "spmv",
        "--space=single",
        *problem,
        "--save",
        tmp_path,
        "--out",
        tmp_path / "out",
    )
    assert np.array_equal(np.load(tmp_path / "y.npy"), (SPARSE @ x + y).ravel())


@every_version
def test_truncated_mat_file_is_refused(save, tmp_path):
    content = save({"Problem": {"A": SPARSE}})
    for length in np.linspace(129, len(content) - 1, 12, dtype=int):
        assert len(refusal_of(content[:length], tmp_path).splitlines()) == 1


def test_damage_to_compressed_mat_file_is_never_misread(tmp_path):
    content = version_7({"A": SPARSE})
    for position in range(128, len(content)):
        damaged = bytearray(content)
        damaged[position] ^= 16
        (tmp_path / "a").write_bytes(damaged)
        status = convert(tmp_path / "a", tmp_path / "a.npz").returncode
        if status != 2:
            assert status == 0
            assert_same(scipy.sparse.load_npz(tmp_path / "a.npz"), SPARSE)


@pytest.mark.parametrize(
    ("order", "message"),
    [(10**5, "(A): found a matrix of 10000000000 entries"), (100, "0 bytes for 10000 numbers")],
)
def test_size_in_version_73_is_checked_before_its_data(order, message, tmp_path):
    file = io.BytesIO()
    with h5py.File(file, "w", userblock_size=512) as root:
        root.create_dataset("A", (order, order), "f8", chunks=True).attrs["MATLAB_class"] = "double"
    content = version_73({})[:128] + file.getvalue()[128:]
    assert message in refusal_of(content, tmp_path)


def test_version_73_without_the_library_says_what_to_do(tmp_path, monkeypatch):
    for name in ("libhdf5_serial.so.320", "libhdf5.so.320"):  # The first names that are tried
        libraries = Path("/proc/self/maps").read_text().split()
        (tmp_path / name).symlink_to(next(path for path in libraries if "/libm.so" in path))
    monkeypatch.setenv("LD_LIBRARY_PATH", str(tmp_path))
    assert "save the file with -v7" in refusal_of(version_73({"A": SPARSE}), tmp_path)


@pytest.mark.parametrize("pack", [tar_of, zip_of])
@pytest.mark.parametrize(
    "members",
    [
        {"m/m_b.mtx": saved(scipy.io.mmwrite, PLATE[:1]), "m/m.rb": harwell_boeing(PLATE)},
        {"m/m.rb": harwell_boeing(PLATE), "m/m_Mass.rb": harwell_boeing(2 * PLATE)},
        {"m/m.txt": b"Notes", "m/m.mat": version_73({"A": SPARSE})},
        {"README": b"Notes", "plate.rua": harwell_boeing(PLATE)},
        {"README": b"Notes", "edges": b"0 0 4\n0 2 1\n1 1 5\n2 0 2\n2 2 6\n2 3 3\n3 3 7\n"},
    ],
)
def test_download_gives_its_matrix(pack, members):
    assert_same(read(saved(pack, members)), SPARSE)


@pytest.mark.parametrize(
    ("content", "name", "advice"),
    [
        (saved(scipy.io.savemat, {"A": SPARSE}, format="4"), "MAT-file of version 4", "-v7"),
        (version_73({"A": SPARSE})[512:], "an HDF5 file", "h5py"),
        (pickle.dumps(SPARSE), "a Python pickle", "save_npz"),
        (saved(np.savez, a=PLATE, b=PLATE), "numpy.savez", "numpy.save"),
        (saved(zip_of, {"a/data.pkl": b".", "a/version": b"3"}), "a PyTorch file", "numpy.save"),
        (saved(np.savetxt, np.full((3, 6), 0.5)), "a plain table", "numpy.loadtxt"),
        (saved(np.savetxt, np.full((3, 3), 0.5), delimiter=","), "a plain table", "numpy.loadtxt"),
        (b"\n<!DOCTYPE html>\n<html>", "a web page", "download"),
        (b"version https://git-lfs.github.com/spec/v1\n", "a Git LFS pointer", "git lfs pull"),
        (b"# Created by Octave 8\n# rows: 2\n1 1 4\n2 2 5\n", "Octave's text format", "-v7"),
        (b"c roads\np sp 2 1\na 1 2 7\n", "a DIMACS graph", "awk"),
        (b"4 4\n2 3\n1 3\n1 2 4\n3\n", "a METIS graph", "each edge"),
        (b"+1 3:0.5 7:1\n-1 2:1\n", "LIBSVM", "load_svmlight_file"),
        (b"% sym unweighted\n1 2\n", "KONECT", "# Undirected graph"),
        (b"% made by hand\n3 3 2\n1 1 .5\n2 2 1\n", "without its banner", "%%MatrixMarket"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_refusal_says_what_the_file_looks_like(content, name, advice, tmp_path):
    message = refusal_of(content, tmp_path)
    assert name in message
    assert advice in message


@pytest.mark.skipif("CLSWEEP_TEST_DATA" not in os.environ, reason="CLSWEEP_TEST_DATA is not set")
def test_samples_of_each_format(tmp_path):
    folder = Path(os.environ["CLSWEEP_TEST_DATA"], "more-formats")
    ring = np.zeros((4, 4))
    ring[[0, 0, 1, 2, 3], [1, 2, 2, 3, 0]] = 1
    expected = {"plate.rb": PLATE, "plate.mat": PLATE, "plate.smtx": PLATE != 0, "ring.txt": ring}
    for name, matrix in expected.items():
        assert_same(read((folder / name).read_bytes()), matrix)
    commented = (folder / "size_in_a_comment.mtx").read_bytes()
    assert "size line is missing" in refusal_of(commented, tmp_path)
