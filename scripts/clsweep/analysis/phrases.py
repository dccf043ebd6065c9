# SPDX-License-Identifier: BSD-3-Clause
"""What the terminal, the report and an export say of a winner, so that all say the same."""

import statistics
from collections.abc import Sequence

from clsweep.analysis import ranks
from clsweep.support.columns import Row

# The host's time is named once it exceeds the device's time by this factor.
_LAUNCH_MATTERS = 1.1


def rate(row: Row) -> tuple[float, str] | None:
    """Gives the rate in GFLOP/s, or else in millions of the operation's own items a second."""
    for column, scale, unit in (
        ("gflops", 1, "GFLOP/s"),
        ("items_per_s", 1e6, f"M {row.get('item_unit', 'items')}/s"),
    ):
        if isinstance(row.get(column), int | float) and row[column] > 0:
            return row[column] / scale, unit
    return None


def share(row: Row) -> float | None:
    """Gives the percentage of the design's own limit, or else of the plain speed of light."""
    found = row.get("limit_percent", row.get("sol_percent"))
    return found if isinstance(found, int | float) else None


def share_of_what(row: Row) -> str:
    origin = f"by the {row['profile']} datasheet" if "profile" in row else "as measured"
    if "limit_percent" in row:
        return f"of its {row.get('limit', 'own')} limit, {origin}"
    bound = f"{row['bound']}-bound " if "bound" in row else ""
    return f"of the {bound}speed of light, {origin}"


def beyond_light(row: Row) -> str | None:
    if "sol_note" not in row:
        return None
    if "limit_percent" in row and row.get("sol_percent", 0) > 100:
        return f"It is at {row['sol_percent']:.0f}% of the plain speed of light: {row['sol_note']}."
    return f"Note: {row['sol_note']}."


def on_the_hosts_clock(row: Row) -> str | None:
    in_final = "final_wall_ms" in row and "final_ms" in row
    wall, device = ("final_wall_ms", "final_ms") if in_final else ("wall_ms", "time_ms")
    if wall not in row or device not in row or row[wall] < _LAUNCH_MATTERS * row[device]:
        return None
    return (
        f"Launching matters here: a call takes {row[wall]:.3g} ms on the host's clock, "
        f"and {row[device]:.3g} ms on the device's."
    )


def library_behind(winner: Row, contest: Sequence[Row]) -> Row | None:
    """Finds the library that the winner's speed-up is measured against."""
    libraries = ranks.libraries(contest) if "speedup" in winner else []
    named = [row for row in libraries if row["design"] == winner.get("speedup_over")]
    return next(iter(named + libraries), None)


def has_host_clock(library: Row) -> bool:
    """A CSV file lacks this fact, but a library on the host's clock has two equal times."""
    return bool(library.get("wall_ms") == library["time_ms"])


def against_library(winner: Row, contest: Sequence[Row]) -> str | None:
    if (library := library_behind(winner, contest)) is None:
        return None
    clock = "host's" if has_host_clock(library) else "device's"
    return f"It is {winner['speedup']:.2f}x as fast as {library['design']}, on the {clock} clock."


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


def mean_speedup(winners: Sequence[Row]) -> str | None:
    compared = [row for row in winners if row.get("speedup", 0) > 0]
    if len(compared) < 2:
        return None
    mean = statistics.geometric_mean(row["speedup"] for row in compared)
    worst = min(compared, key=lambda row: row["speedup"])
    return (
        f"The winners are {mean:.2f}x as fast as the fastest library in geometric mean over "
        f"{len(compared):,} inputs, and {worst['speedup']:.2f}x at worst, on {worst['input']}."
    )


def remarks(winner: Row, contest: Sequence[Row]) -> list[str]:
    found = (
        off_target(winner),
        against_reference(winner),
        against_library(winner, contest),
        on_the_hosts_clock(winner),
        beyond_light(winner),
    )
    return list(filter(None, found))
