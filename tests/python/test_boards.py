# SPDX-License-Identifier: BSD-3-Clause
"""The host on FPGA boards, with PoCL behaving as the sources of the vendors' runtimes do."""

import json
import shutil
import sys

import pytest

from sweeping import (
    build_double,
    by_design,
    call,
    launch,
    results,
    row_design,
    run,
    statuses,
    write_matrix,
)

SPMV = launch("spmv", "rows Ap Aj Ax x y state", "rows")
STATE = {"name": "state", "type": "i32", "count": "rows"}
SPREAD = {"CLSWEEP_DOUBLE_BANKS": "8"}
MULTIPLY = """
import sys, numpy, scipy.sparse, clsweep
matrix = scipy.sparse.random_array((4000, 50), density=0.1, format="csr", dtype="f4", rng=1)
x = numpy.ones(50, "f4")
try:
    kernel = clsweep.Kernel(sys.argv[1], A=matrix)
    print(kernel.device, numpy.allclose(kernel(x=x), matrix @ x))
except Exception as error:
    print(type(error).__name__, error)
"""


@pytest.fixture(scope="module")
def doubles(tmp_path_factory):
    folder = tmp_path_factory.mktemp("boards")
    return {name: str(build_double(name, folder)) for name in ("xrt_board", "intel_board")}


@pytest.fixture
def xrt(doubles, tmp_path):
    return {"LD_PRELOAD": doubles["xrt_board"], "CLSWEEP_COMMAND_LOG": str(tmp_path / "commands")}


@pytest.fixture
def intel(doubles, tmp_path):
    """Two boards of one model."""
    log = {"CLSWEEP_DRIVER_LOG": str(tmp_path / "opened")}
    return {"LD_PRELOAD": doubles["intel_board"], "POCL_DEVICES": "pthread pthread"} | log


@pytest.fixture
def problem(tmp_path):
    return ["--input", write_matrix(tmp_path / "a.mtx", rows=64)]


@pytest.fixture
def synthesize(tmp_path, vendor_tools):
    def design(stage="hardware", target="amd-fpga", **fields):
        folder = row_design(tmp_path, "only", target=target, **fields)
        board = "--platform=p" if target == "amd-fpga" else "--board=b"
        call("clsweep", "compile", tmp_path, "--stage", stage, board)
        return folder

    return design


def devices(env):
    listed = call("clsweep-host", "devices", "--format=json", env=env).stdout
    return [json.loads(line) for line in listed.splitlines()]


def commands(tmp_path, kind):
    lines = (tmp_path / "commands").read_text().splitlines()
    return {int(line.split()[1]) for line in lines if line.startswith(kind)}


def multiply(design, env):
    return call(sys.executable, "-c", MULTIPLY, design, env=env).stdout.strip()


def test_a_fill_has_a_wide_pattern_that_outlives_the_call(tmp_path, synthesize, xrt, problem):
    synthesize(store="y[row] = sum + state[row];", steps=[{"fill": "state"}, SPMV])
    assert statuses(run(tmp_path, *problem, env=xrt).records) == {"only": "ok"}
    assert commands(tmp_path, "fill") == {2}  # For 256 bytes.
    assert commands(tmp_path, "launch") == {16}  # For 64 rows in groups of 4.


def test_a_built_in_design_has_a_group_for_each_unit(tmp_path, vendor_tools, xrt):
    knobs = ["--knob=COMP_U=3", "--knob=UNROLL_F=1", "--knob=VECT_WIDTH=1"]
    space = ["--target=amd-fpga", "--space=quick", "--variant=csr", *knobs]
    call("clsweep", "generate", "spmv", *space, "--out", tmp_path)
    call("clsweep", "compile", tmp_path, "--stage=hardware", "--platform=p")
    assert set(statuses(run(tmp_path, "--size=m=5000", env=xrt).records).values()) == {"ok"}
    assert commands(tmp_path, "launch") == {3}


def test_no_buffer_is_touched_before_it_has_a_bank(tmp_path, synthesize, xrt, problem):
    """No launch of the first round gets `twin` or `late`, and none ever gets `idle`."""
    steps = [
        {"fill": "idle"},
        {"repeat": 0, "steps": [launch("spmv", "rows Ap Aj Ax x y late", "rows")]},
        {"repeat": 2, "swap": ["state", "twin"], "steps": [SPMV | {"work_items": ["round*rows"]}]},
    ]
    scratch = [STATE | {"name": name} for name in ("state", "twin", "late", "idle")]
    synthesize(steps=steps, scratch=scratch)
    assert statuses(run(tmp_path, *problem, env=xrt | SPREAD).records) == {"only": "ok"}


def test_the_library_fills_and_writes_only_buffers_that_have_a_bank(synthesize, xrt):
    assert multiply(synthesize(), xrt | SPREAD) == "stand-in board True"


