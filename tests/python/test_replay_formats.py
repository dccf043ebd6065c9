# SPDX-License-Identifier: BSD-3-Clause
"""Replays of what other tuners recorded: Kernel Tuner's caches, T4, and CSV with named knobs."""

import gzip
import json
import math
import os
import subprocess
from pathlib import Path

import pytest
from kernel_tuner import file_utils, util

from clsweep.analysis.export.t4 import export_t4
from clsweep.search import recordings
from clsweep.search.recorded import read_space
from clsweep.search.replay import ReplayRequest, replay
from clsweep.support.errors import RefusalError
from sweeping import call

DESIGNS = [
    {"width": 32, "Mode": "tree", "precision": 0.5, "cache": True},
    {"width": 64, "Mode": "tree", "precision": 1.5, "cache": False},
    {"width": 64, "Mode": "flat", "precision": 0.5, "cache": False},
]
KNOBS = list(DESIGNS[0])
OUTCOMES = [[2.5], [1.25], None]
TIMINGS = ("compile", "benchmark", "framework", "strategy", "verification")
RESULTS = [
    design | outcome | {f"{name}_time": 1 for name in TIMINGS}
    for design, outcome in zip(
        DESIGNS,
        [{"time": 2.5, "times": [2, 3]}, {"time": 1.25}, {"__error__": util.InvalidConfig()}],
        strict=True,
    )
]


@pytest.fixture
def file(tmp_path):
    return tmp_path / "space.json"


@pytest.fixture
def open_cache(file):
    """As Kernel Tuner leaves it when it is interrupted."""
    file.write_text(f'{{\n"tune_params_keys": {json.dumps(KNOBS)},\n"cache": {{')
    for number, result in enumerate(RESULTS):
        util.store_cache(str(number), result, file, {})
    return file


def read(file, **options):
    space = read_space(file, ["time"], **options)
    return space.candidates(), list(map(space.outcome, space.table.rows))


def cache(*entries):
    return json.dumps({"tune_params_keys": ["a"], "cache": dict(enumerate(entries))})


def t4(*changes):
    results = (
        {"configuration": {"a": a}, "invalidity": "correct", "measurements": [timed(1)]} | change
        for a, change in enumerate(changes)
    )
    return json.dumps({"results": list(results)})


def timed(value, unit="ms"):
    return {"name": "time", "value": value, "unit": unit}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_a_cache(open_cache, encoding, pack, capsys):
    util.close_cache(open_cache)
    open_cache.write_bytes(pack(open_cache.read_text().replace("\n", "\r\n").encode(encoding)))
    assert read(open_cache) == (DESIGNS, OUTCOMES)
    assert not capsys.readouterr().err


@pytest.mark.parametrize(("cut", "count"), [(0, 3), (1, 3), (2, 2), (40, 2)])
def test_the_cache_of_an_interrupted_run(open_cache, cut, count, capsys):
    text = open_cache.read_text()
    open_cache.write_text(text[: len(text) - cut])
    assert read(open_cache) == (DESIGNS[:count], OUTCOMES[:count])
    warning = capsys.readouterr().err
    assert "unfinished run" in warning
    assert ("left out" in warning) == (count < 3)


def test_each_way_in_which_a_cache_says_failed(file):
    times = ["CompilationFailedConfig", math.nan, math.inf, None, 1e20, 2]
    entries = [{"a": [a, 1], "time": time} for a, time in enumerate(times)]
    file.write_text(cache(*entries, {"a": "sum", "time": 1, "__error__": "NewKindOfFailure"}))
    designs, outcomes = read(file)
    assert (designs[0], outcomes) == ({"a": "[0, 1]"}, [None] * 5 + [[2], None])


def test_a_cache_of_failures_alone_is_refused(file):
    file.write_text(cache({"a": 1, "time": 1e20}, {"a": 2, "time": "RuntimeFailedConfig"}))
    with pytest.raises(RefusalError, match="2 designs that all failed"):
        read(file)


def test_a_cache_that_a_crash_has_ended_in_zeros(open_cache):
    open_cache.write_bytes(open_cache.read_bytes() + bytes(4096))
    assert read(open_cache) == (DESIGNS, OUTCOMES)


def test_kernel_tuners_t4_with_a_design_that_it_visited_twice(file, capsys):
    file_utils.store_output_file(str(file), [*RESULTS, RESULTS[0]], dict.fromkeys(KNOBS))
    assert read(file, where=[("Mode", "tree")]) == (DESIGNS[:2], OUTCOMES[:2])
    assert "1 results repeat" in capsys.readouterr().err
    assert read(file) == (DESIGNS, OUTCOMES)


def test_a_wrong_design_in_t4_has_failed_whatever_its_time(file):
    file.write_text(t4({}, {"correctness": 0}, {"invalidity": "correctness"}))
    assert read(file)[1] == [[1], None, None]


