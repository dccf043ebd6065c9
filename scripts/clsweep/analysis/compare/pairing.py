# SPDX-License-Identifier: BSD-3-Clause
"""Which record of one sweep is set against which of the other."""

from collections.abc import Callable, Iterator
from itertools import product
from typing import NamedTuple

from clsweep.support.columns import Row
from clsweep.support.groups import grouped

Pair = tuple[Row | None, Row | None]


class _Bench(NamedTuple):
    device: str
    cache: str
    setup: str = ""


# Benches that agree in everything are paired first, and the leftovers by ever looser likenesses.
_LIKENESSES: tuple[Callable[[_Bench], object], ...] = (
    lambda bench: bench,
    lambda bench: bench[:2],
    lambda bench: bench.device,
    lambda bench: bench.cache,
    lambda bench: None,
)


def pair_up(a: list[Row], b: list[Row]) -> list[Pair]:
    """Every record is in a pair, with None if the other sweep has no counterpart."""
    partners = grouped(_paired_benches(a, b))
    shared = {r.get("problem") for r in a} & {r.get("problem") for r in b} - {None}
    in_b = grouped(((_subject(record, shared), _bench(record)), record) for record in b)

    pairs: list[Pair] = []
    for record in a:
        keys = ((_subject(record, shared), bench) for bench in partners.get(_bench(record), ()))
        found = [_nearest(record, in_b[key]) for key in keys if key in in_b]
        pairs += [(record, other) for other in found] or [(record, None)]
    paired = {id(other) for _, other in pairs}
    return pairs + [(None, record) for record in b if id(record) not in paired]


def _paired_benches(a: list[Row], b: list[Row]) -> Iterator[tuple[_Bench, _Bench]]:
    """One bench may be set against several, but several against several would be a guess."""
    left_a, left_b = _benches(a), _benches(b)
    for likeness in _LIKENESSES:
        for kind in dict.fromkeys(map(likeness, left_a)):
            of_a, of_b = ([x for x in left if likeness(x) == kind] for left in (left_a, left_b))
            if min(len(of_a), len(of_b)) == 1:
                yield from product(of_a, of_b)
                left_a = [bench for bench in left_a if bench not in of_a]
                left_b = [bench for bench in left_b if bench not in of_b]
    yield _Bench("", ""), _Bench("", "")  # Designs that are only built are on no device.


def _benches(records: list[Row]) -> list[_Bench]:
    return [bench for bench in dict.fromkeys(map(_bench, records)) if any(bench)]


def _nearest(record: Row, candidates: list[Row]) -> Row:
    """Prefers the same machine and slot, where a folder has like devices in several places."""
    places = ("machine", "device_index")
    return max(candidates, key=lambda other: [other.get(x) == record.get(x) for x in places])


def _subject(record: Row, shared: set[str | None]) -> tuple[object, ...]:
    """A problem that both sweeps have pairs with itself, whatever label each has given it."""
    # Otherwise the content may differ, but not a size that was asked for.
    sizes = sorted(name for name in record if name.startswith("size_"))
    problem = ["problem"] if record.get("problem") in shared else ["input", *sizes]
    return tuple(record.get(name) for name in ("operation", "precision", "design", *problem))


def _bench(record: Row) -> _Bench:
    return _Bench(record.get("device", ""), record.get("cache", ""), record.get("device_setup", ""))
