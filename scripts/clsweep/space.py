# SPDX-License-Identifier: BSD-3-Clause
"""Which designs a request stands for."""

import functools
import itertools
import math
import re
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

import jinja2
from jinja2.sandbox import SandboxedEnvironment

from clsweep.errors import RefusalError, unknown
from clsweep.host import Device
from clsweep.operation import COMMON_KNOBS, KnobValues, Operation, Variant
from clsweep.steps import Launch

MAX_DESIGNS = 10_000
MAX_COMBINATIONS = 200_000  # Before constraints, each of which must be evaluated on all of them.
REAL_BYTES = {"f32": 4, "f64": 8}

_COMMON_CONSTRAINTS = (
    "1 <= BLOCKDIM <= 1048576",
    "1 <= COMP_U <= 1024",
    "1 <= UNROLL_F <= 1024",
    "VECT_WIDTH in (1, 2, 4, 8, 16)",
)


@dataclass(frozen=True)
class SpaceRequest:
    space: str = "default"
    target: str = "cpu"
    variants: tuple[str, ...] = ()  # By default, those that suit the target.
    precisions: tuple[str, ...] = ("f32",)
    knobs: KnobValues = field(default_factory=dict)  # These replace the space's values.
    device: Device | None = None


@dataclass(frozen=True)
class Point:
    """One design, before it is rendered."""

    variant: Variant
    precision: str
    target: str
    knobs: dict[str, int]

    @property
    def name(self) -> str:
        settings = (
            f"{(knob[0] if knob in COMMON_KNOBS else knob).lower()}{value}"
            for knob, value in self.knobs.items()
        )
        target = [] if self.target == "cpu" else [self.target]
        return "-".join([self.variant.name, *target, self.precision, *settings])

    def evaluate(self, expression: str) -> int:
        try:
            return int(_compiled(expression)(**self.knobs, real_bytes=REAL_BYTES[self.precision]))
        except (jinja2.TemplateError, ArithmeticError, TypeError, ValueError) as error:
            where = f"variant {self.variant.name}, expression {expression!r}"
            raise RefusalError(f"{where}: {error}") from error

    def fits(self, device: Device) -> bool:
        group_sizes = (
            math.prod(map(self.evaluate, step.group_size))
            for step in self.variant.steps
            if isinstance(step, Launch)
        )
        return (
            max(group_sizes, default=1) <= device.max_group_size
            and self.evaluate(self.variant.local_bytes) <= device.local_bytes
        )


@functools.cache
def _compiled(expression: str) -> Callable[..., int]:
    environment = SandboxedEnvironment(undefined=jinja2.StrictUndefined)
    environment.globals.update(min=min, max=max)
    return environment.compile_expression(expression, undefined_to_none=False)  # type: ignore[return-value]


def points_of(operation: Operation, request: SpaceRequest) -> list[Point]:
    variants = _variants_for(operation, request)
    values = {variant.name: _values_for(variant, request) for variant in variants}
    known_knobs = {knob: None for knobs in values.values() for knob in knobs}
    for knob in request.knobs:
        if knob not in known_knobs:
            for other in operation.variants.values():
                if knob in other.spaces["full"].knobs:
                    raise RefusalError(f"the knob {knob} needs --variant {other.name}")
            raise unknown("knob", knob, known_knobs)
    combinations = sum(math.prod(map(len, knobs.values())) for knobs in values.values())
    if combinations * len(request.precisions) > MAX_COMBINATIONS:
        raise _too_large(f"{combinations * len(request.precisions):,} combinations of knobs")

    valid = (
        point for variant in variants for point in _valid(variant, values[variant.name], request)
    )
    points = list(itertools.islice(valid, MAX_DESIGNS + 1))
    if len(points) > MAX_DESIGNS:
        raise _too_large(f"over {MAX_DESIGNS:,} designs")
    if not points:
        raise RefusalError("found no valid design in this space")
    return points


def _too_large(found: str) -> RefusalError:
    return RefusalError(
        f"found {found}, expected at most {MAX_DESIGNS:,} designs; "
        "narrow it with --variant or --knob"
    )


def _variants_for(operation: Operation, request: SpaceRequest) -> list[Variant]:
    for name in request.variants:
        if name not in operation.variants:
            raise unknown("variant", name, operation.variants)
    chosen = [operation.variants[name] for name in request.variants] or [
        variant
        for variant in operation.variants.values()
        if request.target in variant.targets
        and not (variant.baseline and request.space == "default")
    ]
    if not chosen:
        raise RefusalError(f"{operation.name} has no variant for the target {request.target}")
    having = [variant for variant in chosen if request.space in variant.spaces]
    lacking = [variant for variant in chosen if request.space not in variant.spaces]
    if not having:
        spaces = {space: None for variant in chosen for space in variant.spaces}
        raise unknown("space", request.space, spaces)
    if request.variants and lacking:
        raise RefusalError(f"variant {lacking[0].name} has no space {request.space}")
    return having


def _values_for(variant: Variant, request: SpaceRequest) -> KnobValues:
    return {
        knob: tuple(dict.fromkeys(request.knobs.get(knob, values)))
        for knob, values in variant.spaces[request.space].knobs.items()
    }


def _valid(variant: Variant, values: KnobValues, request: SpaceRequest) -> Iterator[Point]:
    """Says what the user asked for by --knob and does not get."""
    is_selection = request.space in ("quick", "default")
    # A selection's preferences give way to --knob; what is valid does not.
    where = [
        text
        for text in variant.spaces[request.space].where
        if not (is_selection and request.knobs.keys() & re.findall(r"\w+", text))
    ]
    constraints = (*_COMMON_CONSTRAINTS, *variant.constraints, *where)
    # What was asked for by name stays, and becomes an `unsupported` row with the reason.
    device = request.device if is_selection and not request.knobs else None
    broken: dict[str, None] = {}
    # The variant's own knobs vary slowest: they shape its layout, which neighbours then share.
    order = list(reversed(values))
    combinations = itertools.product(*(values[knob] for knob in order))
    for precision, settings in itertools.product(request.precisions, combinations):
        chosen = dict(zip(order, settings, strict=True))
        point = Point(variant, precision, request.target, {knob: chosen[knob] for knob in values})
        if constraint := next((text for text in constraints if not point.evaluate(text)), None):
            if constraint not in where or not is_selection:
                broken[constraint] = None
        elif device is None or point.fits(device):
            yield point
    for constraint in broken if request.knobs else ():
        print(f"{variant.name}: left out the designs that break {constraint}", file=sys.stderr)
