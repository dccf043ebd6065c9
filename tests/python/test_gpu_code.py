# SPDX-License-Identifier: BSD-3-Clause
"""What the GPU variants' quick designs compile to, for NVIDIA and AMD."""

import json

import pytest

import gpu_code
from clsweep.spec.operation import built_in_operations, load_operation
from sweeping import call, row_design

pytestmark = pytest.mark.slow

SMALL_SIZES = {"hpe": "I=8,J=100", "sap": "I=8", "opsa": "J=8", "opsaw": "J=8", "sasaw": "E=8"}
SMALL_SIZES |= {f"{name}_vjp": size for name, size in SMALL_SIZES.items()}


def faults_of(design):
    description = json.loads((design / "design.json").read_text())
    lane_bytes = 8 if description["precision"] == "f64" else 4
    promised = min(description["knobs"]["VECT_WIDTH"] * lane_bytes, 16)
    codes = {"NVIDIA": gpu_code.for_nvidia(design)}
    if "matrix_units" in description.get("requires", ()):
        codes["older NVIDIA"] = gpu_code.for_nvidia(design, capability=80)
    else:
        codes["AMD"] = gpu_code.for_amd(design)
    for vendor, code in codes.items():
        if code.stack_bytes > 0:
            yield f"{vendor}: stack"
        if code.local_bytes > gpu_code.LOCAL_BYTES:
            yield f"{vendor}: local memory"
        if code.widest_load < promised:
            yield f"{vendor}: narrow loads"


@pytest.mark.parametrize("operation", built_in_operations())
def test_quick_designs_have_wide_loads_and_no_stack(tmp_path, operation):
    variants = load_operation(operation).variants
    for_gpus = [name for name, variant in variants.items() if set(variant.targets) <= {"gpu"}]
    space = [
        "--space=quick",
        "--target=gpu",
        f"--precision={','.join(load_operation(operation).precisions) or 'f32'}",
        "--variant",
        ",".join(for_gpus),
    ]
    size = ["--size", SMALL_SIZES[operation]] if operation in SMALL_SIZES else []
    call("clsweep", "generate", operation, *space, *size, "--out", tmp_path)
    designs = sorted(tmp_path.glob("designs/*"))
    assert {design.name.split("-")[0] for design in designs} == set(for_gpus)
    assert [(design.name, fault) for design in designs for fault in faults_of(design)] == []


@pytest.mark.parametrize(
    ("store", "faults"),
    [
        ("y[row] = sum + WIDE;", set()),
        ("y[row] = sum + dot(vload4(row, x), 1);", {"NVIDIA: narrow loads"}),
        (
            "real lanes[999]; for (int i = 0; i < rows; ++i) lanes[Aj[i]] = sum * i;"
            "y[row] = lanes[Aj[row]] + WIDE;",
            {"NVIDIA: stack", "AMD: stack"},
        ),
        (
            "local real shared[13000]; shared[Aj[row]] = sum; barrier(CLK_LOCAL_MEM_FENCE);"
            "y[row] = shared[row] + WIDE;",
            {"NVIDIA: local memory", "AMD: local memory"},
        ),
    ],
)
def test_a_planted_fault_is_found(tmp_path, store, faults):
    store = store.replace("WIDE", "dot(((global const float4*)x)[row], 1)")
    design = row_design(tmp_path, "planted", term="", store=store, knobs={"VECT_WIDTH": 4})
    assert set(faults_of(design)) == faults
