# SPDX-License-Identifier: BSD-3-Clause
"""Expressions, and the designs that a space's constraints leave."""

import itertools

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from clsweep import RefusalError
from clsweep.designs.request import SpaceRequest
from clsweep.designs.selection import Constraint
from clsweep.designs.space import MAX_SEARCHED, points_of
from clsweep.spec.expressions import value_of
from clsweep.spec.operation import load_operation
from clsweep.support import bindings
from own_kernels import step, sweep, write_operation
from sweeping import call, results

VALUES = {"a": (-7, 0, 2, 9), "b": (1, 0, -3), "r": (0.5, 2.0), "t": ("x", "y"), "f": (True, False)}
FORMS = [
    *(f"({{}} {sign} {{}})" for sign in ("+", "-", "*", "/", "//", "%", "and", "or", "<", "==")),
    *("(not {})", "(-{})", "({} if {} else {})", "({} <= {} < {})", "({} in (2, {}))"),
    *("({} not in [0, 1])", "min({}, {})", "max({}, 1, {})", "({} ** 2)"),
]
LEAVES = st.sampled_from(["a", "b", "r", "f", "3", "(t == 'x')", "ceil_div(a, b)", "ceil_log2(a)"])
EXPRESSIONS = st.recursive(
    LEAVES,
    lambda parts: st.builds(str.format, st.sampled_from(FORMS), parts, parts, parts),
    max_leaves=7,
)


def one_by_one(constraints):
    """The valid combinations, or None if one is faulty that no constraint rules out."""
    valid = set()
    for indices in itertools.product(*(range(len(each)) for each in VALUES.values())):
        names = {knob: VALUES[knob][at] for knob, at in zip(VALUES, indices, strict=True)}
        outcomes = set()
        for each in constraints:
            try:
                outcomes.add(bool(value_of(each.text, names, each.is_exact)))
            except RefusalError:
                outcomes.add(None)
        if False not in outcomes:
            if None in outcomes:
                return None
            valid.add(indices)
    return valid


@settings(max_examples=300, deadline=None, derandomize=True)
@given(st.lists(st.builds(Constraint, EXPRESSIONS, st.just({}), st.booleans()), max_size=3))
def test_pruning_gives_what_one_by_one_gives(constraints):
    try:
        choices, _ = bindings.call("combinations", VALUES, constraints, 1000)
        found = set(map(tuple, np.frombuffer(choices, "i4").reshape(-1, len(VALUES)).tolist()))
    except RefusalError:
        found = None
    assert found == one_by_one(constraints)


MEANINGS = {
    "n / 5 * 5": 20,
    "-n / 5": -4,
    "-n // 5": -5,
    "-n % 5": -4,
    "n / 5.0": 4.8,
    "n * GAIN + 1e1": 22,
    "2 ** 3 ** 2 + -2 ** 2": 68,
    "-2 ** (n - 22)": 4,
    "n / ZERO if ZERO else 7": 7,
    "ZERO and n / ZERO or 3": 3,
    "1 < n <= 24 and not n > 24": 1,
    "((n, 2) in ((24, 1), (8, 2))) + 2 * ((n, 2) in [(1, 1), (24, 2.0)])": 2,
    "(1, n) not in ()": 1,
    "(n in (8, 24)) + (n not in [8]) + FUSED + true": 4,
    "2 if KIND == 'wide' else 1": 2,
    "min(n, 9, 30) + max(1, GAIN)": 10,
    "ceil_div(n, 5) + round_up(n, 5) + ceil_log2(n) + real_bytes": 39,
}


def test_an_expression_means_the_same_in_every_key(tmp_path):
    names = [f"v{index}" for index in range(len(MEANINGS))]
    pairs = list(zip(names, MEANINGS, strict=True))
    constraints = ", ".join(f'"({text}) == {value}"' for text, value in MEANINGS.items())
    keys = f"""knobs = {{ GAIN = [0.5], ZERO = [0], FUSED = [true], KIND = ["wide"] }}
constraints = [{constraints}]
defines = {{ {", ".join(f'{name.upper()} = "({text}) * 1.0"' for name, text in pairs)} }}"""
    body = " ".join(f"*y++ = {name}; *y++ = {name.upper()};" for name in names)
    kernel = (
        f"kernel void k({', '.join(f'double {n}' for n in names)}, global double* y) {{{body}}}"
    )
    launch = step([*(f"double {name} = {text}" for name, text in pairs), "double* y"], "k", 1, 1)
    case = f'return Case({{"y": np.repeat({list(MEANINGS.values())}, 2)}}, {{"y": 0}})'
    assert sweep(write_operation(tmp_path / "own", kernel, case, keys, launch)).statuses == ["ok"]


@pytest.mark.parametrize(
    ("constraint", "advice"),
    [
        ("A / 2 == 2", "5 / 2 is no whole number; write it like 5 // 2"),
        ("-A % 3 == 1", "the sign of -4 % 3 is in doubt"),
        ("A is even", "write a filter or a test as arithmetic"),
        ("A | abs > 4", "write a filter or a test as arithmetic"),
    ],
)
def test_a_templates_constraint_that_meant_something_else_is_refused(tmp_path, constraint, advice):
    keys = f'template = "k.cl"\nknobs = {{ A = [4, 5] }}\nconstraints = ["{constraint}"]'
    with pytest.raises(RefusalError, match=advice):
        points_of(load_operation(str(write_operation(tmp_path, keys=keys))), SpaceRequest())


def test_a_division_that_had_one_meaning_keeps_it(tmp_path):
    for key, constraint in (("source", "A / 2 == 2"), ("template", "4 * A / 2 < 11")):
        keys = f'{key} = "k.cl"\nknobs = {{ A = [4, 5, 6] }}\nconstraints = ["{constraint}"]'
        operation = load_operation(str(write_operation(tmp_path, keys=keys)))
        assert [point.knobs["A"] for point in points_of(operation, SpaceRequest())] == [4, 5]


def write_large(folder, constraints, knobs=8):
    values = ", ".join(f"K{index} = {list(range(10))}" for index in range(knobs))
    uses = " + ".join(f"K{index}" for index in range(knobs))
    keys = f"knobs = {{ {values} }}\nconstraints = {constraints}"
    return write_operation(folder, keys=keys, steps=step(group=f"1 + {uses}"))


def test_a_search_takes_a_million_designs_of_a_hundred_million(tmp_path):
    own = write_large(tmp_path / "own", ["K0 == K7", "(K1 + K2 + K3) % 10 == 3"])
    flags = ["--budget=8", "--samples=1", "--finalists=0", "--out", tmp_path]
    assert "of 1,000,000 designs" in call("clsweep", "tune", own, *flags).stderr
    rows = results(tmp_path)
    assert len(rows) == 8 and all(row["K0"] == row["K7"] and row["status"] == "ok" for row in rows)


@pytest.mark.parametrize(
    ("constraints", "knobs", "limit", "cause"),
    [
        (["K0 == K7"], 8, MAX_SEARCHED, "over 1,000,000 valid designs"),
        ([], 5, 10_000, "over 10,000 valid designs.*`tune`"),
        (["K0 > 9"], 10, MAX_SEARCHED, "10,000,000,000 combinations.*at most 1,000,000,000"),
    ],
)
def test_a_limit_that_is_hit_is_named(tmp_path, constraints, knobs, limit, cause):
    operation = load_operation(str(write_large(tmp_path, constraints, knobs)))
    with pytest.raises(RefusalError, match=cause):
        points_of(operation, SpaceRequest(), limit)
