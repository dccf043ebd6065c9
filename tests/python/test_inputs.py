# SPDX-License-Identifier: BSD-3-Clause
"""What a sweep takes as its problem, and what it refuses."""

import csv
import os
import re
from pathlib import Path

import numpy as np
import pytest
import scipy.io

from sweeping import call, parse_csv, results, row_design, run, write_matrix

HEADER = "%%MatrixMarket matrix coordinate real general\n"
DATA = os.environ.get("CLSWEEP_TEST_DATA")
needs_data = pytest.mark.skipif(not DATA, reason="CLSWEEP_TEST_DATA is not set")


@pytest.fixture
def out(tmp_path):
    row_design(tmp_path / "out", "sound")
    return tmp_path / "out"


def test_a_folder_is_many_inputs_and_the_refused_ones_stop_nothing(tmp_path, out):
    folder = tmp_path / "matrices"
    write_matrix(folder / "deep" / "z.mtx")
    (folder / "bad.mtx").write_text(HEADER + "2 2 1\n3 1 1.0\n")
    (folder / ".hidden").write_text("no matrix")
    call("csr_gen", "-n", 32, "-d", 100_000, "-r", 2, "-R", "-f", folder / "pair")
    (tmp_path / "empty").mkdir()
    inputs = [f"--input={tmp_path / name}" for name in ("empty", "missing", "matrices")]
    log = run(out, *inputs, status=2).stderr
    assert [(row["input"], row["status"]) for row in results(out)] == [
        ("z.mtx", "ok"),
        ("pair#1", "ok"),
        ("pair#2", "ok"),
    ]
    empty, missing, bad = re.findall("^error: .*", log, re.MULTILINE)
    assert "empty: found an empty folder" in empty
    assert "missing: No such file" in missing
    assert re.search(r"bad\.mtx\D+3\b", bad)
    assert log.count("built in") == 1


def test_hostile_names_stay_text(tmp_path, out):
    formulas = ["=1+1", "+1", "-1", "@SUM(A1)", " =2"]
    others = ['a,"b"', "two\nlines", "$(touch made)", "[bold]x[", "[a,b]", "\x1b[2J\x9b2J", "é"]
    names = [*formulas, *others, os.fsdecode(b"\xff")]
    for name in names:
        write_matrix(tmp_path / name)
    row_design(out, "\x1b[31mred")
    inputs = [f"--input={name}" for name in [*names, "\x1b[1mmissing"]]
    done = call("clsweep", "run", out, *inputs, "--samples=1", cwd=tmp_path, status=2)
    rows = results(out)
    assert parse_csv(done.stdout) == rows
    shown = [row["input"] for row in rows if row["design"] == "sound"]
    assert shown == [*(f"'{name}" for name in formulas), *others, "\\xff"]
    assert not (tmp_path / "made").exists()
    assert not re.search("[\x1b\x9b]", done.stderr)
    assert "[bold]x[ in f32" in done.stderr
    assert r"two\x0alines in f32" in done.stderr


def test_matrices_without_entries_run_on_the_built_in_variants(tmp_path):
    shapes = [(0, 0), (0, 3), (3, 0), (5, 4)]
    (tmp_path / "in").mkdir()
    for rows, cols in shapes:
        (tmp_path / "in" / f"{rows}x{cols}").write_text(f"{HEADER}{rows} {cols} 0\n")
    knobs = [f"--knob={knob}" for knob in ("BLOCKDIM=4", "UNROLL_F=1", "VECT_WIDTH=4", "SIGMA=256")]
    space = ["spmv", "--variant=csr,sell", *knobs]
    done = call("clsweep", "sweep", *space, "--input", tmp_path / "in", "--out", tmp_path)
    rows = results(tmp_path)
    assert [(row["nnz"], row["status"]) for row in rows] == [("0", "ok")] * 2 * len(shapes)
    assert not re.search(r"\b(nan|inf|null)\b", done.stdout + done.stderr)


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--size=m=3000000000"], "32-bit"),
        (["--size=m=2000000000"], "32-bit|2147483647|memory"),
        (["--size=q=3"], "found 'q'"),
        (["--input=claims.mtx"], "claims.mtx"),
        (["--input=a.mtx", "--size=m=3"], "--size m beside --input"),
        (["--input=a.mtx", "--operand=x=short.npy"], r"operand x .*\(3\), expected \(29\)"),
        (["--input=a.mtx", "--operand=x=huge.npy"], "huge.npy.*f32"),
        (["--operand=z=short.npy"], "found 'z'"),
        (["--timeout=0"], "--timeout"),
        (["--device=nowhere"], "found 'nowhere'"),
    ],
)
def test_a_bad_problem_is_refused_before_anything_is_built(tmp_path, out, flags, message):
    write_matrix(tmp_path / "a.mtx")
    (tmp_path / "claims.mtx").write_text(HEADER + "2000000000 2000000000 2000000000\n1 1 1\n")
    np.save(tmp_path / "short.npy", np.ones(3))
    np.save(tmp_path / "huge.npy", np.full(29, 1e300))
    done = run(out, *flags, cwd=tmp_path, status=2)
    assert re.search(message, done.stderr.splitlines()[-1])
    assert done.records == []
    assert not list(out.rglob("build"))


