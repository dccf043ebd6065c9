# SPDX-License-Identifier: BSD-3-Clause
"""The five Mops operations: every variant at awkward sizes, users' arrays, and wrong kernels."""

import json

import numpy as np
import pytest
import scipy.io

from clsweep.spec.operation import load_operation
from sweeping import assert_no_warnings, call, write_matrix

EDGE_TILE = "BLOCKDIM=1 TILE_ROWS=3 TILE_VECTORS=2 LOOKAHEAD=4"
GPU_TILE = "BLOCKDIM=6 TILE_ROWS=3 PIECE=7"
SCATTER = {"plain": "BLOCKDIM=5", "segments": EDGE_TILE, "fixed": EDGE_TILE, "tiled": GPU_TILE}
# Small tiles, so that small problems cross every boundary.
VARIANTS = {
    "hpe": {
        "plain": "BLOCKDIM=5",
        "interleaved": "TILE_VECTORS=2",
        "fixed": "TILE_VECTORS=2",
        "sorted": "TILE_VECTORS=2 BLOCK=3",
        "unrolled": "BLOCKDIM=3",
        "sliced": "BLOCKDIM=6 SLICES=5",
    },
    "sap": {
        "plain": "BLOCKDIM=5",
        "interleaved": "TILE_VECTORS=2",
        "unrolled": "BLOCKDIM=3 STREAMING=1",
        "staged": "BLOCKDIM=6 CHUNK=3",
    },
    "opsa": SCATTER,
    "opsaw": SCATTER,
    "sasaw": {
        "plain": "BLOCKDIM=5",
        "factored": f"{EDGE_TILE} STREAMING=1",
        "unrolled": f"{EDGE_TILE} STREAMING=1",
        "tiled": GPU_TILE,
    },
}
# test_gpu_variants.py has these, which take whole warps.
ON_WARPS = {"hpe": "panels", "sap": "spans", "opsa": "staged", "opsaw": "staged", "sasaw": "staged"}
COMMON_KNOBS = {
    "f32": "COMP_U=3 UNROLL_F=3 VECT_WIDTH=4",
    "f64": "COMP_U=1 UNROLL_F=1 VECT_WIDTH=1",
}
SCATTER_SIZES = ["J=300,K=4,L=5,NO=1", "J=1,K=1,L=1,NO=9", "J=0,K=2,L=8,NO=3", "J=1001,L=33,NO=700"]
# The first three of each are small enough for Oclgrind.
SIZES = {
    "hpe": ["I=19,N=7,J=11,K=10", "I=1,N=1,J=1,K=1", "I=3,N=5,J=0,K=2", "I=1001,N=33,J=101,K=3"],
    "sap": ["I=19,NA=5,NB=3,K=17,NO=11", "I=1,NA=1,NB=1,K=4,NO=1", "I=3,K=0,NO=2", "I=1001,K=33"],
    "opsa": SCATTER_SIZES,
    "opsaw": SCATTER_SIZES,
    "sasaw": [
        "E=270,NA=4,L=5,N=5,NW=3,MW=2,NO=1,MO=3",
        "E=1,NA=1,L=1,N=1,NW=1,MW=1,NO=4,MO=4",
        "E=5,NA=2,L=8,N=0,NW=2,MW=1,NO=2,MO=2",
        "E=1001,L=33,N=40,NO=700,MO=9",
        "E=0,L=16,N=7,NO=3",
    ],
}
each_operation = pytest.mark.parametrize("operation", VARIANTS)


def generate(out, operation, precision, *problem, variants=None):
    for variant in variants or VARIANTS[operation]:
        words = f"{COMMON_KNOBS[precision]} {VARIANTS[operation][variant]}".split()
        knobs = dict(word.split("=") for word in words)
        flags = [f"--knob={name}={value}" for name, value in knobs.items()]
        space = ["--space=full", "--target=cpu", "--variant", variant, "--precision", precision]
        call("clsweep", "generate", operation, *space, *flags, *problem, "--out", out)


def run(out, *flags, through=(), status=0):
    command = ["clsweep-host", "run", out, *flags, "--samples=1", "--format=json"]
    return [
        json.loads(line) for line in call(*through, *command, status=status).stdout.splitlines()
    ]


def assert_sound(records, variants):
    assert {record["variant"] for record in records} == set(variants)
    assert [(r["design"], r["input"], r["message"]) for r in records if "message" in r] == []


def specialized(operation):
    return [name for name, each in load_operation(operation).variants.items() if each.specialize]


@pytest.mark.slow
@each_operation
def test_every_variant_verifies_at_any_size_without_a_stray_access(tmp_path, operation):
    untested = load_operation(operation).variants.keys() - VARIANTS[operation].keys()
    assert untested == {ON_WARPS[operation]}
    special = [name for name in specialized(operation) if name not in untested]
    general = [name for name in VARIANTS[operation] if name not in special]
    log = tmp_path / "oclgrind.log"
    for precision in COMMON_KNOBS:
        generate(tmp_path / "general", operation, precision, variants=general)
    for index, size in enumerate(SIZES[operation]):
        own = tmp_path / size
        for precision in COMMON_KNOBS:
            generate(own, operation, precision, "--size", size, variants=special)
        for through in [(), ("oclgrind", "--data-races", "--log", log)][: 2 if index < 3 else 1]:
            records = run(tmp_path / "general", own, "--size", size, through=through)
            assert_sound(records, VARIANTS[operation])
        assert log.read_text() == ""
        assert_no_warnings(own)
    assert_no_warnings(tmp_path / "general")


