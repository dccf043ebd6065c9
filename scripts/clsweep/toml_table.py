# SPDX-License-Identifier: BSD-3-Clause
"""Typed access to a TOML document, with errors that name the key."""

import sys
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, TypeVar

from clsweep.errors import RefusalError, unknown

if sys.version_info >= (3, 11):
    import tomllib
else:
    import tomli as tomllib

T = TypeVar("T")

_KINDS: dict[type, str] = {
    bool: "true or false",
    dict: "a table",
    int: "an integer",
    list: "a list",
    str: "a string",
}


@dataclass(frozen=True)
class Table:
    entries: dict[str, Any]
    path: str = ""

    @staticmethod
    def parse(text: str) -> "Table":
        try:
            return Table(tomllib.loads(text))
        except tomllib.TOMLDecodeError as error:
            hint = "; the file has no-break spaces" if "\N{NO-BREAK SPACE}" in text else ""
            raise RefusalError(f"{error}{hint}") from error

    def refusal(self, key: str, message: object) -> RefusalError:
        return RefusalError(f"{self.path}{key}: {message}")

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
        return tuple(
            Table({key: item}, self.path).expression(key) for item in self.value(key, list)
        )

    def table(self, key: str) -> "Table":
        return Table(self.value(key, dict, {}), f"{self.path}{key}.")

    def tables(self, key: str) -> list["Table"]:
        return [
            Table(entries, f"{self.path}{key}[{index}].")
            for index, entries in enumerate(self.values(key, dict, []))
        ]

    def _checked(self, key: str, found: object, kind: type[T]) -> T:
        # To Python a bool is an int; to a user it is not.
        if not isinstance(found, kind) or type(found) is not kind:
            raise self.refusal(key, f"found {found!r}, expected {_KINDS[kind]}")
        return found
