# SPDX-License-Identifier: BSD-3-Clause
"""Spector's operations: every variant at awkward sizes, the oracles, and wrong kernels."""

import json

import numpy as np
import pytest
import scipy.fft
import scipy.signal
import scipy.sparse
from scipy.sparse.csgraph import dijkstra

import clsweep
from clsweep.running.suite.file import read_suite
from odd_designs import assert_sound, generate, run, sized, verify_at_sizes
from sweeping import call, results, write_matrix
from test_mops import operand_flags

# The first of each is for CPUs, and the last for FPGAs.
DESIGNS = {
    "bfs": [
        "switching none B=2 C=3 U=2 V=4 SHARE=8 WORDS=1",
        "queue none U=3 V=8",
        "pieces none B=6 C=3 U=2 TEAM=3 PIECE=5 GROUPS=2",
        "marks none B=5 C=3 U=3 V=4 BRANCH=1 MASK_BYTES=2",
    ],
    "dct": [
        "registers f64 B=3 C=2 U=2 V=8 LOOKAHEAD=64 STREAMING=1",
        "registers f32 B=1 U=1 V=16 LOOKAHEAD=0 STREAMING=0",
        "bands f64 B=8 U=1 V=2 BLOCKS=1",
        "lines f32 B=6 C=3 U=3 V=4 BLOCKS=3 BUTTERFLY=0",
    ],
    "fir": [
        "vectors f64 B=3 C=2 U=2 V=4 TILE_VECTORS=3 SLIDE=2",
        "staged f32 B=5 C=3 U=3 CHUNK=4",
        "window f32 B=2 C=2 U=4 V=4 GROUPS=2",
    ],
    "histogram": [
        "pairs none C=2 U=3 GROUPS=3",
        "parts none U=2 V=8 TABLE_SIZE=272 GROUPS=2",
        "atomics none B=6 C=2 U=3 V=4 COPIES=3 GROUPS=2",
        "tables none B=2 C=3 U=2 V=4 TABLE_SIZE=257 GROUPS=3",
    ],
    "mergesort": [
        "vectors none C=3 U=2 V=4 RUN=64 STREAMING=1",
        "vectors none U=1 V=16 RUN=1024 STREAMING=0",
        "tiles none B=4 C=3 U=4",
        "pieces none B=3 C=2 U=3 V=4 RUN=8 PIECE=16",
    ],
    "normals": [
        "rows f64 B=3 C=2 U=2 V=4 SLIDE=2 LOOKAHEAD=64 STREAMING=1",
        "columns f32 B=5 U=1 V=2",
        "strips f32 B=2 C=3 U=3 V=1 SLIDE=5",
    ],
    "sobel": [
        "rows none B=3 C=2 U=3 V=4 SLIDE=2 STREAMING=1",
        "columns none B=5 U=2 V=4",
        "window none B=2 C=3 U=1 V=1 SLIDE=5",
    ],
}
IMAGES = ["H=11,W=37", "H=1,W=1", "H=2,W=5", "H=16,W=64", "H=211,W=1", "H=1,W=211", "H=97,W=301"]
# The first three of each are small enough for Oclgrind.
SIZES = {
    "bfs": ["n=211,nnz=700", "n=1", "n=5,nnz=0,source=4", "n=3001,nnz=3500", "n=20011"],
    "dct": IMAGES,
    "fir": ["F=5,N=37,T=7", "F=1,N=1,T=1", "F=2,N=3,T=7", "F=13,N=1009,T=33"],
    "histogram": ["n=1009", "n=1", "n=16", "n=1000003"],
    "mergesort": ["n=331", "n=1", "n=128", "n=2", "n=1025", "n=4096", "n=100003"],
    "normals": IMAGES,
    "sobel": IMAGES,
}
each_operation = pytest.mark.parametrize("operation", DESIGNS)


@pytest.mark.slow
@each_operation
def test_every_variant_verifies_at_any_size_without_a_stray_access(tmp_path, operation):
    verify_at_sizes(tmp_path, operation, DESIGNS[operation], SIZES[operation], simulated=3)


@pytest.mark.slow
@pytest.mark.parametrize("target", ["intel-fpga", "amd-fpga"])
@each_operation
def test_the_fpga_variant_verifies_on_the_emulator(tmp_path, emulator, operation, target):
    size = SIZES[operation][0]
    designs = generate(tmp_path, operation, DESIGNS[operation][-1:], sized(size), target)
    assert_sound(designs, "--size", size, "--device=Emulation")


