# SPDX-License-Identifier: BSD-3-Clause
"""What the terminal, the report and the tables say of a winner, so that all say the same."""

import math
from collections.abc import Iterator, Sequence

from clsweep.analysis import ranks, wording
from clsweep.analysis.estimate import Estimate, geometric_mean
from clsweep.support.columns import Row, knobs_of, positive

_NOTABLE = 1.05  # A smaller factor explains nothing.
_NEAR_ITS_LIMIT_PERCENT = 45
_MOSTLY = 0.7
_LEVEL = 0.001  # A smaller loss is rounding.
_NOISY = 2  # The ratio of the ends of an interval.
_UNEVEN = 2  # The standard deviation of the rows' lengths, over their mean.
_PROPERTIES = {
    "all_equal": "all values are equal",
    "constant_diagonals": "each diagonal has one value",
    "exact_in_f32": "the values are exact in f32",
    "symmetric": "the matrix is symmetric",
}


def at_ranked_time(row: Row, column: str) -> float | None:
    """The CSV's rates and shares belong to `time_ms`, and people see those of the ranked time."""
    if not (positive(row, column) and ranks.is_timed(row) and ranks.time_of(row).value > 0):
        return None
    return float(row[column]) * ranks.sweep_time(row) / ranks.time_of(row).value


def rate(row: Row) -> tuple[float, str] | None:
    """Gives the rate in GFLOP/s, or else in millions of the operation's own items a second."""
    if gflops := at_ranked_time(row, "gflops"):
        return gflops, "GFLOP/s"
    if items := at_ranked_time(row, "items_per_s"):
        return items / 1e6, f"M {row.get('item_unit', 'items')}/s"
    return None


def share(row: Row) -> float | None:
    """Gives the percentage of its own limit that the design reaches."""
    return at_ranked_time(row, "limit_percent")


def speedup(row: Row) -> Estimate | None:
    has_one = positive(row, "speedup")
    return Estimate.of(row, "speedup", "speedup_low", "speedup_high") if has_one else None


def rival(rows: Sequence[Row]) -> str:
    """Says what the rows' speed-ups refer to."""
    return "incumbent" if any(row.get("speedup_over_incumbent") for row in rows) else "library"


def on_the_hosts_clock(row: Row) -> bool:
    """Whether the two times of the row's speed-up include the launch."""
    return "wall" in str(row.get("speedup_by"))


def explanation(contest: Sequence[Row]) -> list[str]:
    """Says what there is to know of a contest's winner, besides its time."""
    winner, *others = ranks.ranked(contest)
    sentences = (
        off_target(winner),
        against_reference(winner),
        _noise(winner),
        " ".join(filter(None, (_why_it_wins(winner, others), _what_holds_it_back(winner)))),
        _on_the_calling_thread(winner),
        _against_library(winner) or _cost_of_a_launch(winner),
        _payback(winner, others),
    )
    return list(filter(None, sentences))


def off_target(row: Row) -> str | None:
    if not row.get("off_target"):
        return None
    return (
        f"This is an FPGA design, timed on {row.get('device', 'another device')}. "
        "Its time and its rank say nothing of its speed on a board."
    )


def against_reference(row: Row) -> str | None:
    if "reference" not in row:
        return None
    return f"Here `ok` means that a design agrees with {row['reference']}, which nothing checks."


def best_for_all(best: ranks.Overall | None, inputs: int) -> str | None:
    if inputs < 2:
        return None
    if best is None:
        return "No design is ok on every input."
    worst = f"It is furthest behind a winner on {best.input}"
    how = (
        f"{worst}, where it takes {wording.longer(best.loss)}."
        if best.loss > _LEVEL
        else "It is as fast as the winner on each."
    )
    return f"Best single design for the {inputs:,} inputs: {best.design}. {how}"


