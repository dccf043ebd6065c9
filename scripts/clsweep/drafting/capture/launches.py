# SPDX-License-Identifier: BSD-3-Clause
"""The launches that a program has left, and which of them can make one operation."""

import itertools
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, Literal

import msgspec
import numpy as np

from clsweep.cases.case_script import Array


class Argument(msgspec.Struct):
    name: str
    type: str  # The driver's name of the type, which may be a typedef.
    kind: Literal["buffer", "image", "local", "value", "sampler", "null"]
    memory: int | None = None
    may_write: bool = False
    may_read: bool = True
    bytes: int = 0
    value: list[int] = []
    sampler: tuple[int, ...] = ()


class Memory(msgspec.Struct):
    bytes: int
    allocation: int
    start: int
    end: int
    format: tuple[int, ...] = ()
    size: list[int] = []

    def overlaps(self, other: "Memory") -> bool:
        is_within = self.start < other.end and other.start < self.end
        return is_within and self.allocation == other.allocation


class Launch(msgspec.Struct):
    options: str
    device: str
    extensions: str
    directory: str
    work_items: list[int] = msgspec.field(name="global")
    group_size: list[int] = msgspec.field(name="local")
    offset: list[int]
    required_group: list[int]
    arguments: list[Argument]
    memories: list[Memory] = []
    folder: Any = None

    @staticmethod
    def read(folder: Path) -> "Launch":
        launch = msgspec.json.decode((folder / "launch.json").read_bytes(), type=Launch)
        # PoCL renames whatever is named like a built-in function.
        for argument in launch.arguments:
            argument.name = argument.name.removeprefix("_cl_")
        return msgspec.structs.replace(launch, folder=folder)

    def before(self, memory: int) -> Array:
        return np.memmap(self.folder / f"{memory}.before", np.uint8, "r")

    def after(self, memory: int) -> Array:
        file = self.folder / f"{memory}.after"
        return np.memmap(file, np.uint8, "r") if file.exists() else self.before(memory)

    def has_changed(self, memory: int) -> bool:
        return not np.array_equal(self.before(memory), self.after(memory))

    def name_of(self, memory: int) -> str:
        """A memory that is passed twice has the name of its first parameter."""
        return next(each.name for each in self.arguments if each.memory == memory)

    def overlapping(self) -> Iterable[tuple[int, int]]:
        pairs = itertools.combinations(enumerate(self.memories), 2)
        return ((at, other_at) for (at, one), (other_at, other) in pairs if one.overlaps(other))

    def obstacle(self) -> str | None:
        """Says why no design could repeat the launch."""
        for pair in self.overlapping():
            if any(map(self.has_changed, pair)):
                names = " and ".join(map(self.name_of, pair))
                return f"{names} overlap without being the same buffer, and the kernel writes there"
        sizes = zip(self.work_items, self.group_size, strict=True)
        if any(group and items % group for items, group in sizes):
            return "its work-groups are not all of one size"
        if max(*self.work_items, *self.offset, *(each.bytes for each in self.memories)) >= 2**31:
            return "one of its sizes is beyond 32-bit indices"
        return None

    def form(self) -> object:
        """The launches of one operation may differ only in their sizes and their data."""
        return (
            [(each.kind, each.memory, each.sampler) for each in self.arguments],
            [each.format for each in self.memories],
            len(self.work_items),
        )


def of_one_operation(launches: Sequence[Launch]) -> tuple[list[Launch], list[str]]:
    """Keeps the launches that are like the first, and gives the reasons for leaving out others."""
    kept: list[Launch] = []
    reasons = []
    for launch in launches:
        if obstacle := launch.obstacle():
            reasons.append(obstacle)
        elif kept and launch.form() != kept[0].form():
            reasons.append("its arguments are of other kinds than at first; see --skip")
        else:
            kept.append(launch)
    return kept, reasons
