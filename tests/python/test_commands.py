# SPDX-License-Identifier: BSD-3-Clause
"""The commands as a user meets them: help, spaces, progress and the verdict."""

import contextlib
import csv
import json
import os
import pty
import re
import subprocess
from pathlib import Path

import pytest

from sweeping import PATIENCE_S, call, parse_csv, results, row_design

KNOBS = ("BLOCKDIM", "COMP_U", "UNROLL_F", "VECT_WIDTH")
COMMANDS = """devices cache new generate compile run sweep tune suite status bundle merge
    report compare export area sol strassen"""
DATA = os.environ.get("CLSWEEP_TEST_DATA")
ONE_VARIANT = ("spmv", "--variant=csr", "--knob=UNROLL_F=1", "--knob=VECT_WIDTH=1")


@pytest.mark.parametrize("command", COMMANDS.split())
def test_every_command_has_help(command):
    assert call("clsweep", command, "--help").stdout.startswith(f"usage: clsweep {command}")


def test_the_host_knows_the_flags_and_the_version_of_the_scripts():
    groups = call("clsweep", "run", "--help").stdout.split("\n\n", 1)[1].partition("cluster:")[0]
    flags = set(re.findall(r"^  (--[a-z-]+)", groups, re.MULTILINE)) - {"--via", "--host"}
    assert {"--input", "--samples"} <= flags
    assert flags <= set(re.findall(r"--[a-z-]+", call("clsweep-host", "run", "--help").stdout))
    versions = {call(name, "--version").stdout.split()[1] for name in ("clsweep", "clsweep-host")}
    assert len(versions) == 1


def test_without_a_device_only_generating_works(tmp_path):
    (tmp_path / "vendors").mkdir()
    env = {"OCL_ICD_VENDORS": str(tmp_path / "vendors"), "OCL_ICD_FILENAMES": ""}
    call("clsweep", "generate", *ONE_VARIANT, "--out", tmp_path, env=env)
    for command in (["devices"], ["run", tmp_path], ["sweep", "spmv", "--out", tmp_path]):
        assert "no OpenCL device" in call("clsweep", *command, env=env, status=2).stderr


def test_a_sweep_logs_plain_lines_and_names_the_fastest(tmp_path):
    # Three groups of 16 leave some of the parts empty; 40 groups of 1 do not divide by 3 or 7.
    knobs = ["--knob=BLOCKDIM=1,16", "--knob=COMP_U=1,3,7"]
    done = call("clsweep", "sweep", *ONE_VARIANT, *knobs, "--size=m=40", "--out", tmp_path)
    rows = results(tmp_path)
    assert parse_csv(done.stdout) == rows
    assert [row["status"] for row in rows] == ["ok"] * 6
    assert all(float(row["ci_low_ms"]) <= float(row["time_ms"]) for row in rows)
    assert f"Fastest: {min(rows, key=lambda row: int(row['rank']))['design']}," in done.stderr
    assert re.findall(r"^\[run (\d)/6\]", done.stderr, re.MULTILINE) == list("123456")
    assert not re.search("[\r\x1b]", done.stderr)
    again = call("clsweep", "run", tmp_path, "--size=m=40", "--format=json")
    printed = [json.loads(line)["design"] for line in again.stdout.splitlines()]
    assert printed == sorted(row["design"] for row in rows)


def test_a_closed_standard_output_harms_no_file(tmp_path):
    row_design(tmp_path, "sound")
    call("clsweep", "run", tmp_path, "--size=m=40", "--samples=2", preexec_fn=lambda: os.close(1))
    assert [row["status"] for row in results(tmp_path)] == ["ok"]
    assert (tmp_path / ".lock").read_text() == ""


def test_a_terminal_gets_a_bar_with_the_time_left(tmp_path):
    row_design(tmp_path, "first")
    row_design(tmp_path, "second")
    screen, terminal = pty.openpty()
    command = ["clsweep", "run", tmp_path, "--size=m=40", "--samples=2"]
    with subprocess.Popen(command, stdout=terminal, stderr=terminal) as process:
        os.close(terminal)
        shown = b""
        with contextlib.suppress(OSError):  # Linux ends a terminal's output with EIO.
            while chunk := os.read(screen, 4096):
                shown += chunk
        os.close(screen)
        assert process.wait(PATIENCE_S) == 0
    assert re.search(rb"run \[#+ +\] 1/2, \d+:\d\d left", shown)
    assert b"Fastest: " in shown
    assert b"[run 1/2]" not in shown
    assert b"design,operation" not in shown


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["spvm"], "did you mean spmv?"),
        (["spmv", "--variant=cssr"], "did you mean csr?"),
        (["spmv", "--knob=blockdim=4"], "did you mean BLOCKDIM?"),
        (["spmv", "--knob=VECT_WIDTH=3"], "no valid design"),
        (["spmv", "--space=full", f"--knob=BLOCKDIM={str(list(range(1, 9000)))[1:-1]}"], "10,000"),
    ],
    ids=["operation", "variant", "knob", "value", "too many"],
)
def test_a_bad_space_is_refused_before_anything_is_written(tmp_path, flags, message):
    assert message in call("clsweep", "generate", *flags, "--out", tmp_path, status=2).stderr
    assert list(tmp_path.iterdir()) == []


@pytest.fixture(scope="module")
def spector(tmp_path_factory):
    out = tmp_path_factory.mktemp("spector")
    call("clsweep", "generate", "spmv", "--space=spector", "--out", out)
    knobs = [json.loads(file.read_text())["knobs"] for file in out.glob("designs/*/design.json")]
    return sorted(tuple(each[name] for name in KNOBS) for each in knobs)


def test_spector_has_740_designs(spector):
    assert len(spector) == len(set(spector)) == 740


@pytest.mark.skipif(not DATA, reason="CLSWEEP_TEST_DATA is not set")
def test_spector_is_the_published_space(spector):
    with Path(DATA, "design-spaces", "spmv_5000.csv").open(newline="") as file:
        published = [tuple(int(row[name]) for name in KNOBS) for row in csv.DictReader(file)]
    assert spector == sorted(published)
