# SPDX-License-Identifier: BSD-3-Clause
"""No hour of synthesis goes to a circuit that is built already, or to a cap that cannot hold."""

from own_kernels import TWICE, write_operation
from sweeping import call, results

HARDWARE = ["--stage=hardware", "--platform=p"]


def test_designs_of_one_circuit_share_its_build(tmp_path, vendor_tools):
    keys = "knobs = { USED = [1, 2], UNUSED = [1, 2] }"
    own = write_operation(tmp_path / "own", TWICE % "2 * USED * x[i] / USED", keys=keys)
    out, calls = tmp_path / "out", tmp_path / "calls"
    for more in ([], ["--knob=UNUSED=3"]):
        call("clsweep", "generate", own, "--target=amd-fpga", *more, "--out", out)
        done = call("clsweep", "compile", out, *HARDWARE, env={"CLSWEEP_DOUBLE_CALLS": str(calls)})
        assert f"builds to start: {0 if more else 2}," in done.stderr
    assert calls.read_text().count('"-l"') == 2
    assert [bool(row["logic"]) for row in results(out)] == [True] * 6
    assert len([*out.glob("designs/*/build/*/hardware/1/*.xclbin")]) == 6


def test_a_forced_header_may_use_any_knob(tmp_path):
    own = write_operation(tmp_path / "own", keys="knobs = { UNUSED = [1, 2] }")
    call("clsweep", "generate", own, "--target=amd-fpga", "--out", tmp_path)
    (tmp_path / "s.toml").write_text('tool_flags = ["-include", "/some/header.h"]')
    done = call(
        "clsweep", "compile", tmp_path, *HARDWARE, "--dry-run", "--settings", tmp_path / "s.toml"
    )
    assert "builds to start: 2" in done.stderr


def test_spectors_space_has_a_tenth_as_many_circuits_as_designs(tmp_path, vendor_tools):
    call("clsweep", "generate", "spmv", "--space=spector", "--target=amd-fpga", "--out", tmp_path)
    done = call("clsweep", "compile", tmp_path, *HARDWARE, "--dry-run")
    assert len([*tmp_path.glob("designs/*")]) == 740
    assert done.stdout.count(" -l ") == 74 and "builds to start: 74," in done.stderr


def test_a_cap_that_cannot_be_applied_is_refused_before_any_build(tmp_path, vendor_tools):
    call(
        "clsweep",
        "generate",
        write_operation(tmp_path / "own"),
        "--target=amd-fpga",
        "--out",
        tmp_path,
    )
    calls = {"CLSWEEP_DOUBLE_CALLS": str(tmp_path / "calls")}
    done = call("clsweep", "compile", tmp_path, *HARDWARE, "--fit-percent=80", status=2, env=calls)
    assert "--fit-percent" in done.stderr and not (tmp_path / "calls").exists()
