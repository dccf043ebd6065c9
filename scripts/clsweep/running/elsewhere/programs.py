# SPDX-License-Identifier: BSD-3-Clause
"""Chooses the host for another machine, with the libraries that it may lack there."""

import os
import platform
import re
import subprocess
from pathlib import Path

from clsweep.running.elsewhere.parcels import Parcel, folder_parcel, within
from clsweep.spec.options import StrPath
from clsweep.support import host
from clsweep.support.errors import RefusalError

# The keys are what `uname -m` prints, and the values what scripts/cross_build.sh takes.
_CROSS_BUILT = {"aarch64": "aarch64", "arm64": "aarch64", "armv7l": "armv7l", "armv8l": "armv7l"}


def programs_parcel(choice: StrPath | None, *others: str) -> Parcel:
    """`choice` is an architecture or a host's file. The `others` are programs beside that host."""
    file = _host_for(os.fspath(choice or platform.machine()))
    is_cross_built = file.parent.name == "libexec"
    parcel = within(
        "lib", folder_parcel(file.parent.parent / "lib") if is_cross_built else _loaded_by(file)
    )
    for name, program in {"clsweep-host": file, **{n: file.with_name(n) for n in others}}.items():
        if not program.is_file():
            raise RefusalError(f"found no {name} beside {file}")
        parcel[f"libexec/{name}"] = program
        parcel[f"bin/{name}"] = Path(__file__).with_name("host.sh").read_bytes()
    return parcel


def _host_for(choice: str) -> Path:
    if choice == platform.machine():
        return Path(host.program())
    if architecture := _CROSS_BUILT.get(choice):
        data = Path(os.getenv("XDG_DATA_HOME") or Path.home() / ".local/share")
        if not (file := data / f"clsweep/hosts/{architecture}/libexec/clsweep-host").is_file():
            raise RefusalError(
                f"found no host for {choice}; `scripts/cross_build.sh {architecture}` builds it"
            )
        return file
    if not (Path(choice).is_file() and os.access(choice, os.X_OK)):
        raise RefusalError(f"found no host for {choice}; --host takes a program, aarch64 or armv7l")
    return Path(choice).resolve()


def _loaded_by(program: Path) -> Parcel:
    """Finds the libraries by the names that the program asks for. The loader is called `ld.so`.

    A program for another processor has none that this machine could find.
    """
    listing = subprocess.run(["ldd", program], capture_output=True, text=True, check=False).stdout
    if "not found" in listing:
        raise RefusalError(f"ldd cannot find all libraries of {program}: {listing}")
    found = re.findall(r"^\s*(?:(\S+) => )?(/.*) \(0x", listing, re.MULTILINE)
    return {name if name and "/" not in name else "ld.so": Path(path) for name, path in found}
