# SPDX-License-Identifier: BSD-3-Clause
"""The variants that are built on warps and tiles, in each form and at awkward sizes."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
import scipy.sparse

from gpu_designs import DESIGNS, forms_in, generate, save_matrices, verify
from gpus import has_nvidia_gpu
from odd_designs import assert_sound
from sweeping import assert_no_warnings, call, write_matrix

each_operation = pytest.mark.parametrize("operation", DESIGNS)
on_warps = pytest.mark.parametrize("operation", ["spmv", "spmm"])


@pytest.fixture(scope="module")
def matrices(tmp_path_factory):
    return save_matrices(tmp_path_factory.mktemp("matrices"))


@pytest.mark.slow
@each_operation
def test_the_portable_form_verifies(tmp_path, matrices, operation):
    assert forms_in(verify(tmp_path, operation, matrices, "--device=Portable")) <= {"local"}
    assert_no_warnings(tmp_path)


@pytest.mark.slow
@each_operation
def test_there_is_no_stray_access_or_race(tmp_path, matrices, operation):
    log = tmp_path / "oclgrind.log"
    if operation == "spmm":  # The simulator takes minutes over all of them.
        write_matrix(tmp_path / "few/long-row.mtx", 1, 1900)
        matrices = Path(shutil.copy(matrices / "scattered.npz", tmp_path / "few")).parent
    sizes = {"spmm": 1, "strassen": 2}.get(operation, 3)
    # Each run starts the log anew.
    keeping_the_log = ["sh", "-c", f'"$@" && cat {log}.one >> {log}', "sh"]
    oclgrind = [*keeping_the_log, "oclgrind", "--data-races", "--log", f"{log}.one"]
    verify(tmp_path, operation, matrices, sizes=sizes, through=oclgrind)
    assert log.read_text() == ""


@pytest.mark.slow
@on_warps
def test_the_sub_group_form_verifies(tmp_path, matrices, operation, intel_cpu_runtime):
    assert forms_in(verify(tmp_path, operation, matrices)) == {"sub_group"}


@pytest.mark.slow
@on_warps
def test_the_current_pocl_is_not_trusted_with_sub_groups(tmp_path, operation, current_pocl):
    """Its warps loop unequally often on this graph, which its imitation of them gets wrong."""
    graph = tmp_path / "rmat.npz"
    call("csr_gen", "--kind=rmat", "--scale=10", "--seed=1", "--out", graph)
    assert forms_in(verify(tmp_path, operation, graph, sizes=1)) == {"local"}


@each_operation
def test_a_real_card_verifies_the_ptx_form(tmp_path, matrices, operation):
    if not has_nvidia_gpu():
        pytest.skip("there is no NVIDIA GPU")
    assert forms_in(verify(tmp_path, operation, matrices, "--device=NVIDIA")) <= {"ptx"}


@pytest.mark.slow
def test_padding_reads_no_element_of_x_and_the_bits_repeat(tmp_path, matrices):
    """A case holds no NaN, so the designs are launched here. A NaN may spoil only its rows."""
    designs = generate(tmp_path, "spmv")
    for name in ("ragged-band", "hubs"):
        matrix = scipy.sparse.load_npz(matrices / f"{name}.npz")
        for record in assert_sound(
            designs, "--input", matrices / f"{name}.npz", "--device=Portable"
        ):
            design, saved = tmp_path / "designs" / record["design"], tmp_path / "layout"
            call(
                "clsweep-host",
                "layout",
                design,
                "--input",
                matrices / f"{name}.npz",
                "--save",
                saved,
            )
            arrays = {file.stem: np.load(file) for file in saved.glob("*.npy")}
            arrays["x"][::3] = np.nan
            first, second = (launch(design, record["launch"], arrays) for _ in range(2))
            assert np.array_equal(np.isnan(first), np.isnan(matrix @ arrays["x"]))
            assert first.tobytes() == second.tobytes()


def launch(design, description, arrays):
    import pyopencl  # The tests for a real GPU do without it.

    (platform,) = (each for each in pyopencl.get_platforms() if each.name.startswith("Portable"))
    context = pyopencl.Context(platform.get_devices()[:1])
    queue = pyopencl.CommandQueue(context)
    program = pyopencl.Program(context, (design / "kernel.cl").read_text()).build()
    buffers = {}
    for name, buffer in description["buffers"].items():
        buffers[name] = pyopencl.Buffer(context, 0, 8 * buffer["count"] + 8)
        if name in arrays and buffer["count"]:
            pyopencl.enqueue_copy(queue, buffers[name], arrays[name])
    for step in description["steps"]:
        arguments = [buffers[a] if isinstance(a, str) else np.int32(a) for a in step["arguments"]]
        if step["global"] != [0]:
            pyopencl.Kernel(program, step["kernel"])(
                queue, step["global"], step["local"], *arguments
            )
    y = np.empty_like(arrays["y"])
    pyopencl.enqueue_copy(queue, y, buffers["y"])
    return y


@pytest.mark.slow
@pytest.mark.skipif("CLSWEEP_TEST_DATA" not in os.environ, reason="needs CLSWEEP_TEST_DATA")
@pytest.mark.parametrize(
    ("name", "sliced", "flagged"),
    [
        ("bcsstk33", 7.0, 6.4),
        ("ca-CondMat", 7.3, 6.5),
        ("luxembourg_osm", 8.3, 8.5),
        ("OPF_3754", 6.8, 6.5),
        ("epb1", 5.8, 6.4),
        ("rajat01", 7.6, 6.5),
        ("lp1", 9.5, 8.3),
    ],
)
def test_the_layouts_are_compact(tmp_path, name, sliced, flagged):
    matrix = Path(os.environ["CLSWEEP_TEST_DATA"], "matrices", f"{name}.mtx.gz")
    space = ["--space=quick", "--target=gpu", "--variant=flagged,sliced", "--knob=STREAMING=0"]
    call("clsweep", "generate", "spmv", *space, "--out", tmp_path)

    def bytes_per_entry(design):
        saved = design / "saved"
        command = ["clsweep-host", "layout", design, "--input", matrix, "--save", saved]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        if "the layout would pad" in done.stderr:  # As slices of unsorted rows do on a graph.
            return np.inf
        own = (file for file in saved.glob("*.npy") if file.stem not in ("Ap", "Aj", "Ax", *"xy"))
        return sum(np.load(file).nbytes for file in own) / json.loads(done.stdout)["nnz"]

    for variant, most in (("sliced", sliced), ("flagged", flagged)):
        assert min(map(bytes_per_entry, tmp_path.glob(f"designs/{variant}-*"))) <= most