@pytest.mark.parametrize(("banks", "failed"), [("1", "clCreateBuffer"), ("8", "clSetKernelArg")])
def test_a_full_bank_is_unsupported(tmp_path, synthesize, xrt, problem, banks, failed):
    design = synthesize()
    small = xrt | {"CLSWEEP_DOUBLE_BANKS": banks, "CLSWEEP_DOUBLE_BANK_BYTES": "70000"}
    large = write_matrix(tmp_path / "large.mtx", rows=300, cols=300)
    (record,) = run(tmp_path, "--input", large, env=small).records
    assert record["status"] == "unsupported"
    for message in (record["message"], multiply(design, small)):
        assert f"memory bank has no room for that ({failed}: CL_OUT_OF_RESOURCES)" in message
    (record,) = run(tmp_path, *problem, env=small, samples=1).records
    assert record["status"] == ("ok" if banks == "8" else "unsupported")


def test_a_buffer_cannot_be_in_two_banks(tmp_path, synthesize, xrt, problem):
    synthesize(steps=[launch("spmv", "rows Ap Aj Ax x y Aj", "rows")], scratch=[])
    record = by_design(run(tmp_path, *problem, env=xrt | SPREAD).records)["only"]
    assert record["status"] == "unsupported"
    assert "Aj is passed to arguments that are linked to different" in record["message"]


def test_another_release_of_xrt_measures_anew(tmp_path, synthesize, xrt, problem):
    synthesize()
    library = tmp_path / "libxilinxopencl.so.2"
    keys = []
    for release in ("2.14.354", "2.14.354", "2.18.179"):
        library.unlink(missing_ok=True)
        library.symlink_to(
            shutil.copy(xrt["LD_PRELOAD"], tmp_path / f"libxilinxopencl.so.{release}")
        )
        (record,) = run(tmp_path, *problem, env=xrt | {"LD_PRELOAD": str(library)}).records
        assert (record["status"], record["driver"]) == ("ok", f"XRT {release}")
        keys.append(record["key"])
    assert keys[0] == keys[1] != keys[2]


def test_xrt_emulates_the_board_that_the_binary_is_for(tmp_path, synthesize, xrt, problem):
    def describe_board(folder, name):
        boards = [{"Devices": [{"Name": name}]}]
        (folder / "emconfig.json").write_text(json.dumps({"Platform": {"Boards": boards}}))

    design = synthesize("emulate")
    describe_board(next(design.rglob("*.xclbin")).parent, "the binary's")
    describe_board(tmp_path, "the user's")
    emulating = xrt | {"XCL_EMULATION_MODE": "hw_emu"}
    (record,) = run(tmp_path, *problem, env=emulating).records
    assert (record["status"], record["device"]) == ("ok", "the binary's")
    assert multiply(design, emulating) == "the binary's True"
    (record,) = run(tmp_path, *problem, env=emulating | {"EMCONFIG_PATH": str(tmp_path)}).records
    assert record["device"] == "the user's"


def test_an_alveo_is_known_by_its_pci_address(xrt):
    (board,) = devices(xrt | {"CLSWEEP_DOUBLE_BUS": "65"})
    assert board["address"] == "0000:65:00.1"


@pytest.mark.parametrize(
    ("settings", "emulated"),
    [
        ({}, [False, False]),
        ({"CL_CONTEXT_MPSIM_DEVICE_INTELFPGA": "2"}, [True, True]),
        ({"INTELFPGA_SIM_DEVICE_SPEC_DIR": "project"}, [True, True]),
        ({"CL_CONTEXT_OFFLINE_DEVICE_INTELFPGA": "a10gx"}, [True, True]),
        ({"CL_CONTEXT_OFFLINE_DEVICE_ALTERA": "+a10gx"}, [False, True]),
        ({"CL_CONTEXT_OFFLINE_DEVICE_INTELFPGA": ""}, [False, False]),
        ({"CL_CONTEXT_EMULATOR_DEVICE_INTELFPGA": "2"}, [False, False]),
        (
            {"CL_CONTEXT_EMULATOR_DEVICE_INTELFPGA": "2", "CLSWEEP_DOUBLE_OLD_RUNTIME": "1"},
            [True, True],
        ),
    ],
)
def test_what_intels_runtime_reads_decides_whether_a_board_is_real(intel, settings, emulated):
    assert [board["emulated"] for board in devices(intel | settings)] == emulated


def test_a_busy_board_hides_no_other(tmp_path, synthesize, intel, problem):
    busy = intel | {"CLSWEEP_DOUBLE_BUSY": "0"}
    assert [(board["index"], board["ordinal"]) for board in devices(busy)] == [(1, 1)]
    synthesize(target="intel-fpga")
    assert statuses(run(tmp_path, *problem, "--device=1", env=busy).records) == {"only": "ok"}


def test_equal_boards_are_ranked_together(tmp_path, synthesize, intel, problem):
    synthesize(target="intel-fpga")
    for card in ("pac_ee00000", "pac_ee00001"):
        (tmp_path / "opened").unlink(missing_ok=True)
        run(tmp_path, *problem, "--device", card, env=intel)
    rows = results(tmp_path)
    assert [row["device"] for row in rows] == ["pac_a10 : Intel PAC Platform"] * 2
    assert sorted(row["rank"] for row in rows) == ["1", "2"]
    # The list opens both, and the worker only its own.
    assert (tmp_path / "opened").read_text().split()[1::2] == ["0", "1", "1"]
