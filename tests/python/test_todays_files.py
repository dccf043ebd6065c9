# SPDX-License-Identifier: BSD-3-Clause
"""A verdict is about today's files, and rows are ranked together only if they measured alike."""

import json
import shutil
import sqlite3
from pathlib import Path

import pytest

import clsweep
from gpus import NO_PROBES
from own_kernels import TWICE, sweep, write_operation
from sweeping import STORE, call, results, row_design, run, statuses, write_matrix, write_record

BY_FACTOR = 'return Case({"y": %s * given.values("x", n)}, {"y": 0}, flops=n)'


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def set_factor(factor):
    with sqlite3.connect("own/data/p.db") as database:
        database.executescript(f"drop table if exists t; create table t as select {factor} as f")


@pytest.mark.parametrize("top", ["", 'depends = ["data/p.db"]'])
def test_a_case_follows_a_file_that_a_c_library_reads(top):
    query = (
        '__import__("sqlite3").connect("own/data/p.db").execute("select f from t").fetchone()[0]'
    )
    own = write_operation(Path("own"), case=f'print("it runs")\n{BY_FACTOR % query}', top=top)
    (own / "data").mkdir()
    set_factor(2)
    assert sweep(own).statuses == ["ok"]
    assert ("it runs" in sweep(own).stderr) == (not top)
    sweep(own, "--size=n=8")
    assert len(results(Path("out"))) == 2
    set_factor(3)
    assert sweep(own, status=1).statuses == ["wrong"]
    assert [row["status"] for row in results(Path("out"))] == ["wrong"]


def test_a_missing_dependency_is_refused():
    done = sweep(write_operation(Path("own"), top='depends = ["gone.txt"]'), status=2)
    assert "depends: found no file own/gone.txt" in done.stderr


def test_a_case_follows_a_module_that_this_process_has_imported(tmp_path, monkeypatch):
    own = write_operation(Path("own"), case=f"import a_model\n{BY_FACTOR % 'a_model.FACTOR'}")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr("sys.dont_write_bytecode", True)
    found = []
    for factor in (2, 3):
        Path("a_model.py").write_text(f"FACTOR = {factor}")
        assert __import__("a_model").FACTOR == 2
        swept = clsweep.sweep(own, "out", measure=clsweep.Measure(samples=1, finalists=0))
        found += [row["status"] for row in swept.records]
    assert found == ["ok", "wrong"]


def test_an_edit_of_the_script_withdraws_the_rows_of_every_size():
    sweep(write_operation(Path("own")), "--size=n=8,16")
    sweep(write_operation(Path("own"), case=BY_FACTOR % 3), "--size=n=8", status=1)
    assert [(row["size_n"], row["status"]) for row in results(Path("out"))] == [("8", "wrong")]


def test_an_edited_kernels_old_design_is_neither_exported_nor_run():
    sweep(write_operation(Path("own")))
    write_operation(Path("own"), TWICE % "9 * x[i]")
    assert "no longer competes" in call("clsweep", "export", "out", "--best", status=2).stderr
    assert "sweep it again" in call("clsweep", "run", "out", status=2).stderr


def test_an_edit_of_a_plain_source_retires_a_design_whose_stamp_has_no_marks():
    sweep(write_operation(Path("own")))
    (stamp,) = Path("out").glob("designs/*/.generated")
    stamp.write_text("".join(stamp.read_text().splitlines(keepends=True)[:2]))
    call("clsweep", "export", "out", "--best")
    write_operation(Path("own"), TWICE % "9 * x[i]")
    assert "no longer competes" in call("clsweep", "export", "out", "--best", status=2).stderr


def test_the_designs_of_an_edited_kernel_stop_competing_until_it_is_restored():
    def with_kernel(term, *flags, **options):
        keys = "knobs = { B = [1, 2] }"
        own = write_operation(Path("own"), TWICE % f"{term} + 0 * B", keys=keys)
        return sweep(own, *flags, **options)

    with_kernel("2 * x[i]")
    assert "plain-f32-b2 no longer compete" in with_kernel("x[i] + x[i]", "--knob=B=1").stderr
    call("clsweep", "run", "out", "--samples=1")
    assert [row["design"] for row in results(Path("out"))] == ["plain-f32-b1"]
    assert "measuring" not in with_kernel("2 * x[i]", "--knob=B=1").stderr
    assert len(results(Path("out"))) == 2


@pytest.mark.parametrize(
    ("lines", "options"),
    [
        ('#include "outer.h"', ""),
        ('#define HEADER "outer.h"\n#include HEADER', ""),
        ("#include HEADER", "-DHEADER=<outer.h>"),
    ],
)
def test_a_header_of_a_hand_written_design_counts_in_its_hash(tmp_path, lines, options):
    headers = tmp_path / "headers"
    headers.mkdir()
    (headers / "outer.h").write_text('#include "inner.h"\n')
    store = f"\n{lines}\nsum += EXTRA; {STORE}"
    row_design(tmp_path, "mine", store=store, build_options=f"-I {headers} {options}")
    problem = ["--input", write_matrix(tmp_path / "a.mtx")]
    (headers / "inner.h").write_text("#define EXTRA 0\n")
    assert statuses(run(tmp_path, *problem).records) == {"mine": "ok"}
    (headers / "inner.h").write_text("#define EXTRA 1\n")
    assert clsweep.load(tmp_path).records == []
    assert statuses(run(tmp_path, *problem, status=1).records) == {"mine": "wrong"}


