# SPDX-License-Identifier: BSD-3-Clause
"""What a case script can say: types, scalars, odd expectations, matrices and a reference design."""

import json

import numpy as np
import pytest
import scipy.io

from own_kernels import ON_X, TWICE, step, sweep, write_operation
from sweeping import call, results, write_matrix

INTEGERS = ("char", "uchar", "short", "ushort", "int", "uint", "long", "ulong")


@pytest.fixture
def own(tmp_path):
    return tmp_path / "own"


@pytest.mark.parametrize("before", [(), ("oclgrind",)])
def test_buffers_and_scalars_of_every_integer_type_keep_all_their_bits(own, before):
    declared = [a for t in INTEGERS for a in (f"{t} s_{t}", f"const {t}* x_{t}", f"{t}* y_{t}")]
    parameters = ", ".join(f"global {each}" if "*" in each else each for each in declared)
    body = " ".join(f"y_{t}[i] = i ? x_{t}[i] : s_{t};" for t in INTEGERS)
    case = f"""
        operands, outputs = {{}}, {{}}
        for name, dtype in zip({INTEGERS}, "bBhHiIqQ"):
            low, high = np.iinfo(dtype).min, np.iinfo(dtype).max
            operands |= {{"s_" + name: high, "x_" + name: np.array([0, low, high - 1, 1], dtype)}}
            outputs["y_" + name] = np.array([high, low, high - 1, 1], dtype)
        return Case(outputs, operands=operands, items=32, unit="words")"""
    kernel = f"kernel void k({parameters}) {{ const int i = get_global_id(0); {body} }}"
    write_operation(own, kernel, case, steps=step(declared, items=4), top="precisions = []")
    assert sweep(own, before=before).statuses == ["ok"]
    (own / "k.cl").write_text(kernel.replace("x_ulong[i]", "x_ulong[i] ^ (i == 2)"))
    (record,) = sweep(own, status=1, before=before).records
    assert record["message"].startswith(f"y_ulong[2] is {2**64 - 1}, expected {2**64 - 2}")


def test_halves_doubles_and_local_memory_within_an_f32_design(own):
    kernel = """kernel void k(double gain, float step, global const half* x, global double* y,
                  global half* z, local float2* room) {
      const int i = get_global_id(0), at = get_local_id(0);
      room[at].y = vload_half(i, x);
      barrier(CLK_LOCAL_MEM_FENCE);
      y[i] = gain * room[3 - at].y;
      vstore_half(step * room[at].y, i, z);
    }"""
    case = """
        x, gain = given.values("x", n), given.values("gain")
        assert (x == x.astype("float16")).all()
        outputs = {"y": gain * x.reshape(-1, 4)[:, ::-1], "z": x * 12 / n}
        return Case(outputs, {"y": 0, "z": 2.0**-25}, flops=n, exact_up_to=9)"""
    arguments = "double gain, float step = 12.0 / n, const half* x, double* y, half* z"
    write_operation(own, kernel, case, steps=step(f"{arguments}, local float2* room = 4"))
    (record,) = sweep(own).records
    assert record["status"] == "ok" and record["bytes"] == 24 * (2 + 8 + 2)
    _, scale, *_, room = record["launch"]["steps"][0]["arguments"]
    assert (scale, room) == ({"type": "f32", "value": 0.5}, {"type": "f32", "local": 8})
    assert sweep(own, before=["oclgrind"]).statuses == ["ok"]
    write_operation(own, kernel, case, steps=step(f"{arguments}, local float2* room = 2 ** 25"))
    assert "bytes of local memory" in sweep(own).records[0]["message"]


@pytest.mark.parametrize(
    ("kind", "value", "in_c"),
    [("uchar", "0xA5", "0xA5"), ("int", "-0x5A5A5A5B", "0xA5A5A5A5"), ("float", "np.nan", "NAN")],
)
def test_an_unwritten_element_is_wrong_whatever_is_expected_there(own, kind, value, in_c):
    kernel = f"kernel void k(global {kind}* y) {{ int i = get_global_id(0); if (i != SKIP) y[i] = {in_c}; }}"  # noqa: E501
    case = f'return Case({{"y": np.full(n, {value})}}, {{"y": 0}})'
    write_operation(own, kernel, case, "knobs = { SKIP = [-1, 5] }", step(f"{kind}* y"))
    done = sweep(own, status=1)
    assert done.statuses == ["ok", "wrong"] and done.records[1]["message"].startswith("y[5] is")


