# SPDX-License-Identifier: BSD-3-Clause
"""Checks the names in an operation's steps, and its lengths, against a case.

The host would report a wrong name too, but once for each design and without a line.
"""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from clsweep.spec.expressions import check_names, evaluate
from clsweep.spec.operation import Operation
from clsweep.spec.steps import Launch, Repeat, Step
from clsweep.support.errors import unknown
from clsweep.support.toml_table import Table

OF_THE_HOST = ("compute_units", "group_count", "part", "clsweep_overwrite")


def check_step_names(operation: Operation, case: dict[str, Any]) -> None:
    """`case` is the content of a case.json."""
    scalars = case.get("scalars", [])
    arrays = [name for name in [*case["operands"], *case["outputs"]] if name not in scalars]
    for variant in (each for each in operation.variants.values() if not each.layouts):
        buffers = [*arrays, *(buffer.name for buffer in variant.scratch)]
        numbers = [*case["dimensions"], *scalars, *variant.knobs, *variant.names_of_precision]
        numbers += OF_THE_HOST
        check_names(variant.origin, "scratch", (each.count for each in variant.scratch), numbers)
        _check(variant.steps, buffers, numbers)
        for name, image in variant.images.items():
            check_names(variant.origin.table("images"), name, image.size, numbers)


def check_lengths(operation: Operation, case: dict[str, Any], folder: Path) -> None:
    """The library trusts the lengths that op.toml states, so each case must confirm them."""
    if (table := operation.lengths) is None:
        return
    for name, length in operation.length_of.items():
        _check_buffers(table, name, [name], [*case["operands"], *case["outputs"]])
        check_names(table, name, [length], case["dimensions"])
        stem = name if name in case["operands"] else f"{name}.expected"
        count = np.load(folder / "real" / f"{stem}.npy", mmap_mode="r").size
        if (stated := evaluate(length, case["dimensions"])) != count:
            raise table.refusal(
                name, f"found {length} = {stated}, and the case has {count} elements"
            )


def _check(steps: Iterable[Step], buffers: list[str], numbers: list[str]) -> None:
    for step in steps:
        if isinstance(step, Launch):
            for argument in step.arguments:
                if argument.is_buffer:
                    _check_buffers(step.origin, "arguments", [argument.source], buffers)
                elif argument.source in buffers and argument.source not in numbers:
                    problem = f"found the scalar {argument.source}, and the case has an array there"
                    raise step.origin.refusal("arguments", problem)
                elif argument.is_computed:
                    check_names(step.origin, "arguments", [argument.source], numbers)
            check_names(step.origin, "work_items", step.work_items, numbers)
            check_names(step.origin, "group_size", step.group_size, numbers)
            check_names(step.origin, "offset", step.offset, numbers)
        elif isinstance(step, Repeat):
            check_names(step.origin, "repeat", [step.rounds], numbers)
            _check_buffers(step.origin, "flag", [step.flag] if step.flag else [], buffers)
            _check_buffers(step.origin, "swap", step.swap, buffers)
            _check(step.steps, buffers, [*numbers, step.counter])
        else:
            _check_buffers(step.origin, "fill", [step.buffer], buffers)


def _check_buffers(table: Table, key: str, names: Sequence[str], buffers: list[str]) -> None:
    for name in names:
        if name not in buffers:
            raise table.refusal(key, unknown("name", name, buffers))
