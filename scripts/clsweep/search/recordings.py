# SPDX-License-Identifier: BSD-3-Clause
"""Opens a file of measured designs. Its content says what it is, not its name."""

import gzip
import re
import tempfile
import zlib
from pathlib import Path

from clsweep.search.tuner_json import Recording, parse_tuner_json
from clsweep.support.csv_table import read_csv
from clsweep.support.errors import RefusalError
from clsweep.support.files import read_text

_GZIP_MAGIC = b"\x1f\x8b"
_LARGEST_UNPACKED = 1 << 29
_JSON_START = re.compile(r'\s*(\[\s*)?\{\s*["}]')


def read_recording(file: Path) -> Recording:
    try:
        with file.open("rb") as stream:
            is_packed = stream.peek(2).startswith(_GZIP_MAGIC)
            if file.is_file() and not is_packed:
                return _read_plain(file)
            data = (gzip.GzipFile(fileobj=stream) if is_packed else stream).read(
                _LARGEST_UNPACKED + 1
            )
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise RefusalError(f"{file}: found a damaged gzip file: {error}") from error
    except OSError as error:
        raise RefusalError(f"{file}: {error.strerror}") from error
    if len(data) > _LARGEST_UNPACKED:
        found = f"found over {_LARGEST_UNPACKED >> 20} MiB from gzip or a pipe"
        raise RefusalError(f"{file}: {found}, expected less, or a plain file")
    # The readers take a path, and a pipe can be read only once.
    with tempfile.NamedTemporaryFile() as copy:
        Path(copy.name).write_bytes(data)
        try:
            return _read_plain(Path(copy.name))
        except RefusalError as error:
            raise RefusalError(str(error).replace(copy.name, str(file))) from error


def _read_plain(file: Path) -> Recording:
    text = read_text(file)
    if not _JSON_START.match(text):
        return Recording(read_csv(file))
    try:
        return parse_tuner_json(text)
    except RefusalError as error:
        raise RefusalError(f"{file}: {error}") from error
