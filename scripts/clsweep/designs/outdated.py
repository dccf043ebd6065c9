# SPDX-License-Identifier: BSD-3-Clause
"""Finds the designs in a folder whose source or template has changed since they were generated."""

import contextlib
import io
import sys
from collections.abc import Container
from pathlib import Path

from clsweep.designs.point import Point
from clsweep.designs.render import Renderer
from clsweep.spec.operation import Operation
from clsweep.spec.specialization import Specialization
from clsweep.support.errors import RefusalError, printable
from clsweep.support.files import read_json, read_text


def warn_of_outdated(operation: Operation, out: Path, current: Container[Path] = ()) -> None:
    """They keep their rows, since each is a whole design, whose synthesis may have taken hours."""
    renderer = Renderer(operation)
    generated = (stamp.parent for stamp in sorted(out.glob("designs/*/.generated")))
    with contextlib.redirect_stderr(io.StringIO()):  # A renderer's warnings are no news here.
        outdated = [
            folder.name
            for folder in generated
            if folder not in current and _is_outdated(operation, renderer, folder)
        ]
    if outdated:
        more = f" and {len(outdated) - 1:,} more" if outdated[1:] else ""
        warning = (
            f"warning: the source of {outdated[0]}{more} is not what {operation.folder} gives now, "
            "and its rows are ranked all the same. A sweep that includes a design renews it, and "
            "another --out starts afresh."
        )
        print(printable(warning), file=sys.stderr)


def _is_outdated(operation: Operation, renderer: Renderer, folder: Path) -> bool:
    try:
        design = read_json(folder / "design.json")
        fixed = design.get("specialized_on")
        if design["operation"] != operation.name or (fixed and fixed["operands"]):
            return False
        point = Point(
            operation.variants[design["variant"]],
            *(design["precision"], design["target"], design["knobs"]),
            Specialization(fixed["dimensions"], {}, {}) if fixed else None,
        )
        return renderer.kernel(point) != read_text(folder / "kernel.cl")
    except (RefusalError, KeyError):
        return True
