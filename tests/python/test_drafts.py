# SPDX-License-Identifier: BSD-3-Clause
"""`clsweep new --from`, for sources and for T1 files."""

import json
import os
import re
import shutil
from pathlib import Path

import numpy as np
import pytest

from clsweep.drafting.python_text import expression_from, values_from
from clsweep.drafting.signature import signature_in
from clsweep.spec.expressions import value_of
from clsweep.support.errors import RefusalError
from own_kernels import sweep
from sweeping import call


@pytest.fixture
def own(tmp_path):
    return tmp_path / "my op"


DRAFTED = {
    "saxpy": """#ifndef WPT
#define WPT 1
#endif
typedef float value;
__kernel void saxpy(const unsigned int n, value alpha, __global const value* restrict x,
                    __global value y[], __local float4* room) {  // kernel void other() {
  for (int i = get_global_id(0), w = 0; w < WPT && i < n; ++w) y[i] += alpha * x[i] / WPT;
}""",
    "invert": """kernel __attribute__((reqd_work_group_size(block_size_x, block_size_y, 1)))
void invert(global const uchar* in, global uchar* out, int width, int height) {
  const int at = get_global_id(1) * width + get_global_id(0);
  out[at] = 255 - in[at];
}""",
}


@pytest.mark.parametrize(
    ("kernel", "knobs"),
    [("saxpy", {"BLOCKDIM"}), ("invert", {"block_size_x", "block_size_y"})],
)
def test_a_draft_runs_as_it_is(own, tmp_path, kernel, knobs):
    (source := tmp_path / 'a "b".cl').write_text(DRAFTED[kernel])
    call("clsweep", "new", own, "--from", source)
    done = sweep(own)
    assert len(done.records) > 2 and set(done.statuses) == {"ok"} and "identical" not in done.stderr
    assert set(re.findall(r"-D(\w+)", done.records[0]["build_options"])) == knobs
    assert "found something there" in call("clsweep", "new", own, "--from", source, status=2).stderr


def test_the_tutorials_kernel_runs_as_drafted_and_as_finished(own):
    example = Path(__file__).parents[2] / "examples/transpose"
    call("clsweep", "new", own, "--from", example / "transpose.cl")
    assert sweep(own).statuses == ["ok"] * 2
    finished = shutil.copytree(example, own.with_name("finished"))
    assert sweep(finished, "--size=width=48,height=16").statuses == ["ok"] * 6


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("int main() {}", "found 0 kernels"),
        ("\n".join(DRAFTED.values()), "choose one of saxpy, invert with --kernel"),
        ("kernel void k(read_only pipe int a) {}", "found the pipe or queue a"),
        ("kernel void k(global const int* a) {}", "no buffer that k may write"),
    ],
)
def test_a_kernel_that_cannot_be_drafted_is_told_why(own, tmp_path, text, cause):
    (tmp_path / "k.cl").write_text(text)
    assert cause in call("clsweep", "new", own, "--from", tmp_path / "k.cl", status=2).stderr
    assert not own.exists()


@pytest.mark.skipif("CLSWEEP_TEST_DATA" not in os.environ, reason="CLSWEEP_TEST_DATA is not set")
@pytest.mark.parametrize(
    ("name", "drafted"),
    [
        ("struct_by_value", '"struct Line line"'),
        ("parameter_as_knob", "[variants.plain.knobs]\nBLOCKDIM = [16, 64, 256]\n\n"),
        ("image", '"write_only image2d_t out"'),
        ("vector_by_value", '"float2 offset"'),
        ("macro_keywords", '"const float* x"'),
        ("half_elsewhere", 'requires = ["cl_khr_fp16"]'),
    ],
)
def test_kernels_that_patterns_misread(own, request, name, drafted):
    source = Path(os.environ["CLSWEEP_TEST_DATA"], f"faults/kernels/{name}.cl")
    call("clsweep", "new", own, "--from", source)
    assert drafted in (own / "op.toml").read_text()
    if name == "half_elsewhere":
        request.getfixturevalue("intel_cpu_runtime")
    assert set(sweep(own).statuses) == {"ok"}


def test_the_compiler_tells_macros_from_names_and_knows_a_structs_layout():
    source = """
    #ifdef cl_vendor_wide
    #define LANES 16
    #else
    #define LANES 4
    #endif
    #define TILE (2 * LANES)
    #define UNUSED 7
    typedef struct { char tag; float3 at; T weights[2]; } Body;
    int row(void) { return get_global_id(1) * TILE; }
    kernel void k(global Body* bodies, constant T table[], local int4* room) {
      T * own = 0;
      int steps = STEPS + as_int(FLT_MAX) + vendor_function(OPTION);
      barrier(CLK_LOCAL_MEM_FENCE);
      bodies[row()].tag = steps;
    }"""
    found = signature_in(source, None, "-D OPTION=3", ["cl_vendor_wide"])
    assert (found.missing, found.macros) == ({"T": "float", "STEPS": 1}, {"OPTION": 3, "LANES": 16})
    assert (found.dimensions, found.extensions, found.group_macros) == (2, [], None)
    assert [each.declaration() for each in found.parameters] == [
        "Body* bodies",
        "const float* table",
        "local int4* room",
    ]
    body = found.parameters[0].element.dtype
    assert (body.itemsize, body.fields["weights"]) == (48, (np.dtype(("f4", (2,))), 32))


