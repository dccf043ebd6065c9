# SPDX-License-Identifier: BSD-3-Clause
"""What a variant has the host do: layouts, scratch buffers and steps, as op.toml states them."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace

from clsweep.spec.arguments import TYPES, Argument, argument_from
from clsweep.spec.expressions import check_syntax
from clsweep.spec.knobs import NAME
from clsweep.support.toml_table import Table

Expression = int | str  # A bare number needs no quotes.
Change = Callable[["Launch"], "Launch"]


@dataclass(frozen=True)
class Launch:
    kernel: str
    arguments: tuple[Argument, ...]
    work_items: tuple[str, ...]
    group_size: tuple[str, ...]
    cut: bool
    task: bool  # A task has one work-item, or one for each of COMP_U replicas if it may be cut.
    origin: Table
    loops: bool = False  # Whether common.each_item wrote the kernel.
    offset: tuple[str, ...] = ()
    defines: dict[str, str] = field(default_factory=dict)  # Only this launch gets these macros.
    build_options: str = ""  # A design spells the values of `defines` here.

    @property
    def expressions(self) -> list[str]:
        computed = (argument.source for argument in self.arguments if argument.is_computed)
        sizes = (*self.work_items, *self.group_size, *self.offset)
        return [*computed, *self.copies, *sizes, *self.defines.values()]

    @property
    def copies(self) -> list[str]:
        return [argument.copies for argument in self.arguments if argument.copies]

    def with_launches(self, change: Change) -> "Launch":
        return change(self)

    def looping(self) -> "Launch":
        """Gives each replica a single work-item, which loops over the replica's groups."""
        sizes = (f"int work_items = {self.work_items[0]}", f"int group_size = {self.group_size[0]}")
        return replace(
            self,
            arguments=(*self.arguments, *map(argument_from, sizes)),
            work_items=("COMP_U" if self.cut else "1",),
            group_size=("1",),
        )

    def describe(self, precision: str) -> dict[str, object]:
        return {
            "kernel": self.kernel,
            "arguments": [argument.describe(precision) for argument in self.arguments],
            "work_items": self.work_items,
            "group_size": self.group_size,
            "cut": self.cut,
            **({"task": True} if self.task else {}),
            **({"offset": self.offset} if self.offset else {}),
            **({"build_options": self.build_options} if self.build_options else {}),
        }


@dataclass(frozen=True)
class ZeroFill:
    buffer: str
    origin: Table
    expressions = ()

    def with_launches(self, change: Change) -> "ZeroFill":
        return self

    def describe(self, precision: str) -> dict[str, object]:
        return {"fill": self.buffer}


@dataclass(frozen=True)
class Repeat:
    rounds: str  # With a flag, this is only a limit on the rounds.
    counter: str
    flag: str
    swap: tuple[str, ...]
    steps: tuple["Step", ...]
    origin: Table

    @property
    def expressions(self) -> list[str]:
        return [self.rounds, *(text for step in self.steps for text in step.expressions)]

    def with_launches(self, change: Change) -> "Repeat":
        return replace(self, steps=tuple(step.with_launches(change) for step in self.steps))

    def describe(self, precision: str) -> dict[str, object]:
        return {
            "repeat": self.rounds,
            "counter": self.counter,
            **({"flag": self.flag} if self.flag else {}),
            **({"swap": self.swap} if self.swap else {}),
            "steps": [step.describe(precision) for step in self.steps],
        }


Step = Launch | ZeroFill | Repeat


def launches_in(steps: Iterable[Step]) -> Iterator[Launch]:
    for step in steps:
        if isinstance(step, Launch):
            yield step
        elif isinstance(step, Repeat):
            yield from launches_in(step.steps)


@dataclass(frozen=True)
class Layout:
    name: str
    parameters: dict[str, str]
    operands: tuple[str, ...]
    prefix: str = ""  # The prefix goes before the name of everything that the layout makes.

    @property
    def expressions(self) -> list[str]:
        return list(self.parameters.values())

    def describe(self) -> dict[str, object]:
        operands = {"operands": self.operands} if self.operands else {}
        prefix = {"prefix": self.prefix} if self.prefix else {}
        return {"name": self.name, "parameters": self.parameters, **operands, **prefix}


