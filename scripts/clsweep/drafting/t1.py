# SPDX-License-Identifier: BSD-3-Clause
"""A draft from the T1 format, in which Kernel Tuner and KTT describe a tuning problem."""

import dataclasses
import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal

import msgspec

from clsweep.drafting.draft import Array, Draft, bytes_of_struct, signature_of, times
from clsweep.drafting.parameters import Parameter
from clsweep.drafting.python_text import Lists, expression_from, values_from
from clsweep.spec.expressions import evaluate
from clsweep.support.errors import RefusalError, prefixed
from clsweep.support.files import read_text


class _Knob(msgspec.Struct, rename="pascal"):
    name: str
    values: str
    default: Any = None


class _Condition(msgspec.Struct, rename="pascal"):
    expression: str


class _Space(msgspec.Struct, rename="pascal"):
    tuning_parameters: list[_Knob]
    conditions: list[_Condition] = []


class _Argument(msgspec.Struct, rename="pascal"):
    memory_type: Literal["Scalar", "Vector", "Local"]
    size: int | str = 1
    fill_type: Literal["Constant", "Random", "BinaryRaw"] = "Constant"
    fill_value: int | float = 0
    data_source: str = ""
    access_type: str = "ReadWrite"


class _Kernel(msgspec.Struct, rename="pascal"):
    language: str
    kernel_name: str
    kernel_file: str
    global_size: dict[str, str]
    local_size: dict[str, str]
    global_size_type: str = "OpenCL"
    compiler_options: list[str] = []
    arguments: list[_Argument] = []
    # Kernel Tuner launches by these four, and not by GlobalSize.
    problem_size: list[int] | int = []
    grid_div_x: list[str] = []
    grid_div_y: list[str] = []
    grid_div_z: list[str] = []


class _Problem(msgspec.Struct, rename="pascal"):
    configuration_space: _Space
    kernel_specification: _Kernel


def draft_from_t1(file: Path, extensions: Sequence[str]) -> Draft:
    with prefixed(f"{file}: "):
        try:
            problem = msgspec.json.decode(read_text(file), type=_Problem)
        except (msgspec.DecodeError, RecursionError) as error:
            raise RefusalError(f"expected a tuning problem in the T1 format: {error}") from error
        return _draft_of(
            problem.configuration_space, problem.kernel_specification, file, extensions
        )


def _draft_of(space: _Space, kernel: _Kernel, file: Path, extensions: Sequence[str]) -> Draft:
    if kernel.language != "OpenCL":
        raise RefusalError(f"found a kernel in {kernel.language}, expected OpenCL")
    knobs = {}
    for knob in space.tuning_parameters:
        with prefixed(f"the values of {knob.name}: "):
            if not (values := values_from(knob.values)):
                raise RefusalError("found none, expected at least one")
        knobs[knob.name] = values
    defaults = {k.name: k.default for k in space.tuning_parameters if k.default in knobs[k.name]}
    # Kernel Tuner looks in these places too.
    places = (folder / kernel.kernel_file for folder in (file.parent, file.parent / "..", Path()))
    source = next(filter(Path.is_file, places), file.parent / kernel.kernel_file)
    options = " ".join(kernel.compiler_options)
    first = {name: values[0] for name, values in knobs.items()} | defaults
    signature = signature_of([source], kernel.kernel_name, options, extensions, first)
    if len(kernel.arguments) != len(signature.parameters):
        expected = f"expected the {len(signature.parameters)} that {signature.kernel} takes"
        raise RefusalError(f"found {len(kernel.arguments)} arguments, {expected}")

    extents = [kernel.problem_size] if isinstance(kernel.problem_size, int) else kernel.problem_size
    lists = {**knobs, "ProblemSize": extents}
    draft = Draft(signature, [source], options, reference=defaults, is_guessed=False)
    draft.knobs = knobs | {name: [value] for name, value in signature.missing.items()}
    draft.constraints = [expression_from(each.expression, lists) for each in space.conditions]
    _add_launch(draft, kernel, extents, lists)
    for parameter, argument in zip(signature.parameters, kernel.arguments, strict=True):
        with prefixed(f"the argument {parameter.name}: "):
            _add_argument(draft, parameter, argument, lists, file.parent)
    parameters = [
        dataclasses.replace(each, is_constant=not draft.arrays[each.name].is_output)
        if each.name in draft.arrays
        else each
        for each in signature.parameters
    ]
    draft.signature = dataclasses.replace(signature, parameters=parameters)
    return draft


def _add_launch(draft: Draft, kernel: _Kernel, extents: list[int], lists: Lists) -> None:
    divisors = (kernel.grid_div_x, kernel.grid_div_y, kernel.grid_div_z)
    for at, axis in enumerate("XYZ"):
        group = expression_from(kernel.local_size.get(axis, "1"), lists)
        factor = group if group.isidentifier() or group.isdigit() else f"({group})"
        if extents:
            each_group = " * ".join(f"({expression_from(t, lists)})" for t in divisors[at]) or group
            items = f"ceil_div({extents[at]}, {each_group}) * {factor}" if extents[at:] else group
        else:
            items = expression_from(kernel.global_size.get(axis, "1"), lists)
            items = items if kernel.global_size_type == "OpenCL" else f"({items}) * {factor}"
        draft.group_size.append(group)
        draft.work_items.append(items)
    groups, work_items = draft.group_size, draft.work_items
    while groups[1:] and groups[-1] == "1" and work_items[-1] in ("1", "(1) * 1"):
        del groups[-1], work_items[-1]


def _add_argument(
    draft: Draft, parameter: Parameter, argument: _Argument, lists: Lists, folder: Path
) -> None:
    kind = {"Scalar": "value", "Vector": "buffer", "Local": "local"}[argument.memory_type]
    element = parameter.element
    if kind != parameter.kind:
        raise RefusalError(
            f"found a {argument.memory_type}, and the kernel takes {parameter.declaration()}"
        )
    if not math.isfinite(number := argument.fill_value):
        raise RefusalError(f"found the value {number}, expected a finite one")
    number = int(number) if element.dtype.kind != "f" and number % 1 == 0 else number
    size = expression_from(str(argument.size), lists)
    if kind == "local":
        draft.local_counts[parameter.name] = " * ".join([f"({size})", *bytes_of_struct(element)])
    elif kind == "value" and not element.is_struct:
        draft.pass_by_value(parameter, number)
    elif kind == "buffer":
        count = evaluate(size, {})
        dtype = f"{element.name.upper()}_TYPE" if element.is_struct else f'"{element.dtype}"'
        data = (folder / argument.data_source).resolve()
        content = {
            "Random": "",
            "Constant": f"np.full({count * element.lanes}, {number}, {dtype})",
            "BinaryRaw": f"np.fromfile({str(data)!r}, {dtype})",
        }[argument.fill_type]
        is_output = argument.access_type != "ReadOnly" and not parameter.is_constant
        length = [str(count), *times(element.lanes)]
        draft.arrays[parameter.name] = Array(length, element, is_output, content)
