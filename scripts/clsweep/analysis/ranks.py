# SPDX-License-Identifier: BSD-3-Clause
"""Which rows may be ranked together, and who wins. Records serve as well as rows."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from clsweep.search.pareto import is_number
from clsweep.support.csv_table import Row, knobs_of

# Times can be set against each other only where all of these agree.
SETTING = ("operation", "precision", "device", "device_setup", "cache", "emulated")
CONTEST = ("operation", "input", "precision", "device", "device_setup", "cache")
FAILURES = ("wrong", "build_error", "crash", "timeout")


@dataclass(frozen=True)
class Overall:
    """The design to take if one must serve every input."""

    design: str
    loss: float  # 0.25 when it takes a quarter longer than that input's winner.
    input: str  # Where it loses most.


def settings(rows: Iterable[Row]) -> list[list[Row]]:
    """Groups that differ only in design and input, in order of appearance."""
    return _grouped(rows, SETTING)


def contests(rows: Iterable[Row]) -> list[list[Row]]:
    """Groups that differ only in design, in order of appearance. Failures stay in theirs."""
    return _grouped(rows, (*SETTING, "input"))


def varying(rows: Sequence[Row]) -> list[str]:
    """The columns that tell the rows' contests apart."""
    return [name for name in CONTEST if len({row.get(name) for row in rows}) > 1]


def ranked(contest: Iterable[Row]) -> list[Row]:
    """The designs with a time on hardware, the winner first: by `rank`, and else by time."""
    return sorted((row for row in contest if is_timed(row) and not is_library(row)), key=_place)


def libraries(contest: Iterable[Row]) -> list[Row]:
    """The libraries with a time, the fastest first."""
    timed = (row for row in contest if is_timed(row) and is_library(row))
    return sorted(timed, key=lambda row: (-row.get("speedup", 0), sweep_time(row)))


def is_library(row: Row) -> bool:
    return row.get("kind") == "library"


def tied_with_winner(contest: Iterable[Row]) -> list[Row]:
    """Those that the finalists' re-timing could not tell from the winner, best first."""
    return [row for row in ranked(contest)[1:] if row.get("tied") is True]


def best_overall(rows: Iterable[Row]) -> Overall | None:
    """Of one setting's designs that are ok on every input, the one whose worst loss is least.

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
    # The machine may have drifted between the sweep and the final, so the two are never mixed.
    if _is_time(row.get("final_ms")) and _is_time(winner.get("final_ms")):
        time, best = float(row["final_ms"]), float(winner["final_ms"])
    else:
        time, best = sweep_time(row), sweep_time(winner)
    if time <= best:
        return 0.0
    return time / best - 1 if best else math.inf


def is_timed(row: Row) -> bool:
    """An emulator's time says nothing about hardware. A replayed space has no `status`."""
    return (
        row.get("status", "ok") == "ok"
        and not row.get("emulated")
        and _is_time(row.get("time_ms", row.get("time")))
    )


def sweep_time(row: Row) -> float:
    """Of a timed row: `time_ms`, or a replayed space's `time`, whose unit is unknown."""
    return float(row["time_ms"] if "time_ms" in row else row["time"])


def quoted_time(row: Row) -> tuple[float, tuple[float, float] | None]:
    """A timed row's best estimate and its 95% interval: the final's, if it was a finalist."""
    if _is_time(row.get("final_ms")):
        time, ends = float(row["final_ms"]), ("final_low_ms", "final_high_ms")
    else:
        time, ends = sweep_time(row), ("ci_low_ms", "ci_high_ms")
    known = all(_is_time(row.get(end)) for end in ends)
    return time, (row[ends[0]], row[ends[1]]) if known else None


def name_of(row: Row) -> str:
    """A replayed space names its designs only by their knobs."""
    if "design" in row:
        return str(row["design"])
    return " ".join(f"{name}={value}" for name, value in knobs_of(row).items()) or "unnamed"


def _place(row: Row) -> tuple[float, float]:
    return row["rank"] if is_number(row.get("rank")) else math.inf, sweep_time(row)


def _is_time(value: object) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool) and value >= 0


def _grouped(rows: Iterable[Row], columns: Sequence[str]) -> list[list[Row]]:
    groups: dict[tuple[object, ...], list[Row]] = defaultdict(list)
    for row in rows:
        groups[tuple(row.get(name) or None for name in columns)].append(row)
    return list(groups.values())
