# SPDX-License-Identifier: BSD-3-Clause
"""`clsweep.mops` against plain NumPy, and its derivatives against differences."""

import numpy as np
import pytest

from clsweep import RefusalError, mops

RANDOM = np.random.default_rng(8)


def indices(below, *shape):
    return RANDOM.integers(0, below, shape)


def scattered(shape, places, terms):
    total = np.zeros(shape)
    np.add.at(total, places, terms)
    return total


def hpe(count):
    c, p = RANDOM.random(count), indices(6, count, 3)
    return [RANDOM.random((5, 6))], lambda a: (a, c, p), (), lambda a: a[:, p].prod(2) @ c


def sap(count):
    c, pa, pb, po = RANDOM.random(9), indices(3, 9), indices(2, 9), indices(4, 9)
    return (
        [RANDOM.random((count, 3)), RANDOM.random((count, 2))],
        lambda a, b: (a, b, c, pa, pb, po),
        (4,),
        lambda a, b: scattered((4, count), po, (c * a[:, pa] * b[:, pb]).T).T,
    )


def opsa(count):
    po = indices(4, count)
    return (
        [RANDOM.random((count, 3)), RANDOM.random((count, 5))],
        lambda a, b: (a, b, po),
        (4,),
        lambda a, b: scattered((4, 3, 5), po, np.einsum("jk,jl->jkl", a, b)),
    )


def opsaw(count):
    po, pw = indices(4, count), indices(4, count)
    return (
        [RANDOM.random((count, 3)), RANDOM.random((count, 5)), RANDOM.random((4, 5))],
        lambda a, b, w: (a, b, w, pw, po),
        (),
        lambda a, b, w: scattered((4, 3, 5), po, np.einsum("jk,jl->jkl", a, b * w[pw])),
    )


def sasaw(count):
    c, pa, pw2, po2 = RANDOM.random(7), indices(3, 7), indices(2, 7), indices(6, 7)
    po1, pw1 = indices(4, count), indices(4, count)

    def formula(a, b, w):
        terms = np.einsum("en,el,n,enl->enl", a[:, pa], b, c, w[pw1][:, pw2])
        return scattered((4, 6, 5), (po1[:, None], po2), terms)

    reals = [RANDOM.random((count, 3)), RANDOM.random((count, 5)), RANDOM.random((4, 2, 5))]
    return reals, lambda a, b, w: (a, b, c, w, pa, pw1, pw2, po1, po2), (6,), formula


PROBLEMS = {
    "homogeneous_polynomial_evaluation": hpe,
    "sparse_accumulation_of_products": sap,
    "outer_product_scatter_add": opsa,
    "outer_product_scatter_add_with_weights": opsaw,
    "sparse_accumulation_scatter_add_with_weights": sasaw,
}


def listed(results):
    return list(results) if isinstance(results, tuple) else [results]


def like(arrays):
    return [RANDOM.random(each.shape) for each in arrays]


def slope(function, arrays, directions, step=1e-5):
    ahead, behind = (
        function(*(a + sign * step * d for a, d in zip(arrays, directions, strict=True)))
        for sign in (1, -1)
    )
    return (ahead - behind) / (2 * step)


def dot(ones, others):
    return sum(np.vdot(one, other) for one, other in zip(ones, others, strict=True))


@pytest.mark.parametrize("name", PROBLEMS)
def test_values_and_derivatives_follow_changing_sizes_and_indices(name):
    forward, vjp, vjp_vjp = (getattr(mops, name + end) for end in ("", "_vjp", "_vjp_vjp"))
    for count in (37, 1, 0, 300):
        reals, arguments, sizes, formula = PROBLEMS[name](count)
        output = forward(*arguments(*reals), *sizes)
        np.testing.assert_allclose(output, formula(*reals), rtol=1e-12, strict=True)

        (gradient,), first, second = like([output]), like(reals), like([output, *reals])
        gradients = listed(vjp(gradient, *arguments(*reals)))
        expected = np.vdot(gradient, slope(formula, reals, first))
        assert dot(gradients, first) == pytest.approx(expected, rel=1e-7)

        def along_first(gradient, *reals, arguments=arguments, first=first):
            return dot(listed(vjp(gradient, *arguments(*reals))), first)

        again = vjp_vjp(*first, gradient, *arguments(*reals))
        expected = slope(along_first, [gradient, *reals], second)
        assert dot(again, second) == pytest.approx(expected, rel=1e-7)


def test_float32_stays_float32_and_results_can_be_left_out():
    (a, b), arguments, _, formula = opsa(20)
    output = mops.outer_product_scatter_add(*arguments(a.astype("f4"), b.astype("f4")), 4)
    np.testing.assert_allclose(output, formula(a, b).astype("f4"), rtol=1e-5, strict=True)
    gradients = mops.outer_product_scatter_add_vjp(output, *arguments(a, b), compute_grad_A=False)
    assert gradients[0] is None and gradients[1].shape == b.shape


def test_bad_arguments_are_refused_with_their_cause():
    a, b, po = np.ones((2, 3)), np.ones((2, 5)), np.array([0, 3])
    assert mops.outer_product_scatter_add(a, b, po, np.array(4)).shape == (4, 3, 5)
    for size, cause in {3: r"PO\[1\] = 3", 7.5: "found the size 7.5", None: "size None"}.items():
        with pytest.raises(RefusalError, match=cause):
            mops.outer_product_scatter_add(a, b, po, size)
    with pytest.raises(RefusalError, match="K = 0"):
        mops.homogeneous_polynomial_evaluation(a, np.ones(2), np.zeros((2, 0), int))
    with pytest.raises(RefusalError, match=r"P\[1\] = 3"):
        mops.homogeneous_polynomial_evaluation_vjp_vjp(a, [1, 1], a, np.ones(1), po[None])
    with pytest.raises(RefusalError, match="G"):
        mops.sparse_accumulation_of_products_vjp_vjp(a, b, [1, 1], a, b, [1.0], [0], [0], [0])