def test_an_edit_counts_beside_an_include_that_no_compiler_reads(tmp_path):
    unread = '\n#ifdef __CUDACC__\n#include "cuda.h"\n#endif\n'
    row_design(tmp_path, "mine", store=unread + STORE)
    run(tmp_path, "--size=m=9")
    row_design(tmp_path, "mine", store=unread + "y[row] = 7;")
    assert clsweep.load(tmp_path).records == []


def test_a_users_variant_of_spmv_competes_with_the_built_in_ones():
    knobs = [f"--knob={name}=1" for name in ("BLOCKDIM", "UNROLL_F", "VECT_WIDTH")]
    call("clsweep", "generate", "spmv", "--variant=csr", *knobs, "--out=out")
    write_operation(Path("own"))
    toml = Path("own/op.toml")
    lines = [each for each in toml.read_text().split("\n") if not each.startswith(("name", "case"))]
    toml.write_text("\n".join(['name = "spmv"', *lines]))
    call("clsweep", "generate", "own", "--out=out")
    assert len(list(Path("out").glob("designs/*"))) == 2
    assert not list(Path("out").glob("designs/*/outdated"))


def test_a_merged_folder_renews_the_designs_of_an_edited_kernel():
    sweep(write_operation(Path("own")))
    Path("out").rename("first")
    call("clsweep", "merge", "first", "--out=out")
    assert sweep(write_operation(Path("own"), TWICE % "3 * x[i]"), status=1).statuses == ["wrong"]


def test_a_merge_keeps_versions_from_below_and_revives_no_withdrawn_row():
    for name, store in (("old", STORE), ("new", f"{STORE};"), ("edited", f"{STORE};;")):
        row_design(Path(name), "mine", store=store)
        run(Path(name), "--size=m=9")
    row_design(Path("edited"), "mine", store="y[row] = 7;")
    call("clsweep", "merge", "old", "new", "edited", "--out=.")
    assert len(results(Path())) == 2


@pytest.mark.parametrize("with_designs", [True, False])
def test_a_merge_keeps_both_versions_of_a_design(with_designs):
    problem = ["--input", write_matrix(Path("a.mtx"))]
    for name, store, status in (("old", STORE, 0), ("new", "y[row] = 7;", 1)):
        row_design(Path(name), "mine", store=store)
        run(Path(name), *problem, status=status)
        if not with_designs:
            shutil.rmtree(f"{name}/designs")
    for first, second in (("old", "new"), ("new", "old")):
        for _ in range(2):
            call("clsweep", "merge", first, second, "--out", f"{first}-first")
        found = sorted(statuses(results(Path(f"{first}-first"))).items())
        assert [name[:5] for name, _ in found] == ["mine", "mine~"]
        assert [status for _, status in found] == (
            ["ok", "wrong"] if first == "old" else ["wrong", "ok"]
        )
    if with_designs:
        call("clsweep", "export", "new-first", "--best")
        assert STORE in Path("new-first/best/kernel.cl").read_text()


def test_two_set_ups_of_one_device_both_stay_and_are_ranked_apart():
    problem = ["--input", write_matrix(Path("a.mtx")), NO_PROBES]
    for threads in "12":
        row_design(Path(threads), "mine")
        run(Path(threads), *problem, env={"POCL_MAX_PTHREAD_COUNT": threads})
    summary = call("clsweep", "merge", "1", "2", "--out", "both").stderr
    rows = [(row["device_setup"], row["rank"]) for row in results(Path("both"))]
    assert rows == [("compute_units=1", "1"), ("compute_units=2", "1")]
    assert "compute_units=1" in summary
    assert clsweep.load("both").best(device_setup="compute_units=2")["compute_units"] == 2
    call("clsweep", "report", "both")
    call("clsweep", "export", "both", "--best")
    assert len(list(Path("both/best").glob("*/launch.json"))) == 2


def test_a_gpus_time_from_before_the_gate_is_neither_reused_nor_ranked_with_others(tmp_path, gpu):
    problem = ["--input", write_matrix(Path("a.mtx")), NO_PROBES, "--finalists=0"]
    row_design(tmp_path, "old")
    run(tmp_path, *problem, env=gpu("nvidia"))
    (file,) = tmp_path.glob("records/*.json")
    stored = json.loads(file.read_text()) | {"schema": 1}
    write_record(file, {key: stored[key] for key in stored if key not in ("checksum", "launches")})
    new = row_design(tmp_path, "new")
    call("clsweep-host", "run", new, "--out", tmp_path, "--samples=2", *problem, env=gpu("nvidia"))
    assert [row["rank"] for row in results(tmp_path)] == ["1", "1"]
    assert results(tmp_path)[0]["device_setup"] == "gate=none"
    run(tmp_path, *problem, env=gpu("nvidia"))
    gated = [row for row in results(tmp_path) if row["device_setup"] != "gate=none"]
    assert sorted(row["rank"] for row in gated) == ["1", "2"]
