# SPDX-License-Identifier: BSD-3-Clause
"""From templates to a board's rows. Compilers and board are stand-ins; binaries are real."""

import json
import shutil

import pytest

from sweeping import build_double, call, results, write_matrix

KNOBS = ["spmv", "--space=quick", "--knob=COMP_U=2", "--knob=UNROLL_F=1", "--knob=VECT_WIDTH=4"]
SPACE = [*KNOBS, "--variant=csr,pipeline"]
QUICKLY = ["--samples=2", "--size=m=100"]


@pytest.fixture(scope="module")
def board_library(tmp_path_factory):
    return build_double("xrt_board", tmp_path_factory.mktemp("board"))


@pytest.fixture
def board(board_library, tmp_path):
    return {"LD_PRELOAD": str(board_library), "CLSWEEP_DRIVER_LOG": str(tmp_path / "board.log")}


@pytest.fixture
def built(tmp_path, vendor_tools):
    out = tmp_path / "study"
    call("clsweep", "generate", *SPACE, "--target=amd-fpga", "--precision=f64", "--out", out)
    call("clsweep", "compile", out, "--stage=hardware", "--platform=p", "--jobs=2")
    return out


def test_a_board_is_programmed_once_for_all_inputs(tmp_path, built, board):
    assert {(row["status"], row["area_stage"]) for row in results(built)} == {("built", "fitted")}
    inputs = [write_matrix(tmp_path / "inputs" / f"{seed}.mtx", seed=seed) for seed in range(3)]
    done = call("clsweep", "run", built, "--input", inputs[0].parent, "--samples=2", env=board)
    rows = results(built)
    assert [(row["status"], row["device"]) for row in rows] == [("ok", "stand-in board")] * 6
    assert all(row["logic"] and row["clock_mhz"] and row["rank"] for row in rows)
    assert (tmp_path / "board.log").read_text().split() == ["programmed"] * 2
    assert "Pareto front of time and logic" in done.stderr


def test_a_binary_of_another_source_is_refused(tmp_path, built, board):
    edited, swapped = sorted((built / "designs").iterdir())
    shutil.copyfile(next(edited.rglob("*.xclbin")), next(swapped.rglob("*.xclbin")))
    with (edited / "kernel.cl").open("a") as source:
        source.write("// Edited after the synthesis.\n")
    call("clsweep", "run", built, *QUICKLY, env=board, status=1)
    first, second = results(built)
    assert first["status"] == second["status"] == "build_error"
    assert "built from another source" in first["message"]
    assert "is not the binary that was built" in second["message"]
    assert not (tmp_path / "board.log").exists()

    call("clsweep", "compile", built, "--stage=hardware", "--platform=p")
    call("clsweep", "run", built, *QUICKLY, env=board)
    assert [row["status"] for row in results(built)] == ["ok", "ok"]


def test_a_bundle_takes_the_binaries_to_the_board_and_merge_brings_the_rows(tmp_path, built, board):
    call("clsweep", "bundle", built, "--size=m=100", "--out", tmp_path / "trip.tar.gz")
    shutil.unpack_archive(tmp_path / "trip.tar.gz", tmp_path)
    assert not list(tmp_path.glob("trip/**/*.log"))
    call(tmp_path / "trip/run.sh", "--samples=2", env=board)
    call("clsweep", "merge", built, tmp_path / "trip")
    assert [(r["status"], r["area_stage"]) for r in results(built)] == [("ok", "fitted")] * 2


def test_a_bundle_carries_the_emconfig(tmp_path, vendor_tools):
    out, env = tmp_path / "study", {"CLSWEEP_DOUBLE_BINARY_COMMAND": ""}
    call("clsweep", "generate", *KNOBS, "--variant=csr", "--target=amd-fpga", "--out", out)
    call("clsweep", "compile", out, "--stage=emulate", "--platform=p", env=env)
    call("clsweep", "bundle", out, "--size=m=9", "--out", tmp_path / "trip.tar.gz")
    shutil.unpack_archive(tmp_path / "trip.tar.gz", tmp_path)
    (binary,) = (tmp_path / "trip").rglob("*.xclbin")
    assert binary.with_name("emconfig.json").is_file()


@pytest.mark.parametrize("target", ["intel-fpga", "amd-fpga"])
def test_the_worst_innermost_interval_is_a_column(tmp_path, vendor_tools, target):
    call("clsweep", "generate", *SPACE, f"--target={target}", "--out", tmp_path)
    with next(tmp_path.glob("designs/pipeline*/kernel.cl")).open("a") as source:
        source.write("// double-interval: 1\n// double-interval: 7\n// double-interval: 2\n")
    env = {"CLSWEEP_DOUBLE_BINARY_COMMAND": ""}
    for stage in ("estimate", "hardware"):
        call("clsweep", "compile", tmp_path, f"--stage={stage}", "--platform=p", env=env)
        found = {row["variant"]: row["initiation_interval"] for row in results(tmp_path)}
        assert found == {"csr": "", "pipeline": "7"}


