# SPDX-License-Identifier: BSD-3-Clause
"""`clsweep.Kernel`: any design as a function of NumPy's or PyOpenCL's arrays."""

import gc
import os
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np
import pyopencl as cl
import pyopencl.array
import pytest
import scipy.sparse

import clsweep
from calling import at_a_fence, designs_of, in_a_process, random_matrix
from clsweep import Kernel, Measure, Problem, RefusalError, Space
from clsweep.spec.operation import load_operation
from own_kernels import step, sweep, write_operation
from sweeping import call
from test_mops import operand_flags, users_arrays
from test_repeat import write_scan, write_spread
from test_variants import awkward_matrices

SPMV = "csr,sell,packed,hybrid,adaptive,merge,sell_warp,flagged,sliced"
RANDOM = np.random.default_rng(2)
A = random_matrix()
X = RANDOM.random(200)


def assert_close(found, expected):
    np.testing.assert_allclose(found, expected, rtol=1e-13, atol=1e-13, strict=True)


@pytest.fixture(scope="module")
def spmv(tmp_path_factory):
    return designs_of("spmv", tmp_path_factory.mktemp("spmv"), "--variant", SPMV, "--knob=COMP_U=2")


@pytest.mark.parametrize("variant", SPMV.split(","))
def test_one_design_takes_any_matrix_and_new_values(spmv, variant):
    kernel = Kernel(spmv[variant])
    for pattern in awkward_matrices().values():
        matrix = scipy.sparse.csr_array(pattern * RANDOM.uniform(1, 2, pattern.shape))
        x, y = RANDOM.random(matrix.shape[1]), RANDOM.random(matrix.shape[0])
        kernel.update(A=matrix)
        for side in ("start", "end"):  # A kernel that read past x would end the tests here.
            assert_close(kernel(x=at_a_fence(x, side)), matrix @ x)
        matrix.data = RANDOM.random(matrix.nnz)
        kernel.update(Ax=matrix.data)
        assert np.array_equal(kernel.read("Ax"), matrix.data)
        expected = y + matrix @ x
        assert kernel(x=x, y=y) is y
        assert_close(y, expected)


def test_the_kernel_keeps_nothing_of_the_callers_arrays(spmv):
    matrix = A.copy()
    kernel = Kernel(spmv["csr"], A=matrix)
    matrix.data[:], matrix.indices[:] = np.nan, 0
    assert_close(kernel(x=X), A @ X)


def test_bare_values_are_refused_for_a_matrix_in_another_order(spmv):
    kernel = Kernel(spmv["csr"], A=A.tocsc())
    with pytest.raises(RefusalError, match="expected the whole matrix as A"):
        kernel.update(Ax=A.tocsc().data)
    assert_close(kernel(x=X, A=2 * A.tocsc()), 2 * A @ X)
    kernel.update(A=A)
    assert_close(kernel(x=X, Ax=3 * A.data), 3 * A @ X)


def test_a_result_that_is_held_is_never_written_again(spmv):
    kernel = Kernel(spmv["hybrid"], A=A)
    views = []
    for scale in range(6):
        views.append(kernel(x=scale * X)[1:])
        gc.collect()
    assert_close(np.array(views), np.outer(range(6), A @ X)[:, 1:])


def every_variant(operation):
    """Also those for GPUs, which a CPU can run."""
    names = load_operation(operation).variants.keys() - {"tf32", "blocked"}
    return f"--variant={','.join(names)}"


def misaligned(values):
    copy = np.empty(values.size + 1)[1:].reshape(values.shape)
    copy[...] = values
    return copy


@pytest.mark.parametrize("operation", ["gemm", "strassen", "spmm"])
def test_a_product_takes_its_sizes_from_each_call(tmp_path, operation):
    for design in designs_of(operation, tmp_path, every_variant(operation)).values():
        left = A if operation == "spmm" else misaligned(A.toarray())
        kernel = Kernel(design, A=left) if operation == "spmm" else partial(Kernel(design), A=left)
        for n, arranged in ((1, np.array), (37, np.asfortranarray), (64, misaligned)):
            right = arranged(RANDOM.random((200, n)))
            assert_close(kernel(B=right), left @ right)
        if operation != "spmm":
            kernel(A=np.ones((9, 1)), B=np.ones((1, 9)))  # Its memory serves the next result.
            assert not kernel(A=np.ones((9, 0)), B=np.ones((0, 9))).any()


