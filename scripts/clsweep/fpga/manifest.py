# SPDX-License-Identifier: BSD-3-Clause
"""The file that tells the host how a stage ended, and where its binary is."""

import dataclasses
import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import xxhash

from clsweep.fpga.area import Columns
from clsweep.support.errors import RefusalError
from clsweep.support.files import write_atomically
from clsweep.support.toml_table import Table

SCHEMA = 1
FAILURES = ("build_error", "timeout")
STATUSES = ("built", "unsupported", *FAILURES)


@dataclass(frozen=True)
class Manifest:
    """Paths are relative to build/TARGET. `recipe` is all but the design that shapes a build."""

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

    def write(self, file: Path) -> None:
        entries = {key: value for key, value in dataclasses.asdict(self).items() if value != ""}
        write_atomically(file, json.dumps({"schema": SCHEMA} | entries, indent=2).encode() + b"\n")


def read_manifest(file: Path) -> Manifest | None:
    """None for one that is absent or damaged."""
    try:
        table = Table(dict(json.loads(file.read_bytes())))
        if table.value("schema", int) != SCHEMA or table.value("status", str) not in STATUSES:
            return None
        return Manifest(
            stage=table.value("stage", str),
            status=table.value("status", str),
            message=table.value("message", str, ""),
            build_ms=table.value("build_ms", int),
            design_hash=table.value("design_hash", str),
            area=table.value("area", dict),
            recipe=table.value("recipe", dict),
            timeout_s=table.positive_number("timeout_s"),
            log=table.value("log", str),
            binary=table.value("binary", str, ""),
            binary_hash=table.value("binary_hash", str, ""),
        )
    except (OSError, ValueError, TypeError, RefusalError):
        return None


def hash_of_file(file: Path) -> str:
    digest = xxhash.xxh3_128()
    with file.open("rb") as stream:
        while block := stream.read(1 << 20):
            digest.update(block)
    return digest.hexdigest()
