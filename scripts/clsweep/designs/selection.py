# SPDX-License-Identifier: BSD-3-Clause
"""Selects the valid combinations of one variant's knobs, and explains what is left out."""

import dataclasses
import functools
from collections.abc import Mapping, Sequence

import numpy as np

from clsweep.designs.point import Point
from clsweep.designs.points import Choices, Family
from clsweep.designs.request import SpaceRequest
from clsweep.designs.vendor_rules import vendor_constraints
from clsweep.spec.expressions import check_names, variables_in
from clsweep.spec.knobs import KnobValues
from clsweep.spec.specialization import Specialization
from clsweep.spec.targets import REAL_BYTES
from clsweep.spec.variant import Variant
from clsweep.support import bindings
from clsweep.support.errors import prefixed, say

Sizes = Mapping[str, int]

_OF_THE_HOST = ("1 <= COMP_U <= 1024",)
_OF_THE_MACROS = (
    "1 <= BLOCKDIM <= 1048576",
    "1 <= UNROLL_F <= 1024",
    "VECT_WIDTH in (1, 2, 4, 8, 16)",
)


@dataclasses.dataclass(frozen=True)
class Constraint:
    text: str
    names: Sizes  # The text may use these names beside the knobs.
    is_exact: bool = False


class Selection:
    def __init__(self, variant: Variant, values: KnobValues, request: SpaceRequest) -> None:
        self._variant, self._values, self._request = variant, values, request
        self._space = request.space_of(variant)
        self._is_preference = request.space in ("quick", "default")
        # The `where` of `quick` and `default` gives way to --knob, but a constraint never does.
        self._where = [
            text
            for text in self._space.where
            if not (self._is_preference and request.knobs.keys() & variables_in(text))
        ]
        self._broken: dict[str, None] = {}
        self._unused = {knob: set(range(len(each))) for knob, each in values.items()}

    def family(self, precision: str, fixed: Specialization | None, most: int) -> Family:
        """The search for valid designs stops once it has more than `most`."""
        for_each_case = [self._constraints(precision, sizes) for sizes in self._sizes(fixed)]
        if self._request.on_every_case:
            for_each_case = [[each for constraints in for_each_case for each in constraints]]
        choices = np.concatenate([self._valid(constraints, most) for constraints in for_each_case])
        # The variant's own knobs vary slowest: they shape its layout, which neighbours then share.
        places = choices @ np.cumprod([1, *map(len, self._values.values())])[:-1]
        choices = choices[np.unique(places, return_index=True)[1]]
        for knob, column in zip(self._values, choices.T, strict=True):
            self._unused[knob] -= set(np.flatnonzero(np.bincount(column)).tolist())
        common = Point(self._variant, precision, self._request.target, {}, fixed)
        return Family(common, self._values, choices)

    def report(self) -> None:
        """Names the values that --knob or a user's op.toml asked for and that no design has."""
        notes = []
        if self._request.knobs:
            unasked = self._where if self._is_preference else ()
            broken = (text for text in self._broken if text not in unasked)
            notes += [f"left out the designs that break {text}" for text in broken]
        if not self._variant.is_built_in:
            notes += filter(None, map(self._note_on_unused_values, self._values))
        say(*(f"{self._variant.name}: {note}" for note in notes))

    def _note_on_unused_values(self, knob: str) -> str | None:
        values, unused = self._values[knob], sorted(self._unused[knob])
        causes = [text for text in self._broken if knob in variables_in(text)]
        # Where there is no design at all, only the knobs that a constraint names are to blame.
        if not unused or (len(unused) == len(values) and not causes):
            return None
        listed = ", ".join(str(values[index]) for index in unused)
        return f"no design has {knob} = {listed}; each breaks {' or '.join(causes or self._broken)}"

    def _valid(self, constraints: Sequence[Constraint], most: int) -> Choices:
        with prefixed(f"variant {self._variant.name}, "):
            choices, broken = bindings.call("combinations", self._values, constraints, most)
        self._broken |= dict.fromkeys(constraints[index].text for index in broken)
        return np.frombuffer(choices, np.int32).reshape(-1, len(self._values))

    def _constraints(self, precision: str, sizes: Sizes) -> list[Constraint]:
        variant, request = self._variant, self._request
        names = {**sizes, "vector_bytes": request.vector_bytes}
        names |= {"real_bytes": REAL_BYTES[precision]} if precision in REAL_BYTES else {}
        general = [*_OF_THE_HOST, *(() if variant.sources else _OF_THE_MACROS)]
        general += vendor_constraints(variant, request.target, "SIMD" in self._values)
        stated = [*variant.constraints, *self._where]
        # What was asked for by name stays, and becomes an `unsupported` row with the reason.
        if request.device and self._is_preference and not request.knobs:
            for launch in variant.launches:
                known = (t for t in launch.group_size if variables_in(t) <= self._values.keys())
                group = " * ".join(f"({text})" for text in known) or "1"
                general.append(f"{group} <= {request.device.max_group_size}")
            stated.append(f"({variant.local_bytes}) < {request.device.local_bytes + 1}")
        return [
            *(Constraint(text, names) for text in general),
            *(Constraint(text, names, variant.must_divide_exactly(text)) for text in stated),
        ]

    def _sizes(self, fixed: Specialization | None) -> list[Sizes]:
        """Lists the distinct values that a design's cases give to the sizes in the constraints."""
        if not self._named_sizes:
            return [{}]
        rule = self._variant.specialize
        cases = (
            case["dimensions"]
            for case in self._request.structures()
            if not rule or (not rule.obstacle(case) and rule.apply(case) == fixed)
        )
        distinct = dict.fromkeys(tuple((n, sizes[n]) for n in self._named_sizes) for sizes in cases)
        return list(map(dict, distinct))

    @functools.cached_property
    def _named_sizes(self) -> list[str]:
        variant, space = self._variant, self._space
        stated = [
            (variant.origin, "constraints", variant.constraints, []),
            (variant.origin, "local_bytes", [variant.local_bytes], []),
            (space.origin or variant.origin, "where", space.where, ["vector_bytes"]),
        ]
        named: set[str] = set()
        for table, key, texts, others in stated:
            known = [*variant.knobs, *others, *variant.names_of_precision]
            if more := {name for text in texts for name in variables_in(text)} - set(known):
                for sizes in self._request.sizes() or [{}]:
                    check_names(table, key, texts, [*known, *sizes])
                named |= more
        return sorted(named)