@pytest.mark.parametrize("operation", ["hpe", "sap", "opsa", "opsaw", "sasaw"])
def test_the_mops_operations(tmp_path, operation):
    arrays, expected = users_arrays(operation)
    arrays = {name: each if name[0] == "P" else misaligned(each) for name, each in arrays.items()}
    axes = {"hpe": {}, "sap": {"NO": 1}, "sasaw": {"NO": 0, "MO": 1}}.get(operation, {"NO": 0})
    sizes = {name: expected.shape[axis] for name, axis in axes.items()}
    flags = [every_variant(operation), *operand_flags(tmp_path, arrays)]
    for design in designs_of(operation, tmp_path, *flags).values():
        assert_close(Kernel(design, **sizes)(**arrays), expected)


def test_a_scatter_takes_new_indices(tmp_path):
    kernel = Kernel(designs_of("opsa", tmp_path, "--variant=segments")["segments"], NO=7)
    for edges in (40, 40, 3, 0):
        a, b, outputs = RANDOM.random((edges, 2)), RANDOM.random((edges, 9)), np.zeros((7, 2, 9))
        indices = RANDOM.integers(0, 7, edges)
        np.add.at(outputs, indices, a[:, :, None] * b[:, None])
        assert_close(kernel(A=a, B=b, PO=indices), outputs)


def test_a_specialized_design_refuses_another_case(tmp_path):
    arrays, _ = users_arrays("hpe")
    flags = ["--variant=unrolled", *operand_flags(tmp_path, arrays)]
    design = designs_of("hpe", tmp_path, *flags)["unrolled"]
    with pytest.raises(RefusalError, match=r"specialized on .*\bP\b"):
        Kernel(design, **arrays | {"P": arrays["P"][::-1]})


@pytest.mark.parametrize(
    ("fixed", "given", "cause"),
    [
        ({}, {"x": X[1:]}, "found cols = 199 in x, expected 200"),
        ({}, {"x": X[:, None]}, r"found the shape \(200, 1\) in x, expected \(cols\)"),
        ({}, {"x": X + 1j}, "found complex128 in x"),
        ({}, {"X": X}, "'X'.*did you mean x"),
        ({}, {}, "found no x"),
        ({}, {"x": X, "y": np.zeros(300, "f4")}, "found float32 in y, expected float64"),
        ({}, {"x": X, "y": np.zeros(600)[::2]}, "found y in another form"),
        ({"Aj": A.indices + 1}, {}, r"Aj\[\d+\] = 200, expected an index from 0 and below cols"),
        ({"Aj": A.indices + np.int64(2**32)}, {}, "in Aj, which int32 cannot hold"),
        ({"Ap": A.indptr[::-1]}, {}, "expected it to rise from 0"),
        ({"Ax": A.data[1:]}, {}, "found nnz = 2999 in Ax, expected 3000"),
    ],
)
def test_a_refusal_leaves_the_kernel_as_it_was(spmv, fixed, given, cause):
    kernel = Kernel(spmv["hybrid"], A=A)
    with pytest.raises(RefusalError, match=cause):
        kernel.update(**fixed)
        kernel(**given)
    assert_close(kernel(x=X), A @ X)


def test_an_output_in_an_inputs_memory_is_refused(spmv):
    memory = np.zeros(400)
    with pytest.raises(RefusalError, match="found y in the memory of x"):
        Kernel(spmv["csr"], A=A)(x=memory[:200], y=memory[100:])


@pytest.mark.parametrize("in_order", [True, False])
@pytest.mark.parametrize("variant", ["hybrid", "adaptive"])
def test_arrays_on_the_device_keep_their_order(spmv, variant, in_order):
    square = random_matrix(2000, 2000) / 50
    properties = 0 if in_order else cl.command_queue_properties.OUT_OF_ORDER_EXEC_MODE_ENABLE
    queue = cl.CommandQueue(Kernel(spmv["csr"]).queue.context, properties=properties)
    kernel = Kernel(spmv[variant], queue=queue, A=square)
    expected = RANDOM.random(2000)
    vector = pyopencl.array.to_device(queue, expected)
    for _ in range(20):
        vector, expected = kernel(x=vector) + 1, square @ expected + 1
    assert_close(vector.get() / 20, expected / 20)
    with pytest.raises(RefusalError, match="found x on the device, expected all or none"):
        kernel(x=vector, y=expected)
    with pytest.raises(RefusalError, match="another context"):
        Kernel(spmv["csr"], A=square)(x=vector)


