# SPDX-License-Identifier: BSD-3-Clause
"""The search engine on synthetic spaces, and the Pareto front."""

import itertools
import math
import statistics
import sys

import numpy as np
import pytest

from clsweep.search import STRATEGIES
from clsweep.search.acquisition import expected_advance, expected_closing, front_of
from clsweep.search.candidates import Candidates
from clsweep.search.engine import Search
from clsweep.search.features import Features
from clsweep.search.pareto import by_area_basis, pareto_front
from clsweep.search.pool import Pool
from clsweep.search.surrogate import Surrogate
from clsweep.support.errors import RefusalError
from sweeping import call

SIZES = (1, 2, 4, 8, 16, 32, 64)
SPACE = [dict(zip("ABC", values, strict=True)) for values in itertools.product(SIZES, repeat=3)]


def bowl(design):
    """A time of 1 at A=16 B=2 C=8, and at least 1.28 everywhere else."""
    best = {"A": 16, "B": 2, "C": 8}
    return [math.exp(sum(math.log2(design[knob] / best[knob]) ** 2 for knob in best) / 4)]


def trade(design):
    """Time and area. Any C but 8 wastes both, and the largest designs do not fit."""
    width, waste = design["A"] * design["B"], 1 + abs(math.log2(design["C"] / 8))
    return None if width > 512 else [waste / width**0.5, waste * (20 + width)]


def search_of(space, *arguments, **options):
    return Search(Candidates.from_mappings(space), *arguments, **options)


def visit(search, judge, budget, batch=1, space=SPACE):
    order = []
    while proposed := search.propose(min(batch, budget - len(order))):
        order += proposed
        for index in proposed:
            search.tell(index, judge(space[index]))
    return order


@pytest.mark.parametrize("strategy", STRATEGIES)
@pytest.mark.parametrize("batch", [1, 5])
def test_each_design_is_visited_once_until_none_is_left(strategy, batch):
    space = SPACE[::19]
    order = visit(search_of(space, 2, strategy), trade, 100, batch, space)
    assert sorted(order) == list(range(len(space)))


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_the_seed_decides_the_order(strategy):
    first, again, other = (visit(search_of(SPACE, 2, strategy, s), trade, 12) for s in (3, 3, 4))
    assert first == again
    assert first != other


@pytest.mark.parametrize("batch", [1, 3])
def test_a_search_that_is_told_the_same_goes_on_the_same(batch):
    whole = visit(search_of(SPACE, 2), trade, 21, batch)
    for stop in (3, 15):
        resumed = search_of(SPACE, 2)
        for index in whole[:stop]:
            resumed.tell(index, trade(SPACE[index]))
        assert visit(resumed, trade, 21 - stop, batch) == whole[stop:]


@pytest.mark.parametrize("told", [0, 10])
def test_a_batch_holds_new_designs_and_starts_with_a_smaller_batch(told):
    search = search_of(SPACE, 2)
    visited = visit(search, trade, told)
    batch = search.propose(4)
    assert len(set(batch) - set(visited)) == 4
    assert search.propose(2) == batch[:2]


@pytest.mark.parametrize("seed", range(3))
def test_a_batch_spreads_out(seed):
    search = search_of([{"A": value} for value in range(200)], seed=seed)
    for index, time in {0: 3, 40: 1, 80: 3, 120: 3, 160: 1, 199: 3}.items():
        search.tell(index, [time])
    assert min(np.diff(sorted(search.propose(4)))) > 10


def test_the_search_opens_with_the_smallest_design_and_then_the_farthest():
    opening = [SPACE[index] for index in search_of(SPACE).propose(2)]
    assert opening == [dict.fromkeys("ABC", 1), dict.fromkeys("ABC", 64)]


def test_the_model_beats_random_on_one_objective():
    def best(strategy, seed):
        order = visit(search_of(SPACE, 1, strategy, seed), bowl, 25)
        return min(bowl(SPACE[index])[0] for index in order)

    assert [best("model", seed) for seed in range(3)] == [1, 1, 1]
    assert statistics.mean(best("random", seed) for seed in range(20)) > 1.2


def test_the_model_beats_random_on_a_front():
    def optimal(strategy, seed):
        designs = [SPACE[index] for index in visit(search_of(SPACE, 2, strategy, seed), trade, 30)]
        return len({each["A"] * each["B"] for each in designs if each["C"] == 8 and trade(each)})

    assert min(optimal("model", seed) for seed in range(4)) >= 7  # Of 10.
    assert statistics.mean(optimal("random", seed) for seed in range(20)) < 4


