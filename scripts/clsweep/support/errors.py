# SPDX-License-Identifier: BSD-3-Clause
"""The error that users are meant to see."""

import difflib
import re
from collections.abc import Iterable


class RefusalError(Exception):
    """Bad usage or a bad input. The message names the cause, and the exit status is 2."""


def printable(text: object) -> str:
    """The text with its control characters spelled out, so that no name can steer a terminal."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", lambda found: f"\\x{ord(found[0]):02x}", str(text))


def suggestion(found: str, known: Iterable[str]) -> str:
    """The nearest valid name as the end of a message, if any is near."""
    names = {name.lower(): name for name in known}
    nearest = difflib.get_close_matches(found.lower(), names, n=1)
    return f"; did you mean {names[nearest[0]]}?" if nearest else ""


def unknown(what: str, found: str, known: Iterable[str]) -> RefusalError:
    """A refusal of a name, which suggests the nearest valid one."""
    names = list(dict.fromkeys(known))
    expected = f"expected one of {', '.join(names)}" if names else "and there is none"
    return RefusalError(f"found the {what} {found!r}, {expected}{suggestion(found, names)}")
