# SPDX-License-Identifier: BSD-3-Clause
"""An operation's folder, read from its op.toml."""

import re
from dataclasses import dataclass
from pathlib import Path

from clsweep.errors import RefusalError, unknown
from clsweep.files import read_text
from clsweep.resources import KERNELS
from clsweep.steps import Launch, Layout, Scratch, ZeroFill, layout_from, scratch_from, step_from
from clsweep.toml_table import Table

SCHEMA = 1
COMMON_KNOBS = ("BLOCKDIM", "COMP_U", "UNROLL_F", "VECT_WIDTH")
TARGETS = ("cpu", "gpu")

KnobValues = dict[str, tuple[int, ...]]


@dataclass(frozen=True)
class Space:
    knobs: KnobValues
    where: tuple[str, ...] = ()


@dataclass(frozen=True)
class Variant:
    name: str
    template: str
    targets: tuple[str, ...]
    baseline: bool  # Too slow for the default space, unless it is named.
    constraints: tuple[str, ...]
    local_bytes: str
    spaces: dict[str, Space]
    build_options: str
    layouts: tuple[Layout, ...]
    scratch: tuple[Scratch, ...]
    steps: tuple[Launch | ZeroFill, ...]


@dataclass(frozen=True)
class Operation:
    name: str
    folder: Path
    variants: dict[str, Variant]


def load_operation(name_or_folder: str) -> Operation:
    """A built-in operation by its name, or the one in a folder."""
    built_in = {file.parent.name: file.parent for file in sorted(KERNELS.glob("*/op.toml"))}
    folder = built_in.get(name_or_folder, Path(name_or_folder))
    if not folder.is_dir():
        raise unknown("operation", name_or_folder, built_in)
    text = read_text(folder / "op.toml")
    try:
        return _operation_from(Table.parse(text), folder)
    except RefusalError as error:
        raise RefusalError(f"{folder / 'op.toml'}: {error}") from error


def _operation_from(document: Table, folder: Path) -> Operation:
    if (schema := document.value("schema", int, SCHEMA)) != SCHEMA:
        raise document.refusal("schema", f"found {schema}, expected {SCHEMA}")
    document.allow_only(["schema", "name", "variants"])
    if not document.value("name", str).strip():
        raise document.refusal("name", "found an empty string, expected the operation's name")
    variants = document.table("variants")
    if not variants.entries:
        raise document.refusal("variants", "found none, expected at least one")
    return Operation(
        document.value("name", str),
        folder,
        {name: _variant_from(name, variants.table(name)) for name in variants.entries},
    )


def _variant_from(name: str, table: Table) -> Variant:
    # The name becomes part of a folder's.
    if not re.fullmatch(r"[A-Za-z]\w*", name):
        raise RefusalError(f"found the variant {name!r}, expected letters, digits and underscores")
    keys = (
        "template targets constraints local_bytes knobs spaces build_options layouts scratch steps"
    )
    table.allow_only([*keys.split(), "baseline"])
    targets = table.values("targets", str, list(TARGETS))
    for target in targets:
        if target not in TARGETS:
            raise table.refusal("targets", unknown("target", target, TARGETS))
    if not table.tables("steps"):
        raise table.refusal("steps", "found none, expected at least one")
    return Variant(
        name,
        table.value("template", str, f"{name}.cl.j2"),
        targets,
        table.value("baseline", bool, False),
        table.values("constraints", str, []),
        table.value("local_bytes", str, "0"),
        _spaces_from(table),
        table.value("build_options", str, ""),
        tuple(map(layout_from, table.tables("layouts"))),
        tuple(map(scratch_from, table.tables("scratch"))),
        tuple(map(step_from, table.tables("steps"))),
    )


def _knobs_from(table: Table) -> KnobValues:
    knobs = {name: table.values(name, int) for name in table.entries if name != "where"}
    for name, values in knobs.items():
        if not re.fullmatch(r"[A-Z][A-Z0-9_]*", name):
            raise table.refusal(name, "expected a knob's name, which is in UPPER_CASE")
        if not values:
            raise table.refusal(name, "found no values, expected at least one")
    return knobs


def _spaces_from(variant: Table) -> dict[str, Space]:
    """A space takes all values of the knobs that it does not name."""
    full = dict.fromkeys(COMMON_KNOBS, (1,)) | _knobs_from(variant.table("knobs"))
    spaces = dict.fromkeys(("quick", "default", "full"), Space(full))
    tables = variant.table("spaces")
    for name in tables.entries:
        space = tables.table(name)
        space.allow_only([*full, "where"])
        spaces[name] = Space(full | _knobs_from(space), space.values("where", str, []))
    return spaces
