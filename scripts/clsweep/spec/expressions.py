# SPDX-License-Identifier: BSD-3-Clause
"""The expressions of op.toml, which the host parses and evaluates."""

import functools
import os
from collections.abc import Iterable, Mapping
from typing import Any

from clsweep.support.bindings import call
from clsweep.support.errors import RefusalError, unknown
from clsweep.support.toml_table import Table

# No knob may have one of these names.
WORDS = frozenset(
    (
        *("and", "or", "not", "in", "if", "else", "true", "false", "True", "False"),
        *("min", "max", "ceil_div", "round_up", "ceil_log2"),
    )
)


def value_of(expression: str, names: Mapping[str, object], is_exact: bool = False) -> Any:
    """With `is_exact`, a `/` of integers that leaves a remainder is refused."""
    return call("value_of", expression, dict(names), is_exact)


def evaluate(expression: str, names: Mapping[str, object], is_exact: bool = False) -> int:
    value = value_of(expression, names, is_exact)
    if isinstance(value, str) or value % 1 != 0:
        raise RefusalError(f"expression {expression!r}: found {value!r}, expected a whole number")
    return int(value)


@functools.cache
def _parsed(expression: str) -> tuple[frozenset[str], bytes | None]:
    names, fault = call("names_in", expression)
    return frozenset(names), fault


def variables_in(expression: str) -> frozenset[str]:
    """An expression that does not parse gives the names before its fault."""
    return _parsed(expression)[0]


def check_syntax(table: Table, key: str, expressions: Iterable[str]) -> None:
    """Refuses a malformed expression now, while its line in op.toml is known."""
    for expression in expressions:
        if fault := _parsed(expression)[1]:
            raise table.refusal(key, os.fsdecode(fault))


def check_names(table: Table, key: str, expressions: Iterable[str], known: list[str]) -> None:
    for expression in expressions:
        if strangers := variables_in(expression) - set(known):
            raise table.refusal(key, unknown("name", min(strangers), known))
