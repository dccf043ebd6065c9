# SPDX-License-Identifier: BSD-3-Clause
"""The archive of a bundle, with the programs and all the libraries that they load."""

import contextlib
import io
import os
import re
import subprocess
import tarfile
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from clsweep.running.folder import portable_files
from clsweep.support import host, outputs
from clsweep.support.errors import RefusalError

_KIND = "bundle"
SCRIPTS = Path(__file__).parent
# Operands and bitstreams barely shrink, so more effort would only cost time.
_COMPRESSION = 1


@dataclass(frozen=True)
class Archive:
    tar: tarfile.TarFile
    top: PurePosixPath

    def add(self, path: Path, name: str) -> None:
        self.tar.add(path, str(self.top / name), filter=_anonymous)

    def add_design(self, design: Path, folder: str) -> None:
        for file in portable_files(design):
            self.add(file, f"{folder}/{design.name}/{file.relative_to(design)}")

    def add_script(self, name: str, text: str) -> None:
        data = os.fsencode(text)
        entry = tarfile.TarInfo(str(self.top / name))
        entry.size, entry.mode, entry.mtime = len(data), 0o755, int(time.time())
        self.tar.addfile(entry, io.BytesIO(data))

    def add_program(self, name: str) -> None:
        self.add(Path(host.program(name)), f"libexec/{name}")
        self.add_script(f"bin/{name}", (SCRIPTS / "host.sh").read_text())


@contextlib.contextmanager
def new_archive(out: Path) -> Iterator[Archive]:
    """Adds the host to the archive, whose file appears only when it is whole."""
    if not out.name.endswith((".tar.gz", ".tgz")):
        raise RefusalError(f"found {out.name}, expected a name that ends in .tar.gz")
    top = PurePosixPath(out.name.removesuffix(".tar.gz").removesuffix(".tgz").strip(".") or "sweep")
    outputs.require_replaceable([out], _KIND)
    partial = outputs.draft_for(out)
    try:
        with tarfile.open(partial, "w:gz", compresslevel=_COMPRESSION, dereference=True) as tar:
            archive = Archive(tar, top)
            yield archive
            archive.add_program("clsweep-host")
            for name, library in _libraries().items():
                archive.add(library, f"lib/{name}")
        outputs.place({out: partial}, _KIND)
    finally:
        partial.unlink(missing_ok=True)


def _libraries() -> dict[str, Path]:
    """Finds the host's libraries by the names that it asks for. The loader is called `ld.so`."""
    listing = subprocess.run(["ldd", host.program()], capture_output=True, text=True, check=False)
    found = re.findall(r"^\s*(?:(\S+) => )?(/.*) \(0x", listing.stdout, re.MULTILINE)
    if listing.returncode != 0 or "not found" in listing.stdout:
        raise RefusalError(
            f"ldd cannot list the host's libraries: {listing.stdout}{listing.stderr}"
        )
    return {name if name and "/" not in name else "ld.so": Path(path) for name, path in found}


def _anonymous(entry: tarfile.TarInfo) -> tarfile.TarInfo:
    entry.uid, entry.gid, entry.uname, entry.gname = 0, 0, "", ""
    return entry
