# SPDX-License-Identifier: BSD-3-Clause
"""Keeps a script's cases in the host's cache, while the files that it read stay the same."""

import functools
import json
import re
from collections.abc import Iterable
from pathlib import Path

import xxhash

from clsweep.cases.script import FilesUsed, is_installed
from clsweep.support import host

_LARGEST_HASHED = 1 << 26  # A larger file is known by its size and its time.
_OF_DESIGNS = (".cl", ".opencl", ".h", ".j2", ".toml")
# With these a script depends on more than the files that it opens.
_LOOKS_AROUND = re.compile(
    rb"\b(environ|getenv|subprocess|system|r?glob|listdir|scandir|iterdir|walk|exists|is_?file)\b"
)
_OWN_CODE = Path(__file__).parents[1]


class ScriptCache:
    def __init__(self, script: Path, recipe: object) -> None:
        """`recipe` is all else that the case depends on."""
        self._script = script.absolute()
        text = json.dumps([str(self._script), recipe])
        self._key = xxhash.xxh3_128_hexdigest(text.encode())

    def find(self) -> tuple[Path, list[str]] | None:
        """The case's folder, and the warnings with which it was made."""
        if (found := host.cached_case(self._key)) is None:
            return None
        folder, note = found
        states, beside, warnings = json.loads(note)
        is_current = all(_state_of(file) == state for file, state in states.items())
        return (folder, warnings) if is_current and self._beside() <= set(beside) else None

    def keep(
        self, folder: Path, used: FilesUsed, given: Iterable[Path], warnings: list[str]
    ) -> None:
        modules = [Path(file) for file in used.modules]
        own = (file for file in modules if file.is_relative_to(self._script.parent))
        code = (file for file in (self._script, *own) if not file.is_relative_to(_OWN_CODE))
        if any(_LOOKS_AROUND.search(file.read_bytes()) for file in code):
            return
        # A relative path stays so, since from another directory it names another file.
        read = (file for file in used.read if not is_installed(file))
        beside = self._beside()
        files = {*beside, *read, *map(str, [*modules, *given, *_OWN_CODE.glob("cases/*.py")])}
        written = {Path(file).absolute() for file in used.written}
        states = {
            file: _state_of(file)
            for file in files
            if not file.endswith(".pyc") and Path(file).absolute() not in written
        }
        host.keep_case(self._key, folder, json.dumps([states, sorted(beside), warnings]))

    def _beside(self) -> set[str]:
        """A library written in C opens files unnoticed, so those by the script count as read."""
        files = self._script.parent.glob("[!.]*")
        return {str(file) for file in files if file.suffix not in _OF_DESIGNS and file.is_file()}


def _state_of(file: str) -> str | None:
    """None for a file that is not there."""
    try:
        facts = Path(file).stat()
        if facts.st_size > _LARGEST_HASHED or not Path(file).is_file():
            return f"{facts.st_size} {facts.st_mtime_ns}"
        return _hash_of(Path(file).absolute(), facts.st_size, facts.st_ctime_ns)
    except OSError:
        return None


@functools.lru_cache(maxsize=1 << 16)
def _hash_of(file: Path, size: int, changed_ns: int) -> str:
    """It is read again only if its size or its time has changed."""
    return xxhash.xxh3_128_hexdigest(file.read_bytes())
