# SPDX-License-Identifier: BSD-3-Clause
"""Traces the OpenCL compiler's errors back to the template, source or header that a user edits."""

import difflib
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from clsweep.designs.sources import origin_of
from clsweep.spec.operation import Operation
from clsweep.support.columns import Row
from clsweep.support.errors import suggestion
from clsweep.support.files import read_text

_PLACE = re.compile(r"(?:error: )?kernel\.cl:(\d+):\d+: (?:error: )?(.*?)(?: \(see .*\))?$")


def template_errors(operation: Operation, designs: Path, records: Sequence[Row]) -> list[str]:
    """Lists each error once, however many designs share it."""
    failed = (record for record in records if record["status"] == "build_error")
    return list(
        dict.fromkeys(line for each in failed for line in _traced(operation, designs, each))
    )


def _traced(operation: Operation, designs: Path, record: Row) -> Iterator[str]:
    place = _PLACE.match(record["message"])
    variant = operation.variants.get(record["variant"])
    if not place or not variant:
        return
    source = read_text(designs / record["design"] / "kernel.cl")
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
