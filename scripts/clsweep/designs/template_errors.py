# SPDX-License-Identifier: BSD-3-Clause
"""Traces the OpenCL compiler's errors back to the template, source or header that a user edits."""

import difflib
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from clsweep.designs.generate import source_of
from clsweep.designs.sources import origin_of
from clsweep.spec.operation import Operation
from clsweep.spec.variant import Variant
from clsweep.support.columns import Row
from clsweep.support.errors import suggestion
from clsweep.support.files import read_text

_PLACE = re.compile(r"\bkernel\.(?:cl|cpp):(\d+):\d+: (?:error: )?(.*?)(?: \(see .*\))?$")


def template_errors(operation: Operation, designs: Path, records: Sequence[Row]) -> list[str]:
    """Lists each error once, however many designs share it."""
    lines: list[str] = []
    for row in records:
        if row["status"] == "build_error" and (variant := operation.variants.get(row["variant"])):
            variant = variant.for_target(row["target"])
            lines += traced(operation, variant, designs / row["design"], row["message"])
    return list(dict.fromkeys(lines))


def traced(operation: Operation, variant: Variant, design: Path, message: str) -> Iterator[str]:
    if not (place := _PLACE.search(message)):
        return
    source = read_text(source_of(design))
    lines, number = source.split("\n"), int(place[1])
    file, line = origin_of(lines, number) or ((*variant.sources, variant.template)[0], number)
    if not (path := operation.folder / file).is_file():
        return
    if not variant.sources and path == operation.folder / variant.template:
        # Rendering keeps no positions, so the line most like the faulty line is taken.
        written = [each.strip() for each in read_text(path).split("\n")]
        faulty = "".join(lines[number - 1 : number]).strip()
        if not (nearest := difflib.get_close_matches(faulty, written, n=1)):
            return
        line = written.index(nearest[0]) + 1
    hint = ""
    if (name := re.search(r"'(\w+)'", place[2])) and "did you mean" not in place[2]:
        known = {*re.findall(r"\w+", source), *variant.declared, *variant.defines} - {name[1]}
        hint = suggestion(name[1], sorted(known))
    yield f"{path}:{line}: {place[2]}{hint}"
