# SPDX-License-Identifier: BSD-3-Clause
"""`clsweep compare`."""

import re
import shutil
import statistics

import numpy as np
import pytest

from clsweep.analysis.compare import Difference, compare
from clsweep.support.errors import RefusalError
from sweeping import STORE, by_design, call, parse_csv, row_design, run, write_matrix, write_record


def record(design, time_ms=1.0, noise=0.005, samples=30, seed=0, **more):
    fields = {"design": design, "operation": "spmv", "precision": "f32", "input": "m.mtx"}
    fields |= {"device": "cpu", "device_type": "gpu", "cache": "warm", "status": "ok"} | more
    if fields["status"] == "ok":
        times = time_ms * np.random.default_rng(seed).lognormal(0, noise, samples)
        times = list(np.round(times * 1024) / 1024)  # Python and the host print these alike.
        fields |= {"samples_ms": times, "time_ms": float(statistics.median(times))}
    return fields


def sweep(folder, *records):
    (folder / "records").mkdir(parents=True)
    for index, fields in enumerate(records):
        key = f"{index:032x}"
        stored = {
            "schema": 1,
            "device_index": 0,
            "case_hash": "c",
            "design_hash": "d",
            "launches": 1,
            "key": key,
            "attempt": 1,
        } | fields
        write_record(folder / "records" / f"{key}.1.json", stored | {"measured_at": key})
    call("clsweep-host", "merge", "--out", folder)
    return folder


@pytest.fixture
def folders(tmp_path):
    return lambda a, b: (sweep(tmp_path / "a", *a), sweep(tmp_path / "b", *b))


@pytest.mark.parametrize(
    ("before", "after", "verdict"),
    [
        ({}, {"time_ms": 1.2}, "slower"),
        ({}, {"time_ms": 0.8}, "faster"),
        ({}, {"time_ms": 1.01}, "same"),
        ({"device_type": "cpu"}, {"device_type": "cpu", "time_ms": 1.2}, "undecided"),
        ({"device_type": "cpu"}, {"device_type": "cpu", "time_ms": 2}, "slower"),
        ({}, {"time_ms": 1.05}, "undecided"),
        ({}, {"noise": 0.5}, "undecided"),
        ({}, {"time_ms": 9, "samples": 5}, "undecided"),
        ({"noise": 0}, {"noise": 0}, "same"),
        ({"time_ms": 0}, {}, "undecided"),
        ({}, {"time_ms": 900, "emulated": True}, "undecided"),
        ({}, {"status": "wrong"}, "broken"),
        ({"emulated": True}, {"status": "crash", "emulated": True}, "broken"),
        ({"status": "timeout"}, {}, "fixed"),
        ({}, {"status": "unsupported"}, "changed"),
        ({"status": "wrong"}, {"status": "wrong"}, "undecided"),
    ],
)
def test_verdicts(folders, before, after, verdict):
    (change,) = compare(*folders([record("x", **before)], [record("x", seed=1, **after)])).changes
    assert change.verdict == verdict


def test_the_interval_holds_the_true_ratio_and_repeats(folders):
    a = [record(f"d{n}", 1.0, noise=0.2, samples=20, seed=n) for n in range(100)]
    b = [record(f"d{n}", 1.3, noise=0.2, samples=20, seed=100 + n) for n in range(100)]
    b = [each | {"design_hash": "edited"} for each in b]  # Unchanged designs would count as noise.
    both = folders(a, b)
    intervals = [change.interval for change in compare(*both).changes]
    assert sum(low <= 1.3 <= high for low, high in intervals) >= 90
    assert statistics.median(high / low for low, high in intervals) < 1.5
    assert intervals == [change.interval for change in compare(*both).changes]


@pytest.mark.parametrize(
    ("in_a", "in_b", "expected"),
    [
        ("cpu/warm", "gpu/cold", ["cpu/warm gpu/cold"]),
        ("cpu/warm gpu/warm", "gpu/warm", ["cpu/warm -", "gpu/warm gpu/warm"]),
        ("cpu/warm gpu/warm", "new/warm", ["cpu/warm new/warm", "gpu/warm new/warm"]),
        ("cpu/warm cpu/cold", "gpu/cold gpu/warm", ["cpu/warm gpu/warm", "cpu/cold gpu/cold"]),
        ("cpu/warm gpu/warm", "cpu/cold", ["cpu/warm cpu/cold", "gpu/warm -"]),
    ],
)
def test_like_is_paired_with_like(folders, in_a, in_b, expected):
    def records(benches):
        split = (bench.split("/") for bench in benches.split())
        return [record("x", device=device, cache=cache) for device, cache in split]

    def bench(side):
        return "{device}/{cache}".format_map(side) if side else "-"

    changes = compare(*folders(records(in_a), records(in_b))).changes
    assert [f"{bench(change.a)} {bench(change.b)}" for change in changes] == expected


