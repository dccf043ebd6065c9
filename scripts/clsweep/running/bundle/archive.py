# SPDX-License-Identifier: BSD-3-Clause
"""The archive of a bundle, which has the parcels that `--via` would send."""

import contextlib
import tarfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from clsweep.running.elsewhere.parcels import Parcel, entries_of, pack, within
from clsweep.support import outputs
from clsweep.support.errors import RefusalError

_KIND = "bundle"
SCRIPTS = Path(__file__).parent
# Operands and bitstreams barely shrink, so more effort would only cost time.
_COMPRESSION = 1


@dataclass(frozen=True)
class Archive:
    tar: tarfile.TarFile
    top: str

    def add(self, parcel: Parcel, folder: str = "") -> None:
        pack(entries_of(within(f"{self.top}/{folder}".rstrip("/"), parcel)), self.tar)


@contextlib.contextmanager
def new_archive(out: Path, programs: Parcel) -> Iterator[Archive]:
    """The archive's file appears only when it is whole."""
    if not out.name.endswith((".tar.gz", ".tgz")):
        raise RefusalError(f"found {out.name}, expected a name that ends in .tar.gz")
    top = out.name.removesuffix(".tar.gz").removesuffix(".tgz").strip(".") or "sweep"
    outputs.require_replaceable([out], _KIND)
    partial = outputs.draft_for(out)
    try:
        with tarfile.open(partial, "w:gz", compresslevel=_COMPRESSION) as tar:
            archive = Archive(tar, top)
            yield archive
            archive.add(programs)
        outputs.place({out: partial}, _KIND)
    finally:
        partial.unlink(missing_ok=True)
