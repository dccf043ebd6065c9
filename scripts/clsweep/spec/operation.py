# SPDX-License-Identifier: BSD-3-Clause
"""An operation's folder, read from its op.toml."""

import itertools
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from clsweep.spec.expressions import check_syntax
from clsweep.spec.knobs import KnobValue
from clsweep.spec.steps import Expression
from clsweep.spec.targets import HLS_SOURCE, NO_PRECISION, REAL_BYTES
from clsweep.spec.variant import Variant
from clsweep.spec.variant_table import variant_from
from clsweep.support.errors import RefusalError, unknown
from clsweep.support.resources import built_in_operations
from clsweep.support.toml_table import Name, SchemaOne, Table

SCHEMA = 1
_OPERATION_KEYS = (
    *("schema", "name", "case", "depends", "precisions", "reference", "sizes", "lengths"),
    *("let", "variants", "inputs", "incumbent"),
)


@dataclass(frozen=True)
class Reference:
    """The design whose outputs count as right. A knob that is not named takes its first value."""

    variant: str
    knobs: dict[str, KnobValue]


@dataclass(frozen=True)
class Operation:
    name: str
    folder: Path
    variants: dict[str, Variant]
    case_script: Path | None  # The host makes the cases of a built-in operation.
    precisions: tuple[str, ...] = tuple(REAL_BYTES)  # An operation without reals has no precision.
    reference: Reference | None = None
    # A space may have sizes of its own.
    sizes: dict[str, dict[str, int]] = field(default_factory=dict)
    # The script reads only these files. None means that its files are unknown.
    depends: tuple[Path, ...] | None = None
    lengths: Table | None = None  # The operands' lengths are expressions of the sizes.
    inputs: tuple[Path, ...] = ()  # The script gets these files unless a command names others.

    def precisions_for(self, asked: Sequence[str]) -> tuple[str, ...]:
        """A command's default of f32 gives way to an operation's only precision."""
        if list(asked) in (["f32"], [NO_PRECISION]) and len(self.precisions) < 2:
            return self.precisions or (NO_PRECISION,)
        if not self.precisions:
            raise RefusalError(f"found the precision {', '.join(asked)}, and {self.name} has none")
        for name in asked:
            if name not in self.precisions:
                raise unknown("precision", name, self.precisions)
        return tuple(asked)

    def source_files(self, variant: Variant) -> list[Path]:
        for name in variant.sources:
            if not (self.folder / name).is_file():
                known = sorted(file.name for file in self.folder.glob("*.*cl"))
                raise variant.origin.refusal("source", unknown("file", name, known))
        return [self.folder / name for name in variant.sources]

    @property
    def is_in_hls(self) -> bool:
        return all(each.source_file == HLS_SOURCE for each in self.variants.values())

    @property
    def length_of(self) -> dict[str, str]:
        return {n: str(each) for n, each in self.lengths.entries.items()} if self.lengths else {}

    @property
    def folder_name(self) -> str:
        return re.sub(r"[^\w-]", "_", self.name)


def built_in_operations_in(folder: Path) -> dict[str, Path]:
    """Returns the built-in operations whose names no operation in the folder has taken."""
    return {
        name: own
        for name, own in built_in_operations().items()
        if not (folder / name / "op.toml").is_file()
    }


def load_operation(name_or_folder: str) -> Operation:
    """Loads the operation in that folder, or else the built-in operation of that name."""
    built_in = built_in_operations_in(Path())
    folder = built_in.get(name_or_folder, Path(name_or_folder))
    if not folder.is_dir():
        raise unknown("operation", name_or_folder, built_in)

    document = Table.read(folder / "op.toml")
    document.value("schema", SchemaOne, SCHEMA)
    document.allow_only(_OPERATION_KEYS)
    script = document.value("case", str, "")
    if script and not (folder / script).is_file():
        scripts = sorted(file.name for file in folder.glob("*.py"))
        raise document.refusal("case", unknown("file", script, scripts))
    variants = document.table("variants")
    if not variants.entries:
        raise document.refusal("variants", "found none, expected at least one")
    precisions = document.choices("precisions", REAL_BYTES, default=REAL_BYTES)
    by_name = {name: variant_from(document, name, bool(precisions)) for name in variants.entries}
    if incumbent := document.value("incumbent", str, ""):
        document.require_among("incumbent", [incumbent], by_name)
        by_name[incumbent] = replace(by_name[incumbent], is_incumbent=True)
    if "inputs" in document.entries and not script:
        raise document.refusal("inputs", "found no `case`, whose script would read them")
    return Operation(
        document.value("name", Name),
        folder,
        by_name,
        folder / script if script else None,
        tuple(dict.fromkeys(precisions)),
        _reference_from(document, by_name),
        _sizes_from(document.table("sizes"), by_name),
        _paths_from(document, "depends", Path.is_file) if "depends" in document.entries else None,
        _lengths_from(document.table("lengths")),
        _paths_from(document, "inputs", Path.exists),
    )


def _paths_from(document: Table, key: str, is_there: Callable[[Path], bool]) -> tuple[Path, ...]:
    assert document.file is not None
    paths = tuple(document.file.parent / name for name in document.value(key, tuple[str, ...], ()))
    for path in itertools.filterfalse(is_there, paths):
        raise document.refusal(key, f"found no file {path}")
    return paths


def _lengths_from(lengths: Table) -> Table:
    for name in lengths.entries:
        check_syntax(lengths, name, [str(lengths.value(name, Expression))])
    return lengths


def _sizes_from(sizes: Table, variants: dict[str, Variant]) -> dict[str, dict[str, int]]:
    sizes.allow_only({space: None for each in variants.values() for space in each.spaces})
    return {space: sizes.table(space).each(int) for space in sizes.entries}


def _reference_from(document: Table, variants: dict[str, Variant]) -> Reference | None:
    if "reference" not in document.entries:
        return None
    table = document.table("reference")
    table.allow_only(["variant", "knobs"])
    name = table.value("variant", str)
    table.require_among("variant", [name], variants)
    table.table("knobs").allow_only(variants[name].knobs)
    return Reference(name, table.table("knobs").each(KnobValue))
