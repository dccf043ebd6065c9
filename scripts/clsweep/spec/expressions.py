# SPDX-License-Identifier: BSD-3-Clause
"""The expressions of op.toml. The host evaluates the same language for a design's steps."""

import functools
import math
import re
from collections.abc import Callable, Iterable, Mapping
from typing import Any

import jinja2
from jinja2.sandbox import SandboxedEnvironment

from clsweep.support.errors import RefusalError, unknown
from clsweep.support.toml_table import Table

KEYWORDS = frozenset(("and", "or", "not", "in", "if", "else", "true", "false", "True", "False"))
FUNCTIONS: dict[str, Callable[..., Any]] = {
    "min": min,
    "max": max,
    "ceil_div": lambda count, divisor: -(-count // divisor),
    "round_up": lambda count, divisor: count + -count % divisor,
    "ceil_log2": lambda count: (max(count, 1) - 1).bit_length(),
}


def _remainder(left: Any, right: Any) -> Any:
    rest = abs(left) % abs(right)
    return -rest if left < 0 else rest


def _quotient(left: Any, right: Any) -> Any:
    if isinstance(left, float) or isinstance(right, float):
        return left / right
    return (left - _remainder(left, right)) // right


def _power(base: Any, exponent: Any) -> Any:
    if isinstance(base, int) and isinstance(exponent, int) and exponent < 0:
        raise ValueError(f"it raises an integer to the power {exponent}")
    return base**exponent


class _AsInTheHost(SandboxedEnvironment):
    intercepted_binops = frozenset(("/", "%", "**"))
    default_binop_table = {"/": _quotient, "%": _remainder, "**": _power}  # noqa: RUF012


@functools.cache
def _environment(keeps_fractions: bool) -> SandboxedEnvironment:
    kind = SandboxedEnvironment if keeps_fractions else _AsInTheHost
    environment = kind(undefined=jinja2.StrictUndefined)
    environment.globals.update(FUNCTIONS)
    return environment


def value_of(expression: str, names: Mapping[str, object], keeps_fractions: bool = False) -> Any:
    """With `keeps_fractions`, `/` and `%` are Python's and not C's."""
    try:
        value = _compiled(expression, keeps_fractions)(names)
        return str(value) if isinstance(value, jinja2.Undefined) else value  # Which raises.
    except (
        *(jinja2.TemplateError, ArithmeticError, AttributeError),
        *(RecursionError, TypeError, ValueError),
    ) as error:
        raise RefusalError(f"expression {expression!r}: {error}") from error


def evaluate(expression: str, names: Mapping[str, object], keeps_fractions: bool = False) -> int:
    value = value_of(expression, names, keeps_fractions)
    is_number = isinstance(value, int) or (isinstance(value, float) and math.isfinite(value))
    if not is_number or (value != int(value) and not keeps_fractions):
        raise RefusalError(f"expression {expression!r}: found {value!r}, expected a whole number")
    return int(value)


def syntax_of(expression: str) -> jinja2.nodes.Expr:
    """Of one whose names were checked."""
    return jinja2.parser.Parser(
        _environment(False), expression, state="variable"
    ).parse_expression()


@functools.cache
def variables_in(expression: str) -> frozenset[str]:
    """Also of one that does not parse, for which the host has the message."""
    try:
        tree = _environment(False).parse("{{ " + expression + " }}")
        called = {id(call.node) for call in tree.find_all(jinja2.nodes.Call)}
        names = tree.find_all(jinja2.nodes.Name)
        return frozenset(name.name for name in names if id(name) not in called)
    except (jinja2.TemplateError, RecursionError):
        return frozenset(re.findall(r"\b[A-Za-z_]\w*", expression)) - KEYWORDS - FUNCTIONS.keys()


def check_syntax(table: Table, key: str, expressions: Iterable[str]) -> None:
    """Refuses, with its line, what would otherwise fail without one when it is evaluated."""
    for expression in expressions:
        try:
            _compiled(expression, False)
        except (jinja2.TemplateError, RecursionError) as error:
            raise table.refusal(key, f"expression {expression!r}: {error}") from error


def check_names(table: Table, key: str, expressions: Iterable[str], known: list[str]) -> None:
    for expression in expressions:
        if strangers := variables_in(expression) - set(known):
            raise table.refusal(key, unknown("name", min(strangers), known))


@functools.cache
def _compiled(expression: str, keeps_fractions: bool) -> Callable[..., Any]:
    return _environment(keeps_fractions).compile_expression(expression, undefined_to_none=False)
