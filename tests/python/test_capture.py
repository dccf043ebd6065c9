# SPDX-License-Identifier: BSD-3-Clause
"""Operations from the launches of programs that know nothing of clsweep."""

import json
import re
import sys
from pathlib import Path

import numpy as np
import pytest

import clsweep
from own_kernels import sweep
from sweeping import call

PROGRAMS = Path(__file__).with_name("programs")


@pytest.fixture
def own(tmp_path):
    return tmp_path / "my op"


def program(name):
    return [sys.executable, PROGRAMS / "launches.py", name]


def capture(own, command, *flags, kernel="add", status=0):
    flags = ["--kernel", kernel, "--out", own, *flags]
    return call("clsweep", "capture", *flags, "--", *command, status=status)


def launch_of(own):
    (file,) = own.glob("launches/*")
    return np.load(file)


def test_kernels_are_listed_by_their_share_of_time():
    table = call("clsweep", "capture", "--", *program("plain")).stdout
    rows = re.findall(r"^ *(add|spin) +(\d+) .* ([\d.]+)%", table, re.MULTILINE)
    assert {row[:2] for row in rows} == {("spin", "1"), ("add", "4")}
    shares = [float(row[2]) for row in rows]
    assert shares == sorted(shares, reverse=True) and sum(shares) == pytest.approx(100, abs=1)


def test_a_capture_is_swept_against_the_programs_choice_and_exported(own):
    done = capture(own, program("plain"))
    assert done.stdout == call(*program("plain")).stdout
    assert "another source or with other options" in done.stderr
    assert {file.name for file in own.glob("launches/*")} == {"96.npz", "1000.npz"}
    assert "# FACTOR = [2]\n# SKIP = [0]" in (own / "op.toml").read_text()

    out = own.parent / "out"
    summary = call("clsweep", "sweep", own, "--knob=GROUP_X=32,50", "--out", out).stderr
    assert "incumbent" in summary and "library" not in summary
    rows = clsweep.load(out).records
    assert {(row["input"], row["design"]) for row in rows if row["status"] == "ok"} == {
        *(
            (size, name)
            for size in ("96.npz", "1000.npz")
            for name in ("program-f32", "driver-f32")
        ),
        ("96.npz", "tuned-f32-group_x32"),
        ("1000.npz", "tuned-f32-group_x50"),
    }
    assert {row["speedup_over"] for row in rows if row["status"] == "ok"} == {"program-f32"}
    call("clsweep", "report", out)
    call("clsweep", "export", out, "--best")
    winners = json.loads((out / "best/winners.json").read_text())["winners"]
    assert sorted(each["global"] for each in winners) == [[96], [1000]]


def test_a_search_ends_with_the_programs_choice_beside_its_winner(own):
    capture(own, program("hidden"))
    call("clsweep", "tune", own, "--budget=1", "--samples=2", "--out", own.parent / "out")
    assert clsweep.load(own.parent / "out").best()["speedup_over"] == "program-f32"


def test_options_and_macros_are_knobs_and_old_results_do_not_hide_skipped_work(own):
    capture(own, program("warmed_up"), "--skip=1")
    flags = ["--knob=GROUP_X=8", "--knob=FACTOR=2,3", "--knob=SKIP=0,1"]
    records = sweep(own, *flags, status=1).records
    assert {(row.get("FACTOR"), row.get("SKIP")): row["status"] for row in records} == {
        (None, None): "ok",
        (2, 0): "ok",
        **dict.fromkeys([(2, 1), (3, 0), (3, 1)], "wrong"),
    }
    assert "no longer" not in call("clsweep", "export", own.parent / "out", "--best").stderr


@pytest.mark.parametrize("scale", ["100", "1000000000"])
def test_doing_nothing_is_wrong_however_little_the_kernel_changes(own, scale):
    assert "leaves its memory as it was" in capture(own, [*program("stepping"), scale]).stderr
    assert launch_of(own)["step"] > 0
    records = sweep(own, "--variant=tuned", "--knob=GROUP_X=8", "--knob=SKIP=0,1", status=1).records
    assert {row["SKIP"]: row["status"] for row in records} == {0: "ok", 1: "wrong"}