@pytest.mark.slow
@pytest.mark.parametrize("target", ["cpu", "gpu"])
@each_operation
def test_the_quick_space_is_sound(tmp_path, operation, target):
    flags = ["--space=quick", "--target", target, "--size", SIZES[operation][3], "--finalists=0"]
    done = call(
        "clsweep", "sweep", operation, *flags, "--samples=1", "--format=json", "--out", tmp_path
    )
    assert {json.loads(line)["status"] for line in done.stdout.splitlines()} == {"ok"}
    assert_no_warnings(tmp_path)


def test_every_degree_verifies(tmp_path):
    generate(tmp_path, "hpe", "f32", variants=["interleaved", "sliced"])
    for degree in range(1, 11):
        assert_sound(run(tmp_path, f"--size=I=9,N=20,J=50,K={degree}"), ["interleaved", "sliced"])


def test_one_huge_variable_does_not_overflow_the_bounds(tmp_path):
    factors, variables = np.zeros((2, 10), int), np.full((3, 2), 0.5)
    factors[0, 0], variables[:, 1] = 1, 3e8
    generate(tmp_path, "hpe", "f32", variants=["plain"])
    assert_sound(run(tmp_path, *operand_flags(tmp_path, {"A": variables, "P": factors})), ["plain"])


def users_arrays(operation):
    """Operands with unsorted and repeated int64 indices, and the formula's result."""
    random = np.random.default_rng(3)

    def values(*shape):
        return random.uniform(-1, 1, shape)

    def indices(below, *shape):
        return random.integers(0, below, shape)

    a, b, c = values(40, 5), values(40, 6), values(30)
    if operation == "hpe":
        p = indices(5, 30, 3)
        return {"A": a, "C": c, "P": p}, a[:, p].prod(axis=2) @ c
    if operation == "sap":
        pa, pb, po = indices(5, 30), indices(6, 30), 2 * indices(5, 30)
        result = np.zeros((po.max() + 1, 40))
        np.add.at(result, po, (c * a[:, pa] * b[:, pb]).T)
        return {"A": a, "B": b, "C": c, "PA": pa, "PB": pb, "PO": po}, result.T
    po, pw = 2 * indices(5, 40), indices(4, 40)
    if operation == "sasaw":
        w, pa, pw2, po2 = values(4, 3, 6), indices(5, 30), indices(3, 30), indices(7, 30)
        terms = (a[:, pa] * c)[:, :, None] * b[:, None] * w[pw][:, pw2]
        result = np.zeros((po.max() + 1, po2.max() + 1, 6))
        np.add.at(result, (po[:, None], po2), terms)
        tables = {"PO1": po, "PW1": pw, "PA": pa, "PW2": pw2, "PO2": po2}
        return {"A": a, "B": b, "C": c, "W": w} | tables, result
    weights = {"W": values(4, 6), "PW": pw} if operation == "opsaw" else {}
    result = np.zeros((po.max() + 1, 5, 6))
    np.add.at(result, po, a[:, :, None] * (b * (weights["W"][pw] if weights else 1))[:, None])
    return {"A": a, "B": b, "PO": po} | weights, result


def operand_flags(folder, arrays):
    for name, array in arrays.items():
        np.save(folder / f"{name}.npy", array)
    return [f"--operand={name}={folder / name}.npy" for name in arrays]


@each_operation
def test_a_users_arrays_give_the_formulas_result_in_the_same_bits(tmp_path, operation):
    arrays, expected = users_arrays(operation)
    flags = operand_flags(tmp_path, arrays)
    generate(tmp_path, operation, "f64", *flags)
    for saved in ("first", "second"):
        assert_sound(run(tmp_path, *flags, "--save", tmp_path / saved), VARIANTS[operation])
    files = list((tmp_path / "first").glob("*/O.npy"))
    assert len(files) == len(VARIANTS[operation])
    for file in files:
        np.testing.assert_allclose(np.load(file), expected, rtol=0, atol=1e-13, strict=True)
        assert file.read_bytes() == (tmp_path / "second" / file.parent.name / "O.npy").read_bytes()


@pytest.mark.parametrize(
    ("name", "value", "cause"),
    [("PW", 4, "found 4 at [7]"), ("PO", -1, "found -1 at [7]"), ("PW", 2**32 + 1, "4294967297")],
)
def test_an_index_out_of_range_is_refused(tmp_path, name, value, cause):
    arrays, _ = users_arrays("opsaw")
    arrays[name][7] = value
    flags = operand_flags(tmp_path, arrays)
    error = call("clsweep", "sweep", "opsaw", *flags, "--out", tmp_path, status=2).stderr
    assert f"operand {name}" in error and cause in error


