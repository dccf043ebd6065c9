# SPDX-License-Identifier: BSD-3-Clause
"""Kernels that were not written for clsweep: their sources, headers and knobs."""

import json
import os
import re
import shutil
from pathlib import Path

import pytest

import clsweep
from own_kernels import TWICE, step, sweep, write_operation
from sweeping import call, results


@pytest.fixture
def own(tmp_path):
    return tmp_path / "my op"


def test_a_source_is_untouched_and_gets_only_its_own_knobs(own):
    kernel = "#define BLOCKDIM 7\n#if WPT > 1\n#error arrived\n#endif\n" + TWICE % "2 * x[i]"
    kernel += "constant float zeros[2][2] = {{0}};\n"
    done = sweep(write_operation(own, kernel, keys="knobs = { WPT = [1, 2] }"), status=1)
    assert done.statuses == ["ok", "build_error"] and "Jinja" not in done.stderr
    assert f"{own}/k.cl:3: arrived" in done.stderr
    assert [record["build_options"] for record in done.records] == ["-DWPT=1", "-DWPT=2"]
    assert (own.parent / "out/designs/plain-f32-wpt1/kernel.cl").read_text() == kernel


def test_knobs_of_any_case_and_kind_reach_the_kernel_and_every_view(own):
    term = "(type)2 * x[i] * (gain * 2) * (FUSED ? 1 : 1) * (status + size_x - size_x)"
    knobs = """knobs = { block_size_x = [2, 4], type = ["unsigned int", "float"], gain = [0.5, 1] , FUSED = [true], status = [1], size_x = [3] }
constraints = ["type != 'float' or block_size_x > 2", "gain < 1 or not FUSED"]"""  # noqa: E501
    write_operation(own, TWICE % term, keys=knobs, steps=step(group="block_size_x"))
    done = sweep(own)
    assert done.statuses == ["ok"] * 3 and "no design has gain = 1.0" in done.stderr
    out = own.parent / "out"
    columns = ("block_size_x", "type", "gain", "FUSED", "knob_status", "knob_size_x")
    assert [[row[name] for name in columns] for row in results(out)] == [
        [size, kind, "0.5", "true", "1", "3"]
        for size, kind in (("2", "unsigned int"), ("4", "unsigned int"), ("4", "float"))
    ]
    asked = ["--knob=type=double", "--knob=gain=.5", "--knob=FUSED=false", "--knob=block_size_x=8"]
    (record,) = sweep(own, *asked).records
    assert (record["type"], record["FUSED"], record["status"]) == ("double", False, "ok")
    assert "expected a finite number" in sweep(own, "--knob=gain=x", status=2).stderr
    assert "without a backslash or a comment" in sweep(own, "--knob=type=a/*", status=2).stderr

    for source in (out, out / "results.csv"):
        call("clsweep", "report", source, "--out", out / "page.html")
        assert "<li>block_size_x <b>" in (out / "page.html").read_text()
    call("clsweep", "export", out, "--best")
    assert json.loads((out / "best/launch.json").read_text())["knobs"]["status"] == 1
    call("clsweep", "export", out, "--format=t4")
    assert (
        "type" in json.loads((out / "results.t4.json").read_text())["results"][0]["configuration"]
    )


def test_no_knob_can_replace_a_field_of_a_row(own):
    call("clsweep", "sweep", write_operation(own, keys="knobs = { A = [1, 2] }"), "--out", own)
    fields = {name for row in clsweep.load(own).records for name in row if name.islower()}
    knobs = ", ".join(f"{name} = [77]" for name in fields)
    write_operation(own, keys=f"knobs = {{ {knobs} }}", steps=step(), kernel=TWICE % "x[i] + x[i]")
    (record,) = sweep(own).records
    assert {name for name, value in record.items() if value == 77} == {f"knob_{f}" for f in fields}


def test_a_design_that_overrides_a_knob_is_not_ranked_under_that_name(own):
    write_operation(own, TWICE % "2 * x[i] + 0 * WPT", keys="knobs = { WPT = [2] }")
    assert sweep(own).statuses == ["ok"]
    copy = own.parent / "out/designs/plain-f32/kernel.cl"
    copy.write_text("#define WPT 1\n" + copy.read_text())
    assert "defines WPT itself" in sweep(own, status=1).records[0]["message"]


@pytest.mark.parametrize("key", ['source = "k.cl"', 'template = "k.cl"'])
def test_identical_designs_are_reported_also_by_a_search(own, key):
    keys = f"{key}\nknobs = {{ GROUP = [2, 4], IDLE = [1, 2, 3] }}"
    write_operation(own, "// IDLE\n" + TWICE % "2 * x[i]", keys=keys, steps=step(group="GROUP"))
    error = call("clsweep", "generate", own, "--out", own.parent).stderr
    assert "6 designs are identical" in error and "no value of IDLE reaches" in error
    assert ("write `source`" in error) == ("template" in key)
    error = call("clsweep", "tune", own, "--budget=1", "--samples=1", "--out", own.parent).stderr
    assert error.count("no value of IDLE reaches") == 1


