# SPDX-License-Identifier: BSD-3-Clause
"""Every SpMV variant on awkward matrices, on PoCL and under Oclgrind."""

import json
import os
from pathlib import Path

import numpy as np
import pytest
import scipy.sparse

from clsweep.designs.space import SpaceRequest, points_of
from clsweep.spec.operation import load_operation
from clsweep.support.host import Device
from sweeping import assert_no_warnings, call

GPU_VARIANTS = "adaptive,merge,sell_warp"
CPU_VARIANTS = "csr,sell,packed,hybrid"
SMALL_LAYOUTS = {
    "SIGMA": 64,
    "WARP": 32,
    "BLOCK_ROWS": 32,
    "PATCH_MIN": 2,
    "STRETCH_MIN": 2,
    "STREAMING": 1,
}


def awkward_matrices():
    random = np.random.default_rng(4)
    scattered = random.random((70, 45)) < 0.1
    scattered[[0, 33, 34, 69]] = False
    band = np.abs(np.subtract.outer(np.arange(100), np.arange(100))) < 4
    arrow = np.eye(90, 700, dtype=bool)
    arrow[[0, 41, 42, 89]] = random.random((4, 700)) < 0.9
    mostly_empty = np.zeros((900, 40), dtype=bool)
    mostly_empty[::97, ::3] = True
    return {
        "no-rows": np.zeros((0, 0)),
        "no-entries": np.zeros((5, 3)),
        "one-entry": np.ones((1, 1)),
        "one-column": np.ones((37, 1)),
        "scattered": scattered,
        "band": band,
        "ragged-band": band & (random.random(band.shape) < 0.8),
        "long-rows": arrow,
        "mostly-empty": mostly_empty,
        "wide": scipy.sparse.random(20, 140_000, density=1e-4, random_state=4).toarray() != 0,
    }


@pytest.fixture(scope="module")
def matrices(tmp_path_factory):
    folder = tmp_path_factory.mktemp("matrices")
    random = np.random.default_rng(5)
    for name, pattern in awkward_matrices().items():
        values = scipy.sparse.csr_matrix(pattern * random.uniform(-1, 1, pattern.shape))
        scipy.sparse.save_npz(folder / f"{name}.npz", values)
    return folder


def generate(out, variants, precision, **knobs):
    operation = load_operation("spmv")
    own = {k for name in variants.split(",") for k in operation.variants[name].spaces["full"].knobs}
    settings = {name: value for name, value in SMALL_LAYOUTS.items() if name in own} | knobs
    flags = [f"--knob={name}={values}" for name, values in settings.items()]
    space = ["--space=full", "--variant", variants, "--precision", precision, "--target=cpu"]
    call("clsweep", "generate", "spmv", *space, *flags, "--out", out)


def run_all(out, *inputs, through=()):
    flags = [word for path in inputs for word in ("--input", path)]
    done = call(*through, "clsweep-host", "run", out, *flags, "--samples=1", "--format=json")
    return [json.loads(line) for line in done.stdout.splitlines()]


def assert_all_ok(records, variants):
    assert {record["variant"] for record in records} == set(variants.split(","))
    faults = [r for r in records if r["status"] != "ok" or "message" in r]
    assert [(r["design"], r["input"], r["message"]) for r in faults] == []


@pytest.mark.parametrize(
    ("precision", "knobs"),
    [
        ("f32", {"BLOCKDIM": 1, "COMP_U": 1, "UNROLL_F": 1, "VECT_WIDTH": "1,2,4,8,16"}),
        ("f64", {"BLOCKDIM": 5, "COMP_U": 3, "UNROLL_F": 3, "VECT_WIDTH": "1,4,8,16"}),
    ],
)
def test_cpu_variants_verify_and_build_without_warnings(tmp_path, matrices, precision, knobs):
    generate(tmp_path, CPU_VARIANTS, precision, **knobs)
    assert_all_ok(run_all(tmp_path, matrices), CPU_VARIANTS)
    assert_no_warnings(tmp_path)


@pytest.mark.slow
@pytest.mark.parametrize("driver", ["current_pocl", "intel_cpu_runtime"])
def test_hybrid_verifies_on_other_drivers(tmp_path, matrices, driver, request):
    request.getfixturevalue(driver)
    generate(tmp_path, "hybrid", "f32,f64", BLOCKDIM=1, COMP_U=1, UNROLL_F=1, VECT_WIDTH="4,16")
    assert_all_ok(run_all(tmp_path, matrices), "hybrid")