def test_the_model_keeps_away_from_where_designs_fail():
    def judge(design):
        """The trend points straight at the failures, which are 4 in 7 of the space."""
        return None if design["A"] > 4 else [bowl(design | {"A": 16})[0] / design["A"]]

    outcomes = [judge(SPACE[index]) for index in visit(search_of(SPACE), judge, 30)]
    assert outcomes[6:].count(None) <= 6
    assert [0.25] in outcomes


@pytest.mark.parametrize(
    "judge",
    [
        lambda design: None,
        lambda design: [1.0],
        lambda design: [0],
        lambda design: [design["A"] - 8],
        lambda design: [2.0] if design["A"] == 1 else None,
    ],
    ids=["all fail", "constant", "zero", "negative", "few work"],
)
@pytest.mark.filterwarnings("error")
def test_outcomes_that_teach_little_do_not_stop_the_search(judge):
    assert len(set(visit(search_of(SPACE), judge, 12))) == 12


@pytest.mark.parametrize("space", [[], [{}], [{"A": 1}] * 9])
def test_spaces_without_a_knob_that_varies(space):
    assert sorted(visit(search_of(space), lambda _: [1], 20, space=space)) == list(
        range(len(space))
    )


@pytest.mark.parametrize(
    ("index", "objectives"),
    [(0, [1]), (-1, [1]), (len(SPACE), [1]), (1, [1, 2]), (1, [math.nan]), (1, [math.inf])],
)
def test_a_bad_outcome_is_refused(index, objectives):
    search = search_of(SPACE, strategy="random")
    search.tell(0, None)
    with pytest.raises(ValueError, match="expected"):
        search.tell(index, objectives)


def test_an_unknown_strategy_is_refused():
    with pytest.raises(RefusalError, match="did you mean random"):
        search_of(SPACE, strategy="randon")


@pytest.mark.parametrize(
    ("settings", "columns"),
    [
        ([1, 2, 16], [[0, 0.25, 1]]),
        ([0, 1, 100], [[0, 0.5, 1]]),
        ([True, False, True], [[0, 1, 0]]),
        (["a", "b", "a"], [[1, 0, 1]]),
        (["a", "b", "c"], [[1, 0, 0], [0, 1, 0], [0, 0, 1]]),
        ([1, None, 4], [[0, 0.5, 1], [0, 1, 0]]),
    ],
)
def test_features(settings, columns):
    candidates = [{"SAME": 4} | ({} if each is None else {"A": each}) for each in settings]
    features = Features(Candidates.from_mappings(candidates))
    np.testing.assert_allclose(features.axes.of(range(len(settings))).T, columns)


@pytest.mark.parametrize(
    ("sizes", "columns"),
    [
        ([16, 32, 48, 64, 96], [[0, 0.5, 0, 1, 0.5], [1, 1, 0, 1, 0]]),
        ([1, 2, 8, 16, 32], []),
        ([0.5, 2, 3, 4, 6], []),
        ([0, 1, 3, 4, 6], []),
        ([1, 2, 3, 4], []),
    ],
)
def test_sizes_are_alike_by_their_factors_of_two(sizes, columns):
    features = Features(Candidates.from_mappings([{"a": size} for size in sizes]))
    assert features.factors.of(range(len(sizes))).T.tolist() == columns


def test_knobs_that_the_same_designs_lack_are_told_apart():
    space = [{}, *({"A": a, "B": b} for a in (1, 2) for b in (1, 2))]
    rows = Features(Candidates.from_mappings(space)).axes.of(range(5))
    assert len(np.unique(rows, axis=0)) == 5


def test_the_model_learns_that_sizes_must_fill_warps():
    def judge(design):
        return [(1 + math.log2(design["size"] / 320) ** 2) * (3 if design["size"] % 32 else 1)]

    space = [{"size": size} for size in range(4, 1028, 4)]
    assert {"size": 320} in [space[i] for i in visit(search_of(space), judge, 20, space=space)]


@pytest.mark.filterwarnings("error")
def test_the_trend_extrapolates_from_values_without_noise():
    surrogate = Surrogate(Features(Candidates.from_mappings([{"A": a} for a in range(200)])))
    surrogate.learn(list(range(100)), np.arange(100.0))
    assert surrogate.predict([199])[0] == pytest.approx([199], rel=0.02)


