# SPDX-License-Identifier: BSD-3-Clause
"""`clsweep.aslinearoperator` in SciPy's solvers."""

import numpy as np
import pytest
import scipy.sparse
from scipy.sparse import linalg

from calling import designs_of, random_matrix
from clsweep import RefusalError, aslinearoperator
from clsweep.calling.handle import Handle

RANDOM = np.random.default_rng(6)
LAPLACIAN = -linalg.LaplacianNd((20, 21), boundary_conditions="dirichlet").tosparse()


@pytest.mark.parametrize("solver", [linalg.cg, linalg.gmres, linalg.bicg, linalg.qmr])
def test_solvers_converge_before_and_after_new_values(solver):
    matrix, b = LAPLACIAN.tocsr().astype(float), RANDOM.random(420)
    operator = aslinearoperator(matrix)
    for _ in range(2):
        x, status = solver(operator, b, rtol=1e-11)
        assert status == 0 and np.linalg.norm(matrix @ x - b) < 1e-9
        matrix.data[matrix.data > 0] += 1
        operator.update_values(matrix.data)


@pytest.mark.parametrize("form", ["csr", "csc", "coo", "bsr", "dia", "lil", "dok"])
def test_every_format_of_scipy(form):
    matrix = random_matrix(30, 20).asformat(form)
    operator = aslinearoperator(matrix)
    right, left = RANDOM.random((20, 3)) + 1j * RANDOM.random((20, 3)), RANDOM.random(30)
    np.testing.assert_allclose(operator @ right, matrix @ right, strict=True)
    np.testing.assert_allclose(operator.T @ left, matrix.T @ left, strict=True)


@pytest.mark.parametrize("form", ["coo", "csr", "csc"])
def test_new_values_are_in_the_order_of_the_given_data(form):
    """Entries out of order, and two at one place, as in a matrix that is being assembled."""
    arrays = ([1.0, 2, 3, 4], [1, 0, 1, 0], [0, 3, 4])
    matrix = {
        "coo": scipy.sparse.coo_array((arrays[0], ([1, 0, 1, 0], [1, 1, 1, 0]))),
        "csr": scipy.sparse.csr_array(arrays),
        "csc": scipy.sparse.csc_array(arrays),
    }[form]
    operator = aslinearoperator(matrix)
    assert matrix.data.tolist() == arrays[0]
    matrix.data[:] = [10, 200, 3000, 40000]
    operator.update_values(matrix.data)
    assert np.array_equal(operator @ np.eye(2), matrix.toarray())
    with pytest.raises(RefusalError, match=r"found the shape \(3,\), expected \(4,\)"):
        operator.update_values(np.ones(3))

    matrix.sum_duplicates()  # As many of SciPy's functions do unasked.
    with pytest.raises(RefusalError, match="may be in either order"):
        operator.update_values(2 * matrix.data)
    operator.update_values(2 * matrix)
    assert np.array_equal(operator @ np.eye(2), 2 * matrix.toarray())
    operator.update_values(3 * matrix.tocsc())
    assert np.array_equal(operator @ np.eye(2), 3 * matrix.toarray())
    with pytest.raises(RefusalError, match="another structure"):
        operator.update_values(scipy.sparse.eye_array(3))


@pytest.mark.parametrize(
    ("given", "taken"), [("f4", "f4"), ("f8", "f8"), ("i1", "f8"), ("?", "f8")]
)
def test_the_precision_follows_the_matrix(given, taken):
    twice = scipy.sparse.coo_array((np.array([100, 100], given), ([0, 0], [1, 1])), shape=(1, 2))
    product = aslinearoperator(twice) @ np.ones(2, taken)
    assert product.dtype == taken and product.item() == twice @ np.ones(2, taken)


def test_a_dense_array_is_refused():
    with pytest.raises(RefusalError, match="found ndarray, expected a SciPy"):
        aslinearoperator(np.eye(2))


@pytest.mark.parametrize("dtype", ["c8", "c16"])
def test_a_complex_matrix_has_scipys_products(dtype):
    matrix = random_matrix(30, 20).astype(dtype)
    operator = aslinearoperator(matrix.real)
    matrix.data += 1j * RANDOM.random(matrix.nnz)
    operator.update_values(matrix)
    for ours, theirs in ((operator, matrix), (operator.T, matrix.T), (operator.H, matrix.T.conj())):
        real, imaginary = RANDOM.random((2, theirs.shape[1], 5)).astype(matrix.real.dtype)
        for x in (real[:, 0], real, (real + 1j * imaginary)[:, 0], real + 1j * imaginary):
            tolerance = 100 * np.finfo(dtype).eps
            np.testing.assert_allclose(ours @ x, theirs @ x, atol=tolerance, strict=True)


@pytest.mark.parametrize("dtype", ["f4", "f8"])
def test_blocks_of_any_width_follow_new_values(dtype):
    matrix = random_matrix(60, 50).astype(dtype)
    operator = aslinearoperator(matrix)
    for width in (0, 3, 4, 7, 16, 16, 131, 5, 4):
        block = np.asfortranarray(RANDOM.random((50, width)), dtype)
        tolerance = 100 * np.finfo(dtype).eps
        np.testing.assert_allclose(operator @ block, matrix @ block, rtol=tolerance, strict=True)
        matrix.data = RANDOM.random(matrix.nnz).astype(dtype)
        operator.update_values(matrix.data)


def test_a_matrix_that_lost_entries_keeps_its_layout_and_can_regain_them(monkeypatch):
    matrix, x = random_matrix(), RANDOM.random(200)
    operator = aslinearoperator(matrix)
    monkeypatch.setattr(Handle, "bind", None)
    pruned = matrix.copy()
    pruned.data[::3] = 0
    pruned.eliminate_zeros()
    for each in (pruned, pruned.tocoo(), matrix, pruned):
        operator.update_values(each)
        np.testing.assert_allclose(operator @ x, each @ x)
    x[matrix.indices[0]] = np.inf  # A lost entry must not turn this into a NaN.
    np.testing.assert_allclose(operator @ x, pruned @ x)


def test_it_takes_a_designs_folder(tmp_path):
    design, matrix = designs_of("spmv", tmp_path / "a", "--variant=sell")["sell"], random_matrix()
    operator = aslinearoperator(matrix, design)
    assert operator.design == design.name
    np.testing.assert_allclose(operator @ np.ones(200), matrix @ np.ones(200))
    with pytest.raises(RefusalError, match="found a design of gemm, expected one of spmv"):
        aslinearoperator(matrix, designs_of("gemm", tmp_path / "b")["panels"])
