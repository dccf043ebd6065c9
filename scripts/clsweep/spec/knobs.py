# SPDX-License-Identifier: BSD-3-Clause
"""The values that knobs take: integers, reals, truth values and texts."""

import contextlib
import math
import numbers
import re
from collections.abc import Iterable, Sequence

from clsweep.spec.expressions import WORDS
from clsweep.support.errors import RefusalError, prefixed
from clsweep.support.toml_table import NotEmpty, Table

COMMON_KNOBS = ("BLOCKDIM", "COMP_U", "UNROLL_F", "VECT_WIDTH")
NAME = r"[A-Za-z_][A-Za-z0-9_]*"

KnobValue = bool | int | float | str
KnobValues = dict[str, tuple[KnobValue, ...]]

_RESERVED = WORDS | {"real_bytes", "vector_bytes", "where", "none", "None"}
_OCTAL = re.compile(r"\s*[+-]?0\d")  # Python would read such a number of C as a decimal.
_KINDS: dict[type, str] = {
    bool: "true or false",
    int: "an integer of at most 64 bits",
    float: "a finite number",
    # A knob becomes a macro, which must not reach into the lines after it.
    str: "a text of one line, without a backslash or a comment",
}


def is_knob_name(name: str) -> bool:
    return bool(re.fullmatch(NAME, name)) and name not in _RESERVED


def knobs_from(table: Table, declared: KnobValues | None = None) -> KnobValues:
    """A space's table gives other values to knobs that are `declared` already."""
    knobs = {}
    for name in table.entries:
        if name == "where" and declared is not None:
            continue
        if not is_knob_name(name):
            problem = "expected a knob's name: letters, digits and _, and no word of expressions"
            raise table.refusal(name, problem)
        values = table.value(name, NotEmpty[object])
        example = (1,) if name in COMMON_KNOBS else (declared or {}).get(name, values)
        with table.blaming(name):
            knobs[name] = _converted(values, _kind_of(example), from_text=False)
    return knobs


def like(
    knob: str, given: Iterable[object], declared: Sequence[KnobValue]
) -> tuple[KnobValue, ...]:
    """Converts the values of --knob to the kind of the values in op.toml."""
    kind = _kind_of(declared)
    if isinstance(given, str) or not isinstance(given, Iterable):
        raise RefusalError(f"knob {knob}: found {given!r}, expected a list")
    with prefixed(f"knob {knob}: "):
        return _converted(given, kind, from_text=True)


def values_in(knob: str, given: Iterable[object]) -> tuple[KnobValue, ...]:
    """Converts the values of --knob for a macro that op.toml does not declare."""
    with contextlib.suppress(RefusalError):
        if not any(_OCTAL.match(str(each)) for each in given):
            return like(knob, given, [0])
    return like(knob, given, [""])


def in_c(value: KnobValue) -> int | float | str:
    """The preprocessor knows no truth values."""
    return int(value) if isinstance(value, bool) else value


def _kind_of(values: Sequence[object]) -> type:
    """Integers among reals are reals, and numbers among texts are texts."""
    kinds = set(map(type, values))
    return next((kind for kind in (str, float, bool) if kind in kinds), int)


def _converted(values: Iterable[object], kind: type, from_text: bool) -> tuple[KnobValue, ...]:
    converted = []
    for value in values:
        if (one := _as_kind(_parsed(value, kind) if from_text else value, kind)) is None:
            raise RefusalError(f"found {value!r}, expected {_KINDS[kind]}")
        converted.append(one)
    return tuple(dict.fromkeys(converted))


def _parsed(value: object, kind: type) -> object:
    if isinstance(value, str) and kind is not str:
        with contextlib.suppress(ValueError, KeyError):
            truths = {"true": True, "false": False, "1": True, "0": False}
            return truths[value.strip().lower()] if kind is bool else kind(value)
    return value


def _as_kind(value: object, kind: type) -> KnobValue | None:
    if kind is str and isinstance(value, str | numbers.Real) and not isinstance(value, bool):
        text = str(value)
        return text if text.isprintable() and not re.search(r"\\|/[/*]|\?\?/", text) else None
    if kind is bool and value in (0, 1):
        return bool(value)
    if kind is int and isinstance(value, numbers.Integral) and abs(int(value)) < 2**63:
        return int(value)
    if kind is float and isinstance(value, numbers.Real) and math.isfinite(value):
        return float(value)
    return None
