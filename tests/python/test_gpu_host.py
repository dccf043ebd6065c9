# SPDX-License-Identifier: BSD-3-Clause
"""What the host does differently on a GPU, with PoCL answering as the vendors' drivers do."""

import fcntl
import json
import shutil

import pytest

from gpus import NO_PROBES
from sweeping import (
    STORE,
    by_design,
    call,
    launch,
    results,
    row_design,
    run,
    statuses,
    write_matrix,
)


@pytest.fixture
def problem(tmp_path):
    return ["--input", write_matrix(tmp_path / "a.mtx"), NO_PROBES, "--finalists=0"]


def with_groups_of(out, size):
    step = launch("spmv", "rows Ap Aj Ax x y state", "rows") | {"group_size": [size]}
    row_design(out, str(size), steps=[step])


def test_only_a_launch_says_which_groups_are_too_large(tmp_path, gpu, problem):
    for size in (512, 1024, 2048):
        with_groups_of(tmp_path, size)
    records = run(tmp_path, *problem, env=gpu("nvidia")).records
    assert statuses(records) == {"512": "ok", "1024": "unsupported", "2048": "unsupported"}
    assert "CL_OUT_OF_RESOURCES" in by_design(records)["1024"]["message"]
    assert "limit of 1024" in by_design(records)["2048"]["message"]


def test_an_amd_card_has_its_own_name_and_its_true_limit(tmp_path, gpu, problem):
    device = json.loads(call("clsweep-host", "devices", "--format=json", env=gpu("amd")).stdout)
    assert (device["name"], device["max_group_size"]) == ("Radeon RX 7900 XT (gfx1100)", 1024)
    with_groups_of(tmp_path, 1024)
    assert statuses(run(tmp_path, *problem, "--device=7900", env=gpu("amd")).records) == {
        "1024": "ok"
    }


@pytest.mark.parametrize("vendor", ["amd", "nvidia"])
def test_jobs_that_each_see_one_card_share_a_lock_only_for_the_same(tmp_path, gpu, problem, vendor):
    row_design(tmp_path, "only")
    locks = tmp_path / "locks"
    counts = []
    for bus in ("3", "3", "4"):
        card = {"CLSWEEP_DOUBLE_BUS": bus, "CLSWEEP_LOCK_DIR": str(locks)}
        run(tmp_path, *problem, "--force", env=gpu(vendor) | card)
        counts.append(sum("cpu" not in lock.name for lock in locks.glob("*.lock")))
    assert counts == [1, 1, 2]


@pytest.mark.parametrize("vendor", ["amd", "nvidia"])
def test_missing_matrix_units_are_unsupported(tmp_path, gpu, problem, vendor):
    row_design(tmp_path, "needy", store="no compiler takes this", requires=["matrix_units"])
    (record,) = run(tmp_path, *problem, env=gpu(vendor)).records
    assert (record["status"], "form" in record) == ("unsupported", False)
    assert "matrix units" in record["message"]


@pytest.mark.parametrize(
    ("card", "macro", "form", "options"),
    [
        ("nvidia", "CLSWEEP_PTX", "ptx", "-DCLSWEEP_PTX=75"),
        ("amd", "CLSWEEP_AMDGCN", "amdgcn", "-DCLSWEEP_AMDGCN"),
        ("intel", "CLSWEEP_KHR_SUBGROUPS", "sub_group", "-DCLSWEEP_KHR_SUBGROUPS -cl-std=CL2.0"),
        (
            *("pvc", "CLSWEEP_KHR_SUBGROUPS", "sub_group"),
            "-DCLSWEEP_KHR_SUBGROUPS -cl-std=CL2.0 -DCLSWEEP_SUB_GROUPS_OF_16",
        ),
        ("wide", "CLSWEEP_KHR_SUBGROUPS", "sub_group", "-DCLSWEEP_KHR_SUBGROUPS -cl-std=CL3.0"),
        ("narrow", "CLSWEEP_KHR_SUBGROUPS", "local", ""),
        ("amd", "CLSWEEP_PTX", "local", ""),  # The kernel lacks the card's form.
    ],
)
def test_a_record_says_which_form_ran(tmp_path, gpu, problem, card, macro, form, options):
    right_only_in_that_form = f"\n#if {'' if options else '!'}defined({macro})\n{STORE}\n#endif\n"
    forms = ["ptx" if form == "local" else form]
    row_design(tmp_path, "warped", store=right_only_in_that_form, requires=["warps"], forms=forms)
    (record,) = run(tmp_path, *problem, env=gpu(card)).records
    assert (record["status"], record["build_options"]) == ("ok", options)
    assert results(tmp_path)[0]["form"] == form


