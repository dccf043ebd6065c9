# SPDX-License-Identifier: BSD-3-Clause
"""Layouts that use the properties of a matrix's values."""

import json

import numpy as np
import pytest
import scipy.sparse

import clsweep
import odd_designs
from gpus import NO_PROBES
from sweeping import call, row_design, run, statuses

HYBRID = [
    "hybrid f64 B=1 U=1 V=4 BLOCK_ROWS=64 STRETCH_MIN=2 STREAMING=1",
    "hybrid f32 B=1 U=2 V=8 BLOCK_ROWS=256 STRETCH_MIN=32 STREAMING=0",
]
SLICED = [
    "sliced f64 B=64 U=3 V=1 SIGMA=1 LONGEST=12 STREAMING=1",
    "sliced f32 B=32 U=1 V=2 SIGMA=1 LONGEST=40 STREAMING=0",
]


def banded(size=330):
    """Nine diagonals, some stray entries, and one long row and column. The pattern is symmetric."""
    pattern = np.abs(np.subtract.outer(np.arange(size), np.arange(size)))
    pattern = np.isin(pattern, (0, 1, 2, 19, 20))
    pattern[3, 100:112] = pattern[200, 250] = True
    return pattern | pattern.T


def matrices_by_property():
    random, pattern = np.random.default_rng(1), banded()
    rows, columns = np.indices(pattern.shape)
    unrelated = random.uniform(0.5, 1, pattern.shape)
    values = {
        "none": unrelated,
        "all_equal": 0.1,
        "constant_diagonals": unrelated.ravel()[columns - rows],
        "symmetric": unrelated + unrelated.T,
        "exact_in_f32": unrelated.astype("f4").astype("f8"),
        "exact_in_f32 symmetric": (unrelated + unrelated.T).astype("f4").astype("f8"),
    }
    return {name: scipy.sparse.csr_array(pattern * each) for name, each in values.items()}


MATRICES = matrices_by_property()


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("values")
    for name, matrix in MATRICES.items():
        scipy.sparse.save_npz(folder / f"{name}.npz", matrix)
    return folder


@pytest.fixture(scope="module")
def hybrid(tmp_path_factory):
    return odd_designs.generate(tmp_path_factory.mktemp("hybrid"), "spmv", HYBRID[:1])[0]


def used_in_f64(records):
    found = (each for each in records if each["precision"] == "f64")
    return {each["input"].removesuffix(".npz"): each.get("properties", "none") for each in found}


def test_hybrid_uses_each_property_and_stores_less(tmp_path, files):
    records = odd_designs.assert_sound(
        odd_designs.generate(tmp_path, "spmv", HYBRID), "--input", files
    )
    assert used_in_f64(records) == {name: name for name in MATRICES}
    stored = {r["input"]: r["layout_bytes"] for r in records if r["precision"] == "f64"}
    assert 0.85 * stored.pop("none.npz") > max(stored.values())


@pytest.mark.parametrize("form", ["local", "ptx"])
def test_sliced_uses_all_but_symmetry(tmp_path, files, gpu, form):
    designs = odd_designs.generate(tmp_path, "spmv", SLICED)
    environment = gpu.interpreted() if form == "ptx" else {}
    records = odd_designs.assert_sound(designs, "--input", files, NO_PROBES, env=environment)
    assert {record["form"] for record in records} == {form}
    expected = {"symmetric": "none", "exact_in_f32 symmetric": "exact_in_f32"}
    assert used_in_f64(records) == {name: name for name in MATRICES} | expected


@pytest.mark.slow
def test_shared_values_cause_no_stray_access(tmp_path, files):
    designs, log = odd_designs.generate(tmp_path, "spmv", HYBRID + SLICED), tmp_path / "log"
    odd_designs.assert_sound(designs, "--input", files, through=("oclgrind", "--log", log))
    assert log.read_text() == ""