SCALE = """kernel void scale(global float* y, global float* x, float a, int n, local float* t) {
  for (int w = 0, i = get_global_id(0) * tile; w < tile && i < n; ++w, ++i) y[i] += a * x[i];
}"""


def t1_problem(**changes):
    vector = {"Type": "float", "MemoryType": "Vector"}
    knobs = [
        {"Name": "block_size_x", "Type": "int", "Values": "[2**i for i in range(3, 6)]"},
        {"Name": "tile", "Type": "int", "Values": "[1] + list(range(2, 4))", "Default": 2},
    ]
    kernel = {
        "Language": "OpenCL",
        "KernelName": "scale",
        "KernelFile": "scale.cl",
        "GlobalSize": {"X": "(1000 + tile - 1) // tile"},
        "LocalSize": {"X": "block_size_x"},
        "Arguments": [
            vector | {"Size": 1000, "FillType": "Constant", "FillValue": 0.5},
            vector | {"Size": "997 + max(tile)", "FillType": "Random", "AccessType": "ReadOnly"},
            {"Type": "float", "MemoryType": "Scalar", "FillValue": 2},
            {"Type": "int32", "MemoryType": "Scalar", "FillValue": 1000.0},
            {"Type": "float", "MemoryType": "Local", "Size": "block_size_x"},
        ],
    }
    condition = {"Parameters": ["tile"], "Expression": "block_size_x / tile > 10.5"}
    space = {"TuningParameters": knobs, "Conditions": [condition]}
    return {"ConfigurationSpace": space, "KernelSpecification": kernel | changes}


@pytest.mark.parametrize(
    "changes",
    [{}, {"ProblemSize": [1000], "GridDivX": ["block_size_x", "tile"], "GlobalSize": {"X": "1"}}],
)
def test_a_t1_file_gives_its_space_its_launch_and_its_data(own, tmp_path, changes):
    problem = t1_problem(**changes)
    problem["ConfigurationSpace"]["TuningParameters"][0]["Default"] = 32
    (tmp_path / "scale.cl").write_text(SCALE)
    (tmp_path / "p.json").write_text("\ufeff" + json.dumps(problem))
    call("clsweep", "new", own, "--from", tmp_path / "p.json")
    done = sweep(own, "--save", tmp_path / "saved")
    designs = {(each["block_size_x"], each["tile"]): each["status"] for each in done.records}
    assert designs == dict.fromkeys([(16, 1), (32, 1), (32, 2), (32, 3)], "ok")
    x = np.load(next(tmp_path.glob("out/cases/*/f32/real/x.npy")))
    np.testing.assert_allclose(np.load(next(tmp_path.glob("saved/*/y.npy"))), 0.5 + 2 * x)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"Language": "CUDA"}, "found a kernel in CUDA"),
        ({"Arguments": []}, "found 0 arguments, expected the 5"),
        ({"LocalSize": {"X": "__import__('os').getpid()"}}, "the expressions of op.toml lack"),
        ({"LocalSize": 4}, "KernelSpecification.LocalSize"),
    ],
)
def test_a_t1_file_that_cannot_be_drafted_is_told_why(own, tmp_path, changes, cause):
    (tmp_path / "scale.cl").write_text(SCALE)
    (tmp_path / "p.json").write_text(json.dumps(t1_problem(**changes)))
    assert cause in call("clsweep", "new", own, "--from", tmp_path / "p.json", status=2).stderr


@pytest.mark.parametrize(
    "text",
    ["a / b", "-a ** b", "b ** b ** a", "a % b == 1 or not b", "1 < b < a", "a in [7]", "-a % b"],
)
def test_pythons_expressions_keep_their_meaning(text):
    names = {"a": 3, "b": 2}
    assert value_of(expression_from(text, {}), names) == eval(text, names.copy())


def test_a_t1_file_cannot_run_code_or_fill_the_memory():
    for text in ("[open('x', 'w')]", "range(10**12)", "[i for i in range(9) for j in range(9)]"):
        with pytest.raises(RefusalError):
            values_from(text)


def test_an_array_of_structs_gets_a_length_for_the_library(own, tmp_path):
    (tmp_path / "k.cl").write_text("""typedef struct { float x, v; int steps; } Body;
        kernel void k(int n, global Body* b) { b[get_global_id(0)].x += 1; }
    """)
    call("clsweep", "new", own, "--from", tmp_path / "k.cl")
    assert 'b = "n * 3"' in (own / "op.toml").read_text()
    assert sweep(own, "--size=n=16", "--knob=BLOCKDIM=16").statuses == ["ok"]


def test_a_draft_says_that_its_source_has_an_error(own, tmp_path):
    (tmp_path / "k.cl").write_text("kernel void k(global float* y) { y[0] = 1 }")
    assert "expected ';'" in call("clsweep", "new", own, "--from", tmp_path / "k.cl").stderr
