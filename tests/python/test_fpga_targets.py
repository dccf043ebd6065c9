# SPDX-License-Identifier: BSD-3-Clause
"""Every operation's FPGA designs, on PoCL, under Oclgrind and on Intel's emulator."""

import json
from pathlib import Path

import pytest

from sweeping import assert_no_warnings, call, results, write_matrix

EXAMPLES = Path(__file__).parents[2] / "examples"
PROBLEMS = {
    "spmv": "m=700,k=300,nnz=9000",
    "spmm": "m=37,k=29,n=21,nnz=300",
    "gemm": "m=70,n=131,k=67",
    "strassen": "m=13,n=19,k=11",
    "hpe": "I=131,N=7,J=11,K=3",
    "sap": "I=37,K=33,NO=11",
    "opsa": "J=300,K=4,L=5,NO=19",
    "opsaw": "J=300,K=4,L=5,NO=19",
    "sasaw": "E=99,NA=4,L=5,N=15,NO=7,MO=6",
}
REPLICATED = ["--space=quick", "--knob=COMP_U=3", "--knob=UNROLL_F=2", "--knob=VECT_WIDTH=4"]
each_operation = pytest.mark.parametrize("operation", PROBLEMS)


def sweep(out, operation, *flags, through=()):
    quickly = ["--samples=1", "--finalists=0", "--format=none"]
    done = call(*through, "clsweep", "sweep", operation, *flags, *quickly, "--out", out)
    assert [(r["design"], r["message"]) for r in results(out) if r["status"] != "ok"] == []
    if not through:  # Oclgrind warns of the vendor's attributes.
        assert_no_warnings(out)
    return done


@pytest.mark.parametrize("target", ["intel-fpga", "amd-fpga"])
@each_operation
def test_replicated_designs_verify_on_pocl(tmp_path, operation, target):
    flags = ["--target", target, "--device=cpu", "--size", PROBLEMS[operation]]
    sweep(tmp_path, operation, *REPLICATED, *flags, "--precision=f32,f64")
    for design in tmp_path.glob("designs/*"):
        source = next(design.glob("kernel.c*")).read_text()
        if target == "amd-fpga":
            assert "#pragma unroll 1" not in source and "num_compute_units" not in source
        elif json.loads((design / "design.json").read_text())["steps"][0].get("task"):
            replicas = 1 if design.name.startswith("stream") else 3  # It has three channels.
            assert source.count("max_global_work_dim(0)") == replicas and "xcl_" not in source
        else:
            assert "num_compute_units(COMP_U)" in source and "xcl_" not in source


@pytest.mark.slow
@pytest.mark.parametrize(
    "operation",
    [*PROBLEMS, EXAMPLES / "stencil", EXAMPLES / "reduction"],
    ids=lambda o: Path(o).name,
)
def test_replicated_designs_verify_on_the_emulator(tmp_path, emulator, operation):
    size = PROBLEMS.get(
        operation, "n=1001" if "reduction" in str(operation) else "height=9,width=70"
    )
    flags = ["--target=intel-fpga", "--size", size, "--precision=f32,f64"]
    done = sweep(tmp_path, operation, *REPLICATED, *flags)
    for row in results(tmp_path):
        assert "Emulation" in row["device"]
        assert (row["emulated"], row["rank"], row["tied"], row["sol_percent"]) == (
            "true",
            "",
            "",
            "",
        )
    assert "emulation" in done.stderr and "Fastest" not in done.stderr


def test_only_a_kernel_that_can_loop_is_launched_so(tmp_path):
    call("clsweep", "new", own := tmp_path / "own")
    flags = ["--target=amd-fpga", "--space=quick"]
    sweep(tmp_path / "out", own, *flags, "--knob=COMP_U=3", "--device=cpu", "--size=n=1001")
    (own / "plain.cl.j2").write_text("kernel void axpy() {}")
    done = call("clsweep", "generate", own, *flags, "--out", tmp_path / "other", status=2)
    assert "common.each_item" in done.stderr


def test_simd_reaches_the_emulators_compiler(tmp_path, emulator):
    flags = ["--variant=csr", "--knob=SIMD=4", "--target=intel-fpga", "--size=m=100"]
    sweep(tmp_path, "spmv", *REPLICATED, *flags)
    assert "num_simd_work_items(SIMD)" in next(tmp_path.glob("designs/*/kernel.cl")).read_text()


@pytest.mark.slow
@pytest.mark.parametrize(
    "through", [(), ("oclgrind", "--data-races", "--log")], ids=["pocl", "oclgrind"]
)
def test_the_single_work_item_kernels_take_any_size(tmp_path, through):
    log = tmp_path / "log"
    log.touch()
    through = [*through, log] if through else []
    common = ["--space=quick", "--target=intel-fpga", "--knob=COMP_U=1,3", "--knob=VECT_WIDTH=1,4"]
    pipeline = ["--variant=pipeline", "--knob=UNROLL_F=3", "--knob=X_SIZE=16", "--knob=SHIFT=1,4"]
    for size in ("m=1,k=1,nnz=1", "m=600,k=40,nnz=300", "m=3,k=50,nnz=140", "m=5,k=3,nnz=0"):
        sweep(tmp_path / "spmv", "spmv", *common, *pipeline, "--size", size, through=through)
    matrix = write_matrix(tmp_path / "a.mtx")
    sweep(tmp_path / "spmv", "spmv", *common, *pipeline, "--input", matrix, through=through)
    blocked = ["--variant=blocked", "--knob=UNROLL_F=1,2", "--knob=BLOCK=8"]
    for size in ("m=1,n=1,k=1", "m=13,n=19,k=11", "m=8,n=16,k=24"):
        sweep(tmp_path / "gemm", "gemm", *common, *blocked, "--size", size, through=through)
    assert log.read_text() == ""


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--target=intel-fpga --variant=csr --knob=SIMD=3", "SIMD in (1, 2, 4, 8, 16)"),
        ("--target=intel-fpga --variant=csr --knob=SIMD=32", "SIMD in (1, 2, 4, 8, 16)"),
        ("--target=intel-fpga --variant=csr --knob=SIMD=4 --knob=BLOCKDIM=6", "% SIMD == 0"),
        ("--target=amd-fpga --variant=csr --knob=SIMD=4", "needs --target intel-fpga"),
        ("--target=intel-fpga --variant=pipeline --knob=BLOCKDIM=64", "BLOCKDIM == 1"),
        ("--target=intel-fpga --knob=COMP_U=0", "1 <= COMP_U"),
        ("--target=intel-fpga --knob=UNROLL_F=0", "1 <= UNROLL_F"),
        ("--target=amd-fpga --knob=COMP_U=129", "<= 128"),
    ],
)
def test_what_a_vendor_would_reject_is_not_generated(tmp_path, flags, cause):
    done = call("clsweep", "generate", "spmv", *flags.split(), "--out", tmp_path, status=2)
    assert cause in done.stderr
    assert list(tmp_path.iterdir()) == []
