# SPDX-License-Identifier: BSD-3-Clause
"""Compiles a design for GPUs without one, and reads what came out.

AMD's and Intel's code comes from the vendors' own compilers. NVIDIA's OpenCL compiler is only in
its driver, so Clang makes the PTX and NVIDIA's ptxas assembles it.
"""

import json
import re
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

LOCAL_BYTES = 48 * 1024
CLANG = [
    "clang-14",
    "-x",
    "cl",
    "-cl-std=CL1.2",
    "-O3",
    "-S",
    "-o",
    "-",
    "-Xclang",
    "-finclude-default-header",
]
TO_PTX = [
    *CLANG,
    *("-target", "nvptx64-nvidia-nvcl", "-march=sm_80"),
    *("-Xclang", "-mlink-builtin-bitcode", "-Xclang", "/usr/lib/clc/nvptx64--nvidiacl.bc"),
]
PTXAS = shutil.which("ptxas") or shutil.which("ptxas", path="/usr/local/cuda/bin")


@dataclass
class Code:
    """The worst of a design's kernels, and the widest load of values from global memory."""

    stack_bytes: int
    local_bytes: int
    widest_load: int | None = None
    barriers: int | None = None


def _output(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, check=False, **options)
    assert done.returncode == 0, done.stderr or done.stdout
    return done


def _largest(pattern, text):
    return max(map(int, re.findall(pattern, text)), default=0)


def ptx_of(design, capability=90):
    ptx = _output(*TO_PTX, f"-DCLSWEEP_PTX={capability}", design / "kernel.cl").stdout
    # This clang is older than the instructions that the inline PTX names.
    return re.sub(r"\.version .*\n\.target .*", f".version 7.8\n.target sm_{capability}", ptx)


def assemble(design, ptx, capability=90):
    """The report of ptxas, told of the work-groups and the limit as NVIDIA's driver tells it."""
    description = json.loads((design / "design.json").read_text())
    heads = r"reqd_work_group_size\((\w+), 1, 1\)\)\)\nkernel void (\w+)"
    for size, kernel in re.findall(heads, (design / "kernel.cl").read_text()):
        required = f".reqntid {description['knobs'].get(size, size)}, 1, 1"
        ptx = re.sub(rf"(\.entry {kernel}\([^)]*\))", rf"\1\n{required}", ptx)
    limit = f"-maxrregcount={description.get('max_registers', 255)}"
    command = [PTXAS, f"-arch=sm_{capability}", "-v", limit, "-o", "/dev/null", "-"]
    return _output(*command, input=ptx).stderr


def _has_warps(design):
    return "warps" in json.loads((design / "design.json").read_text()).get("requires", ())


def for_nvidia(design, capability=90):
    ptx = ptx_of(design, capability)
    has_reals = json.loads((design / "design.json").read_text())["precision"] != "none"
    kinds = "bf" if has_reals else "bsu"  # Beside reals, integers are only indices.
    loads = re.findall(rf"\bld\.global(?:\.[\w:]+)*?(?:\.v(\d))?\.[{kinds}](\d+)\s", ptx)
    kernels = ptx.split(".entry")
    shared = r"\.shared \.align \d+ \.b8 \S+\[(\d+)\]"
    code = Code(
        stack_bytes=_largest(r"__local_depot\d+\[(\d+)\]", ptx),
        local_bytes=max(sum(map(int, re.findall(shared, kernel))) for kernel in kernels),
        widest_load=max(int(lanes or 1) * int(bits) // 8 for lanes, bits in loads),
    )
    if PTXAS and code.local_bytes <= LOCAL_BYTES:  # It refuses more.
        report = assemble(design, ptx, capability)
        code.stack_bytes = max(code.stack_bytes, _largest(r"(\d+) bytes stack frame", report))
        code.local_bytes = _largest(r"(\d+) bytes smem", report)
    return code


def for_amd(design, compilers, processors):
    """The worst for any of the processors. conda-forge's build lacks OpenCL's header."""
    (header,) = Path("/usr/lib/llvm-14/lib/clang").glob("14.*.*/include/opencl-c-base.h")
    options = ["-include", header, "-Xclang", "-fdeclare-opencl-builtins", "-DCLSWEEP_AMDGCN"]
    program = [sys.executable, "-S", Path(__file__).with_name("comgr.py")]
    library = compilers / "rocm/lib/libamd_comgr.so"
    assembly = _output(
        *program, library, design / "kernel.cl", ",".join(processors), *options
    ).stdout
    return Code(
        stack_bytes=_largest(r"(?:ScratchSize|vgpr_spill_count): (\d+)", assembly),
        local_bytes=_largest(r"LDSByteSize: (\d+)", assembly),
        widest_load=max(
            4 * _largest(r"(?:global|flat)_load_dwordx(\d)", assembly),
            _largest(r"(?:global|flat)_load_b(\d+)", assembly) // 8,
            4,
        ),
        barriers=max(kernel.count("s_barrier") for kernel in assembly.split("s_endpgm")),
    )


def for_intel(design, compilers, device):
    """The binary's format `zebin` describes each kernel in YAML."""
    root = compilers / "intel/usr"
    options = "-DCLSWEEP_KHR_SUBGROUPS -cl-std=CL2.0" if _has_warps(design) else "-cl-std=CL1.2"
    options += " -DCLSWEEP_SUB_GROUPS_OF_16" if device == "pvc" else ""
    with tempfile.TemporaryDirectory() as out:
        _output(
            *(root / "bin/ocloc", "compile", "-file", design / "kernel.cl", "-device", device),
            *("-options", options, "--format", "zebin", "-out_dir", out),
            env={"LD_LIBRARY_PATH": root / "lib/x86_64-linux-gnu"},
        )
        (binary,) = Path(out).glob("*.bin")
        description = binary.read_text(errors="replace")
    assert "simd_size" in description
    return Code(
        stack_bytes=_largest(r"type: +(?:scratch|global)\s+usage: .*\s+size: +(\d+)", description),
        local_bytes=_largest(r"slm_size: +(\d+)", description),
    )
