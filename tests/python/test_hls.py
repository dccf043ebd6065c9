# SPDX-License-Identifier: BSD-3-Clause
"""Kernels in HLS C++, in C simulation and through the stand-in for v++."""

import json

import pytest

from own_kernels import sweep, write_operation
from sweeping import call, results

KERNEL = """#include <{header}>
#include "hls_stream.h"
static void load(int n, const float* x, hls::stream<float>& out) {{
  for ({index} at = 0; at < n; ++at) out.write(x[at]);
}}
static void store(int n, hls::stream<float>& in, float* y) {{
  for (int at = 0; at < n + EXTRA; ++at) y[at % n] = FACTOR * in.read();
}}
extern "C" void k(int n, const float* x, float* y) {{
#pragma HLS interface m_axi port=x bundle=in
#pragma HLS interface m_axi port=y bundle=out
#pragma HLS dataflow
  hls::stream<float> passed;
  load(n, x, passed);
  store(n, passed, y);
}}
"""
TASK = '{ kernel = "k", task = true, arguments = ["int n", "const float* x", "float* y"] }'


def operation(tmp_path, header="cstdint", index="int", steps=TASK):
    keys = 'source = "k.cpp"\nknobs = { FACTOR = [2], EXTRA = [0] }'
    own = write_operation(tmp_path / "own", keys=keys, steps=steps)
    (own / "k.cpp").write_text(KERNEL.format(header=header, index=index))
    return own


def test_a_simulation_is_verified_and_is_never_ranked(tmp_path):
    done = sweep(operation(tmp_path), "--knob=FACTOR=2,3", "--knob=EXTRA=0,1", status=1)
    found = {(row["FACTOR"], row["EXTRA"]): row["status"] for row in done.records}
    assert found == {(2, 0): "ok", (3, 0): "wrong", (2, 1): "crash", (3, 1): "crash"}
    assert all(row["emulated"] and "rank" not in row for row in done.records)


def test_amds_headers_are_found_or_asked_for(tmp_path, request, monkeypatch):
    own = operation(tmp_path, "ap_int.h", "ap_uint<12>")
    for name in ("XILINX_HLS", "XILINX_VITIS", "XILINX_VIVADO"):
        monkeypatch.delenv(name, raising=False)
    (row,) = sweep(own).records
    assert row["status"] == "unsupported" and "settings64.sh" in row["message"]
    request.getfixturevalue("hls_headers")
    assert sweep(own).statuses == ["ok"]


@pytest.mark.parametrize(
    ("change", "cause"),
    [({"index": "oops"}, "k.cpp:4"), ({"steps": TASK.replace("int n", "long n")}, "argument 1")],
)
def test_a_mistake_is_named(tmp_path, change, cause):
    assert cause in sweep(operation(tmp_path, **change), status=1).stderr


def test_a_kernel_takes_every_stage_with_its_banks_and_is_exported(tmp_path, vendor_tools):
    own, out = operation(tmp_path), tmp_path / "out"
    flags = ["--stage=hardware", "--platform=p", "--banks=HBM[0:3]", "--out", out]
    call("clsweep", "sweep", own, *flags, env={"CLSWEEP_DOUBLE_CALLS": str(tmp_path / "calls")})
    compiling, *_, linking = map(json.loads, (tmp_path / "calls").read_text().splitlines())
    assert compiling[-1] == "kernel.cpp" and "-DFACTOR=2" in " ".join(compiling).replace("D ", "D")
    assert len({word.partition(":")[2] for word in linking if ":HBM" in word}) == 2
    (row,) = results(out)
    assert row["status"] == "ok" and row["logic"]


def test_options_are_split_as_for_vitis(tmp_path, monkeypatch):
    monkeypatch.setenv("CXX", " ")  # A blank variable names no compiler.
    own = operation(tmp_path, index="INDEX")
    text = (own / "op.toml").read_text()
    options = "build_options = '-DINDEX=\"long int\"'\nsteps ="
    (own / "op.toml").write_text(text.replace("steps =", options))
    assert sweep(own).statuses == ["ok"]
