# SPDX-License-Identifier: BSD-3-Clause
"""Numbers and rows as the report spells them."""

from clsweep.analysis import ranks
from clsweep.support.columns import Row


def number(value: float, digits: int = 4) -> str:
    return f"{value:,.0f}" if abs(value) >= 10 ** (digits - 1) else f"{value:.{digits}g}"


def percent(value: float) -> str:
    return f"{value:,.0f}%" if abs(value) >= 10 else f"{value:.2g}%"


def count(amount: int, noun: str) -> str:
    return f"{amount:,} {noun}{'' if amount == 1 else 's'}"


def knob_value(value: object) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)


def sweep_time(row: Row) -> str:
    time = number(ranks.sweep_time(row))
    return f"{time} ms" if "time_ms" in row else f"time {time}"


def tip(*lines: str) -> str:
    """A tooltip. The page shows its first line as a heading."""
    return "\n".join(" ".join(line.splitlines()) for line in lines if line)
