# SPDX-License-Identifier: BSD-3-Clause
"""The ways to install clsweep, away from the checkout."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from sweeping import call, results

CHECKOUT = Path(__file__).parents[2]
SYSTEM_ONLY = {"PATH": os.defpath, "PYTHONPATH": ""}


@pytest.mark.slow
def test_the_wheel_works_in_a_clean_environment(tmp_path):
    # With the checkout's compiler and include paths, ccache has every object already.
    launcher = {"CMAKE_CXX_COMPILER_LAUNCHER": shutil.which("ccache") or "", "CXX": "c++"}
    layers = f"--config-settings=cmake.define.CLSWEEP_LAYERS_DIR={CHECKOUT / 'build/layers'}"
    building = [sys.executable, "-m", "pip", "wheel", "--quiet", "--no-deps", layers, CHECKOUT]
    subprocess.run(building, cwd=tmp_path, env=os.environ | launcher, check=True)
    call(sys.executable, "-m", "venv", tmp_path / "env")
    installing = [tmp_path / "env/bin/pip", "install", "--quiet", "--no-compile"]
    subprocess.run([*installing, *tmp_path.glob("*.whl")], check=True)

    def installed(program, *arguments):
        return call(tmp_path / "env/bin" / program, *arguments, cwd=tmp_path, env=SYSTEM_ONLY)

    quickly = ["--space=quick", "--knob=UNROLL_F=1", "--knob=VECT_WIDTH=4", "--samples=2"]
    installed("csr_gen", "--kind=stencil2d", "-n", "9", "--seed=1", "--out=a.npz")
    installed("clsweep", "sweep", "spmv", *quickly, "--input=a.npz", "--profile=v100", "--out=a")
    installed("clsweep", "new", "own")
    installed("clsweep", "tune", "own", *quickly, "--budget=1", "--size=n=9", "--out=b")
    assert {row["status"] for out in "ab" for row in results(tmp_path / out)} == {"ok"}
    for command in (["report", "a"], ["export", "a", "--best"], ["bundle", "a", "--out=a.tar.gz"]):
        installed("clsweep", *command)
    assert "smoke, standard" in " ".join(installed("clsweep", "suite", "--help").stdout.split())


def test_cmake_installs_the_two_binaries_and_no_python(tmp_path):
    call("cmake", "--install", CHECKOUT / "build", "--prefix", tmp_path)
    files = sorted(str(f.relative_to(tmp_path)) for f in tmp_path.rglob("*") if f.is_file())
    assert files == ["bin/clsweep-host", "bin/csr_gen"]
    assert "Portable" in call(tmp_path / files[0], "devices", env=SYSTEM_ONLY).stdout
