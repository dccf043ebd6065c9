# SPDX-License-Identifier: BSD-3-Clause
"""Several problems in one folder: each keeps its rows, and a size is an axis."""

import os
import shutil
from pathlib import Path

import numpy as np
import pytest

import clsweep
from clsweep import Measure, Problem, Space
from clsweep.analysis.report.section import section_of
from clsweep.analysis.report.study import studies_of
from clsweep.analysis.sources import read_sources
from sweeping import call, parse_csv, results, row_design, run, write_matrix

TWO_DESIGNS = ["--variant=plain", "--space=quick", "--knob=UNROLL_F=1"]
QUICKLY = ["--samples=2", "--finalists=0"]
EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def sweep(operation, *flags):
    return call("clsweep", "sweep", operation, *TWO_DESIGNS, *QUICKLY, *flags, "--out=out")


def winners(out="out"):
    return [row["input"] for row in results(Path(out)) if row["rank"] == "1"]


def test_sizes_and_seeds_keep_their_rows():
    write_matrix(Path("a.mtx"))
    sweep("spmm", "--input=a.mtx", "--size=n=3")
    assert winners() == ["a.mtx"]
    sweep("spmm", "--input=a.mtx", "--size=n=5")
    assert winners() == ["a.mtx n=3", "a.mtx n=5"]
    again = sweep("spmm", "--input=a.mtx", "--size=n=3,5,7")
    assert "4 results were already on record" in again.stderr
    assert again.stderr.count("Fastest:") == 3
    sweep("spmm", "--input=a.mtx", "--size=n=3", "--seed=2")
    assert winners()[::3] == ["a.mtx n=3 seed=1", "a.mtx n=3 seed=2"]
    assert len(results(Path("out"))) == 8
    assert clsweep.load("out").best(input="a.mtx", size_n=7)["input"] == "a.mtx n=7 seed=1"


def test_one_file_is_one_input_and_two_files_are_two(tmp_path):
    row_design(tmp_path, "only")
    write_matrix(Path("d1/A.mtx")), write_matrix(Path("d2/A.mtx"), seed=2)
    Path("link.mtx").symlink_to("d1/A.mtx")
    run(tmp_path, "--input=d1/A.mtx")
    run(tmp_path, "--input=d2/A.mtx")
    for names in (["link.mtx", "d1/../d1/A.mtx"], [tmp_path / "d1", "d2"]):
        done = run(tmp_path, *(f"--input={name}" for name in names))
        assert "[run" not in done.stderr
    assert winners(tmp_path) == ["d1/A.mtx", "d2/A.mtx"]


def test_new_content_replaces_rows_and_says_so_and_old_content_returns(tmp_path):
    row_design(tmp_path, "only")
    for rows, measures in ((37, True), (38, True), (37, False)):
        done = run(tmp_path, "--input", write_matrix(Path("a.mtx"), rows=rows))
        assert ("[run" in done.stderr) == measures
    assert "the files of a.mtx have changed" in done.stderr
    run(tmp_path, "--input", write_matrix(Path("b.mtx"), rows=5))
    assert [row["rows"] for row in results(tmp_path)] == ["37", "5"]


def test_a_moved_file_is_reused_and_its_next_change_is_noticed(tmp_path):
    row_design(tmp_path, "a"), row_design(tmp_path, "b")
    run(tmp_path, "--input", write_matrix(Path("here/A.mtx")))
    Path("here").rename("there")
    command = ["clsweep-host", "run", "designs/a", "--input=there/A.mtx", "--samples=2", "--out=."]
    assert "[run" not in call(*command).stderr
    write_matrix(Path("there/A.mtx"), rows=5)
    call(*command)
    assert [(row["input"], row["rows"]) for row in results(tmp_path)] == [("A.mtx", "5")]


