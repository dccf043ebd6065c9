# SPDX-License-Identifier: BSD-3-Clause
"""What differs between two sweeps, besides their results."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from clsweep.support.host import Record

_SETTINGS = (
    *("device", "driver", "platform", "platform_version", "environment", "machine"),
    *("version", "cache", "target", "build_options"),
)


@dataclass(frozen=True)
class Difference:
    what: str
    a: str
    b: str
    # Where a hash differs: the designs or inputs whose content has changed.
    names: tuple[str, ...] = ()


def differences_of(pairs: list[tuple[Record, Record]]) -> list[Difference]:
    settings = dict.fromkeys(found for pair in pairs for found in _changed_settings(*pair))
    contents: dict[str, dict[str, None]] = defaultdict(dict)
    for a, b in pairs:
        for what, name in changed_contents(a, b):
            contents[what][name] = None
    return [
        *settings,
        *(Difference(what, "", "", tuple(names)) for what, names in contents.items()),
    ]


def changed_contents(a: Record, b: Record) -> Iterator[tuple[str, str]]:
    """What is another thing under the same name, and that name."""

    def differs(key: str) -> bool:
        return key in a and key in b and a[key] != b[key]

    if differs("kernel_hash"):
        yield "kernel source", a["design"]
    elif differs("design_hash"):  # It covers the source too.
        yield "design.json", a["design"]
    if differs("case_hash"):
        yield "case content", a["input"]


def _changed_settings(a: Record, b: Record) -> Iterator[Difference]:
    for name in _SETTINGS:
        of_a, of_b = (str(record.get(name, "")) for record in (a, b))
        if of_a != of_b:
            yield Difference(name, of_a, of_b)
