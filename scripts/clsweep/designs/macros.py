# SPDX-License-Identifier: BSD-3-Clause
"""Lets a knob replace a macro that a source or its build options define themselves."""

import re
from collections.abc import Container, Mapping

from clsweep.designs.sources import COMMENT, COMMENT_OR_TEXT
from clsweep.spec.knobs import NAME

PLAIN_VALUE = re.compile(r"[\w.+-]+", re.ASCII)  # Drivers differ in how anything else is quoted.

_OPTION = re.compile(rf'(?<!\S)-D\s*(?P<name>{NAME})(?:=(?P<value>(?:"[^"]*"|\S)*))?(?!\S)\s*')
_DEFINITION = re.compile(
    rf"^(?P<guard>[ \t]*#[ \t]*ifndef[ \t]+(?P<guarded>{NAME})(?:\s|{COMMENT})*?\n)?"
    rf"(?P<head>[ \t]*#[ \t]*(?P<word>define|undef)[ \t]+(?P<name>{NAME}))(?![\w(])"
    rf"(?P<body>(?:\\\n|{COMMENT_OR_TEXT}|[^\n])*)"
    rf"|{COMMENT_OR_TEXT}",
    re.MULTILINE,
)


def definitions_in(options: str) -> dict[str, str]:
    return {found["name"]: found["value"] or "" for found in _OPTION.finditer(options)}


def without_definitions(options: str, names: Container[str]) -> str:
    return _OPTION.sub(lambda found: "" if found["name"] in names else found[0], options).strip()


def defined_in(code: str) -> set[str]:
    return {found["name"] for found in _DEFINITION.finditer(code) if found["word"] == "define"}


def with_values(code: str, values: Mapping[str, object]) -> str:
    """Gives these macros their values wherever the code would overrule one that is passed in.

    Every line keeps its number, for the compiler's messages.
    """

    def replaced(found: re.Match[str]) -> str:
        name = found["name"]
        if name not in values or name == found["guarded"]:
            return found[0]
        line = f"{found['head']} {values[name]}" if found["word"] == "define" else ""
        return (found["guard"] or "") + line + "\n" * found["body"].count("\n")

    return _DEFINITION.sub(replaced, code) if values else code
