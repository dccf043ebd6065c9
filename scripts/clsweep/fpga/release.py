# SPDX-License-Identifier: BSD-3-Clause
"""The release of a vendor's compiler, which decides some of its flags."""

import re
import tempfile
import threading
from pathlib import Path

from clsweep.fpga.processes import run_commands

UNKNOWN = "unknown"
# A stored manifest may have no release. Its binary still stands, with the flags of that time.
UNRECORDED = ""
_TIMEOUT_S = 120


def ask_release(command: list[str], pattern: str, stop: threading.Event) -> str:
    """Returns UNKNOWN if the compiler is absent or, like some sites' wrappers, names no release."""
    # A compiler leaves logs wherever it runs.
    with tempfile.TemporaryDirectory() as folder:
        log = Path(folder, "release.log")
        try:
            run_commands([command], log, _TIMEOUT_S, stop)
        except OSError:
            return UNKNOWN
        answer = log.read_text(errors="replace").partition("\n")[2]
    found = re.search(pattern, answer, re.MULTILINE)
    return found[1] if found else UNKNOWN


def is_at_least(release: str, *numbers: int) -> bool:
    """An unknown release counts as older than any other."""
    return tuple(map(int, re.findall(r"\d{1,9}", release))) >= numbers
