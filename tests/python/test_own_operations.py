# SPDX-License-Identifier: BSD-3-Clause
"""Operations that users write: the starter, the examples, and the mistakes that can be made."""

import re
import shutil
from pathlib import Path

import numpy as np
import pytest

import clsweep
from sweeping import assert_no_warnings, call, parse_csv, results

EXAMPLES = Path(__file__).parents[2] / "examples"
ONE = ["--space=quick", "--knob=UNROLL_F=2", "--knob=VECT_WIDTH=4", "--samples=2"]


@pytest.fixture(scope="module")
def starter(tmp_path_factory):
    folder = tmp_path_factory.mktemp("starter") / "my op"
    call("clsweep", "new", folder)
    return folder


@pytest.fixture
def own(starter, tmp_path):
    return shutil.copytree(starter, tmp_path / "own")


def edit(file, old, new):
    """Returns the number of the line."""
    text = file.read_text()
    file.write_text(text.replace(old, new, 1))
    return text[: text.index(old)].count("\n") + 1


@pytest.mark.parametrize(
    ("group_size", "required"),
    [
        ("ceil_div(BLOCKDIM, 3)", "22"),
        ("round_up(BLOCKDIM, 24) / 5", "14"),
        ("BLOCKDIM / 128 * 1000000 + 8", "BLOCKDIM / 128 * 1000000 + 8"),
        ("min(n, BLOCKDIM)", None),
    ],
)
def test_a_group_size_is_any_expression_of_the_host(tmp_path, own, group_size, required):
    edit(own / "op.toml", 'group_size = ["BLOCKDIM"]', f'group_size = ["{group_size}"]')
    flags = ["--space=quick", "--size=n=50", "--samples=1", "--finalists=0"]
    call("clsweep", "sweep", own, *flags, "--out", tmp_path / "out")
    assert [row["status"] for row in results(tmp_path / "out")] == ["ok"] * 6
    for kernel in tmp_path.glob("out/designs/*/kernel.cl"):
        stated = re.findall(r"reqd_work_group_size\((.*), 1, 1\)", kernel.read_text())
        assert stated == ([required] if required else [])


def test_a_new_operation_gets_all_that_a_built_in_one_has(tmp_path, own):
    out = tmp_path / "out"
    command = [
        "clsweep",
        "sweep",
        own,
        "--space=quick",
        "--size=n=1001",
        "--samples=6",
        "--out",
        out,
    ]
    assert "Fastest: plain-f32" in call(*command, "--precision=f32,f64").stderr
    rows = results(out)
    assert {(r["operation"], r["input"], r["status"]) for r in rows} == {
        ("my_op", "generated n=1001", "ok")
    }
    assert len(rows) == 12 and all(row["sol_percent"] and row["rank"] for row in rows)
    assert float(rows[0]["gbps"]) / float(rows[0]["gflops"]) == pytest.approx(12 / 2, rel=1e-5)
    assert_no_warnings(out)
    assert "6 results were already on record" in call(*command).stderr

    call("clsweep", "run", out, "--size=n=7", "--samples=1")
    assert {row["size_n"] for row in results(out)} == {"7", "1001"}
    call("clsweep", "report", out)
    assert "my_op" in (out / "report.html").read_text()
    call(
        "clsweep",
        "tune",
        own,
        "--budget=3",
        "--size=n=99",
        "--samples=2",
        "--out",
        tmp_path / "tuned",
    )
    assert [row["status"] for row in results(tmp_path / "tuned")] == ["ok"] * 3
    assert "new or empty" in call("clsweep", "new", own, status=2).stderr


