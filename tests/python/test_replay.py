# SPDX-License-Identifier: BSD-3-Clause
"""`clsweep tune --replay`."""

import dataclasses
import itertools
import json
import os
from pathlib import Path

import pytest

from clsweep.search.engine import Search
from clsweep.search.nearness import describe_nearness
from clsweep.search.pareto import pareto_front
from clsweep.search.replay import ReplayRequest, replay
from clsweep.support.bindings import format_csv
from clsweep.support.csv_table import read_csv
from clsweep.support.errors import RefusalError
from sweeping import by_design, call, parse_csv, results, row_design, run, write_matrix

BOTH = ("time", "logic")
GRID = [
    {"A": a, "B": b, "time": 64 / a + abs(b - 4), "logic": 100 + 9 * a + b, "fmax_mhz": 300 - a}
    for a, b in itertools.product((1, 2, 4, 8, 16, 32, 64), repeat=2)
]


def ours(unroll, **more):
    """A row as the host writes it."""
    row = {"design": f"row-u{unroll}", "operation": "spmv", "variant": "row", "precision": "f32"}
    row |= {"UNROLL_F": unroll, "input": "m.mtx", "device": "board", "status": "ok"}
    row |= {"time_ms": 8 / unroll, "logic": 100 * unroll, "area_stage": "fitted", "cache": "warm"}
    return row | {"emulated": None, "machine": "a", "device_index": 0, "rank": 1} | more


@pytest.fixture
def file(tmp_path):
    return tmp_path / "space.csv"


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


def write(file, rows):
    columns = list(dict.fromkeys(name for row in rows for name in row))
    file.write_text(format_csv(columns, rows))
    return file


@pytest.fixture
def search(file, tmp_path):
    """Replays the rows, or the text, into a new folder."""
    numbers = itertools.count()

    def search_rows(rows, minimize=("time",), budget=12, **options):
        file.write_text(rows) if isinstance(rows, str) else write(file, rows)
        request = ReplayRequest(file, minimize, budget, **options)
        return replay(request, tmp_path / str(next(numbers)))

    return search_rows


def knobs(found):
    return [(row["A"], row["B"]) for row in found.visited.rows]


def designs(rows):
    return sorted(row["design"] for row in rows)


def test_the_command_writes_the_visited_rows_in_order_and_prints_the_front(search, file, out):
    expected = search(GRID, BOTH, seed=5, batch=2)
    flags = ["--budget=12", "--minimize=time,logic", "--seed=5", "--batch=2"]
    done = call("clsweep", "tune", "--replay", file, "--out", out, *flags)
    assert read_csv(out / "results.csv") == expected.visited
    assert parse_csv(done.stdout) == results(out)
    assert "Visited 12 of 49 designs, 0 of them without a result." in done.stderr
    heading, header, *lines = done.stderr.split("\n\n")[1].splitlines()
    assert (heading, header.split()) == ("Pareto front of time and logic:", [*BOTH, "A", "B"])
    printed = [list(map(float, line.split())) for line in lines]
    front = pareto_front(expected.visited.rows, BOTH)
    assert printed == [[row[name] for name in header.split()] for row in front]
    assert done.stderr.endswith(f"\n\n{expected.nearness}\n")


def test_a_refusal_of_the_command_names_the_file_and_writes_nothing(file, out):
    write(file, GRID)
    flags = ["--budget=3", "--where", "A=3"]
    done = call("clsweep", "tune", "--replay", file, "--out", out, *flags, status=2)
    assert f"{file}: found no row with A=3, expected one of 1, 2, 4, 8, 16 and 2" in done.stderr
    assert not out.exists()


@pytest.mark.parametrize("batch", [1, 4])
def test_only_the_objectives_of_visited_rows_steer_the_search(search, batch):
    order = knobs(search(GRID, BOTH, batch=batch))
    known = order[:-batch]
    lures = itertools.cycle([{"time": 1e-3, "logic": 1}, {"time": None}, {"logic": 1e9}])
    hidden = [
        (row if (row["A"], row["B"]) in known else row | next(lures)) | {"fmax_mhz": row["B"]}
        for row in GRID
    ]
    assert knobs(search(hidden, BOTH, batch=batch)) == order
    seen = [row | {"time": row["A"]} if (row["A"], row["B"]) in known else row for row in GRID]
    assert knobs(search(seen, BOTH, batch=batch)) != order


def test_an_objective_in_upper_case_is_no_knob(search):
    found = search([{"A": a, "LUT": 9 - a} for a in (1, 2)], ("LUT",))
    assert found.space.candidates() == [{"A": 1}, {"A": 2}]


