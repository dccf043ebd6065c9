# SPDX-License-Identifier: BSD-3-Clause
"""Runs a program under the library of host/capture, and reads what that has logged."""

import json
import os
import signal
import subprocess
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

import msgspec

from clsweep.support.errors import RefusalError
from clsweep.support.resources import installed

# A program that takes a binary from its cache has no source to capture.
_WITHOUT_CACHES = {"PYOPENCL_NO_CACHE": "1", "OPENCV_OPENCL_CACHE_ENABLE": "0"}


@dataclass(frozen=True)
class Order:
    """Says what to capture. Without a kernel, every launch is only timed."""

    kernel: str
    skip: int
    most_launches: int
    most_bytes: int


class Entry(msgspec.Struct):
    """A line of the log, as host/capture/recording.hpp describes it."""

    kernel: str = ""
    ns: int | None = None
    recorded: str = ""
    refused: str = ""


def run_program(
    command: Sequence[str], order: Order, folder: Path, links: Path
) -> tuple[int, list[Entry]]:
    """Returns the program's exit status and its log. `links` is a folder with a plain name."""
    (folder / "log").touch()
    # Neither variable can hold a path with a colon, and one cannot hold a space.
    library = links / "libclsweep_capture.so"
    library.symlink_to(installed("lib", library.name))
    added = {
        "OPENCL_LAYERS": str(library),
        "LD_PRELOAD": str(library),
        "ASAN_OPTIONS": "verify_asan_link_order=0",  # The sanitizer would refuse any preloading.
    }
    environment = {
        name: ":".join(filter(None, [own, os.getenv(name)])) for name, own in added.items()
    }
    environment["CLSWEEP_CAPTURE"] = json.dumps({"folder": str(folder.absolute()), **asdict(order)})
    try:
        program = subprocess.Popen(
            command, env=os.environ | _WITHOUT_CACHES | environment, close_fds=False
        )
    except OSError as error:
        raise RefusalError(f"cannot start {command[0]}: {error.strerror}") from error
    # Ctrl-C is how many programs end, and what they have launched until then still counts.
    handler = signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        status = program.wait()
    finally:
        signal.signal(signal.SIGINT, handler)
    return status, msgspec.json.Decoder(Entry).decode_lines((folder / "log").read_bytes())
