# SPDX-License-Identifier: BSD-3-Clause
"""What a program runs is what was verified."""

import copy
import re
import shutil
from pathlib import Path

import numpy as np
import pytest
import scipy.sparse
from scipy.sparse import linalg

import clsweep
import odd_designs
from calling import random_matrix
from own_kernels import sweep, write_operation
from sweeping import call, row_design, run, write_matrix

ROOT = Path(__file__).parents[2]
HYBRID = "hybrid f64 B=1 U=1 V=4 BLOCK_ROWS=32 STRETCH_MIN=2 STREAMING=1"


def blocks_of(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)


@pytest.mark.slow
def test_the_manuals_lines_work_together_on_a_float64_matrix(tmp_path, monkeypatch):
    """Only the sizes of the matrices and of the sweep are made smaller."""
    monkeypatch.chdir(tmp_path)
    lines = blocks_of("README.md", "sh")[1].splitlines()
    smaller = {"csr_gen": "", "clsweep sweep spmv": " --variant hybrid --space quick --samples 2"}
    for start, flags in smaller.items():
        (line,) = (each.partition("#")[0] for each in lines if each.startswith(start))
        call("sh", "-c", line.replace("-n 100", "-n 6") + flags)
    call("clsweep", "export", "results", "--best")
    matrix = scipy.sparse.load_npz("stencil.npz").astype(float) / 3
    matrix = (matrix @ matrix.T + scipy.sparse.eye_array(216)).tocsr()
    matrix.sort_indices()
    names = {"A": matrix, "b": np.ones(216), "values": matrix.data, "y": None}
    blocks = [*blocks_of("README.md", "python"), *blocks_of("docs/library.md", "python")[:2]]
    for block in blocks[:2]:
        original = matrix.copy()
        exec(block, names)
        assert names["info"] == 0 and np.allclose(original @ names["x"], 1, atol=1e-3)
    exec(blocks[2], names)
    np.testing.assert_allclose(names["y"], 2 * matrix @ names["x"], rtol=1e-12)


@pytest.fixture(scope="module")
def swept(tmp_path_factory):
    """In f32 alone."""
    out = tmp_path_factory.mktemp("swept") / "results"
    odd_designs.generate(out, "spmv", [HYBRID.replace("f64", "f32")])
    run(out, "--input", write_matrix(out.parent / "a.mtx"))
    return out


def test_an_operator_has_scipys_precision_whichever_was_swept(swept):
    matrix, x = random_matrix(), np.linspace(1, 2, 200)
    operator = clsweep.aslinearoperator(matrix, swept)
    assert operator.design.startswith("hybrid-f64") and "block_rows32-" in operator.design
    np.testing.assert_allclose(operator @ x, matrix @ x, rtol=1e-13)
    with pytest.raises(
        clsweep.RefusalError, match="float64 in Ax, and the design computes in float32"
    ):
        clsweep.Kernel(clsweep.load(swept), A=matrix)


def test_cg_reaches_the_residual_that_it_reports_on_a_float32_matrix():
    matrix = -linalg.LaplacianNd((30, 30), boundary_conditions="dirichlet").tosparse().astype("f4")
    x, info = linalg.cg(clsweep.aslinearoperator(matrix), np.ones(900), rtol=1e-10)
    assert info == 0 and np.linalg.norm(matrix @ x - 1) < 1e-10 * 31


def test_an_operator_outlives_its_directory_and_its_sweep(swept, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(swept, tmp_path / "results").parent)
    matrix = random_matrix().astype("f4")
    operator = clsweep.aslinearoperator(matrix, "results")
    monkeypatch.chdir("/")
    y = np.ones(300, "f4")
    np.testing.assert_allclose(operator.T @ y, matrix.T @ y, rtol=1e-5)
    shutil.rmtree(tmp_path / "results")
    with pytest.warns(UserWarning, match="runs instead"):
        again = copy.deepcopy(operator)
    np.testing.assert_allclose(again.T @ y, matrix.T @ y, rtol=1e-5)


