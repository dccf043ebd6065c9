# SPDX-License-Identifier: BSD-3-Clause
"""Takes out of the contest the designs that a user's operation no longer gives."""

import contextlib
import dataclasses
import io
import json
from collections.abc import Container
from pathlib import Path

from clsweep.designs.generate import (
    OUTDATED,
    STAMP,
    inputs_mark,
    origin_mark,
    renderer_mark,
    unedited_designs,
)
from clsweep.designs.macros import definitions_in
from clsweep.designs.point import Point
from clsweep.designs.render import Renderer
from clsweep.spec.operation import Operation
from clsweep.spec.specialization import Specialization
from clsweep.support.errors import RefusalError, say, some
from clsweep.support.files import locked

_EXPLANATION = "Its operation has changed, so this design is neither run nor ranked.\n"


def retire_outdated(operation: Operation, out: Path, wanted: Container[str] = ()) -> None:
    """Marks the designs and deletes nothing, since a synthesis may have taken hours.

    Call this function before the designs named in `wanted` are written anew.
    """
    renderer = Renderer(operation)
    is_current: dict[Path, bool] = {}
    with contextlib.redirect_stderr(io.StringIO()):  # A renderer's warnings are no news here.
        for folder, files in unedited_designs(out).items():
            design, stamp = json.loads(files["design.json"]), (folder / STAMP).read_bytes()
            is_its_own = (
                design["variant"] in operation.variants or origin_mark(operation, out) in stamp
            )
            if design["operation"] == operation.name and is_its_own:
                is_current[folder] = _is_current(operation, renderer, files, stamp)
    retired = []
    with locked(out) if is_current else contextlib.nullcontext():
        for folder, current in is_current.items():
            if current:
                (folder / OUTDATED).unlink(missing_ok=True)
            elif not (folder / OUTDATED).exists():
                (folder / OUTDATED).write_text(_EXPLANATION)
                retired += [] if folder.name in wanted else [folder.name]
    if retired:
        verb = "competes" if len(retired) == 1 else "compete"
        note = f"{operation.folder} has changed, so {some(retired, 1)} no longer {verb}"
        say(f"{note}; a sweep that includes a design renews it")


def _is_current(
    operation: Operation, renderer: Renderer, files: dict[str, bytes], stamp: bytes
) -> bool:
    design = json.loads(files["design.json"])
    fixed = design.get("specialized_on")
    is_marked = stamp.count(b"\n") > len(files)
    try:
        variant = operation.variants[design["variant"]].for_target(design["target"])
        # A template's text also changes with clsweep's macros, so only a mark shows an edit.
        if not is_marked and not variant.sources:
            return True
        # Rendering would need the case's tables, or the clsweep that generated the design.
        if is_marked and ((fixed and fixed["operands"]) or renderer_mark() not in stamp):
            return inputs_mark(operation, variant) in stamp
        # A command's --knob may have named further macros.
        passed = definitions_in(design["build_options"])
        named = (knob for knob in design["knobs"] if knob in passed or knob not in variant.knobs)
        point = Point(
            dataclasses.replace(variant, declared=(*variant.declared, *named)),
            *(design["precision"], design["target"], design["knobs"]),
            Specialization(fixed["dimensions"], {}, {}) if fixed else None,
        )
        is_described = not is_marked or json.loads(renderer.description(point)) == design
        return is_described and renderer.kernel(point).encode() == files[variant.source_file]
    except (RefusalError, KeyError):
        return False
