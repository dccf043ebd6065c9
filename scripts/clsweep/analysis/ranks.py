# SPDX-License-Identifier: BSD-3-Clause
"""Says which rows may be ranked together, and which row wins."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from clsweep.analysis.estimate import Estimate
from clsweep.support.columns import CONTEST, Row, is_number, knobs_of

# Times can be compared only where all of these columns agree.
SETTING = (*(name for name in CONTEST if name != "input"), "label", "emulated")
# These columns hold better evidence than the sweep's own time, each with the ends of its interval.
_TIMES = {f"{name}_ms": (f"{name}_low_ms", f"{name}_high_ms") for name in ("ranked", "final")}


@dataclass(frozen=True)
class Overall:
    """The design to take if a single design must serve every input."""

    design: str
    loss: float  # The loss is 0.25 if the design takes a quarter longer than an input's winner.
    input: str  # The design loses most on this input.


def settings(rows: Iterable[Row]) -> list[list[Row]]:
    """Groups the rows that differ only in design and input, in order of appearance."""
    return _grouped(rows, SETTING)


def contests(rows: Iterable[Row]) -> list[list[Row]]:
    """Groups the rows that differ only in design, failures included, in order of appearance."""
    return _grouped(rows, (*SETTING, "input"))


def varying(rows: Sequence[Row]) -> list[str]:
    """Lists the columns that tell the rows' contests apart."""
    return [name for name in CONTEST if len({row.get(name) for row in rows}) > 1]


def ranked(contest: Iterable[Row]) -> list[Row]:
    """Sorts the designs that have a time on hardware by `rank`, and else by time."""
    return sorted((row for row in contest if is_timed(row) and not is_library(row)), key=_place)


def winners(rows: Iterable[Row]) -> list[Row]:
    return [row for contest in contests(rows) for row in ranked(contest)[:1]]


def libraries(contest: Iterable[Row]) -> list[Row]:
    """Lists the libraries that have a time, with the fastest first."""
    timed = (row for row in contest if is_timed(row) and is_library(row))
    return sorted(timed, key=lambda row: (-row.get("speedup", 0), sweep_time(row)))


def is_library(row: Row) -> bool:
    return row.get("kind") == "library"


def tied_with_winner(contest: Iterable[Row]) -> list[Row]:
    """Lists the designs that the final could not tell from the winner, with the best first."""
    return [row for row in ranked(contest)[1:] if row.get("tied") is True]


def best_overall(rows: Iterable[Row]) -> Overall | None:
    """Finds the design with the least worst loss, among the designs that are ok on every input.

    An input on which nothing is ok says nothing about the designs, and is left out.
    """
    rankings = [ranking for ranking in map(ranked, contests(rows)) if ranking]
    losses: dict[str, dict[str, float]] = defaultdict(dict)
    for ranking in rankings:
        for row in ranking:
            losses[name_of(row)].setdefault(row.get("input", ""), loss(row, ranking[0]))
    complete = {name: each for name, each in losses.items() if len(each) == len(rankings)}
    if not complete:
        return None
    best = min(complete, key=lambda name: sorted(complete[name].values(), reverse=True))
    worst_input, worst_loss = max(complete[best].items(), key=lambda entry: entry[1])
    return Overall(best, worst_loss, worst_input)


def loss(row: Row, winner: Row) -> float:
    """How much longer than the winner a design takes, as a share of the winner's time."""
    # The machine may have drifted between the sweep and the final, so their times never mix.
    column = next((c for c in _TIMES if _is_time(row.get(c)) and _is_time(winner.get(c))), "")
    time, best = (each[column] if column else sweep_time(each) for each in (row, winner))
    if time <= best:
        return 0.0
    return float(time / best - 1) if best else math.inf


def is_timed(row: Row) -> bool:
    """An emulator's time says nothing about hardware. A replayed space has no `status`."""
    return (
        row.get("status", "ok") == "ok"
        and not row.get("emulated")
        and _is_time(row.get("time_ms", row.get("time")))
    )


def sweep_time(row: Row) -> float:
    """Returns a timed row's `time_ms`, or a replayed space's `time`, whose unit is unknown."""
    return float(row["time_ms"] if "time_ms" in row else row["time"])


def time_of(row: Row) -> Estimate:
    """Gives the one time that people are shown for a timed row. A CSV file may lack `ranked_ms`."""
    for column, ends in _TIMES.items():
        if _is_time(row.get(column)):
            return Estimate.of(row, column, *ends)
    return Estimate.of(row, "time_ms" if "time_ms" in row else "time", "ci_low_ms", "ci_high_ms")


def name_of(row: Row) -> str:
    """A replayed space names its designs only by their knobs."""
    if "design" in row:
        return str(row["design"])
    return " ".join(f"{name}={value}" for name, value in knobs_of(row).items()) or "unnamed"


def _place(row: Row) -> tuple[float, float]:
    return row["rank"] if is_number(row.get("rank")) else math.inf, sweep_time(row)


def _is_time(value: object) -> bool:
    return is_number(value) and value >= 0


def _grouped(rows: Iterable[Row], columns: Sequence[str]) -> list[list[Row]]:
    groups: dict[tuple[object, ...], list[Row]] = defaultdict(list)
    for row in rows:
        groups[tuple(row.get(name) or None for name in columns)].append(row)
    return list(groups.values())