def test_the_emulator_runs_its_saved_binary_in_a_new_process(tmp_path, vendor_tools, emulator):
    env = {"CLSWEEP_DOUBLE_BINARY_COMMAND": "build_binary emulation"}
    call("clsweep", "generate", *SPACE, "--target=intel-fpga", "--out", tmp_path)
    call("clsweep", "compile", tmp_path, "--stage=emulate", env=env)
    done = call("clsweep-host", "run", tmp_path, *QUICKLY, "--format=json")
    for record in map(json.loads, done.stdout.splitlines()):
        manifest = tmp_path / "designs" / record["design"] / "build/intel-fpga/emulate.json"
        assert (record["status"], record["emulated"]) == ("ok", True)
        assert record["binary_hash"] == json.loads(manifest.read_text())["binary_hash"]
    assert "[build" not in done.stderr and len(done.stdout.splitlines()) == 2


def test_a_sweep_sets_estimates_against_times_and_skips_what_does_not_fit(tmp_path, vendor_tools):
    space = ["spmv", "--target=intel-fpga", "--space=quick", "--variant=csr", "--knob=COMP_U=1"]
    flags = ["--knob=VECT_WIDTH=1,16", "--knob=UNROLL_F=1,64", "--device=cpu", "--stage=estimate"]
    done = call("clsweep", "sweep", *space, *flags, *QUICKLY, "--out", tmp_path)
    rows = {(row["UNROLL_F"], row["VECT_WIDTH"]): row for row in results(tmp_path)}
    assert (rows["1", "1"]["status"], rows["1", "1"]["area_stage"]) == ("ok", "estimated")
    assert rows["64", "16"]["status"] == "unsupported" and "not fit" in rows["64", "16"]["message"]
    front = done.stderr.partition("Pareto front")[2]
    assert rows["1", "1"]["design"] in front and rows["64", "16"]["design"] not in front


def test_without_the_compiler_only_a_dry_run_works(tmp_path):
    call("clsweep", "generate", *SPACE, "--target=intel-fpga", "--out", tmp_path)
    command = ["clsweep", "compile", tmp_path, "--stage=hardware", "--seed=7", "--board=b"]
    assert "aoc -board=b -seed=7 kernel.cl" in call(*command, "--dry-run").stdout
    assert call(*command, status=2).stderr.count("found no program aoc") == 1
    assert "--stage" in call("clsweep", "compile", tmp_path, "--board=b", status=2).stderr


def test_rows_follow_the_synthesis_as_it_fails_succeeds_and_changes(tmp_path, vendor_tools, board):
    def rows():
        return sorted(
            (r["device"][:7], r["status"], r["clock_mhz"], r["emulated"]) for r in results(tmp_path)
        )

    compiling = ["clsweep", "compile", tmp_path, "--stage=hardware", "--platform=p"]
    running = ["clsweep", "run", tmp_path, *QUICKLY]
    call("clsweep", "generate", *KNOBS, "--variant=csr", "--target=amd-fpga", "--out", tmp_path)
    assert (
        "no binary"
        in call("clsweep", "bundle", tmp_path, "--size=m=9", "--out", tmp_path / "a.tgz").stderr
    )
    call(*compiling, env={"CLSWEEP_DOUBLE_FAULT": "crash"}, status=1)
    call(*running, "--device=cpu")
    cpu = results(tmp_path)[0]["device"][:7]
    assert rows() == [("", "build_error", "", ""), (cpu, "ok", "", "")]
    call(*running, env=board, status=1)
    call(*compiling, "--retry-failed", "--clock-mhz=200")
    assert rows() == [(cpu, "ok", "200", "")]

    call("clsweep", "compile", tmp_path, "--stage=emulate", "--platform=p")
    for mode in ({}, {"XCL_EMULATION_MODE": "sw_emu"}):
        call(*running, env=board | mode)
    # The emulated device is named after the platform in emconfig.json.
    on_board = [("p", "ok", "200", "true"), ("stand-i", "ok", "200", "")]
    assert rows() == sorted([(cpu, "ok", "200", ""), *on_board])
    call(*compiling, "--clock-mhz=100", env={"CLSWEEP_DOUBLE_BINARY_COMMAND": ""})
    assert [row[3] for row in rows() if row[0] != cpu] == ["true"]
