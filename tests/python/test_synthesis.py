# SPDX-License-Identifier: BSD-3-Clause
"""The commands that aoc and v++ get, and what is made of their answers."""

import os
import re
import shlex
from pathlib import Path

import pytest
from xxhash import xxh3_128_hexdigest

import synthesizing
from clsweep.fpga.synthesis import pending
from clsweep.spec.tool_settings import Capacity, ToolSettings
from clsweep.support.errors import RefusalError
from sweeping import launch
from synthesizing import AMD, DOUBLES, INTEL, binary, build, each_target, manifest

calls, design = synthesizing.calls, synthesizing.design


def test_intel_hardware_is_estimated_and_then_fitted(design, calls):
    folder = design(units=2, build_options="-DNAME='a b'")
    flags = {"tool_flags": ("-fpc",), "link_flags": ("-effort",)}
    assert build(folder, board="b", seed=7, clock_mhz=300.0, **flags) == 0
    assert calls() == [
        "aoc -rtl -report -board=b -clock=300MHz '-DNAME=a b' -fpc kernel.cl -o kernel",
        "aoc -board=b -clock=300MHz -seed=7 -effort '-DNAME=a b' -fpc kernel.cl -o kernel.aocx",
    ]
    source_hash = xxh3_128_hexdigest((folder / "kernel.cl").read_bytes())
    design_hash = xxh3_128_hexdigest(source_hash.encode() + (folder / "design.json").read_bytes())
    head = {"schema": 1, "stage": "hardware", "status": "built", "design_hash": design_hash}
    assert head.items() <= manifest(folder).items()
    assert manifest(folder)["area"] == {
        **{"logic": 32040, "registers": 64080, "ram_blocks": 242, "dsp": 4},
        **{"fmax_mhz": 320, "clock_mhz": 320},
        **{"logic_unit": "ALM", "area_scope": "chip", "area_stage": "fitted"},
    }
    assert binary(folder).name == "kernel.aocx"
    estimate = manifest(folder, "estimate")
    assert (estimate["area"]["logic"], estimate["area"]["logic_unit"]) == (71200, "ALUT")
    assert "binary" not in estimate


def test_amd_replicates_the_kernels_that_may_be_cut(design, calls):
    steps = [{"fill": "y"}, launch("part", "y", "n", cut=True), *[launch("join", "y", "n")] * 2]
    folder = design(target=AMD, units=3, steps=steps, build_options="-DX")
    assert build(folder, clock_mhz=300.0, tool_flags=("-g",), link_flags=("-O3",)) == 0
    common = "-t hw --platform p --kernel_frequency 300"
    compiling = [f"v++ -c {common} -k {k} -DX -g -o {k}.xo kernel.cl" for k in ("part", "join")]
    linking = f"v++ -l {common} --connectivity.nk part:3 -O3 -o kernel.xclbin part.xo join.xo"
    assert calls() == [*compiling, *compiling, linking]
    assert manifest(folder, "estimate")["area"] == {
        **{"logic": 4 * 3900, "registers": 8 * 3900, "ram_blocks": 24, "fmax_mhz": 409.5},
        **{"logic_unit": "LUT", "area_scope": "kernel", "area_stage": "estimated"},
    }
    fitted = manifest(folder)
    assert (fitted["area"]["logic"], fitted["area"]["clock_mhz"]) == (12480, 280)
    assert fitted["status"] == "built"
    assert fitted["message"] == "missed timing at 300 MHz, and runs at 280 MHz"


@pytest.mark.parametrize(("target", "flag"), [(INTEL, "-march=emulator"), (AMD, "-t hw_emu")])
def test_emulation_has_a_binary_and_no_area(design, calls, monkeypatch, target, flag):
    monkeypatch.setenv("CLSWEEP_DOUBLE_BINARY_COMMAND", "cp -f")
    folder = design(target=target)
    assert build(folder, stage="emulate", emulation="hw_emu") == 0
    assert {flag in call for call in calls()} == {True}
    assert binary(folder, "emulate").read_text() == (folder / "kernel.cl").read_text()
    assert manifest(folder, "emulate")["area"] == {}


