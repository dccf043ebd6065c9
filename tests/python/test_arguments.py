# SPDX-License-Identifier: BSD-3-Clause
"""The arguments and launches of real kernels: images, structs, offsets and options."""

import json

import numpy as np
import pyopencl.array
import pytest
from pyopencl import cltypes

import clsweep
from clsweep.designs.macros import with_values
from own_kernels import TWICE, step, sweep, write_operation
from sweeping import call


@pytest.fixture
def own(tmp_path):
    return tmp_path / "my op"


def exported(own):
    call("clsweep", "export", own.parent / "out", "--best")
    return own.parent / "out/best"


def with_keys(launch, keys):
    return f"{launch[:-2]}, {keys} }}"


SHIFT = """
kernel void k(read_only image2d_t x, sampler_t s, write_only image2d_t y) {
  const int2 at = (int2)(get_global_id(0) % 8, get_global_id(0) / 8);
  if (FAULT != 1 || at.x != 3) write_imagef(y, at, read_imagef(x, s, at + (int2)(1 + FAULT / 2, 0)));
}"""  # noqa: E501
SHIFTED = """
    x = given.indices("x", n // 8, 8, 4, below=256)
    return Case({"y": np.concatenate([x[:, 1:], x[:, -1:]], axis=1)})"""
IMAGES = "\n".join(
    f'images.{name} = {{ format = "RGBA UNORM_INT8", size = [8, "n / 8"] }}' for name in "xy"
)
ON_IMAGES = "image2d_t x, sampler_t s = CLK_ADDRESS_CLAMP_TO_EDGE, write_only image2d_t y"


def test_images_are_poisoned_verified_and_exported(own):
    keys = f"knobs = {{ FAULT = [0, 1, 2] }}\n{IMAGES}"
    top = 'lengths = { x = "4 * n", y = "4 * n" }'
    write_operation(own, SHIFT, SHIFTED, keys, step(ON_IMAGES), top)
    done = sweep(own, status=1)
    assert done.statuses == ["ok", "wrong", "wrong"]
    assert "12 of 96 elements" in done.records[1]["message"]

    launch = json.loads((exported(own) / "launch.json").read_text())
    image = {"kind": "image2d_t", "format": "RGBA UNORM_INT8", "size": [8, 3]}
    assert launch["buffers"]["y"]["image"] == image
    x = np.arange(160, dtype=np.uint8).reshape(5, 8, 4)
    fixed = clsweep.Kernel(exported(own), n=40, x=x.ravel()[::-1])
    fixed()
    fixed.update(x=x)
    for y in (clsweep.Kernel(exported(own), n=40)(x=x), fixed()):
        assert (y.reshape(x.shape) == np.concatenate([x[:, 1:], x[:, -1:]], axis=1)).all()


@pytest.mark.parametrize(
    ("kind", "size", "at"),
    [
        ("image1d_t", [24], "i"),
        ("image1d_buffer_t", [24], "i"),
        ("image1d_array_t", [6, 4], "(int2)(i % 6, i / 6)"),
        ("image2d_array_t", [2, 3, 4], "(int4)(i % 2, i / 2 % 3, i / 6, 0)"),
        ("image3d_t", [2, 3, 4], "(int4)(i % 2, i / 2 % 3, i / 6, 0)"),
    ],
)
def test_every_kind_of_image(own, kind, size, at):
    kernel = f"""kernel void k(read_only {kind} x, global float4* y) {{
      const int i = get_global_id(0);
      y[i] = 2 * read_imagef(x, {at});
    }}"""
    case = 'return Case({"y": 2 * given.values("x", n, 4)}, {"y": 0})'
    keys = f'images.x = {{ format = "RGBA FLOAT", size = {size} }}'
    write_operation(own, kernel, case, keys, step(f"{kind} x, float4* y"))
    assert sweep(own).statuses == ["ok"]


