# SPDX-License-Identifier: BSD-3-Clause
"""GEMM, Strassen and SpMM: every variant at awkward sizes, users' operands, and wrong kernels."""

import json

import numpy as np
import pytest
import scipy.io

from sweeping import assert_no_warnings, call, write_matrix

REGISTER_TILE = "BLOCKDIM=1 TILE_ROWS=3 TILE_VECTORS=2 DEPTH=24 STRIP=2"
LOCAL_TILE = "BLOCKDIM=6 ACROSS=3 TILE_ROWS=2 TILE_VECTORS=2 DEPTH=6"
# Small tiles, so that small problems cross every boundary.
VARIANTS = {
    "gemm": {"plain": "BLOCKDIM=5", "panels": REGISTER_TILE, "tiled": LOCAL_TILE},
    "strassen": {
        "formula": "BLOCKDIM=5 TILE=2,4",
        "shared": f"{REGISTER_TILE} LEVELS=1,2",
        "shared_tiled": f"{LOCAL_TILE} LEVELS=1,2",
    },
    "spmm": {
        "plain": "BLOCKDIM=5",
        "panels": "BLOCKDIM=3 LOOKAHEAD=4 STREAMING=1",
        "packed": "BLOCKDIM=3 LOOKAHEAD=0 STREAMING=0,1",
        "staged": "BLOCKDIM=6 TEAM=3",
    },
}
COMMON_KNOBS = {
    "f32": "COMP_U=3 UNROLL_F=3 VECT_WIDTH=4",
    "f64": "COMP_U=1 UNROLL_F=1 VECT_WIDTH=1",
}
SMALL_SIZES = ["m=1,n=1,k=1", "m=13,n=19,k=11", "m=2,n=16,k=101"]
SIZES = [*SMALL_SIZES, "m=97,n=131,k=211", "m=3001,n=2,k=3", "m=1,n=3001,k=5", "m=64,n=128,k=192"]


def generate(out, operation, variant, knobs, precision="f32"):
    flags = [f"--knob={knob}" for knob in knobs.split()]
    space = ["--space=full", "--target=cpu", "--variant", variant, "--precision", precision]
    call("clsweep", "generate", operation, *space, *flags, "--out", out)


def generate_all(out, operation, precisions):
    for precision in precisions:
        for variant, knobs in VARIANTS[operation].items():
            generate(out, operation, variant, f"{knobs} {COMMON_KNOBS[precision]}", precision)


def run(out, *flags, through=(), status=0):
    done = call(
        *through, "clsweep-host", "run", out, *flags, "--samples=1", "--format=json", status=status
    )
    return [json.loads(line) for line in done.stdout.splitlines()]


def assert_sound(records, variants):
    assert {record["variant"] for record in records} == set(variants)
    assert [(r["design"], r["input"], r["message"]) for r in records if "message" in r] == []


@pytest.mark.parametrize("operation", VARIANTS)
def test_every_variant_verifies_at_any_size(tmp_path, operation):
    generate_all(tmp_path, operation, ["f32", "f64"])
    for size in SIZES:
        assert_sound(run(tmp_path, "--size", size), VARIANTS[operation])
    assert_no_warnings(tmp_path)


@pytest.mark.slow
@pytest.mark.parametrize("operation", VARIANTS)
def test_no_variant_has_a_stray_access_or_a_race(tmp_path, operation):
    generate_all(tmp_path, operation, ["f32", "f64"])
    log = tmp_path / "oclgrind.log"
    for size in SMALL_SIZES:
        records = run(tmp_path, "--size", size, through=["oclgrind", "--data-races", "--log", log])
        assert_sound(records, VARIANTS[operation])
        assert log.read_text() == ""


@pytest.mark.slow
@pytest.mark.parametrize("target", ["cpu", "gpu"])
@pytest.mark.parametrize("operation", VARIANTS)
def test_the_quick_space_is_sound(tmp_path, operation, target):
    flags = ["--space=quick", "--target", target, "--size=m=70,n=150,k=50", "--samples=1"]
    flags += ["--finalists=0"]
    done = call("clsweep", "sweep", operation, *flags, "--format=json", "--out", tmp_path)
    assert {json.loads(line)["status"] for line in done.stdout.splitlines()} == {"ok"}
    assert_no_warnings(tmp_path)


