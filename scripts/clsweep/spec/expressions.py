# SPDX-License-Identifier: BSD-3-Clause
"""The Jinja expressions of op.toml: constraints, and the size of local memory."""

import functools
import re
from collections.abc import Callable, Iterable, Mapping

import jinja2
import jinja2.meta
from jinja2.sandbox import SandboxedEnvironment

from clsweep.support.errors import RefusalError, unknown
from clsweep.support.toml_table import Table

_ENVIRONMENT = SandboxedEnvironment(undefined=jinja2.StrictUndefined)
_ENVIRONMENT.globals.update(
    min=min,
    max=max,
    ceil_div=lambda count, divisor: -(-count // divisor),
    round_up=lambda count, divisor: count + -count % divisor,
)


def as_jinja(host_expression: str) -> str:
    """The host's expressions differ only in that they divide without a remainder."""
    return host_expression.replace("/", "//")


def variables_in(host_expression: str) -> set[str]:
    return set(re.findall(r"\b[A-Za-z_]\w*\b(?!\s*\()", host_expression))


def evaluate(expression: str, names: Mapping[str, int]) -> int:
    try:
        return int(_compiled(expression)(**names))
    except (jinja2.TemplateError, ArithmeticError, RecursionError, TypeError, ValueError) as error:
        raise RefusalError(f"expression {expression!r}: {error}") from error


def check_names(table: Table, key: str, expressions: Iterable[str], known: list[str]) -> None:
    """Refuses, with its line, what would otherwise fail without one when it is evaluated."""
    for expression in expressions:
        try:
            _compiled(expression)
            used = jinja2.meta.find_undeclared_variables(
                _ENVIRONMENT.parse("{{ " + expression + " }}")
            )
        except (jinja2.TemplateError, RecursionError) as error:
            raise table.refusal(key, f"expression {expression!r}: {error}") from error
        for name in sorted(used - set(known)):
            raise table.refusal(key, unknown("name", name, known))


@functools.cache
def _compiled(expression: str) -> Callable[..., int]:
    return _ENVIRONMENT.compile_expression(expression, undefined_to_none=False)  # type: ignore[return-value]
