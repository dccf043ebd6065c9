# SPDX-License-Identifier: BSD-3-Clause
"""Lets a knob replace a macro that a source or its build options define themselves."""

import re
from collections.abc import Container, Mapping

from clsweep.spec.c_text import COMMENT_OR_TEXT, without_comments
from clsweep.spec.knobs import NAME

PLAIN_VALUE = re.compile(r"[\w.+-]+", re.ASCII)  # Drivers differ in how anything else is quoted.

_OPTION = re.compile(rf'(?<!\S)-D\s*(?P<name>{NAME})(?:=(?P<value>(?:"[^"]*"|\S)*))?(?!\S)\s*')
_DIRECTIVE = re.compile(
    r"^(?P<head>(?:[ \t]|/\*(?:(?!\*/).)*\*/)*#[ \t]*"
    rf"(?:(?P<word>define|undef)[ \t]+(?P<name>{NAME})(?![\w(])|(?P<branch>if|elif|endif)))"
    rf"(?P<body>(?:\\\n|{COMMENT_OR_TEXT}|[^\n])*)"
    rf"|{COMMENT_OR_TEXT}",
    re.MULTILINE,
)


def definitions_in(options: str) -> dict[str, str]:
    return {found["name"]: found["value"] or "" for found in _OPTION.finditer(options)}


def without_definitions(options: str, names: Container[str]) -> str:
    return _OPTION.sub(lambda found: "" if found["name"] in names else found[0], options).strip()


def defined_in(code: str) -> set[str]:
    return {found["name"] for found in _DIRECTIVE.finditer(code) if found["word"] == "define"}


def with_values(code: str, values: Mapping[str, object]) -> str:
    """Gives these macros their values wherever the code would overrule one that is passed in.

    A definition under a condition on the macro itself is a default or a limit, and stays. Every
    line keeps its number, for the compiler's messages.
    """
    conditions: list[set[str]] = []  # These are the names in each `#if` that is open.

    def replaced(found: re.Match[str]) -> str:
        name, branch = found["name"], found["branch"]
        if branch:
            earlier = conditions.pop() if branch != "if" and conditions else set()
            if branch != "endif":
                conditions.append(earlier | set(re.findall(NAME, without_comments(found["body"]))))
        if name not in values or any(name in each for each in conditions):
            return found[0]
        line = f"{found['head']} {values[name]}" if found["word"] == "define" else ""
        return line + "\n" * found["body"].count("\n")

    return _DIRECTIVE.sub(replaced, code) if values else code