@pytest.mark.parametrize("batch", [1, 4])
def test_a_larger_budget_goes_on_as_an_uninterrupted_run(search, file, out, batch, monkeypatch):
    whole = search(GRID, BOTH, 14, batch=batch)
    request = ReplayRequest(file, BOTH, 14, batch=batch)
    assert (
        replay(dataclasses.replace(request, budget=9), out).visited.rows == whole.visited.rows[:9]
    )
    counts, propose = [], Search.propose
    monkeypatch.setattr(Search, "propose", lambda self, n: counts.append(n) or propose(self, n))
    assert replay(request, out) == whole
    assert sum(counts) == 14 - 9 // batch * batch


def test_an_interrupted_replay_keeps_its_rows_and_resumes(search, file, out, monkeypatch):
    whole = search(GRID, BOTH)
    request = ReplayRequest(file, BOTH, 12)
    calls, propose = itertools.count(), Search.propose

    def interrupted_once(self, count):
        if next(calls) == 8:
            raise KeyboardInterrupt
        return propose(self, count)

    monkeypatch.setattr(Search, "propose", interrupted_once)
    with pytest.raises(KeyboardInterrupt):
        replay(request, out)
    assert read_csv(out / "results.csv").rows == whole.visited.rows[:8]
    assert replay(request, out) == whole


def test_another_search_starts_afresh(search, file, out):
    expected = search(GRID, strategy="random", seed=2)
    replay(ReplayRequest(file, ("time",), 12, 1, "random"), out)
    assert replay(ReplayRequest(file, ("time",), 12, 2, "random"), out) == expected


@pytest.mark.parametrize("visited", [[0, 0], [49], [-1], None, ["x"]])
def test_damaged_progress_starts_afresh(file, out, visited):
    request = ReplayRequest(write(file, GRID), BOTH, 5, strategy="random")
    expected = replay(request, out)
    progress = out / "replay.json"
    progress.write_text(json.dumps(json.loads(progress.read_text()) | {"visited": visited}))
    assert replay(request, out) == expected


@pytest.mark.parametrize(
    ("kept", "message"),
    [
        ("out/results.csv", "that no replay wrote"),
        ("out/records/a.1.json", "found a sweep"),
        ("out", "found a file"),
    ],
)
def test_measurements_are_never_replaced(tmp_path, file, out, kept, message):
    (tmp_path / kept).parent.mkdir(parents=True, exist_ok=True)
    (tmp_path / kept).write_text("days of work")
    with pytest.raises(RefusalError, match=message):
        replay(ReplayRequest(write(file, GRID), BOTH, 1), out)
    assert (tmp_path / kept).read_text() == "days of work"


def test_a_replay_does_not_replace_the_file_that_it_reads(file, out):
    replay(ReplayRequest(write(file, GRID), BOTH, 3), out)
    with pytest.raises(RefusalError, match="is the file to replay"):
        replay(ReplayRequest(out / "results.csv", BOTH, 1), out)


def test_failed_rows_are_visited_but_never_win(search):
    found = search("A,status,time\n1,OK,3\n2,wrong,1\n3,ok,#N/A\n4,ok,\n5,crash,999\n6,ok,2\n")
    assert (len(found.visited.rows), len(found.successes)) == (6, 2)
    assert [row["A"] for row in found.front] == [6]


@pytest.mark.parametrize(
    ("found", "recorded", "text"),
    [
        ([[2]], [[2], [3]], "Found the recorded best time, 2."),
        ([[3]], [[2], [2], [3], [4]], "is 1.5000 times the recorded best, 2, and ranks 3 of 4."),
        ([[3]], [[0], [3]], "is 3 above the recorded best, 0, and ranks 2 of 2."),
        ([], [[2]], "The recorded best time is 2."),
        ([], [], "No recorded design worked."),
        ([[1, 5]], [[1, 5], [2, 4], [3, 6]], "from it (ADRS) is 12.50%."),
        ([[1, 5]], [[1, 5], [2, 0]], "Found 1 of the 2 points on the recorded front."),
    ],
)
def test_how_near_a_search_came(found, recorded, text):
    names = BOTH[: len(recorded[0]) if recorded else 1]
    rows = ([dict(zip(names, each, strict=True)) for each in some] for some in (found, recorded))
    assert describe_nearness(*rows, names).endswith(text)


def test_a_spreadsheets_copy_is_searched_alike(search):
    text = format_csv(list(GRID[0]), GRID).replace(",", ";").replace(".", ",")
    assert search("Designs;;;;\r\n" + text, BOTH) == search(GRID, BOTH)


def test_where_keeps_the_rows_that_meet_every_condition(search):
    rows = [ours(u, input=name, SIMD=simd) for u in (1, 2) for name in "ab" for simd in (1, 4)]
    found = search(rows, where=(("input", "b"), ("SIMD", "4.0")))
    assert [(row["input"], row["SIMD"]) for row in found.visited.rows] == [("b", 4)] * 2


@pytest.mark.parametrize(("text", "unroll"), [("", 1), ("false", 1), ("true", 2)])
def test_where_on_a_column_that_is_empty_for_false(search, text, unroll):
    found = search([ours(1), ours(2, emulated=True)], ("logic",), where=(("emulated", text),))
    assert [row["UNROLL_F"] for row in found.visited.rows] == [unroll]


