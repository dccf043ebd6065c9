# SPDX-License-Identifier: BSD-3-Clause
"""cuBLAS, cuSPARSE and Mops' CUDA functions as rows, on the doubles of tests/doubles."""

import shutil
from pathlib import Path

import pytest

import odd_designs
from gpu_code import PTXAS
from gpus import NO_PROBES, has_nvidia_gpu
from sweeping import build_double, by_design, results, row_design, run, statuses, write_matrix

SET_UPS = {
    "gemm": ["cublas-gemm"],
    "spmv": ["cusparse-csr1", "cusparse-csr2", "cusparse-sell"],
    "spmm": ["cusparse-csr1", "cusparse-csr2", "cusparse-csr3"],
}
PLAIN = {"spmv": "csr"}


@pytest.fixture(scope="module")
def libraries(tmp_path_factory):
    headers = Path(PTXAS or "/").resolve().parent.parent / "include"
    if not (headers / "cusparse.h").exists():
        pytest.skip("there is no CUDA toolkit, whose headers the doubles need")
    folder = tmp_path_factory.mktemp("cuda")
    build_double("cuda/driver", folder, f"-I{headers}").rename(folder / "libcuda.so.1")
    both = build_double("cuda/libraries", folder, f"-I{headers}")
    for name in ("libcublas.so", "libcusparse.so"):
        shutil.copy(both, folder / name)
    build_double("mops_on_cuda", folder).rename(folder / "libmops.so")
    return folder


@pytest.fixture
def card(gpu, libraries):
    return lambda **settings: gpu("nvidia", **settings) | {"LD_LIBRARY_PATH": str(libraries)}


@pytest.fixture
def spmv(tmp_path):
    for name in "ab":
        row_design(tmp_path, name)
    return ["--input", write_matrix(tmp_path / "a.mtx"), NO_PROBES, "--sample-time=0.01"]


def assert_every_set_up_verifies(out, operation, *flags, **options):
    plain = [f"{PLAIN.get(operation, 'plain')} {each} B=4 U=1 V=1" for each in ("f32", "f64")]
    matrix = ["--input", write_matrix(out / "a.mtx", 70, 45)]
    problem = {"gemm": ["--size=m=37,n=19,k=67"], "spmv": matrix, "spmm": [*matrix, "--size=n=5"]}
    names = SET_UPS[operation]
    flags = [*problem[operation], f"--baseline={names[0].split('-')[0]}", NO_PROBES, *flags]
    designs = odd_designs.generate(out, operation, plain)
    records = odd_designs.assert_sound(designs, *flags, **options)
    verified = {record["design"] for record in records if "library" in record}
    assert verified == {f"{name}-{precision}" for name in names for precision in ("f32", "f64")}


@pytest.mark.parametrize("operation", SET_UPS)
def test_every_set_up_verifies(tmp_path, card, operation):
    assert_every_set_up_verifies(tmp_path, operation, env=card())


@pytest.mark.parametrize("operation", SET_UPS)
def test_every_set_up_verifies_on_a_real_card(tmp_path, operation):
    if not has_nvidia_gpu():
        pytest.skip("there is no NVIDIA GPU")
    assert_every_set_up_verifies(tmp_path, operation, "--device=NVIDIA")


def test_a_library_runs_on_the_designs_card_and_in_their_final(tmp_path, gpu, card, spmv):
    """OpenCL's only card is CUDA's second."""
    run(tmp_path, *spmv, "--baseline=cusparse", env=card(bus=3))
    assert set(gpu.logged("cuda")) == {"3"}
    assert any(row["final_ms"] for row in results(tmp_path) if row["kind"] == "library")


def test_an_exclusive_card_times_the_library_alone(tmp_path, card, spmv):
    exclusive = card(exclusive=tmp_path / "context.lock")
    done = run(tmp_path, *spmv, "--baseline=all", env=exclusive)
    assert "has the card to itself" in done.stderr
    rows = by_design(results(tmp_path))
    assert len(rows) == 5 and all(row["speedup"] for row in rows.values())
    assert {name for name, row in rows.items() if row["final_ms"]} == {"a", "b"}

    row_design(tmp_path, "later")  # Its final must leave out the libraries on record too.
    run(tmp_path, *spmv, env=exclusive)
    assert by_design(results(tmp_path))["later"]["rank"]


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"old_driver": 1}, "cusparseCreate returned 1"),
        ({"bus": 9}, "has the UUID of this Tesla T4"),
    ],
)
def test_a_library_that_does_not_start_has_no_row(tmp_path, card, spmv, settings, cause):
    assert (
        cause in run(tmp_path, *spmv, "--baseline=cusparse", env=card(**settings), status=2).stderr
    )
    done = run(tmp_path, *spmv, "--baseline=all", env=card(**settings))
    assert cause in done.stderr
    assert statuses(results(tmp_path)) == {"a": "ok", "b": "ok"}


@pytest.mark.parametrize(
    ("operation", "right", "beyond"),
    [
        ("hpe_vjp", "I=19,N=7,J=11,K=10", {"I=2,N=7,J=3,K=11": "K up to 10"}),
        (
            "sap_vjp",
            "I=19,NA=7,NB=5,NO=9,K=40",
            {"I=2,NA=2,NB=2,NO=257,K=900": "NO up to 256", "I=2,NA=100,NB=90,NO=5,K=9": "shared"},
        ),
        ("opsa_vjp", "J=50,K=4,L=5,NO=7", {"J=3,K=110,L=110,NO=2": "shared memory"}),
    ],
)
def test_mops_gradients_verify_within_their_kernels_limits(
    tmp_path, card, operation, right, beyond
):
    designs = odd_designs.generate(tmp_path, operation, ["plain f32 B=4 U=1 V=1"])
    for size, cause in {right: None, **beyond}.items():
        flags = [f"--size={size}", "--baseline=mops", NO_PROBES]
        row = by_design(odd_designs.run(designs, *flags, env=card()))["mops-cuda-f32"]
        assert row["status"] == ("unsupported" if cause else "ok"), row["message"]
        assert not cause or cause in row["message"]
