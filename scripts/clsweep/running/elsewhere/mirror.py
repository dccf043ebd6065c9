# SPDX-License-Identifier: BSD-3-Clause
"""This machine's copy of the folder in which another machine runs a sweep."""

import json
import os
import re
import uuid
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import xxhash

from clsweep.support.errors import RefusalError
from clsweep.support.files import read_json, write_atomically

PARTS = ("records", "finals", "ceilings")
_FILE = re.compile(rf"(?:{'|'.join(PARTS)})/[^/\0]+\.json")


class Mirror:
    def __init__(self, out: Path, machine: str) -> None:
        self.folder = out / "via" / xxhash.xxh3_64_hexdigest(os.fsencode(machine))[:8]

    def join(self, designs: Sequence[Path]) -> tuple[str, list[Path]]:
        """Returns the name of the other folder, and every design that has run there.

        A final needs the earlier designs too.
        """
        file, base = self.folder / "mirror.json", self.folder.resolve()
        memory: dict[str, Any] = (
            read_json(file) if file.exists() else {"schema": 1, "name": uuid.uuid4().hex}
        )
        earlier = (Path(os.path.normpath(base / each)) for each in memory.get("designs", ()))
        by_name = {
            each.name: each for each in [*earlier, *(d.parent.resolve() / d.name for d in designs)]
        }
        present = [each for each in by_name.values() if (each / "design.json").exists()]
        memory["designs"] = [os.path.relpath(each, base) for each in present]
        write_atomically(file, json.dumps(memory, indent=2).encode())
        return xxhash.xxh3_64_hexdigest(os.fsencode(f"{memory['name']}{base}")), present

    def files(self) -> dict[str, Path]:
        found = (file for part in PARTS for file in self.folder.glob(f"{part}/[!.]*.json"))
        return {str(file.relative_to(self.folder)): file for file in found}

    def store(self, name: str, text: str) -> None:
        if not _FILE.fullmatch(name):
            raise RefusalError(f"the other machine sent the file {name!r}, which no sweep has")
        (self.folder / name).parent.mkdir(exist_ok=True)
        write_atomically(self.folder / name, text.encode())
