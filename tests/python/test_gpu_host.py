# SPDX-License-Identifier: BSD-3-Clause
"""What the host does differently on a GPU, with PoCL answering as the vendors' drivers do."""

import json

import pytest

from sweeping import (
    STORE,
    build_double,
    by_design,
    call,
    launch,
    results,
    row_design,
    run,
    statuses,
    write_matrix,
)

NO_PROBES = "--profile-json=" + json.dumps(
    {
        "schema": 1,
        "name": "any",
        "memory": dict.fromkeys(["clock_ghz", "pump_rate", "bus_bits"], 1),
        "compute": dict.fromkeys(["units", "cores_per_unit", "clock_ghz"], 1)
        | {"flops_per_cycle": {"f32": 1, "f64": 1}},
    }
)


@pytest.fixture(scope="module")
def driver_library(tmp_path_factory):
    return build_double("gpu_driver", tmp_path_factory.mktemp("driver"))


@pytest.fixture
def gpu(driver_library, tmp_path):
    def settings(vendor):
        log = str(tmp_path / "driver.log")
        return {
            "LD_PRELOAD": str(driver_library),
            "CLSWEEP_DOUBLE_GPU": vendor,
            "CLSWEEP_DRIVER_LOG": log,
        }

    return settings


@pytest.fixture
def problem(tmp_path):
    return ["--input", write_matrix(tmp_path / "a.mtx"), NO_PROBES, "--finalists=0"]


def logged(tmp_path, kind):
    lines = (tmp_path / "driver.log").read_text().splitlines()
    return [line.split()[1] for line in lines if line.startswith(kind)]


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


def test_a_folder_keeps_the_name_under_which_it_knows_a_card(tmp_path, gpu, problem):
    row_design(tmp_path, "old")
    # Without the product's name, the record is the one that earlier releases made.
    (old,) = run(tmp_path, *problem, env=gpu("amd") | {"CLSWEEP_DOUBLE_UNLISTED": "1"}).records
    row_design(tmp_path, "new")
    again = by_design(run(tmp_path, *problem, env=gpu("amd")).records)["old"]
    assert again["measured_at"] == old["measured_at"]
    ranks = sorted((row["device"], row["rank"]) for row in results(tmp_path))
    assert ranks == [("gfx1100", "1"), ("gfx1100", "2")]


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
    ("vendor", "form", "options"), [("amd", "local", ""), ("nvidia", "ptx", "-DCLSWEEP_PTX=75")]
)
def test_a_record_says_which_form_ran(tmp_path, gpu, problem, vendor, form, options):
    right_only_in_that_form = (
        f"\n#if {'' if options else '!'}defined(CLSWEEP_PTX)\n{STORE}\n#endif\n"
    )
    row_design(tmp_path, "warped", store=right_only_in_that_form, requires=["warps"])
    (record,) = run(tmp_path, *problem, env=gpu(vendor)).records
    assert (record["status"], record["build_options"]) == ("ok", options)
    assert results(tmp_path)[0]["form"] == form


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"requires": ["warp"]}, "expected warps or matrix_units"),
        ({"max_registers": 1.5}, "expected 0 to 255"),
    ],
)
def test_a_bad_requirement_is_refused(tmp_path, problem, fields, cause):
    row_design(tmp_path, "bad", **fields)
    assert cause in run(tmp_path, *problem, status=2).stderr


def test_every_sample_waits_behind_the_gate(tmp_path, gpu, problem):
    row_design(tmp_path, "only")
    (record,) = run(tmp_path, *problem, samples=6, env=gpu("nvidia")).records
    launches = " ".join(logged(tmp_path, "launch"))
    assert launches.count("spin spmv") >= 7  # With the one that warms up.
    assert launches.endswith("spin spmv spmv spmv")  # Two are for the host's clock.
    assert record["samples"] == 6 and record["wall_ms"] > 0


def test_operands_cross_the_bus_once(tmp_path, gpu, problem):
    for name in "abc":
        row_design(tmp_path, name)
    records = run(tmp_path, *problem, env=gpu("nvidia")).records
    assert set(statuses(records).values()) == {"ok"}
    # Aj once, and Ax in each of the three value sets.
    assert logged(tmp_path, "upload").count(str(4 * records[0]["nnz"])) == 4


def test_a_final_has_the_margin_that_was_measured(tmp_path, gpu, problem):
    for name in "ab":
        row_design(tmp_path, name)
    run(tmp_path, *problem[:-1], "--sample-time=0.01", env=gpu("nvidia"))
    (final,) = tmp_path.glob("finals/*.json")
    assert 0.01 <= json.loads(final.read_text())["tie_margin"] <= 0.05
