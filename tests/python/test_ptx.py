# SPDX-License-Identifier: BSD-3-Clause
"""The host on a card whose kernels run in the PTX interpreter of tests/doubles/ptx."""

import collections
import csv
import itertools
import json
import os
import sys
import zlib
from pathlib import Path

import numpy as np
import pytest

import odd_designs
from clsweep.spec.operation import load_operation
from clsweep.support.resources import built_in_operations
from gpu_designs import DESIGNS, forms_in, generate, save_matrices, verify
from gpus import NO_PROBES
from sweeping import STORE, call, row_design, write_matrix

# The variants that have a ptx form.
WITH_FORMS = {
    name: variants
    for name in built_in_operations()
    if (variants := [each.name for each in load_operation(name).variants.values() if each.requires])
}


@pytest.fixture(scope="module")
def matrices(tmp_path_factory):
    return save_matrices(tmp_path_factory.mktemp("matrices"))


def kernels_in(launch):
    return {step["kernel"] for step in launch["steps"] if 0 not in step["global"]}


@pytest.mark.parametrize("operation", WITH_FORMS)
def test_every_step_of_the_ptx_form_verifies(tmp_path, matrices, gpu, operation):
    names = WITH_FORMS[operation]
    records = verify(tmp_path, operation, matrices, variants=names, env=gpu.interpreted())
    assert forms_in(records) == {"ptx"}
    for name in names:
        own = [record for record in records if record["variant"] == name]
        variant = load_operation(operation).variants[name]
        # A variant on matrix units has one precision.
        assert len({record["precision"] for record in own}) == 1 + ("warps" in variant.requires)
        launched = set().union(*(kernels_in(record["launch"]) for record in own))
        assert launched == {step.kernel for step in variant.launches}


def test_the_matrix_units_of_compute_capability_8_verify(tmp_path, gpu):
    older = gpu.interpreted(capability=80)
    assert forms_in(verify(tmp_path, "gemm", None, sizes=3, variants=["matrix"], env=older)) == {
        "ptx"
    }


@pytest.mark.slow
@pytest.mark.parametrize("operation", ["spmv", "spmm"])
@pytest.mark.parametrize(
    ("card", "wave", "form"),
    [("amd", 32, "amdgcn"), ("amd", 64, "amdgcn"), ("wide", 128, "sub_group")],
)
def test_the_other_forms_keep_to_their_own_warp(
    tmp_path, matrices, gpu, operation, card, wave, form
):
    """Their source runs on a model of those vendors' operations, in ptx/builtins.cl."""
    variant, knobs = {"spmv": ("flagged", "STREAMING=0"), "spmm": ("teams", "TEAM=4")}[operation]
    designs = odd_designs.generate(tmp_path, operation, [f"{variant} f64 B=128 U=1 V=2 {knobs}"])
    flags = ["--input", matrices / "hubs.npz", "--input", matrices / "ragged-band.npz", NO_PROBES]
    flags += ["--size=n=5"] if operation == "spmm" else []
    clang = 14 if operation == "spmv" else 19  # They have different ballots for AMD.
    records = odd_designs.assert_sound(designs, *flags, env=gpu.interpreted(card, wave, clang))
    assert forms_in(records) == {form}


@pytest.mark.slow
@pytest.mark.parametrize("operation", [name for name in DESIGNS if name not in ("spmv", "spmm")])
def test_the_tiled_variants_are_aligned_and_convergent(tmp_path, gpu, operation):
    plain = {each.split()[0] for each in DESIGNS[operation]} - {*WITH_FORMS.get(operation, ())}
    sizes = 2 if operation in WITH_FORMS else 1
    assert verify(tmp_path, operation, None, sizes=sizes, variants=plain, env=gpu.interpreted())


@pytest.mark.slow
@pytest.mark.skipif("CLSWEEP_TEST_DATA" not in os.environ, reason="needs CLSWEEP_TEST_DATA")
def test_the_main_designs_give_the_known_products_of_real_matrices(tmp_path, gpu):
    folder = Path(os.environ["CLSWEEP_TEST_DATA"], "matrices")
    with (folder / "expected.csv").open() as table:
        known = [row for row in csv.DictReader(table) if int(row["nnz"]) < 200_000]
    main = [
        "flagged f32 B=128 U=2 V=4 STREAMING=1",
        "sliced f64 B=128 U=2 V=2 SIGMA=2048 LONGEST=48 STREAMING=1",
    ]
    designs = odd_designs.generate(tmp_path, "spmv", main)
    assert len(known) > 10
    for matrix in known:
        rows, columns = np.arange(int(matrix["rows"])), np.arange(int(matrix["cols"]))
        np.save(tmp_path / "x.npy", 1 + columns % 7 / 8)
        np.save(tmp_path / "y.npy", rows % 5 / 4)
        flags = [f"--operand={name}={tmp_path / name}.npy" for name in "xy"]
        flags += ["--input", folder / matrix["file"], "--save", tmp_path / "out", NO_PROBES]
        assert forms_in(odd_designs.assert_sound(designs, *flags, env=gpu.interpreted())) == {"ptx"}
        for design, tolerance in zip(designs, (1e-6, 1e-13), strict=True):
            y = np.load(tmp_path / "out" / design.name / "y.npy").astype(float)
            error = (1 + rows % 11) @ y - float(matrix["y_weighted_sum"])
            assert abs(error) <= tolerance * float(matrix["abs_scale"]), matrix["file"]