def test_infinities_must_be_met_and_masked_elements_are_free(own):
    case = """
        y = np.ma.masked_array([np.inf, -np.inf, np.nan, 1, 1], [0, 0, 0, 1, 0])
        return Case({"y": y}, {"y": given.rounding(1) * abs(y)})"""
    kernel = """kernel void k(global float* y) {
      y[0] = INFINITY; y[1] = -INFINITY; y[2] = NAN; y[4] = 1; y[AT] = VALUE;
    }"""
    keys = 'knobs = { AT = [0, 2, 3, 4], VALUE = ["-INFINITY", "NAN"] }'
    done = sweep(
        write_operation(own, kernel, case, keys, step("float* y", items=1, group=1)), status=1
    )
    right = {(each["AT"], each["VALUE"]) for each in done.records if each["status"] == "ok"}
    assert right == {(2, "NAN"), (3, "NAN"), (3, "-INFINITY")}


@pytest.mark.parametrize(
    ("arguments", "case", "causes"),
    [
        ("const int* x, float* y", ON_X, ["x is declared as int*", "the case has float32"]),
        ("const float* x, char* y", ON_X, ["y is declared as char*", "the case has float64"]),
        (
            "ushort a, float* y",
            'return Case({"y": [1]}, {"y": 0}, operands={"a": -1})',
            ["a is declared as ushort", "int64 there, with the value -1"],
        ),
        ("float x, float* y", ON_X, ["found the scalar x, and the case has an array"]),
        ("float4 a, float* y", ON_X, ["found the name 'a'"]),
    ],
)
def test_a_type_that_disagrees_with_the_case_is_refused(own, arguments, case, causes):
    error = sweep(write_operation(own, case=case, steps=step(arguments)), status=2).stderr
    assert all(cause in error for cause in [*causes, "op.toml", "at line"])


@pytest.mark.parametrize(
    ("arguments", "status", "cause"),
    [
        (
            "long n, const float* x, float* y",
            "build_error",
            "n as int, and the design passes n as long",
        ),
        (
            "int n, int x = 1, float* y",
            "build_error",
            "x as float*, and the design passes 1 as int",
        ),
        (
            "int n, const half* x, float* y",
            "wrong",
            "x as float*, and the design passes x as half*",
        ),
        (
            "uint n = -1, const float* x, float* y",
            "build_error",
            "found -1, expected a value that uint",
        ),
    ],
)
def test_a_type_that_disagrees_with_the_kernel_is_named(own, arguments, status, cause):
    (record,) = sweep(write_operation(own, steps=step(arguments)), status=1).records
    assert record["status"] == status and cause in record["message"]


@pytest.mark.parametrize(
    ("array", "expected"),
    [("np.uint8([1, 2, 3, 4])", 1), ("np.uint8([0, 1, 0, 0]).view('<u4')", 256)],
)
def test_bytes_reach_a_kernel_by_their_values_unless_the_script_views_them(own, array, expected):
    kernel = "kernel void k(global const uint* x, global float* y) { *y = x[0]; }"
    case = f'return Case({{"y": [{expected}]}}, {{"y": 0}}, 1, operands={{"x": {array}}})'
    launch = step("const uint* x, real* y", items=1, group=1)
    assert sweep(write_operation(own, kernel, case, 'template = "k.cl"', launch)).statuses == ["ok"]


