# SPDX-License-Identifier: BSD-3-Clause
"""The gradients of the Mops operations: awkward sizes, and agreement with the forward passes."""

import json

import numpy as np
import pytest

import clsweep
import test_mops
from odd_designs import assert_sound, generate, run, sized, verify_at_sizes
from sweeping import call

PLAIN = "plain f64 B=5 C=3 U=3 V=2"
EDGES = ["sorted f32 C=3 U=3 V=4 LOOKAHEAD=2", "teams f32 B=6 C=2 U=3 V=2 TEAM=3", PLAIN]
# The first of each is for CPUs.
DESIGNS = {
    "hpe": [
        "sorted f32 C=3 U=3 V=4 BLOCK=3",
        "interleaved f64 U=1 V=2",
        "transposed f32 B=6 U=2 V=4",
        PLAIN,
    ],
    "sap": [
        "unrolled f32 B=3 C=2 U=3 V=4",
        "interleaved f64 U=2 V=2 TILE_VECTORS=2",
        "staged f32 B=6 U=1 V=2 CHUNK=3",
        PLAIN,
    ],
    "opsa": ["slices f64 U=16 V=2 LOOKAHEAD=0", *EDGES],
    "opsaw": ["slices f64 U=16 V=2 LOOKAHEAD=0", *EDGES],
    "sasaw": EDGES,
}
each_operation = pytest.mark.parametrize("operation", DESIGNS)


@pytest.mark.slow
@each_operation
def test_every_variant_verifies_at_the_forward_passes_sizes(tmp_path, operation):
    sizes = test_mops.SIZES[operation]
    verify_at_sizes(tmp_path, f"{operation}_vjp", DESIGNS[operation], sizes, simulated=3)


def small_integers(random, like):
    return random.integers(-3, 4, like.shape).astype(float)


def derivative(forward, operands, name, direction):
    """Of the output, as the operand moves in that direction."""
    if "P" not in operands:
        return forward(**operands | {name: direction})
    # In hpe, one factor after the other comes from the direction, which stands beside A.
    a, p = operands["A"], operands["P"]
    both = operands | {"A": np.hstack([a, direction])}
    shifts = a.shape[1] * np.eye(p.shape[1], dtype=int)
    return sum(forward(**both | {"P": p + shift}) for shift in shifts)


@pytest.fixture
def problem(tmp_path, operation):
    """Small integers, with the forward pass as a function and a G for it."""
    random = np.random.default_rng(5)
    arrays, output = test_mops.users_arrays(operation)
    operands = {n: x if n[0] == "P" else small_integers(random, x) for n, x in arrays.items()}
    names = {"sap": [None, "NO"], "sasaw": ["NO", "MO"], "hpe": []}.get(operation, ["NO"])
    sizes = {name: size for name, size in zip(names, output.shape, strict=False) if name}
    (design,) = generate(tmp_path / "forward", operation, [PLAIN])
    return (
        operands,
        lambda **x: clsweep.Kernel(design, **sizes, **x)(),
        small_integers(random, output),
    )


@each_operation
def test_each_gradient_is_the_forward_passes_derivative(tmp_path, operation, problem):
    operands, forward, g = problem
    random = np.random.default_rng(6)
    directions = {
        name: small_integers(random, operands[name]) for name in "ABW" if name in operands
    }
    slopes = {n: np.vdot(g, derivative(forward, operands, n, v)) for n, v in directions.items()}
    assert all(slopes.values())
    given = clsweep.Problem(operands=operands | {"G": g})
    for design in generate(tmp_path, f"{operation}_vjp", DESIGNS[operation], given):
        real = "f4" if "-f32-" in design.name else "f8"
        own = {n: x if n[0] == "P" else x.astype(real) for n, x in operands.items()}
        found = clsweep.Kernel(design, **own)(G=g.astype(real))
        found = found if isinstance(found, dict) else {"dA": found}
        assert {n: np.vdot(found[f"d{n}"], v) for n, v in directions.items()} == slopes


@each_operation
def test_every_run_gives_the_same_bits(tmp_path, operation):
    size = test_mops.SIZES[operation][3] + (",NW=9" if operation.endswith("aw") else "")
    designs = generate(tmp_path, f"{operation}_vjp", DESIGNS[operation], sized(size))
    saved = []
    for folder in (tmp_path / "first", tmp_path / "second"):
        assert_sound(designs, "--size", size, "--save", folder)
        saved.append({f.relative_to(folder): f.read_bytes() for f in folder.glob("*/d*.npy")})
    assert len(saved[0]) >= len(designs) and saved[0] == saved[1]


@pytest.mark.parametrize(
    ("right", "wrong", "output"),
    [
        ("dots[row] += gradient * (b * w)", "dots[row] += gradient * b", "dA"),
        ("db += sum * w", "db += sum", "dB"),
        ("top > 0 ? load(dw", "top > 3 ? load(dw", "dW"),
    ],
)
def test_a_fault_in_any_one_output_fails(tmp_path, right, wrong, output):
    (design,) = generate(tmp_path, "opsaw_vjp", [PLAIN])
    (design / "kernel.cl").write_text((design / "kernel.cl").read_text().replace(right, wrong))
    (record,) = run([design], "--size=J=50", status=1)
    assert record["status"] == "wrong" and output in record["message"]


@pytest.mark.slow
@each_operation
def test_the_plain_variant_verifies_on_the_emulator(tmp_path, emulator, operation):
    for target in ("intel-fpga", "amd-fpga"):
        designs = generate(tmp_path, f"{operation}_vjp", [PLAIN], target=target)
        assert_sound(designs, "--size", test_mops.SIZES[operation][0], "--device=Emulation")


@pytest.mark.parametrize("operation", ["hpe", "opsa"])
def test_second_derivatives_are_composed_as_the_manual_says(tmp_path, operation, problem):
    """A central difference is exact for these gradients, whose degree is at most 2."""
    x, forward, g = problem
    (design,) = generate(tmp_path, f"{operation}_vjp", [PLAIN])
    va, vb = small_integers(np.random.default_rng(7), np.ones((2, 40, 6)))
    va = va[:, :5]

    def backward(**changes):
        found = clsweep.Kernel(design, **x | changes)(G=g)
        return found if operation == "hpe" else found["dA"]

    if operation == "hpe":
        copies = np.vstack([x["P"] + shift for shift in 5 * np.eye(3, dtype=int)])
        both = {"A": np.hstack([x["A"], va]), "P": copies, "C": np.tile(x["C"], 3)}
        np.testing.assert_array_equal(forward(**both), derivative(forward, x, "A", va))
        composed, moves = backward(**both)[:, :5], {"A": va}
    else:
        composed, moves = backward(B=vb), {"A": va, "B": vb}
        ends = [forward(**x | {n: x[n] + s * v for n, v in moves.items()}) for s in (1, -1)]
        ddg = forward(**x | {"A": va}) + forward(**x | {"B": vb})
        np.testing.assert_array_equal(ddg, (ends[0] - ends[1]) / 2)
    ahead, behind = (backward(**{n: x[n] + s * v for n, v in moves.items()}) for s in (1, -1))
    np.testing.assert_array_equal(composed, (ahead - behind) / 2)


def test_the_outputs_end_at_the_largest_index_as_in_the_forward_pass(tmp_path):
    flags = test_mops.operand_flags(tmp_path, {"PO": np.array([0, 2, 1])})
    done = call("clsweep", "sol", "opsa_vjp", *flags, "--profile=v100", "--format=json")
    assert json.loads(done.stdout)["size_NO"] == 3