@pytest.mark.parametrize(
    ("old", "new", "status", "said"),
    [
        ("RGBA", "RGBB", 2, "found the channels 'RGBB'"),
        ('8, "n / 8"', "24", 2, "expected 2 for an image2d_t"),
        ('8, "n / 8"', "8, 2", 1, "expected 64 of u8 for an image of 8 x 2"),
        ("images.x", "images.z", 2, "expected the likes of images.x"),
        ("CLAMP_TO_EDGE", "EDGE", 2, "found the setting 'CLK_ADDRESS_EDGE'"),
        ('"image2d_t x"', '"const uchar* x"', 2, "and it is an image"),
        ("sampler_t s = CLK_ADDRESS_CLAMP_TO_EDGE", "int n", 1, "takes s as sampler_t"),
    ],
)
def test_a_mistake_about_an_image_is_named(own, old, new, status, said):
    write_operation(own, SHIFT, SHIFTED, f"knobs = {{ FAULT = [0] }}\n{IMAGES}", step(ON_IMAGES))
    (own / "op.toml").write_text((own / "op.toml").read_text().replace(old, new))
    assert said in sweep(own, status=status).stderr


STRUCTS = """
typedef struct { float slope; short steps; double base; } Line;
typedef struct { char tag; float x[2]; long id; double y; } Point;
kernel void k(Line line, float3 shift, global Point* points) {
  Point p = points[get_global_id(0)];
  p.y = line.slope * p.x[1] + line.base + shift.z + FAULT % 2 * 1e-4;
  p.id += line.steps + FAULT / 2;
  points[get_global_id(0)] = p;
}"""
LINE = np.dtype([("slope", "f4"), ("steps", "i2"), ("base", "f8")], align=True)
POINT = np.dtype([("tag", "i1"), ("x", "f4", 2), ("id", "i8"), ("y", "f8")], align=True)
MOVED = f"""
    line = given.structs("line", np.dtype({LINE}))
    points = given.structs("points", np.dtype({POINT}), n)
    given.operands["points"]["id"] = points["id"] = 2**60
    points["y"] = line["slope"] * points["x"][:, 1] + line["base"] + 3
    points["id"] += line["steps"]
    return Case({{"points": OUTPUT}}, BOUNDS, operands={{"shift": [1.0, 2, 3]}})"""


@pytest.mark.parametrize(
    ("output", "bounds"),
    [("points", '{"points": 1e-6}'), ("given.reference(n, dtype=points.dtype)", "{}")],
)
def test_structs_and_vectors_by_value_and_arrays_of_structs(own, output, bounds):
    case = MOVED.replace("OUTPUT", output).replace("BOUNDS", bounds)
    launch = step("struct Line line, float3 shift, Point* points")
    keys, top = "knobs = { FAULT = [0, 1, 2] }", 'reference = { variant = "plain" }'
    done = sweep(write_operation(own, STRUCTS, case, keys, launch, top), status=1)
    assert done.statuses == ["ok", "wrong", "wrong"] and "warning" not in done.stderr
    assert "points[0], at its byte 24, is" in done.records[1]["message"]

    points, line = np.ones(24, POINT), np.array((2, 5, 0.25), LINE)
    clsweep.Kernel(exported(own), line=line, shift=(0, 0, 7))(points=points)
    assert set(points["y"]) == {9.25} and set(points["id"]) == {6}
    kernel = clsweep.Kernel(exported(own), line=line, shift=cltypes.make_float3(0, 0, 1))
    kernel(points=points)
    assert set(points["y"]) == {3.25}
    on_device = pyopencl.array.to_device(kernel.queue, np.ones(24, POINT))
    kernel(points=on_device)
    assert set(on_device.get()["id"]) == {6}
    swapped = np.dtype([("tag", "i1"), ("x", "f4", 2), ("y", "f8"), ("id", "i8")], align=True)
    assert swapped.itemsize == POINT.itemsize
    for wrong, cause in [
        ({"points": np.ones(24, swapped)}, "y at 16: float64.* expected .*id at 16: int64"),
        ({"points": np.ones((24, 8), "f4")}, "found float32 in points, expected .*tag at 0"),
        ({"line": np.zeros(1, "f8, f8")}, "f0 at 0: float64.* expected .*slope at 0: float32"),
        ({"line": (2, 5, 0.25)}, "found tuple in line, expected an array of"),
        ({"line": np.zeros(2, LINE)}, "found 2 structs in line, expected one"),
        ({"line": pyopencl.array.zeros(kernel.queue, 16, "u1")}, "found line on the device"),
        ({"line": 1}, "found int in line"),
        ({"shift": cltypes.make_int3(0, 0, 1)}, "int32.* in shift, expected float32"),
    ]:
        with pytest.raises(clsweep.RefusalError, match=cause):
            kernel(**{"points": points} | wrong)

    (own / "case.py").write_text((own / "case.py").read_text().replace("1.0, 2, 3", "1.0, 2"))
    assert "declared as float3, and the case has 2 numbers" in sweep(own, status=2).stderr