@pytest.mark.parametrize(("operation", "variant"), [("gemm", "panels"), ("strassen", "shared")])
def test_many_cores_share_the_result_without_gaps(tmp_path, monkeypatch, operation, variant):
    monkeypatch.setenv("POCL_MAX_PTHREAD_COUNT", "12")
    generate(tmp_path, operation, variant, f"{VARIANTS[operation][variant]} {COMMON_KNOBS['f32']}")
    for size in SIZES:
        assert_sound(run(tmp_path, "--size", size), [variant])


@pytest.mark.slow
def test_the_formulas_of_eight_verify(tmp_path):
    generate(tmp_path, "strassen", "formula", f"BLOCKDIM=4 TILE=8 {COMMON_KNOBS['f64']}")
    assert_sound(run(tmp_path, "--size=m=19,n=21,k=23"), ["formula"])


@pytest.mark.parametrize(
    ("operation", "variant"), [("gemm", "panels"), ("strassen", "shared"), ("spmm", "packed")]
)
def test_a_users_operands_give_their_product(tmp_path, operation, variant):
    matrix = write_matrix(tmp_path / "a.mtx")
    left = scipy.io.mmread(matrix).toarray()
    right = np.asfortranarray(np.random.default_rng(2).integers(-9, 9, (left.shape[1], 21)))
    np.save(tmp_path / "a.npy", left)
    np.save(tmp_path / "b.npy", right)
    first_values = " ".join(knob.split(",")[0] for knob in VARIANTS[operation][variant].split())
    generate(tmp_path, operation, variant, f"{first_values} {COMMON_KNOBS['f32']}", "f64")
    given = ["--input", matrix] if operation == "spmm" else [f"--operand=A={tmp_path}/a.npy"]
    run(tmp_path, *given, f"--operand=B={tmp_path}/b.npy", "--save", tmp_path / "saved")
    np.testing.assert_allclose(np.load(tmp_path / "saved/C.npy"), left @ right, rtol=0, atol=1e-12)

    np.save(tmp_path / "b.npy", right[1:])
    done = call("clsweep-host", "run", tmp_path, *given, f"--operand=B={tmp_path}/b.npy", status=2)
    assert "operand B" in done.stderr and "(28, 21), expected (29, 21)" in done.stderr


def test_problems_beyond_the_limits_are_refused(tmp_path):
    generate(tmp_path, "strassen", "formula", f"BLOCKDIM=4 TILE=2 {COMMON_KNOBS['f64']}")
    np.save(tmp_path / "huge.npy", np.full((4, 4), 1e30))
    for flags, cause in (
        (["--size=m=100000,n=100000,k=1"], "32-bit"),
        (["--size=m=1,n=1,k=1000000"], "use f64"),
        ([f"--operand={name}={tmp_path}/huge.npy" for name in "AB"], "overflows f32"),
        (["--input", write_matrix(tmp_path / "a.mtx")], "--operand A"),
    ):
        assert cause in call("clsweep-host", "run", tmp_path, *flags, status=2).stderr


DROP_ONE_TERM = """
kernel void drop(global const real* left, global const real* B, global real* C) {
  C[0] -= left[0] * B[0];
}
"""


@pytest.mark.slow
@pytest.mark.parametrize(
    ("operation", "variant", "left", "size"),
    [
        ("gemm", "panels", "A", "m=128,n=128,k=4096"),
        ("strassen", "shared", "A", "m=128,n=128,k=4096"),
        ("spmm", "packed", "Ax", "m=128,n=128,k=4096,nnz=12500"),
    ],
)
def test_one_dropped_term_of_4096_fails(tmp_path, operation, variant, left, size):
    space = ["--space=quick", "--variant", variant]
    call("clsweep", "generate", operation, *space, "--out", tmp_path / "all")
    sound = sorted((tmp_path / "all/designs").iterdir())[0]
    description = json.loads((sound / "design.json").read_text())
    drop = {"kernel": "drop", "arguments": [left, "B", "C"], "work_items": [1], "group_size": [1]}
    description["steps"].append(drop)
    wrong = tmp_path / "wrong"
    wrong.mkdir()
    (wrong / "design.json").write_text(json.dumps(description))
    (wrong / "kernel.cl").write_text((sound / "kernel.cl").read_text() + DROP_ONE_TERM)

    first, second = run(sound, wrong, "--size", size, status=1)
    assert (first["status"], second["status"]) == ("ok", "wrong")
    assert "C[0]" in second["message"] and "1 of 16384" in second["message"]
    assert "time_ms" not in second
