# SPDX-License-Identifier: BSD-3-Clause
"""Reads the Python in a T1 file without running it."""

import ast
from collections.abc import Mapping, Sequence
from typing import Any

from clsweep.spec.expressions import value_of
from clsweep.support.errors import RefusalError

Lists = Mapping[str, Sequence[Any]]

_MOST_VALUES = 100_000
_COMPOUNDS = (ast.BinOp, ast.BoolOp, ast.Compare, ast.UnaryOp, ast.IfExp)
_OPERATORS: dict[type, str] = {
    **{ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.FloorDiv: "//", ast.Mod: "%", ast.Pow: "**"},
    **{ast.Div: "* 1.0 /", ast.And: "and", ast.Or: "or", ast.Not: "not ", ast.USub: "-"},
    **{ast.Eq: "==", ast.NotEq: "!=", ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">="},
    **{ast.In: "in", ast.NotIn: "not in"},
}


def expression_from(text: str, lists: Lists) -> str:
    """Spells Python in the language of op.toml. `lists` are what an index, min and max may name."""
    return _spelled(_parsed(text), lists)


def values_from(text: str) -> list[Any]:
    """Reads lists, ranges, comprehensions and their sums."""
    return _values(_parsed(text))


def _parsed(text: str) -> ast.expr:
    try:
        return ast.parse(text.strip(), mode="eval").body
    except (SyntaxError, ValueError, RecursionError) as error:
        raise RefusalError(f"found {text[:60]!r}, expected an expression of Python") from error


def _values(node: ast.expr) -> list[Any]:
    match node:
        case ast.List(items) | ast.Tuple(items):
            return [_value(each, {}) for each in items]
        case ast.BinOp(left, ast.Add(), right):
            return _values(left) + _values(right)
        case ast.Call(ast.Name("list"), [inner], []):
            return _values(inner)
        case ast.Call(ast.Name("range"), [_, *_] as ends, []) if len(ends) <= 3:
            numbers = [_value(each, {}) for each in ends]
            if all(isinstance(each, int) for each in numbers) and numbers[2:] != [0]:
                if len(values := range(*numbers)) > _MOST_VALUES:
                    raise RefusalError(
                        f"found {len(values):,} values, expected at most {_MOST_VALUES:,}"
                    )
                return list(values)
        case ast.ListComp(item, [ast.comprehension(ast.Name(name), source, conditions)]):
            scopes = ({name: value} for value in _values(source))
            return [_value(item, s) for s in scopes if all(_value(each, s) for each in conditions)]
    raise RefusalError(
        f"found {ast.unparse(node)[:60]}, expected a list, a range or a comprehension"
    )


def _value(node: ast.expr, names: Mapping[str, object]) -> Any:
    return node.value if isinstance(node, ast.Constant) else value_of(_spelled(node, {}), names)


def _spelled(node: ast.expr, lists: Lists) -> str:
    def operand(part: ast.expr) -> str:
        text = _spelled(part, lists)
        return f"({text})" if isinstance(part, _COMPOUNDS) else text

    match node:
        case ast.Name() | ast.Constant():
            return ast.unparse(node)
        case ast.BinOp(left, ast.Mod(), right) if "-" in ast.unparse(node):
            # C and Python differ in the remainder of a negative number.
            return "{0} - {0} // {1} * {1}".format(operand(left), operand(right))
        case ast.BinOp(left, sign, right) if type(sign) in _OPERATORS:
            return f"{operand(left)} {_OPERATORS[type(sign)]} {operand(right)}"
        case ast.UnaryOp(prefix, inner) if type(prefix) in _OPERATORS:
            return f"{_OPERATORS[type(prefix)]}{operand(inner)}"
        case ast.BoolOp(word, parts):
            return f" {_OPERATORS[type(word)]} ".join(map(operand, parts))
        case ast.Compare(left, signs, others) if all(type(each) in _OPERATORS for each in signs):
            pairs = zip(signs, others, strict=True)
            return operand(left) + "".join(f" {_OPERATORS[type(s)]} {operand(o)}" for s, o in pairs)
        case ast.IfExp(condition, chosen, other):
            return f"{operand(chosen)} if {operand(condition)} else {operand(other)}"
        case ast.List(items) | ast.Tuple(items):
            return f"({', '.join(map(operand, items))})"
        case ast.Subscript(ast.Name(name), ast.Constant(int(at))) if at < len(lists.get(name, ())):
            return repr(lists[name][at])
        case ast.Call(ast.Name("min" | "max" as name), [ast.Name(knob)], []) if lists.get(knob):
            return repr((min if name == "min" else max)(lists[knob]))
        case ast.Call(ast.Name("min" | "max" as name), items, []):
            return f"{name}({', '.join(map(operand, items))})"
    raise RefusalError(f"found {ast.unparse(node)[:60]}, which the expressions of op.toml lack")