def test_an_operation_without_reals_has_a_rate_in_its_own_items(own, tmp_path):
    kernel = "kernel void k(global const uchar* x, global int* y) { atomic_inc(y + x[get_global_id(0)]); }"  # noqa: E501
    case = """
        x = given.indices("x", n, below=5)
        return Case({"y": np.bincount(x, minlength=5)}, items=n, unit="values")"""
    steps = f'{{ fill = "y" }}, {step("const uchar* x, int* y", group="G")}'
    write_operation(own, kernel, case, "knobs = { G = [2, 4] }", steps, "precisions = []")
    assert "M values/s" in sweep(own, "--size=n=24,48").stderr
    out = tmp_path / "out"
    for row in results(out):
        assert (row["precision"], row["gflops"], row["item_unit"]) == ("", "", "values")
        seconds = float(row["time_ms"]) / 1e3
        assert float(row["items_per_s"]) == pytest.approx(int(row["size_n"]) / seconds, rel=1e-5)
        assert row["bound"] == "memory" and row["rank"]
    assert "own has none" in sweep(own, "--precision=f64", status=2).stderr
    call("clsweep", "report", out)
    assert "M values/s" in (out / "report.html").read_text()
    call("clsweep", "run", out, "--size=n=8", "--samples=1")
    call("clsweep", "compare", out, out)
    call("clsweep", "export", out, "--best")
    call("clsweep", "bundle", out, "--out", tmp_path / "bundle.tar.gz")
    assert json.loads(call("clsweep", "sol", own, "--format=json").stdout)["bytes"] == 24 + 20


def test_a_script_gets_any_matrix_that_the_host_reads(own, tmp_path):
    kernel = """kernel void k(int rows, global const long* Ap, global const float* Ax,
                              global float* y) {
      const int i = get_global_id(0);
      if (i >= rows) return;
      y[i] = 0;
      for (long at = Ap[i]; at < Ap[i + 1]; ++at) y[i] += Ax[at];
    }"""
    case = """
        A = given.matrix()
        bound = given.rounding(A.shape[1]) * abs(A).sum(axis=1)
        return Case({"y": A.sum(axis=1)}, {"y": bound}, A.nnz, exact_up_to=99)"""
    launch = step("int rows, const long* Ap, const float* Ax, float* y", items="rows")
    write_operation(own, kernel, case, steps=launch)
    matrix = write_matrix(tmp_path / "a.mtx")
    (record,) = sweep(own, "--input", matrix, "--save", tmp_path / "saved").records
    assert (record["input"], record["rows"], record["status"]) == ("a.mtx", 37, "ok")
    sums = scipy.io.mmread(matrix).toarray().sum(axis=1)
    assert np.load(tmp_path / "saved/y.npy") == pytest.approx(sums, abs=1e-5)
    matrix.write_text("%%MatrixMarket matrix coordinate real general\n2 2 1\n3 1 1\n")
    done = sweep(own, "--input", matrix, "--input", write_matrix(tmp_path / "b.mtx"), status=2)
    assert "a.mtx:3" in done.stderr and done.statuses == ["ok"]
    assert [(r["rows"], r["nnz"]) for r in sweep(own, "--size=rows=9,nnz=20").records] == [(9, 20)]


def test_a_script_runs_again_only_when_something_that_it_depends_on_has_changed(own, tmp_path):
    (factor := tmp_path / "factor.txt").write_text("2")
    case = f"""
        import helper
        print("computing")
        x = given.values("x", n)
        return Case({{"y": float(open({str(factor)!r}).read()) * helper.ONE * x}}, {{"y": 0}})"""
    write_operation(own, case=case, top='depends = ["helper.py", "../factor.txt"]')
    (own / "helper.py").write_text("ONE = 1")

    def computes(*flags, out="out"):
        return (
            "computing" in call("clsweep", "generate", own, *flags, "--out", tmp_path / out).stderr
        )

    assert computes() and not computes() and not computes(out="other")
    (own / "k.cl").write_text(TWICE % "x[i] + x[i]")
    (stored := tmp_path / "out/cases/generated/f32/real/x.npy").write_bytes(b"damaged")
    assert not computes() and stored.stat().st_size > 100
    assert computes("--seed=2") and computes("--size=n=5") and not computes()
    for file, text in ((factor, "3"), (own / "helper.py", "ONE = 1.0")):
        file.write_text(text)
        assert computes() and not computes()
    assert sweep(own, status=1).statuses == ["wrong"]
    call("clsweep", "cache", "--clear")
    assert computes()


