# SPDX-License-Identifier: BSD-3-Clause
"""A first op.toml and case.py for a plain kernel."""

import json
import keyword
import os
import re
from collections.abc import Sequence
from pathlib import Path

import jinja2

from clsweep.designs.signature import Parameter, Signature, signature_in
from clsweep.designs.sources import Sources
from clsweep.spec.expressions import variables_in
from clsweep.spec.knobs import KnobValue
from clsweep.support.errors import RefusalError, prefixed
from clsweep.support.resources import STARTER

_EXTENTS = {1: 1 << 20, 2: 512, 3: 64}  # The keys are the launch's number of dimensions.
_SIDES = {1: [16, 64, 256], 2: [4, 16], 3: [2, 4]}
_REALS = ("half", "float", "double")


def draft(name: str, folder: Path, files: Sequence[Path], kernel: str | None) -> dict[str, str]:
    """Returns the text of each drafted file by its name. The sources stay where they are."""
    source = Sources(files[0].parent).joined(*files)
    with prefixed(f"{files[-1]}: "):
        signature = signature_in(source, kernel)
    buffers = [each for each in signature.parameters if each.kind == "buffer"]
    outputs = [each for each in buffers if not each.is_constant]
    if not outputs:
        raise RefusalError(f"{files[-1]}: found no buffer that {signature.kernel} may write to")

    scalars = [each for each in signature.parameters if each.kind == "scalar"]
    counts = [each.name for each in scalars if _is_size(each)]
    extents = [*counts, *(f"n{axis}" for axis in "xyz")][: signature.dimensions]
    group_size, knobs = _launch_of(signature)
    paths = [os.path.relpath(file.resolve(), folder.resolve()) for file in files]
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(STARTER),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters["quoted"] = lambda value: json.dumps(value, ensure_ascii=False)
    names = {
        "name": name,
        "signature": signature,
        "source": paths if paths[1:] else paths[0],
        "precisions": _precisions_of(signature.parameters),
        "knobs": knobs,
        "arguments": {_argument(each, group_size): each.written for each in signature.parameters},
        "extents": extents,
        "group_size": group_size,
        "sizes": {
            size: f"{size}_" if keyword.iskeyword(size) or size in ("given", "count") else size
            for size in [*extents, *counts]
        },
        "extent": _EXTENTS[signature.dimensions],
        "buffers": buffers,
        "outputs": outputs,
        "numbers": {e.name: 1.0 if e.type in _REALS else 0 for e in scalars if not _is_size(e)},
        "reals": _REALS,
    }
    return {
        file: environment.get_template(f"draft.{file}.j2").render(names)
        for file in ("op.toml", "case.py")
    }


def _is_size(scalar: Parameter) -> bool:
    return scalar.type not in (*_REALS, "char", "uchar") and "offset" not in scalar.name.lower()


def _launch_of(signature: Signature) -> tuple[list[str], dict[str, list[KnobValue]]]:
    """Returns the work-group's size, and the knobs."""
    knobs: dict[str, list[KnobValue]] = {name: [1] for name in signature.missing}
    knobs |= {name: [value] for name, value in signature.defaults.items()}
    axes = "xyz"[: signature.dimensions]
    # Kernels that were written for Kernel Tuner know their group by these names.
    usual = [f"block_size_{axis}" for axis in axes]
    own = ["BLOCKDIM"] if axes == "x" else [f"BLOCKDIM_{axis.upper()}" for axis in axes]
    group_size = signature.group_size or (usual if usual[0] in knobs else own)
    for name in sorted({name for text in group_size for name in variables_in(text)}):
        if name not in signature.defaults:
            knobs[name] = list(_SIDES[signature.dimensions])
    return [re.sub(r"^(\d+)[uU]$", r"\1", text) for text in group_size], knobs


def _argument(parameter: Parameter, group_size: list[str]) -> str:
    if parameter.kind == "scalar":
        return f"{parameter.type} {parameter.name}"
    pointer = f"{parameter.type}{parameter.lanes if parameter.lanes > 1 else ''}* {parameter.name}"
    if parameter.kind == "local":
        return f"local {pointer} = {' * '.join(group_size)}"
    return f"const {pointer}" if parameter.is_constant else pointer


def _precisions_of(parameters: list[Parameter]) -> list[str]:
    types = {each.type for each in parameters}
    return ["f32"] if types & {"half", "float"} else ["f64"] if "double" in types else []
