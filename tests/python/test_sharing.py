# SPDX-License-Identifier: BSD-3-Clause
"""How the variants of op.toml files share their keys, and what a bare name stands for."""

import json
import re
from pathlib import Path

import pytest

from clsweep.designs.point import Point
from clsweep.designs.render import Renderer
from clsweep.running.suite.file import read_suite
from clsweep.spec.operation import load_operation
from clsweep.spec.targets import FORMS
from clsweep.support.errors import RefusalError
from clsweep.support.resources import built_in_operations

STEP = 'steps = [{ kernel = "k", arguments = ["int n"], work_items = ["n"] }]'


def variants_of(folder, text, name="mine"):
    folder.mkdir(exist_ok=True)
    (folder / "op.toml").write_text(f'name = "{name}"\n{text}')
    return load_operation(str(folder)).variants


def test_the_manuals_example_means_what_it_says(tmp_path):
    manual = (Path(__file__).parents[2] / "docs/formats.md").read_text()
    example = re.search(r"### Sharing\s+```toml\n(.*?)```", manual, re.DOTALL)[1]
    narrow, wide, deep = variants_of(tmp_path, example, "gemm").values()
    (launch,) = narrow.launches
    assert [each.name for each in launch.arguments] == [*"mnkABC"]
    assert launch.work_items == ("m * ceil_div(n, VECT_WIDTH)",)
    assert launch.group_size == ("BLOCKDIM",)
    assert wide.launches[0].work_items == ("m * ceil_div(n, (4 * VECT_WIDTH))",)
    assert wide.knobs == narrow.knobs | {"VECT_WIDTH": (4, 8)}
    panels = load_operation("gemm").variants["panels"]
    assert deep.knobs == panels.knobs | {"DEPTH": (2048,)}
    assert deep.constraints == (*panels.constraints, "TILE_ROWS == 6")
    assert deep.template == "gemm/panels.cl.j2" and not deep.is_built_in


@pytest.mark.parametrize("name", built_in_operations())
def test_a_variant_like_a_built_in_one_gives_the_same_design(tmp_path, name):
    built_in = load_operation(name)
    text = "".join(f'variants.{each}.like = "{name}/{each}"\n' for each in built_in.variants)
    variants_of(tmp_path, text, name)
    own = load_operation(str(tmp_path))
    renderers = {Renderer(each): each for each in (built_in, own)}
    for variant in (each for each in built_in.variants.values() if not each.specialize):
        knobs = {knob: values[-1] for knob, values in variant.knobs.items()}
        designs = []
        for renderer, operation in renderers.items():
            point = Point(operation.variants[variant.name], "f32", "cpu", knobs)
            designs.append((renderer.kernel(point), json.loads(renderer.description(point))))
        assert designs[0] == designs[1]


def test_the_nearest_let_wins(tmp_path):
    text = """
        let = { output = "y", output_size = "n" }
        variants.a.steps = [
          "$add_spares", { like = "$add_spares", let.output_size = "${output}_n" },
        ]
        variants.b = { like = "a", let.output_size = 3 }
        variants.c = { like = "b", with.steps = [{ like = "$add_spares", group_size = [8] }] }
    """
    sizes = {
        name: [(*each.work_items, *each.group_size) for each in variant.launches]
        for name, variant in variants_of(tmp_path, text).items()
    }
    assert sizes["a"] == [("longs * n", "64"), ("longs * y_n", "64")]
    assert sizes["b"] == [("longs * 3", "64"), ("longs * y_n", "64")]
    assert sizes["c"] == [*sizes["b"], ("longs * 3", "8")]


def test_a_space_takes_what_it_does_not_state_from_the_space_it_is_like(tmp_path):
    text = f"""[variants.a]
        knobs = {{ A = [1, 2, 3], B = [1, 2, 3] }}
        spaces.quick = {{ A = [1], B = [2], where = ["A < B"] }}
        spaces.default = {{ like = "quick", B = [3] }}
        spaces.loose = {{ like = "default", where = [] }}
        {STEP}
    """
    spaces = variants_of(tmp_path, text)["a"].spaces
    assert spaces["default"].knobs == spaces["loose"].knobs == spaces["quick"].knobs | {"B": (3,)}
    assert (spaces["default"].where, spaces["loose"].where) == (("A < B",), ())


def test_a_file_without_let_keeps_its_dollars_and_knobs(tmp_path):
    text = f"""[variants.a]
        build_options = "-DPRICE=$x"
        knobs = {{ let = [1, 2], like = [1, 2] }}
        spaces.quick = {{ like = [2] }}
        {STEP}
    """
    variant = variants_of(tmp_path, text)["a"]
    assert variant.build_options == "-DPRICE=$x"
    assert [variant.spaces["quick"].knobs[name] for name in ("let", "like")] == [(1, 2), (2,)]


def test_what_describes_a_kernels_text_stays_with_that_text(tmp_path):
    text = f"""
        variants.a = {{ unaligned_inputs = true, forms = ["ptx"], {STEP} }}
        variants.b = {{ like = "a" }}
        variants.c = {{ like = "a", template = "c.cl.j2" }}
    """
    found = [(each.unaligned_inputs, each.forms) for each in variants_of(tmp_path, text).values()]
    assert found == [(True, ("ptx",)), (True, ("ptx",)), (False, FORMS)]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('like = "gem/panels"', "did you mean gemm?"),
        ('like = "gemm/panel"', "did you mean panels?"),
        ('like = "$plian"', "did you mean plain?"),
        ('like = "a"', "earlier variant"),
        ('local_bytes = "2 * $sise"', "did you mean size?"),
        ('local_bytes = "$loop"', "found $loop within its own value"),
        ('local_bytes = "2 * $csr"', "expected a text or a number"),
        ("with.knob = { A = [1] }", "did you mean knobs?"),
        ('spaces.quick = { like = "default" }', "earlier space"),
        ('forms = ["pxt"]', "ptx"),
    ],
)
def test_a_mistake_is_named_with_its_line(tmp_path, line, cause):
    text = f'let = {{ size = 4, loop = "1 + $loop" }}\n[variants.a]\n{line}\n{STEP}'
    with pytest.raises(RefusalError, match=f"{re.escape(cause)}.*at line 4"):
        variants_of(tmp_path, text)


def test_a_launch_in_two_dimensions_must_state_its_group(tmp_path):
    with pytest.raises(RefusalError, match="group_size: found nothing"):
        variants_of(tmp_path, "[variants.a]\n" + STEP.replace('["n"]', '["n", "n"]'))


def test_a_users_folder_wins_over_a_built_in_name_but_not_in_another_folders_suite(
    tmp_path, monkeypatch
):
    variants_of(tmp_path / "spmv", f"[variants.a]\n{STEP}")
    monkeypatch.chdir(tmp_path)
    assert load_operation("spmv").name == "mine"
    names = {load_operation(study.operation).name for study in read_suite("smoke").studies}
    assert names == set(built_in_operations())
