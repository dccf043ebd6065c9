# SPDX-License-Identifier: BSD-3-Clause
"""Measured ceilings, their cache, and the current PoCL."""

import json
import os

import pytest

from clsweep.support.resources import built_in_operations
from sweeping import call, measure_ceilings, results, row_design, run, write_matrix, write_record


@pytest.fixture
def cache(tmp_path, monkeypatch):
    """Returns the file of the device's ceilings, just measured."""
    monkeypatch.setenv("CLSWEEP_CACHE_DIR", str(tmp_path / "cache"))
    return measure_ceilings(tmp_path / "cache")


def sol(precision):
    done = call("clsweep-host", "sol", "gemm", f"--precision={precision}")
    done.answer = json.loads(done.stdout)
    return done


def lower(file, **fields):
    """As if the machine had been very busy."""
    stored = json.loads(file.read_text())
    del stored["checksum"]
    write_record(file, stored | {"peak_gbps": 0.001, "levels": [], "busy": False} | fields)


def test_one_measurement_serves_both_precisions(cache):
    single, double = sol("f32"), sol("f64")
    assert "measuring" not in single.stderr + double.stderr
    assert single.answer["peak_gbps"] == double.answer["peak_gbps"]


def test_ceilings_from_a_busy_machine_judge_no_row(cache, tmp_path):
    lower(cache, busy=True, unsteady=True)
    row_design(tmp_path, "mine")
    assert "no limits are shown" in run(tmp_path, "--size=m=30").stderr
    (row,) = results(tmp_path)
    assert (row["status"], row["limit_percent"], row["sol_percent"]) == ("ok", "", "")


def test_an_unsteady_measurement_is_repeated_later(cache):
    lower(cache, unsteady=True)
    assert sol("f32").answer["peak_gbps"] == 0.001
    os.utime(cache, (0, 0))
    assert sol("f32").answer["peak_gbps"] > 0.001


def test_what_other_probes_found_is_measured_again(cache):
    lower(cache, probe_version=1)
    sol("f32")
    assert json.loads(cache.read_text())["peak_gbps"] > 0.001


def test_a_row_that_beats_its_limit_has_the_ceilings_measured_again(cache, tmp_path):
    lower(cache, unsteady=False)
    row_design(tmp_path, "mine")
    done = run(tmp_path, "--input", write_matrix(tmp_path / "a.mtx", 300, 300))
    assert "measured again" in done.stderr
    (row,) = results(tmp_path)
    assert float(row["peak_gbps"]) == pytest.approx(json.loads(cache.read_text())["peak_gbps"])
    assert float(row["peak_gbps"]) > 0.001


@pytest.mark.slow
def test_every_operation_verifies_on_the_current_pocl(tmp_path, current_pocl):
    call("clsweep", "suite", "smoke", "--samples=2", "--out", tmp_path, patience_s=900)
    rows = results(tmp_path)
    assert {row["driver"][:3] for row in rows} == {"7.1"}
    assert {row["status"] for row in rows} == {"ok"}
    assert {row["operation"] for row in rows} == set(built_in_operations())


def test_a_limit_counts_only_the_elements_of_x_that_are_read(tmp_path):
    row_design(tmp_path, "mine")
    (record,) = run(tmp_path, "--size=m=1,k=1000000,nnz=10").records
    assert record["moved_bytes"] == 4 * (2 + 10 + 10 + 10 + 2)  # Ap, Aj, Ax, x, and y twice.
