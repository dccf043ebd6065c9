# SPDX-License-Identifier: BSD-3-Clause
"""Reads text as people save it, and writes files so that none is seen half done."""

import contextlib
import fcntl
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from clsweep.support.errors import RefusalError, say
from clsweep.support.resources import KERNELS


def read_bytes(path: Path, longest_stream: int = 1 << 28) -> bytes:
    try:
        with path.open("rb") as file:
            data = file.read(-1 if path.is_file() else longest_stream + 1)
    except OSError as error:
        raise RefusalError(f"{path}: {error.strerror}") from error
    if len(data) > longest_stream and not path.is_file():
        raise RefusalError(f"{path}: found over {longest_stream >> 20} MiB from a pipe or device")
    return data


def read_text(path: Path) -> str:
    """clsweep's own kernels are UTF-8, and any other file is read as its editor saved it."""
    data = read_bytes(path)
    return data.decode() if path.is_relative_to(KERNELS) else decoded(data)


def decoded(data: bytes) -> str:
    """Gives text with plain newlines, from UTF-8, UTF-16 or Windows' Western code page."""
    from bs4 import UnicodeDammit  # Its import takes time, and most commands read no such text.

    # A byte order mark decides, and else the first of these encodings that fits every byte.
    text = UnicodeDammit(data, user_encodings=["utf-8", "cp1252"]).unicode_markup or ""
    return text.replace("\r\n", "\n").replace("\r", "\n")


def read_json(path: Path) -> dict[str, Any]:
    try:
        found = json.loads(read_bytes(path))
    except (ValueError, RecursionError) as error:
        raise RefusalError(f"{path}: expected JSON: {error}") from error
    if not isinstance(found, dict):
        raise RefusalError(f"{path}: found {str(found)[:40]}, expected a JSON object")
    return found


def write_atomically(path: Path, data: bytes, writer: str = "") -> None:
    """A caller that does not hold the folder's lock names itself as the `writer`."""
    partial = path.with_name(f".{path.name}{writer}.partial")
    try:
        partial.write_bytes(data)
        partial.replace(path)
    except OSError as error:
        partial.unlink(missing_ok=True)
        raise RefusalError(f"cannot write {path}: {error.strerror}") from error


@contextlib.contextmanager
def locked(out: Path) -> Iterator[None]:
    """Takes the lock that the host holds while it runs the folder's designs."""
    out.mkdir(parents=True, exist_ok=True)
    with (out / ".lock").open("a") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            say(f"waiting for another sweep into {out}")
            fcntl.flock(lock, fcntl.LOCK_EX)
        except OSError:
            pass  # Some cluster file systems have no locks.
        yield
