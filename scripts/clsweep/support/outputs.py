# SPDX-License-Identifier: BSD-3-Clause
"""Writes the files that users get, under the rule of host/support/outputs.hpp."""

import os
import sys
import uuid
from collections.abc import Iterable, Mapping
from pathlib import Path

from clsweep.support import host
from clsweep.support.errors import RefusalError


def require_replaceable(files: Iterable[Path], kind: str) -> None:
    """Refuses by name a file that this kind of command did not write, or that has changed."""
    _apply("require", kind, [file for file in files if file.exists()])


def require_results_folder(folder: Path) -> None:
    """Refuses a folder that is no sweep's yet, and has a results.csv of somebody else's."""
    _apply("claim", "results", [folder] if (folder / "results.csv").exists() else [])


def foreign(files: Iterable[Path], kind: str) -> list[Path]:
    """Lists the files that `require_replaceable` would refuse."""
    return [Path(os.fsdecode(name)) for name in _apply("foreign", kind, files).split(b"\0")[:-1]]


def place(drafts: Mapping[Path, Path], kind: str) -> None:
    """Moves each draft to its key. A foreign file there is renamed, with a note."""
    _apply("place", kind, [path for file, draft in drafts.items() for path in (draft, file)])


def clear(files: Iterable[Path], kind: str) -> None:
    """Deletes the files. A foreign one is renamed instead, with a note."""
    _apply("remove", kind, files)


def draft_for(file: Path) -> Path:
    """A new name on the file's own file system."""
    folder = file.resolve().parent
    folder.mkdir(parents=True, exist_ok=True)
    return folder / f".{uuid.uuid4().hex[:8]}.partial"


def write(files: Mapping[Path, bytes], kind: str) -> None:
    """Each file appears whole, or not at all."""
    drafts: dict[Path, Path] = {}
    try:
        for file, data in files.items():
            try:
                if file.is_char_device() or file.is_fifo():
                    file.write_bytes(data)
                else:
                    drafts[file] = draft_for(file)
                    drafts[file].write_bytes(data)
            except OSError as error:
                raise RefusalError(f"cannot write {file}: {error.strerror}") from error
        place(drafts, kind)
    finally:
        for draft in drafts.values():
            draft.unlink(missing_ok=True)


def _apply(action: str, kind: str, files: Iterable[Path]) -> bytes:
    if not (listed := list(files)):
        return b""
    answer = host.about_outputs(action, kind, listed)
    print(answer.stderr.decode(errors="replace"), end="", file=sys.stderr)
    return answer.stdout
