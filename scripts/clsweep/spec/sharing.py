# SPDX-License-Identifier: BSD-3-Clause
"""Resolves `like`, `with` and `let`, by which the variants of op.toml files share their keys."""

import functools
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from clsweep.spec.knobs import NAME
from clsweep.support.errors import RefusalError, unknown
from clsweep.support.resources import KERNELS, built_in_operations
from clsweep.support.toml_table import Table

Entries = dict[str, Any]

_REFERENCE = re.compile(rf"\$(?:\$|{NAME}|\{{{NAME}\}})")
# These keys describe the kernel's text, so a variant with its own text does not inherit them.
_OF_THE_TEXT = ("source", "template", "unaligned_inputs", "forms")


def resolved_variant(document: Table, name: str, keys: Sequence[str], target: str = "") -> Table:
    """Returns the variant's table with all that it inherits. Only the `keys` are allowed.

    With a `target`, the variant's table `on_target` for that target comes last, like an heir.
    """
    lineage, own_names = _lineage(document, name)
    if target:
        lineage.append(_on_target(lineage).table(target))
        own_names = own_names | lineage[-1].table("let").entries
    names = _Names(_shipped(KERNELS / "common/shared.toml").entries["let"] | own_names)
    entries: Entries = {}
    for model, table in zip([None, *lineage], lineage, strict=False):
        table.allow_only([*keys, "like", "with", "let", "on_target"])
        table.table("with").allow_only(keys)
        own = names.put_into(table, is_strict=bool(own_names))
        if model and "source" not in entries:
            entries = _with_template(entries, model, table)
        if own.keys() & {"source", "template"}:
            entries = {key: value for key, value in entries.items() if key not in _OF_THE_TEXT}
        entries |= own
        for key, change in entries.pop("with", {}).items():
            are_lists = isinstance(change, list) and isinstance(entries.get(key), list)
            entries[key] = entries[key] + change if are_lists else _merged(entries.get(key), change)
    heir = lineage[-2 if target else -1]
    if target and "source" not in entries:
        entries = _with_template(entries, lineage[-1], heir)
    variant = replace(heir, entries=entries)
    variant.allow_only([*keys, "like"])
    return variant


def targets_with_changes(document: Table, name: str) -> list[str]:
    return list(_on_target(_lineage(document, name)[0]).entries)


def _on_target(lineage: list[Table]) -> Table:
    """An heir with a text of its own does not take its model's changes for a target."""
    keys = {"source", "template", "on_target"}
    owners = (table for table in reversed(lineage) if table.entries.keys() & keys)
    return next(owners, lineage[0]).table("on_target")


@functools.cache
def _shipped(file: Path) -> Table:
    return Table.read(file)


def _lineage(document: Table, name: str) -> tuple[list[Table], Entries]:
    """Returns a variant's models and then the variant itself, with the names of their `let`s."""
    variants = document.table("variants")
    table = variants.table(name)
    model = table.value("like", str, "")
    lineage: list[Table] = []
    names = document.table("let").entries
    if "/" in model:
        lineage, inherited = _lineage(*_built_in_model(table, model))
        names = inherited | names
    elif "like" in table.entries and not model.startswith("$"):
        earlier = list(variants.entries)[: list(variants.entries).index(name)]
        if model not in earlier:
            raise table.refusal("like", unknown("earlier variant", model, earlier))
        lineage, names = _lineage(document, model)
    return [*lineage, table], names | table.table("let").entries


def _built_in_model(table: Table, model: str) -> tuple[Table, str]:
    operation, _, name = model.partition("/")
    if operation not in (folders := built_in_operations()):
        raise table.refusal("like", unknown("built-in operation", operation, folders))
    document = _shipped(folders[operation] / "op.toml")
    if name not in (variants := document.table("variants").entries):
        raise table.refusal("like", unknown("variant", name, variants))
    return document, name


def _with_template(entries: Entries, model: Table, heir: Table) -> Entries:
    """Names the model's template so that it is found from the heir's folder."""
    entries = {"template": f"{model.keys[-1]}.cl.j2"} | entries
    if model.file and model.file != heir.file and "/" not in entries["template"]:
        entries["template"] = f"{model.file.parent.name}/{entries['template']}"
    return entries


def _merged(base: Any, change: Any) -> Any:
    if not (isinstance(base, dict) and isinstance(change, dict)):
        return change
    return base | {key: _merged(base.get(key), value) for key, value in change.items()}


@dataclass(frozen=True)
class _Names:
    values: Entries
    is_strict: bool = True  # A file without any `let` may use `$` as an ordinary character.
    pending: tuple[str, ...] = ()  # The names whose values are being expanded.

    def put_into(self, variant: Table, is_strict: bool) -> Entries:
        names, entries = replace(self, is_strict=is_strict), {}
        for key in (key for key in variant.entries if key not in ("let", "on_target")):
            with variant.blaming(key):
                entries[key] = names._expanded(variant.entries[key])
        if str(entries.get("like")).startswith("$"):
            raise variant.refusal("like", unknown("name", entries["like"][1:], self.values))
        return _with_defaults(entries)

    def _expanded(self, value: Any) -> Any:
        if isinstance(value, str) and _REFERENCE.fullmatch(value):
            return self._value_of(value)
        if isinstance(value, str):
            return _REFERENCE.sub(lambda found: self._text_of(found[0]), value)
        if isinstance(value, list):
            return [item for each in value for item in self._items_of(each)]
        if isinstance(value, dict) and isinstance(value.get("let"), dict):
            rest = {key: each for key, each in value.items() if key != "let"}
            return replace(self, values=self.values | value["let"])._expanded(rest)
        if isinstance(value, dict):
            return _with_defaults({key: self._expanded(each) for key, each in value.items()})
        return value

    def _items_of(self, item: Any) -> list[Any]:
        """The name of a list, as an item of another list, stands for all its items."""
        value = self._expanded(item)
        return value if isinstance(item, str) and isinstance(value, list) else [value]

    def _text_of(self, reference: str) -> str:
        value = self._value_of(reference)
        if not isinstance(value, str | int | float):
            raise RefusalError(f"found {reference} within a text, expected a text or a number")
        return str(value)

    def _value_of(self, reference: str) -> Any:
        if reference == "$$" and self.is_strict:
            return "$"
        name = reference.strip("${}")
        if name in self.pending:
            raise RefusalError(f"found {reference} within its own value")
        if name in self.values:
            return replace(self, pending=(*self.pending, name))._expanded(self.values[name])
        if self.is_strict:
            raise unknown("name", name, self.values)
        return reference


def _with_defaults(table: Entries) -> Entries:
    """A table that is `like` a named table takes the keys that it does not state."""
    if not isinstance(table.get("like"), dict):
        return table
    return {**table["like"], **{key: value for key, value in table.items() if key != "like"}}
