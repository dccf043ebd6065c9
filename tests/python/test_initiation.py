# SPDX-License-Identifier: BSD-3-Clause
"""The single-work-item kernels can start an iteration in every cycle, as far as their IR shows."""

import pytest

from clsweep.support.resources import built_in_operations
from initiation import pipelined_loops
from sweeping import call

VENDORS = ("intel-fpga", "amd-fpga")
PLANTED = """
kernel void planted(global const int* restrict steps, global float* restrict out, int n) {{
  local float sums[256];
  local int next[256];
  for (int at = 0; at < 256; ++at) sums[at] = out[at], next[at] = steps[at];
  float sum = 0;
  int row = 0;
  #pragma unroll 1
  for (int at = 0; at < n; ++at) {{ {body} }}
  for (int at = 0; at < 256; ++at) out[at] = sums[at] + sum + row;
}}
"""


def sources(folder, operation, target, *flags):
    flags = ["--space=quick", "--precision=f32,f64", "--target", target, *flags]
    call("clsweep", "generate", operation, *flags, "--out", folder)
    return [file.read_text() for file in sorted(folder.glob("designs/*/kernel.cl"))]


def main_loop(source):
    return max(pipelined_loops(source), key=lambda loop: (loop.additions, len(loop.body)))


@pytest.mark.parametrize(
    ("target", "operation", "variant", "knobs", "pointers"),
    [
        ("intel-fpga", "spmv", "stream", "COMP_U=2 UNROLL_F=1", ["words_0", "words_1"]),
        *(
            (t, "spmv", "pipeline", "COMP_U=1 UNROLL_F=1,2 VECT_WIDTH=1,4", ["Ax", "Aj"])
            for t in VENDORS
        ),
        *((t, "gemm", "blocked", "COMP_U=1 UNROLL_F=4 VECT_WIDTH=4", []) for t in VENDORS),
    ],
)
def test_every_pipelined_loop_has_an_interval_of_one(
    tmp_path, target, operation, variant, knobs, pointers
):
    flags = [f"--variant={variant}", *(f"--knob={knob}" for knob in knobs.split())]
    found = sources(tmp_path, operation, target, *flags)
    assert len(found) >= 2
    for source in found:
        assert {loop.interval() for loop in pipelined_loops(source)} == {1}
        assert main_loop(source).additions >= 4
        assert main_loop(source).global_accesses() == dict.fromkeys(pointers, 1)


@pytest.mark.parametrize(
    ("body", "interval"),
    [
        ("sums[at] += out[at];", 1),
        ("sum += out[at];", 8),
        ("sums[steps[at]] += out[at];", 11),
        ("sums[at / 2] += out[at];", 11),
        ("row = next[row];", 2),
        ("if (next[row] == at) sums[row++] = 1;", 2),
        ("row = steps[row];", 100),
    ],
)
def test_a_planted_dependence_is_found(body, interval):
    assert max(loop.interval() for loop in pipelined_loops(PLANTED.format(body=body))) == interval


@pytest.mark.parametrize(
    ("target", "variant", "knob", "interval"),
    [("intel-fpga", "stream", "LATENCY=4", 3), *((t, "pipeline", "SHIFT=2", 4) for t in VENDORS)],
)
def test_too_short_a_distance_between_additions_is_found(tmp_path, target, variant, knob, interval):
    flags = [f"--variant={variant}", f"--knob={knob}", "--knob=COMP_U=1", "--knob=UNROLL_F=1"]
    assert main_loop(sources(tmp_path, "spmv", target, *flags)[0]).interval() == interval


@pytest.mark.slow
@pytest.mark.parametrize("operation", built_in_operations())
def test_no_loop_asks_vitis_for_an_interval_that_its_sum_forbids(tmp_path, operation):
    call("clsweep", "generate", operation, "--space=quick", "--target=amd-fpga", "--out", tmp_path)
    files = sorted(tmp_path.glob("designs/*/kernel.cl"), reverse=True)
    assert files
    for file in {file.parent.name.partition("-")[0]: file for file in files}.values():
        for loop in pipelined_loops(file.read_text()):
            if any(each.opcode in ("fadd", "fsub", "fmul") for each in loop.body.values()):
                assert loop.interval() == 1, file


def test_the_pipeline_needs_its_row_ends_in_registers(tmp_path):
    source = sources(tmp_path, "spmv", "intel-fpga", "--variant=pipeline")[0]
    assert main_loop(source.replace("next_ends[0]", "ends[row]")).interval() == 2
