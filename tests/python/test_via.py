# SPDX-License-Identifier: BSD-3-Clause
"""A device in another machine, behind a real sshd."""

import shlex
import shutil
import signal
from pathlib import Path

import pytest

import clsweep
from own_kernels import write_operation
from ssh_board import descendants
from sweeping import (
    HANG,
    Background,
    build_double,
    call,
    parse_csv,
    results,
    row_design,
    wait_for,
    write_matrix,
)

SPACE = ["spmv", "--variant=csr", "--space=quick", "--knob=UNROLL_F=1", "--knob=BLOCKDIM=4"]
FPGA = ["spmv", "--target=amd-fpga", "--variant=csr", "--knob=COMP_U=1,2", "--knob=VECT_WIDTH=1"]
FPGA += ["--knob=UNROLL_F=1,2", "--size=m=64", "--samples=2", "--stage=hardware", "--platform=p"]

pytestmark = pytest.mark.slow


def test_a_sweep_there_is_like_one_here_and_nothing_travels_twice(tmp_path, board):
    assert call("clsweep", "devices", board.via()).stdout == call("clsweep", "devices").stdout
    matrix = write_matrix(tmp_path / 'it\'s $(touch a) `b` "c";\n*.mtx')
    (tmp_path / "bad.mtx").write_text("%%MatrixMarket matrix coordinate real general\n1 1 1\n")
    sweep = ["clsweep", "sweep", *SPACE, "--precision=f32,f64", "--samples=2", "--input", matrix]
    there = [*sweep, "--out", tmp_path / "there", board.via()]
    done = call(*there, "--input", tmp_path / "bad.mtx", status=2)
    assert "bad.mtx" in done.stderr and done.stderr.count("Sending") == 1
    call(*sweep, "--out", tmp_path / "here")

    def summary(rows):
        return sorted((r["design"], r["input"], r["status"], r["nnz"]) for r in rows)

    assert summary(parse_csv(done.stdout)) == summary(results(tmp_path / "here"))
    assert sorted(row["rank"] for row in results(tmp_path / "there")) == list("1122")
    assert "4 results were already on record" in (again := call(*there)).stderr
    assert "Sending" not in again.stderr

    folders = [tmp_path / "here", tmp_path / "there"]
    compared = call("clsweep", "compare", *folders, "--retime", board.via(), "--format=csv")
    again = {float(row["b_time_ms"]) for row in parse_csv(compared.stdout)}
    assert len(again) > 1 and again != {float(row["time_ms"]) for row in results(folders[1])}
    call("clsweep", "cache", "--clear", board.via())
    assert not [*board.cache.glob("via/*/*")]


@pytest.mark.parametrize("mishap", ["cut", "reboot"])
def test_a_lost_link_loses_no_record(tmp_path, board, mishap):
    for name in "abd":
        row_design(tmp_path, name)
    row_design(tmp_path, "c", term=HANG)
    command = ["clsweep", "run", tmp_path, "--size=m=40", "--timeout=1000", "--finalists=0"]
    with Background(tmp_path / "log", *command, board.via()) as sweep:
        wait_for(lambda: len([*tmp_path.glob("via/*/records/*.json")]) >= 2)
        board.cut(everything=mishap == "reboot")
        assert sweep.status() == 2
    assert "the same command resumes" in (tmp_path / "log").read_text()
    early = {row["design"]: row["time_ms"] for row in results(tmp_path)}
    assert early.keys() == {"a", "b"}
    row_design(tmp_path, "c")
    if mishap == "reboot":
        shutil.rmtree(board.cache / "via")
    for record in board.cache.glob("via/sweeps/*/records/*.json"):
        record.write_text("")
    call(*command, board.via(OTHER="words"))
    late = {row["design"]: row["time_ms"] for row in results(tmp_path)}
    assert len(late) == 4 and early.items() < late.items()


def test_the_host_there_ends_with_the_link(tmp_path, board):
    row_design(tmp_path, "endless", term=HANG)
    command = ["clsweep", "run", tmp_path, "--size=m=40", "--timeout=1000"]
    with Background(tmp_path / "log", *command, board.via()) as sweep:
        wait_for(lambda: sum("clsweep" in name for _, name in descendants(board.server.pid)) > 1)
        sweep.wait_for_text("[build 1/1]")
        hosts = [pid for pid, name in descendants(board.server.pid) if "clsweep" in name]
        sweep.process.send_signal(signal.SIGINT)
        assert sweep.status() == 130
        commands = [Path(f"/proc/{pid}/exe") for pid in hosts]
        wait_for(lambda: not any(each.exists() for each in commands))


