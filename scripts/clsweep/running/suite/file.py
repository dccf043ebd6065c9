# SPDX-License-Identifier: BSD-3-Clause
"""A suite's TOML file. docs/suites.md describes it."""

import re
import shlex
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from clsweep.designs.point import REAL_BYTES
from clsweep.spec.operation import TARGETS, built_in_operations
from clsweep.spec.options import Problem, Space
from clsweep.support.errors import unknown
from clsweep.support.resources import PROFILES, SUITES
from clsweep.support.toml_table import Table

# A study takes these from the top of the file, unless it has its own.
_SHARED = (
    *("space", "precisions", "target"),
    *("samples", "sample_time", "finalists", "cache", "timeout", "profile"),
)
_OWN = ("operation", "variants", "knobs", "inputs", "sizes", "operands", "seed")


@dataclass(frozen=True)
class Study:
    operation: str
    space: Space
    inputs: tuple[str, ...]  # Each a path, or the name of one of the suite's matrices.
    problems: tuple[Problem, ...]  # Without the inputs.
    measure: dict[str, Any]
    origin: Table


@dataclass(frozen=True)
class Suite:
    file: Path
    devices: tuple[str, ...]
    matrices: dict[str, list[str]]  # The flags of csr_gen for each.
    studies: tuple[Study, ...]


def built_in_suites() -> dict[str, Path]:
    return {file.stem: file for file in sorted(SUITES.glob("*.toml"))}


def read_suite(name_or_file: str) -> Suite:
    file = built_in_suites().get(name_or_file, Path(name_or_file))
    if not file.exists():
        raise unknown("suite", name_or_file, [*built_in_suites(), "a TOML file"])
    document = Table.read(file)
    document.allow_only(["schema", "devices", "matrices", "study", *_SHARED])
    if (schema := document.value("schema", int, 1)) != 1:
        raise document.refusal("schema", f"found {schema}, expected 1")
    if not document.tables("study"):
        raise document.refusal("study", "found none, expected at least one [[study]]")
    table = document.table("matrices")
    matrices = {name: _generator_flags(table, name) for name in table.entries}
    devices = document.expressions("devices") if "devices" in document.entries else ()
    studies = (
        _study_from(each, document, file.parent, matrices) for each in document.tables("study")
    )
    return Suite(file, devices, matrices, tuple(studies))


def _generator_flags(matrices: Table, name: str) -> list[str]:
    if not re.fullmatch(r"\w[\w.-]*", name):
        raise matrices.refusal(name, "expected a name of letters, digits, _, . and -")
    try:
        return shlex.split(matrices.value(name, str).replace("\N{NO-BREAK SPACE}", " "))
    except ValueError as error:
        raise matrices.refusal(name, error) from error


def _extents(size: Table, name: str) -> int | tuple[int, ...]:
    return size.values(name, int) if type(size.entries[name]) is list else size.value(name, int)


def _study_from(study: Table, top: Table, folder: Path, matrices: dict[str, list[str]]) -> Study:
    study.allow_only([*_OWN, *_SHARED])

    def holder(key: str) -> Table:
        return study if key in study.entries else top

    def existing(table: Table, key: str, path: str, names: list[str]) -> str:
        if path not in names and not (folder / path).exists():
            raise table.refusal(key, unknown("name", path, [*names, "a path from this file"]))
        return path if path in names else str(folder.absolute() / path)

    def one_of(key: str, values: tuple[str, ...], known: tuple[str, ...]) -> tuple[str, ...]:
        if strangers := [value for value in values if value not in known]:
            raise holder(key).refusal(key, unknown("value", strangers[0], known))
        return values

    def word(key: str, known: tuple[str, ...]) -> str | None:
        found = holder(key).value(key, str, "")
        return one_of(key, (found,), known)[0] if found else None

    knobs, operands = study.table("knobs"), study.table("operands")
    precisions = holder("precisions").values("precisions", str, ["f32"])
    space = Space(
        holder("space").value("space", str, "default"),
        study.values("variants", str, []),
        {name: knobs.values(name, int) for name in knobs.entries},
        one_of("precisions", precisions or ("",), tuple(REAL_BYTES)),
        word("target", TARGETS),
    )
    files = {
        name: existing(operands, name, operands.value(name, str), []) for name in operands.entries
    }
    seed = study.value("seed", int) if "seed" in study.entries else None
    sizes = [
        {name: _extents(size, name) for name in size.entries} for size in study.tables("sizes")
    ]

    measure: dict[str, Any] = {"cache": word("cache", ("warm", "cold"))}
    for key in (key for key in _SHARED if key in holder(key).entries):
        if key in ("samples", "finalists"):
            measure[key], least = holder(key).value(key, int), int(key == "samples")
            if measure[key] < least:
                raise holder(key).refusal(key, f"found {measure[key]}, expected at least {least}")
        elif key in ("sample_time", "timeout"):
            measure[key] = holder(key).positive_number(key)
        elif key == "profile":
            profiles = sorted(file.stem for file in PROFILES.glob("*.toml"))
            measure[key] = existing(holder(key), key, holder(key).value(key, str), profiles)
    return Study(
        existing(study, "operation", study.value("operation", str), list(built_in_operations())),
        space,
        tuple(
            existing(study, "inputs", each, [*matrices]) for each in study.values("inputs", str, [])
        ),
        tuple(Problem(operands=files, size=size, seed=seed) for size in sizes or [{}]),
        measure,
        study,
    )