def test_an_array_of_pyopencls_vectors_is_taken_as_their_lanes(own):
    kernel = """kernel void k(global const float4* x, global float4* y) {
      y[get_global_id(0)] = 2 * x[get_global_id(0)];
    }"""
    case = 'return Case({"y": 2 * given.values("x", n, 4)}, {"y": 0})'
    sweep(write_operation(own, kernel, case, steps=step("const float4* x, float4* y")))
    x, y = np.arange(96, dtype="f4") / 8, np.zeros(24, cltypes.float4)
    clsweep.Kernel(exported(own))(x=x.view(cltypes.float4), y=y)
    assert (y.view("f4") == 2 * x).all()


def test_the_drivers_group_the_kernels_own_an_offset_and_a_null_pointer(own):
    kernel = """#if REQUIRED
    __attribute__((reqd_work_group_size(REQUIRED, 1, 1)))
    #endif
    kernel void k(global float* absent, global const float* x, global float* y) {
      const int i = get_global_id(0) - 5;
      if (i < 23) y[i] = absent ? 0 : 2 * x[i];
    }"""
    launch = step("float* absent = NULL, const float* x, float* y", group="0")
    keys = "knobs = { REQUIRED = [0, 4], COMP_U = [1, 2] }"
    write_operation(own, kernel, keys=keys, steps=with_keys(launch, "offset = [5], cut = true"))
    done = sweep(own, "--size=n=23")
    assert done.statuses == ["ok"] * 4
    launches = {json.dumps(list(r["launch"]["steps"][0].values())[2:]) for r in done.records}
    assert launches == {"[[23], null, [5]]", "[[24], [4], [5]]"}
    assert "from `5`" in (exported(own) / "README.md").read_text()


def test_each_step_has_defines_of_its_own(own):
    first = with_keys(step("int n, const float* x, float* half_way"), 'defines = { F = "A" }')
    second = with_keys(step("int n, const float* half_way, float* y"), 'defines = { F = "0.5" }')
    keys = 'knobs = { A = [4, 5] }\nscratch = [{ name = "half_way", type = "float", count = "n" }]'
    write_operation(own, TWICE % "F * x[i]", keys=keys, steps=f"{first}, {second}")
    assert sweep(own, status=1).statuses == ["ok", "wrong"]
    assert (clsweep.Kernel(exported(own))(x=np.ones(24, "f4")) == 2).all()
    assert "built together" in sweep(own, "--target=intel-fpga", status=2).stderr
    (own / "k.cl").write_text("#define F 2\n" + TWICE % "F * x[i]")
    assert "the source defines it too" in sweep(own, status=2).stderr


def test_a_build_option_is_a_knob(own):
    kernel = "#ifdef __FAST_RELAXED_MATH__\n#define F 3\n#endif\n#ifndef F\n#define F G\n#endif\n"
    keys = """knobs = { FAST = [false, true] }
build_options = ["-DG=2", "'-cl-fast-relaxed-math' if FAST else ''"]"""
    done = sweep(write_operation(own, kernel + TWICE % "F * x[i]", keys=keys), status=1)
    assert done.statuses == ["ok", "wrong"] and "identical" not in done.stderr


def test_a_knob_replaces_the_sources_own_definition(own):
    kernel = "/* #define F 9 */\n#define F (1 + \\\n 1) /* Two\n lines. */\n#undef F\n#define F 2\n"
    write_operation(own, kernel + "#define FG 0\n" + TWICE % "F * x[i] + FG")
    done = sweep(own, "--knob=F=2,3", status=1)
    assert [(each["F"], each["status"]) for each in done.records] == [(2, "ok"), (3, "wrong")]
    text = (own.parent / "out/designs/plain-f32-f3/kernel.cl").read_text()
    assert text.startswith("/* #define F 9 */\n#define F 3\n\n\n\n#define F 3\n#define FG 0\n")
    assert sweep(own, "--knob=F=2.0f").statuses == ["ok"]
    assert "did you mean FG?" in sweep(own, "--knob=FGG=1", status=2).stderr


HALVES = """#pragma OPENCL EXTENSION cl_khr_fp16 : enable
kernel void k(int n, half scale, global const half* x, global half* y) {
  const int i = get_global_id(0);
  y[i] = x[i] * scale * (half)FACTOR;
}"""