def test_differences_between_the_set_ups_are_named(folders):
    a = {"driver": "1", "version": "0.1", "kernel_hash": "k", "design_hash": "d", "case_hash": "c"}
    b = a | {"driver": "2", "environment": "POCL_AFFINITY=1", "case_hash": "other"}
    edited = b | {"kernel_hash": "edited", "design_hash": "edited"}
    both = folders([record("x", **a), record("y", **a)], [record("x", **b), record("y", **edited)])
    assert compare(*both).differences == [
        Difference("driver", "1", "2"),
        Difference("environment", "", "POCL_AFFINITY=1"),
        Difference("case content", "", "", ("m.mtx",)),
        Difference("kernel source", "", "", ("y",)),
    ]


def test_a_regression_fails_the_build_only_beyond_the_limit(folders):
    a = [record("slower"), record("noisy")]
    b = [record("slower", 1.2), record("noisy", 2, samples=3), record("new")]
    both = folders(a, b)
    failed = call("clsweep", "compare", *both, "--fail-on-regression", 10, status=1)
    rows = parse_csv(failed.stdout)
    assert [(row["design"], row["verdict"]) for row in rows] == [
        *(("slower", "slower"), ("noisy", "undecided"), ("new", "only_b"))
    ]
    assert float(rows[0]["ratio_low"]) < 1.2 < float(rows[0]["ratio_high"])
    assert failed.stderr.count("regression: ") == 1
    passed = call("clsweep", "compare", *both, "--fail-on-regression", 30)
    assert "too noisy to be sure: noisy" in passed.stderr


@pytest.mark.parametrize("now", [[], [record("y", status="unsupported")]])
def test_a_row_that_was_ok_and_is_no_longer_fails_the_gate(folders, now):
    both = folders([record("x"), record("y")], [record("x"), *now])
    done = call("clsweep", "compare", *both, "--fail-on-regression", 10, status=1)
    assert "regression: y" in done.stderr


def test_unchanged_designs_show_how_far_the_machine_moved(folders):
    def sweep_at(time_ms, edited):
        return [record(name, time_ms, design_hash=name) for name in "abcd"] + [
            record("edited", time_ms, design_hash=edited)
        ]

    changes = compare(*folders(sweep_at(1, "old"), sweep_at(1.5, "new"))).changes
    assert {change.verdict for change in changes} == {"undecided"}


def test_retiming_runs_both_sides_and_says_why_it_cannot(tmp_path):
    matrix = write_matrix(tmp_path / "m.mtx")
    a, b = tmp_path / "a", tmp_path / "b"
    for out in (a, b):
        row_design(out, "kept")
        row_design(out, "removed")
        run(out, "--input", matrix, samples=6)
    shutil.rmtree(b / "designs/removed")
    row_design(a, "slowed")
    row_design(b, "slowed", store=f"for (volatile int i = 0; i < 300000; ++i) {{}} {STORE}")
    for out in (a, b):
        call("clsweep-host", "run", out / "designs/slowed", "--out", out, "--input", matrix)
    rows = by_design(parse_csv(call("clsweep", "compare", a, b, "--retime").stdout))
    assert re.fullmatch(r"timed again in \d+ processes", rows["kept"]["note"])
    assert float(rows["kept"]["ratio_low"]) < float(rows["kept"]["ratio_high"])
    assert rows["slowed"]["verdict"] == "slower"  # It does thousands of times the work.
    assert "no longer in its folder" in rows["removed"]["note"]
    write_matrix(matrix, seed=2)
    done = call("clsweep", "compare", a, b, "--retime", status=2)
    assert "no longer what was measured" in done.stderr


def test_the_table_shows_names_as_text(folders):
    name = "[bold]x\x1b[2J"
    both = folders([record(name), record("gone")], [record(name, status="wrong", message="[/y]")])
    table = call("clsweep", "compare", *both, "--format=table").stdout
    for text in ("[bold]x\\x1b[2J", "broken (ok, now wrong: [/y])", "Only in A: gone"):
        assert text in table


def test_refusals(folders, tmp_path):
    both = folders([record("x")], [record("x", precision="f64")])
    assert (
        "expected a design and input in both" in call("clsweep", "compare", *both, status=2).stderr
    )
    assert "found 'nan'" in call("clsweep", "compare", *both, "--margin=nan", status=2).stderr
    with pytest.raises(RefusalError, match=r"nowhere: found no results\.csv"):
        compare(tmp_path / "nowhere", both[1])


def test_two_real_sweeps(tmp_path):
    matrix = write_matrix(tmp_path / "m.mtx")
    a, b = tmp_path / "a", tmp_path / "b"
    for out in (a, b):
        row_design(out, "kept")
    row_design(a, "edited")
    row_design(b, "edited", store="y[row] = -sum;")
    run(a, "--input", matrix, samples=8)
    run(b, "--input", matrix, samples=8, status=1)
    done = call("clsweep", "compare", a, b, "--fail-on-regression", 1e9, status=1)
    rows = {row["design"]: row for row in parse_csv(done.stdout)}
    assert (rows["edited"]["verdict"], rows["edited"]["differs"]) == ("broken", "kernel source")
    assert 0 < float(rows["kept"]["ratio_low"]) <= float(rows["kept"]["ratio_high"])