def test_threads_with_kernels_of_their_own_or_with_one(spmv):
    shared = Kernel(spmv["packed"], A=A)

    def work(seed):
        matrix = random_matrix(seed=seed)
        own = Kernel(spmv[SPMV.split(",")[seed % 4]], A=matrix)
        for scale in range(30):
            assert_close(own(x=scale * X), matrix @ (scale * X))
            assert_close(shared(x=seed * X), A @ (seed * X))

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(work, range(8)))


def test_a_forked_child_is_refused_and_does_not_hang(spmv):
    program = """
        import os
        kernel = clsweep.Kernel(sys.argv[1], A=scipy.sparse.eye(2))
        if os.fork() == 0:
            try:
                kernel(x=[1, 2])
            except clsweep.RefusalError as error:
                print(error, flush=True)
            os._exit(0)
        os.wait()"""
    assert "before a fork" in in_a_process(program, spmv["csr"])


PRODUCT = """
    matrix = scipy.sparse.random_array((300, 200), density=0.1, format="csr", rng=1)
    x = np.arange(201.0)[1:]
    kernel = clsweep.Kernel(sys.argv[1], device=sys.argv[2], A=matrix)
    kernel.update(Ax=2 * matrix.data)
    print(np.allclose(kernel(x=x), 2 * matrix @ x, rtol=1e-5))"""


@pytest.mark.parametrize("driver", ["current_pocl", "intel_cpu_runtime", "oclgrind"])
def test_other_drivers(spmv, request, driver, tmp_path):
    before = ["oclgrind", "--log", tmp_path / "log"] if driver == "oclgrind" else []
    if not before:
        request.getfixturevalue(driver)
    for variant in ("hybrid", "adaptive"):
        assert in_a_process(PRODUCT, spmv[variant], 0, before=before) == "True\n"
    assert not before or (tmp_path / "log").read_text() == ""


def test_an_export_for_an_fpga_carries_its_binary(tmp_path, vendor_tools):
    space = ["--space=quick", "--variant=pipeline", "--target=intel-fpga", "--device=cpu"]
    knobs = [f"--knob={knob}=1" for knob in ("COMP_U", "UNROLL_F", "VECT_WIDTH")]
    problem = ["--size=m=99", "--precision=f64"]
    call("clsweep", "sweep", "spmv", *space, *knobs, *problem, "--out", tmp_path)
    call("clsweep", "compile", tmp_path, "--stage=hardware")
    for _ in range(2):
        call("clsweep", "export", tmp_path, "--best")
    (binary,) = tmp_path.glob("best/build/intel-fpga/**/*.aocx")
    (built,) = tmp_path.glob(f"designs/*/{binary.relative_to(tmp_path / 'best')}")
    assert binary.read_bytes() == built.read_bytes()
    assert in_a_process(PRODUCT, tmp_path / "best", "cpu") == "True\n"