def test_only_a_search_imports_scikit_learn():
    others = "clsweep.cli, clsweep.running.tuning, clsweep.analysis.report"
    call(sys.executable, "-c", f"import sys, {others}; assert 'sklearn' not in sys.modules")


def test_a_space_far_larger_than_the_pool_is_searched_and_resumed():
    choices = np.indices([4] * 9, np.int32).reshape(9, -1).T
    candidates = Candidates({f"k{knob}": (1, 2, 4, 8) for knob in range(9)}, choices)

    def judge(design):
        return [2.0 ** abs(design - [3, 0, 0, 3, 3, 0, 3, 0, 3]).sum()]

    order = visit(Search(candidates), judge, 24, space=choices)
    assert [1] in [judge(choices[index]) for index in order]
    resumed = Search(candidates)
    for index in order[:20]:
        resumed.tell(index, judge(choices[index]))
    assert visit(resumed, judge, 4, space=choices) == order[20:]


def test_candidates_keep_a_truth_value_apart_from_a_number():
    candidates = Candidates.from_mappings([{"a": 1}, {"a": True, "B": "x"}, {"a": 1.0}])
    assert repr(candidates.settings) == "{'a': (1, True), 'B': (None, 'x')}"
    assert candidates.choices.tolist() == [[0, 0], [1, 1], [0, 0]]
    with pytest.raises(ValueError, match="expected a column for each of 1 knobs"):
        Candidates({"a": (1, True)}, candidates.choices)


def test_what_designs_promise():
    front = front_of(np.array([[0.0, 4], [4, 0], [4, 0], [4, 4]]))
    assert front.tolist() == [[0, 4], [4, 0]]
    one_draw = np.array([[[1.0, 1], [2, 2], [5, 5]]])
    assert expected_advance(one_draw, front) == pytest.approx([3, 2, 0], abs=1e-8)
    # The true front has three points, and only (1, 1) is still to be found.
    assert expected_closing(one_draw, front) == pytest.approx([3 / 3, 2 / 3, 0])


def test_the_front_keeps_equals_and_skips_rows_without_an_objective():
    points = [(3, 1), (1, 5), (2, 5), (2, 2), (2, 2), (3, 2), (0, None), (0, "n/a"), (0, True)]
    rows = [{"time": time, "logic": logic} for time, logic in points]
    assert pareto_front(rows, ["time", "logic"]) == [rows[1], rows[3], rows[4], rows[0]]
    assert pareto_front(rows[:6], ["time"]) == [rows[1]]
    assert pareto_front([], ["time"]) == []


def test_the_front_of_three_objectives_matches_its_definition():
    points = np.random.default_rng(1).integers(0, 20, (200, 3))
    optimal = [p for p in points if not ((points <= p).all(1) & (points < p).any(1)).any()]
    rows = [dict(zip("abc", point, strict=True)) for point in points.tolist()]
    found = [list(row.values()) for row in pareto_front(rows, "abc")]
    assert found == sorted(point.tolist() for point in optimal)


def test_areas_are_grouped_by_how_they_were_counted():
    fitted = {"logic_unit": "ALM", "area_scope": "chip", "area_stage": "fitted"}
    estimated = fitted | {"area_stage": "estimate"}
    assert by_area_basis([fitted, {}, estimated, fitted]) == {
        "ALM, chip, fitted": [fitted, fitted],
        "": [{}],
        "ALM, chip, estimate": [estimated],
    }


def test_joined_candidates_are_those_of_their_designs():
    first = Candidates({"A": (4, 8), "B": (1,)}, np.array([[1, 0], [0, 0]], np.int32))
    second = Candidates({"A": (8, 16)}, np.array([[0], [1]], np.int32))
    joined = Candidates.joined([({"variant": "p"}, first), ({"variant": "q"}, second)])
    designs = [
        [values[at] for values, at in zip(joined.settings.values(), row, strict=True)]
        for row in joined.choices
    ]
    assert designs == [["p", 8, 1], ["p", 4, 1], ["q", 8, None], ["q", 16, None]]


def test_the_nearest_designs_differ_in_the_fewest_knobs():
    space = [{"A": a, "B": b, "C": c} for a, b, c in ["aaa", "aab", "abb", "bbb", "bba", "ccc"]]
    pool = Pool(Candidates.from_mappings(space), np.array([5, 3, 1, 0, 2, 4]))
    assert pool.nearest_of([1, 2, 4, 5], [0]) == [1]
    assert pool.nearest_of([5, 4, 2], [0]) == [4, 2]
    assert pool.nearest_of([1, 2, 5], [0, 3]) == [1, 2]
