# SPDX-License-Identifier: BSD-3-Clause
"""Parses OpenCL C with Clang, which needs no device and goes on after an error."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from clang import cindex

from clsweep.designs.macros import definitions_in
from clsweep.spec.arguments import TYPES

Cursor = Any

_FILE, _HEADER = "kernel.cl", "/opencl.h"
_SCALARS = [name for name in TYPES if name != "real"]
_VECTORS = [(name, lanes) for name in _SCALARS for lanes in (2, 3, 4, 8, 16)]
# Clang has OpenCL's functions built in, but takes these types and macros from a header.
_DECLARATIONS = "\n".join(
    [
        *(f"typedef unsigned {name} u{name};" for name in ("char", "short", "int", "long")),
        "typedef ulong size_t, uintptr_t; typedef long ptrdiff_t, intptr_t;",
        "typedef uint cl_mem_fence_flags, memory_order, memory_scope;",
        *(f"typedef {t} {t}{n} __attribute__((ext_vector_type({n})));" for t, n in _VECTORS),
        *(
            f"#define as_{name}(x) __builtin_astype((x), {name})"
            for name in [*_SCALARS, *(f"{t}{n}" for t, n in _VECTORS)]
        ),
    ]
)
_CONSTANT_OF_OPENCL = re.compile(
    r"(?:CLK|CL|FLT|DBL|HALF|M|FP|ATOMIC|memory_order|memory_scope)_\w+|INFINITY|NAN|MAXFLOAT|NULL"
    r"|[SU]?(?:CHAR|SHRT|INT|LONG)_(?:MAX|MIN|BIT)|HUGE_VALF?"
)
_UNDECLARED = re.compile(r"(?:use of undeclared identifier|unknown type name) '(\w+)'")
_GUESSES: tuple[int | str, ...] = (1, "float")
_MOST_GUESSES = 200


@dataclass(frozen=True)
class Parsed:
    unit: Any
    errors: list[str]

    def top_level(self, kind: Any) -> Iterator[Cursor]:
        for cursor in self.unit.cursor.get_children():
            if cursor.location.file and cursor.location.file.name == _FILE and is_a(cursor, kind):
                yield cursor


def is_a(cursor: Cursor, kind: Any) -> bool:
    """Clang's binding raises an error for a kind that it does not know."""
    return bool(cursor._kind_id == kind.value)


def _unquoted(value: str) -> str:
    return re.sub(r'\\(.)|"', lambda found: found[1] or "", value)


class Compiler:
    def __init__(self, source: str, options: str = "", extensions: Iterable[str] = ()) -> None:
        """`extensions` are the device's, since a source may ask for them with #ifdef."""
        self._source = source
        standard = re.findall(r"-cl-std=CL[\d.]+", options)[-1:] or ["-cl-std=CL2.0"]
        given = definitions_in(options).items()
        self._flags = [
            *("-x", "cl", *standard, "-cl-no-stdinc", "-Xclang", "-fdeclare-opencl-builtins"),
            *("-include", _HEADER, "-ferror-limit=0", "-fno-spell-checking", "-w"),
            *(f"-D{name}" for name in extensions),
            *(f"-D{name}={_unquoted(value or '1')}" for name, value in given),
        ]
        self._constants: dict[str, int | str] = {}

    def parse(self, macros: Mapping[str, object], *flags: str) -> Parsed:
        defines = (f"-D{name}={value}" for name, value in {**self._constants, **macros}.items())
        files = [(_FILE, self._source.encode(errors="replace")), (_HEADER, _DECLARATIONS)]
        with_macros = cindex.TranslationUnit.PARSE_DETAILED_PROCESSING_RECORD
        unit = cindex.Index.create().parse(
            _FILE, [*self._flags, *defines, *flags], files, with_macros
        )
        errors = (each for each in unit.diagnostics if each.severity >= each.Error)
        return Parsed(unit, [each.spelling for each in errors if str(each.location.file) == _FILE])

    def with_guesses(self, known: Mapping[str, object]) -> tuple[Parsed, dict[str, int | str]]:
        """Finds the macros that the source needs and lacks, with a value that mends its errors."""
        guesses: dict[str, int | str] = {}
        tried: set[str] = set()
        parsed = self.parse(known)
        while len(tried) < _MOST_GUESSES and (names := self._undeclared(parsed, tried)):
            if constants := list(filter(_CONSTANT_OF_OPENCL.fullmatch, names)):
                self._constants |= dict.fromkeys(constants, 1)
                tried.update(constants)
                parsed = self.parse({**known, **guesses})
                continue
            tried.add(name := names[0])
            trials = {value: self.parse({**known, **guesses, name: value}) for value in _GUESSES}
            best = min(trials, key=lambda value: self._other_errors(trials[value]))
            if self._other_errors(trials[best]) <= self._other_errors(parsed):
                guesses[name], parsed = best, trials[best]
        return parsed, guesses

    def _undeclared(self, parsed: Parsed, tried: set[str]) -> list[str]:
        """A function that Clang does not know is a vendor's, and no macro."""
        names = dict.fromkeys(found[1] for found in map(_UNDECLARED.match, parsed.errors) if found)
        untried = (name for name in names if name not in tried)
        return [name for name in untried if not re.search(rf"\b{name}\s*\(", self._source)]

    @staticmethod
    def _other_errors(parsed: Parsed) -> int:
        """One undeclared name can hide the next, so those errors say nothing about a guess."""
        return sum(not _UNDECLARED.match(error) for error in parsed.errors)
