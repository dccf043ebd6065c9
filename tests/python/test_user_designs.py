# SPDX-License-Identifier: BSD-3-Clause
"""Designs, cases and operations that a user writes, and of which the runner knows nothing."""

import codecs
import json

import numpy as np
import pytest

from sweeping import by_design, call, launch, results, row_design, run, statuses, write_design

SMALL = ("--size", "m=40")

TWO_PASSES = """
kernel void multiply(global const int* Aj, global const float* Ax, global const float* x,
                     global float* products, int nnz) {
  const int at = get_global_id(0);
  if (at < nnz) products[at] += Ax[at] * x[Aj[at]];
}
kernel void add(int rows, global const int* Ap, global const float* products, global float* y) {
  const int row = get_global_id(0);
  if (row >= rows) return;
  for (int at = Ap[row]; at < Ap[row + 1]; ++at) y[row] += products[at];
}
"""

OPERATION = """
name = "scale"  # out = 3 v

[variants.plain]
knobs = { BLOCKDIM = [4], COMP_U = [1, 3], SHORT = [0, 1] }

[[variants.plain.steps]]
kernel = "scale"
arguments = ["int count = n - SHORT", "const real* v", "real* out"]
work_items = ["n"]
group_size = ["BLOCKDIM"]
cut = true
"""

TEMPLATE = """{% import "common/kernel.cl.j2" as common with context %}
{{ common.preamble() }}
{{ common.signature("scale") }} {
  const int at = get_global_id(0);
  if (at < count) out[at] = 3 * v[at];
}
"""


def test_steps_run_in_order_on_scratch_that_starts_undefined(tmp_path):
    passes = [
        launch("multiply", "Aj Ax x products nnz", "nnz", cut=True),
        launch("add", "rows Ap products y", "rows", cut=True),
    ]
    filled = [{"fill": "products"}, *passes]
    designs = {
        "whole": (filled, 1, "nnz"),
        "cut": (filled, 13, "nnz"),
        "unfilled": (passes, 1, "nnz"),
        "vast": (filled, 1, "nnz * nnz * nnz * nnz"),
        "misnamed": (filled, 1, "nzz"),
        "argument_short": ([launch("add", "rows Ap y", "rows")], 1, "nnz"),
        "wide_group": ([passes[1] | {"group_size": [1 << 20]}], 1, "nnz"),
    }
    for name, (steps, parts, count) in designs.items():
        scratch = [{"name": "products", "type": "f32", "count": count}]
        fields = {"steps": steps, "scratch": scratch, "knobs": {"COMP_U": parts}}
        write_design(tmp_path / "designs" / name, TWO_PASSES, **fields)
    records = run(tmp_path, *SMALL, status=1).records
    assert statuses(records) == {
        "whole": "ok",
        "cut": "ok",
        "unfilled": "wrong",
        "vast": "unsupported",
        "misnamed": "build_error",
        "argument_short": "build_error",
        "wide_group": "unsupported",
    }
    assert "found the name nzz" in by_design(records)["misnamed"]["message"]
    assert "takes 4 arguments" in by_design(records)["argument_short"]["message"]


def test_many_concurrent_parts_do_not_trip_the_driver(tmp_path):
    # Unaided, PoCL 3.1 aborts on about one of these designs in three.
    for size in range(1, 25):
        step = launch("spmv", "rows Ap Aj Ax x y state", "rows", cut=True, group_size=[size])
        if size % 4 == 0:
            step |= {"work_items": ["rows", 1, 1], "group_size": [size, 1, 1]}
        row_design(tmp_path, f"groups_of_{size}", steps=[step], knobs={"COMP_U": 13})
    records = run(tmp_path, "--size=m=400", samples=50).records
    # A crash that a second try mends leaves a message.
    assert [(record["status"], record.get("message")) for record in records] == [("ok", None)] * 24


