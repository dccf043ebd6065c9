# SPDX-License-Identifier: BSD-3-Clause
"""What a sweep is asked to do, in the three groups that the command line's flags form."""

import contextlib
import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal

from clsweep.spec.knobs import KnobValue
from clsweep.spec.profile import load_profile
from clsweep.spec.tool_settings import ToolSettings
from clsweep.support.bindings import Input, inputs_of
from clsweep.support.errors import RefusalError, unknown
from clsweep.support.resources import library_folders

StrPath = str | os.PathLike[str]

Redo = Literal["nothing", "failures", "everything"]


@dataclass(frozen=True)
class Space:
    """Says which designs a sweep takes."""

    name: str = "default"
    variants: Sequence[str] = ()  # The default is every variant that suits the target.
    # These values replace the space's own.
    knobs: Mapping[str, Sequence[KnobValue]] = field(default_factory=dict)
    precisions: Sequence[str] = ("f32",)
    target: str | None = None  # The default is the device's target.
    overwrite: bool = False  # Whether designs that were edited by hand are replaced.


@dataclass(frozen=True)
class Problem:
    """Says on what data the designs run. Operands that are not given are drawn from the seed."""

    inputs: Sequence[Any] = ()  # An input is a path or a SciPy matrix.
    # An operand is a path or a NumPy array.
    operands: Mapping[str, Any] = field(default_factory=dict)
    # Several values are an axis, with a problem for each. A key such as "m=n=k" sets several sizes.
    size: Mapping[str, int | Sequence[int]] = field(default_factory=dict)
    seed: int | None = None
    cases: Sequence[StrPath] = ()
    columns: str | Sequence[str | int] | None = None  # An edge list's source, target and weight.
    undirected: bool = False  # Whether each edge of an edge list counts both ways.

    def anchored(self) -> "Problem":
        """Gives a copy that means the same from any working directory."""
        return Problem(
            [_absolute(path) for path in listed(self.inputs)],
            {name: _absolute(file) for name, file in self.operands.items()},
            {name: each if each[1:] else each[0] for name, each in self._axes().items()},
            None if self.seed is None else int(self.seed),
            [_absolute(path) for path in listed(self.cases)],
            self.columns,
            self.undirected,
        )

    def size_texts(self) -> list[str]:
        """Spells the sizes as --size takes them."""
        return [f"{name}={','.join(map(str, each))}" for name, each in self._axes().items()]

    def _axes(self) -> dict[str, list[int]]:
        return {name: _extents(name, given) for name, given in self.size.items()}

    def flags(self) -> list[str]:
        given = _words(
            *(("input", path) for path in listed(self.inputs)),
            *(("case", path) for path in listed(self.cases)),
            *(("operand", text) for text in self._operand_texts()),
            *(("size", text) for text in self.size_texts()),
            ("seed", self.seed),
        )
        return given + self.edge_flags()

    def edge_flags(self) -> list[str]:
        columns = self.columns
        if not isinstance(columns, str | None):
            columns = ",".join(map(str, columns))
        return _words(("columns", columns)) + (["--undirected"] if self.undirected else [])

    def listed_inputs(self) -> list[Input]:
        """Lists each file at each combination of sizes."""
        return inputs_of(self.size_texts(), self._operand_texts(), listed(self.inputs), self.seed)

    def _operand_texts(self) -> list[str]:
        return [f"{name}={os.fspath(file)}" for name, file in self.operands.items()]


@dataclass(frozen=True)
class Measure:
    """Says where and how designs are measured. None leaves a setting at the host's default."""

    device: str | int | None = None
    samples: int | None = None
    sample_time: float | None = None
    finalists: int | None = None
    cache: Literal["warm", "cold"] | None = None
    timeout: float | None = None
    profile: str | None = None
    save: StrPath | None = None
    jobs: int | None = None
    build_timeout: float | None = None
    redo: Redo = "nothing"
    shard: str | None = None  # "I/N"
    format: Literal["csv", "json", "none"] = "none"  # Standard output has this format.
    baselines: Sequence[str] = ()  # Each library is given as NAME, NAME=PATH or "all".
    label: str | None = None  # A short name for the device and its set-up.
    via: str | None = None  # This command reaches the device's machine, as "ssh board" does.
    host: StrPath | None = None  # The host for that machine. The default suits its processor.

    def build_flags(self) -> list[str]:
        redo = {"nothing": [], "failures": ["--retry-failed"], "everything": ["--force"]}
        if self.redo not in redo:
            raise unknown("redo", self.redo, redo)
        return redo[self.redo] + _words(
            ("device", self.device),
            ("jobs", self.jobs),
            ("build-timeout", self.build_timeout),
        )

    def profile_flags(self) -> list[str]:
        return _words(("profile-json", self.profile and load_profile(self.profile)))

    def baseline_flags(self) -> list[str]:
        if isinstance(self.baselines, Mapping):
            raise RefusalError('baselines: found a mapping, expected a list such as ["mkl=PATH"]')
        return _words(*(("baseline", name) for name in listed(self.baselines)))

    def flags(self) -> list[str]:
        folders = library_folders() if self.baselines else []
        measuring = _words(
            ("samples", self.samples),
            ("sample-time", self.sample_time),
            ("finalists", self.finalists),
            ("cache", self.cache),
            ("timeout", self.timeout),
            ("save", self.save),
            ("format", self.format),
            *(("library-folder", folder) for folder in folders),
        )
        measuring += [] if self.label is None else [f"--label={self.label}"]
        return [*self.build_flags(), *self.profile_flags(), *self.baseline_flags(), *measuring]

    def flags_elsewhere(self) -> list[str]:
        """This machine's library folders mean nothing on another machine."""
        return [*replace(self, baselines=()).flags(), *self.baseline_flags()]


@dataclass(frozen=True)
class Synthesis:
    """What an FPGA vendor's compiler does before the designs run."""

    stage: Literal["estimate", "emulate", "hardware"]
    settings: ToolSettings = field(default_factory=ToolSettings)
    dry_run: bool = False  # A dry run only prints the commands.


@dataclass(frozen=True)
class Tuning:
    """Says what a search looks for, and for how long. At least one budget is needed."""

    budget: int | None = None  # The search visits this many designs.
    time_budget: float | None = None  # No batch starts after this many seconds.
    minimize: Sequence[str] = ("time",)
    strategy: Literal["model", "random"] = "model"
    seed: int = 1
    batch: int | None = None  # The search proposes this many designs at once.


def listed(items: Sequence[StrPath] | StrPath) -> list[str]:
    """A lone string is a sequence too, but nobody means its letters."""
    several = [items] if isinstance(items, str | os.PathLike) else items
    return list(dict.fromkeys(os.fspath(item) for item in several))


def _extents(name: str, given: int | Sequence[int]) -> list[int]:
    values = given if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    with contextlib.suppress(TypeError, ValueError):
        if extents := list(dict.fromkeys(_whole(value) for value in values)):
            return extents
    raise RefusalError(f"--size: found {name} = {given!r}, expected whole numbers")


def _whole(value: int | str) -> int:
    if int(value) != float(value):
        raise ValueError
    return int(value)


def _absolute(path: StrPath) -> str:
    return str(Path(path).absolute())


def _words(*settings: tuple[str, object]) -> list[str]:
    given = ((name, value) for name, value in settings if value is not None)
    return [word for name, value in given for word in (f"--{name}", str(value))]
