# SPDX-License-Identifier: BSD-3-Clause
"""Evaluates an expression for many combinations of knobs at once."""

import functools
import operator
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from jinja2 import nodes

from clsweep.spec.expressions import FUNCTIONS

Column = Any  # A NumPy array, or a number that stands for all elements of one.

_ARITHMETIC: dict[str, Callable[[Column, Column], Column]] = {
    **{"+": operator.add, "-": operator.sub, "*": operator.mul, "**": operator.pow},
    **{"/": operator.truediv, "//": operator.floordiv, "%": operator.mod},
}
_COMPARISONS: dict[str, Callable[[Column, Column], Column]] = {
    **{"eq": operator.eq, "ne": operator.ne, "lt": operator.lt, "gt": operator.gt},
    **{"lteq": operator.le, "gteq": operator.ge},
}


class NotColumnwiseError(Exception):
    """The expression must be evaluated for one combination at a time."""


class Columnwise:
    def __init__(self, names: Mapping[str, Column], keeps_fractions: bool) -> None:
        self._names, self._keeps_fractions = names, keeps_fractions
        self.faulty: Column = np.False_  # Where it divided by zero.

    def holds(self, node: nodes.Expr) -> Column:
        try:
            with np.errstate(all="raise"):
                return self._truth(node, np.True_)
        except (TypeError, ValueError, ArithmeticError) as error:
            raise NotColumnwiseError from error

    def _truth(self, node: nodes.Expr, needed: Column) -> Column:
        """`needed` is false where `and`, `or` or `if` would not have evaluated the node."""
        return _is_true(self._value(node, needed))

    def _value(self, node: nodes.Expr, needed: Column) -> Column:
        match node:
            case nodes.Const(value=int() | float() | str() as value):
                return np.asarray(value)
            case nodes.Name(name=name) if name in self._names:
                return np.asarray(self._names[name])
            case nodes.Not():
                return ~self._truth(node.node, needed)
            case nodes.Neg():
                return -_as_number(self._value(node.node, needed))
            case nodes.And() | nodes.Or():
                left = self._value(node.left, needed)
                decides = _is_true(left) == isinstance(node, nodes.Or)
                return _where(decides, left, self._value(node.right, needed & ~decides))
            case nodes.CondExpr(expr2=nodes.Expr() as otherwise):
                test = self._truth(node.test, needed)
                chosen = self._value(node.expr1, needed & test)
                return _where(test, chosen, self._value(otherwise, needed & ~test))
            case nodes.BinExpr():
                left, right = (self._value(side, needed) for side in (node.left, node.right))
                return self._calculate(node.operator, _as_number(left), _as_number(right), needed)
            case nodes.Compare():
                return self._compare(node, needed)
            case nodes.Call(node=nodes.Name(name=name), kwargs=[], dyn_args=None):
                arguments = [_as_number(self._value(each, needed)) for each in node.args]
                return self._call(name, arguments, needed)
        raise NotColumnwiseError

    def _calculate(self, sign: str, left: Column, right: Column, needed: Column) -> Column:
        are_whole = left.dtype.kind == right.dtype.kind == "i"
        if sign in ("/", "//", "%"):
            right = self._divisor(right, needed)
            if sign == "%" and not self._keeps_fractions:
                return np.fmod(left, right)
            if sign == "/" and are_whole and not self._keeps_fractions:
                return (left - np.fmod(left, right)) // right
        elif are_whole:
            largest = (float(np.abs(side).max()) for side in (left, right))
            if _ARITHMETIC["+" if sign == "-" else sign](*largest) >= 2**62:
                raise NotColumnwiseError
        return _ARITHMETIC[sign](left, right)

    def _divisor(self, divisor: Column, needed: Column) -> Column:
        if divisor.all():
            return divisor
        self.faulty = self.faulty | (needed & (divisor == 0))
        return np.where(divisor == 0, 1, divisor)

    def _compare(self, node: nodes.Compare, needed: Column) -> Column:
        left, holds = self._value(node.expr, needed), np.True_
        for link in node.ops:
            if link.op in _COMPARISONS:
                right = self._value(link.expr, needed & holds)
                left, holds = right, holds & _COMPARISONS[link.op](left, right)
            elif isinstance(link.expr, nodes.Tuple | nodes.List) and len(node.ops) == 1:
                equal = (left == self._value(each, needed) for each in link.expr.items)
                holds = functools.reduce(operator.or_, equal, np.False_) == (link.op == "in")
            else:
                raise NotColumnwiseError
        return np.asarray(holds)

    def _call(self, name: str, arguments: list[Column], needed: Column) -> Column:
        if name in ("min", "max") and len(arguments) > 1:
            return functools.reduce(np.minimum if name == "min" else np.maximum, arguments)
        if name in ("ceil_div", "round_up") and len(arguments) == 2:
            return FUNCTIONS[name](arguments[0], self._divisor(arguments[1], needed))
        if name == "ceil_log2" and len(arguments) == 1 and arguments[0].dtype.kind == "i":
            return np.searchsorted(2 ** np.arange(63), arguments[0])
        raise NotColumnwiseError


def _is_true(column: Column) -> Column:
    return column != "" if column.dtype.kind == "U" else column.astype(bool, copy=False)


def _as_number(column: Column) -> Column:
    if column.dtype.kind not in "bif":
        raise NotColumnwiseError
    return column.astype(np.int64) if column.dtype.kind == "b" else column


def _where(test: Column, chosen: Column, otherwise: Column) -> Column:
    """NumPy would convert one side, and an integer divides unlike a real."""
    if len({side.dtype.kind.replace("b", "i") for side in (chosen, otherwise)}) > 1:
        raise NotColumnwiseError
    return np.where(test, chosen, otherwise)