def test_a_kernel_that_assumes_more_than_the_case_states_is_wrong(tmp_path, files):
    mirror = "int m = Ap[Aj[at]]; while (Aj[m] != row) ++m;"
    terms = {
        "ones": "sum += x[Aj[at]];",
        "all_equal": "sum += Ax[0] * x[Aj[at]];",
        "symmetric": f"{mirror} sum += Ax[m] * x[Aj[at]];",
        "exact_in_f32": "sum += (float)Ax[at] * x[Aj[at]];",
    }
    for name, term in terms.items():
        row_design(tmp_path, name, term=term, precision="f64")
    scipy.sparse.save_npz(tmp_path / "ones.npz", scipy.sparse.csr_array(banded() * 1.0))
    passing = {
        files / "none.npz": set(),
        files / "symmetric.npz": {"symmetric"},
        files / "exact_in_f32.npz": {"exact_in_f32"},
        files / "all_equal.npz": {"all_equal", "symmetric"},
        tmp_path / "ones.npz": {"all_equal", "symmetric", "exact_in_f32"},
    }
    for file, expected in passing.items():
        found = statuses(run(tmp_path, "--input", file, status=1).records)
        assert found == {name: "ok" if name in expected else "wrong" for name in terms}, file


def test_a_case_may_not_state_a_property_that_it_lacks(tmp_path, hybrid):
    matrix, real = MATRICES["none"], tmp_path / "case/real"
    real.mkdir(parents=True)
    ones = np.ones(330)
    arrays = {"Ap": matrix.indptr, "Aj": matrix.indices, "Ax": matrix.data, "x": ones, "y": ones}
    for name, array in (arrays | {"y.expected": matrix @ ones + 1, "y.bound": 1e-9 * ones}).items():
        np.save(real / f"{name}.npy", array)
    case = {"schema": 1, "operation": "spmv", "precision": "f64", "bytes": 1, "outputs": ["y"]}
    case |= {"operands": [*arrays], "dimensions": {"rows": 330, "cols": 330, "nnz": matrix.nnz}}
    (real.parent / "case.json").write_text(json.dumps(case))
    odd_designs.assert_sound([hybrid], "--case", real.parent)
    (real.parent / "case.json").write_text(json.dumps(case | {"properties": ["symmetric"]}))
    done = call("clsweep-host", "run", hybrid, "--case", real.parent, status=2)
    assert "the property symmetric, which the values in real/ lack" in done.stderr


def test_the_library_follows_updates_that_break_or_bring_a_property(hybrid):
    x = np.random.default_rng(2).random(330)
    for first in MATRICES.values():
        kernel = clsweep.Kernel(hybrid, A=first)
        for matrix in (2 * first, *MATRICES.values()):
            kernel.update(Ax=matrix.data)
            y = kernel(x=x)
            np.testing.assert_allclose(y, matrix @ x, rtol=1e-14)
            assert np.array_equal(kernel(x=x), y)
            assert np.array_equal(kernel.read("Ax"), matrix.data)


@pytest.mark.parametrize("name", [*MATRICES][1:])
@pytest.mark.parametrize("value", [1 / 3, np.inf, np.nan, 0.0])
def test_one_other_value_anywhere_is_noticed(hybrid, name, value):
    x = np.random.default_rng(3).random(330)
    for place in (1, 777, 778, -2):
        matrix = MATRICES[name].copy()
        matrix.data[place] = value
        np.testing.assert_allclose(clsweep.Kernel(hybrid, A=matrix)(x=x), matrix @ x, rtol=1e-14)


def test_a_symmetric_band_with_one_more_entry_below_is_not_symmetric(tmp_path, hybrid):
    matrix = MATRICES["symmetric"].tolil()
    matrix[300, 7] = 1
    scipy.sparse.save_npz(tmp_path / "a.npz", matrix.tocsr())
    (record,) = odd_designs.assert_sound([hybrid], "--input", tmp_path / "a.npz")
    assert "properties" not in record


@pytest.mark.parametrize(
    ("values", "used"),
    [("ones", "all_equal"), ("constant", "constant_diagonals"), ("symmetric", "symmetric")],
)
def test_csr_gen_makes_such_values(tmp_path, hybrid, values, used):
    file = tmp_path / "a.npz"
    call("csr_gen", "--kind=stencil2d", "-n", 120, "--values", values, "--seed=1", "--out", file)
    matrix = scipy.sparse.load_npz(file)
    assert (matrix != matrix.T).nnz == 0
    assert odd_designs.assert_sound([hybrid], "--input", file)[0]["properties"] == used