def test_headers_beside_the_kernel_are_found(design, calls):
    folder = design()
    (folder / "kernel.cl").write_text('#include "mine.h"\n')
    build(folder, stage="emulate")
    (path,) = [word[2:] for word in calls()[0].split() if word.startswith("-I")]
    assert (binary(folder, "emulate").parent / path).samefile(folder)


@pytest.mark.parametrize(("target", "units", "unroll"), [(INTEL, 1, 440), (AMD, 8, 16)])
def test_a_design_whose_estimate_does_not_fit_is_skipped(design, calls, target, units, unroll):
    # On Intel only the log's share of logic is too large, and on AMD only all units together.
    folder, capacity = design(target=target, units=units, unroll=unroll), Capacity(lut=130_000)
    assert build(folder, capacity=capacity) == 0
    assert len(calls()) == 1
    skipped = manifest(folder)
    assert (skipped["stage"], skipped["status"]) == ("hardware", "unsupported")
    assert skipped["message"].startswith("does not fit: the estimate is 10")
    assert skipped["area"] == manifest(folder, "estimate")["area"]
    assert (build(folder, capacity=capacity), calls()) == (0, [])
    assert build(folder, capacity=capacity, fit_percent=110) == 0
    assert manifest(folder)["area"]["area_stage"] == "fitted"


def test_amd_capacity_counts_tiles_of_two_estimated_blocks(design):
    folder = design(target=AMD)
    for tiles, status in [(3, "built"), (2, "unsupported")]:
        build(folder, stage="estimate", capacity=Capacity(ram_blocks=tiles))
        assert manifest(folder, "estimate")["status"] == status


@each_target
@pytest.mark.parametrize(
    ("fault", "status", "message"),
    [
        ("syntax", "build_error", r"does not compile: .*undeclared identifier"),
        ("fit", "unsupported", r"does not fit: E"),
        ("route", "unsupported", r"does not fit: it cannot be routed"),
        ("quiet_route", "unsupported", r"does not fit: it cannot be routed"),
        ("timing", "build_error", r"missed timing; try "),
        ("crash", "build_error", r"\S+ died of signal 9 in the hardware stage; was it out of"),
        ("no_binary", "build_error", r"\S+ wrote no kernel\."),
    ],
)
def test_each_failure_has_its_own_message(design, capsys, target, fault, status, message):
    folder = design(target=target, fault=fault)
    assert build(folder) == int(status == "build_error")
    failed = manifest(folder)
    assert (failed["status"], "binary" in failed) == (status, False)
    assert re.match(message, failed["message"])
    assert failed["message"] in capsys.readouterr().err
    assert (folder / "build" / target / failed["log"]).read_text().startswith("$ ")


@pytest.mark.parametrize(
    ("name", "status", "message"),
    [
        ("aoc-dsp", "unsupported", "does not fit: Error (184036)"),
        ("aoc-route", "build_error", "aoc failed in the hardware stage: Error: Compiler Error"),
        ("vpp-dsp", "unsupported", "does not fit: ERROR: [VPL 30-859]"),
        ("vpp-placer", "unsupported", "does not fit: ERROR: [VPL 30-99]"),
        ("vpp-ports", "unsupported", "does not fit: ERROR: [VPL-1]"),
        ("vpp-2025", "build_error", "v++ failed in the hardware stage, at Phase 4.7 Initial Net"),
    ],
)
def test_real_failures_are_told_apart(design, monkeypatch, name, status, message):
    log = Path(os.environ.get("CLSWEEP_TEST_DATA", ""), "vendor-logs", f"{name}.log")
    if not log.exists():
        pytest.skip("CLSWEEP_TEST_DATA has no vendor-logs")
    monkeypatch.setenv("CLSWEEP_DOUBLE_LOG", str(log.absolute()))
    folder = design(target=INTEL if name.startswith("aoc") else AMD, fault="replay")
    build(folder)
    assert manifest(folder)["status"] == status
    assert manifest(folder)["message"].startswith(message)


