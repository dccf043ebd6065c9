# SPDX-License-Identifier: BSD-3-Clause
"""What every drafted operation shares: its templates, its folder and its names."""

import json
import re
from collections.abc import Iterable, Mapping
from pathlib import Path

import jinja2

from clsweep.cases.step_names import OF_THE_HOST
from clsweep.drafting.parameters import Element
from clsweep.spec.knobs import is_knob_name
from clsweep.support.resources import STARTER


def rendered(template: str, names: Mapping[str, object]) -> dict[str, str]:
    """Gives op.toml and case.py from the templates whose names start with `template`."""
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(STARTER),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters["quoted"] = lambda value: json.dumps(value, ensure_ascii=False)
    files = ("op.toml", "case.py")
    return {file: environment.get_template(f"{template}.{file}.j2").render(names) for file in files}


def name_of_operation(folder: Path) -> str:
    return re.sub(r"[^\w.-]", "_", folder.resolve().name, flags=re.ASCII)


def name_in_expressions(parameter: str) -> str:
    """A parameter may have a name that means something else in an expression."""
    is_free = is_knob_name(parameter) and parameter not in OF_THE_HOST
    return parameter if is_free else f"{parameter}_"


def unused_name(name: str, taken: Iterable[str]) -> str:
    names = set(taken)
    while name in names:
        name += "_"
    return name


def precisions_of(elements: Iterable[Element]) -> list[str]:
    sizes = {each.dtype.itemsize for each in elements if each.dtype.kind == "f"}
    return ["f32"] if sizes & {2, 4} else ["f64"] if sizes else []