@pytest.mark.parametrize(
    ("card", "wave", "variant"),
    [("nvidia", None, "flagged"), ("amd", 64, "flagged"), ("narrow", None, "adaptive")],
)
def test_the_operators_default_design_suits_the_card(gpu, card, wave, variant):
    program = """
import numpy as np, scipy.sparse, clsweep
A = scipy.sparse.random(301, 211, 0.1, "csr", random_state=1)
x = np.arange(211.0)
op = clsweep.aslinearoperator(A)
np.testing.assert_allclose(op @ x, A @ x, rtol=1e-13)
print(op.design)
"""
    done = call(sys.executable, "-c", program, env=gpu.interpreted(card, wave))
    assert done.stdout.startswith(f"{variant}-gpu-f64")


@pytest.mark.parametrize(
    ("operation", "variant", "right", "planted", "status", "cause"),
    [
        ("gemm", "matrix", "{ %4, %5 }, { %6 }", "{ %5, %4 }, { %6 }", "wrong", ""),
        ("gemm", "tf32", "{ %8, %9 }", "{ %9, %8 }", "wrong", ""),
        ("spmv", "flagged", "(warp.lane - 1) & (WARP", "(warp.lane - 2) & (WARP", "wrong", ""),
        ("spmm", "teams", '"r"(lane)', '"r"(lane ^ 1)', "wrong", ""),
        ("spmv", "flagged", "}\n  barrier(", "}\n  if (warp.index) barrier(", "crash", "divergent"),
        ("spmv", "flagged", "}\n  barrier(", "}\n  (", "crash", "a race"),
        ("spmv", "flagged", "ted = shuffle", "ted = !ends ? 0 : shuffle", "crash", "some lanes"),
        ("spmv", "flagged", ' + 0];"', ' + 2];"', "crash", "misaligned"),
    ],
)  # fmt: skip
def test_a_planted_fault_is_found(tmp_path, gpu, operation, variant, right, planted, status, cause):
    design = generate(tmp_path, operation, variants=[variant])[0]
    source = (design / "kernel.cl").read_text()
    assert right in source
    (design / "kernel.cl").write_text(source.replace(right, planted))
    problem = ["--input", write_matrix(tmp_path / "a.mtx", 9, 700)]
    problem = {"gemm": ["--size=m=37,n=19,k=67"], "spmm": [*problem, "--size=n=5"]}.get(
        operation, problem
    )
    command = ["clsweep-host", "run", design, *problem, NO_PROBES, "--format=json"]
    done = call(*command, env=gpu.interpreted(), status=1)
    assert json.loads(done.stdout)["status"] == status
    assert cause in done.stderr


@pytest.mark.parametrize(
    ("store", "cause"),
    [
        # The guard zone would let this read pass on a card.
        (f"if (x[row] == 77) sum = 0; {STORE}", "out of bounds: byte 116 of argument 5"),
        (
            "local real own[3]; own[row % 4] = sum; barrier(1); y[row] = own[Aj[0] % 3];",
            "byte 12 of",
        ),
    ],
)
def test_an_access_just_beyond_an_array_is_found(tmp_path, gpu, store, cause):
    design = row_design(tmp_path, "stray", store=store)
    command = [
        "clsweep-host",
        "run",
        design,
        "--input",
        write_matrix(tmp_path / "a.mtx"),
        NO_PROBES,
    ]
    assert cause in call(*command, env=gpu.interpreted(), status=1).stderr


@pytest.mark.slow
def test_the_probes_read_random_words_and_all_of_each_size(tmp_path, gpu):
    """The interpreter runs one work-group at a time, the fewest that any card could."""
    log = tmp_path / "loads.log"
    card = gpu.interpreted(memory=1 << 19) | {"CLSWEEP_LOAD_LOG": str(log)}
    card |= {"CLSWEEP_CACHE_DIR": str(tmp_path), "POCL_MAX_PTHREAD_COUNT": "1"}
    call("clsweep-host", "sol", "gemm", env=card)
    (ceilings,) = (json.loads(file.read_text()) for file in tmp_path.glob("ceilings/*.json"))
    assert set(ceilings["matrix_gflops"]) == {"f32", "f64"}

    loads = collections.defaultdict(list)
    for kernel, address, word in map(str.split, log.read_text().splitlines()):
        loads[kernel].append((int(address), int(word)))
    words = np.array([*dict(loads["read_interleaved"]).values()], np.uint32).tobytes()
    assert len(zlib.compress(words)) > 0.95 * len(words)

    # A block of 16 KB comes again only after all others of its size, so no smaller cache has it.
    blocks = [
        (address - loads["read_again"][0][0]) >> 14 for address, _ in loads["read_again"][::32]
    ]
    assert max(blocks) > 8
    assert all(block in (0, last + 1) for last, block in itertools.pairwise(blocks))
