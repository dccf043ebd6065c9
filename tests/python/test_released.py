# SPDX-License-Identifier: BSD-3-Clause
"""What earlier releases stored still opens. tests/released has a folder as each one wrote it."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
import scipy.io

import clsweep
from sweeping import call, results

RELEASED = Path(__file__).parents[1] / "released"
SPACE = ["spmv", "--target=cpu", "--space=quick", "--variant=csr,sell", "--knob=BLOCKDIM=4"]
KNOBS = ["--knob=UNROLL_F=2", "--knob=VECT_WIDTH=4", "--knob=SIGMA=8"]


@pytest.fixture(params=sorted(folder.name for folder in RELEASED.glob("[0-9]*")))
def stored(request, tmp_path):
    return shutil.copytree(RELEASED / request.param, tmp_path / "stored")


def test_its_rows_keep_every_cell(stored):
    before = results(stored)
    call("clsweep", "report", stored)
    call("clsweep-host", "merge", "--out", stored)
    for old, new in zip(before, results(stored), strict=True):
        assert old.items() <= new.items() and new["rank"]
    assert [len(record["samples_ms"]) for record in clsweep.load(stored).records] == [6, 6]
    for command in (
        ["export", "--best"],
        ["export", "--format=t4"],
        ["compare", stored],
        ["status"],
    ):
        call("clsweep", *command, stored)


def test_its_designs_run_on_its_case_under_the_same_hashes(stored):
    old = {record["design"]: record for record in clsweep.load(stored).records}
    for problem in (["--case", stored / "case"], ["--size=m=8,nnz=20"]):
        done = call("clsweep-host", "run", stored, *problem, "--samples=1", "--format=json")
        for record in map(json.loads, done.stdout.splitlines()):
            for key in ("status", "design_hash", "case_hash"):
                assert record[key] == old[record["design"]][key]


def test_generating_again_takes_no_design_for_edited(stored):
    assert "edited" not in call("clsweep", "generate", *SPACE, *KNOBS, "--out", stored).stderr


SWEEPS = ["sweep", "own-sweep", "simulated", "cluster", "intel-fpga", "amd-fpga"]
FOLDERS = [
    *(("commit-4737c8a", name) for name in SWEEPS),
    *(("commit-1a39eda", name) for name in [*SWEEPS, "tuned", "merged", "suite"]),
]


@pytest.fixture(params=["commit-4737c8a", "commit-1a39eda"])
def study(request, tmp_path, monkeypatch):
    """A folder of every kind that the release wrote, with the files that they were made from."""
    monkeypatch.chdir(shutil.copytree(RELEASED / request.param, tmp_path / "study"))


@pytest.mark.parametrize(("study", "name"), FOLDERS, indirect=["study"])
def test_every_row_time_and_rank_is_intact(study, name):
    before = results(Path(name))
    Path(name, "results.csv").unlink()
    parts = sorted(Path(name).glob("parts/*"))
    call("clsweep-host", "merge", *parts, "--out", name)
    for old, new in zip(before, results(Path(name)), strict=True):
        assert old.items() <= new.items()
    assert len(clsweep.load(name).records) == len(before) >= 2
    call("clsweep", "status", name)


@pytest.mark.parametrize("study", ["commit-1a39eda"], indirect=True)
def test_a_merge_keeps_every_key_of_its_records(study):
    call("clsweep-host", "merge", "sweep", "own-sweep", "--out=all")
    anew = {row["key"]: row for row in clsweep.load("all").records}
    for file in [*Path().glob("*sweep/records/*.json")]:
        old = json.loads(file.read_text())
        changed = {key for key in old if anew[old["key"]].get(key) != old[key]}
        assert changed <= {"checksum", "schema", "input"}


@pytest.mark.parametrize("study", ["commit-1a39eda"], indirect=True)
def test_its_exports_run_in_the_library(study):
    matrix, x = scipy.io.mmread("b.mtx").astype("float32"), np.arange(20, dtype="float32")
    for folder in Path("sweep/best").iterdir():
        product = clsweep.Kernel(folder, A=matrix)(x=x[: matrix.shape[1]])
        np.testing.assert_allclose(product, matrix @ x[: matrix.shape[1]], rtol=1e-5, atol=1e-5)
    assert clsweep.Kernel("own-sweep/best")(x=x) == x.sum()


def test_its_records_are_reused(study):
    """They are Oclgrind's, which is the same device on every machine."""
    before = results(Path("simulated"))
    command = [
        "clsweep-host",
        "run",
        "simulated",
        "--input=a.mtx",
        "--samples=2",
        "--out=simulated",
    ]
    assert "2 results were already on record" in call("oclgrind", *command).stderr
    assert [row["time_ms"] for row in results(Path("simulated"))] == [
        row["time_ms"] for row in before
    ]


def test_the_designs_of_a_users_operation_still_compete(study):
    memory = json.loads(Path("own-sweep/sweep.json").read_text())
    Path("own-sweep/sweep.json").write_text(json.dumps(memory | {"operation": f"{Path.cwd()}/own"}))
    before = {row["design"] for row in results(Path("own-sweep"))}
    call("clsweep", "export", "own-sweep", "--best")
    call("clsweep", "run", "own-sweep", "--size=n=20", "--samples=1", "--finalists=0")
    assert {row["design"] for row in results(Path("own-sweep"))} == before


def test_its_jobs_count_as_done(study):
    (work,) = json.loads(call("clsweep", "status", "cluster", "--format=json").stdout)["cluster"]
    assert (work["done"], work["missing"]) == (2, 0)


def test_its_replay_goes_on(study):
    before = results(Path("replay"))
    call(
        "clsweep",
        "tune",
        "--replay=space.csv",
        "--budget=10",
        "--minimize=time,logic",
        "--out=replay",
    )
    after = results(Path("replay"))
    assert (after[:8], len(after)) == (before, 10)


def test_a_users_operation_gives_the_same_designs_and_case(study):
    before = {r["design"]: r for r in clsweep.load("own-sweep").records}
    flags = ["--space=quick", "--knob=BLOCKDIM=1", "--size=n=20", "--samples=1", "--format=json"]
    lines = call("clsweep", "sweep", "own", *flags, "--out=anew").stdout.splitlines()
    assert len(lines) == len(before)
    for record in map(json.loads, lines):
        for key in ("status", "input"):
            assert record[key] == before[record["design"]][key]
