# SPDX-License-Identifier: BSD-3-Clause
"""Other libraries as rows of a sweep."""

import platform
import shutil
import sys
from pathlib import Path

import pytest

import clsweep
from clsweep.support.resources import library_folders
from gpus import NO_PROBES
from odd_designs import generate
from sweeping import by_design, call, parse_csv, results, row_design, statuses, write_matrix

needs_mkl = pytest.mark.skipif(platform.machine() != "x86_64", reason="MKL is for x86-64")
GEMM = ["gemm", "--variant=plain", "--space=quick", "--size=m=37,n=19,k=67", "--samples=6"]


def sweep(out, *words, **options):
    done = call("clsweep", "sweep", *words, "--sample-time=0.02", "--out", out, **options)
    done.libraries = by_design(row for row in results(out) if row["kind"] == "library")
    return done


def assert_verified(libraries, *names):
    expected = {f"{name}-{precision}": "ok" for name in names for precision in ("f32", "f64")}
    assert {name: row["status"] for name, row in libraries.items()} == expected


@needs_mkl
@pytest.mark.parametrize("problem", ["spmv", "spmm --size=n=5"])
def test_mkl_is_verified_and_in_the_final_but_has_no_rank(tmp_path, problem):
    flags = ["--space=quick", "--precision=f32,f64", "--baseline=mkl", "--samples=6"]
    flags += ["--input", write_matrix(tmp_path / "a.mtx"), "--knob=UNROLL_F=1"]
    variant = "--variant=csr" if problem == "spmv" else "--variant=plain"
    done = sweep(tmp_path, *problem.split(), variant, *flags)
    assert_verified(done.libraries, "mkl-csr", "mkl-optimized")
    assert not any(row["rank"] for row in done.libraries.values())
    assert "On the host's clock" in done.stderr

    for winner in clsweep.load(tmp_path).winners():
        column, rival = winner["speedup_by"], done.libraries[winner["speedup_over"]]
        assert column in ("wall_ms", "final_wall_ms")
        assert winner["speedup"] == pytest.approx(float(rival[column]) / winner[column], rel=1e-4)


@needs_mkl
def test_mkl_and_librsb_get_one_triangle_of_a_symmetric_matrix(tmp_path):
    file = tmp_path / "a.npz"
    call("csr_gen", "--kind=stencil2d", "-n", 9, "--values=symmetric", "--seed=1", "--out", file)
    flags = ["--space=single", "--precision=f32,f64", "--baseline=mkl,librsb", "--samples=2"]
    done = sweep(tmp_path / "out", "spmv", *flags, "--input", file)
    assert_verified(done.libraries, "mkl-csr", "mkl-optimized", "mkl-symmetric", "librsb-symmetric")


@needs_mkl
@pytest.mark.slow
def test_all_takes_each_library_that_has_the_operation_and_resumes(tmp_path):
    flags = [*GEMM, "--precision=f32,f64", "--baseline=all"]
    done = sweep(tmp_path, *flags)
    assert_verified(done.libraries, "clblast-gemm", "mkl-gemm", "openblas-gemm")
    records = sorted(tmp_path.glob("records/*"))
    assert sweep(tmp_path, *flags).libraries == done.libraries
    assert sorted(tmp_path.glob("records/*")) == records


@pytest.mark.parametrize(
    ("baseline", "cause"),
    [
        ("mlk", "found 'mlk', expected some of clblast, cublas"),
        ("openblas=/nowhere/libopenblas.so", "name its file as openblas=PATH"),
        ("openblas={folder}", "found no libopenblas.so.0 in"),
        ("openblas={other}", "has no function openblas_get_config"),
    ],
)
def test_a_missing_library_is_named_before_anything_runs(tmp_path, baseline, cause):
    other = tmp_path / "other.so"
    call("g++", "-shared", "-xc", "/dev/null", "-o", other)
    flag = f"--baseline={baseline.format(folder=tmp_path, other=other)}"
    assert cause in call("clsweep", "sweep", *GEMM, flag, "--out", tmp_path, status=2).stderr
    assert not list(tmp_path.glob("records/*"))


def test_a_library_that_is_wrong_gets_no_time(tmp_path):
    source = tmp_path / "blas.c"
    source.write_text(
        'const char* openblas_get_config(void) { return "idle"; }\n'
        "void openblas_set_num_threads(int threads) {}\n"
        "void cblas_sgemm() {}\n"
    )
    call("gcc", "-shared", "-fPIC", source, "-o", tmp_path / "blas.so")
    done = sweep(tmp_path, *GEMM, f"--baseline=openblas={tmp_path / 'blas.so'}", status=1)
    assert done.libraries["openblas-gemm-f32"]["status"] == "wrong"
    assert not any(row["speedup"] for row in results(tmp_path))


def test_a_library_without_the_operation_is_left_out_with_a_note(tmp_path):
    done = sweep(tmp_path, *GEMM, "--baseline=cusparse")
    assert "cusparse is left out" in done.stderr and not done.libraries


@needs_mkl
@pytest.mark.slow
def test_a_bundle_runs_the_libraries_that_the_machine_has(tmp_path):
    row_design(tmp_path / "study", "mine")
    flags = ["--input", write_matrix(tmp_path / "a.mtx"), "--baseline=mkl"]
    call("clsweep", "bundle", tmp_path / "study", *flags, "--out", tmp_path / "trip.tar.gz")
    shutil.unpack_archive(tmp_path / "trip.tar.gz", tmp_path)
    call(tmp_path / "trip/run.sh", "--samples=2", "--library-folder", Path(sys.prefix, "lib"))
    rows = results(tmp_path / "trip/results")
    assert {row["design"] for row in rows if row["speedup"]} == {
        *("mine", "mkl-csr-f32", "mkl-optimized-f32")
    }


@pytest.mark.slow
def test_clblast_allocates_nothing_while_it_is_timed(tmp_path, gpu):
    """It pads its operands at this size. More samples must not mean more buffers."""
    (design,) = generate(tmp_path, "gemm", ["plain f32 B=4 U=1 V=1"])
    (design / "kernel.cl").write_text("only the library is to run")
    counts = []
    for samples in (1, 3):
        flags = ["--size=m=n=k=901", "--baseline=clblast", f"--samples={samples}", NO_PROBES]
        done = call("clsweep-host", "run", design, *flags, env=gpu("amd"), status=1)
        assert statuses(parse_csv(done.stdout))["clblast-gemm-f32"] == "ok"
        counts.append(len(gpu.logged("buffer")) - sum(counts))
    assert counts[0] == counts[1]


def test_a_librarys_rows_outlive_its_file(tmp_path):
    (original,) = (f for folder in library_folders() for f in folder.glob("libscipy_openblas-*"))
    link = tmp_path / "libraries"
    link.symlink_to(original.parent)
    sweep(tmp_path, *GEMM, f"--baseline=openblas={link}")
    link.unlink()
    done = sweep(tmp_path, *GEMM, "--knob=BLOCKDIM=2")
    assert "openblas-gemm-f32 is not in the final" in done.stderr
    assert any(row["final_ms"] for row in results(tmp_path))
    sweep(tmp_path, *GEMM, "--size=m=5", "--baseline=openblas")
    assert sum(row["kind"] == "library" for row in results(tmp_path)) == 2
