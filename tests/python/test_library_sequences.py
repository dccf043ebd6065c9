# SPDX-License-Identifier: BSD-3-Clause
"""Operators and kernels beside SciPy, through random sequences of updates, calls and refusals."""

import copy
import pickle

import numpy as np
import pytest
import scipy.sparse
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as some

import clsweep
import odd_designs

FORMATS = some.sampled_from(["csr", "csc", "coo", "bsr", "dia", "lil", "dok"])
TYPES = ["f8", "f4", "i8", "i1", "?"]
SEEDED = settings(
    max_examples=25,
    derandomize=True,
    phases=[Phase.generate],  # Shrinking would build hundreds of operators.
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)


def drawn_matrix(data, dtype, form):
    """Compressed and coordinate formats get entries out of order, and some twice."""
    random = np.random.default_rng(data.draw(some.integers(0, 99)))
    shape = (6, 2 * data.draw(some.integers(1, 4)))
    rows, columns = np.sort(random.integers(6, size=14)), random.integers(shape[1], size=14)
    arrays = (drawn(random, 14, dtype), columns, np.searchsorted(rows, np.arange(7)))
    matrix = scipy.sparse.csr_array(arrays, shape=shape)
    return random, matrix.tobsr((2, 2)) if form == "bsr" else matrix.asformat(form)


def drawn(random, shape, dtype):
    """No real number among them is exact in a narrower type."""
    is_real = np.dtype(dtype).kind in "fc"
    values = random.uniform(1, 2, shape) if is_real else random.integers(1, 4, shape)
    return (values * (1 + 2j if np.dtype(dtype).kind == "c" else 1)).astype(dtype)


def assert_like(found, expected):
    tolerance = 1e-5 if expected.dtype in ("f4", "c8") else 1e-13
    np.testing.assert_allclose(found, expected, rtol=tolerance, strict=True)


class Operating:
    """Each step changes SciPy's matrix and the operator alike, or is refused."""

    def __init__(self, data):
        self.data = data
        dtype = data.draw(some.sampled_from(TYPES))
        self.random, self.matrix = drawn_matrix(data, dtype, data.draw(FORMATS))
        self.operator = clsweep.aslinearoperator(self.matrix)

    def new_data(self):
        if self.matrix.format not in ("lil", "dok"):
            self.matrix.data = drawn(self.random, self.matrix.data.shape, self.matrix.dtype)
            self.operator.update_values(self.matrix.data)

    def wider_data(self):
        if self.matrix.format not in ("lil", "dok"):
            self.matrix.data = drawn(self.random, self.matrix.data.shape, "f8")
            self.operator.update_values(self.matrix.data)

    def sort_in_place(self):
        if self.matrix.format in ("csr", "csc", "coo"):
            stale, was_sorted = 2 * self.matrix.data, self.matrix.copy()
            self.matrix.sum_duplicates()
            if not np.array_equal(was_sorted.data, self.matrix.data):
                with pytest.raises(clsweep.RefusalError, match="has been sorted"):
                    self.operator.update_values(stale)
            self.new_data()

    def another_format(self):
        form = self.data.draw(some.sampled_from(["csr", "csc", "coo"]))
        if self.matrix.format != "dia":  # Its conversions drop entries.
            self.matrix = self.matrix.asformat(form, copy=True)
            self.operator.update_values(self.matrix)

    def refused_update(self):
        bad = self.data.draw(
            some.sampled_from([np.ones(99), scipy.sparse.eye_array(7), self.matrix * 1j, "text"])
        )
        with pytest.raises(clsweep.RefusalError):
            self.operator.update_values(bad)

    def pickle_with_the_matrix(self):
        self.matrix, self.operator = pickle.loads(pickle.dumps((self.matrix, self.operator)))

    def update_a_copy(self):
        copy.copy(self.operator).update_values(2 * self.matrix.astype("f8"))

    def check(self):
        dtype = self.data.draw(some.sampled_from([*TYPES, "c8", "c16"]))
        matrix, operator = self.matrix, self.operator
        if self.data.draw(some.booleans()):
            matrix, operator = matrix.T, operator.T
        x = drawn(self.random, matrix.shape[1], dtype)
        if x.dtype.kind == "f":
            x[0] = self.data.draw(some.sampled_from([1, np.inf, np.nan]))
        with np.errstate(invalid="ignore"):
            assert_like(operator @ x, matrix @ x)


@SEEDED
@given(some.data())
def test_an_operator_gives_scipys_products(data):
    state = Operating(data)
    steps = [name for name in vars(Operating) if not name.startswith("_")]
    for step in data.draw(some.lists(some.sampled_from(steps), min_size=3, max_size=7)):
        getattr(state, step)()
        state.check()


@pytest.fixture(scope="module")
def kernels(tmp_path_factory):
    designs = [
        "sell f32 B=1 U=1 V=4 SIGMA=64",
        "hybrid f64 B=1 U=1 V=4 BLOCK_ROWS=32 STRETCH_MIN=2 STREAMING=1",
    ]
    folders = odd_designs.generate(tmp_path_factory.mktemp("designs"), "spmv", designs)
    return dict(zip(("f4", "f8"), map(clsweep.Kernel, folders), strict=True))


@SEEDED
@given(data=some.data())
def test_a_kernel_gives_scipys_products_and_a_refusal_changes_nothing(kernels, data):
    dtype = data.draw(some.sampled_from(list(kernels)))
    kernel, matrix = kernels[dtype], None
    for step in ["update", *data.draw(some.lists(some.sampled_from(range(7)), max_size=8))]:
        random, other = drawn_matrix(data, dtype, data.draw(FORMATS))
        x = drawn(random, other.shape[1], dtype)
        beyond = scipy.sparse.csr_array(other, copy=True)
        beyond.indices[-1] = 99
        if step in ("update", 0):
            kernel.update(A=(matrix := other))
        elif step == 1:
            assert_like(kernel(A=(matrix := other), x=x), other @ x)
        elif step == 5:
            matrix = scipy.sparse.csr_array(matrix, copy=True)
            matrix.sum_duplicates()
            kernel.update(A=matrix)
            matrix.data = drawn(random, matrix.nnz, dtype)
            kernel.update(Ax=matrix.data)
        elif step == 6:
            for refused in ({"A": beyond}, {"Ax": np.ones(99, dtype)}):
                with pytest.raises(clsweep.RefusalError):
                    kernel.update(**refused)
        else:
            refused = {
                2: {"A": beyond, "x": x},
                3: {"A": other, "x": x[1:]},
                4: {"A": other, "x": x.astype(np.longdouble)},
            }[step]
            with pytest.raises(clsweep.RefusalError):
                kernel(**refused)
        x = drawn(random, matrix.shape[1], dtype)
        x[0] = data.draw(some.sampled_from([1, np.inf, np.nan]))
        y = drawn(random, 6, dtype)
        assert_like(kernel(x=x), matrix @ x)
        assert_like(kernel(x=x, y=y.copy()), y + matrix @ x)
