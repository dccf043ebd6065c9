# SPDX-License-Identifier: BSD-3-Clause
"""Writes the files that users get, under the rule of host/support/outputs.hpp."""

import uuid
from collections.abc import Iterable, Mapping
from pathlib import Path

from clsweep.support.bindings import call
from clsweep.support.errors import RefusalError


def require_replaceable(files: Iterable[Path], kind: str) -> None:
    """Refuses by name a file that this kind of command did not write, or that has changed."""
    for file in files:
        call("require_replaceable", file, kind)


def require_results_folder(folder: Path) -> None:
    """Refuses a folder that is no sweep's yet, and has a results.csv of somebody else's."""
    call("require_results_folder", folder)


def foreign(files: Iterable[Path], kind: str) -> list[Path]:
    """Lists the files that `require_replaceable` would refuse."""
    return [file for file in files if not call("is_replaceable", file, kind)]


def place(drafts: Mapping[Path, Path], kind: str) -> None:
    """Moves each draft to its key. A foreign file there is renamed, with a note."""
    for file, draft in drafts.items():
        call("put_in_place", draft, file, kind)


def clear(files: Iterable[Path], kind: str) -> None:
    """Deletes the files. A foreign one is renamed instead, with a note."""
    for file in files:
        call("remove_output", file, kind)


def draft_for(file: Path) -> Path:
    """A draft lies on the file's own file system, so that renaming it is atomic."""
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
