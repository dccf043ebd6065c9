# SPDX-License-Identifier: BSD-3-Clause
"""The error that users are meant to see."""

import difflib
from collections.abc import Iterable


class RefusalError(Exception):
    """Bad usage or a bad input. The message names the cause, and the exit status is 2."""


def unknown(what: str, found: str, known: Iterable[str]) -> RefusalError:
    """A refusal of a name, which suggests the nearest valid one."""
    names = {name.lower(): name for name in known}
    nearest = difflib.get_close_matches(found.lower(), names, n=1)
    hint = f"; did you mean {names[nearest[0]]}?" if nearest else ""
    expected = ", ".join(names.values())
    return RefusalError(f"found the {what} {found!r}, expected one of {expected}{hint}")
