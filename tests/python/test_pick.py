# SPDX-License-Identifier: BSD-3-Clause
"""`clsweep pick`, on sweeps whose times are set by hand so that the right design is known."""

import json
import shutil

import numpy as np
import pytest
import scipy.sparse

import clsweep
from clsweep.analysis.likeness import Neighbours
from sweeping import call, write_record

SPACE = ["--space=quick", "--variant=csr", "--knob=BLOCKDIM=64", "--knob=VECT_WIDTH=1"]
FOR_BANDS, FOR_GRAPHS = "csr-f32-b64-c1-u1-v1", "csr-f32-b64-c1-u2-v1"


def matrix_of(kind, rows):
    if kind == "band":
        return scipy.sparse.diags_array([1.0] * 5, offsets=range(-2, 3), shape=(rows, rows)).tocsr()
    return scipy.sparse.random_array((rows, rows), density=5 / rows, format="csr", rng=rows)


def saved(folder, kind, rows):
    folder.mkdir(exist_ok=True)
    scipy.sparse.save_npz(folder / f"{kind}{rows}.npz", matrix_of(kind, rows))
    return folder / f"{kind}{rows}.npz"


@pytest.fixture(scope="module")
def swept(tmp_path_factory):
    folder = tmp_path_factory.mktemp("swept")
    for kind in ("band", "graph"):
        for rows in (300, 500, 900):
            saved(folder / "matrices", kind, rows)
    flags = ["--input", folder / "matrices", "--samples=3", "--finalists=0"]
    call("clsweep", "sweep", "spmv", *SPACE, *flags, "--out", folder / "out")
    for file in (folder / "out/records").rglob("*.json"):
        record = json.loads(file.read_text())
        del record["checksum"]
        time = 1.0 if (record["design"] == FOR_BANDS) == ("band" in record["input"]) else 2.0
        times = dict.fromkeys(["time_ms", "min_ms", "ci_low_ms", "ci_high_ms", "wall_ms"], time)
        write_record(file, record | times | {"samples_ms": [time] * 3})
    return folder / "out"


def pick(swept, *flags, **options):
    return call("clsweep", "pick", "spmv", "--from", swept, *flags, **options)


@pytest.mark.parametrize(("kind", "design"), [("band", FOR_BANDS), ("graph", FOR_GRAPHS)])
def test_a_new_matrix_gets_the_design_of_those_like_it(swept, tmp_path, kind, design):
    done = pick(swept, "--input", saved(tmp_path, kind, 600))
    assert done.stdout == f"{swept / 'designs' / design}\n"
    assert f"the nearest is {kind}500.npz" in done.stderr
    assert "picks had 100%" in done.stderr and "single design has 71%" in done.stderr
    assert "guess" not in done.stderr
    matrix = matrix_of(kind, 600).astype("f4")
    operator = clsweep.aslinearoperator(matrix, swept)
    assert operator.design == design
    np.testing.assert_allclose(operator @ np.ones(600, "f4"), matrix.sum(axis=1), rtol=1e-6)


def test_it_says_when_it_knows_and_when_it_guesses(swept, tmp_path):
    def answer(rows):
        return json.loads(
            pick(swept, "--input", saved(tmp_path, "band", rows), "--format=json").stdout
        )

    known, far = answer(500), answer(200_000)
    assert (known["was_swept"], known["is_unlike"], known["design"]) == (True, False, FOR_BANDS)
    assert (far["was_swept"], far["is_unlike"]) == (False, True)


def test_timing_the_likeliest_leaves_the_sweep_as_it_was(swept):
    before = (swept / "results.csv").read_bytes()
    answer = json.loads(pick(swept, "--size=m=999", "--time=5", "--format=json").stdout)
    assert answer["times_ms"].keys() == {FOR_BANDS, FOR_GRAPHS}
    assert answer["design"] == min(answer["times_ms"], key=answer["times_ms"].get)
    assert (swept / "results.csv").read_bytes() == before


def test_a_design_that_was_edited_since_is_not_named(swept, tmp_path):
    copy = shutil.copytree(swept, tmp_path / "copy")
    with (copy / "designs" / FOR_BANDS / "kernel.cl").open("a") as file:
        file.write("// An edit.\n")
    assert pick(copy, "--input", saved(tmp_path, "band", 600)).stdout.endswith(f"{FOR_GRAPHS}\n")
    shutil.rmtree(copy / "designs" / FOR_BANDS)
    assert "had 50%" in pick(copy, "--input", saved(tmp_path, "band", 500)).stderr


def test_an_edited_table_does_not_change_the_pick(tmp_path):
    flags = ["--input", saved(tmp_path, "band", 300), "--input", saved(tmp_path, "graph", 400)]
    call(
        "clsweep", "sweep", "spmv", *SPACE, *flags, "--samples=3", "--out", out := tmp_path / "out"
    )
    new = ["--input", saved(tmp_path, "graph", 600), "--format=json"]
    before = pick(out, *new).stdout
    (out / "results.csv").write_text("design\nedited\n")
    assert pick(out, *new).stdout == before


def test_a_problem_in_two_sweeps_counts_once(swept, tmp_path):
    new = ["--input", saved(tmp_path, "band", 600), "--format=json"]
    assert pick(swept, "--from", swept, *new).stdout == pick(swept, *new).stdout


def test_two_versions_of_a_design_are_not_timed_together(swept, tmp_path):
    call("clsweep", "generate", "spmv", *SPACE, "--out", tmp_path)
    with (tmp_path / "designs" / FOR_BANDS / "kernel.cl").open("a") as file:
        file.write("// An edit.\n")
    call("clsweep", "run", tmp_path, "--size=m=50", "--samples=3", "--finalists=0")
    done = pick(swept, "--from", tmp_path, "--size=m=99", "--time=3", "--format=json")
    assert json.loads(done.stdout)["times_ms"].keys() == {FOR_BANDS, FOR_GRAPHS}


def test_refusals(swept):
    assert "expected one of spmv in f64 on" in pick(swept, "--precision=f64", status=2).stderr
    assert "found 2 problems, expected one" in pick(swept, "--size=m=5,6", status=2).stderr


def test_the_likeliest_cover_each_others_weakness():
    shares = np.array([[1, 0.99, 0.5], [1, 0.99, 0.5], [0.6, 0.6, 1]])
    forecast = Neighbours([{"size": 1}, {"size": 3}, {"size": 4}], shares).forecast({"size": 2})
    assert [design for design, _ in forecast.ranking] == [0, 2, 1]


def test_an_operation_without_a_precision_is_picked_too(tmp_path):
    flags = ["--space=quick", "--variant=pairs", "--size=n=9", "--samples=2"]
    call("clsweep", "sweep", "histogram", *flags, "--out", tmp_path)
    assert "pairs" in call("clsweep", "pick", "histogram", "--size=n=99", "--from", tmp_path).stdout
