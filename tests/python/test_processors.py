# SPDX-License-Identifier: BSD-3-Clause
"""The CPU variants on processors with narrower vectors than the one at hand."""

import functools
import json
import os
import platform
import re
import subprocess

import numpy as np
import pytest

from clsweep.designs.space import SpaceRequest, points_of
from clsweep.spec.operation import load_operation
from clsweep.support import host
from gpu_code import CLANG
from sweeping import build_double, call

VECTORIZED = {
    "spmv": "hybrid",
    "spmm": "panels",
    "gemm": "panels",
    "strassen": "shared",
    "hpe": "interleaved",
    "sap": "interleaved",
    "opsa": "segments",
    "opsaw": "segments",
    "sasaw": "factored",
}
HELD_TO_SSE = {"POCL_KERNELLIB_NAME": "sse41", "POCL_LLVM_CPU_NAME": "penryn"}
HELD_TO_AVX2 = {"POCL_KERNELLIB_NAME": "avx2", "POCL_LLVM_CPU_NAME": "haswell"}
on_x86 = pytest.mark.skipif(platform.machine() != "x86_64", reason="needs an x86 processor")


@functools.cache
def default_case(operation, precision):
    return host.sound_structures(operation, precision, [])


def cpu(width):
    return host.Device(0, "cpu", "", "", "", True, 2, 4096, 1 << 20, 1, 1, vector_bytes=width)


@pytest.mark.parametrize("operation", VECTORIZED)
@pytest.mark.parametrize("space", ["quick", "default"])
@pytest.mark.parametrize(("precision", "real_bytes"), [("f32", 4), ("f64", 8)])
@pytest.mark.parametrize("width", [16, 32, 64])
def test_spaces_follow_the_vector_width(operation, space, precision, real_bytes, width):
    case = default_case(operation, precision)
    variants = (VECTORIZED[operation],)
    request = SpaceRequest(
        space, "cpu", variants, (precision,), device=cpu(width), structures=lambda: case
    )
    points = points_of(load_operation(operation), request)
    widest = max(point.knobs["VECT_WIDTH"] for point in points) * real_bytes
    assert widest == (min(2 * width, 64) if operation == "spmv" else width)


@pytest.mark.parametrize("operation", VECTORIZED)
@pytest.mark.parametrize("space", ["quick", "default"])
@pytest.mark.parametrize("precision", ["f32", "f64"])
def test_no_variant_drops_out_where_vectors_are_narrow(operation, space, precision):
    case = default_case(operation, precision)

    def variants(width):
        request = SpaceRequest(
            space, "cpu", (), (precision,), device=cpu(width), structures=lambda: case
        )
        return {point.variant.name for point in points_of(load_operation(operation), request)}

    assert variants(16) == variants(32) == variants(64)


def test_a_cpu_does_not_narrow_the_designs_of_another_target():
    assert SpaceRequest(target="cpu", device=cpu(16)).vector_bytes == 16
    assert SpaceRequest(target="gpu", device=cpu(16)).vector_bytes == 64


@on_x86
def test_the_probes_build_silently_for_narrow_vectors(tmp_path):
    caches = {"CLSWEEP_CACHE_DIR": str(tmp_path), "POCL_CACHE_DIR": str(tmp_path / "pocl")}
    done = call("clsweep", "sol", "gemm", env=HELD_TO_AVX2 | caches)
    assert "warnings generated" not in done.stderr


@on_x86
@pytest.mark.parametrize(("held", "width"), [(HELD_TO_SSE, 16), (HELD_TO_AVX2, 32)])
def test_a_driver_that_is_held_back_has_narrower_vectors(held, width):
    done = call("clsweep-host", "devices", "--device=cpu", "--format=json", env=held)
    assert json.loads(done.stdout)["vector_bytes"] == width


@pytest.mark.parametrize(
    "variable", ["POCL_MAX_PTHREAD_COUNT", "POCL_CPU_MAX_CU_COUNT", "POCL_MAX_COMPUTE_UNITS"]
)
@pytest.mark.parametrize("confined", [False, True])
def test_the_users_thread_count_holds_under_each_of_its_names(variable, confined):
    processors = os.sched_getaffinity(0)
    taskset = ["taskset", "--cpu-list", min(processors)] if confined else []
    count = len(processors) + 1
    listing = ["clsweep-host", "devices", "--device=portable", "--format=json"]
    device = json.loads(call(*taskset, *listing, env={variable: str(count)}).stdout)
    assert device["compute_units"] == count
    assert "POCL_AFFINITY" not in device["environment"]


