# SPDX-License-Identifier: BSD-3-Clause
"""Tells which designs are the same circuit, since they differ only in how the host launches it."""

import json
import re

import xxhash

from clsweep.fpga.compiler import Compiler
from clsweep.spec.c_text import without_comments

_KNOB = re.compile(r"^#define (\w+) .*\n", re.MULTILINE)
# An included file or a pasted token may use a macro that the text does not name.
_HIDES_NAMES = re.compile(r"##|#\s*include|__LINE__")
_NAMES_A_FILE = ("-include", "--include", "-imacros", "--config", "@")


def circuit_of(compiler: Compiler) -> str:
    """Hashes all that the vendor's compiler gets, without the knobs that the source never uses."""
    design = compiler.design
    source = design.source.decode("latin-1")
    commands = compiler.commands("hardware")
    if design.has_headers:
        return design.hash
    reads_files = any(flag.startswith(_NAMES_A_FILE) for flag in compiler.source_flags())
    if not _HIDES_NAMES.search(code := without_comments(source)) and not reads_files:
        named = re.findall(r"\w+", _KNOB.sub(lambda f: "" if f[1] in design.knobs else f[0], code))
        values = re.findall(r"\w+", " ".join(map(str, design.knobs.values())))
        options = (word.partition("=")[2] for command in commands for word in command)
        idle = design.knobs.keys() - {*named, *values, *re.findall(r"\w+", " ".join(options))}
        source = _KNOB.sub(lambda found: "" if found[1] in idle else found[0], source)
        commands = [[w for w in each if not _defines(w, idle)] for each in commands]
    return xxhash.xxh3_128_hexdigest(json.dumps([source, commands]).encode())


def _defines(word: str, names: set[str]) -> bool:
    return word.startswith("-D") and word[2:].partition("=")[0] in names
