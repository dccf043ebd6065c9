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
    # With paths relative to the build folder, as in scripts/setup.sh, ccache has every object.
    launcher = {"CMAKE_CXX_COMPILER_LAUNCHER": shutil.which("ccache") or "", "CXX": "c++"}
    launcher["CCACHE_BASEDIR"] = str(tmp_path / "build")
    folder = f"--config-settings=build-dir={tmp_path / 'build'}"
    building = [sys.executable, "-m", "pip", "wheel", "--quiet", "--no-deps", folder, CHECKOUT]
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
    product = "import clsweep as c, scipy.sparse as s; print(c.aslinearoperator(s.eye(2)) @ [3, 4])"
    assert installed("python", "-c", product).stdout == "[3. 4.]\n"
    assert "smoke, standard" in " ".join(installed("clsweep", "suite", "--help").stdout.split())


def test_cmake_installs_the_binaries_and_the_library_but_no_python(tmp_path):
    call("cmake", "--install", CHECKOUT / "build", "--prefix", tmp_path)
    assert sorted(str(file.relative_to(tmp_path)) for file in tmp_path.glob("*/*")) == [
        *("bin/clsweep-host", "bin/csr_gen", "include/clsweep.h"),
        *("lib/clsweep-designs", "lib/cmake", "lib/libclsweep.so", "lib/libclsweep.so.0"),
        *("lib/libclsweep_capture.so", "lib/libclsweep_host.so", "lib/pkgconfig"),
    ]
    assert "Portable" in call(tmp_path / "bin/clsweep-host", "devices", env=SYSTEM_ONLY).stdout
    symbols = call("nm", "--dynamic", "--defined-only", tmp_path / "lib/libclsweep.so").stdout
    assert all(line.split()[-1].startswith("clsweep_") for line in symbols.splitlines())


def test_a_c_program_needs_only_pkg_config_and_its_own_matrix(tmp_path):
    call(
        "cmake", "--install", CHECKOUT / "build", "--component=library", "--prefix", tmp_path / "a"
    )
    prefix = (tmp_path / "a").rename(tmp_path / "moved")
    found = {"PKG_CONFIG_PATH": str(prefix / "lib/pkgconfig")}
    flags = call("pkg-config", "--cflags", "--libs", "clsweep", env=found).stdout.split()
    source = Path(__file__).with_name("given_csr.c")
    call("cc", "-std=c99", "-Wall", "-Werror", source, *flags, "-o", tmp_path / "program")
    done = call(tmp_path / "program", env=SYSTEM_ONLY)
    assert done.stdout.splitlines() == [
        *("402 50 0", "2 50 4", "1 30 7"),
        *("found columns[1] = 4294967297, expected 1 to 3", "1 30 7"),
    ]


def test_the_default_designs_are_those_of_todays_templates(tmp_path):
    call(sys.executable, CHECKOUT / "scripts/render_default_designs.py", tmp_path)
    call("diff", "--recursive", CHECKOUT / "default-designs", tmp_path)


@pytest.mark.parametrize("sanitized", [False, pytest.param(True, marks=pytest.mark.slow)])
def test_the_solver_builds_against_the_installed_package(tmp_path, sanitized):
    flags = "-fsanitize=address,undefined -fno-sanitize-recover=all" if sanitized else ""

    def build(source, folder, target, *options):
        call("cmake", "-GNinja", "-S", source, "-B", folder, f"-DCMAKE_CXX_FLAGS={flags}", *options)
        call("cmake", "--build", folder, "--target", target, patience_s=900)
        return folder

    built = CHECKOUT / "build"
    if sanitized:  # The library too, and quickly rather than well.
        built = build(CHECKOUT, tmp_path / "library", "clsweep", "-DCMAKE_BUILD_TYPE=None")
    call("cmake", "--install", built, "--component=library", "--prefix", tmp_path / "prefix")
    found = f"-DCMAKE_PREFIX_PATH={tmp_path / 'prefix'}"
    solver = build(CHECKOUT / "examples/cg", tmp_path / "cg", "cg", found) / "cg"

    space = ["--space=single", "--precision=f64", "--size=m=99", "--samples=1"]
    call("clsweep", "sweep", "spmv", *space, "--out", tmp_path / "out")
    call("clsweep", "export", tmp_path / "out", "--best")
    # The driver's compiler keeps memory until the process ends.
    (tmp_path / "leaks").write_text("leak:libpocl\nleak:libLLVM\nleak:libclang\n")
    options = SYSTEM_ONLY | {"LSAN_OPTIONS": f"suppressions={tmp_path / 'leaks'}"}
    lines = call(solver, tmp_path / "out/best", 21, env=options).stdout.splitlines()
    iterations = [int(line.split()[0]) for line in lines]
    assert [float(line.split()[-1]) < 2e-10 for line in lines] == [True, True]
    assert iterations[0] > iterations[1] > 5  # The second matrix is better conditioned.
    assert "design.json" in call(solver, tmp_path, 21, status=1, env=options).stderr


def test_two_files_of_a_folder_may_have_the_same_private_name(tmp_path):
    private = {"a": "int own() {", "b": "int own(int = 0) {", "c": "int other() {"}
    for number, (name, head) in enumerate(private.items(), 1):
        hidden = f"namespace {{\n\n{head}\n  return {number};\n}}\n\n}}  // namespace\n"
        shown = f"int {name}() {{ return {head[4:].partition('(')[0]}(); }}"
        (tmp_path / f"{name}.cpp").write_text(f"// A file.\n{hidden}{shown}\n")
    main = "int a(), b(), c(); int main() { return 100 * a() + 10 * b() + c(); }"
    (tmp_path / "main.cpp").write_text(main)
    (tmp_path / "CMakeLists.txt").write_text(f"""
        cmake_minimum_required(VERSION 3.22)
        project(clash CXX)
        set(CMAKE_UNITY_BUILD ON)
        add_executable(clash a.cpp b.cpp c.cpp main.cpp)
        include("{CHECKOUT}/host/unity.cmake")
        separate_clashing_files(${{PROJECT_SOURCE_DIR}})""")
    call("cmake", "-GNinja", "-S", tmp_path, "-B", tmp_path / "build")
    assert call("cmake", "--build", tmp_path / "build").stdout.count("Building CXX") == 2
    call(tmp_path / "build/clash", status=123)
