# SPDX-License-Identifier: BSD-3-Clause
"""Bundles, shards, and merging what they measured."""

import re
import shutil
from pathlib import Path

import pytest

from sweeping import call, can_isolate, results, row_design, write_matrix

QUICKLY = ["--size=m=40", "--samples=2"]
needs_root = pytest.mark.skipif(not can_isolate(), reason="it takes root, and namespaces")


@pytest.fixture
def bundle(tmp_path):
    """Of the folder's last problem, whose file is gone by the time that the bundle runs."""
    study = tmp_path / "study"
    matrix = write_matrix(tmp_path / 'it\'s $(a) "matrix".mtx')
    space = ["spmv", "--variant=csr", "--space=quick", "--knob=UNROLL_F=1", "--knob=BLOCKDIM=4"]
    call("clsweep", "generate", *space, "--input", matrix, "--precision=f32,f64", "--out", study)
    call("clsweep", "bundle", study, "--out", tmp_path / "my trip.tar.gz")
    matrix.unlink()
    return tmp_path / "my trip.tar.gz"


def on(machine):
    return ["unshare", "--uts", "sh", "-c", 'hostname "$0" && exec "$@"', machine]


def install_with_libraries(file, root):
    for path in [file, *re.findall(r"(/\S+) \(0x", call("ldd", file).stdout)]:
        copy = root / Path(path).relative_to("/")
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(path, copy)


@pytest.mark.slow
@needs_root
@pytest.mark.parametrize("libraries", ["the machine's", "too old"])
def test_a_bundle_runs_with_only_a_shell_and_a_driver(tmp_path, bundle, libraries):
    root = tmp_path / "root"
    driver = next(Path("/usr/lib").rglob("liboclgrind-rt-icd.so"))
    for file in (Path("/bin/sh"), driver):
        install_with_libraries(file, root)
    for folder in ("etc/OpenCL/vendors", "tmp"):
        (root / folder).mkdir(parents=True)
    (root / "etc/OpenCL/vendors/only.icd").write_text(f"{driver}\n")
    assert not [*root.rglob("python*"), *root.rglob("libOpenCL*"), *root.rglob("libarchive*")]
    if libraries == "too old":
        call("g++", "-shared", "-xc", "/dev/null", "-o", next(root.rglob("libstdc++.so.6")))
    shutil.unpack_archive(bundle, root)

    isolated = ["env", "-i", shutil.which("unshare"), "--net", f"--root={root}"]
    done = call(*isolated, "/my trip/run.sh", "--samples=1")
    assert ("bundle's own libraries" in done.stderr) == (libraries == "too old")
    rows = results(root / "my trip/results")
    assert [(r["status"], r["input"]) for r in rows] == [("ok", 'it\'s $(a) "matrix".mtx')] * 4


@needs_root
def test_merge_keeps_the_rows_of_every_machine_once(tmp_path, bundle):
    for machine in ("north", "south"):
        shutil.unpack_archive(bundle, tmp_path / machine)
        call(*on(machine), tmp_path / machine / "my trip/run.sh", "--samples=2", "--finalists=0")
    for _ in range(2):
        call(
            "clsweep", "merge", tmp_path / "north", tmp_path / "south", "--out", tmp_path / "study"
        )
        assert (
            sorted(r["machine"] for r in results(tmp_path / "study"))
            == ["north"] * 4 + ["south"] * 4
        )


def test_shards_cover_every_design_once(tmp_path):
    for name in "abcde":
        row_design(tmp_path, name)
    shards = [
        call("clsweep", "run", tmp_path, *QUICKLY, "--shard", shard).stdout.splitlines()[1:]
        for shard in ("1/3", "2/3", "0/3", "7/7")
    ]
    assert ["".join(line[1] for line in lines) for lines in shards] == ["ad", "be", "c", ""]
    host = call("clsweep-host", "run", tmp_path, *QUICKLY, "--shard=2/3").stdout.splitlines()[1:]
    assert "".join(line[1] for line in host) == "be"
    assert sorted(row["rank"] for row in results(tmp_path)) == list("12345")

    done = call("clsweep", "run", tmp_path, *QUICKLY)
    assert "5 results were already on record" in done.stderr and "finalist" in done.stderr
    call("clsweep", "run", tmp_path, *QUICKLY, "--force")
    call("clsweep", "merge", tmp_path)
    assert len(results(tmp_path)) == 5
    assert "I/N" in call("clsweep", "run", tmp_path, "--shard=4/3", status=2).stderr


def test_a_folder_without_design_json_is_named_and_takes_no_place_in_a_shard(tmp_path):
    for name in "abcd":
        row_design(tmp_path, name)
    (tmp_path / "designs/b/design.json").unlink()
    done = call("clsweep", "run", tmp_path, *QUICKLY, "--shard=2/2")
    assert "b: found no design.json, so it is left out" in done.stderr
    assert [row["design"] for row in results(tmp_path)] == ["c"]


def test_a_folder_without_records_is_refused_and_the_others_merge(tmp_path):
    row_design(tmp_path / "a", "sound")
    call("clsweep", "run", tmp_path / "a", *QUICKLY)
    done = call(
        "clsweep", "merge", tmp_path / "b", tmp_path / "a", "--out", tmp_path / "c", status=2
    )
    assert "no such folder" in done.stderr
    assert results(tmp_path / "c") == results(tmp_path / "a")


