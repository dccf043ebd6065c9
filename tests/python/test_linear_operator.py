# SPDX-License-Identifier: BSD-3-Clause
"""`clsweep.aslinearoperator` in SciPy's solvers."""

import numpy as np
import pytest
import scipy.sparse
from scipy.sparse import linalg

from calling import random_matrix
from clsweep import RefusalError, aslinearoperator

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
    with pytest.raises(RefusalError, match="found complex128 in data"):
        operator.update_values(1j * matrix.data)

    matrix.sum_duplicates()  # As many of SciPy's functions do unasked.
    with pytest.raises(RefusalError, match="may be in either order"):
        operator.update_values(2 * matrix.data)
    operator.update_values(2 * matrix)
    assert np.array_equal(operator @ np.eye(2), 2 * matrix.toarray())
    operator.update_values(3 * matrix.tocsc())
    assert np.array_equal(operator @ np.eye(2), 3 * matrix.toarray())
    with pytest.raises(RefusalError, match="another structure"):
        operator.update_values(scipy.sparse.eye_array(2))


@pytest.mark.parametrize(
    ("given", "taken"), [("f4", "f4"), ("f8", "f8"), ("i1", "f8"), ("?", "f8")]
)
def test_the_precision_follows_the_matrix(given, taken):
    twice = scipy.sparse.coo_array((np.array([100, 100], given), ([0, 0], [1, 1])), shape=(1, 2))
    product = aslinearoperator(twice) @ np.ones(2, taken)
    assert product.dtype == taken and product.item() == twice @ np.ones(2, taken)


@pytest.mark.parametrize(
    ("matrix", "cause"),
    [(np.eye(2), "found ndarray, expected a SciPy"), (scipy.sparse.eye(2) * 1j, "complex128")],
)
def test_refusals(matrix, cause):
    with pytest.raises(RefusalError, match=cause):
        aslinearoperator(matrix)
