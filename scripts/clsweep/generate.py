# SPDX-License-Identifier: BSD-3-Clause
"""Renders points of a space into design folders."""

import contextlib
import dataclasses
import fcntl
import hashlib
import json
import sys
import traceback
from collections.abc import Iterator
from pathlib import Path

import jinja2
from jinja2.sandbox import SandboxedEnvironment

from clsweep import strassen
from clsweep.errors import RefusalError, unknown
from clsweep.files import read_text, write_atomically
from clsweep.operation import SCHEMA, Operation
from clsweep.resources import KERNELS
from clsweep.space import Point
from clsweep.steps import Launch

# The hashes of the files as they were generated, by which a user's edits are recognized.
_STAMP = ".generated"

_STRASSEN = {"formula_terms": strassen.formula_terms, "shared_products": strassen.shared_products}


def generate(operation: Operation, points: list[Point], out: Path, overwrite: bool) -> list[Path]:
    """Writes out/designs/NAME for each point. An edited design stays, unless `overwrite`."""
    templates = _templates_of(operation)
    designs = {
        out / "designs" / point.name: {
            "kernel.cl": _render_kernel(templates, point),
            "design.json": _describe(operation, point),
        }
        for point in points
    }
    with _locked(out):
        for folder, texts in designs.items():
            _write_design(folder, {name: text.encode() for name, text in texts.items()}, overwrite)
    return list(designs)


def _templates_of(operation: Operation) -> jinja2.Environment:
    def load(name: str) -> tuple[str, str, None] | None:
        for file in (operation.folder / name, KERNELS / name):
            if file.is_file():
                return read_text(file), str(file), None
        return None

    return SandboxedEnvironment(
        loader=jinja2.FunctionLoader(load),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )


class _Launches(dict[str, Launch]):
    """A variant's launches by kernel name, for its template."""

    def __missing__(self, kernel: str) -> Launch:
        raise ValueError(f"among the steps of op.toml, {unknown('kernel', kernel, self)}")


def _render_kernel(templates: jinja2.Environment, point: Point) -> str:
    launches = [step for step in point.variant.steps if isinstance(step, Launch)]
    try:
        return templates.get_template(point.variant.template).render(
            **point.knobs,
            knobs=point.knobs,
            precision=point.precision,
            real="float" if point.precision == "f32" else "double",
            target=point.target,
            strassen=_STRASSEN,
            steps=_Launches({step.kernel: step for step in launches}),
        )
    except jinja2.TemplateNotFound as error:
        raise RefusalError(f"variant {point.variant.name}: found no template {error}") from error
    except (jinja2.TemplateError, ArithmeticError, TypeError, ValueError) as error:
        # Jinja puts the template's own lines into the traceback.
        frames = traceback.extract_tb(error.__traceback__)
        lines = [f"{at.filename}:{at.lineno}" for at in frames if not at.filename.endswith(".py")]
        raise RefusalError(f"{lines[-1] if lines else point.variant.template}: {error}") from error


def _describe(operation: Operation, point: Point) -> str:
    variant = point.variant
    description = {
        "schema": SCHEMA,
        "operation": operation.name,
        "variant": variant.name,
        "precision": point.precision,
        "target": point.target,
        "knobs": point.knobs,
        "build_options": variant.build_options,
        "layouts": [dataclasses.asdict(layout) for layout in variant.layouts],
        "scratch": [
            dataclasses.asdict(buffer)
            | ({"type": point.precision} if buffer.type == "real" else {})
            for buffer in variant.scratch
        ],
        "steps": [step.describe() for step in variant.steps],
    }
    return json.dumps(description, indent=2) + "\n"


@contextlib.contextmanager
def _locked(out: Path) -> Iterator[None]:
    """The lock that the host holds while it runs the folder's designs."""
    out.mkdir(parents=True, exist_ok=True)
    with (out / ".lock").open("a") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            print(f"waiting for another sweep into {out}", file=sys.stderr)
            fcntl.flock(lock, fcntl.LOCK_EX)
        except OSError:
            pass  # Some cluster file systems have no locks.
        yield


def _write_design(folder: Path, files: dict[str, bytes], overwrite: bool) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    found = {
        name: (folder / name).read_bytes() for name in [*files, _STAMP] if (folder / name).exists()
    }
    stamp = found.pop(_STAMP, b"")
    edited = [
        name for name, data in found.items() if data != files[name] and _hash(data) not in stamp
    ]
    for name in edited:
        if overwrite:
            write_atomically(folder / f"{name}.edited", found[name])
            print(f"{folder / name} is replaced; your version is {name}.edited", file=sys.stderr)
        else:
            print(
                f"{folder / name} was edited and is kept; --overwrite replaces it", file=sys.stderr
            )
    if found != files and (overwrite or not edited):
        for name, data in files.items():
            write_atomically(folder / name, data)
    if (overwrite or not edited) and stamp != (new_stamp := b"".join(map(_hash, files.values()))):
        write_atomically(folder / _STAMP, new_stamp)


def _hash(data: bytes) -> bytes:
    return hashlib.sha256(data).hexdigest().encode() + b"\n"