def saved_product(folder, matrix, rows, cols):
    """y + A x by the folder's one design, for the x and y of the test data's expected.csv."""
    x, y = 1 + np.arange(cols) % 7 / 8, np.arange(rows) % 5 / 4
    np.save(folder / "x.npy", x)
    np.save(folder / "y.npy", y)
    operands = [f"--operand={name}={folder / name}.npy" for name in "xy"]
    records = run(folder, "--input", matrix, *operands, "--save", folder / "saved").records
    # A file of several matrices has a folder for each.
    first = records[0]["input"] if len(records) > 1 else ""
    return records[0], x, y, np.load(folder / "saved" / first / "y.npy")


@pytest.fixture(scope="module")
def reference_design(tmp_path_factory):
    folder = tmp_path_factory.mktemp("reference")
    knobs = [f"--knob={knob}" for knob in ("BLOCKDIM=8", "UNROLL_F=2", "VECT_WIDTH=4")]
    call("clsweep", "generate", "spmv", "--variant=csr", "--precision=f64", *knobs, "--out", folder)
    return folder


def test_the_saved_output_is_one_application_to_the_given_operands(tmp_path, reference_design):
    matrix = write_matrix(tmp_path / "a.mtx")
    _, x, y, saved = saved_product(reference_design, matrix, 37, 29)
    np.testing.assert_allclose(saved, y + scipy.io.mmread(matrix) @ x, rtol=0, atol=1e-13)


def test_operands_may_be_matrix_market_or_matlab_files(tmp_path, reference_design):
    matrix = write_matrix(tmp_path / "a.mtx")
    x, y = np.arange(29.0), np.arange(37.0)
    scipy.io.mmwrite(tmp_path / "x.mtx", x[:, None])
    scipy.io.savemat(tmp_path / "y.mat", {"y": y})
    operands = [f"--operand=x={tmp_path}/x.mtx", f"--operand=y={tmp_path}/y.mat"]
    run(reference_design, "--input", matrix, *operands, "--save", tmp_path / "saved")
    expected = y + scipy.io.mmread(matrix) @ x
    np.testing.assert_allclose(np.load(tmp_path / "saved/y.npy"), expected, rtol=0, atol=1e-12)


def readable_matrices():
    if not DATA:
        return []
    with Path(DATA, "matrices", "expected.csv").open(newline="") as file:
        return [row for row in csv.DictReader(file) if row["verdict"] == "read"]


@needs_data
@pytest.mark.slow
@pytest.mark.parametrize("expected", readable_matrices(), ids=lambda row: row["file"])
def test_real_matrices_give_the_expected_sums(reference_design, expected):
    matrix = Path(DATA, "matrices", expected["file"])
    rows, cols, nnz = (int(expected[name]) for name in ("rows", "cols", "nnz"))
    record, _, _, y = saved_product(reference_design, matrix, rows, cols)
    assert (record["rows"], record["cols"], record["nnz"]) == (rows, cols, nnz)
    sums = [y.sum(), abs(y).sum(), (1 + np.arange(rows) % 11) @ y]
    wanted = [float(expected[name]) for name in ("y_sum", "y_abs_sum", "y_weighted_sum")]
    assert sums == pytest.approx(wanted, rel=0, abs=1e-10 * float(expected["abs_scale"]))