def test_a_copy_keeps_the_rows_that_its_original_loses(tmp_path):
    row_design(tmp_path, "only")
    for folder in ("c1", "c2"):
        run(tmp_path, "--input", write_matrix(Path(folder, "A.mtx")))
    assert winners(tmp_path) == ["A.mtx"]
    run(tmp_path, "--input", write_matrix(Path("c1/A.mtx"), rows=5))
    assert winners(tmp_path) == ["c2/A.mtx", "c1/A.mtx"]
    run(tmp_path, "--input", write_matrix(Path("c1/A.mtx")))
    assert winners(tmp_path) == ["A.mtx"]


def test_it_does_not_matter_which_files_were_given_together():
    for seed, folder in enumerate(("d1", "d2", "y/d1")):
        write_matrix(Path(folder, "A.mtx"), seed=seed)
    for out, commands in {"one": [["d1"], ["d1", "d2"]], "two": [["d1", "d2"], ["y"]]}.items():
        row_design(Path(out), "only")
        for folders in commands:
            run(Path(out), *(f"--input={name}" for name in folders), f"--save={out}/saved")
    assert winners("one") == ["d1/A.mtx", "d2/A.mtx"]
    assert len(list(Path("one/saved").glob("*/y.npy"))) == 2
    call("clsweep", "merge", "one", "two", "--out=all")
    assert len(set(winners("all"))) == len(results(Path("all"))) == 3


def test_a_comparison_does_not_pair_two_sizes():
    write_matrix(Path("a.mtx"))
    for n in (3, 5):
        sweep("spmm", "--input=a.mtx", f"--size=n={n}")
        Path("out").rename(f"n{n}")
    assert (
        "expected a design and input in both"
        in call("clsweep", "compare", "n3", "n5", status=2).stderr
    )


def test_a_merge_keeps_two_matrices_of_one_name_apart():
    for seed, out in enumerate(map(Path, ("one", "two"))):
        row_design(out, f"design{seed}")
        run(out, "--input", write_matrix(out / "A.mtx", seed=seed))
    call("clsweep", "merge", "one", "two", "--out=all")
    assert winners("all") == ["one/A.mtx", "two/A.mtx"]
    compared = parse_csv(call("clsweep", "compare", "one", "all").stdout)
    assert [row["verdict"] for row in compared] == ["undecided", "only_b"]


def test_names_that_are_not_utf8_stay_distinct(tmp_path):
    row_design(tmp_path, "only")
    for seed, name in enumerate((b"\xe4.mtx", b"\xf6.mtx")):
        shutil.move(write_matrix(Path("in/a.mtx"), seed=seed), Path("in", os.fsdecode(name)))
    run(tmp_path, "--input=in")
    assert len(set(winners(tmp_path))) == 2


def test_axes_multiply_and_the_report_has_a_curve_over_each():
    sweep("gemm", "--size=m=n=4,8,16,k=2,3")
    assert winners() == [f"generated k={k} m={n} n={n}" for n in (4, 8, 16) for k in (2, 3)]
    (study,) = studies_of(read_sources([Path("out")], show_paths=True))
    curves = {view.label: view.spec["datasets"] for view in section_of(study).figures[0].views}
    assert [point["x"] for point in curves["generated k=2 over m=n"]["winners"]] == [4, 8, 16]
    assert len(curves) == 2 + 3
    assert "[run" not in call("clsweep", "run", "out", "--size=k=3,n=m=8", *QUICKLY).stderr


def test_the_api_and_suites_take_an_axis():
    space = Space("quick", variants=["plain"], knobs={"UNROLL_F": [1]})
    problem = Problem(size={"m=n=k": range(2, 4)})
    swept = clsweep.sweep("gemm", "api", space=space, problem=problem, measure=Measure(samples=1))
    assert [winner["size_k"] for winner in swept.winners()] == [2, 3]

    write_matrix(Path("a.mtx"))
    study = 'operation = "spmm"\nvariants = ["plain"]\ninputs = ["a.mtx"]\n'
    study += "sizes = [{ n = [2, 3] }, { n = 4 }]"
    Path("s.toml").write_text(f"samples = 1\nfinalists = 0\n[[study]]\n{study}\n")
    call("clsweep", "suite", "s.toml", "--out=suite")
    assert winners("suite") == ["a.mtx n=2", "a.mtx n=3", "a.mtx n=4"]


