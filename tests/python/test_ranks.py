# SPDX-License-Identifier: BSD-3-Clause
"""Which rows are ranked together, and who wins."""

import pytest

from clsweep.analysis import ranks
from clsweep.analysis.estimate import Estimate


def row(design, time_ms, on="a", **more):
    return {"design": design, "input": on, "status": "ok", "time_ms": time_ms} | more


def names(rows):
    return [each["design"] for each in rows]


@pytest.mark.parametrize(
    "column", ["operation", "precision", "input", "device", "cache", "emulated"]
)
def test_rows_that_differ_in_more_than_design_never_meet(column):
    rows = [row("x", 1), row("y", 1) | {column: "other"}, row("z", 1, emulated=False)]
    assert list(map(names, ranks.contests(rows))) == [["x", "z"], ["y"]]


def test_only_times_on_hardware_are_ranked():
    rows = [
        row("slow", 3),
        row("wrong", 1, status="wrong"),
        row("emulated", 1, emulated=True),
        row("garbled", "n/a"),
        {"design": "built", "status": "built", "logic": 5},
        row("fast", 2),
    ]
    assert names(ranks.ranked(rows)) == ["fast", "slow"]


def test_the_ranked_time_overrules_the_sweeps():
    lucky = row("lucky", 1.0, rank=2, tied=True, ranked_ms=2.2)
    steady = row(
        "steady", 1.1, rank=1, tied=True, ranked_ms=2, ranked_low_ms=1.9, ranked_high_ms=2.1
    )
    slow = row("slow", 1.65, rank=3, tied=False, ranked_ms=3)
    assert ranks.ranked([lucky, slow, steady]) == [steady, lucky, slow]
    assert ranks.tied_with_winner([lucky, slow, steady]) == [lucky]
    assert ranks.time_of(steady) == Estimate(2, (1.9, 2.1))
    assert ranks.loss(lucky, steady) == pytest.approx(0.1)
    assert ranks.loss(slow, steady) == pytest.approx(0.5)


def test_a_replayed_space_is_ranked_and_named_by_its_knobs():
    rows = [{"A": 1, "B": "on", "time": 5}, {"A": 2, "B": "off", "time": 4}, {"A": 3}]
    assert list(map(ranks.name_of, ranks.ranked(rows))) == ["A=2 B=off", "A=1 B=on"]


def test_the_best_single_design_has_the_least_worst_loss():
    rows = [
        *(row("for-a", 1.0, "a"), row("for-a", 14, "b")),  # The best on average.
        *(row("even", 1.25, "a"), row("even", 13, "b")),
        *(row("for-b", 1.0, "a", status="crash"), row("for-b", 10, "b")),
        row("even", 1, "hopeless", status="unsupported"),
    ]
    assert ranks.best_overall(rows) == ranks.Overall("even", pytest.approx(0.3), "b")


def test_there_may_be_no_design_for_every_input():
    assert ranks.best_overall([row("x", 1, "a"), row("y", 1, "b")]) is None
    assert ranks.best_overall([]) is None
