# SPDX-License-Identifier: BSD-3-Clause
"""The errors and notes that users see."""

import contextlib
import difflib
import sys
from collections.abc import Iterable, Iterator, Sequence


class RefusalError(Exception):
    """Bad usage or a bad input. The message names the cause, and the exit status is 2."""


@contextlib.contextmanager
def prefixed(context: str) -> Iterator[None]:
    """Puts the context before the message of any refusal that the block raises."""
    try:
        yield
    except RefusalError as error:
        raise RefusalError(f"{context}{error}") from error


def say(*lines: object) -> None:
    """Prints to standard error in a single write, so that several threads' lines do not mix."""
    sys.stderr.write("".join(f"{printable(line)}\n" for line in lines))


def some(items: Sequence[object], most: int) -> str:
    """Lists the first items, and counts the rest."""
    more = f" and {len(items) - most:,} more" if len(items) > most else ""
    return ", ".join(map(str, items[:most])) + more


def printable(text: object) -> str:
    """Spells out invisible characters, so that no name can steer a terminal."""
    return "".join(each if each.isprintable() else _escaped(each) for each in str(text))


def _escaped(character: str) -> str:
    return f"\\x{ord(character):02x}" if character.isascii() else ascii(character)[1:-1]


def suggestion(found: str, known: Iterable[str]) -> str:
    """Suggests the nearest valid name for the end of a message, if any name is near."""
    names = {name.lower(): name for name in known}
    nearest = difflib.get_close_matches(found.lower(), names, n=1)
    return f"; did you mean {names[nearest[0]]}?" if nearest else ""


class LinkError(RefusalError):
    """The device's machine cannot be reached, which says nothing about a design or an input."""


def unknown(what: str, found: str, known: Iterable[str]) -> RefusalError:
    """Makes the refusal of an unknown name, and suggests the nearest valid name."""
    names = list(dict.fromkeys(known))
    expected = f"expected one of {', '.join(names)}" if names else "and there is none"
    return RefusalError(f"found the {what} {found!r}, {expected}{suggestion(found, names)}")