def test_a_script_gets_each_size_and_each_file():
    flags = [EXAMPLES / "reduction", "--space=quick", "--knob=BLOCKDIM=1", *QUICKLY, "--out=out"]
    call("clsweep", "sweep", *flags, "--size=n=5,6")
    for value, folder in enumerate(map(Path, ("d1", "d2", "d1"))):
        folder.mkdir(exist_ok=True)
        np.save(folder / "x.npy", np.full(5, value % 2 + 1.0))
        call("clsweep", "sweep", *flags, "--size=n=5", f"--operand=x={folder}/x.npy")
    assert winners()[:3] == ["generated n=5", "generated n=6", "operands x=x.npy n=5"]
    assert len(winners()) == 4


@pytest.mark.parametrize("program", ["clsweep", "clsweep-host"])
@pytest.mark.parametrize(
    ("size", "cause"),
    [
        ("4,m=5", "expected NAME=NUMBER"),
        ("m=4,x", "found 'x', expected a whole number"),
        (
            "m=" + ",".join(map(str, range(1, 41))) + ",k=" + ",".join(map(str, range(1, 41))),
            "over 1000",
        ),
    ],
    ids=["no name", "no number", "too many"],
)
def test_a_bad_axis_is_refused(tmp_path, program, size, cause):
    row_design(tmp_path, "only")
    assert cause in call(program, "run", tmp_path, f"--size={size}", status=2).stderr


def test_a_profile_judges_every_stored_row_and_times_nothing(tmp_path):
    row_design(tmp_path, "only")
    for rows in (40, 50):
        call("clsweep", "run", tmp_path, f"--size=m={rows}", *QUICKLY)
    measured = results(tmp_path)
    assert (
        "[run"
        not in call("clsweep", "run", tmp_path, "--size=m=40", "--profile=v100", *QUICKLY).stderr
    )
    for old, new in zip(measured, results(tmp_path), strict=True):
        assert (new["time_ms"], new["profile"], new["peak_gbps"]) == (
            old["time_ms"],
            "v100",
            "898.048",
        )
        assert float(new["sol_percent"]) == pytest.approx(100 * float(new["gbps"]) / 898.048, 1e-5)
    call("clsweep", "run", tmp_path, "--size=m=40", *QUICKLY)
    assert results(tmp_path) == measured


def test_the_terminal_and_the_csv_give_the_winner_the_same_figures(tmp_path):
    row_design(tmp_path, "a"), row_design(tmp_path, "b")
    done = call("clsweep", "run", tmp_path, "--size=m=40000", "--sample-time=0.01")
    winner = clsweep.load(tmp_path).best()
    (line,) = (each for each in done.stderr.splitlines() if each.startswith("1 "))
    share = 100 * winner["limit_ms"] / winner["ranked_ms"]
    assert float(line.split()[2]) == pytest.approx(winner["ranked_ms"], rel=1e-3)
    assert float(line.split()[-1].rstrip("%")) == pytest.approx(share, abs=0.51)
    (row,) = (row for row in results(tmp_path) if row["key"] == winner["key"])
    assert float(row["limit_percent"]) == pytest.approx(winner["limit_percent"], 1e-6)


def test_each_size_of_an_axis_gets_only_the_designs_that_are_specialized_on_it(tmp_path):
    space = ["opsa", "--variant=fixed", "--space=quick", "--samples=1", "--finalists=0"]
    call("clsweep", "sweep", *space, "--size=J=8,K=4,8", "--out", tmp_path)
    rows = results(tmp_path)
    assert {(row["size_K"], row["status"]) for row in rows} == {("4", "ok"), ("8", "ok")}


def test_a_profile_alone_judges_the_last_problem_and_adds_none(tmp_path):
    row_design(tmp_path, "a")
    call("clsweep", "run", tmp_path, "--size=m=40")
    call("clsweep", "run", tmp_path, "--profile=a100")
    assert [(row["rows"], row["profile"]) for row in results(tmp_path)] == [("40", "a100")]
