# SPDX-License-Identifier: BSD-3-Clause
"""Small FPGA designs, and their builds by the stand-ins for aoc and v++ in tests/doubles."""

import json
import os
import shlex
import sys
from pathlib import Path

import pytest
from xxhash import xxh3_128_hexdigest

from clsweep.fpga.synthesis import synthesize
from clsweep.spec.tool_settings import ToolSettings
from sweeping import launch, write_design

INTEL, AMD = "intel-fpga", "amd-fpga"
DOUBLES = Path(__file__).parents[1] / "doubles"
each_target = pytest.mark.parametrize("target", [INTEL, AMD])


@pytest.fixture(autouse=True)
def calls(tmp_path, monkeypatch):
    """Puts the stand-ins on the path. Returns a function that gives their calls since its last."""
    file = tmp_path / "calls"
    path = [str(DOUBLES), str(Path(sys.executable).parent), os.environ["PATH"]]
    monkeypatch.setenv("PATH", os.pathsep.join(path))
    monkeypatch.setenv("CLSWEEP_DOUBLE_CALLS", str(file))
    monkeypatch.setenv("CLSWEEP_DOUBLE_GATE", str(tmp_path / "gate"))

    def take():
        file.touch()
        lines = file.read_text().splitlines()
        file.unlink()
        return [shlex.join(json.loads(line)) for line in lines]

    return take


@pytest.fixture
def design(tmp_path):
    def write(name="d", target=INTEL, fault="", units=1, unroll=1, **fields):
        source = f"#define COMP_U {units}\n#define UNROLL_F {unroll}\n"
        source += f"// {name} is a circuit of its own.\n"
        source += f"// double-fault: {fault}\n" if fault else ""
        usual = {"knobs": {"COMP_U": units}, "steps": [launch("spmv", "y", "rows", cut=True)]}
        folder = tmp_path / "my designs" / name
        return write_design(folder, source, target=target, **usual | fields)

    return write


def build(*designs, stage="hardware", jobs=1, timeout_s=None, redo="nothing", dry=False, **given):
    settings = ToolSettings(**{"platform": "p"} | given)
    options = {"jobs": jobs, "timeout_s": timeout_s, "redo": redo, "dry_run": dry}
    return synthesize(designs, stage, settings, **options)


def manifest(folder, stage="hardware"):
    (file,) = folder.glob(f"build/*/{stage}.json")
    return json.loads(file.read_text())


def binary(folder, stage="hardware"):
    (file,) = folder.glob(f"build/*/{manifest(folder, stage)['binary']}")
    assert xxh3_128_hexdigest(file.read_bytes()) == manifest(folder, stage)["binary_hash"]
    return file
