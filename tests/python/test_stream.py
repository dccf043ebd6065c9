# SPDX-License-Identifier: BSD-3-Clause
"""SpMV's designs for FPGAs on awkward matrices, and what the layout of `stream` promises."""

import json
import os
import re
import statistics
from pathlib import Path

import numpy as np
import pytest
import scipy.sparse

from clsweep import Kernel
from sweeping import call, results
from test_variants import awkward_matrices, matrices  # noqa: F401 (It is a fixture.)

TINY = {"X_SIZE": 64, "LANE_ROWS": 3, "LATENCY": 5, "COMP_U": 2, "UNROLL_F": 1, "VECT_WIDTH": 4}
U280 = {"X_SIZE": 8192, "LANE_ROWS": 4096, "LATENCY": 11, "COMP_U": 16, "VECT_WIDTH": 16}


def generate(out, knobs, *flags, variant="stream", target="amd-fpga"):
    settings = [f"--knob={name}={values}" for name, values in knobs.items()]
    flags = ["--space=quick", f"--variant={variant}", f"--target={target}", *settings, *flags]
    call("clsweep", "generate", "spmv", *flags, "--out", out)
    return sorted(out.glob("designs/*"))


def model(design, matrix, *flags, status=0):
    flags = ["--design", design, "--input", matrix, "--format=json", *flags]
    done = call("clsweep", "sol", "spmv", *flags, status=status)
    return done.stderr if status else json.loads(done.stdout)


@pytest.fixture(scope="module")
def skewed(tmp_path_factory):
    """With long rows, a crowded lane and several panels."""
    random = np.random.default_rng(6)
    pattern = random.random((333, 501)) < 0.01
    pattern[::16] |= random.random(pattern[::16].shape) < 0.1
    pattern[[7, 200]] = True
    file = tmp_path_factory.mktemp("skewed") / "skewed.npz"
    scipy.sparse.save_npz(
        file, scipy.sparse.csr_array(pattern * random.uniform(1, 2, pattern.shape))
    )
    return file


@pytest.mark.slow
@pytest.mark.parametrize("target", ["intel-fpga", "amd-fpga"])
@pytest.mark.parametrize("driver", ["pocl", "oclgrind", "emulator"])
def test_any_matrix_verifies(tmp_path, request, matrices, skewed, target, driver):  # noqa: F811
    flags = [f"--target={target}", "--precision=f32,f64"]
    # AMD's `stream` is simulated, whatever the driver.
    streams = [TINY, TINY | {"COMP_U": 3, "UNROLL_F": 2, "VECT_WIDTH": 8}]
    streams = streams if target == "intel-fpga" or driver == "pocl" else []
    for knobs in streams:
        generate(tmp_path, knobs, *flags)
    # PoCL's local memory is the size of the L2 cache, which may be 256 KiB.
    pipeline = {"X_SIZE": 16384 if driver == "pocl" else 512, "COMP_U": 3, "UNROLL_F": 3}
    generate(tmp_path, pipeline | {"VECT_WIDTH": 2}, *flags, variant="pipeline")
    (log := tmp_path / "log").touch()
    command = ["clsweep-host", "run", tmp_path, "--input", matrices, "--input", skewed]
    if driver == "oclgrind":
        command = ["oclgrind", "--log", log, *command]
    elif driver == "emulator":
        request.getfixturevalue("emulator")
    device = {"pocl": "cpu", "oclgrind": "Oclgrind", "emulator": "Emulation"}[driver]
    done = call(*command, "--device", device, "--samples=1", "--format=json")
    rows = [json.loads(line) for line in done.stdout.splitlines()]
    assert [row["status"] for row in rows] == ["ok"] * (2 + 2 * len(streams)) * (
        len(awkward_matrices()) + 1
    )
    assert log.read_text() == ""


