# SPDX-License-Identifier: BSD-3-Clause
"""Damaged folders, odd terminals and endless files end in a message, never in a traceback."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

from sweeping import call, results

STUDY = Path(__file__).parents[1] / "released/commit-4737c8a"
ASCII = {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}


@pytest.fixture(autouse=True)
def study(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(STUDY, tmp_path / "study"))


def listing(folder):
    return {file: file.stat().st_mtime_ns for file in Path(folder).rglob("*")}


def test_the_summary_ends_with_the_refused_inputs():
    Path("bad.mtx").write_text("no matrix")
    for inputs in (["bad.mtx", "a.mtx"], ["bad.mtx"]):
        flags = [f"--input={name}" for name in inputs]
        done = call("clsweep", "run", "cluster", *flags, "--samples=1", "--finalists=0", status=2)
        assert done.stderr.endswith("Refused, for the reasons above: bad.mtx\n")


@pytest.mark.parametrize(
    "text",
    ['{"sche', "[" * 100_000, '{"operation": 3}', '{"problem": {"size": [1]}}'],
    ids=range(4),
)
def test_a_damaged_sweep_json_says_how_to_go_on(text):
    Path("sweep/sweep.json").write_text(text)
    assert "Move it away" in call("clsweep", "run", "sweep", status=2).stderr


@pytest.mark.parametrize("flags", [[], ["--out=merged"]])
def test_merge_refuses_a_folder_that_is_no_sweep_and_leaves_it_alone(flags):
    before = listing(".")
    assert "found no records" in call("clsweep", "merge", "own", *flags, status=2).stderr
    assert listing(".") == before


def test_a_report_elsewhere_writes_nothing_into_the_folder():
    before = listing("sweep")
    call("clsweep", "report", "sweep", "--out=pages/mine.html")
    assert "b.mtx" in Path("pages/mine.html").read_text()
    assert listing("sweep") == before
    assert ".html" in call("clsweep", "report", "sweep", "--out=sweep/results.csv", status=2).stderr


def test_rows_come_from_the_records_and_not_from_the_csv():
    Path("sweep/results.csv").write_text("")
    assert "6 ok" in call("clsweep", "status", "sweep").stdout
    min(Path("sweep/records").glob("*.json")).write_text("{")
    done = call("clsweep", "status", "sweep")
    assert "5 ok" in done.stdout and "is damaged" in done.stderr


def test_a_closed_pipe_ends_quietly():
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run(
        ["clsweep", "status", "sweep"], stdout=writer, stderr=subprocess.PIPE, check=False
    )
    os.close(writer)
    assert (done.returncode, done.stderr) == (2, b"")


def test_an_ascii_locale_changes_nothing():
    shutil.copy("b.mtx", "ä.mtx")
    call("clsweep", "run", "cluster", "--input=ä.mtx", "--samples=1", "--finalists=0", env=ASCII)
    assert results(Path("cluster"))[-1]["input"] == "ä.mtx"
    assert "ä.mtx" in call("clsweep", "compare", "cluster", "cluster", env=ASCII).stdout
    call("clsweep", "export", "cluster", "--best", env=ASCII)


@pytest.mark.parametrize(
    ("file", "text", "cause"),
    [
        ("tree.cl.j2", '{% include "tree.cl.j2" %}', "calls itself"),
        ("tree.cl.j2", "{% macro f() %}{{ f() }}{% endmacro %}{{ f() }}", "calls itself"),
        ("op.toml", "a = " + "[" * 5000 + "]" * 5000, "nested"),
    ],
    ids=range(3),
)
def test_recursion_is_refused(file, text, cause):
    Path("own", file).write_text(text)
    done = call("clsweep", "generate", "own", "--size=n=9", "--out=out", status=2)
    assert file in done.stderr and cause in done.stderr


@pytest.mark.parametrize("command", ["suite", "area", "report"])
def test_an_endless_file_is_refused(command):
    assert "from a pipe or device" in call("clsweep", command, "/dev/zero", status=2).stderr