@pytest.mark.filterwarnings("ignore:Changing the sparsity")
def test_new_values_follow_the_matrix_whatever_became_of_it():
    def unsorted():
        return scipy.sparse.csr_array(([1.0, 2, 3], [1, 0, 1], [0, 2, 3]))

    matrix = unsorted()
    operator = clsweep.aslinearoperator(matrix)
    matrix.sort_indices()
    matrix.data *= 10
    data = matrix.data
    del matrix
    operator.update_values(data)
    assert (operator @ np.eye(2)).tolist() == [[20, 10], [0, 30]]

    matrix = unsorted().sorted_indices()
    operator.update_values(matrix)
    matrix.indices[:] = [1, 0, 1]  # SciPy still says that they are sorted.
    assert matrix.has_sorted_indices
    operator.update_values(matrix.data)
    assert (operator @ np.eye(2)).tolist() == [[1, 2], [0, 3]]
    matrix.indices[2] = 0
    with pytest.raises(clsweep.RefusalError, match="another structure"):
        operator.update_values(matrix.data)

    blocks = scipy.sparse.bsr_array(np.arange(1.0, 9).reshape(2, 4), blocksize=(2, 2))
    with pytest.raises(clsweep.RefusalError, match=r"expected \(2, 2, 2\)"):
        clsweep.aslinearoperator(blocks).update_values(blocks.data.ravel())


def test_a_sweep_and_the_library_verify_the_overwriting_branch(tmp_path):
    (design,) = odd_designs.generate(tmp_path, "spmv", [HYBRID])
    source = (design / "kernel.cl").read_text()
    (design / "kernel.cl").write_text(
        source.replace("if (overwrite) {", "if (overwrite && index) {")
    )
    (record,) = run(tmp_path, "--input", write_matrix(tmp_path / "a.mtx"), status=1).records
    assert record["status"] == "wrong" and "clsweep_overwrite = 1" in record["message"]
    with pytest.raises(clsweep.RefusalError, match="is wrong on this device"):
        clsweep.Kernel(design, A=random_matrix())


def test_the_next_design_replaces_one_that_is_wrong_for_the_matrix(tmp_path):
    row_design(tmp_path, "short", store="y[row] = row < 100 ? sum : 0;", precision="f64")
    run(tmp_path, "--input", write_matrix(tmp_path / "a.mtx"))
    matrix, x = random_matrix(), np.ones(200)
    with pytest.warns(UserWarning, match="short is wrong on this device"):
        operator = clsweep.aslinearoperator(matrix, tmp_path)
    assert operator.design.startswith("hybrid")
    np.testing.assert_allclose(operator @ x, matrix @ x)


@pytest.mark.parametrize("lengths", ["", 'lengths = { x = "n", y = "n" }'])
def test_a_users_kernel_gets_no_array_of_an_unchecked_length(tmp_path, lengths):
    sweep(write_operation(tmp_path / "own", top=lengths))
    call("clsweep", "export", tmp_path / "out", "--best")
    x = np.ones(24, "f4")
    assert clsweep.Kernel(tmp_path / "out/best", n=24)(x=x).tolist() == [2] * 24
    kernel = clsweep.Kernel(tmp_path / "out/best", n=1000)
    cause = "24 elements in x, expected 1000" if lengths else "state it under `lengths`"
    with pytest.raises(clsweep.RefusalError, match=cause):
        kernel(x=x, y=np.zeros(1000, "f4"))
    if lengths:
        assert copy.deepcopy(kernel)(x=np.ones(1000, "f4")).tolist() == [2] * 1000


def test_a_length_must_agree_with_the_case(tmp_path):
    done = sweep(write_operation(tmp_path / "own", top='lengths = { x = "n - 1" }'), status=2)
    assert "found n - 1 = 23, and the case has 24 elements" in done.stderr


def test_refused_indices_are_refused_at_once_and_do_not_stay(tmp_path):
    (design,) = odd_designs.generate(tmp_path, "opsa", ["plain f64 B=5 U=1 V=1"])
    outputs, given = np.array([0, 1, 1, 0]), {"A": np.ones((4, 3)), "B": np.ones((4, 2))}
    kernel = clsweep.Kernel(design, PO=outputs, NO=2)
    for refused in (lambda: kernel.update(PO=outputs + 1), lambda: kernel(PO=outputs - 1, **given)):
        with pytest.raises(clsweep.RefusalError, match="expected an index from 0 and below NO"):
            refused()
        assert kernel(**given).sum() == 24


@pytest.mark.parametrize("source", [-1, 5])
def test_a_source_vertex_out_of_range_is_refused(tmp_path, source):
    (design,) = odd_designs.generate(tmp_path, "bfs", ["queue none U=3 V=8"])
    kernel = clsweep.Kernel(design, A=scipy.sparse.eye_array(5, k=1))
    with pytest.raises(clsweep.RefusalError, match=rf"source\[0\] = {source}"):
        kernel(source=source)
    with pytest.raises(clsweep.RefusalError, match="source"):
        kernel.update(source=source)
    assert kernel(source=0).tolist() == [0, 1, 2, 3, 4]
