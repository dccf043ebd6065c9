# SPDX-License-Identifier: BSD-3-Clause
"""The winner in another program, and the results in another format."""

import json
import subprocess
import sys
from importlib import metadata

import jsonschema
import numpy as np
import pytest
import scipy.io

from sweeping import STORE, call, results, row_design, write_matrix

# Knows nothing of clsweep but what the export says.
OTHER_PROGRAM = """
import json, pathlib
import numpy as np, pyopencl as cl
launch = json.loads(pathlib.Path("launch.json").read_text())
platform = next(each for each in cl.get_platforms() if "Portable" in each.name)
queue = cl.CommandQueue(cl.Context(platform.get_devices()[:1]))
source = pathlib.Path("kernel.cl").read_text()
program = cl.Program(queue.context, source).build(launch["build_options"])
buffers = {}
for name, buffer in launch["buffers"].items():
    buffers[name] = cl.Buffer(queue.context, cl.mem_flags.READ_WRITE, 8 * buffer["count"] + 4096)
    if (file := pathlib.Path("arrays", name + ".npy")).exists() and buffer["count"]:
        assert np.load(file).size == buffer["count"]
        cl.enqueue_copy(queue, buffers[name], np.load(file))
for step in launch["steps"]:
    arguments = [buffers[a] if isinstance(a, str) else np.int32(a) for a in step["arguments"]]
    if all(step["global"]):
        cl.Kernel(program, step["kernel"])(queue, step["global"], step["local"], *arguments)
y = np.empty(launch["buffers"]["y"]["count"])
cl.enqueue_copy(queue, y, buffers["y"])
np.save("y.npy", y)
"""


@pytest.mark.parametrize(("variant", "layout"), [("sell", "sell"), ("merge", "merge_tiles")])
def test_another_program_can_launch_the_winner(tmp_path, variant, layout):
    matrix = write_matrix(tmp_path / "a.mtx")
    space = ["--variant", variant, "--space=quick", "--precision=f64", "--knob=UNROLL_F=1"]
    flags = ["--knob=VECT_WIDTH=4", "--knob=BLOCKDIM=2,4", "--samples=2", "--input", matrix]
    call("clsweep", "sweep", "spmv", *space, *flags, "--out", tmp_path)
    call("clsweep", "export", tmp_path, "--best")
    best = tmp_path / "best"
    (winner,) = (row["design"] for row in results(tmp_path) if row["rank"] == "1")
    assert json.loads((best / "launch.json").read_text())["design"] == winner
    assert any(line.startswith("###") and layout in line for line in (best / "README.md").open())

    call("clsweep-host", "layout", ".", "--save", "arrays", "--input", matrix, cwd=best)
    subprocess.run([sys.executable, "-c", OTHER_PROGRAM], cwd=best, check=True)
    x, y = (np.load(best / f"arrays/{name}.npy") for name in "xy")
    np.testing.assert_allclose(np.load(best / "y.npy"), scipy.io.mmread(matrix) @ x + y, atol=1e-14)


@pytest.fixture
def mixed(tmp_path):
    row_design(tmp_path, "sound", knobs={"BLOCKDIM": 4})
    row_design(tmp_path, "wrong", store=f"{STORE} y[0] = 7;")
    row_design(tmp_path, "broken", store="nonsense")
    inputs = [write_matrix(tmp_path / "inputs" / name).parent for name in ("a.mtx", "b c.mtx")]
    call("clsweep", "run", tmp_path, "--input", inputs[0], "--samples=3", status=1)
    return tmp_path


def test_t4_is_valid_against_kernel_tuners_schema(mixed):
    call("clsweep", "export", mixed, "--format=t4")
    document = json.loads((mixed / "results.t4.json").read_text())
    (schema,) = (
        f for f in metadata.files("kernel-tuner") if f.match("T4/1.0.0/results-schema.json")
    )
    jsonschema.validate(document, json.loads(schema.read_text()))
    found = [
        (r["configuration"]["input"], r["invalidity"], r["correctness"])
        for r in document["results"]
    ]
    kinds = [("compile", 0), ("correct", 1), ("correctness", 0)]
    assert found == [(name, *kind) for name in ("a.mtx", "b c.mtx") for kind in kinds]
    sound = document["results"][1]
    assert sound["configuration"]["BLOCKDIM"] == 4
    assert sound["times"]["compilation"] == sound["times"]["compilation_time"]
    assert sound["measurements"][0]["value"] == sorted(sound["times"]["runtimes"])[1]


def test_each_input_gets_its_winner_and_no_file_is_overwritten(mixed):
    call("clsweep", "export", mixed, "--best")
    assert sorted(f.parent.name for f in mixed.glob("best/*/kernel.cl")) == ["a_mtx", "b_c_mtx"]
    (mixed / "mine/a_mtx").mkdir(parents=True)
    (mixed / "mine/a_mtx/kernel.cl").write_text("mine")
    call("clsweep", "export", mixed, "--best", "--out", mixed / "mine", status=2)
    assert (mixed / "mine/a_mtx/kernel.cl").read_text() == "mine"
    call("clsweep", "export", mixed, "--format=t4", "--out", mixed / "results.csv", status=2)
    assert len(results(mixed)) == 6
    row_design(mixed, "sound")
    assert "has changed since it ran" in call("clsweep", "export", mixed, "--best", status=2).stderr


def test_an_export_replaces_only_earlier_exports(mixed):
    out = mixed / "project"
    for folder, text in (
        (".vscode", "{}"),
        ("earlier", '{"schema": 1, "design": "d", "knobs": {}}'),
    ):
        (out / folder).mkdir(parents=True)
        (out / folder / "launch.json").write_text(text)
    call("clsweep", "export", mixed, "--best", "--out", out)
    assert sorted(f.parent.name for f in out.glob("*/launch.json")) == [
        ".vscode",
        "a_mtx",
        "b_c_mtx",
        "earlier",  # No export of this sweep wrote it.
    ]