def test_an_exclusive_card_gets_all_builds_from_one_job(tmp_path, gpu, problem):
    for name in "abcde":
        row_design(tmp_path, name)
    done = run(tmp_path, *problem, "--jobs=4", env=gpu("nvidia", exclusive=tmp_path / "lock"))
    assert statuses(done.records) == dict.fromkeys("abcde", "ok")


def test_a_card_that_another_process_has_leaves_nothing_on_record(tmp_path, gpu, problem):
    row_design(tmp_path, "built")
    card = gpu("nvidia", exclusive=tmp_path / "lock")
    call("clsweep-host", "compile", tmp_path, env=card)
    with (tmp_path / "lock").open("w") as context:
        fcntl.flock(context, fcntl.LOCK_EX)
        for _ in ("when a design is to run", "when one is to be built"):
            done = run(tmp_path, *problem, env=card, status=2)
            assert "cannot open Tesla T4: clCreateContext: CL_INVALID_DEVICE" in done.stderr
            row_design(tmp_path, "new")
    assert statuses(run(tmp_path, *problem, env=card).records) == {"built": "ok", "new": "ok"}


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"requires": ["warp"]}, "expected warps, matrix_units or an extension"),
        ({"max_registers": 1.5}, "expected 0 to 255"),
    ],
)
def test_a_bad_requirement_is_refused(tmp_path, problem, fields, cause):
    row_design(tmp_path, "bad", **fields)
    assert cause in run(tmp_path, *problem, status=2).stderr


def test_every_sample_waits_behind_the_gate(tmp_path, gpu, problem):
    row_design(tmp_path, "only")
    (record,) = run(tmp_path, *problem, samples=6, env=gpu("nvidia")).records
    launches = " ".join(gpu.logged("launch"))
    assert launches.count("spin spmv") >= 7  # With the one that warms up.
    assert launches.endswith("spin spmv spmv spmv")  # Two are for the host's clock.
    assert record["samples"] == 6 and record["wall_ms"] > 0


@pytest.mark.parametrize(("card", "order"), [("nvidia", "spin queue spmv"), ("amd", "spin spmv")])
def test_only_rocm_gets_no_flush_between_the_gate_and_a_sample(tmp_path, gpu, problem, card, order):
    row_design(tmp_path, "only")
    run(tmp_path, *problem, env=gpu(card))
    assert order in " ".join(gpu.logged("launch", "flush"))


def test_a_driver_that_lets_the_device_fall_idle_is_named_once(tmp_path, gpu, problem):
    for name in "ab":
        row_design(tmp_path, name)
    done = run(tmp_path, *problem, env=gpu("narrow", pause_us=2000))
    assert done.stderr.count("left the device idle") == 1
    assert all(record["gate_gap_ms"] >= 2 for record in done.records)


def test_a_bundled_suite_runs_what_suits_the_card_that_it_finds(tmp_path, gpu):
    write_matrix(tmp_path / "a.mtx")
    (tmp_path / "s.toml").write_text(
        'space = "single"\ntarget = "gpu"\nsamples = 1\nfinalists = 0\nprofile = "h100"\n'
        '[[study]]\noperation = "spmv"\nvariants = ["flagged", "adaptive"]\ninputs = ["a.mtx"]\n'
    )
    call("clsweep", "suite", "s.toml", "--bundle", "trip.tgz", cwd=tmp_path)
    shutil.unpack_archive(tmp_path / "trip.tgz", tmp_path)
    ran = {}
    for card, wave in (("nvidia", None), ("amd", 64), ("intel", 32), ("narrow", None)):
        call(tmp_path / "trip/run.sh", env=gpu.interpreted(card, wave))
        rows = results(tmp_path / "trip/results")
        ran[card] = {row["design"] for row in rows if row["status"] == "ok"}
        shutil.rmtree(tmp_path / "trip/results")
    assert [name.split("-")[0] for name in ran["narrow"]] == ["adaptive"]
    assert len(ran["nvidia"]) == len(ran["amd"]) == len(ran["intel"]) == 2
    assert ran["nvidia"] & ran["intel"] == ran["narrow"]


def test_operands_cross_the_bus_once(tmp_path, gpu, problem):
    for name in "abc":
        row_design(tmp_path, name)
    records = run(tmp_path, *problem, env=gpu("nvidia")).records
    assert set(statuses(records).values()) == {"ok"}
    # Aj once, and Ax in each of the three value sets.
    assert gpu.logged("upload").count(str(4 * records[0]["nnz"])) == 4


def test_a_final_has_the_margin_that_was_measured(tmp_path, gpu, problem):
    for name in "ab":
        row_design(tmp_path, name)
    run(tmp_path, *problem[:-1], "--sample-time=0.01", env=gpu("nvidia"))
    (final,) = tmp_path.glob("finals/*.json")
    assert 0.01 <= json.loads(final.read_text())["tie_margin"] <= 0.05