@pytest.mark.parametrize("has_names", [True, False], ids=["today", "as released"])
def test_our_own_export(file, has_names):
    common = {"operation": "spmv", "variant": "row", "precision": "f32", "status": "ok", "A": 1}
    times = {"plain": 3, "specialized": 2}
    export_t4(
        [
            common | {"design": design, "input": name, "time_ms": time * scale}
            for design, time in times.items()
            for name, scale in (("a.mtx", 1), ("b.mtx", 10))
        ],
        file,
    )
    if not has_names:
        file.write_text(file.read_text().replace('"design"', '"ignored"'))
    with pytest.raises(RefusalError, match=r"--where input=a\.mtx"):
        read(file)
    designs, outcomes = read(file, where=[("input", "b.mtx"), ("precision", "f32")])
    assert (designs[0], outcomes) == ({"variant": "row", "A": 1}, [[30], [20]])


def test_a_csv_with_named_knobs(file, tmp_path):
    file.write_bytes(gzip.compress(b"tile,Mode,time,GB\n1,a,2,9\n2,a,1,8\n2,b,InvalidConfig,\n"))
    flags = ["--replay", file, "--budget=3", "--knobs=tile,Mode", "--out", tmp_path / "out"]
    said = call("clsweep", "tune", *flags).stderr
    assert "time  tile  Mode\n   1     2     a\n" in said
    assert said.endswith("Found the recorded best time, 1.\n")
    with pytest.raises(RefusalError, match="did you mean Mode"):
        read(file, knobs=["tile", "mode"])


@pytest.mark.parametrize(
    ("content", "minimize", "doubt"),
    [
        ("size,TILE,time\n1,1,2\n2,2,1\n", "time", "the columns size are not taken as knobs"),
        ("TILE,GFLOP/s\n1,2\n2,1\n", "GFLOP/s", "finds the slowest design"),
        ('{"objective": "energy", ' + cache({"a": 1, "time": 2})[1:], "time", "tuned for energy"),
    ],
)
def test_what_is_likely_a_mistake_gets_a_warning(file, content, minimize, doubt, capsys):
    file.write_text(content)
    read_space(file, [minimize])
    assert doubt in capsys.readouterr().err


def test_other_knobs_make_another_search(file, tmp_path):
    file.write_text("a,b,time\n1,2,1\n2,1,1\n")
    requests = (ReplayRequest(file, ("time",), 1, knobs=(knob,)) for knob in "ab")
    assert [replay(each, tmp_path / "out").visited.rows[0]["a"] for each in requests] == [1, 2]


def test_a_pipe(open_cache):
    with subprocess.Popen(["cat", open_cache], stdout=subprocess.PIPE) as writer:
        assert read(Path(f"/dev/fd/{writer.stdout.fileno()}")) == (DESIGNS, OUTCOMES)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('{"General": {}}', r"the keys \['General'\], expected a Kernel Tuner cache or T4"),
        ('[{"a": 1}]', "found JSON with a list"),
        ('{"cache": {}}', "missing required field `tune_params_keys`"),
        ('{"tune_params_keys": ["a"], "cache": {', "found no design"),
        (cache({"b": 1, "time": 1}), "found no a in the entry '0'"),
        (cache({"a": 1, "time": "fast"}), "found 'fast' in the column time"),
        (t4({}, {})[:-9], "found damaged JSON: .* line 1"),
        (t4({"configuration": 3}), r"got `int` - at `\$.results\[0\].configuration`"),
        (t4({"configuration": {"status": 1}}), "a knob named status"),
        (t4({"invalidity": "corect"}), "did you mean correct"),
        (t4({}, {"measurements": [timed(1, "s")]}), r"time_unit \(ms, s\)"),
        (t4({}, {"configuration": {"a": 0}, "measurements": [timed(2)]}), "differ in time"),
        (gzip.compress(b"A,time\n1,2\n", mtime=0)[:-6], "damaged gzip"),
        (gzip.compress(b"A,time\n1,2\n3,4,5\n", mtime=0), "found 3 cells"),
        (gzip.compress(bytes(3 << 20), mtime=0), "found over 2 MiB"),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) else "gzip",
)
def test_refusals(file, content, message, monkeypatch):
    monkeypatch.setattr(recordings, "_LARGEST_UNPACKED", 2 << 20)
    file.write_bytes(content.encode() if isinstance(content, str) else content)
    with pytest.raises(RefusalError, match=f"^{file}:.*{message}"):
        read(file)


@pytest.mark.skipif("CLSWEEP_TEST_DATA" not in os.environ, reason="needs CLSWEEP_TEST_DATA")
def test_a_published_cache():
    _, outcomes = read(Path(os.environ["CLSWEEP_TEST_DATA"], "gpu-spaces/convolution_A100.json.gz"))
    assert len(outcomes) == 4362
    assert min(filter(None, outcomes)) == pytest.approx([0.5536])