@pytest.mark.parametrize(
    ("target", "line", "message"),
    [
        (
            INTEL,
            "Error (170012): Fitter requires 4243 LABs to implement the design",
            "does not fit",
        ),
        (INTEL, "Error (170048): Selected device has 553 RAM location(s)", "does not fit"),
        (INTEL, "Error (23035): Tcl error:", "aoc failed in the hardware stage"),
        (AMD, "ERROR: [VPL 35-2] Design is not legally routed.", "does not fit: it cannot be"),
        (AMD, "ERROR: [VPL 30-487] The packing of instances into the device", "does not fit"),
        (AMD, "ERROR: [VPL 35-19] Pin mapping failure", "v++ failed in the hardware stage"),
    ],
)
def test_only_a_lack_of_room_does_not_fit(design, monkeypatch, tmp_path, target, line, message):
    (tmp_path / "log").write_text(line)
    monkeypatch.setenv("CLSWEEP_DOUBLE_LOG", str(tmp_path / "log"))
    folder = design(target=target, fault="replay")
    build(folder)
    assert manifest(folder)["message"].startswith(message)


def test_a_stray_byte_does_not_cost_the_estimate(design):
    folder = design(fault="stray_byte")
    build(folder, stage="estimate")
    assert manifest(folder, "estimate")["area"]["logic_unit"] == "ALUT"


def test_the_clock_of_aoc_is_a_target_and_no_constraint(design):
    folder = design()
    build(folder, clock_mhz=400.0)
    assert manifest(folder)["message"] == "runs at 320 MHz, below the target of 400 MHz"
    assert manifest(folder)["tool_release"] == "20.3.0"


@pytest.mark.parametrize(
    ("fault", "status", "count"), [("", "built", 2), ("no_simd", "unsupported", 1)]
)
def test_a_design_that_aoc_does_not_vectorize_is_skipped(design, calls, fault, status, count):
    folder = design(fault=fault, knobs={"SIMD": 4})
    (folder / "kernel.cl").write_text((folder / "kernel.cl").read_text() + "#define SIMD 4\n")
    build(folder)
    assert (manifest(folder)["status"], len(calls())) == (status, count)


@pytest.mark.parametrize(
    ("release", "flags"),
    [
        ("2023.1", "-t sw_emu --platform p --kernel_frequency 250 "),
        ("2023.2", "-t sw_emu --platform p --freqhz 250500000 "),
        ("2025.1", "-t hw_emu --platform p --freqhz 250500000 "),
    ],
)
def test_the_release_of_vitis_chooses_the_flags(design, calls, capsys, monkeypatch, release, flags):
    monkeypatch.setenv("CLSWEEP_DOUBLE_RELEASE", release)
    folder = design(target=AMD)
    build(folder, stage="emulate", clock_mhz=250.5, dry=True)
    printed = capsys.readouterr().out.splitlines()[1:]
    assert build(folder, stage="emulate", clock_mhz=250.5) == 0
    made = calls()
    assert printed == ["emconfigutil --platform p", *made]
    assert [flags in call for call in made] == [True, True]
    built = manifest(folder, "emulate")
    assert built["tool_release"] == release
    assert ("XCL_EMULATION_MODE=hw_emu" in built.get("message", "")) == ("hw_emu" in flags)


def test_a_release_that_is_not_told_and_has_no_sw_emu_is_explained(design, monkeypatch):
    monkeypatch.setenv("CLSWEEP_DOUBLE_RELEASE", "silent: 2025.2")
    folder = design(target=AMD)
    assert build(folder, stage="emulate") == 1
    failed = manifest(folder, "emulate")
    assert failed["tool_release"] == "unknown"
    assert re.fullmatch(r"v\+\+ failed .*82-10998.* give --emulation hw_emu", failed["message"])