def test_a_specialized_design_runs_on_its_own_structure_only(tmp_path):
    row_design(tmp_path, "special", specialized_on={"operands": {"Aj": "unknown"}})
    own_hash = run(tmp_path, *SMALL).records[0]["message"].split()[-1]
    own = {"dimensions": {"rows": 40}, "operands": {"Aj": own_hash}}
    row_design(tmp_path, "special", specialized_on=own)
    assert statuses(run(tmp_path, *SMALL).records) == {"special": "ok"}
    for flags, reason in [([*SMALL, "--seed=2"], "another Aj"), (["--size=m=41"], "rows = 40")]:
        (record,) = run(tmp_path, *flags).records
        assert record["status"] == "unsupported"
        assert reason in record["message"]


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"specialised_on": {}}, 'found the field "specialised_on"'),
        ({"steps": [launch("spmv", "y", 1, cutt=True)]}, 'found the field "cutt"'),
        ({"scratch": [{"name": "a b", "type": "i32", "count": 1}]}, "'a b'"),
        ({"steps": []}, "no steps"),
        ({"knobs": {"BLOCKDIM": 2.5}}, "BLOCKDIM = 2.5"),
        ({"schema": 2}, "schema 2"),
        ({"target": "../up"}, "'../up'"),
    ],
)
def test_a_bad_description_is_refused_by_file_and_field(tmp_path, fields, message):
    folder = row_design(tmp_path, "bad", **fields)
    error = run(tmp_path, *SMALL, status=2).stderr.splitlines()[0]
    assert str(folder / "design.json") in error
    assert message in error


def write_case(folder, **fields):
    values = np.arange(10, dtype=np.float32)
    (folder / "real").mkdir(parents=True)
    np.save(folder / "real" / "v.npy", values)
    np.save(folder / "real" / "out.expected.npy", 3.0 * values.astype(np.float64))
    np.save(folder / "real" / "out.bound.npy", np.zeros(10))
    description = {"schema": 1, "operation": "scale", "precision": "f32", "dimensions": {"n": 10}}
    description |= {"flops": 10, "bytes": 80, "operands": ["v"], "outputs": ["out"]}
    (folder / "case.json").write_text(json.dumps(description | fields))
    return folder


def write_operation(folder, toml):
    folder.mkdir()
    (folder / "op.toml").write_bytes(toml)
    (folder / "plain.cl.j2").write_text(TEMPLATE)
    return folder


def test_an_operation_of_the_users_own_runs_on_the_users_case(tmp_path):
    from_notepad = codecs.BOM_UTF8 + OPERATION.replace("\n", "\r\n").encode()
    operation = write_operation(tmp_path / "scale", from_notepad)
    case = write_case(tmp_path / "ten")
    call("clsweep", "sweep", operation, "--case", case, "--samples=2", "--out", tmp_path, status=1)
    rows = results(tmp_path)
    assert [(row["SHORT"], row["status"]) for row in rows] == 2 * [("0", "ok")] + 2 * [
        ("1", "wrong")
    ]
    assert {(row["input"], row["size_n"], row["rows"]) for row in rows} == {("ten", "10", "")}
    assert rows[-1]["message"].startswith("out[9] is nan")

    hostile = write_case(tmp_path / "hostile", dimensions={"n,=1+1": 10})
    assert "found the dimension" in run(tmp_path, "--case", hostile, status=2).stderr


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("cut =", "cutt =", "variants.plain.steps[0].cutt"),
        ('name = "scale"', 'name = ""', "name: found '', expected a string that is not empty"),
        ("[4]", "[4.5]", "found 4.5, expected an integer"),
        ("real* out", "real** out", "'real** out'"),
        ('"scale"  #', "scale  #", "line 2"),
    ],
)
def test_a_bad_op_toml_is_refused_by_key(tmp_path, old, new, message):
    operation = write_operation(tmp_path / "scale", OPERATION.replace(old, new).encode())
    error = call("clsweep", "generate", operation, "--out", tmp_path, status=2).stderr
    assert str(operation / "op.toml") in error
    assert message in error


def test_a_template_that_names_another_kernel_is_told_the_steps(tmp_path):
    toml = OPERATION.replace('kernel = "scale"', 'kernel = "triple"')
    operation = write_operation(tmp_path / "scale", toml.encode())
    error = call("clsweep", "generate", operation, "--out", tmp_path, status=2).stderr
    assert "found the kernel 'scale', expected one of triple" in error