def test_a_refused_input_leaves_no_bundle(tmp_path):
    row_design(tmp_path / "study", "sound")
    (tmp_path / "bad.mtx").write_text("%%MatrixMarket matrix coordinate real general\n1 1 1\n")
    flags = ["--input", tmp_path / "bad.mtx", "--out", tmp_path / "out/b.tar.gz"]
    assert "bad.mtx" in call("clsweep", "bundle", tmp_path / "study", *flags, status=2).stderr
    assert list((tmp_path / "out").iterdir()) == []


def test_shards_in_folders_of_their_own_merge_into_a_whole_sweep(tmp_path):
    space = ["spmv", "--variant=csr", "--space=quick", "--knob=UNROLL_F=1", "--knob=BLOCKDIM=4"]
    for shard in "12":
        call("clsweep", "sweep", *space, *QUICKLY, f"--shard={shard}/2", "--out", tmp_path / shard)
    call("clsweep", "merge", tmp_path / "1", tmp_path / "2", "--out", tmp_path / "all")
    assert (
        "2 results were already on record"
        in call("clsweep", "run", tmp_path / "all", *QUICKLY).stderr
    )
    call("clsweep", "export", tmp_path / "all", "--best")


@needs_root
def test_another_machines_rows_of_another_matrix_are_ranked_apart(tmp_path):
    for machine, rows in (("north", 9), ("south", 20)):
        row_design(tmp_path / machine, "sound")
        matrix = write_matrix(tmp_path / "a.mtx", rows=rows)
        call(*on(machine), "clsweep", "run", tmp_path / machine, "--input", matrix, "--samples=2")
    call("clsweep", "merge", tmp_path / "south", tmp_path / "north", "--out", tmp_path / "all")
    rows = results(tmp_path / "all")
    assert [(row["rows"], row["rank"]) for row in rows] == [("9", "1"), ("20", "1")]
    assert all(row["input"] == f"a.mtx nnz={row['nnz']} rows={row['rows']}" for row in rows)


@pytest.mark.slow
def test_a_bundled_suite_finds_nvidias_driver_without_its_icd_file(tmp_path, monkeypatch):
    (tmp_path / "s.toml").write_text(
        'space = "quick"\nsamples = 1\nprofile = "h100"\n[[study]]\noperation = "gemm"\n'
        'variants = ["plain"]\nknobs = { BLOCKDIM = [4], UNROLL_F = [1], VECT_WIDTH = [4] }\n'
        'sizes = [{ "m=n=k" = 4 }]\n'
    )
    call("clsweep", "suite", "s.toml", "--bundle", "trip.tgz", cwd=tmp_path)
    shutil.unpack_archive(tmp_path / "trip.tgz", tmp_path)
    driver = next(Path("/usr/lib").rglob("liboclgrind-rt-icd.so"))
    (tmp_path / "libnvidia-opencl.so.1").symlink_to(driver)
    monkeypatch.delenv("OCL_ICD_VENDORS", raising=False)
    call(tmp_path / "trip/run.sh", "--device=oclgrind", env={"LD_LIBRARY_PATH": str(tmp_path)})
    assert [row["status"] for row in results(tmp_path / "trip/results")] == ["ok"]


@pytest.mark.slow
def test_a_suite_runs_from_a_bundle_that_makes_its_own_matrices(tmp_path):
    (tmp_path / "home").mkdir()
    write_matrix(tmp_path / "home/it's.mtx")
    (tmp_path / "home/mine.toml").write_text(
        """
        space = "quick"
        samples = 2
        matrices.twice = "--kind repeat --input \\"it's.mtx\\" --copies 2"
        [[study]]
        operation = "spmv"
        variants = ["csr"]
        knobs = { BLOCKDIM = [4], UNROLL_F = [1] }
        inputs = ["twice", "it's.mtx"]
        [[study]]
        operation = "gemm"
        variants = ["plain"]
        sizes = [{ "m=n=k" = [8, 9] }]
        baselines = ["clblast=/nowhere"]
        [[study]]
        operation = "opsa"
        variants = ["fixed"]
        sizes = [{ J = 8 }]
        """
    )
    call("clsweep", "suite", "home/mine.toml", "--bundle", "my trip.tgz", cwd=tmp_path)
    assert sorted(path.name for path in tmp_path.glob("[!.]*")) == ["home", "my trip.tgz"]
    shutil.rmtree(tmp_path / "home")
    shutil.unpack_archive(tmp_path / "my trip.tgz", tmp_path)
    for _ in range(2):
        done = call(tmp_path / "my trip/run.sh", "--samples=3", status=2)
        assert "--baseline clblast" in done.stderr
    assert "already on record" in done.stderr
    rows = results(tmp_path / "my trip/results")
    assert {(r["operation"], r["input"], r["rows"], r["status"], r["samples"]) for r in rows} == {
        ("spmv", "twice.npz", "74", "ok", "3"),
        ("spmv", "it's.mtx", "37", "ok", "3"),
        ("opsa", "generated J=8", "", "ok", "3"),
    }
