# SPDX-License-Identifier: BSD-3-Clause
"""Harwell-Boeing and MATLAB files as other programs write them, and whole downloads."""

import contextlib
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

from clsweep.importers.matlab import read_matlab
from clsweep.support.errors import RefusalError
from matrix_files import (
    QUICK,
    assert_same,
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


def imported(content: bytes, wanted: str = "") -> scipy.sparse.csr_array:
    """Calls the importer in this process, which saves the half second of starting it."""
    return read_matlab(io.BytesIO(content), "m", wanted).tocsr()


def import_refusal(content: bytes) -> str:
    with pytest.raises(RefusalError) as raised:
        imported(content)
    return str(raised.value)


@QUICK
@given(matrices().filter(lambda matrix: matrix.nnz))
def test_harwell_boeing_reads_as_scipy_wrote_it(matrix):
    assert_same(read(harwell_boeing(matrix)), matrix)


@QUICK
@given(matrices(), st.sampled_from(MATLAB))
def test_problem_a_is_the_matrix(matrix, save):
    problem = {"name": "a/b", "b": PLATE, "A": matrix, "aux": {"M": SPARSE}}
    assert_same(imported(save({"Problem": problem, "other": SPARSE})), matrix)


@every_version
def test_explicit_zeros_of_a_problem_stay_stored(save):
    zeros = scipy.sparse.csc_array(([1.0], ([3], [0])), shape=(4, 4))
    found = imported(save({"Problem": {"A": SPARSE, "Zeros": zeros}}))
    assert found.nnz == 8
    np.testing.assert_array_equal(found.toarray(), PLATE)


@every_version
@pytest.mark.parametrize(
    ("variables", "expected"),
    [
        ({"x": PLATE + 1, "K": SPARSE, "title": "plate"}, PLATE),
        ({"n": [[3.0]], "M": PLATE[:3].astype(np.int16), "b": PLATE[:1]}, PLATE[:3]),
        ({"n": [[3.0]], "b": PLATE[:1]}, PLATE[:1]),
        ({"S": {"G": SPARSE != 0}}, PLATE != 0),
    ],
)
def test_other_variables_give_way_to_the_matrix(save, variables, expected):
    if save is version_73 and "S" in variables:  # MATLAB stores a logical as a byte.
        variables = {"S": {"G": (SPARSE != 0).astype(np.uint8)}}
    np.testing.assert_array_equal(imported(save(variables)).toarray(), expected)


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
def test_mat_file_without_one_real_matrix_is_refused(save, variables, message):
    assert message in import_refusal(save(variables))


@every_version
def test_an_operands_name_picks_its_variable(save):
    found = imported(save({"A": SPARSE, "x": PLATE[:, :1]}), "x")
    assert found.nnz == 4  # A full variable keeps its zeros.
    np.testing.assert_array_equal(found.toarray(), PLATE[:, :1])


def test_one_mat_file_holds_a_whole_system(tmp_path):
    x, y = np.arange(4.0)[:, None], np.ones((4, 1))
    (file := tmp_path / "system.mat").write_bytes(
        gzip.compress(version_7({"A": SPARSE, "x": x, "y": y}))
    )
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
def test_truncated_mat_file_is_refused(save):
    content = save({"Problem": {"A": SPARSE}})
    for length in np.linspace(129, len(content) - 1, 12, dtype=int):
        assert len(import_refusal(content[:length]).splitlines()) == 1


def test_damage_to_compressed_mat_file_is_never_misread():
    content = version_7({"A": SPARSE})
    for position in range(128, len(content)):
        damaged = bytearray(content)
        damaged[position] ^= 16
        with contextlib.suppress(RefusalError):
            assert_same(imported(bytes(damaged)), SPARSE)


@pytest.mark.parametrize(
    ("order", "message"),
    [
        (10**5, "(A): found 10000000000 rows, columns or entries"),
        (100, "0 bytes for 10000 numbers"),
    ],
)
def test_size_in_version_73_is_checked_before_its_data(order, message):
    file = io.BytesIO()
    with h5py.File(file, "w", userblock_size=512) as root:
        root.create_dataset("A", (order, order), "f8", chunks=True).attrs["MATLAB_class"] = "double"
    content = version_73({})[:128] + file.getvalue()[128:]
    assert message in import_refusal(content)


@pytest.mark.parametrize("pack", [tar_of, zip_of])
@pytest.mark.parametrize(
    "members",
    [
        {"m/m_b.mtx": saved(scipy.io.mmwrite, PLATE[:1]), "m/m.rb": harwell_boeing(PLATE)},
        {"m/m.rb": harwell_boeing(PLATE), "m/m_Mass.rb": harwell_boeing(2 * PLATE)},
        {"m/m.txt": b"Notes", "m/m.mat": version_73({"A": SPARSE})},
        {"README": b"Notes", "plate.rua": harwell_boeing(PLATE)},
    ],
)
def test_download_gives_its_matrix(pack, members):
    assert_same(read(saved(pack, members)), SPARSE)


@pytest.mark.parametrize(
    "content",
    [
        saved(scipy.io.savemat, {"A": SPARSE}, format="4"),
        version_73({"A": SPARSE})[512:],
        pickle.dumps(SPARSE),
    ],
    ids=["MATLAB 4", "HDF5", "pickle"],
)
def test_other_binary_data_is_refused_with_the_formats(content, tmp_path):
    assert "found binary data, expected Matrix Market" in refusal_of(content, tmp_path)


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