def blockwise_dct(image):
    padded = np.pad(image, [(0, -side % 8) for side in image.shape])
    blocks = padded.reshape(len(padded) // 8, 8, -1, 8)
    whole = scipy.fft.dctn(blocks, axes=(1, 3), norm="ortho").reshape(padded.shape)
    return whole[: image.shape[0], : image.shape[1]]


def filtered(signals, taps):
    rows = np.array(
        [np.convolve(x @ [1, 1j], t @ [1, 1j]) for x, t in zip(signals, taps, strict=True)]
    )
    return np.stack([rows.real, rows.imag], axis=-1)


def unit_normals(points):
    here = points[:-1, :-1]
    cross = np.cross(points[:-1, 1:] - here, points[1:, :-1] - here)
    unit = cross / np.linalg.norm(cross, axis=2, keepdims=True)
    return np.pad(unit, [(0, 1), (0, 1), (0, 0)], constant_values=np.nan)


def edges_of(image):
    red, green, blue = (image.astype(int) >> shift & 255 for shift in (16, 8, 0))
    luma = np.pad((66 * red + 129 * green + 25 * blue + 128 >> 8) + 16, 1, constant_values=16)
    down = np.outer([-1, 0, 1], [1, 2, 1])
    slopes = (scipy.signal.correlate2d(luma, weights, "valid") for weights in (down, down.T))
    return (sum(map(abs, slopes)) > 32).astype(np.uint32)


def graph_and_depths(source):
    graph = scipy.sparse.random_array((300, 300), density=0.008, format="csr", rng=2)
    distances = dijkstra(graph, indices=source, unweighted=True)
    return graph, np.where(np.isinf(distances), -1, distances).astype(np.int32)


def oracle(operation):
    """A user's arrays, the output's name, and what NumPy or SciPy makes of them."""
    random = np.random.default_rng(4)
    if operation == "bfs":
        return {"source": np.array([7])}, "depth", graph_and_depths(7)[1]
    if operation == "dct":
        image = random.random((19, 45))
        return {"X": image}, "Y", blockwise_dct(image)
    if operation == "fir":
        signals, taps = random.random((3, 50, 2)), random.random((3, 9, 2))
        return {"X": signals, "TAPS": taps}, "Y", filtered(signals, taps)
    if operation == "histogram":
        data = random.binomial(255, 0.4, 30001)
        return {"data": data}, "counts", np.bincount(data, minlength=256).astype(np.uint32)
    if operation == "mergesort":
        keys = np.r_[random.integers(-50, 50, 700), np.arange(900, 0, -1)].astype(np.int32)
        return {"keys": keys}, "sorted", np.sort(keys)
    if operation == "normals":
        points = random.random((13, 21, 3))
        points[random.random((13, 21)) < 0.1, 0] = np.nan
        return {"V": points}, "NORMALS", unit_normals(points)
    image = (random.integers(0, 24, (23, 41, 3)) @ [1, 256, 65536]).astype(np.uint32)
    return {"IMAGE": image}, "EDGES", edges_of(image)


@each_operation
def test_a_users_arrays_give_the_oracles_result(tmp_path, operation):
    """The design agrees with the reference and with the oracle, so those two agree."""
    arrays, output, expected = oracle(operation)
    assert len(np.unique(expected)) > 1
    flags, fixed = operand_flags(tmp_path, arrays), {}
    if operation == "bfs":
        fixed["A"] = graph_and_depths(7)[0]
        scipy.sparse.save_npz(tmp_path / "graph.npz", fixed["A"])
        flags += ["--input", tmp_path / "graph.npz"]
    designs = generate(tmp_path, operation, DESIGNS[operation], clsweep.Problem(operands=arrays))
    assert_sound(designs[:1], *flags, "--save", tmp_path / "saved")
    (file,) = tmp_path.glob(f"saved/**/{output}.npy")
    np.testing.assert_allclose(np.load(file), expected, rtol=0, atol=1e-12, strict=True)
    for design in designs:
        real = "f4" if "-f32-" in design.name else "f8"
        given = {n: each.astype(real) if each.dtype == "f8" else each for n, each in arrays.items()}
        found = clsweep.Kernel(design, **fixed)(**given)
        np.testing.assert_allclose(found, expected, rtol=0, atol=1e-4)


@pytest.mark.parametrize("design", DESIGNS["mergesort"])
def test_the_library_sorts_in_an_odd_and_an_even_number_of_rounds(tmp_path, design):
    sort = clsweep.Kernel(generate(tmp_path, "mergesort", [design])[0])
    for count in (1, 1500, 3000):
        keys = np.random.default_rng(count).integers(-999, 999, count, np.int32)
        np.testing.assert_array_equal(sort(keys=keys), np.sort(keys))


def test_a_users_folder_keeps_its_name_from_a_newer_operation(tmp_path):
    call("clsweep", "new", "histogram", cwd=tmp_path)
    (tmp_path / "suite.toml").write_text('[[study]]\noperation = "histogram"\nsizes = [{ n = 9 }]')
    flags = ["--space=quick", "--size=n=9", "--samples=1", "--out=out"]
    call("clsweep", "sweep", "histogram", *flags, cwd=tmp_path)
    assert {row["variant"] for row in results(tmp_path / "out")} == {"plain"}
    assert read_suite(tmp_path / "suite.toml").studies[0].operation == str(tmp_path / "histogram")


def test_a_stand_in_without_the_space_takes_its_default(tmp_path):
    flags = ["--target=amd-fpga", "--space=spector", "--size=T=300", "--out", tmp_path]
    assert "vectors stands in" in call("clsweep", "generate", "fir", *flags).stderr
    assert list(tmp_path.glob("designs/vectors-*"))


# What becomes of a line of the first design.
FAULTS = {
    "bfs": ("at < in_starts[vertex + 1]; ++at", "at < in_starts[vertex + 1] - 1; ++at"),
    "dct": ("C7 0.097545161008064133924", "C7 0.0975451610080"),
    "fir": ("for (; t < end; ++t)", "for (; t < end - 1; ++t)"),
    "histogram": ("sums[pair >> 8] += 256", "sums[pair >> 8] += 255"),
    "mergesort": ("if (count <= 0) return INT_MAX", "if (count <= 0) return INT_MAX - 1"),
    "normals": ("(real)(count - 1)", "(real)count"),
    "sobel": ("+ 128) >> 8", "+ 127) >> 8"),
}


@each_operation
def test_a_kernel_that_is_slightly_wrong_fails(tmp_path, operation):
    (design,) = generate(tmp_path, operation, DESIGNS[operation][:1])
    source = (design / "kernel.cl").read_text()
    assert FAULTS[operation][0] in source
    (design / "kernel.cl").write_text(source.replace(*FAULTS[operation]))
    (record,) = run([design], "--size", SIZES[operation][-1], status=1)
    assert record["status"] == "wrong"


@pytest.mark.parametrize(
    ("operation", "sizes"),
    [
        ("bfs", {"n": 100_000, "degree": 3}),
        ("dct", {"H": 2048, "W": 2048}),
        ("fir", {"F": 64, "N": 4096, "T": 32}),
        ("gemm", {"m": 1024, "n": 1024, "k": 1024}),
        ("histogram", {"n": 2**20}),
        ("mergesort", {"n": 2048}),
        ("normals", {"H": 480, "W": 640}),
        ("sobel", {"H": 1080, "W": 1920}),
    ],
)
def test_the_space_spector_brings_its_size(tmp_path, operation, sizes):
    space = ["--space=spector", "--target=intel-fpga", "--knob=COMP_U=1", "--knob=VECT_WIDTH=4"]
    call("clsweep", "generate", operation, *space, "--out", tmp_path)
    assert json.loads((tmp_path / "sweep.json").read_text())["generated_for"]["size"] == sizes
    assert len(list(tmp_path.glob("designs/*"))) > 10


def test_a_users_size_comes_before_that_of_the_space(tmp_path):
    knobs = [
        f"--knob={knob}=4" for knob in ("BLOCKDIM", "COMP_U", "UNROLL_F", "VECT_WIDTH", "SLIDE")
    ]
    flags = ["sobel", "--space=spector", *knobs, "--size=H=5", "--samples=1", "--out", tmp_path]
    error = call("clsweep", "sweep", *flags, "--target=cpu", status=2).stderr
    assert "the space spector needs --variant window or --target intel-fpga" in error
    call("clsweep", "sweep", *flags, "--variant=window")
    (row,) = results(tmp_path)
    assert (row["size_H"], row["size_W"], row["item_unit"]) == ("5", "1920", "pixels")


def test_bad_problems_are_refused(tmp_path):
    wide = operand_flags(tmp_path, {"data": np.array([1, 256])})
    hole = operand_flags(tmp_path, {"X": np.array([[1, np.nan]])})
    flat = operand_flags(tmp_path, {"V": np.ones((3, 3, 2))})
    for words, cause in [
        (["bfs", "--input", write_matrix(tmp_path / "a.mtx")], "37 x 29, expected a graph"),
        (["bfs", "--size=n=5,source=5"], "found the source 5, expected one of the 5 vertices"),
        (["sobel", "--size=H=0"], "found H = 0, expected at least 1"),
        (["sobel", "--precision=f64"], "found the precision f64, and sobel has none"),
        (["histogram", *wide], "found 256 at [1]"),
        (["dct", *hole], "found nan at [0, 1]"),
        (["normals", *flat], "found the shape (3, 3, 2), expected (H, W, 3)"),
    ]:
        assert cause in call("clsweep", "sweep", *words, "--out", tmp_path / "out", status=2).stderr


@pytest.mark.parametrize(
    ("operation", "size", "work"),
    [
        ("bfs", "n=10,nnz=30", {"items": 30, "bytes": 8 * 10 + 4 + 4 * 30}),
        ("dct", "H=16,W=8", {"flops": 14 * 128, "bytes": 8 * 128}),
        ("fir", "F=2,N=10,T=3", {"flops": 8 * 60, "bytes": 8 * 2 * 25}),
        ("histogram", "n=100", {"items": 100, "bytes": 1124}),
        ("mergesort", "n=100", {"items": 100, "bytes": 800}),
        ("normals", "H=4,W=5", {"flops": 24 * 12, "bytes": 24 * 20}),
        ("sobel", "H=4,W=5", {"items": 20, "bytes": 160}),
    ],
)
def test_the_work_is_that_of_the_definition(operation, size, work):
    done = call("clsweep", "sol", operation, "--size", size, "--profile=v100", "--format=json")
    assert json.loads(done.stdout).items() >= work.items()
