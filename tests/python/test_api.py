# SPDX-License-Identifier: BSD-3-Clause
"""The Python API, the finals, and the live search."""

import json
import math
from pathlib import Path

import pytest

import clsweep
from clsweep import Measure, Problem, Space, Synthesis, Tuning
from sweeping import STORE, call, results, row_design, write_matrix

SMALL = Problem(size={"m": 100})
QUICKLY = Measure(samples=2, sample_time=0.01)
CSR = Space("full", ["csr"], {"BLOCKDIM": [4, 16], "COMP_U": [1], "UNROLL_F": [1, 2, 4]})


def test_results_come_as_records_and_as_a_frame(tmp_path, capfd):
    inputs = [write_matrix(tmp_path / f"{name}.mtx", seed=ord(name)) for name in "ab"]
    space = Space("quick", "csr", {"BLOCKDIM": [4], "UNROLL_F": [1]})
    found = clsweep.sweep("spmv", tmp_path, space=space, problem=Problem(inputs), measure=QUICKLY)
    assert capfd.readouterr().out == ""
    assert [len(record["samples_ms"]) for record in found.records] == [2] * 4
    assert [winner["input"] for winner in found.winners()] == ["a.mtx", "b.mtx"]
    assert found.best(input="b.mtx")["rank"] == 1
    with pytest.raises(clsweep.RefusalError, match="found 2 winners"):
        found.best()
    assert {r["input"] for r in found.front(["time", "layout_ms"])} == {"a.mtx", "b.mtx"}
    frame = found.to_pandas()
    assert list(frame.columns) == list(results(tmp_path)[0])
    assert frame.groupby("input")["rank"].sum().tolist() == [3, 3]
    assert clsweep.load(tmp_path).records == found.records

    later = clsweep.run(tmp_path, problem=SMALL, measure=QUICKLY)
    assert {record["input"] for record in later.records} == {"generated m=100"}
    verdict = call("clsweep", "run", tmp_path, "--input", inputs[0], "--input", inputs[1]).stderr
    assert "Best single design for the 2 inputs: csr-f32" in verdict


def test_bad_arguments_raise_what_the_command_would_print(tmp_path):
    for space, cause in (
        (Space(precisions="f16"), "f32, f64"),
        (Space(target="fpga"), "amd-fpga"),
        (Space(knobs={"VECT_WIDTH": "16"}), "found '16', expected a list"),
    ):
        with pytest.raises(clsweep.RefusalError, match=cause):
            clsweep.sweep("spmv", tmp_path, space=space)


def test_a_final_is_stored_and_held_again_only_for_new_contestants(tmp_path):
    for name in ("a", "b"):
        row_design(tmp_path, name)
    row_design(tmp_path, "wrong", store=f"{STORE} y[0] = 7;")
    command = ["clsweep", "run", tmp_path, "--size=m=100", "--samples=6", "--sample-time=0.01"]
    assert "finalist" in call(*command, status=1).stderr
    rows = results(tmp_path)
    (winner,) = (row for row in rows if row["rank"] == "1")
    assert winner["tied"] == "true" and float(winner["final_low_ms"]) <= float(winner["final_ms"])
    assert sorted(row["rank"] for row in rows) == ["", "1", "2"]
    (final,) = (json.loads(file.read_text()) for file in tmp_path.glob("finals/*"))
    assert winner["design"] in final["designs"] and len(final["control_ms"]) >= 2

    assert "finalist" not in call(*command, status=1).stderr
    assert results(tmp_path) == rows
    row_design(tmp_path, "c")
    assert "finalist" in call(*command, status=1).stderr


def visits(out):
    records = (json.loads(file.read_text()) for file in out.glob("records/*.json"))
    return [
        record["design"] for record in sorted(records, key=lambda record: record["measured_at"])
    ]


def test_a_search_keeps_its_budget_and_resumes_without_measuring_twice(tmp_path):
    def tune(out, **tuning):
        return clsweep.tune(
            "spmv", out, Tuning(**tuning), space=CSR, problem=SMALL, measure=QUICKLY
        )

    assert len(tune(tmp_path, budget=9).records) == len(list(tmp_path.glob("designs/*"))) == 9
    first = visits(tmp_path)
    found = tune(tmp_path, budget=14)
    assert (
        visits(tmp_path)[:9] == first and len(set(visits(tmp_path))) == len(visits(tmp_path)) == 14
    )
    assert found.best()["final_ms"] > 0

    orders = []
    for index, seed in enumerate((5, 5, 6)):
        tune(tmp_path / str(index), budget=4, strategy="random", seed=seed)
        orders.append(visits(tmp_path / str(index)))
    assert orders[0] == orders[1] != orders[2]
    for visited in (2, 4):
        assert len(tune(tmp_path / "timed", time_budget=1e-3, batch=2).records) == visited


def test_a_search_of_areas_synthesizes_in_batches(tmp_path, vendor_tools):
    space = Space("spector", ["csr"], {"BLOCKDIM": [4]}, target="intel-fpga")
    tuning = Tuning(budget=8, minimize=["time", "logic", "DSPs"])
    measure = Measure(device="cpu", samples=2, finalists=0, jobs=2)
    options = {"space": space, "problem": SMALL, "measure": measure}
    found = clsweep.tune("spmv", tmp_path, tuning, synthesis=Synthesis("estimate"), **options)
    assert len(found.records) == 8
    assert all(r["COMP_U"] * r["UNROLL_F"] * r["VECT_WIDTH"] <= 64 for r in found.records)
    front = found.front(["time_ms", "logic", "dsp"])
    assert min(r["logic"] for r in front) == min(r.get("logic", math.inf) for r in found.records)


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("spmv", "no budget"),
        ("--budget=2", "either OP or --replay"),
        ("spmv --budget=2 --minimize=logic", "needs --stage"),
        ("spmv --budget=2 --minimize=tmie", "did you mean time?"),
        ("spmv --budget=2 --precision=f32,f64", "one precision"),
        ("spmv --time-budget=nan", "expected more than 0"),
        (f"spmv --budget=2 --variant=csr --input={Path(__file__)}", "test_api.py"),
    ],
)
def test_a_search_that_cannot_work_is_refused(tmp_path, flags, cause):
    assert cause in call("clsweep", "tune", *flags.split(), "--out", tmp_path, status=2).stderr