def test_a_named_design_serves_as_the_reference_and_the_rows_say_so(own):
    kernel = """kernel void k(int n, global const float* x, global float* y, global int* signs) {
      const int i = get_global_id(0);
      if (i > 0) y[i] = x[i] * (FORM == 0 ? 1.001f : FORM == 1 ? 1 : 1.0000001f);
      if (i > 0) signs[i] = x[i] > 0;
    }"""
    case = """
        given.values("x", n)
        return Case({"y": given.reference(n), "signs": given.reference(n)})"""
    launch = step("int n, const float* x, float* y, int* signs")
    top = 'reference = { variant = "plain", knobs = { FORM = 1 } }'
    write_operation(own, kernel, case, "knobs = { FORM = [0, 1, 2] }", launch, top)
    done = sweep(own, status=1)
    assert done.statuses == ["wrong", "ok", "ok"]
    assert {row["reference"] for row in results(own.parent / "out")} == {"plain-f32-form1"}
    assert "agrees with plain-f32-form1" in done.stderr and "RuntimeWarning" not in done.stderr
    assert done.stderr.count("leaves 1 of the 24 elements") == 2
    assert "3 results were already on record" in sweep(own, status=1).stderr

    for old, new, cause in (
        ("y[i] =", "y[i] +=", "sets no element of y"),
        ("signs[i] =", "sings[i] =", str(own / "k.cl:4: use of undeclared")),
    ):
        (own / "k.cl").write_text(kernel.replace(old, new))
        assert cause in sweep(own, status=2).stderr
    write_operation(own, kernel, case, "knobs = { FORM = [1] }", launch)
    assert "found no reference" in sweep(own, status=2).stderr


@pytest.mark.parametrize(
    ("kind", "body", "status", "said"),
    [
        ("float", "y[i] = i % 4 ? FLT_MAX : FORM ? 12345 : x[i];", 1, "y[0] is 12345"),
        ("float", "y[i] = x[i + n] * FORM;", 2, "gives only NaN in y"),
        ("int", "atomic_inc(y + i + 0 * FORM);", 2, "sets no element of y"),
    ],
)
def test_a_reference_that_would_let_anything_pass_does_not(own, kind, body, status, said):
    kernel = f"kernel void k(int n, global float* x, global {kind}* y) {{ int i = get_global_id(0); {body} }}"  # noqa: E501
    case = 'given.values("x", n)\nreturn Case({"y": given.reference(n)})'
    launch, top = step(f"int n, float* x, {kind}* y"), 'reference = { variant = "plain" }'
    write_operation(own, kernel, case, "knobs = { FORM = [0, 1] }", launch, top)
    assert said in sweep(own, status=status).stderr


def test_a_scripts_operand_may_be_matrix_market_and_its_scalar_any_name(own, tmp_path):
    (tmp_path / "x.mtx").write_text("%%MatrixMarket matrix array real general\n3 1\n1\n2\n3\n")
    case = ON_X.replace('{"y": 0}', '{"y": [0, 0, np.inf]}, operands={"range": n}')
    write_operation(own, case=case, steps=step("int range, const float* x, float* y"))
    done = sweep(own, "--size=n=3", f"--operand=x={tmp_path}/x.mtx", "--save", tmp_path)
    assert np.load(tmp_path / "y.npy").tolist() == [2, 4, 6]
    assert "1 elements of y have an infinite bound" in done.stderr


def test_a_relative_or_mapped_file_is_followed_by_the_cache(own, tmp_path):
    write_operation(
        own, case='return Case({"y": np.memmap("y.bin") + 0.0}, {"y": 0})', steps=step("float* y")
    )
    for folder, value in (("a", 1), ("b", 2), ("b", 3)):
        (tmp_path / folder).mkdir(exist_ok=True)
        (tmp_path / folder / "y.bin").write_bytes(bytes([value]))
        call("clsweep", "generate", own, "--out", tmp_path, cwd=tmp_path / folder)
        assert np.load(tmp_path / "cases/generated/f32/real/y.expected.npy") == [value]
