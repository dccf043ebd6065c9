# SPDX-License-Identifier: BSD-3-Clause
"""The speed-of-light calculator, and profiles."""

import json

import pytest

from clsweep.support.resources import PROFILES
from sweeping import call, parse_csv, results, write_matrix

V100 = (PROFILES / "v100.toml").read_text()


def sol(*words, **options):
    return json.loads(call("clsweep", "sol", *words, "--format=json", **options).stdout)


@pytest.fixture
def no_device(tmp_path):
    (tmp_path / "vendors").mkdir()
    return {"OCL_ICD_VENDORS": str(tmp_path / "vendors")}


def test_the_worked_example_needs_no_device(no_device):
    gemm, spmm, strassen = (
        sol(name, "--precision=f64", "--profile=v100", env=no_device)
        for name in ("gemm", "spmm", "strassen")
    )
    assert round(gemm["peak_gbps"]) == 898
    assert (round(gemm["sol_ms"], 4), round(spmm["sol_ms"], 4)) == (0.2741, 0.0274)
    assert (gemm["flops"], gemm["bytes"]) == (2 * 1024**3, 3 * 8 * 1024**2)
    assert gemm["gflops"] == pytest.approx(80 * 64 * 1.53)
    assert (gemm["bound"], gemm["ceiling"], gemm["profile"]) == ("compute", "datasheet", "v100")
    assert strassen["sol_ms"] == gemm["sol_ms"]


def test_sparse_sizes_need_no_matrix_and_halves_take_two_bytes():
    m, k, nnz = 10**8, 2 * 10**8, 2 * 10**9
    answer = sol("spmv", f"--size=m={m},n=1,k={k},nnz={nnz}", "--precision=f16", "--profile=v100")
    assert answer["bytes"] == 4 * (m + 1) + 6 * nnz + 2 * k + 4 * m
    assert answer["intensity"] == 2 * nnz / answer["bytes"]
    assert answer["compute_ms"] == pytest.approx(2 * nnz / (80 * 64 * 1.53 * 4) / 1e6)
    assert (answer["bound"], answer["sol_ms"]) == ("memory", answer["memory_ms"])


def test_without_a_device_or_a_profile_only_the_work_is_known(no_device):
    answer = sol("gemm", "--size=m=2,n=3,k=5", env=no_device)
    assert (answer["flops"], answer["bytes"]) == (60, 4 * (10 + 15 + 6))
    assert "sol_ms" not in answer


def test_every_form_says_where_the_ceiling_comes_from():
    words = ["clsweep", "sol", "gemm", "--precision=f64", "--profile=v100"]
    assert "0.2741 ms at 7834 GFLOP/s (datasheet, v100)" in call(*words, "--format=text").stdout
    assert parse_csv(call(*words).stdout)[0]["ceiling"] == "datasheet"


def test_a_sweep_agrees_with_the_calculator(tmp_path):
    problem = ["--input", write_matrix(tmp_path / "a.mtx"), "--size=n=5"]
    space = ["--variant=plain", "--knob=VECT_WIDTH=4", "--samples=2", "--out", tmp_path]
    profile = tmp_path / "mine.toml"
    profile.write_text(V100.replace("4096", "64").replace("\n", "\r\n"), encoding="utf-16")
    for flags, ceiling in ([], "measured"), (["--profile", profile], "datasheet"):
        call("clsweep", "sweep", "spmm", *space, *problem, *flags)
        (row,) = results(tmp_path)
        answer = sol("spmm", *problem, *flags)
        assert (row["ceiling"], answer["ceiling"]) == (ceiling, ceiling)
        assert float(row["sol_ms"]) == pytest.approx(answer["sol_ms"])
    assert (row["profile"], answer["peak_gbps"]) == (str(profile), pytest.approx(0.877 * 2 * 8))


@pytest.mark.parametrize(
    ("sound", "broken", "cause"),
    [
        ("units = 80", "units = 0", "compute.units: found 0"),
        ("units = 80", "units = nan", "compute.units: found nan"),
        ("units = 80", 'units = "80"', "compute.units: found '80'"),
        ("1.53", "1530", "compute.clock_ghz: found 1530, expected a number <= 50"),
        ("bus_bits", "bus_bit", "did you mean bus_bits"),
        ("pump_rate = 2", "", "memory.pump_rate"),
        ("f32 = 2, ", "", "knows f16, f64, but not f32"),
    ],
)
def test_a_faulty_profile_is_refused_by_name(tmp_path, sound, broken, cause):
    (tmp_path / "mine.toml").write_text(V100.replace(sound, broken))
    done = call("clsweep", "sol", "gemm", "--profile", tmp_path / "mine.toml", status=2)
    assert cause in done.stderr and "mine" in done.stderr


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("gemm --profile=v10", "did you mean v100"),
        ("gemm --precision=f16", "--profile"),
        ("gemv --profile=v100", "sobel, spmm, spmv, strassen"),
        ("gemm --size=nnz=3", "expected one of m, n, k"),
        ("gemm --size=k=0", "k = 0"),
        ("spmm --size=m=2,k=2,nnz=5", "at most 2 x 2"),
    ],
)
def test_bad_usage_is_refused(words, cause):
    assert cause in call("clsweep", "sol", *words.split(), status=2).stderr