def test_a_new_vitis_that_refuses_the_source_is_named(design, monkeypatch):
    monkeypatch.setenv("CLSWEEP_DOUBLE_RELEASE", "2025.2")
    folder = design(target=AMD, fault="syntax")
    build(folder)
    assert manifest(folder)["message"].endswith("OpenCL C are for 2023.1, and this is 2025.2")


def test_a_build_stands_under_another_release_and_under_none(design, calls, monkeypatch):
    folder = design(target=AMD)
    monkeypatch.setenv("CLSWEEP_DOUBLE_RELEASE", "2025.1")
    build(folder, clock_mhz=200.0)
    calls()
    monkeypatch.setenv("CLSWEEP_DOUBLE_RELEASE", "2022.2")
    assert (build(folder, clock_mhz=200.0), calls()) == (0, [])
    monkeypatch.setenv("PATH", os.environ["PATH"].replace(str(DOUBLES), "/nowhere"))
    assert (build(folder, clock_mhz=200.0), calls()) == (0, [])
    settings = ToolSettings(platform="p", clock_mhz=201.0)
    assert pending([folder], "hardware", settings, None, "nothing") == [[folder]]


def test_an_emulation_has_its_emconfig_beside_the_binary(design):
    folder = design(target=AMD)
    for _ in range(2):  # One that is lost is made again.
        build(folder, stage="emulate", platform="card")
        file = folder / "build" / AMD / manifest(folder, "emulate")["emconfig"]
        assert file == binary(folder, "emulate").with_name("emconfig.json")
        assert '"card"' in file.read_text()
        file.unlink()


def test_a_binary_with_a_timing_warning_is_kept_and_says_so(design):
    folder = design(fault="timing_warning")
    assert build(folder) == 0
    assert binary(folder).exists()
    assert manifest(folder)["message"].startswith("missed timing, so results may be wrong")


@each_target
@pytest.mark.parametrize("fault", ["no_report", "cut_report"])
def test_an_unreadable_report_costs_the_area_and_not_the_binary(design, target, fault):
    folder = design(target=target, fault=fault)
    assert build(folder) == 0
    assert binary(folder).exists()
    assert manifest(folder)["area"] == {}
    assert "area is unknown" in manifest(folder)["message"]


def test_a_dry_run_needs_no_compiler_and_writes_nothing(design, capsys, tmp_path):
    folders = [design("i"), design("a", target=AMD, units=2)]
    before = set(tmp_path.rglob("*"))
    assert build(*folders, dry=True, tool="/no where/cc", tool_flags=("$(date);",)) == 0
    assert set(tmp_path.rglob("*")) == before
    lines = capsys.readouterr().out.splitlines()
    commands = [words for line in lines if (words := shlex.split(line, comments=True))]
    assert [words[0] for words in commands] == ["/no where/cc"] * 5
    assert "$(date);" in commands[0]
    assert "spmv:2" in commands[-1]


def test_what_is_missing_is_refused_before_any_work(design, calls, tmp_path):
    intel, amd = design("i"), design("a", target=AMD)
    with pytest.raises(RefusalError, match="found no platform"):
        build(intel, amd, platform=None)
    with pytest.raises(RefusalError, match="found no program /no/aoc"):
        build(intel, tool="/no/aoc")
    with pytest.raises(RefusalError, match="--build-timeout: found 0"):
        build(intel, timeout_s=0)
    assert (calls(), list(tmp_path.rglob("build"))) == ([], [])


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"target": "gpu"}, "found the target 'gpu'"),
        ({"build_options": "-D'"}, "build_options: No closing quotation"),
        ({"steps": [launch("../k", "y", "n")]}, "steps[0].kernel: found '../k'"),
    ],
)
def test_a_bad_design_is_refused_and_the_others_are_built(design, capsys, fields, cause):
    bad, good = design("bad", **fields), design("good")
    with pytest.raises(RefusalError, match="1 of 2 designs"):
        build(bad, good, stage="emulate")
    assert f"{bad / 'design.json'}: {cause}" in capsys.readouterr().err
    assert manifest(good, "emulate")["status"] == "built"