def test_a_users_own_kernel_from_its_export(tmp_path):
    folder = Path(__file__).parents[2] / "examples/transpose"
    sweep_flags = ["--size=width=32,height=16", "--knob=TILE=8", "--knob=PAD=1", "--samples=1"]
    call("clsweep", "sweep", folder, *sweep_flags, "--out", tmp_path)
    call("clsweep", "export", tmp_path, "--best")
    kernel = Kernel(tmp_path / "best", alpha=2.5)
    small, large = (RANDOM.random(shape, "f4") for shape in [(16, 32), (24, 8)])
    assert np.array_equal(kernel(A=small).reshape(32, 16), 2.5 * small.T)
    room = np.empty((8, 24), "f4")
    assert np.array_equal(kernel(A=large, B=room, width=8, height=24, alpha=2), 2 * large.T)
    assert np.array_equal(kernel(A=large).reshape(8, 24), 2 * large.T)
    with pytest.raises(RefusalError, match="width % TILE == 0"):
        kernel(A=large, B=room, width=6, height=32)
    assert np.array_equal(kernel(A=large, B=room, width=8, height=24, alpha=0.5), large.T / 2)
    for mistake, cause in (
        ({"alpha": 1, "widht": 8}, "the size widht, which the design does not take"),
        ({"alpha": 1, "TILE": 8}, "the size TILE"),
        ({"alhpa": 0.5}, "found alhpa, which"),
        ({"alpha": 1, "width": 16.5}, "expected a whole size"),
        ({}, "found no alpha"),
    ):
        with pytest.raises(RefusalError, match=cause):
            Kernel(tmp_path / "best", **mistake)(A=small)
    on_device = partial(
        pyopencl.array.to_device, (kernel := Kernel(tmp_path / "best", alpha=1)).queue
    )
    with pytest.raises(RefusalError, match="found 4 elements in B, expected 512"):
        kernel(A=on_device(small), B=on_device(small.ravel())[:4])
    with pytest.raises(RefusalError, match="found Context, expected a CommandQueue"):
        Kernel(tmp_path / "best", queue=kernel.queue.context)


def test_a_users_own_kernel_is_not_taken_for_ours(tmp_path):
    """It has a built-in name, needs aligned inputs, and only talks of overwriting."""
    source = """// No CLSWEEP_OVERWRITE here.
        kernel void k(int n, float alpha, global const float* x, global float* y) {
          y[get_global_id(0)] += (size_t)x % 64 + alpha * x[get_global_id(0)];
        }"""
    case = """x = given.values("x", n)
return Case({"y": 2 * x}, {"y": 0}, operands={"alpha": 2.0, "y": 0 * x}, flops=n)"""
    arguments = step("int n, float alpha, const float* x, float* y")
    folder = write_operation(tmp_path / "own", source, case, steps=arguments)
    (folder / "op.toml").write_text((folder / "op.toml").read_text().replace('"own"', '"spmv"'))
    sweep(folder)
    call("clsweep", "export", tmp_path / "out", "--best")
    kernel, x = Kernel(tmp_path / "out/best", alpha=3.0), np.arange(25, dtype="f4")[1:]
    for _ in range(3):
        assert np.array_equal(kernel(x=x), 3 * x)


def test_a_users_own_repeats(tmp_path):
    sweep(write_scan(tmp_path / "scan/own"))
    kernel = Kernel(next(tmp_path.glob("scan/out/designs/*c3")))
    for n in (1, 8, 16, 100):  # An odd number of rounds leaves the result in the scratch buffer.
        assert kernel(sums=np.ones(n, "i4"), n=n).tolist() == list(range(1, n + 1))
    sweep(write_spread(tmp_path / "spread/own", "n"))
    depth = np.array([0] + 29 * [-1], "i4")
    Kernel(next((tmp_path / "spread/out/designs").iterdir()), n=30)(depth=depth)
    assert depth.tolist() == list(range(30))


def test_a_design_that_does_not_build_gives_the_compilers_words(tmp_path):
    sweep(write_operation(tmp_path / "own", "kernel void k() { oops; }"), status=1)
    with pytest.raises(RefusalError, match=r"(?s)does not build.*oops"):
        Kernel(next((tmp_path / "out/designs").iterdir()))
    with pytest.raises(RefusalError, match=r"design\.json"):
        Kernel(os.fspath(tmp_path))


def test_a_problem_of_matrices_and_arrays_in_memory(tmp_path):
    def sweep_of(problem):
        space = Space("single", precisions=["f64"])
        measure = Measure(samples=1, save=tmp_path / "saved")
        return clsweep.sweep(
            "spmv", tmp_path / "out", space=space, problem=problem, measure=measure
        )

    results = sweep_of(Problem(inputs=[A.tocoo()], operands={"x": X, "y": np.zeros(300)}))
    assert_close(np.load(tmp_path / "saved/y.npy"), A @ X)
    assert_close(Kernel(results, A=A)(x=X), A @ X)
    sweep_of(Problem(inputs=[A, 2 * A], operands={"x": X, "y": np.zeros(300)}))
    assert len(clsweep.load(tmp_path / "out").records) == 2
