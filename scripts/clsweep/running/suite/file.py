# SPDX-License-Identifier: BSD-3-Clause
"""A suite's TOML file. docs/sweeps.md describes it."""

import re
import shlex
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from clsweep.spec.knobs import KnobValue
from clsweep.spec.operation import built_in_operations_in
from clsweep.spec.options import Problem, Space
from clsweep.spec.targets import REAL_BYTES, TARGETS
from clsweep.support.errors import unknown
from clsweep.support.resources import PROFILES, SUITES
from clsweep.support.toml_table import Count, Natural, NotEmpty, Positive, SchemaOne, Table

_MEASURE: dict[str, object] = {
    "samples": Count,
    "sample_time": Positive,
    "finalists": Natural,
    "timeout": Positive,
    "profile": str,
    "baselines": tuple[str, ...],
}
# A study inherits these keys from the top of the file, unless it states them.
_SHARED = ("space", "precisions", "target", "cache", *_MEASURE)
_OWN = ("operation", "variants", "knobs", "inputs", "sizes", "operands", "seed")


@dataclass(frozen=True)
class Study:
    operation: str
    space: Space
    inputs: tuple[str, ...]  # An input is a path, or the name of one of the suite's matrices.
    problems: tuple[Problem, ...]  # These problems lack the inputs.
    measure: dict[str, Any]
    origin: Table


@dataclass(frozen=True)
class Suite:
    file: Path
    devices: tuple[str, ...]
    matrices: dict[str, list[str]]  # Each matrix has its flags of csr_gen.
    studies: tuple[Study, ...]


def built_in_suites() -> dict[str, Path]:
    return {file.stem: file for file in sorted(SUITES.glob("*.toml"))}


def read_suite(name_or_file: str) -> Suite:
    file = built_in_suites().get(name_or_file, Path(name_or_file))
    if not file.exists():
        raise unknown("suite", name_or_file, [*built_in_suites(), "a TOML file"])
    document = Table.read(file)
    document.allow_only(["schema", "devices", "matrices", "study", *_SHARED])
    document.value("schema", SchemaOne, 1)
    if not document.tables("study"):
        raise document.refusal("study", "found none, expected at least one [[study]]")
    table = document.table("matrices")
    matrices = {name: _generator_flags(table, name) for name in table.entries}
    devices = tuple(map(str, document.value("devices", list[int | str], [])))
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


def _study_from(study: Table, top: Table, folder: Path, matrices: dict[str, list[str]]) -> Study:
    study.allow_only([*_OWN, *_SHARED])

    def holder(key: str) -> Table:
        return study if key in study.entries else top

    def existing(table: Table, key: str, path: str, names: list[str]) -> str:
        if path not in names and not (folder / path).exists():
            raise table.refusal(key, unknown("name", path, [*names, "a path from this file"]))
        return path if path in names else str(folder.absolute() / path)

    def word(key: str, known: tuple[str, ...]) -> str | None:
        found = holder(key).value(key, str, "")
        holder(key).require_among(key, filter(None, [found]), known)
        return found or None

    precisions = holder("precisions").value("precisions", NotEmpty[str], ("f32",))
    holder("precisions").require_among("precisions", precisions, REAL_BYTES)
    space = Space(
        holder("space").value("space", str, "default"),
        study.value("variants", tuple[str, ...], ()),
        study.table("knobs").each(tuple[KnobValue, ...]),
        precisions,
        word("target", TARGETS),
    )
    operands = study.table("operands")
    files = {name: existing(operands, name, path, []) for name, path in operands.each(str).items()}
    seed = study.value("seed", int, None)
    sizes = [size.each(int | tuple[int, ...]) for size in study.tables("sizes")]

    measure = {key: holder(key).value(key, kind, None) for key, kind in _MEASURE.items()}
    measure = {key: value for key, value in measure.items() if value is not None}
    measure["cache"] = word("cache", ("warm", "cold"))
    if "profile" in measure:
        profiles = sorted(file.stem for file in PROFILES.glob("*.toml"))
        measure["profile"] = existing(holder("profile"), "profile", measure["profile"], profiles)
    built_in = built_in_operations_in(folder)
    operation = existing(study, "operation", study.value("operation", str), list(built_in))
    if operation in built_in and operation not in built_in_operations_in(Path()):
        # A suite's names are relative to its file, so the working directory's folder does not win.
        operation = str(built_in[operation])
    named = study.value("inputs", list[str], [])
    inputs = tuple(existing(study, "inputs", each, [*matrices]) for each in named)
    problems = tuple(Problem(operands=files, size=size, seed=seed) for size in sizes or [{}])
    return Study(operation, space, inputs, problems, measure, study)