@pytest.mark.parametrize("latency", [2, 11])
def test_no_sum_is_touched_again_within_the_latency(tmp_path, skewed, latency):
    (design,) = generate(tmp_path, TINY | {"X_SIZE": 256, "LATENCY": latency}, target="intel-fpga")
    call("clsweep-host", "layout", design, "--input", skewed, "--save", tmp_path)
    words = [np.load(tmp_path / f"words_{channel}.npy") for channel in range(2)]
    places = np.hstack([each.view(np.uint32).reshape(-1, 16)[:, 8:] for each in words])
    tiles = np.load(tmp_path / "tiles.npy").reshape(-1, 6)
    assert tiles[:, 2].any() and tiles[:, 3].sum() == len(places)
    gaps = []
    for tile in np.split(places, np.cumsum(tiles[:, 3])):
        for lane in tile.T:
            for slot in set(lane >> 16) - {0xFFFF}:
                gaps += np.diff(np.flatnonzero(lane >> 16 == slot)).tolist()
    assert min(gaps) == latency


@pytest.mark.parametrize("latency", [2, 11])
def test_a_phase_keeps_its_additions_apart_and_loads_nothing_that_it_reads(
    tmp_path, skewed, latency
):
    (design,) = generate(tmp_path, TINY | {"X_SIZE": 256, "LATENCY": latency})
    call("clsweep-host", "layout", design, "--input", skewed, "--save", tmp_path)
    words = [np.load(tmp_path / f"words_{channel}.npy") for channel in range(2)]
    places = np.hstack([each.view(np.uint32).reshape(-1, 16)[:, 8:] for each in words])
    phases = np.load(tmp_path / "phases.npy").reshape(-1, 8)
    gaps, overlaps = [], 0
    for phase, steps in zip(phases, np.split(places, np.cumsum(phases[:, 0])), strict=False):
        loaded = (
            set(range(phase[5]))
            if phase[7]
            else {c % 256 for c in range(phase[2], phase[2] + phase[3])}
        )
        assert not loaded & set((steps[steps != 0xFFFFFFFF] & 0xFFFF).tolist())
        overlaps += bool(loaded and len(steps))
        for lane in steps.T:
            for slot in set(lane >> 16) - {0xFFFF}:
                gaps += np.diff(np.flatnonzero(lane >> 16 == slot)).tolist()
    assert min(gaps) == latency and overlaps > 0


def test_the_cycles_are_those_of_the_lanes_and_of_their_pauses(tmp_path, skewed):
    (design,) = generate(tmp_path, TINY)
    source = (design / "kernel.cpp").read_text()
    source = source.replace("struct Word {", "static int counted;\nstruct Word {")
    source = source.replace("++cycle)", "++cycle, ++counted)").replace(
        "++slot)", "++slot, ++counted)"
    )
    ending = "y[0] = counted + phase_count * 2 * LATENCY;\ncounted = 0;\n}\n"
    (design / "kernel.cpp").write_text(source.rstrip().removesuffix("}") + ending)
    call("clsweep", "run", tmp_path, "--input", skewed, "--save", tmp_path / "saved", status=1)
    assert np.load(next(tmp_path.glob("saved/**/y.npy")))[0] == model(design, skewed)["cycles"]


@pytest.mark.parametrize("precision", ["f32", "f64"])
def test_the_cycles_are_the_iterations_of_the_kernels_loops(tmp_path, skewed, precision):
    (design,) = generate(tmp_path, TINY, f"--precision={precision}", target="intel-fpga")
    call("clsweep", "run", tmp_path, "--input", skewed, "--device=cpu", "--samples=1")
    (row,) = results(tmp_path)

    source = (design / "kernel.cl").read_text()
    source = re.sub(r"(#pragma unroll 1\n.*?;.*?;)", r"\1 ++counted,", source)
    source = source.replace("  local real segment[", "  int counted = 0;\n  local real segment[")
    (design / "kernel.cl").write_text(source.rstrip().removesuffix("}") + "y[0] = counted;\n}\n")
    saved = tmp_path / "saved"
    call("clsweep", "run", tmp_path, "--input", skewed, "--device=cpu", "--save", saved, status=1)
    assert np.load(next(saved.rglob("y.npy")))[0] == int(row["cycles"])
    assert 0 < float(row["padding_percent"]) < 100


