# SPDX-License-Identifier: BSD-3-Clause
"""A TOML document, whose values msgspec checks. Errors name the key and its line."""

import contextlib
import re
import sys
from collections.abc import Collection, Iterable, Iterator
from dataclasses import MISSING, dataclass, field, fields, is_dataclass, replace
from pathlib import Path
from typing import Annotated, Any, TypeVar, get_type_hints, overload

import msgspec

from clsweep.support.errors import RefusalError, unknown
from clsweep.support.files import read_text

if sys.version_info >= (3, 11):
    import tomllib
else:
    import tomli as tomllib

T = TypeVar("T")

_MOST_LINES_SEARCHED = 1000  # The search takes quadratic time.

_PLAIN_WORDS = {
    "`array`": "a list",
    "`bool`": "true or false",
    "`float`": "a number",
    "`int`": "an integer",
    "`int | array`": "an integer or a list",
    "`int | str`": "an integer or a string",
    "`str | array`": "a string or a list",
    "`object`": "a table",
    "`str`": "a string",
    "matching regex '\\\\S'": "that is not empty",
}

Name = Annotated[str, msgspec.Meta(pattern=r"\S")]
Natural = Annotated[int, msgspec.Meta(ge=0)]
Count = Annotated[int, msgspec.Meta(ge=1)]
Positive = Annotated[float, msgspec.Meta(ge=1e-9, le=1e12)]
NotEmpty = Annotated[tuple[T, ...], msgspec.Meta(min_length=1)]
SchemaOne = Annotated[int, msgspec.Meta(ge=1, le=1)]

Keys = tuple[str | int, ...]


@dataclass(frozen=True)
class Table:
    entries: dict[str, Any]
    keys: Keys = ()  # These keys lead from the top of the document to the table.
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
        """Makes a refusal that names the key, or the whole table if the key is None."""
        keys = self.keys if key is None else (*self.keys, key)
        path = "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in keys)[1:]
        line = _line_of(self.text, keys)
        return RefusalError(
            f"{f'{self.file}: ' if self.file else ''}{path}: {message}"
            + (f" (at line {line})" if line else "")
        )

    @contextlib.contextmanager
    def blaming(self, key: str | None) -> Iterator[None]:
        """Adds the key and its line to any refusal that the block raises."""
        try:
            yield
        except RefusalError as error:
            raise self.refusal(key, error) from error

    def allow_only(self, keys: Iterable[str]) -> None:
        known = list(keys)
        for key in self.entries:
            if key not in known:
                raise self.refusal(key, unknown("key", key, known))

    @overload
    def value(self, key: str, kind: type[T], default: object = ...) -> T: ...
    @overload
    def value(self, key: str, kind: object, default: object = ...) -> Any: ...
    def value(self, key: str, kind: Any, default: object = MISSING) -> Any:
        """`kind` is any type that msgspec checks. Without a default, the key must be there."""
        if key not in self.entries:
            if default is MISSING:
                raise self.refusal(key, "found nothing, expected a value")
            return default
        try:
            return msgspec.convert(self.entries[key], kind)
        except msgspec.ValidationError as error:
            expected = re.sub(r" \| null|(, got| - at) .*", "", str(error)).replace("Expected ", "")
            for term, words in _PLAIN_WORDS.items():
                expected = expected.replace(term, words)
            item = re.search(r"at `\$\[(\d+)\]`", str(error))
            found = self.entries[key][int(item[1])] if item else self.entries[key]
            raise self.refusal(key, f"found {found!r}, expected {expected}") from error

    def each(self, kind: object) -> dict[str, Any]:
        """Checks every value of a table whose keys are the user's own names."""
        return {key: self.value(key, kind) for key in self.entries}

    def fields_of(self, kind: type[Any]) -> dict[str, Any]:
        """Reads a dataclass's stated and required fields, and checks them by their annotations."""
        types = get_type_hints(kind, include_extras=True)
        self.allow_only(types)
        needed = [each.name for each in fields(kind) if each.default is each.default_factory]
        return {
            key: types[key](**self.table(key).fields_of(types[key]))
            if is_dataclass(types[key])
            else self.value(key, types[key])
            for key in [*self.entries, *needed]
        }

    def require_among(self, key: str, found: Iterable[str], known: Collection[str]) -> None:
        for name in found:
            if name not in known:
                raise self.refusal(key, unknown("value", name, known))

    def choices(self, key: str, known: Collection[str], default: Iterable[str]) -> tuple[str, ...]:
        found = self.value(key, tuple[str, ...], tuple(default))
        self.require_among(key, found, known)
        return found

    def table(self, key: str) -> "Table":
        return replace(self, entries=self.value(key, dict, {}), keys=(*self.keys, key))

    def tables(self, key: str) -> list["Table"]:
        return [
            replace(self, entries=entries, keys=(*self.keys, key, index))
            for index, entries in enumerate(self.value(key, list[dict[str, Any]], []))
        ]


def _line_of(text: str, keys: Keys) -> int | None:
    """Finds the line that states the key, or else the line of the nearest table around the key.

    tomllib keeps no positions, so this looks for the statement with which the key appears.
    """
    lines = text.split("\n")[:_MOST_LINES_SEARCHED]
    found, deepest, start = None, 0, 1
    for end in range(1, len(lines) + 1):
        # The text may end within a value of several lines.
        with contextlib.suppress(tomllib.TOMLDecodeError):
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
