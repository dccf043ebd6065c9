# SPDX-License-Identifier: BSD-3-Clause
"""What a sweep is asked to do, in the three groups that the command line's flags form."""

import contextlib
import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from clsweep.spec.knobs import KnobValue
from clsweep.spec.profile import load_profile
from clsweep.spec.tool_settings import ToolSettings
from clsweep.support.errors import RefusalError, unknown
from clsweep.support.resources import library_folders

StrPath = str | os.PathLike[str]

Redo = Literal["nothing", "failures", "everything"]


@dataclass(frozen=True)
class Space:
    """Which designs."""

    name: str = "default"
    variants: Sequence[str] = ()  # By default, those that suit the target.
    knobs: Mapping[str, Sequence[KnobValue]] = field(default_factory=dict)  # Replace the space's.
    precisions: Sequence[str] = ("f32",)
    target: str | None = None  # By default, the device's.
    overwrite: bool = False  # Whether designs that were edited by hand are replaced.


@dataclass(frozen=True)
class Problem:
    """On what data. Operands that are not given are drawn from the seed."""

    inputs: Sequence[Any] = ()  # Paths, or SciPy matrices.
    # Paths, or NumPy arrays.
    operands: Mapping[str, Any] = field(default_factory=dict)
    # Several values are an axis, with a problem for each. A key such as "m=n=k" sets several sizes.
    size: Mapping[str, int | Sequence[int]] = field(default_factory=dict)
    seed: int | None = None
    cases: Sequence[StrPath] = ()

    def anchored(self) -> "Problem":
        """The same from any working directory."""
        return Problem(
            [_absolute(path) for path in listed(self.inputs)],
            {name: _absolute(file) for name, file in self.operands.items()},
            {name: each if each[1:] else each[0] for name, each in self._axes().items()},
            None if self.seed is None else int(self.seed),
            [_absolute(path) for path in listed(self.cases)],
        )

    def size_texts(self) -> list[str]:
        """The values of --size."""
        return [f"{name}={','.join(map(str, each))}" for name, each in self._axes().items()]

    def _axes(self) -> dict[str, list[int]]:
        return {name: _extents(name, given) for name, given in self.size.items()}

    def flags(self) -> list[str]:
        return _words(
            *(("input", path) for path in listed(self.inputs)),
            *(("case", path) for path in listed(self.cases)),
            *(("operand", f"{name}={os.fspath(file)}") for name, file in self.operands.items()),
            *(("size", text) for text in self.size_texts()),
            ("seed", self.seed),
        )


@dataclass(frozen=True)
class Measure:
    """Where and how. None leaves a setting at the host's default, and the host checks each."""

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
    format: Literal["csv", "json", "none"] = "none"  # Of what goes to standard output.
    baselines: Sequence[str] = ()  # Libraries to run beside the designs: NAME, NAME=PATH or "all".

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
        return [*self.build_flags(), *self.profile_flags(), *self.baseline_flags(), *measuring]


@dataclass(frozen=True)
class Synthesis:
    """What an FPGA vendor's compiler does before the designs run."""

    stage: Literal["estimate", "emulate", "hardware"]
    settings: ToolSettings = field(default_factory=ToolSettings)
    dry_run: bool = False  # Only print the commands.


@dataclass(frozen=True)
class Tuning:
    """What a search looks for, and for how long. It needs at least one of the budgets."""

    budget: int | None = None  # Designs.
    time_budget: float | None = None  # Seconds, after which no batch starts.
    minimize: Sequence[str] = ("time",)
    strategy: Literal["model", "random"] = "model"
    seed: int = 1
    batch: int | None = None  # Designs to propose at once.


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
