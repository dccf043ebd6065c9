# SPDX-License-Identifier: BSD-3-Clause
"""Typed access to a TOML document, with errors that name the key."""

import contextlib
import sys
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, TypeVar

from clsweep.support.errors import RefusalError, unknown
from clsweep.support.files import read_text

if sys.version_info >= (3, 11):
    import tomllib
else:
    import tomli as tomllib

T = TypeVar("T")

_MOST_LINES_SEARCHED = 1000  # The search takes quadratic time.

_KINDS: dict[type, str] = {
    bool: "true or false",
    dict: "a table",
    int: "an integer",
    list: "a list",
    str: "a string",
}


Keys = tuple[str | int, ...]


@dataclass(frozen=True)
class Table:
    entries: dict[str, Any]
    keys: Keys = ()  # The way to it from the top of the document.
    text: str = field(default="", repr=False)
    file: Path | None = None

    @staticmethod
    def parse(text: str, file: Path | None = None) -> "Table":
        try:
            return Table(tomllib.loads(text), (), text, file)
        except tomllib.TOMLDecodeError as error:
            hint = "; the file has no-break spaces" if "\N{NO-BREAK SPACE}" in text else ""
            raise RefusalError(f"{f'{file}: ' if file else ''}{error}{hint}") from error
        except RecursionError:
            raise RefusalError(f"{file or 'TOML'}: found values nested hundreds deep") from None

    @staticmethod
    def read(file: Path) -> "Table":
        return Table.parse(read_text(file), file)

    def refusal(self, key: str | None, message: object) -> RefusalError:
        """Without a key, of the table as a whole."""
        keys = self.keys if key is None else (*self.keys, key)
        path = "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in keys)[1:]
        line = _line_of(self.text, keys)
        return RefusalError(
            f"{f'{self.file}: ' if self.file else ''}{path}: {message}"
            + (f" (at line {line})" if line else "")
        )

    def with_defaults(self, defaults: dict[str, Any]) -> "Table":
        return replace(self, entries=defaults | self.entries)

    def allow_only(self, keys: Iterable[str]) -> None:
        known = list(keys)
        for key in self.entries:
            if key not in known:
                raise self.refusal(key, unknown("key", key, known))

    def value(self, key: str, kind: type[T], default: T | None = None) -> T:
        if key not in self.entries and default is None:
            raise self.refusal(key, f"found nothing, expected {_KINDS[kind]}")
        return self._checked(key, self.entries.get(key, default), kind)

    def values(self, key: str, kind: type[T], default: list[T] | None = None) -> tuple[T, ...]:
        return tuple(self._checked(key, item, kind) for item in self.value(key, list, default))

    def positive_number(self, key: str) -> float:
        found = self.entries.get(key, "nothing")
        if type(found) not in (int, float) or not 1e-9 <= found <= 1e12:
            raise self.refusal(key, f"found {found!r}, expected a positive number")
        return float(found)

    def expression(self, key: str) -> str:
        """An integer expression, which may also be written as a bare number."""
        found = self.entries.get(key)
        return str(found) if type(found) is int else self.value(key, str)

    def expressions(self, key: str) -> tuple[str, ...]:
        items = self.value(key, list)
        return tuple(replace(self, entries={key: item}).expression(key) for item in items)

    def table(self, key: str) -> "Table":
        return replace(self, entries=self.value(key, dict, {}), keys=(*self.keys, key))

    def tables(self, key: str) -> list["Table"]:
        return [
            replace(self, entries=entries, keys=(*self.keys, key, index))
            for index, entries in enumerate(self.values(key, dict, []))
        ]

    def _checked(self, key: str, found: object, kind: type[T]) -> T:
        # To Python a bool is an int; to a user it is not.
        if not isinstance(found, kind) or type(found) is not kind:
            raise self.refusal(key, f"found {found!r}, expected {_KINDS[kind]}")
        return found


def _line_of(text: str, keys: Keys) -> int | None:
    """Where the key is stated, or else the nearest table around it.

    tomllib keeps no positions, so this looks for the statement with which the key appears.
    """
    lines = text.split("\n")[:_MOST_LINES_SEARCHED]
    found, deepest, start = None, 0, 1
    for end in range(1, len(lines) + 1):
        with contextlib.suppress(tomllib.TOMLDecodeError):  # Within a value of several lines.
            depth = _depth_in(tomllib.loads("\n".join(lines[:end])), keys)
            if depth > deepest:
                found, deepest = start, depth
            start = end + 1
    return found


def _depth_in(value: Any, keys: Keys) -> int:
    for depth, key in enumerate(keys):
        try:
            value = value[key]
        except (LookupError, TypeError):
            return depth
    return len(keys)