@pytest.mark.parametrize(
    ("precision", "knobs"),
    [
        ("f32", {"BLOCKDIM": "1,7,32,100", "COMP_U": 1, "UNROLL_F": 1, "VECT_WIDTH": 1}),
        ("f64", {"BLOCKDIM": "3,48,256", "COMP_U": 3, "UNROLL_F": 3, "VECT_WIDTH": 4}),
    ],
)
def test_gpu_variants_verify_at_any_group_size(tmp_path, matrices, precision, knobs):
    generate(tmp_path, GPU_VARIANTS, precision, **knobs)
    assert_all_ok(run_all(tmp_path, matrices), GPU_VARIANTS)
    assert_no_warnings(tmp_path)


def under_oclgrind(log):
    return ("oclgrind", "--data-races", "--uniform-writes", "--log", log)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("variants", "precision", "knobs"),
    [
        (CPU_VARIANTS, "f32", {"BLOCKDIM": 3, "COMP_U": 2, "UNROLL_F": 2, "VECT_WIDTH": "1,16"}),
        (CPU_VARIANTS, "f64", {"BLOCKDIM": 1, "COMP_U": 1, "UNROLL_F": 1, "VECT_WIDTH": 4}),
        (GPU_VARIANTS, "f32", {"BLOCKDIM": "6,32", "COMP_U": 2, "UNROLL_F": 1, "VECT_WIDTH": 1}),
        (GPU_VARIANTS, "f64", {"BLOCKDIM": 13, "COMP_U": 1, "UNROLL_F": 3, "VECT_WIDTH": 2}),
    ],
)
def test_variants_have_no_stray_access_or_race(tmp_path, matrices, variants, precision, knobs):
    generate(tmp_path, variants, precision, **knobs)
    log = tmp_path / "oclgrind.log"
    records = run_all(tmp_path, matrices, through=under_oclgrind(log))
    assert_all_ok(records, variants)
    assert {record["platform"] for record in records} == {"Oclgrind"}
    assert log.read_text() == ""


@pytest.mark.slow
@pytest.mark.parametrize(
    ("sound", "broken", "report"),
    [
        ("barrier(CLK_LOCAL_MEM_FENCE);", "", "data race"),
        ("+= terms[term];", "+= terms[term] + 0 * Ax[1 << 20];", "Invalid read"),
    ],
)
def test_oclgrind_would_report_a_fault(tmp_path, matrices, sound, broken, report):
    generate(tmp_path, "adaptive", "f32", BLOCKDIM=8, COMP_U=1, UNROLL_F=1, VECT_WIDTH=1)
    (kernel,) = tmp_path.glob("designs/*/kernel.cl")
    kernel.write_text(kernel.read_text().replace(sound, broken))
    log = tmp_path / "oclgrind.log"
    host = ["clsweep-host", "run", tmp_path, "--input", matrices / "scattered.npz", "--samples=1"]
    call("sh", "-c", '"$@"; true', "sh", *under_oclgrind(log), *host)
    assert report in log.read_text()


@pytest.mark.slow
@pytest.mark.skipif("CLSWEEP_TEST_DATA" not in os.environ, reason="needs CLSWEEP_TEST_DATA")
def test_no_layout_blows_up_on_one_huge_row(tmp_path):
    variants = f"{CPU_VARIANTS},{GPU_VARIANTS}"
    knobs = {"BLOCKDIM": 16, "COMP_U": 1, "UNROLL_F": 2, "VECT_WIDTH": 8, "BLOCK_ROWS": 8192}
    generate(tmp_path, variants, "f32", **knobs)
    records = run_all(tmp_path, Path(os.environ["CLSWEEP_TEST_DATA"], "matrices", "lp1.mtx.gz"))
    (padded,) = [record for record in records if record["status"] != "ok"]
    assert (padded["variant"], padded["status"]) == ("sell_warp", "unsupported")
    assert "the limit is 4" in padded["message"]
    assert all(record.get("layout_bytes", 0) < 12 * record["nnz"] for record in records)


def test_the_default_gpu_space_follows_the_devices_limits():
    def points(max_group_size, local_bytes):
        device = Device(
            0, "gpu", "", "", "", True, 8, max_group_size, local_bytes, 1 << 30, 1 << 30
        )
        return points_of(load_operation("spmv"), SpaceRequest(target="gpu", device=device))

    def largest_merge_tile(space):
        merging = (point.knobs for point in space if point.variant.name == "merge")
        return max(knobs["BLOCKDIM"] * knobs["UNROLL_F"] for knobs in merging)

    roomy, cramped = points(1024, 1 << 16), points(128, 1 << 13)
    assert {point.variant.name for point in cramped} == {
        "csr",
        "flagged",
        "sliced",
        *GPU_VARIANTS.split(","),
    }
    assert max(point.knobs["BLOCKDIM"] for point in roomy) == 256
    assert max(point.knobs["BLOCKDIM"] for point in cramped) == 128
    assert (largest_merge_tile(roomy), largest_merge_tile(cramped)) == (128 * 11, 128 * 5)
