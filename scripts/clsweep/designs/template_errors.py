# SPDX-License-Identifier: BSD-3-Clause
"""Traces the OpenCL compiler's errors back to the template, which is what a user edits."""

import difflib
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from clsweep.spec.operation import Operation
from clsweep.support.errors import suggestion
from clsweep.support.files import read_text
from clsweep.support.host import Record

_PLACE = re.compile(r"(?:error: )?kernel\.cl:(\d+):\d+: (?:error: )?(.*?)(?: \(see .*\))?$")


def template_errors(operation: Operation, designs: Path, records: Sequence[Record]) -> list[str]:
    """Once each, however many designs share it."""
    failed = (record for record in records if record["status"] == "build_error")
    return list(
        dict.fromkeys(line for each in failed for line in _traced(operation, designs, each))
    )


def _traced(operation: Operation, designs: Path, record: Record) -> Iterator[str]:
    place = _PLACE.match(record["message"])
    variant = operation.variants.get(record["variant"])
    if not place or not variant or not (template := operation.folder / variant.template).is_file():
        return
    source = read_text(designs / record["design"] / "kernel.cl")
    lines = [line.strip() for line in read_text(template).split("\n")]
    faulty = "".join(source.split("\n")[int(place[1]) - 1 : int(place[1])]).strip()
    # Rendering keeps no positions, so this takes the line that looks most like the faulty one.
    for nearest in difflib.get_close_matches(faulty, lines, n=1):
        hint = ""
        if (name := re.search(r"'(\w+)'", place[2])) and "did you mean" not in place[2]:
            hint = suggestion(name[1], sorted(set(re.findall(r"\w+", source)) - {name[1]}))
        yield f"{template}:{lines.index(nearest) + 1}: {place[2]}{hint}"
