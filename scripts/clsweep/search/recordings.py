# SPDX-License-Identifier: BSD-3-Clause
"""Opens a file of measured designs. Its content says what it is, not its name."""

import gzip
import io
import re
import zlib
from pathlib import Path

from clsweep.search.tuner_json import Recording, parse_tuner_json
from clsweep.support.csv_table import parse_csv
from clsweep.support.errors import RefusalError, prefixed
from clsweep.support.files import decoded, read_bytes

_GZIP_MAGIC = b"\x1f\x8b"
_LARGEST_UNPACKED = 1 << 29
_JSON_START = re.compile(r'\s*(\[\s*)?\{\s*["}]')


def read_recording(file: Path) -> Recording:
    data = read_bytes(file, _LARGEST_UNPACKED)
    with prefixed(f"{file}: "):
        text = decoded(_unpacked(data) if data.startswith(_GZIP_MAGIC) else data)
        if _JSON_START.match(text):
            return parse_tuner_json(text)
    return Recording(parse_csv(text, file))


def _unpacked(packed: bytes) -> bytes:
    try:
        data = gzip.GzipFile(fileobj=io.BytesIO(packed)).read(_LARGEST_UNPACKED + 1)
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise RefusalError(f"found a damaged gzip file: {error}") from error
    if len(data) > _LARGEST_UNPACKED:
        found = f"found over {_LARGEST_UNPACKED >> 20} MiB from gzip or a pipe"
        raise RefusalError(f"{found}, expected less, or a plain file")
    return data