def test_the_probes_keep_to_llvmpipes_loops_and_doubt_its_cache(tmp_path):
    log = tmp_path / "driver.log"
    driver = {"LD_PRELOAD": str(build_double("llvmpipe", tmp_path)), "CLSWEEP_DRIVER_LOG": str(log)}
    driver["POCL_DEVICES"] = "pthread"  # The double stands in for a driver with one device.
    call("clsweep-host", "sol", "gemm", env=driver | {"CLSWEEP_CACHE_DIR": str(tmp_path)})

    def noted(kind):
        lines = map(str.split, log.read_text().splitlines())
        return np.array([int(number) for name, number in lines if name == kind])

    lengths, turns = noted("read_own").reshape(-1, 2).T
    assert max((lengths + 1) * turns) <= 65_535
    assert max(noted("multiply_add")) * (1 + 12) <= 65_535  # Each round has 12 chains.
    assert max(noted("buffer")) >= 512 << 20


@on_x86
@pytest.mark.slow
@pytest.mark.parametrize("operation", VECTORIZED)
def test_the_narrowest_designs_verify(tmp_path, operation):
    space = ["--space=quick", "--variant", VECTORIZED[operation], "--precision=f64"]
    size = ["--size=m=67,n=45,k=53"] if operation in ("gemm", "strassen") else []
    call("clsweep", "generate", operation, *space, "--out", tmp_path, env=HELD_TO_SSE)
    narrowest = min(tmp_path.glob("designs/*"))
    done = call(
        "clsweep-host", "run", narrowest, *size, "--samples=1", "--format=json", env=HELD_TO_SSE
    )
    record = json.loads(done.stdout)
    assert record["status"] == "ok"
    assert record["VECT_WIDTH"] <= 4


def for_aarch64(kernel):
    """As PoCL does, it makes the kernel an ordinary function on the way."""
    options = {"stdout": subprocess.PIPE, "text": True, "check": True}
    target = "--target=aarch64-linux-gnu"
    front_end = [*CLANG, target, "-Xclang", "-cl-ext=+cl_khr_fp64", "-emit-llvm"]
    module = subprocess.run([*front_end, kernel], **options).stdout
    command = [CLANG[0], target, "-x", "ir", "-O3", "-S", "-o", "-", "-"]
    return subprocess.run(command, input=module.replace("spir_kernel ", ""), **options).stdout


def inner_loops(assembly):
    """The blocks that branch to their own start."""
    blocks = re.findall(r"^(\.LBB\w+):(.*?)(?=^\.L)", assembly, re.MULTILINE | re.DOTALL)
    return [code for label, code in blocks if re.search(rf"{re.escape(label)}\b", code)]


@pytest.mark.parametrize(
    ("precision", "lanes", "arrangement"), [("f32", 8, "4s"), ("f64", 4, "2d")]
)
def test_the_inner_loops_of_hybrid_are_neon_vectors(tmp_path, precision, lanes, arrangement):
    knobs = [f"--knob=VECT_WIDTH={lanes}", "--knob=STRETCH_MIN=4", "--knob=STREAMING=1"]
    space = ["--space=quick", "--variant=hybrid", "--precision", precision, *knobs]
    call("clsweep", "generate", "spmv", *space, "--out", tmp_path)
    (kernel,) = tmp_path.glob("designs/*/kernel.cl")
    assembly = for_aarch64(kernel)
    products = [
        re.findall(r"\b(?:fmla|fmul|fmadd)\s+(\S+),", loop) for loop in inner_loops(assembly)
    ]
    in_vectors = [found for found in products if found and found[0].endswith(arrangement)]
    # For each size of a value there are bands, stretches, quads and pieces. Only the loop over a
    # group's last pieces is scalar.
    sizes = 3 if precision == "f64" else 2
    assert len(in_vectors) >= 4 * sizes
    assert all(register.endswith(arrangement) for found in in_vectors for register in found)
    assert sum(map(bool, products)) == len(in_vectors) + sizes