@pytest.mark.parametrize("device", ["board", "emulator"])
def test_an_emulators_times_do_not_count(search, device):
    emulated = [ours(u, emulated=True, device=device, time_ms=0.01) for u in (1, 2, 4)]
    found = search([*emulated, ours(1), ours(2)], BOTH)
    assert designs(found.visited.rows) == ["row-u1", "row-u2"]
    assert [row["time_ms"] for row in found.front] == [4, 8]


def test_areas_count_without_a_time_on_hardware(search):
    rows = [ours(1, emulated=True), ours(2, status="built", time_ms=None, device=None, input=None)]
    assert designs(search(rows, ("logic",)).successes) == ["row-u1", "row-u2"]


def test_the_estimate_of_a_design_that_does_not_fit_is_no_second_way_of_counting(search):
    unfit = ours(64, status="unsupported", time_ms=None, area_stage="estimate")
    found = search([ours(1), unfit], BOTH)
    assert (len(found.visited.rows), designs(found.front)) == (2, ["row-u1"])


def test_shards_from_several_machines_make_one_space(search):
    assert designs(search([ours(1), ours(2, machine="b", device_index=1)]).front) == ["row-u2"]


def test_designs_that_differ_only_in_name_are_both_searched(search):
    found = search([ours(1), ours(1, design="row-u1-mine", time_ms=1)])
    assert (designs(found.front), found.space.settings[-1]) == (["row-u1-mine"], "design")


def test_the_hosts_own_results(tmp_path, out):
    sweep = tmp_path / "sweep"
    row_design(sweep, "good", knobs={"UNROLL_F": 1})
    row_design(sweep, "bad", store="y[row] = sum + 1;", knobs={"UNROLL_F": 2})
    run(sweep, "--input", write_matrix(tmp_path / "m.mtx"), "--finalists=0", status=1)
    found = replay(ReplayRequest(sweep / "results.csv", ("time",), 5), out)
    assert designs(found.front) == ["good"]
    written, original = (read_csv(folder / "results.csv") for folder in (out, sweep))
    assert written.columns == original.columns
    assert by_design(written.rows) == by_design(original.rows)


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("A,time,logic\n", "found only a header"),
        ("a,time,logic\n1,2,3\n", "expected some knobs, in upper case or named with --knobs a$"),
        ("A,Time,logic\n1,2,3\n", "did you mean Time"),
        ("A,time,logic\n1,2 ms,3\n", "found '2 ms' in the column time"),
        ("A,time,logic\n1,2,3\n2,-1,3\n", "found -1 in the column time"),
        ("A,time,logic\n1,2,\n", "found no number in the column logic"),
        ("A,time,logic\n1,2,3\nTotal,2,3\n", "found the last row 'Total'"),
        ("A,status,time,logic\n1,passed,2,3\n", "found the status 'passed'"),
        ("A,time,logic\n1,2,3\n1,2,3\n", "2 rows for the design A=1, .* delete the copies"),
        ("A,note,time,logic\n1,,2,3\n1,x,2,3\n", "they differ in note"),
        ("A,graph,time,logic\n1,a b,2,3\n1,c,4,3\n", "--where 'graph=a b'"),
        ([ours(1), ours(2, input="n.mtx")], "--where input=m.mtx"),
        ([ours(1), ours(2, precision="f64")], "--where precision=f32"),
        ([ours(1), ours(2, area_stage="estimate")], "--where area_stage=fitted"),
        ([ours(1), ours(1, machine="b", status="crash")], "--where machine=a"),
        ([ours(1, emulated=True), ours(2, status="built", time_ms=None)], "an emulator's times"),
    ],
)
def test_refusals(search, rows, message):
    with pytest.raises(RefusalError, match=message):
        search(rows, BOTH)


@pytest.mark.parametrize(
    ("column", "message"), [("inptu", "did you mean input"), ("emulated", "that column is empty")]
)
def test_refusals_of_where(search, column, message):
    with pytest.raises(RefusalError, match=message):
        search([ours(1)], where=((column, "x"),))


@pytest.mark.skipif("CLSWEEP_TEST_DATA" not in os.environ, reason="needs CLSWEEP_TEST_DATA")
def test_the_model_nears_the_front_of_a_published_space(out):
    file = Path(os.environ["CLSWEEP_TEST_DATA"]) / "design-spaces" / "dct.csv"

    def mean_gap(strategy):
        found = replay(ReplayRequest(file, BOTH, 40, 1, strategy), out)
        gaps = [
            min(max(row[name] / ideal[name] - 1 for name in BOTH) for row in found.front)
            for ideal in pareto_front(found.space.table.rows, BOTH)
        ]
        return sum(gaps) / len(gaps)

    assert mean_gap("model") < 0.02 < mean_gap("random")