def on_halves(own, output, bounds="{}"):
    case = f'x = given.values("x", n)\nreturn Case({{"y": {output}}}, {bounds}, operands={{"scale": 3}})'  # noqa: E501
    keys = 'requires = ["cl_khr_fp16"]\nknobs = { FACTOR = [1.0, 1.01] }'
    launch, top = step("int n, half scale, const half* x, half* y"), 'reference.variant = "plain"'
    return write_operation(own, HALVES, case, keys, launch, top)


def test_half_precision_needs_its_extension(own, request):
    on_halves(own, "3 * x", '{"y": given.rounding(1, "half") * abs(3 * x)}')
    records = sweep(own).records
    assert {each["message"] for each in records} == {"the device lacks the extension cl_khr_fp16"}
    assert {each["status"] for each in records} == {"unsupported"}
    request.getfixturevalue("intel_cpu_runtime")
    assert sweep(own, status=1).statuses == ["ok", "wrong"]


def test_a_reference_runs_on_the_device_that_is_elsewhere(own, tmp_path, request):
    call("clsweep", "generate", on_halves(own, "given.reference(n)"), "--out", tmp_path / "out")
    call("clsweep", "bundle", tmp_path / "out", "--out", tmp_path / "b.tar.gz")
    call("tar", "xf", "b.tar.gz", cwd=tmp_path)
    assert "lacks the extension" in call(tmp_path / "b/run.sh", status=2).stderr
    request.getfixturevalue("intel_cpu_runtime")
    done = call(tmp_path / "b/run.sh", "--samples=1", "--format=json", status=1)
    assert [json.loads(line)["status"] for line in done.stdout.splitlines()] == ["ok", "wrong"]


def test_a_board_takes_the_answers_of_a_processor(own, tmp_path, emulator):
    case = 'given.values("x", n)\nreturn Case({"y": given.reference(n)})'
    keys, top = "knobs = { F = [2, 3] }", 'reference.variant = "plain"'
    write_operation(own, TWICE % "F * x[i]", case, keys, top=top)
    assert sweep(own, "--target=intel-fpga", status=1).statuses == ["ok", "wrong"]
    assert len(list(tmp_path.glob("out/cases/*/f32/answers/*"))) == 1


def test_an_export_says_where_its_winners_are_right_and_tabulates_them(own, tmp_path):
    kernel = TWICE % "i < REACH ? 2 * x[i] : 0"
    write_operation(own, kernel, keys="""knobs = { REACH = [8, 16], NOTE = ['"a" ??'] }""")
    for reach, n in ((8, 8), (16, 16)):
        sweep(own, f"--knob=REACH={reach}", f"--size=n={n}")
    said = call("clsweep", "export", tmp_path / "out", "--best").stderr
    assert "warning: it fails on generated n=16" in said
    assert "it is right on generated n=8, generated n=16" in said
    best = tmp_path / "out/best"
    small, large = json.loads((best / "winners.json").read_text())["winners"]
    assert (small["right_on"], len(large["right_on"])) == (["generated n=8"], 2)
    assert "| `generated n=16` | wrong: " in (best / small["folder"] / "README.md").read_text()

    (best / "use.c").write_text("""#include <stdio.h>
    #include "winners.h"
    int main(void) {
      const own_winner* best = own_winner_for(own_winners[0].device, NULL, "f32", 16);
      printf("%lld %zu %s", best->knob_REACH, best->local_size[0], best->knob_NOTE);
      return own_winner_for(NULL, NULL, NULL, 12) || own_winner_for("other", NULL, NULL, 16);
    }""")
    for language in ("c", "c++"):
        call("gcc", "-x", language, "-Wall", "-Wextra", "-pedantic", "-Werror", "use.c", cwd=best)
        assert call(best / "a.out").stdout == '16 4 "a" ??'


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("/* tile */ #define T 8", "/* tile */ #define T 32"),
        (
            "#if A\n#define T 8\n#else\n#define T 4\n#endif",
            "#if A\n#define T 32\n#else\n#define T 32\n#endif",
        ),
        ("#if T > 16\n#undef T\n#define T 16\n#endif", None),
        ("#ifndef T\n#if A\n#endif\n#define T 8\n#endif", None),
    ],
)
def test_a_knob_replaces_a_definition_but_no_default_or_limit(source, expected):
    assert with_values(source, {"T": 32}) == (expected or source)