def test_a_users_operands_reach_the_script(tmp_path, own):
    np.save(tmp_path / "x.npy", np.arange(5).reshape(5, 1))
    np.save(tmp_path / "y.npy", np.ones(5, ">f2"))
    flags = [f"--operand={name}={tmp_path / name}.npy" for name in "xy"]
    places = ["--save", tmp_path / "saved", "--out", tmp_path]
    call("clsweep", "sweep", own, *ONE, *flags, "--size=n=5", *places)
    assert np.load(tmp_path / "saved/y.npy").tolist() == [1, 4, 7, 10, 13]

    np.save(tmp_path / "x.npy", [1, 2, 1e39, 4, 5])
    for given, cause in (
        ([*flags, "--size=n=5"], "found 1e+39 at [2]"),
        ([*flags, "--size=n=6"], "found the shape (5,), expected (6,)"),
        (["--size=m=6"], "found the size 'm', expected one of n"),
        ([f"--operand=X={tmp_path}/x.npy"], "did you mean x?"),
        ([f"--operand=x={own}/case.py"], "expected a .npy file"),
        (["--input", tmp_path / "x.npy"], "given.input()"),
        (["--size=n=3000000000"], "expected 0 to 2,147,483,647"),
    ):
        assert (
            cause in call("clsweep", "sweep", own, *ONE, *given, "--out", tmp_path, status=2).stderr
        )


@pytest.mark.parametrize(
    ("file", "old", "new", "hint"),
    [
        ("op.toml", "work_items =", "workitems =", "did you mean work_items?"),
        ("op.toml", '"const real* x"', '"const real* xs"', "did you mean x?"),
        ("op.toml", "UNROLL_F * VECT_WIDTH", "UNROLL * VECT_WIDTH", "did you mean UNROLL_F?"),
        ("op.toml", "quick = { BLOCKDIM", "quick = { BLOCKDM", "did you mean BLOCKDIM?"),
        ("op.toml", '"case.py"', '"cases.py"', "did you mean case.py?"),
        ("op.toml", "cut = true", "cut = yes", "Invalid value"),
        (
            "plain.cl.j2",
            "{{ vectors.define_type() }}",
            "{{ VECT_WITDH }}",
            "did you mean VECT_WIDTH?",
        ),
        ("plain.cl.j2", "common.preamble", "common.preambel", "did you mean preamble?"),
        ("plain.cl.j2", 'each_item("axpy")', 'each_item("axpby")', "did you mean axpy?"),
        (
            "plain.cl.j2",
            "common/dense.cl.j2",
            "common/dens.cl.j2",
            "did you mean common/dense.cl.j2?",
        ),
        ("plain.cl.j2", "{{ common.preamble() }}", "{% fi %}", "unknown tag 'fi'"),
        ("case.py", "n = given.size", "n = given.sizes", "TypeError"),
        ("case.py", "def make_case(", "def make case(", "expected"),
    ],
)
def test_a_mistake_is_reported_with_its_file_and_line(tmp_path, own, file, old, new, hint):
    line = edit(own / file, old, new)
    error = call("clsweep", "sweep", own, *ONE, "--size=n=9", "--out", tmp_path, status=2).stderr
    assert hint in error
    assert f"{own / file}:{line}:" in error or (
        str(own / file) in error and f"line {line}" in error
    )
    assert not (tmp_path / "designs").exists()


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("exact_up_to=255", "exact_up_to=2**24", "not exact in f32"),
        ('bounds={"y"', 'bounds={"z"', "no bound for the output y"),
        ("given.rounding(2)", 'float("inf")', "must be finite"),
        ('{"y": 3 * x', '{"y": 3j * x', "complex"),
        ("    return Case", "    raise SystemExit(0)\n    return Case", "SystemExit"),
        ("def make_case", "def case", "no function make_case"),
    ],
)
def test_a_case_that_could_verify_nothing_is_refused(tmp_path, own, old, new, cause):
    edit(own / "case.py", old, new)
    assert (
        cause
        in call("clsweep", "sweep", own, *ONE, "--size=n=99", "--out", tmp_path, status=2).stderr
    )


