# SPDX-License-Identifier: BSD-3-Clause
"""Knows an edge list's columns by their names, or from --columns."""

import re
from dataclasses import dataclass

from clsweep.importers.matrices import first_names
from clsweep.support.errors import RefusalError

# The patterns match whole names, as `plain` spells them. For each role the surest pattern is first.
_NODE = "( ?(node|vertex|n))?( ?(id|idx|index))?"
_SOURCE = "(source|src|from|origin|sender)"
_TARGET = "(target|tgt|trg|dst|dest|destination|to|receiver|recipient)"
_SOURCES = (f"({_SOURCE}|row|start|i|u){_NODE}", f"(.* )?{_SOURCE}( .*)?", "(.* |node)[1a]")
_TARGETS = (f"({_TARGET}|col|column|end|j){_NODE}", f"(.* )?{_TARGET}( .*)?", "v", "(.* |node)[2b]")
_WEIGHTS = ("(edge ?)?weights?", "(.* )?(weight|value|val|sign|rating|count)s?( .*)?|w")
_ROW_NUMBER = "|unnamed 0"
_LABEL = "(edge ?|e)?(id|index|key|label|type|kind|name)"
_TIME = (
    "t|timeset|year|(unix|start|end|event|date)? ?(time|ts)|(.* )?(time ?stamp|date|at|ts)( .*)?"
)
_NO_WEIGHT = f"{_LABEL}|{_TIME}|.* (id|key|label|type|name)"


@dataclass(frozen=True)
class Columns:
    """The positions count from 0."""

    source: int
    target: int
    weight: int | None = None


def plain(name: str) -> str:
    """A name as words in lower case: "FromNodeId" gives "from node id", and "V1" gives "v 1"."""
    return " ".join(re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[^\W\d_A-Z]+|\d+", name)).lower()


def _take(names: dict[int, str], patterns: tuple[str, ...]) -> list[int]:
    """Removes the columns that fit the surest pattern which any column fits, and returns them."""
    for pattern in patterns:
        if found := [column for column, name in names.items() if re.fullmatch(pattern, name)]:
            for column in found:
                del names[column]
            return found
    return []


def named_columns(names: list[str], in_comment: bool) -> Columns | None:
    """Gives None if the names leave doubt. A comment may be prose, so it must name both ends."""
    rest = dict(enumerate(map(plain, names)))
    _take(rest, (_ROW_NUMBER,))
    first_two = list(rest)[:2]
    _take(rest, (f"{_LABEL}|{_TIME}",))
    if any(re.fullmatch(r"(.* )?3", name) for name in rest.values()):
        return None  # Names such as R's V1, V2 and V3 only number the columns.
    sources, targets = _take(rest, _SOURCES), _take(rest, _TARGETS)
    weights = _take(rest, _WEIGHTS)
    if not sources and not targets and list(rest) == first_two and not in_comment:
        sources, targets, rest = first_two[:1], first_two[1:], {}
    if len(sources) != 1 or len(targets) != 1:
        return None
    if not weights:
        _take(rest, (_NO_WEIGHT,))
        weights = list(rest)
        # An unknown column before the ends may number the rows, as R's X does.
        if weights and weights[0] < max(sources[0], targets[0]):
            return None
    return Columns(*sources, *targets, *weights) if len(weights) <= 1 else None


def given_columns(flag: str, names: list[str], count: int, file: str) -> Columns:
    """The columns that the value of --columns picks among `count` columns."""
    known = {name.lower(): column for column, name in enumerate(names) if name}
    known |= {str(column + 1): column for column in range(count)}
    columns = [known.get(word.strip().lower(), -1) for word in flag.split(",")]
    if len(columns) not in (2, 3) or -1 in columns or len(set(columns)) < len(columns):
        choices = f"1 to {count}" + (f" or {first_names(names)}" if names else "")
        expected = f"SOURCE,TARGET[,WEIGHT] as different columns among {choices}"
        raise RefusalError(f"{file}: found --columns {flag!r}, expected {expected}")
    return Columns(*columns)
