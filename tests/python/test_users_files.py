# SPDX-License-Identifier: BSD-3-Clause
"""A command replaces or deletes only what it wrote itself, and nobody has changed since."""

import hashlib
import os
import shutil
from pathlib import Path

import pytest

from own_kernels import sweep, write_operation
from sweeping import call, row_design, run, write_matrix, write_record

MINE = "name,score\nme,1\n"
RUN = "clsweep-host run sweep --samples=1 --size=m=9"


@pytest.fixture(scope="module")
def swept(tmp_path_factory):
    folder = tmp_path_factory.mktemp("swept")
    row_design(folder / "sweep", "mine")
    run(folder / "sweep", "--input", write_matrix(folder / "a.mtx"))
    (folder / "space.csv").write_text("A,time\n1,2\n2,1\n")
    (folder / "suite.toml").write_text('[[study]]\noperation = "spmv"\nvariants = ["csr"]\n')
    return folder


@pytest.fixture(autouse=True)
def project(swept, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(swept, tmp_path / "project"))


def plant(path, text=MINE):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    with Path(path).open("a") as file:
        file.write(text)
    return Path(path).read_bytes()


@pytest.mark.parametrize(
    ("command", "file"),
    [
        ("csr_gen --kind stencil2d -n 3 --out out/a.npz", "a.npz"),
        (f"{RUN} --save out", "y.npy"),
        ("clsweep-host layout sweep/designs/mine --size=m=9 --save out", "x.npy"),
        ("clsweep export sweep --best --out out", "kernel.cl"),
        ("clsweep export sweep --format t4 --out out/all.json", "all.json"),
        ("clsweep report sweep --out out/page.html", "page.html"),
        ("clsweep report sweep --figures out", "roofline.svg"),
        ("clsweep bundle sweep --input a.mtx --out out/a.tar.gz", "a.tar.gz"),
        ("clsweep suite suite.toml --bundle out/a.tar.gz", "a.tar.gz"),
    ],
)
def test_a_named_file_is_replaced_only_while_it_is_as_it_was_written(command, file):
    target = Path("out", file)
    for edits in (False, True):
        if edits:
            target.unlink()
            for _ in range(2):
                call(*command.split())
        mine, others = plant(target), sorted(Path("out").rglob("*"))
        refusal = call(*command.split(), status=2).stderr
        assert f"{target}: found a file that this command did not write" in refusal
        assert (target.read_bytes(), sorted(Path("out").rglob("*"))) == (mine, others)


def test_one_command_does_not_replace_what_another_wrote():
    call("csr_gen", "--kind=stencil2d", "-n", "3", "--out", "a.npz")
    call("clsweep", "export", "sweep", "--format=t4", "--out", "a.npz", status=2)


@pytest.mark.parametrize(
    "command",
    [
        f"{RUN} --out out",
        "clsweep merge sweep --out out",
        "clsweep sweep spmv --space=quick --out out",
        "clsweep tune --replay space.csv --budget=2 --out out",
    ],
)
def test_another_folders_table_is_refused(command):
    plant("out/results.csv")
    assert "results.csv" in call(*command.split(), status=2).stderr
    assert Path("out/results.csv").read_text() == MINE
    assert [file.name for file in Path("out").iterdir()] == ["results.csv"]


@pytest.mark.parametrize(
    ("command", "file"),
    [
        (f"{RUN} --out sweep", "sweep/results.csv"),
        ("clsweep report sweep", "sweep/report.html"),
        ("clsweep export sweep --best", "sweep/best/kernel.cl"),
        ("clsweep export sweep --format t4", "sweep/results.t4.json"),
        ("clsweep tune --replay space.csv --budget 2 --out replay", "replay/results.csv"),
    ],
)
def test_every_edit_in_a_commands_own_folder_is_kept(command, file):
    for _ in range(2):
        assert ".kept" not in call(*command.split()).stderr
    for kept in (f"{file}.kept", f"{file}.kept2"):
        edited = plant(file, kept)
        assert f"is kept as {Path(kept).name}" in call(*command.split()).stderr
        assert Path(kept).read_bytes() == edited


