# SPDX-License-Identifier: BSD-3-Clause
"""Suites: several operations and devices in one results.csv."""

import dataclasses
import os
import shutil
from pathlib import Path

import pytest

import clsweep
from clsweep.running.plan import Plan
from clsweep.running.suite.file import read_suite
from clsweep.spec.operation import load_operation
from clsweep.support.resources import built_in_operations
from sweeping import call, results, write_matrix

EXAMPLES = Path(__file__).parents[2] / "examples"
SUITE = f"""
space = "quick"
samples = 2
finalists = 0
matrices.grid = "--kind stencil2d -n 5"

[[study]]
operation = "spmv"
variants = ["csr"]
inputs = ["grid", "data/a.mtx"]
knobs = {{ BLOCKDIM = [4], UNROLL_F = [1], VECT_WIDTH = [4] }}
precisions = ["f32", "f64"]

[[study]]
operation = "{EXAMPLES / "reduction"}"
sizes = [{{ n = 5 }}, {{ n = 50 }}]
knobs = {{ BLOCKDIM = [4], VECT_WIDTH = [4] }}
samples = 3
"""


@pytest.fixture
def suite(tmp_path):
    write_matrix(tmp_path / "data/a.mtx")
    (tmp_path / "suite.toml").write_text(SUITE)
    return tmp_path / "suite.toml"


def test_a_suite_gives_one_table_and_one_report_and_resumes(tmp_path, suite):
    out = tmp_path / "out"
    said = call("clsweep", "suite", suite, "--out", out).stderr
    assert "is expected to take about" in said and "seconds left" in said
    rows = results(out)
    assert sorted((r["operation"], r["input"], r["precision"], r["samples"]) for r in rows) == [
        ("reduction", "generated n=5", "f32", "3"),
        ("reduction", "generated n=50", "f32", "3"),
        *(("spmv", name, kind, "2") for name in ("a.mtx", "grid.npz") for kind in ("f32", "f64")),
    ]
    assert all(name in (out / "report.html").read_text() for name in ("reduction", "spmv"))
    assert "[run " not in call("clsweep", "suite", suite, "--out", out).stderr
    assert results(out) == rows
    call("clsweep", "export", out, "--best")
    assert len(list(out.glob("best/*/kernel.cl"))) == 6


def test_the_suites_precisions_leave_an_operation_without_reals_alone(tmp_path):
    study = 'operation = "histogram"\nvariants = ["pairs"]\nsizes = [{ n = 9 }]'
    top = 'space = "quick"\nsamples = 1\nprecisions = ["f32", "f64"]'
    (tmp_path / "suite.toml").write_text(f"{top}\n[[study]]\n{study}\n")
    call("clsweep", "suite", tmp_path / "suite.toml", "--out", tmp_path / "out")
    assert [(row["status"], row["precision"]) for row in results(tmp_path / "out")] == [("ok", "")]


@pytest.mark.slow
def test_accelerators_work_side_by_side_and_the_cpu_alone(tmp_path, suite, emulator, monkeypatch):
    """The emulator stands for a board, and Oclgrind for a GPU."""
    drivers = shutil.copytree(os.environ["OCL_ICD_VENDORS"], tmp_path / "drivers")
    (drivers / "oclgrind.icd").write_text(
        str(next(Path("/usr/lib").rglob("liboclgrind-rt-icd.so")))
    )
    monkeypatch.setenv("OCL_ICD_VENDORS", str(drivers))
    devices = [f"--device={name}" for name in ("portable", "oclgrind", "emulation")]
    lines = call("clsweep", "suite", suite, *devices, "--out", tmp_path / "out").stderr.splitlines()
    starts = [line.split("]")[0] for line in lines if line.startswith("[suite")]
    assert starts[:2] == ["[suite 1/3"] * 2
    records = sorted(clsweep.load(tmp_path / "out").records, key=lambda each: each["measured_at"])
    assert [bool(record.get("emulated")) for record in records] == [True] * 16 + [False] * 6


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("samples = 3", "sample = 3", "did you mean samples? (at line 18)"),
        ('"spmv"', '"smpv"', "did you mean spmv? (at line 8)"),
        ('["grid",', '["gird",', "did you mean grid? (at line 10)"),
        ('"f64"', '"f16"', "expected one of f32, f64"),
        ("stencil2d", "stencil4d", "matrices.grid"),
        ("n = 50", "m = 50", "found the size 'm'"),
        ("samples = 3", "samples = 0", "an integer >= 1 (at line 18)"),
        ('["csr"]', '["csr"]\nsizes = [{ mm = 3 }]', "study[0]"),
        ('"data/a.mtx"]', '"data/a.mtx"]\nsizes = [{ m = [] }]', "expected whole numbers"),
        ("samples = 2", "samples = true", "expected an integer"),
    ],
)
def test_a_mistake_shows_before_anything_runs(tmp_path, suite, old, new, cause):
    suite.write_text(SUITE.replace(old, new))
    assert cause in call("clsweep", "suite", suite, "--out", tmp_path / "out", status=2).stderr
    assert not list(tmp_path.rglob("records"))


@pytest.mark.parametrize("name", ["smoke", "standard"])
def test_the_built_in_suites_have_every_operation(name):
    assert {study.operation for study in read_suite(name).studies} == set(built_in_operations())


def test_every_study_of_the_gpu_suite_has_designs_in_each_precision(tmp_path):
    """Running it takes a GPU, so this stops at the spaces."""
    studies = read_suite("gpu").studies
    assert [study.operation for study in sorted(studies, key=lambda s: s.operation)] == [
        *built_in_operations()
    ]
    for study in studies:
        precisions = load_operation(study.operation).precisions or ("none",)
        space = dataclasses.replace(study.space, target="gpu", precisions=precisions)
        points = Plan(study.operation, tmp_path, space, study.problems[0], None).points()
        assert {point.precision for point in points} == set(precisions)
        assert {point.variant.name for point in points} == set(space.variants)