@pytest.mark.parametrize(
    ("example", "sizes"),
    [
        ("stencil", [{"height": 1, "width": 1}, {"height": 37, "width": 101}]),
        ("reduction", [{"n": 1}, {"n": 100_003}]),
    ],
)
def test_the_examples_verify(tmp_path, example, sizes):
    for size in sizes:
        found = clsweep.sweep(
            EXAMPLES / example,
            tmp_path,
            space=clsweep.Space("quick", knobs={"COMP_U": [3]}, precisions=["f32", "f64"]),
            problem=clsweep.Problem(size=size),
            measure=clsweep.Measure(samples=1, finalists=0),
        )
        assert found.status == 0 and {record["status"] for record in found.records} == {"ok"}
    assert_no_warnings(tmp_path)


def test_a_reduction_that_loses_one_of_four_million_elements_is_wrong(tmp_path):
    folder = shutil.copytree(EXAMPLES / "reduction", tmp_path / "reduction")
    flags = ["--space=quick", "--knob=BLOCKDIM=1", "--knob=VECT_WIDTH=16", "--samples=1"]
    call("clsweep", "sweep", folder, *flags, "--out", tmp_path)
    edit(folder / "tree.cl.j2", "(group + 1) / GROUPS;", "(group + 1) / GROUPS - (group == 3);")
    call("clsweep", "sweep", folder, *flags, "--out", tmp_path, status=1)
    ((status, message),) = ((row["status"], row["message"]) for row in results(tmp_path))
    assert status == "wrong" and "on exact integers" in message


def test_an_error_of_the_compiler_is_traced_to_the_template(tmp_path, own):
    line = edit(own / "plain.cl.j2", "* UNROLL_F + copy", "* UNROL_F + copy")
    error = call("clsweep", "sweep", own, *ONE, "--size=n=9", "--out", tmp_path, status=1).stderr
    (traced,) = (text for text in error.splitlines() if text.startswith(str(own)))
    assert traced.startswith(f"{own}/plain.cl.j2:{line}: ") and traced.endswith("mean UNROLL_F?")


def test_two_operations_share_neither_modules_nor_designs(tmp_path, starter):
    for factor in (3, 5):
        folder = shutil.copytree(starter, tmp_path / f"times{factor}")
        (folder / "helper.py").write_text(f"FACTOR = {factor}")
        edit(folder / "op.toml", "my_op", folder.name)
        edit(folder / "plain.cl.j2", "3 * load", f"{factor} * load")
        edit(folder / "case.py", '"y": 3 *', '"y": __import__("helper").FACTOR *')
        edit(folder / "case.py", "(3 * abs", f"({factor} * abs")
        space = clsweep.Space("quick", knobs={"UNROLL_F": [1], "VECT_WIDTH": [4]})
        clsweep.sweep(folder, tmp_path, space=space, problem=clsweep.Problem(size={"n": 9}))
    assert [(r["operation"], r["status"]) for r in results(tmp_path)] == [
        ("times3", "ok"),
        ("times5", "ok"),
    ]


def test_run_and_sol_know_an_operations_script(tmp_path, own):
    call("clsweep", "generate", own, *ONE[:3], "--size=n=9", "--out", tmp_path)
    call("clsweep", "run", tmp_path, "--samples=1")
    assert [row["size_n"] for row in results(tmp_path)] == ["9"]
    (light,) = parse_csv(call("clsweep", "sol", own, "--size=n=9", "--profile=v100").stdout)
    assert (float(light["flops"]), float(light["bytes"])) == (18, 108)


def test_a_moved_sweep_is_timed_again_on_the_cases_that_it_carries(tmp_path, own):
    call("clsweep", "sweep", own, *ONE, "--size=n=9", "--finalists=0", "--out", tmp_path / "out")
    moved = (tmp_path / "out").rename(tmp_path / "moved")
    shutil.rmtree(own)
    (row,) = parse_csv(call("clsweep", "compare", moved, moved, "--retime").stdout)
    assert re.fullmatch(r"timed again in \d+ processes", row["note"])
