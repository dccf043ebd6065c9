# SPDX-License-Identifier: BSD-3-Clause
"""What differs between two sweeps, besides their results."""

from collections.abc import Iterator
from dataclasses import dataclass

from clsweep.support.columns import Row
from clsweep.support.groups import grouped

_SETTINGS = (
    *("device", "driver", "platform", "platform_version", "environment", "machine"),
    *("version", "cache", "target", "build_options"),
)


@dataclass(frozen=True)
class Difference:
    what: str
    a: str
    b: str
    # Where a hash differs, `names` has the designs or inputs whose content has changed.
    names: tuple[str, ...] = ()


def differences_of(pairs: list[tuple[Row, Row]]) -> list[Difference]:
    settings = dict.fromkeys(found for pair in pairs for found in _changed_settings(*pair))
    changed = dict.fromkeys(found for pair in pairs for found in changed_contents(*pair))
    contents = (Difference(what, "", "", tuple(names)) for what, names in grouped(changed).items())
    return [*settings, *contents]


def changed_contents(a: Row, b: Row) -> Iterator[tuple[str, str]]:
    """Yields each kind of content that changed under an unchanged name, with that name."""

    def differs(key: str) -> bool:
        return key in a and key in b and a[key] != b[key]

    if differs("kernel_hash"):
        yield "kernel source", a["design"]
    elif differs("design_hash"):  # The design's hash covers the source too.
        yield "design.json", a["design"]
    if differs("case_hash"):
        yield "case content", a["input"]


def _changed_settings(a: Row, b: Row) -> Iterator[Difference]:
    for name in _SETTINGS:
        of_a, of_b = (str(record.get(name, "")) for record in (a, b))
        if of_a != of_b:
            yield Difference(name, of_a, of_b)