def test_an_export_removes_only_its_own_unchanged_winners():
    call("clsweep", "export", "sweep", "--best", "--out", "out/other")
    run(Path("sweep"), "--size=m=8,9")
    call("clsweep", "export", "sweep", "--best", "--out", "out")
    unchanged, edited, _ = (each for each in sorted(Path("out").glob("*/")) if each.name != "other")
    plant(edited / "kernel.cl")
    plant(unchanged / "notes.txt")
    shutil.rmtree("sweep/records")
    run(Path("sweep"), "--size=m=5")
    call("clsweep", "export", "sweep", "--best", "--out", "out")
    assert [file.name for file in unchanged.iterdir()] == ["notes.txt"]
    exports = {file.parent for file in Path("out").rglob("launch.json")}
    assert exports == {Path("out"), Path("out/other"), edited}


def test_an_export_leaves_another_sweeps_winners():
    shutil.copytree("sweep", "second")
    run(Path("sweep"), "--size=m=8")
    for sweep_folder in ("sweep", "second"):
        call("clsweep", "export", sweep_folder, "--best", "--out", "out")
    assert len(list(Path("out").rglob("launch.json"))) == 3


def test_an_edited_winner_makes_way_for_several():
    call("clsweep", "export", "sweep", "--best")
    edited = plant("sweep/best/kernel.cl")
    run(Path("sweep"), "--size=m=8")
    call("clsweep", "export", "sweep", "--best")
    assert Path("sweep/best/kernel.cl.kept").read_bytes() == edited
    assert not Path("sweep/best/launch.json").exists()


def test_a_pipe_is_written_to_and_not_replaced():
    os.mkfifo("pipe")
    reader = os.open("pipe", os.O_RDONLY | os.O_NONBLOCK)
    call("clsweep", "export", "sweep", "--format=t4", "--out=pipe")
    assert b"schema_version" in os.read(reader, 100) and Path("pipe").is_fifo()
    os.close(reader)


def test_each_overwritten_edit_of_a_design_is_kept():
    knobs = [f"--knob={name}=1" for name in ("BLOCKDIM", "UNROLL_F", "VECT_WIDTH")]
    command = ["clsweep", "generate", "spmv", "--variant=csr", *knobs, "--overwrite", "--out=out"]
    call(*command)
    (kernel,) = Path("out").glob("designs/*/kernel.cl")
    edits = set()
    for mark in ("// first", "// second"):
        edits.add(plant(kernel, mark))
        call(*command)
    assert {file.read_bytes() for file in kernel.parent.glob("*.edited*")} == edits


def test_a_scripts_cases_make_way_without_a_loss():
    plant("out/cases/generated/f32/real/x.npy")
    plant("out/cases/generated/f32/notes.md")
    assert sweep(write_operation(Path("own"))).statuses == ["ok"]
    kept = ["real/x.npy.kept", "notes.md"]
    assert [Path("out/cases/generated/f32", name).read_text() for name in kept] == [MINE, MINE]


def test_a_sweep_json_of_the_users_is_refused():
    mine = plant("out/sweep.json", '{"rate": 3}')
    call("clsweep", "generate", "spmv", "--variant=csr", "--space=quick", "--out=out", status=2)
    assert Path("out/sweep.json").read_bytes() == mine


def test_clearing_the_cache_leaves_files_that_only_look_like_its_own(monkeypatch):
    monkeypatch.setenv("CLSWEEP_CACHE_DIR", str(Path("cache").absolute()))
    call("clsweep-host", "structure", "spmv", "--size=m=9")
    digest = hashlib.md5(b"a").hexdigest()
    mine = [f"builds/{digest}.{ending}" for ending in ("json", "bin", "tar.gz")]
    mine += [f"cases/{digest}/scan.txt", f"cases/{digest}-7/scan.txt", f"ceilings/{digest}.json"]
    for name in mine:
        plant(f"cache/{name}")
    call("clsweep", "cache", "--clear")
    left = {file for file in Path("cache").rglob("*") if file.is_file() and file.stat().st_size}
    assert left == {Path("cache", name) for name in mine}


def test_clearing_the_cache_removes_the_answers_of_a_read_only_case(monkeypatch):
    monkeypatch.setenv("CLSWEEP_CACHE_DIR", str(Path("cache").absolute()))
    for name in ("own/device/y.expected.npy", "mine/device/answers.json"):
        plant(f"cache/builds/{name}")
    write_record(Path("cache/builds/own/device/answers.json"), {"schema": 1})
    call("clsweep", "cache", "--clear")
    assert [each.parts[2] for each in Path("cache/builds").glob("*/*")] == ["mine"]
