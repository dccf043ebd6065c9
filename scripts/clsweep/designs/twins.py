# SPDX-License-Identifier: BSD-3-Clause
"""Finds designs that differ by name alone, since a knob has no effect on them."""

import hashlib
import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterator

from clsweep.designs.point import Point
from clsweep.spec.c_text import without_comments
from clsweep.spec.expressions import variables_in

_DEFINITION = re.compile(r"^#define (\w+) .*$", re.MULTILINE)
# These tests see no difference between values, not even between true and false.
_TEST_FOR_PRESENCE = re.compile(r"(?:#\s*ifn?def\s|\bdefined\b[\s(]*)\s*\w+")


class Twins:
    def __init__(self) -> None:
        self._by_effect: dict[bytes, dict[str, Point]] = defaultdict(dict)
        self._reported: set[str] = set()

    def add(self, point: Point, kernel: str) -> None:
        effect = json.dumps(_effect_of(point, without_comments(kernel)))
        self._by_effect[hashlib.sha256(effect.encode()).digest()][point.name] = point

    def new_warnings(self) -> Iterator[str]:
        """Yields at most one warning for each variant."""
        groups: dict[str, list[list[Point]]] = defaultdict(list)
        for alike in (list(each.values()) for each in self._by_effect.values() if len(each) > 1):
            groups[alike[0].variant.name].append(alike)
        for variant, found in groups.items():
            if variant not in self._reported:
                self._reported.add(variant)
                yield _warning(found)


def _effect_of(point: Point, code: str) -> object:
    """Returns all of a design that the compiler and the host make use of."""
    words = Counter(re.findall(r"\w+", _TEST_FOR_PRESENCE.sub("", code)))
    code = _DEFINITION.sub(
        lambda line: "" if line[1] in point.knobs and words[line[1]] == 1 else line[0], code
    )
    variant = point.variant
    work = [*variant.layouts, *variant.scratch, *point.steps]
    named = set(re.findall(r"\w+", " ".join(text for each in work for text in each.expressions)))
    named |= {name for text in variant.chosen_options for name in variables_in(text)}
    named |= {"COMP_U"} if any(launch.cut for launch in variant.launches) else set()
    return [
        *(variant.name, point.precision, point.specialization and point.specialization.tag),
        *(code, point.evaluate(variant.max_registers)),
        {name: value for name, value in point.defines.items() if name in words},
        {name: value for name, value in point.knobs.items() if name in named},
    ]


def _warning(groups: list[list[Point]]) -> str:
    first, second, *_ = groups[0]
    idle = [k for k in first.knobs if any(len({p.knobs[k] for p in each}) > 1 for each in groups)]
    warning = (
        f"warning: {sum(map(len, groups))} designs are identical to another but for their names, "
        f"such as {first.name} and {second.name}: no value of {' or '.join(idle)} reaches their "
        "source or their launches."
    )
    if any(isinstance(first.knobs[knob], bool) for knob in idle):
        warning += " A truth value is defined as 1 or 0, so test it with #if and not with #ifdef."
    if first.variant.sources:
        return warning
    return (
        f"{warning} A template gets the knobs from common.preamble(). For plain OpenCL C, "
        "which gets them as defines, write `source` in place of `template`."
    )
