# SPDX-License-Identifier: BSD-3-Clause
"""The ports and memory banks that v++ is asked for. Its stand-in enforces a card's limits."""

import itertools
import json
import re

import pytest

from sweeping import call, launch, write_design

OWN_PORTS = "--max_memory_ports"


@pytest.fixture(autouse=True)
def tools(vendor_tools, monkeypatch):
    monkeypatch.delenv("CLSWEEP_DOUBLE_BINARY_COMMAND")


def kernel(name, pointers):
    parameters = ", ".join(f"global float* restrict {each}" for each in pointers.split())
    return f"kernel void {name}(const int n, {parameters}) {{}}\n"


def design(out, source, *steps, units=1):
    fields = {"target": "amd-fpga", "knobs": {"COMP_U": units}, "steps": steps}
    return write_design(out / "designs/d", source, **fields)


def one_kernel(out, pointers, units=1):
    step = launch("k", f"rows {pointers}", "rows", cut=True)
    return design(out, kernel("k", pointers), step, units=units)


def link(out, *flags):
    """The manifest, whether pointers have their own ports, and the banks of each."""
    call("clsweep", "compile", out, "--stage=hardware", "--platform=p", *flags)
    (file,) = out.glob("designs/*/build/amd-fpga/hardware.json")
    manifest = json.loads(file.read_text())
    commands = manifest["recipe"]["commands"]
    words = itertools.pairwise(commands[-1])
    banks = dict(value.split(":", 1) for flag, value in words if flag == "--connectivity.sp")
    return manifest, OWN_PORTS in commands[0], banks


def numbers(banks):
    ends = [int(end) for end in re.findall(r"\d+", banks)]
    return set(range(ends[0], ends[-1] + 1))


def test_replicas_share_the_banks_of_each_buffer_and_buffers_are_spread(tmp_path):
    space = ["--space=quick", "--knob=COMP_U=2", "--knob=UNROLL_F=1", "--knob=VECT_WIDTH=1"]
    generate = ["clsweep", "generate", "spmv", "--variant=pipeline", "--target=amd-fpga", *space]
    call(*generate, "--out", tmp_path)
    manifest, own_ports, banks = link(tmp_path, "--banks=HBM[0:31]")
    assert (manifest["status"], own_ports) == ("built", True)
    runs = {"Ap": "0:5", "Aj": "6:11", "Ax": "12:18", "x": "19:24", "y": "25:31"}
    assert banks == {f"spmv_{u}.{name}": f"HBM[{run}]" for name, run in runs.items() for u in "12"}


@pytest.mark.parametrize(("count", "width"), [(1, 29), (8, 3), (14, 2), (15, 2), (16, 2), (24, 1)])
def test_each_stream_has_a_port_and_as_many_banks_as_the_others(tmp_path, count, width):
    words = [f"words_{k}" for k in range(count)]
    one_kernel(tmp_path, " ".join(["tiles", *words, "x", "y"]))
    manifest, own_ports, banks = link(tmp_path, "--banks=HBM[0:31]")
    assert (manifest["status"], own_ports) == ("built", True)
    runs = [numbers(banks[f"k_1.{name}"]) for name in words]
    assert {len(run) for run in runs} == {width}
    assert len(set().union(*runs)) == count * width
    others = [bank for name in ("tiles", "x", "y") for bank in numbers(banks[f"k_1.{name}"])]
    assert len(set(others)) == len(others)
    assert {min(run) for run in runs}.isdisjoint(others)


@pytest.mark.parametrize(
    ("flags", "units", "own", "expected"),
    [
        (["--banks=HBM[0:31]"], 8, True, {"HBM[0:7]", "HBM[8:15]", "HBM[16:23]", "HBM[24:31]"}),
        (["--banks=HBM[0:31]"], 9, False, {"HBM[0:31]"}),
        (["--banks=DDR[1:2]"], 7, True, {"DDR[1]", "DDR[2]"}),
        (["--banks=DDR[1:2]"], 8, False, {"DDR[1]"}),
        ([], 3, True, set()),
        ([], 4, False, set()),
        (
            ["--link-flag=--connectivity.sp", "--link-flag=k_1.m_axi_gmem:DDR[0]"],
            1,
            False,
            {"DDR[0]"},
        ),
    ],
)
def test_pointers_share_a_port_beyond_the_limit(tmp_path, flags, units, own, expected):
    one_kernel(tmp_path, "a b c d", units)
    manifest, own_ports, banks = link(tmp_path, *flags)
    assert (manifest["status"], own_ports, set(banks.values())) == ("built", own, expected)


@pytest.mark.parametrize(("flags", "units"), [([], 16), (["--banks=HBM[0:31]"], 33)])
def test_more_units_than_ports_do_not_fit(tmp_path, flags, units):
    one_kernel(tmp_path, "a b", units)
    manifest, _, _ = link(tmp_path, *flags)
    assert manifest["status"] == "unsupported"


def test_a_buffer_has_one_place_whatever_its_parameters_are_called(tmp_path):
    source = kernel("first", "in out")
    source += "kernel void second(/* a, b */ global float* left, local float* t, global int* r) {}"
    second = launch("second", "", "rows")
    second["arguments"] = ["b", {"type": "f32", "local": "4"}, "y"]
    steps = [
        launch("first", "rows x a", "rows"),
        {"repeat": "2", "steps": [launch("first", "rows x b", "rows"), second]},
    ]
    design(tmp_path, source, *steps)
    (tmp_path / "card.toml").write_text('banks = "DDR[0:3]"')
    manifest, _, banks = link(tmp_path, "--settings", tmp_path / "card.toml")
    assert banks == {
        **{"first_1.in": "DDR[0]", "first_1.out": "DDR[1]"},
        **{"second_1.left": "DDR[1]", "second_1.r": "DDR[2]"},
    }
    assert manifest["status"] == "built"


def test_buffers_that_trade_names_share_their_banks(tmp_path):
    steps = {"repeat": "2", "swap": ["x", "y"], "steps": [launch("k", "rows x Ax y", "rows")]}
    design(tmp_path, kernel("k", "a b c"), steps)
    _, _, banks = link(tmp_path, "--banks=HBM[4:7]")
    assert banks == {"k_1.a": "HBM[4:5]", "k_1.b": "HBM[6:7]", "k_1.c": "HBM[4:5]"}


def test_only_banks_need_a_signature_that_is_written_out(tmp_path):
    source = "#define BOTH global int* a, global int* b\nkernel void k(BOTH) {}"
    design(tmp_path, source, launch("k", "x y", "rows"))
    command = ["clsweep", "compile", tmp_path, "--stage=hardware", "--platform=p"]
    assert "found 0 signatures of k" in call(*command, "--banks=DDR[0]", status=2).stderr
    assert link(tmp_path)[0]["status"] == "built"


def test_a_binary_from_before_pointers_had_ports_stands_until_banks_are_asked_for(tmp_path):
    folder = one_kernel(tmp_path, "a b")
    link(tmp_path)
    for file in folder.glob("build/**/*.json"):
        old = json.loads(file.read_text())
        del old["tool_release"]
        commands = old["recipe"]["commands"]
        old["recipe"]["commands"] = [
            [w for w in c if w not in (OWN_PORTS, "all")] for c in commands
        ]
        file.write_text(json.dumps(old))
    manifest, own_ports, _ = link(tmp_path)
    assert (manifest["binary"], own_ports) == ("hardware/1/kernel.xclbin", False)
    assert link(tmp_path, "--banks=DDR[0:1]")[0]["binary"] == "hardware/2/kernel.xclbin"