def test_records_take_the_time_of_the_machine_that_asks(tmp_path):
    row_design(tmp_path, "sound")
    flags = ["--size=m=40", "--samples=1", "--format=json"]
    done = call("clsweep-host", "--now=1000000000000000", "run", tmp_path, *flags)
    assert '"measured_at":"2001-09-09T' in done.stdout


def test_a_search_of_your_own_kernel_and_a_suite(tmp_path, board):
    own = write_operation(tmp_path / "own", keys="knobs = { TILE = [1, 2, 3] }")
    flags = ["--samples=2", "--out", tmp_path / "out", board.via()]
    call("clsweep", "tune", own, "--budget=3", "--batch=2", "--size=n=8,12", *flags)
    rows = clsweep.load(tmp_path / "out").records
    assert sorted((row["dimensions"]["n"], row["rank"]) for row in rows) == [
        (n, rank) for n in (8, 12) for rank in (1, 2, 3)
    ]
    call("clsweep", "export", tmp_path / "out", "--best", board.via())

    (tmp_path / "s.toml").write_text('[[study]]\noperation = "./own"\n')
    call("clsweep", "suite", tmp_path / "s.toml", *flags[:2], tmp_path / "suite", board.via())
    assert [row["status"] for row in results(tmp_path / "suite")] == ["ok"] * 3


def test_an_fpga_search_synthesizes_here_and_times_there(tmp_path, board, vendor_tools):
    via = board.via(LD_PRELOAD=build_double("xrt_board", tmp_path))
    calls = {"CLSWEEP_DOUBLE_CALLS": str(tmp_path / "calls")}
    for budget in (2, 3):
        flags = [f"--budget={budget}", "--batch=1", "--out", tmp_path / "out", via]
        call("clsweep", "tune", *FPGA, *flags, env=calls)
        rows = results(tmp_path / "out")
        assert (tmp_path / "calls").read_text().count('"-l"') == len(rows) == budget
        assert all(
            row["time_ms"] and row["logic"] and row["device"] == "stand-in board" for row in rows
        )


def test_the_host_for_arm_is_chosen_and_verifies_spmv(tmp_path, arm_host):
    """Only the kernel could start an Arm program by itself, so a script starts QEMU."""
    root = arm_host / "root"
    driver = next(root.glob("usr/lib/**/liboclgrind-rt-icd.so"))
    (tmp_path / "only.icd").write_text(f"{driver}\n")
    qemu = [
        "qemu-aarch64",
        "-L",
        root,
        "-E",
        f"LD_LIBRARY_PATH={driver.parent}:{root}/usr/lib/aarch64-linux-gnu",
    ]
    scripts = {
        "bin/uname": "echo aarch64",
        "clsweep/hosts/aarch64/libexec/clsweep-host": "exec "
        + shlex.join(map(str, [*qemu, arm_host / "libexec/clsweep-host"]))
        + ' "$@"',
    }
    for name, line in scripts.items():
        (tmp_path / name).parent.mkdir(parents=True)
        (tmp_path / name).write_text(f"#!/bin/sh\n{line}\n")
        (tmp_path / name).chmod(0o755)
    via = f"--via=env PATH={tmp_path}/bin:/usr/bin:/bin OCL_ICD_VENDORS={tmp_path}/only.icd"
    row_design(tmp_path / "out", "right")
    row_design(tmp_path / "out", "wrong", store="y[row] = sum + (row == 7);")
    flags = ["--input", write_matrix(tmp_path / "a.mtx"), "--samples=1", via]
    call("clsweep", "run", tmp_path / "out", *flags, status=1, env={"XDG_DATA_HOME": str(tmp_path)})
    assert {row["design"]: row["status"] for row in results(tmp_path / "out")} == {
        "right": "ok",
        "wrong": "wrong",
    }
    missing = call("clsweep", "devices", via, status=2, env={"XDG_DATA_HOME": str(root)})
    assert "cross_build.sh aarch64" in missing.stderr


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--via=board"], "cannot start board"),
        (["--via=false"], "ended with status 1"),
        (["--via=env PATH=/nowhere /bin/sh -s"], "head"),
        (["--via=ssh 'board"], "No closing quotation"),
        (["--via=env", "--host=nothing"], "found no host for nothing"),
        (["--via=env CLSWEEP_CACHE_DIR=/dev/null"], "/dev/null"),
        (["--via=env OCL_ICD_VENDORS=/dev/null"], "no OpenCL"),
        (["--via=env", "--save=saved"], "--save"),
        (["--via=env", "--executor=slurm"], "disturb"),
        (["--host=aarch64"], "without --via"),
    ],
)
def test_mistakes_are_named(tmp_path, flags, cause):
    assert cause in call("clsweep", "sweep", *SPACE, "--out", tmp_path, *flags, status=2).stderr
