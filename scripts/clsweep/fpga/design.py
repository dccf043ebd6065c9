# SPDX-License-Identifier: BSD-3-Clause
"""What a vendor's compiler needs to know of a design."""

import shlex
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from clsweep.spec.targets import FPGA_TARGETS, HLS_SOURCE
from clsweep.support import bindings
from clsweep.support.columns import Row
from clsweep.support.errors import RefusalError, prefixed, unknown
from clsweep.support.files import read_json


@dataclass(frozen=True)
class Design:
    folder: Path
    target: str
    source_file: str
    source: bytes
    hash: str
    build_options: tuple[str, ...]
    kernels: tuple[str, ...]
    replicas: dict[str, int]  # The compute units of each kernel whose launch may be cut.
    steps: list[dict[str, Any]]  # The steps of design.json, which the host has checked.
    knobs: dict[str, Any]
    has_headers: bool  # Whether the source includes files of its own.

    @property
    def is_hls(self) -> bool:
        return self.source_file == HLS_SOURCE

    @property
    def build_folder(self) -> Path:
        return self.folder / "build" / self.target


def load_design(folder: Path) -> Design:
    description = bindings.call("describe", folder)
    with prefixed(f"{folder / 'design.json'}: "):
        return _described(folder, description)


def _described(folder: Path, description: Row) -> Design:
    if (target := description["target"]) not in FPGA_TARGETS:
        raise unknown("target", target, FPGA_TARGETS)
    launches = description["launches"]
    if not (kernels := tuple(dict.fromkeys(launch["kernel"] for launch in launches))):
        raise RefusalError("steps: found no launch, expected at least one")
    for launch in launches:
        name = launch["kernel"]  # The name becomes part of the compiler's flags.
        if not (name.isascii() and name.isidentifier()):
            where = f"steps[{launch['step']}].kernel"
            raise RefusalError(f"{where}: found {name!r}, expected a function's name")
    try:
        build_options = tuple(shlex.split(description["build_options"]))
    except ValueError as error:
        raise RefusalError(f"build_options: {error}") from None
    stated = read_json(folder / "design.json")
    return Design(
        folder,
        target,
        description["source_file"],
        description["source"],
        description["hash"],
        build_options,
        kernels,
        {launch["kernel"]: launch["parts"] for launch in launches if launch["parts"]},
        stated.get("steps", []),
        stated.get("knobs") or {},
        description["hash"] != description["files_hash"],
    )
