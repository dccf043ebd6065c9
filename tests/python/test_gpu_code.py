# SPDX-License-Identifier: BSD-3-Clause
"""What the GPU variants compile to, for NVIDIA, AMD and Intel."""

import json
import math

import pytest

import gpu_code
from clsweep import Problem, Space
from clsweep.running.plan import Plan
from clsweep.spec.operation import load_operation
from clsweep.support.resources import built_in_operations
from sweeping import call, row_design

pytestmark = pytest.mark.slow

SMALL_SIZES = {"hpe": {"I": 8, "J": 100}, "sap": {"I": 8}, "sasaw": {"E": 8}}
SMALL_SIZES |= {"opsa": {"J": 8}, "opsaw": {"J": 8}}
AMD_PROCESSORS = ["gfx90a", "gfx1100"]  # With wavefronts of 64 and of 32.
FITTED = {"local memory"}  # A sweep fits a `default` space to the card's local memory.


def described(design):
    return json.loads((design / "design.json").read_text())


def needs_matrix_units(design):
    return "matrix_units" in described(design).get("requires", ())


def generate(out, operation, space, gpu_kind="nvidia"):
    """The designs of the variants that are for GPUs alone, or that have sizes for this kind."""
    declared = load_operation(operation)
    variants = [
        name
        for name, each in declared.variants.items()
        if set(each.targets) <= {"gpu"} or gpu_kind in each.on_gpu_kind
    ]
    wanted = Space(space, variants, {}, declared.precisions or ["f32"], "gpu")
    problem = Problem(size=SMALL_SIZES.get(operation.removesuffix("_vjp"), {}))
    plan = Plan(operation, out, wanted, problem, None, needs_device=False, runs_here=False)
    designs = plan.write(plan.points(gpu_kind=gpu_kind))
    left_out = set(variants) - {described(design)["variant"] for design in designs}
    assert left_out <= (set() if gpu_kind == "nvidia" else {"matrix", "tf32"})
    return designs


def largest_of(designs):
    """Of each variant and precision. Knobs are sizes, so their product follows the registers."""

    def size(design):
        return math.prod(max(value, 1) for value in described(design)["knobs"].values())

    kinds = {
        (described(design)["variant"], described(design)["precision"]): design
        for design in sorted(designs, key=size)
    }
    return list(kinds.values())


def faults_in(code, design):
    description = described(design)
    lane_bytes = 8 if description["precision"] == "f64" else 4
    promised = min(description["knobs"]["VECT_WIDTH"] * lane_bytes, 16)
    found = {
        "stack": code.stack_bytes > 0,
        "local memory": code.local_bytes > gpu_code.LOCAL_BYTES,
        "narrow loads": code.widest_load is not None and code.widest_load < promised,
    }
    return {fault for fault, is_found in found.items() if is_found}


def nvidia_faults(design):
    capabilities = (80, 90) if needs_matrix_units(design) else (90,)
    return set().union(*(faults_in(gpu_code.for_nvidia(design, c), design) for c in capabilities))


def amd_faults(design, compilers):
    return faults_in(gpu_code.for_amd(design, compilers, AMD_PROCESSORS), design)


def intel_faults(design, compilers):
    """Arc has the fewest registers but no doubles. Ponte Vecchio once spilt sparse f32 too."""
    devices = ["pvc"] if described(design)["precision"] == "f64" else ["dg2"]
    devices += ["pvc"] if described(design)["operation"] in ("spmv", "spmm") else []
    codes = (gpu_code.for_intel(design, compilers, device) for device in set(devices))
    return set().union(*(faults_in(code, design) for code in codes))


@pytest.mark.parametrize("operation", built_in_operations())
def test_quick_designs_have_wide_loads_and_no_stack_on_nvidia(tmp_path, operation):
    designs = generate(tmp_path, operation, "quick")
    assert [(each.name, fault) for each in designs for fault in nvidia_faults(each)] == []


@pytest.mark.parametrize("operation", built_in_operations())
def test_amds_compiler_spills_nothing(tmp_path, gpu_compilers, operation):
    designs = largest_of(generate(tmp_path, operation, "default", "amd"))
    assert [(d.name, f) for d in designs for f in amd_faults(d, gpu_compilers) - FITTED] == []


@pytest.mark.parametrize("operation", built_in_operations())
def test_intels_compiler_spills_nothing(tmp_path, gpu_compilers, operation):
    designs = largest_of(generate(tmp_path, operation, "default", "intel"))
    assert [(d.name, f) for d in designs for f in intel_faults(d, gpu_compilers) - FITTED] == []


def test_amds_form_of_the_default_design_has_one_barrier(tmp_path, gpu_compilers):
    points = ["--target=gpu", "--space=single", "--variant=flagged"]
    call("clsweep", "generate", "spmv", *points, "--out", tmp_path)
    (design,) = tmp_path.glob("designs/*")
    assert gpu_code.for_amd(design, gpu_compilers, AMD_PROCESSORS).barriers == 1


WIDE = "dot(((global const float4*)x)[row], 1)"
PLANTED = {
    None: f"y[row] = sum + {WIDE};",
    "narrow loads": "y[row] = sum + x[row] + x[Aj[row]];",
    "stack": "real lanes[999]; for (int i = 0; i < rows; ++i) lanes[Aj[i]] = sum * i;"
    f"y[row] = lanes[Aj[row]] + {WIDE};",
    "local memory": "local real shared[13000]; shared[Aj[row]] = sum; barrier(CLK_LOCAL_MEM_FENCE);"
    f"y[row] = shared[row] + {WIDE};",
}


@pytest.mark.parametrize("fault", PLANTED)
def test_a_planted_fault_is_found(tmp_path, gpu_compilers, fault):
    design = row_design(tmp_path, "planted", term="", store=PLANTED[fault], knobs={"VECT_WIDTH": 4})
    expected = {fault} - {None}
    assert nvidia_faults(design) == expected
    assert amd_faults(design, gpu_compilers) == expected
    assert intel_faults(design, gpu_compilers) == expected - {"narrow loads"}
