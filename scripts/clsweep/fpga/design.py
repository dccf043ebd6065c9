# SPDX-License-Identifier: BSD-3-Clause
"""What a vendor's compiler needs to know of a design."""

import json
import re
import shlex
from dataclasses import dataclass
from pathlib import Path

import xxhash

from clsweep.spec.operation import FPGA_TARGETS
from clsweep.support.errors import RefusalError, unknown
from clsweep.support.files import read_text
from clsweep.support.toml_table import Table

SOURCE = "kernel.cl"


@dataclass(frozen=True)
class Design:
    folder: Path
    target: str
    source: bytes
    hash: str
    build_options: tuple[str, ...]
    kernels: tuple[str, ...]
    replicas: dict[str, int]  # Of the kernels whose launch may be cut.

    @property
    def build_folder(self) -> Path:
        return self.folder / "build" / self.target


def hash_of_design(source: bytes, description: bytes) -> str:
    """The host computes the same, for its records and to refuse a binary of another source."""
    return xxhash.xxh3_128_hexdigest(xxhash.xxh3_128_hexdigest(source).encode() + description)


def load_design(folder: Path) -> Design:
    file = folder / "design.json"
    try:
        source, description = (folder / SOURCE).read_bytes(), file.read_bytes()
    except OSError as error:
        raise RefusalError(f"{error.filename}: {error.strerror}") from error
    digest = hash_of_design(source, description)
    text = read_text(file)
    try:
        return _described(_parse(text), folder, source, digest)
    except RefusalError as error:
        raise RefusalError(f"{file}: {error}") from error


def _parse(text: str) -> Table:
    try:
        entries = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise RefusalError(f"expected JSON: {error}") from error
    if not isinstance(entries, dict):
        raise RefusalError(f"found {text[:40]!r}, expected a JSON object")
    return Table(entries)


def _described(description: Table, folder: Path, source: bytes, digest: str) -> Design:
    if (schema := description.value("schema", int)) != 1:
        raise description.refusal("schema", f"found {schema}, expected 1")
    if (target := description.value("target", str)) not in FPGA_TARGETS:
        raise unknown("target", target, FPGA_TARGETS)
    try:
        options = shlex.split(description.value("build_options", str, ""))
    except ValueError as error:
        raise description.refusal("build_options", error) from error
    if (units := description.table("knobs").value("COMP_U", int, 1)) < 1:
        raise description.refusal("knobs.COMP_U", f"found {units}, expected at least 1")
    launches = [step for step in description.tables("steps") if "fill" not in step.entries]
    if not launches:
        raise description.refusal("steps", "found no launch, expected at least one")
    kernels = tuple(dict.fromkeys(map(_kernel_of, launches)))
    replicas = {_kernel_of(step): units for step in launches if step.value("cut", bool, False)}
    return Design(folder, target, source, digest, tuple(options), kernels, replicas)


def _kernel_of(launch: Table) -> str:
    name = launch.value("kernel", str)
    if not re.fullmatch(r"[A-Za-z_]\w*", name, re.ASCII):
        raise launch.refusal("kernel", f"found {name!r}, expected a function's name")
    return name