@pytest.mark.parametrize("variant", ["stream", "pipeline"])
def test_new_values_and_an_infinity_reach_only_their_rows(tmp_path, skewed, variant):
    knobs = TINY if variant == "stream" else {"COMP_U": 1, "UNROLL_F": 2, "VECT_WIDTH": 4}
    (design,) = generate(tmp_path, knobs, "--precision=f64", variant=variant, target="intel-fpga")
    matrix, x = scipy.sparse.load_npz(skewed), np.ones(501)
    kernel = Kernel(design, device="cpu", A=matrix)
    matrix.data *= 3
    matrix.data[50] = x[0] = np.inf
    kernel.update(Ax=matrix.data)
    np.testing.assert_allclose(kernel(x=x), matrix @ x, rtol=1e-13)
    assert np.array_equal(kernel.read("Ax"), matrix.data)


def test_each_stream_gets_banks_and_a_port_of_its_own(tmp_path):
    generate(tmp_path, U280)
    flags = ["--stage=hardware", "--platform=p", "--banks=HBM[0:31]", "--dry-run"]
    commands = call("clsweep", "compile", tmp_path, *flags).stdout
    banks = re.findall(r"spmv_1\.words_\d+:(HBM\[[\d:]+\])", commands)
    assert len(set(banks)) == 16


def test_two_words_through_one_port_take_two_cycles(tmp_path, skewed):
    one, two = (
        model(
            generate(
                tmp_path / str(words),
                TINY | {"COMP_U": 4 // words, "UNROLL_F": words},
                target="intel-fpga",
            )[0],
            skewed,
        )
        for words in (1, 2)
    )
    steps = one["nnz"] / (1 - one["padding_percent"] / 100) / 32
    assert two["cycles"] - one["cycles"] == round(steps)


@pytest.mark.parametrize(
    ("flags", "warning"),
    [
        ([], "without --banks"),
        (["--banks=DDR[0]"], "share one port"),
        (["--banks=HMB[0:31]"], "no usual kind of bank"),
    ],
)
def test_a_slow_connection_is_warned_of_before_the_build(tmp_path, flags, warning):
    generate(tmp_path, U280)
    flags = ["--stage=hardware", "--platform=p", "--dry-run", *flags]
    assert warning in call("clsweep", "compile", tmp_path, *flags).stderr


def test_the_model_takes_the_slower_of_the_clock_and_a_channel(tmp_path, skewed):
    (design,) = generate(tmp_path, TINY)
    found = model(design, skewed, "--profile=u280")
    assert found["model_ms"] == pytest.approx(found["cycles"] * 64 / (460.8e6 / 32))
    profile = tmp_path / "slow.toml"
    u280 = (Path(__file__).parents[2] / "benchmarks/devices/u280.toml").read_text()
    profile.write_text(u280.replace("clock_ghz = 0.3", "clock_ghz = 0.1"))
    assert model(design, skewed, "--profile", profile)["model_ms"] == pytest.approx(
        found["cycles"] / 1e5
    )
    assert "2 memory channels" in model(design, skewed, "--profile=h100", status=2)
    (plain,) = generate(
        tmp_path / "csr", {"COMP_U": 1, "UNROLL_F": 1, "VECT_WIDTH": 1}, variant="csr"
    )
    assert "fixes its cycles" in model(plain, skewed, "--profile=u280", status=2)


@pytest.mark.slow
@pytest.mark.skipif("CLSWEEP_TEST_DATA" not in os.environ, reason="needs CLSWEEP_TEST_DATA")
def test_the_lanes_are_busy_on_real_matrices(tmp_path):
    (design,) = generate(tmp_path, U280)
    everything = Path(os.environ["CLSWEEP_TEST_DATA"], "matrices").iterdir()
    files = [file for file in everything if file.suffix != ".csv"]
    found = [model(design, file, "--profile=u280") for file in files]
    busy = {each["input"]: 100 - each["padding_percent"] for each in found if each["nnz"] > 50_000}
    assert statistics.geometric_mean(busy.values()) >= 85
    call("clsweep", "run", tmp_path, *(f"--input={file}" for file in files), "--samples=1")
    assert [row["status"] for row in results(tmp_path)] == ["ok"] * len(found)
    assert busy["lp1.mtx.gz"] >= 50