@pytest.mark.parametrize("driver", [None, "current_pocl", "intel_cpu_runtime"])
def test_every_kind_of_argument_is_captured(own, request, driver):
    if driver:
        request.getfixturevalue(driver)
    capture(own, program("everything"), kernel="advance")
    launch = launch_of(own)
    particles = launch["particles"]
    energy = particles["energy"] + (2 * particles["mass"] + 3 + 1.5)
    np.testing.assert_allclose(launch["particles.after"]["energy"], energy, rtol=1e-6)
    assert set(launch["particles.after"]["hits"]) == {-5} and launch["line"]["base"] == 3
    assert sweep(own, "--knob=GROUP_X=16", "--knob=GROUP_Y=4").statuses == ["ok"] * 2

    call("clsweep", "export", own.parent / "out", "--best")
    (winner,) = json.loads((own.parent / "out/best/winners.json").read_text())["winners"]
    assert winner["offset"] == [2, 1] and winner["local_bytes"] == [4 * np.prod(winner["local"])]
    assert "knob_GROUP_X" in (own.parent / "out/best/winners.h").read_text()
    if driver is None:
        with pytest.raises(clsweep.RefusalError, match=r"in the image in, expected \(6, 20\)"):
            clsweep.Kernel(own.parent / "out/best")(**{"in": np.zeros((20, 6, 4), np.uint8)})
    call("gcc", "-fsyntax-only", "-Wall", "-Werror", own.parent / "out/best/winners.h")

    source = (own / "kernel.cl").read_text()
    for fault, said in (("+= tile[own] * 1.001f;", "at its byte 8"), ("+= tile[own]; return;", "")):
        (own / "kernel.cl").write_text(source.replace("+= tile[own];", fault))
        assert said in sweep(own, "--variant=program", status=1).records[0]["message"]


@pytest.mark.parametrize("name", ["aliased", "sub_buffers", "threads"])
def test_memory_is_read_as_the_kernel_saw_it(own, name):
    assert capture(own, program(name)).stdout == call(*program(name)).stdout
    files = list(own.glob("launches/*"))
    assert len(files) == (3 if name == "threads" else 1)
    for launch in map(np.load, files):
        result = launch["b.after" if name == "aliased" else "sum.after"]
        np.testing.assert_allclose(result, 2 * launch["a"] + launch["b"], rtol=1e-6)
        assert launch["a"].any() and launch["b"].all()


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("overlapping", "overlap without being the same buffer"),
        ("mapped", "is mapped"),
        ("gated", "a user event is open"),
        ("called_back", "from an event's callback"),
        ("binary", "comes from a binary"),
        ("shared_memory", "shared virtual memory"),
        ("large", "may take 3 MiB (--limit)"),
    ],
)
def test_what_cannot_be_captured_still_runs_and_is_told_why(own, name, cause):
    done = capture(own, program(name), "--limit=3", status=2)
    assert cause in done.stderr and "ended with" not in done.stderr
    assert list(own.parent.iterdir()) == []


def test_a_pipe_is_refused_and_hidden_state_is_found(own, intel_cpu_runtime):
    assert "is a pipe" in capture(own, program("piped"), status=2).stderr
    assert "does not repeat" in capture(own, program("stateful"), "--skip=1", status=1).stderr


@pytest.mark.parametrize("without", ["OPENCL_LAYERS", "LD_PRELOAD"])
def test_a_layer_or_preloading_is_enough(own, tmp_path, without):
    call("gcc", PROGRAMS / "twice.c", "-lOpenCL", "-o", tmp_path / "twice")
    done = capture(own, ["env", "-u", without, tmp_path / "twice"], kernel="twice")
    assert "ended with" not in done.stderr
    assert launch_of(own)["a.after"].tolist() == list(range(2, 18, 2))
    # Python loads its loader with a module, where a preloaded library cannot simply find it.
    table = call("clsweep", "capture", "--", "env", "-u", without, *program("hidden")).stdout
    assert re.search(r"add +1 ", table)


def test_mistakes_are_named(own):
    assert "did you mean add?" in capture(own, program("hidden"), kernel="ad", status=2).stderr
    assert "no launch of any kernel" in capture(own, ["false"], status=2).stderr
    assert "cannot start nonesuch" in capture(own, ["nonesuch"], status=2).stderr
    assert "--launches is 1" in capture(own, program("plain"), "--launches=1").stderr
    assert "found something there" in capture(own, ["true"], status=2).stderr


@pytest.mark.slow
def test_clblasts_gemm_is_captured_with_its_parameters(own):
    capture(own, program("clblast"), kernel="XgemmDirectTN")
    assert re.search(r"# WGD = \[\d+\]", (own / "op.toml").read_text())
    assert sweep(own, "--variant=tuned", "--knob=KWID=1").statuses == ["ok"]


def test_the_tutorial_runs_as_written(tmp_path):
    root = Path(__file__).parents[2]
    commands = re.search(r"```sh\n(.*?)```", (root / "docs/own-kernels.md").read_text(), re.DOTALL)
    (tmp_path / "examples").symlink_to(root / "examples")
    assert len(commands[1].splitlines()) == 3
    quicker = commands[1].replace("--out mine-results", "--out mine-results --sample-time 0.01")
    call("sh", "-ec", quicker, cwd=tmp_path)
    assert (tmp_path / "mine-results/best/winners.h").exists()