@dataclass(frozen=True)
class Scratch:
    name: str
    type: str  # The type is one of the host's, or "real" for the design's precision.
    count: str

    @property
    def expressions(self) -> list[str]:
        return [self.count]


def steps_from(holder: Table) -> tuple[Step, ...]:
    if not holder.tables("steps"):
        raise holder.refusal("steps", "found none, expected at least one")
    return tuple(map(_step_from, holder.tables("steps")))


def _arguments_from(step: Table) -> tuple[Argument, ...]:
    texts = step.value("arguments", list[str])
    with step.blaming("arguments"):
        return tuple(map(argument_from, texts))


def _repeat_from(step: Table) -> Repeat:
    step.allow_only(["repeat", "counter", "flag", "swap", "steps"])
    swap = step.value("swap", tuple[str, ...], ())
    if swap and (len(swap) != 2 or swap[0] == swap[1]):
        raise step.refusal("swap", f"found {list(swap)}, expected two buffers")
    return Repeat(
        str(step.value("repeat", Expression)),
        step.value("counter", str, "round"),
        step.value("flag", str, ""),
        swap,
        steps_from(step),
        step,
    )


def _step_from(step: Table) -> Step:
    if "fill" in step.entries:
        step.allow_only(["fill"])
        return ZeroFill(step.value("fill", str), step)
    if step.entries.keys() & {"repeat", "steps"}:
        return _repeat_from(step)
    task = step.value("task", bool, False)
    of_a_range = () if task else ("work_items", "group_size", "offset", "loops")
    step.allow_only(["kernel", "arguments", *of_a_range, "cut", "task", "defines"])
    work_items = ["1"] if task else step.value("work_items", list[Expression])
    # Only a launch in one dimension has a default for its work-group.
    is_stated = "group_size" in step.entries or len(work_items) > 1
    usual_group = ["1" if task else "BLOCKDIM"]
    group_size = step.value("group_size", list[Expression]) if is_stated else usual_group
    launch = Launch(
        step.value("kernel", str),
        _arguments_from(step),
        tuple(map(str, work_items)),
        tuple(map(str, group_size)),
        step.value("cut", bool, False),
        task,
        step,
        step.value("loops", bool, False),
        tuple(map(str, step.value("offset", list[Expression], []))),
        defines_from(step),
    )
    if launch.offset and (len(launch.offset) != len(work_items) or launch.loops):
        raise step.refusal("offset", "expected one for each of the work_items, and no `loops`")
    if launch.loops and {len(launch.work_items), len(launch.group_size)} != {1}:
        raise step.refusal("loops", "found several dimensions, expected a launch in one")
    return launch


def defines_from(holder: Table) -> dict[str, str]:
    defines = holder.table("defines")
    for name in defines.entries:
        if not re.fullmatch(NAME, name):
            raise defines.refusal(name, "expected a macro's name")
        check_syntax(defines, name, [str(defines.value(name, Expression | float | bool))])
    return {name: str(value) for name, value in defines.entries.items()}


def layout_from(layout: Table) -> Layout:
    layout.allow_only(["name", "parameters", "operands", "prefix"])
    return Layout(
        layout.value("name", str),
        {name: str(text) for name, text in layout.table("parameters").each(Expression).items()},
        layout.value("operands", tuple[str, ...], ()),
        layout.value("prefix", str, ""),
    )


def scratch_from(buffer: Table) -> Scratch:
    buffer.allow_only(["name", "type", "count"])
    kind = buffer.value("type", str)
    buffer.require_among("type", [kind], [*TYPES, *TYPES.values()])
    count = str(buffer.value("count", Expression))
    return Scratch(buffer.value("name", str), TYPES.get(kind, kind), count)
