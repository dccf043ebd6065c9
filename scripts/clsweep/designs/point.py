# SPDX-License-Identifier: BSD-3-Clause
"""One design, before it is rendered."""

import hashlib
import re
from dataclasses import dataclass, replace

from clsweep.designs.macros import PLAIN_VALUE, without_definitions
from clsweep.spec.arguments import Argument
from clsweep.spec.expressions import evaluate, value_of, variables_in
from clsweep.spec.knobs import COMMON_KNOBS, KnobValue, in_c, like
from clsweep.spec.specialization import Specialization
from clsweep.spec.steps import Launch, Step
from clsweep.spec.targets import FPGA_TARGETS, NO_PRECISION, REAL_BYTES
from clsweep.spec.variant import Variant
from clsweep.support.errors import prefixed
from clsweep.support.toml_table import Table

_LONGEST_NAME = 240  # A design's name is also its folder's name.
_MOST_COPIES = 128  # OpenCL promises a kernel no more pointers.
_NOT_IN_C = re.compile(r"\w\s*[(\s]\s*\w|\w\s*\(|//|\*\*|[^\w\s+\-*/%()]|\b(?i:true|false|not)\b")


@dataclass(frozen=True)
class Point:
    variant: Variant
    precision: str
    target: str
    knobs: dict[str, KnobValue]
    specialization: Specialization | None = None

    @property
    def name(self) -> str:
        settings = (
            self._label_of(knob) + _in_a_name(value)
            for knob, value in self.knobs.items()
            # A plain source may have dozens of knobs that are only there to be set.
            if not self.variant.sources or self.variant.knobs.get(knob) != (value,)
        )
        target = [] if self.target == "cpu" else [self.target]
        precision = [] if self.precision == NO_PRECISION else [self.precision]
        tag = [self.specialization.tag] if self.specialization else []
        name = "-".join([self.variant.name, *target, *precision, *settings, *tag])
        return name if len(name) <= _LONGEST_NAME else f"{name[:100]}-{_digest(name, 12)}"

    @property
    def steps(self) -> list[Step]:
        return [step.with_launches(self._as_launched) for step in self.variant.steps]

    @property
    def defines(self) -> dict[str, int | float | str]:
        """Returns the macros that a plain source gets."""
        if not self.variant.sources:
            return {}
        # A source may have its own macros that are named like the common knobs.
        defines = {k: value for k, value in self.knobs.items() if k in self.variant.declared}
        own = self._values_of(self.variant.origin, self.variant.defines)
        return {name: in_c(value) for name, value in defines.items()} | own

    @property
    def build_options(self) -> str:
        """A knob replaces an option's definition of its name."""
        variant, defines = self.variant, self.defines
        options = [
            f"-D{n}={each}" for n, each in defines.items() if PLAIN_VALUE.fullmatch(str(each))
        ]
        options.append(without_definitions(variant.build_options, defines))
        for expression in variant.chosen_options:
            with variant.origin.blaming("build_options"):
                options.append(value_of(expression, self._names))
            if not isinstance(options[-1], str):
                problem = f"found {expression} = {options[-1]}, expected a text"
                raise variant.origin.refusal("build_options", problem)
        return " ".join(filter(None, options))

    def evaluate(self, expression: str) -> int:
        with prefixed(f"variant {self.variant.name}, "):
            return evaluate(expression, self._names, self.variant.must_divide_exactly(expression))

    def required_group_size(self, launch: Launch) -> tuple[str, ...]:
        """Gives the group's size as constants of OpenCL C, or nothing if the case decides."""
        macros = self.knobs | self._dimensions
        if any(variables_in(text) - self._names.keys() for text in launch.group_size):
            return ()
        if evaluate(launch.group_size[0], self._names) == 0:  # The driver chooses.
            return ()

        def is_c(text: str) -> bool:
            are_integers = all(isinstance(macros.get(name), int) for name in variables_in(text))
            return are_integers and not _NOT_IN_C.search(text)

        return tuple(t if is_c(t) else str(evaluate(t, self._names)) for t in launch.group_size)

    def _as_launched(self, launch: Launch) -> Launch:
        """A dimension that a template is specialized on is a macro, and no argument."""
        fixed = {} if self.variant.sources else self._dimensions
        arguments: list[Argument] = []
        for argument in (each for each in launch.arguments if each.name not in fixed):
            count = self.evaluate(argument.copies) if argument.copies else None
            if count is not None and not 0 <= count <= _MOST_COPIES:
                problem = f"found {count} of {argument.name}, expected 0 to {_MOST_COPIES}"
                raise launch.origin.refusal("arguments", problem)
            arguments += [argument] if count is None else map(argument.copy, range(count))
        launch = replace(launch, arguments=tuple(arguments), build_options=self._options_of(launch))
        # XRT sends a command from the host for every work-group, at 30 to 60 microseconds each.
        return launch.looping() if launch.loops and self.target == "amd-fpga" else launch

    def _options_of(self, launch: Launch) -> str:
        if launch.defines and self.target in FPGA_TARGETS:
            problem = "found defines for one step, and an FPGA's kernels are built together"
            raise launch.origin.refusal("defines", problem)
        values = self._values_of(launch.origin, launch.defines)
        for name in (name for name, each in values.items() if not PLAIN_VALUE.fullmatch(str(each))):
            problem = f"found {values[name]!r}, expected a number or a word"
            raise launch.origin.table("defines").refusal(name, problem)
        return " ".join(f"-D{name}={value}" for name, value in values.items())

    def _values_of(self, holder: Table, defines: dict[str, str]) -> dict[str, int | float | str]:
        values = {}
        for name, expression in defines.items():
            with holder.table("defines").blaming(name):
                value = value_of(expression, self._names)
                values[name] = in_c(like(name, [value], [value])[0])
        return values

    def _label_of(self, knob: str) -> str:
        """A gap keeps a knob's last digit apart from its value."""
        gap = "_" if knob[-1].isdigit() else ""
        return (knob[0] if knob in COMMON_KNOBS else knob).lower() + gap

    @property
    def _dimensions(self) -> dict[str, int]:
        return self.specialization.dimensions if self.specialization else {}

    @property
    def _names(self) -> dict[str, KnobValue]:
        sizes = {"real_bytes": REAL_BYTES[self.precision]} if self.precision in REAL_BYTES else {}
        return {**sizes, **self._dimensions, **self.knobs}


def _in_a_name(value: KnobValue) -> str:
    if not isinstance(value, str):
        return str(in_c(value))
    plain = re.sub(r"[^a-z0-9_.]", "_", value.lower())[:24]
    return f"_{plain}" if plain == value else f"_{plain}.{_digest(value, 6)}"


def _digest(text: str, length: int) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:length]
