# SPDX-License-Identifier: BSD-3-Clause
"""The file that tells the host how a stage ended, and where its binary is."""

import dataclasses
import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec
import xxhash

from clsweep.fpga.area import Columns
from clsweep.support.files import write_atomically

SCHEMA = 1
FAILURES = ("build_error", "timeout")
STATUSES = ("built", "unsupported", *FAILURES)


@dataclass(frozen=True)
class Manifest:
    """Paths are relative to build/TARGET. `recipe` holds the build's commands and limits."""

    stage: str
    status: str
    message: str
    build_ms: int
    design_hash: str
    area: Columns
    recipe: dict[str, Any]
    timeout_s: float
    log: str
    binary: str = ""
    binary_hash: str = ""
    emconfig: str = ""
    tool_release: str = ""
    shared_with: str = ""  # The design of the same circuit for which the compiler really ran.

    def write(self, file: Path) -> None:
        entries = {key: value for key, value in dataclasses.asdict(self).items() if value != ""}
        write_atomically(file, json.dumps({"schema": SCHEMA} | entries, indent=2).encode() + b"\n")


def read_manifest(file: Path) -> Manifest | None:
    """Returns None if the file is absent or damaged."""
    try:
        entries = {"message": ""} | json.loads(file.read_bytes())
        manifest = msgspec.convert(entries, Manifest)
    except (OSError, ValueError, TypeError, msgspec.ValidationError):
        return None
    return manifest if entries.get("schema") == SCHEMA and manifest.status in STATUSES else None


def hash_of_file(file: Path) -> str:
    digest = xxhash.xxh3_128()
    with file.open("rb") as stream:
        while block := stream.read(1 << 20):
            digest.update(block)
    return digest.hexdigest()