def mean_speedup(winners: Sequence[Row]) -> str | None:
    compared = [(found, row) for row in winners if (found := speedup(row))]
    if len(compared) < 2:
        return None
    mean = geometric_mean([found for found, _ in compared])
    lowest, row = min(compared, key=lambda each: each[0].value)
    over = "incumbent" if rival(winners) == "incumbent" else "fastest library"
    return (
        f"The {len(compared):,} inputs' own winners have a speed-up of {wording.ratio(mean)} "
        f"over the {over}, in geometric mean. It is lowest on {row['input']}, at "
        f"{wording.ratio(lowest)}."
    )


def _noise(row: Row) -> str | None:
    low, high = ranks.time_of(row).interval or (0, 0)
    if high <= _NOISY * low:
        return None
    return (
        "Its times vary too much to trust these figures. Run again with --force on a quiet machine."
    )


def _why_it_wins(winner: Row, others: Sequence[Row]) -> str | None:
    beaten = [row for row in others if row.get("tied") is not True]
    if not beaten:
        return None
    if savings := list(_savings(winner, beaten)):
        return f"It wins because it {' and '.join(savings)}."
    # The incumbent has the same method, and knobs that no row shows.
    beaten = [row for row in beaten if not row.get("incumbent")]
    if winner.get("incumbent") or not beaten:
        return None
    of_other_variants = (row for row in beaten if row.get("variant") != winner.get("variant"))
    runner_up = next(of_other_variants, beaten[0])
    if 1 + (loss := ranks.loss(runner_up, winner)) < _NOTABLE:
        return None
    behind = f"takes {wording.longer(loss)}"
    if runner_up.get("variant") != winner.get("variant"):
        other = (
            f"the best design of the variant {runner_up['variant']}"
            if "variant" in runner_up
            else runner_up["design"]
        )
        return f"It wins by its method: {other} {behind}."
    own = knobs_of(winner)
    changed = [
        f"{name}={wording.knob_value(value)}"
        for name, value in knobs_of(runner_up).items()
        if own.get(name) != value
    ]
    return f"It wins by its knobs: with {' and '.join(changed)} it {behind}." if changed else None


def _savings(winner: Row, beaten: Sequence[Row]) -> Iterator[str]:
    """Lists the kinds of work of which the winner does less than the designs that it beats."""

    def saves(column: str, plain: float) -> bool:
        own = positive(winner, column) or math.inf
        return _NOTABLE * own < min(plain, max(row.get(column, 0) for row in beaten))

    if saves("own_flops", winner.get("flops", 0)):
        yield f"does {winner['own_flops'] / winner['flops']:.0%} of the plain flops"
    if saves("moved_bytes", winner.get("bytes", 0)):
        moved, plain = wording.size(winner["moved_bytes"]), wording.size(winner["bytes"])
        yield f"reads and writes {moved} where the plain format needs {plain}{_structure(winner)}"
    if winner.get("limit") == "launch" and saves("launches", math.inf):
        yield f"needs fewer launches ({winner['launches']})"


def _structure(row: Row) -> str:
    properties = str(row.get("properties")).split()
    if used := [_PROPERTIES[name] for name in properties if name in _PROPERTIES]:
        return f", since {' and '.join(used)}"
    features = row.get("features", {})
    if (diagonal := features.get("on_diagonals", 0)) > _MOSTLY:
        return f", for a matrix in which {diagonal:.0%} of the entries continue a diagonal"
    if (adjacent := features.get("adjacent", 0)) > _MOSTLY:
        return f", for a matrix with {adjacent:.0%} of its entries side by side"
    return ""


