# SPDX-License-Identifier: BSD-3-Clause
"""A sweep's folder: its designs, and what it remembers of the commands that filled it."""

import dataclasses
import json
import os
import shutil
import uuid
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from clsweep.designs.generate import STAMP
from clsweep.designs.outdated import retire_outdated
from clsweep.fpga.compiler import STAGES
from clsweep.running.own_problem import with_own_cases
from clsweep.spec.operation import load_operation
from clsweep.spec.options import Problem
from clsweep.support.bindings import describe, designs_in
from clsweep.support.errors import RefusalError
from clsweep.support.files import read_json, write_atomically

MEMORY = "sweep.json"


def stated(designs: Iterable[Path], field: str) -> list[str]:
    """Lists the distinct values that the designs have for a field of design.json."""
    return sorted({str(read_json(design / "design.json").get(field)) for design in designs})


def has_records(folder: Path) -> bool:
    return any(folder.glob("records/*.json"))


def shard_of(designs: Sequence[Path], shard: str | None) -> list[Path]:
    return designs_in(*designs, shard=shard) if designs and shard is not None else list(designs)


def remember(out: Path, **facts: Problem | str | None) -> None:
    """Stores facts that later commands need not be told again."""
    earlier = _recall(out)
    memory = earlier | {"schema": 1}
    for name, fact in facts.items():
        memory[name] = dataclasses.asdict(fact.anchored()) if isinstance(fact, Problem) else fact
    if memory != earlier:
        # Shards write the file at the same time, and must not wait for each other.
        writer = uuid.uuid4().hex
        write_atomically(out / MEMORY, f"{json.dumps(memory, indent=2)}\n".encode(), writer)


def or_remembered(problem: Problem, out: Path, fact: str) -> Problem:
    """Replaces an empty problem by the problem that the folder remembers."""
    return problem if problem.flags() else Problem(**_recall(out).get(fact) or {})


def problem_for(out: Path, problem: Problem) -> Problem:
    """Replaces the problem by the script's cases, if the folder's operation has a script."""
    folder = _recall(out).get("operation")
    if not folder or problem.cases:
        return problem
    if not Path(folder).is_dir():
        raise RefusalError(
            f"found no {folder}, whose script makes the cases; give --case {out / 'cases'}/NAME"
        )
    operation = load_operation(folder)
    retire_outdated(operation, out)
    precisions, targets = (stated(designs_in(out), name) for name in ("precision", "target"))
    return with_own_cases(operation, problem, precisions, out, targets)


def follow_edits(out: Path) -> None:
    """Retires the designs that the folder's own operation, if it is at hand, no longer gives."""
    if (folder := _recall(out).get("operation")) and Path(folder, "op.toml").is_file():
        retire_outdated(load_operation(folder), out)


def manifests_of(design: Path) -> list[Path]:
    return [file for stage in STAGES for file in sorted(design.glob(f"build/*/{stage}.json"))]


def portable_files(design: Path) -> Iterator[Path]:
    """Yields a design's source, manifests and binaries, but not the compiler's work files."""
    for entry in sorted(design.iterdir()):
        if entry.name != "build" and not entry.name.startswith("."):
            yield from sorted(filter(Path.is_file, [entry, *entry.rglob("*")]))
    for manifest in manifests_of(design):
        yield manifest
        for name in filter(None, map(read_json(manifest).get, ("binary", "emconfig"))):
            if not (manifest.parent / name).is_file():
                raise RefusalError(f"found no {manifest.parent / name}; compile the design again")
            yield manifest.parent / name


def adopt_designs(source: Path, out: Path) -> None:
    """Copies the designs that `out` lacks, so that merged rows can be exported and retimed."""
    for design in (file.parent for file in source.glob("designs/*/design.json")):
        copy = out / "designs" / design.name
        if copy.exists():
            theirs, ours = describe(design), describe(copy)
            if "hash" in theirs and theirs["hash"] != ours.get("hash"):
                copy = copy.with_name(os.fsdecode(theirs["name_as_version"]))
        if not copy.exists():
            partial = out / ".adopted"
            shutil.rmtree(partial, ignore_errors=True)
            for file in [*portable_files(design), *design.glob(STAMP)]:
                (partial / file.relative_to(design)).parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(file, partial / file.relative_to(design))
            copy.parent.mkdir(exist_ok=True)
            partial.rename(copy)
    if (source / MEMORY).exists() and not (out / MEMORY).exists():
        shutil.copyfile(source / MEMORY, out / MEMORY)


def _recall(out: Path) -> dict[str, Any]:
    file = out / MEMORY
    try:
        memory: dict[str, Any] = read_json(file) if file.exists() else {"schema": 1}
        others = memory.keys() - {"schema", "operation", "problem", "generated_for"}
        if others or "schema" not in memory:
            raise RefusalError("its keys are not those of a sweep's")
        Path(memory.get("operation") or "")
        for fact in ("problem", "generated_for"):
            Problem(**memory.get(fact) or {}).anchored()
    except (RefusalError, TypeError, ValueError, AttributeError) as error:
        raise RefusalError(
            f"{file} is damaged, or is not clsweep's. Move it away, and run `clsweep sweep` "
            f"again with the operation and the problem. ({error})"
        ) from error
    return memory
