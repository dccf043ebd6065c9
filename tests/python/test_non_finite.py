# SPDX-License-Identifier: BSD-3-Clause
"""A NaN or an infinity reaches only the results that depend on it, in every built-in variant."""

import json

import numpy as np
import pytest

import clsweep
import gpu_designs
import odd_designs
import test_gradients
import test_mops
import test_products
import test_spector
from clsweep.spec.operation import load_operation
from clsweep.support.resources import built_in_operations
from sweeping import call

pytestmark = pytest.mark.slow

ODD = "f32 C=3 U=3 V=4"
OWN = {
    "spmv": [
        f"csr {ODD} B=5",
        "sell f32 B=1 U=1 V=4 SIGMA=64",
        "packed f32 B=1 U=1 V=16 BLOCK_ROWS=32 PATCH_MIN=2",
        "packed f64 B=5 C=3 U=3 V=4 BLOCK_ROWS=32 PATCH_MIN=2",
        "hybrid f32 B=1 U=1 V=4 BLOCK_ROWS=32 STRETCH_MIN=2 STREAMING=1",
        "adaptive f64 B=3 C=3 U=3 V=4",
        "merge f64 B=3 C=3 U=3 V=4",
        "sell_warp f64 B=48 C=3 U=3 V=4 SIGMA=64 WARP=32",
        "pipeline f32 U=2 V=4 SHIFT=4 X_SIZE=16",
        "stream f32 C=2 U=1 V=4 X_SIZE=16 LANE_ROWS=4 LATENCY=3",
    ],
    "gemm": ["blocked f32 U=2 V=4 BLOCK=8"],
}
SIZES = {name: sizes[0] for name, sizes in (test_mops.SIZES | test_spector.SIZES).items()}
SIZES |= dict.fromkeys(["gemm", "strassen"], "m=13,n=19,k=11")
SIZES |= {"spmv": "m=70,k=45,nnz=500", "spmm": "m=30,k=20,nnz=70,n=7"}
SIZES |= dict.fromkeys(("opsa", "opsaw"), "J=23,K=4,L=5,NO=7")
SIZES |= {"hpe": "I=19,N=9,J=3,K=3", "sasaw": "E=23,NA=7,L=5,N=4,NW=5,MW=3,NO=6,MO=4"}


def designs_of(operation):
    """One for each variant at least, from the tests that verify them."""
    forward = operation.removesuffix("_vjp")
    if operation != forward:
        return test_gradients.DESIGNS[forward]
    small = (test_mops.VARIANTS | test_products.VARIANTS).get(operation, {})
    found = [
        f"{name} {ODD} {' '.join(knob.split(',')[0] for knob in knobs.split())}"
        for name, knobs in small.items()
    ]
    on_warps = {each.split()[0]: each for each in gpu_designs.DESIGNS.get(operation, [])[::-1]}
    return [
        *found,
        *on_warps.values(),
        *OWN.get(operation, []),
        *test_spector.DESIGNS.get(operation, []),
    ]


def problem_of(design, operation, size, folder):
    """The generated case's sizes and indices, and the shapes of its real operands."""
    done = call("clsweep-host", "layout", design, "--size", size, "--save", folder)
    operands = json.loads((load_operation(operation).folder / "operands.json").read_text())
    named = {name for each in operands.values() for name in [*each["axes"], each.get("range")]}
    fixed = {name: size for name, size in json.loads(done.stdout).items() if name in named}
    shapes = {}
    for name, operand in operands.items():
        if operand["role"] in ("indices", "starts"):
            fixed[name] = np.load(folder / f"{name}.npy")
        elif operand["role"] != "output":
            shapes[name] = np.load(folder / f"{name}.npy").shape
    return fixed, shapes


def leaks_of(kernel, shapes, dtype):
    """A result depends on the elements that change it when they change by a finite amount."""
    random = np.random.default_rng(1)
    values = {name: random.uniform(1, 2, shape).astype(dtype) for name, shape in shapes.items()}

    def results(**changed):
        outputs = kernel(**{name: each.copy() for name, each in (values | changed).items()})
        listed = outputs.values() if isinstance(outputs, dict) else [outputs]
        return np.concatenate([each.ravel() for each in listed])

    def agree(one, other):
        return np.isclose(one, other, rtol=2e-4, atol=2e-4, equal_nan=True)

    usual = results()
    for name, operand in values.items():
        for place in {0, operand.size - 1, *random.integers(operand.size, size=10).tolist()}:
            spoilt = operand.copy()
            depends = np.zeros(usual.shape, bool)
            for finite in (-7.3, 11.9):
                spoilt.flat[place] = finite
                depends |= ~agree(results(**{name: spoilt}), usual)
            for poison in (np.nan, np.inf):
                spoilt.flat[place] = poison
                found = results(**{name: spoilt})
                if not agree(found, usual)[~depends].all():
                    yield f"{name}: {poison} spreads"
                if np.isnan(poison) and not np.isnan(found[depends]).all():
                    yield f"{name}: a NaN is lost"


@pytest.mark.parametrize(
    "operation", [n for n in built_in_operations() if load_operation(n).precisions]
)
def test_it_reaches_only_the_results_that_depend_on_it(tmp_path, operation):
    texts, size = designs_of(operation), SIZES[operation.removesuffix("_vjp")]
    assert {text.split()[0] for text in texts} == set(load_operation(operation).variants)
    designs = odd_designs.generate(tmp_path, operation, texts, odd_designs.sized(size), "cpu")
    fixed, shapes = problem_of(designs[0], operation, size, tmp_path / "saved")
    leaks = {}
    for text, design in zip(texts, designs, strict=True):
        dtype = np.float32 if text.split()[1] == "f32" else np.float64
        leaks[text] = sorted(set(leaks_of(clsweep.Kernel(design, **fixed), shapes, dtype)))
    assert {text: found for text, found in leaks.items() if found} == {}


@pytest.mark.parametrize("scale", [1e-15, 1e15])
def test_a_normal_does_not_depend_on_the_scale_of_the_points(tmp_path, scale):
    """The square of the cross product is beyond f32."""
    (design,) = odd_designs.generate(tmp_path, "normals", ["columns f32 B=5 U=1 V=2"], target="cpu")
    kernel = clsweep.Kernel(design)
    points = np.random.default_rng(2).random((5, 9, 3), np.float32)
    np.testing.assert_allclose(kernel(V=points * np.float32(scale)), kernel(V=points), atol=1e-5)