@pytest.mark.parametrize("key", ['source = "src/k.cl"', 'template = "src/k.cl"'])
def test_headers_travel_with_a_design_and_count_in_its_hash(own, tmp_path, key):
    write_operation(own, keys=f'{key}\nbuild_options = "-Ilib"')
    files = {
        "src/k.cl": '/*\n#include "bad.h"\n*/\n#include "../a.h" // Twice.\n#  include <b.h>\n'
        + TWICE % "twice(x[i])",
        "src/bad.h": "*/ #error",
        "a.h": '#ifndef A\n#define A\n#include "b.h"\n#endif',
        "lib/b.h": '\ufeff#pragma once\r\n#include "a.h"\r\nfloat twice(float v) { return v + v; }',
    }
    for name, text in files.items():
        (own / name).parent.mkdir(exist_ok=True)
        (own / name).write_text(text)
    (first,) = sweep(own).records
    shutil.copytree(tmp_path / "out", tmp_path / "moved", ignore=shutil.ignore_patterns("build"))

    (own / "lib/b.h").write_text(files["lib/b.h"].replace("v + v", "v + w"))
    done = sweep(own, status=1)
    assert done.records[0]["design_hash"] != first["design_hash"]
    assert f"{own}/lib/b.h:3: use of undeclared identifier 'w'" in done.stderr
    shutil.rmtree(own)
    case = tmp_path / "moved/cases/generated"
    call("clsweep", "run", tmp_path / "moved", "--case", case, "--force", "--samples=1")


def test_guarded_headers_are_included_once_unless_a_condition_may_have_hidden_them(own):
    kernel = '#if 0\n#include "0.h"\n#endif\n#include "29.h"\n' + TWICE % "F0 * x[i]"
    write_operation(own, kernel)
    for level in range(30):
        earlier = "".join(f'#include "{each}.h"\n' for each in reversed(range(level)))
        text = f"// A.\n#ifndef H{level}\n#define H{level}\n{earlier}#define F{level} 2\n#endif\n"
        (own / f"{level}.h").write_text(text)
    assert sweep(own).statuses == ["ok"]
    text = (own.parent / "out/designs/plain-f32/kernel.cl").read_text()
    assert (text.count("#define F0 "), text.count("#define F1 ")) == (2, 1)


def test_headers_that_multiply_are_refused(own):
    write_operation(own, '#include "0.h"\n')
    for level in range(40):
        (own / f"{level}.h").write_text(f'#include "{level + 1}.h"\n' * 2)
    assert "found too many headers" in sweep(own, status=2).stderr


def test_a_switch_that_is_tested_by_ifdef_is_reported(own):
    kernel = "#ifdef FAST\n#endif\n" + TWICE % "2 * x[i]"
    write_operation(own, kernel, keys="knobs = { FAST = [false, true] }")
    assert "test it with #if and not with #ifdef" in sweep(own).stderr


def test_several_files_and_defines_from_the_precision_and_the_sizes(own):
    keys = """source = ["types.cl", "k.cl"]
defines = { BITS = "8 * real_bytes", LENGTH = "n" }"""
    kernel = "kernel void k(global const T* x, global T* y) {\n  int i = get_global_id(0);\n"
    kernel += "  if (i < LENGTH) y[i] = 2 * x[i];\n}"
    write_operation(own, kernel, keys=keys, steps=step("const real* x, real* y"))
    types = "#if BITS == 32\ntypedef float T;\n#else\ntypedef double T;\n#endif"
    (own / "types.cl").write_text(f'// For a host to include.\nR"(\n{types}\n)"\n')
    done = sweep(own, "--precision=f32,f64", "--size=n=5,9")
    assert done.statuses == ["ok"] * 4
    assert {(record["size_n"], record["build_options"]) for record in done.records} == {
        (n, f"-DBITS={bits} -DLENGTH={n}") for n in (5, 9) for bits in (32, 64)
    }


def test_a_constraint_on_sizes_holds_for_each_case(own):
    keys = 'knobs = { GROUP = [4, 6, 7] }\nconstraints = ["n % GROUP == 0"]'
    write_operation(own, keys=keys, steps=step(group="GROUP"))
    done = sweep(own, "--size=n=8,12")
    assert [(each["size_n"], each["GROUP"], each["status"]) for each in done.records] == [
        (8, 4, "ok"),
        (8, 6, "unsupported"),
        (12, 4, "ok"),
        (12, 6, "ok"),
    ]
    assert "no design has GROUP = 7; each breaks n % GROUP == 0" in done.stderr
    tune = ["clsweep", "tune", own, "--size=n=8,12", "--budget=9", "--out", own.parent / "tuned"]
    assert "of 1 designs" in call(*tune, "--samples=1").stderr
    write_operation(own, keys=keys.replace("n % GROUP", "n % GRUOP"))
    assert re.search(r"did you mean GROUP\? \(at line 7\)", sweep(own, status=2).stderr)


@pytest.mark.skipif("CLSWEEP_TEST_DATA" not in os.environ, reason="CLSWEEP_TEST_DATA is not set")
@pytest.mark.parametrize(
    ("name", "statuses", "said"),
    [
        *(
            (name, ["ok"], "")
            for name in (
                *("float-scalar", "uint-scalar", "inf-output", "int-output-plain", "short-input"),
                *("group-expr", "include", "size-constraint"),
            )
        ),
        ("lower-knob", ["ok"] * 2, ""),
        ("string-knob", ["ok"] * 2, ""),
        (
            "float-scalar-as-int",
            ["build_error"],
            "takes alpha as float, and the design passes 2 as int",
        ),
        ("plain-cl-default", ["ok"] * 3, "no value of WPT reaches"),
        ("plain-cl-braces-silent", ["build_error"], "write `source`"),
        ("unroll-zero", ["ok"], "no design has VECT_WIDTH = 3"),
    ],
)
def test_operations_as_users_first_write_them(own, name, statuses, said):
    shutil.copytree(Path(os.environ["CLSWEEP_TEST_DATA"], "own-kernels", name), own)
    done = sweep(own, "--space=full", status=int("build_error" in statuses))
    assert done.statuses == statuses and said in done.stderr
