# SPDX-License-Identifier: BSD-3-Clause
"""The combinations of knobs that meet a list of constraints.

Knobs are chosen one after the other, and a constraint is tested as soon as its knobs are. So most
of a large space is ruled out without being spelled out.
"""

import itertools
import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from clsweep.designs.columnwise import Column, Columnwise, NotColumnwiseError
from clsweep.spec.expressions import syntax_of, value_of, variables_in
from clsweep.spec.knobs import KnobValues
from clsweep.support.errors import RefusalError

# A row for each combination and a column for each knob: the index of its value.
Choices = NDArray[np.int32]

_AT_ONCE = 1 << 17  # Combinations, few enough to stay in the caches.
_MOST_ONE_BY_ONE = 200_000


@dataclass(frozen=True)
class Constraint:
    text: str
    names: Mapping[str, int] = field(default_factory=dict)  # Those that are no knobs.
    keeps_fractions: bool = False


class Combinations:
    def __init__(self, values: KnobValues, constraints: Sequence[Constraint]) -> None:
        self._values = values
        self._tests = [_Test(constraint, values) for constraint in constraints]
        self._order = _order_of(values, self._tests)
        self._due: list[list[_Test]] = [[] for _ in self._order]
        for test in self._tests:
            self._due[max(map(self._order.index, test.knobs), default=0)].append(test)

    def valid(self, most: int) -> Choices:
        """In no set order. It stops once it has more than `most`."""
        found, count = [np.empty((len(self._order), 0), np.int32)], 0
        for chosen in self._completions(np.empty((0, 1), np.int32)):
            found.append(chosen)
            if (count := count + chosen.shape[1]) > most:
                break
        columns = dict(zip(self._order, np.concatenate(found, axis=1), strict=True))
        for test in self._tests:
            test.refuse_faults(columns)
        return np.column_stack([columns[knob] for knob in self._values])

    @property
    def broken(self) -> list[str]:
        """The constraints that have ruled something out."""
        return [test.constraint.text for test in self._tests if test.was_broken]

    def _completions(self, chosen: Choices) -> Iterator[Choices]:
        """Here a combination is a column, of the knobs that are chosen so far."""
        level = len(chosen)
        if level == len(self._order):
            yield chosen
            return
        options = np.arange(len(self._values[self._order[level]]), dtype=np.int32)
        step = max(_AT_ONCE // len(options), 1)
        for start in range(0, chosen.shape[1], step):
            part = chosen[:, start : start + step]
            indices = dict(zip(self._order, [*part, options[:, None]], strict=False))
            kept = np.ones((len(options), part.shape[1]), bool)
            for test in self._due[level]:
                kept = test.narrowed(kept, indices)
            option, parent = np.nonzero(kept)
            yield from self._completions(np.vstack([part[:, parent], options[option]]))


def _order_of(values: KnobValues, tests: Sequence["_Test"]) -> list[str]:
    """Next come the knobs that complete a constraint with the fewest new combinations."""
    order: list[str] = []
    while missing := [m for test in tests if (m := [k for k in test.knobs if k not in order])]:
        order += min(missing, key=lambda knobs: math.prod(len(values[knob]) for knob in knobs))
    return list(dict.fromkeys([*order, *values]))


class _Test:
    """A fault, such as a division by zero, counts only if no other constraint rules it out."""

    def __init__(self, constraint: Constraint, values: KnobValues) -> None:
        self.constraint = constraint
        self.knobs = [knob for knob in values if knob in variables_in(constraint.text)]
        self.was_broken = False
        self._values = {knob: values[knob] for knob in self.knobs}
        self._arrays = {knob: np.array(values[knob]) for knob in self.knobs}
        self._syntax = syntax_of(constraint.text)
        self._table: tuple[Column, Column] | None = None

    def narrowed(self, kept: Column, indices: Mapping[str, Column]) -> Column:
        holds, faulty = self._evaluated(indices)
        rest = kept & (holds | faulty)
        self.was_broken = self.was_broken or bool((rest != kept).any())
        return rest

    def refuse_faults(self, indices: Mapping[str, Column]) -> None:
        count = len(next(iter(indices.values())))
        faulty = np.broadcast_to(self._evaluated(indices)[1] if count else False, count)
        for row in np.flatnonzero(faulty)[:1]:
            self._holds_for([self._values[knob][indices[knob][row]] for knob in self.knobs])

    def _evaluated(self, indices: Mapping[str, Column]) -> tuple[Column, Column]:
        """Where it holds, and where it is faulty."""
        if self._table is None:
            columns = {knob: self._arrays[knob][indices[knob]] for knob in self.knobs}
            at_once = Columnwise(
                {**self.constraint.names, **columns}, self.constraint.keeps_fractions
            )
            try:
                return at_once.holds(self._syntax), at_once.faulty
            except NotColumnwiseError:
                self._table = self._tabulated()
        place = tuple(indices[knob] for knob in self.knobs)
        return self._table[0][place], self._table[1][place]

    def _tabulated(self) -> tuple[Column, Column]:
        shape = tuple(map(len, self._values.values()))
        if (count := math.prod(shape)) > _MOST_ONE_BY_ONE:
            raise RefusalError(
                f"expression {self.constraint.text!r}: found {count:,} combinations of its knobs, "
                f"expected at most {_MOST_ONE_BY_ONE:,} for one that is tried on each by itself; "
                "split it, or write it with plain arithmetic"
            )
        holds, faulty = np.zeros(count, bool), np.zeros(count, bool)
        for index, settings in enumerate(itertools.product(*self._values.values())):
            try:
                holds[index] = self._holds_for(settings)
            except RefusalError:
                faulty[index] = True
        return holds.reshape(shape), faulty.reshape(shape)

    def _holds_for(self, settings: Sequence[object]) -> bool:
        names = {**self.constraint.names, **dict(zip(self.knobs, settings, strict=True))}
        return bool(value_of(self.constraint.text, names, self.constraint.keeps_fractions))
