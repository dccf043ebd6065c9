# SPDX-License-Identifier: BSD-3-Clause
"""Reading text as people save it, and writing it so that it is never seen half done."""

import codecs
from pathlib import Path

from clsweep.errors import RefusalError


def read_text(path: Path) -> str:
    """The file's text with plain newlines, from UTF-8, UTF-16 or Windows' Western code page."""
    try:
        data = path.read_bytes()
        if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            text = data.decode("utf-16")
        else:
            try:
                text = data.decode("utf-8-sig")
            except UnicodeDecodeError:
                text = data.decode("cp1252")
    except OSError as error:
        raise RefusalError(f"{path}: {error.strerror}") from error
    except UnicodeDecodeError as error:
        raise RefusalError(f"{path}: found binary data, expected text") from error
    return text.replace("\r\n", "\n").replace("\r", "\n")


def write_atomically(path: Path, data: bytes) -> None:
    """The caller holds the folder's lock, so the temporary file's name can be fixed."""
    partial = path.with_name(f".{path.name}.partial")
    try:
        partial.write_bytes(data)
        partial.replace(path)
    except OSError as error:
        partial.unlink(missing_ok=True)
        raise RefusalError(f"cannot write {path}: {error.strerror}") from error