def _what_holds_it_back(row: Row) -> str | None:
    if (reached := share(row)) is None:
        return None
    amount = wording.percent(reached)
    amount += f" by the {row['profile']} datasheet" if "profile" in row else ""
    cause = _cause_of_limit(row)
    if reached > 100 * _NOTABLE:
        return f"It is at {amount} of its limit, so the estimate for {cause} is too pessimistic."
    if reached >= _NEAR_ITS_LIMIT_PERCENT:
        return f"It reaches {amount} of its limit, and is held back by {cause}."
    features = row.get("features", {})
    if row.get("ranked_by_host") or row.get("wall_ms", 0) > 1.5 * row["time_ms"]:
        rest = "The problem is too small to keep the device busy."
    elif row.get("operation") != "bfs" and features.get("unevenness", 0) > _UNEVEN:
        times = wording.number(features["longest"], 2)
        rest = f"The rows are uneven, and the longest has {times} times the mean length."
    else:
        rest = "The rest of its time goes to instructions and waits that the limit does not count."
    return f"It reaches only {amount} of its limit, which is set by {cause}. {rest}"


def _cause_of_limit(row: Row) -> str:
    def at(column: str, unit: str) -> str:
        return f" ({wording.number(row[column], 3)} {unit})" if positive(row, column) else ""

    return {
        "compute": f"the device's arithmetic{at('peak_gflops', 'GFLOP/s')}",
        "memory": f"the bandwidth of main memory{at('limit_gbps', 'GB/s')}",
        "cache": f"the bandwidth of the cache that holds its data{at('limit_gbps', 'GB/s')}",
        "scatter": "scattered reads that miss the nearest cache",
        "launch": "the cost of launching its kernels",
    }.get(row.get("limit", ""), "the device")


def _against_library(row: Row) -> str | None:
    if (found := speedup(row)) is None or not row.keys() >= {"speedup_own_ms", "speedup_over"}:
        return None
    name, kind = row["speedup_over"], rival([row])
    if name == row["design"]:
        return "It is the incumbent, and no other design is faster."
    own, theirs = (wording.number(row[f"speedup_{side}_ms"]) for side in ("own", "library"))
    clock = "On the device's clock"
    if on_the_hosts_clock(row):
        clock = "On the host's clock, which includes the launch,"
    source = ""
    if "final_ms" in row and "final" not in str(row.get("speedup_by")):
        source = f" Both times are from before the final, which had no fair time for the {kind}."
    low, high = found.interval or (found.value, found.value)
    if high < 1:
        outcome = f"The {kind} {name} is the fastest."
    else:
        outcome = f"It {'beats' if low > 1 else 'is level with'} the {kind} {name}."
    return (
        f"{outcome} {clock} the design takes {own} ms and the {kind} {theirs} ms, "
        f"a speed-up of {wording.ratio(found)}.{source}"
    )


def _on_the_calling_thread(row: Row) -> str | None:
    if not row.get("ranked_by_host"):
        return None
    where = "the calling thread and its helpers, since waking the driver's threads takes longer"
    where = where if row.get("calling_thread") else "the driver's threads"
    return (
        f"It runs on {where}. "
        "The problem is so small that these times are whole calls, on the host's clock."
    )


def _cost_of_a_launch(row: Row) -> str | None:
    if row.get("ranked_by_host"):
        return None
    in_final = "final_wall_ms" in row
    wall, device = ("final_wall_ms", "final_ms") if in_final else ("wall_ms", "time_ms")
    if not (positive(row, wall) and row[wall] > 1.1 * row.get(device, math.inf)):
        return None
    more = wording.number(row[wall] - row[device], 2)
    return f"A program that waits for each call pays another {more} ms for the launch."


def _payback(winner: Row, others: Sequence[Row]) -> str | None:
    """Says when the winner's layout has paid for itself, against the best design without one."""
    if not positive(winner, "layout_ms"):
        return None
    cost = f"Laying out its data takes {wording.number(winner['layout_ms'], 3)} ms, once"
    plain = next((row for row in others if "layout_ms" not in row), None)
    gain_ms = ranks.loss(plain, winner) * ranks.time_of(winner).value if plain else 0
    if plain is None or not 0 < gain_ms < math.inf:
        return f"{cost}."
    calls = wording.count(math.ceil(winner["layout_ms"] / gain_ms), "call")
    return f"{cost}. Against {plain['design']}, which needs no layout, that pays after {calls}."
