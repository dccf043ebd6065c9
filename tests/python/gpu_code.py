# SPDX-License-Identifier: BSD-3-Clause
"""Compiles a design for NVIDIA and AMD GPUs without one, and reads what came out.

The vendors' OpenCL compilers are other builds of LLVM, so this is evidence and not proof.
"""

import json
import re
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

LOCAL_BYTES = 48 * 1024
LIBCLC = Path("/usr/lib/clc")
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
PTXAS = shutil.which("ptxas") or shutil.which("ptxas", path="/usr/local/cuda/bin")


@dataclass
class Code:
    """The worst of a design's kernels, and the widest load of values from global memory."""

    stack_bytes: int
    local_bytes: int
    widest_load: int
    registers: int | None = None


def _output(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, check=False, **options)
    assert done.returncode == 0, done.stderr
    return done


def _compile(design, library, *flags):
    link = ["-Xclang", "-mlink-builtin-bitcode", "-Xclang", LIBCLC / library]
    return _output(*CLANG, *link, *flags, design / "kernel.cl").stdout


def _largest(pattern, text):
    return max(map(int, re.findall(pattern, text)), default=0)


def ptx_of(design, capability=90):
    flags = ["-target", "nvptx64-nvidia-nvcl", "-march=sm_80", f"-DCLSWEEP_PTX={capability}"]
    ptx = _compile(design, "nvptx64--nvidiacl.bc", *flags)
    # This clang is older than the instructions that the inline PTX names.
    return re.sub(r"\.version .*\n\.target .*", f".version 7.8\n.target sm_{capability}", ptx)


def assemble(design, ptx, capability=90, cubin="/dev/null"):
    """The report of ptxas, told of the work-groups and the limit as NVIDIA's driver tells it."""
    description = json.loads((design / "design.json").read_text())
    heads = r"reqd_work_group_size\((\w+), 1, 1\)\)\)\nkernel void (\w+)"
    for size, kernel in re.findall(heads, (design / "kernel.cl").read_text()):
        required = f".reqntid {description['knobs'].get(size, size)}, 1, 1"
        ptx = re.sub(rf"(\.entry {kernel}\([^)]*\))", rf"\1\n{required}", ptx)
    limit = f"-maxrregcount={description.get('max_registers', 255)}"
    return _output(PTXAS, f"-arch=sm_{capability}", "-v", limit, "-o", cubin, "-", input=ptx).stderr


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
        code.registers = _largest(r"Used (\d+) registers", report)
    return code


def for_amd(design):
    flags = ["-target", "amdgcn-mesa-mesa3d", "-mcpu=gfx906", "-nogpulib"]
    assembly = _compile(design, "gfx906-amdgcn-mesa-mesa3d.bc", *flags)
    return Code(
        stack_bytes=_largest(r"ScratchSize: (\d+)", assembly),
        local_bytes=_largest(r"LDSByteSize: (\d+)", assembly),
        widest_load=4 * max(_largest(r"(?:global|flat)_load_dwordx(\d)", assembly), 1),
        registers=_largest(r"NumVgprs: (\d+)", assembly),
    )
