# SPDX-License-Identifier: BSD-3-Clause
"""Numbers and names as people are shown them."""

import re
from collections import Counter
from typing import TypeVar

from clsweep.analysis import ranks
from clsweep.analysis.estimate import Estimate
from clsweep.support.columns import Row

Key = TypeVar("Key")

_FILE_SUFFIXES = re.compile(r"(?<=.)(\.(mtx|npz|npy|mat|rb|smtx|csv|txt|tar|tgz|gz|bz2|xz|zip))+\b")


def number(value: float, digits: int = 4) -> str:
    if abs(value) >= 10 ** (digits - 1):
        return f"{value:,.0f}"
    return f"{value:.{digits}g}" if abs(value) >= 1e-4 else f"{value:.2g}"


def percent(value: float) -> str:
    return f"{value:,.0f}%" if abs(value) >= 10 else f"{value:.2g}%"


def longer(loss: float) -> str:
    return f"{percent(100 * loss)} longer" if loss < 1 else f"{number(1 + loss, 2)} times as long"


def count(amount: int, noun: str) -> str:
    return f"{amount:,} {noun}{'' if amount == 1 else 's'}"


def size(amount: float) -> str:
    """Spells a number of bytes."""
    units = ((1e9, "GB"), (1e6, "MB"), (1e3, "kB"))
    scale, unit = next((each for each in units if amount >= each[0]), (1, "bytes"))
    return f"{number(amount / scale, 3)} {unit}"


def knob_value(value: object) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)


def time(row: Row) -> str:
    """A replayed space does not state its unit of time."""
    spelled = number(ranks.time_of(row).value)
    return f"{spelled} ms" if "time_ms" in row else f"time {spelled}"


def interval(estimate: Estimate) -> str:
    return " to ".join(map(number, estimate.interval or ()))


def factor(value: float) -> str:
    return f"{value:.2f}" if 0.1 <= value < 10 else number(value, 3)


def ratio(estimate: Estimate) -> str:
    ends = " to ".join(map(factor, estimate.interval or ())) or "no interval"
    return f"{factor(estimate.value)}x ({ends})"


def short_inputs(labels: list[str]) -> dict[str, str]:
    """Drops the suffixes of files, unless two inputs differ in nothing else."""
    short = {label: _FILE_SUFFIXES.sub("", label) for label in labels}
    return short if len(set(short.values())) == len(short) else {label: label for label in labels}


def numbered(names: dict[Key, str]) -> dict[Key, str]:
    """Makes the names distinct, by a number after each repeated name."""
    distinct: dict[str, Key] = {}
    copies: Counter[str] = Counter()
    for key, name in names.items():
        candidate = name
        while candidate in distinct:
            copies[name] += 1
            candidate = f"{name} ({copies[name] + 1})"
        distinct[candidate] = key
    return {key: name for name, key in distinct.items()}


def tip(*lines: str) -> str:
    """Makes a tooltip. The page shows its first line as a heading."""
    return "\n".join(" ".join(line.splitlines()) for line in lines if line)