def test_a_polynomial_without_factors_is_refused(tmp_path):
    error = call("clsweep", "sweep", "hpe", "--size=K=0", "--out", tmp_path, status=2).stderr
    assert "found the degree K = 0, expected at least 1" in error


@pytest.mark.parametrize("operation", ["opsa", "opsaw", "sasaw"])
def test_a_matrix_is_the_graph_of_a_scatter(tmp_path, operation):
    graph = scipy.io.mmread(write_matrix(tmp_path / "graph.mtx")).tocsr()
    generate(tmp_path, operation, "f64", variants=["tiled"])
    (record,) = run(tmp_path, "--input", tmp_path / "graph.mtx")
    assert (record["status"], record["size_NO"], record["nnz"]) == ("ok", 37, graph.nnz)
    assert record["layout_ms"] > 0

    (design,) = (tmp_path / "designs").iterdir()
    call("clsweep-host", "layout", design, "--input", tmp_path / "graph.mtx", "--save", tmp_path)
    suffix = "1" if operation == "sasaw" else ""
    assert np.array_equal(np.load(tmp_path / f"PO{suffix}.npy"), graph.tocoo().row)
    if operation != "opsa":
        assert np.array_equal(np.load(tmp_path / f"PW{suffix}.npy"), graph.indices)


def test_a_large_table_falls_back_and_another_table_is_refused(tmp_path):
    space = ["sap", "--variant=unrolled", "--space=quick", "--target=cpu"]
    done = call("clsweep", "generate", *space, "--size=I=5,K=5000", "--out", tmp_path / "large")
    assert "interleaved stands in" in done.stderr
    assert {path.name.split("-")[0] for path in tmp_path.glob("large/designs/*")} == {"interleaved"}

    generate(tmp_path, "sap", "f32", "--size=I=5,K=9", variants=["unrolled"])
    assert run(tmp_path, "--size=I=77,K=9")[0]["status"] == "ok"
    (other,) = run(tmp_path, "--size=I=5,K=9", "--seed=2")
    assert other["status"] == "unsupported" and "specialized on another" in other["message"]


# One term of one element: the kernel's arguments, and what it takes away.
ONE_TERM = {
    "hpe": ("A C P", "O[0] -= C[0] * A[P[0]] * A[P[1]] * A[P[2]] * A[P[3]]"),
    "sap": ("A B C PA PB PO", "O[PO[0]] -= C[0] * A[PA[0]] * B[PB[0]]"),
    "opsa": ("A B PO", "O[PO[0] * 13 * 20] -= A[0] * B[0]"),
    "opsaw": ("A B W PW PO", "O[PO[0] * 13 * 20] -= A[0] * B[0] * W[PW[0] * 20]"),
    "sasaw": (
        "A B C W PA PW1 PW2 PO1 PO2",
        "O[(PO1[0] * 100 + PO2[0]) * 32] -= A[PA[0]] * B[0] * C[0] * W[(PW1[0] * 7 + PW2[0]) * 32]",
    ),
}


@pytest.mark.slow
@each_operation
def test_one_dropped_term_fails_at_the_default_size(tmp_path, operation):
    variant = list(VARIANTS[operation])[1]
    generate(tmp_path, operation, "f32", variants=[variant])
    (sound,) = (tmp_path / "designs").iterdir()
    operands, statement = ONE_TERM[operation]
    names = [*operands.split(), "O"]
    parameters = ", ".join(f"global {'int' if n[0] == 'P' else 'real'}* {n}" for n in names)
    description = json.loads((sound / "design.json").read_text())
    drop = {"kernel": "drop", "arguments": names, "work_items": [1], "group_size": [1]}
    description["steps"].append(drop)
    wrong = tmp_path / "wrong"
    wrong.mkdir()
    (wrong / "design.json").write_text(json.dumps(description))
    source = (sound / "kernel.cl").read_text()
    (wrong / "kernel.cl").write_text(f"{source}kernel void drop({parameters}) {{ {statement}; }}\n")

    first, second = run(sound, wrong, status=1)
    assert (first["status"], second["status"]) == ("ok", "wrong")
    assert " 1 of " in second["message"]


@pytest.mark.parametrize(
    ("operation", "flops", "values", "indices"),
    [
        ("hpe", 1000 * 100_000 * 5, 1000 * 2000 + 100_000 + 1000, 400_000),
        ("sap", 3 * 32_000 * 900, 32_000 * (13 + 7 + 100) + 900, 2700),
        ("opsa", 2 * 60_000 * 260, 60_000 * 33 + 260_000, 60_000),
        ("opsaw", 60_000 * (520 + 20), 60_000 * 33 + 280_000, 120_000),
        ("sasaw", 60_000 * 32 * 7 * 27 + 57_600_000, 60_000 * 45 + 900 + 3_424_000, 122_700),
    ],
)
def test_the_work_at_the_default_size(operation, flops, values, indices):
    flags = ["--precision=f64", "--profile=v100", "--format=json"]
    answer = json.loads(call("clsweep", "sol", operation, *flags).stdout)
    assert (answer["flops"], answer["bytes"]) == (flops, 8 * values + 4 * indices)
