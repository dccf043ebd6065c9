# SPDX-License-Identifier: BSD-3-Clause
"""Groups values that are in no order, which `itertools.groupby` cannot do."""

from collections import defaultdict
from collections.abc import Iterable
from typing import TypeVar

Key = TypeVar("Key")
Value = TypeVar("Value")


def grouped(pairs: Iterable[tuple[Key, Value]]) -> dict[Key, list[Value]]:
    """Lists the values of each key. Keys and values keep their order of appearance."""
    groups = defaultdict(list)
    for key, value in pairs:
        groups[key].append(value)
    return dict(groups)
