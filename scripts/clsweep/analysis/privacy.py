# SPDX-License-Identifier: BSD-3-Clause
"""Takes paths and the names of machines out of rows that are to be shared."""

import functools
import re

from clsweep.analysis.wording import numbered
from clsweep.support.columns import Row

# A path loses its folders. An absolute path may hold spaces, and may follow a compiler's flag. A
# relative path is known by its dots or by its file's ending, since code has slashes too.
_FOLDERS = re.compile(
    r"""
    (?: file:// | (?<=-[IL]) | (?<![\w<)\]*/.]) ) (?:~|\.\.?)? /
        (?: (?:home|Users)/[^/\s]+(?![^\s]) | (?:[^\s/*][^/\n:"=]*/)+ )
    | (?<![^\s'"(=]) [^\s'"(=]*/ (?=[\w-]+\.(?:cl|h|hpp|json|toml|py|so|log|txt|mtx|np[yz])\b)
    """,
    re.VERBOSE,
)
# An input's label is a path, followed by settings whose values may be paths.
_FOLDERS_IN_A_LABEL = re.compile(r"(^|(?<= )\w+=)((?! \w+=).)*/")
_FREE_TEXT = ("message", "profile", "reference")


def without_places(rows: list[Row], titles: list[str]) -> list[str]:
    """Changes the rows, and returns the titles without the rows' machines."""
    machines = sorted({row.pop("machine", "") for row in rows} - {""}, key=len, reverse=True)

    @functools.cache
    def cleaned(text: str) -> str:
        text = _FOLDERS.sub("", text)
        for machine in machines:
            text = re.sub(rf"(?<![^\W_]){re.escape(machine)}(?![^\W_])(\.[\w-]+)*", "machine", text)
        return text

    # Rows are grouped by these two columns, so texts that differ must stay apart.
    for column, clean in (("input", _without_folders), ("device_setup", cleaned)):
        texts = dict.fromkeys(row[column] for row in rows if column in row)
        shown = numbered({text: clean(text) for text in texts})
        for row in rows:
            row.update({column: shown[row[column]]} if column in row else {})
    for row in rows:
        row.update({name: cleaned(str(row[name])) for name in _FREE_TEXT if name in row})
    return list(map(cleaned, titles))


@functools.cache
def _without_folders(label: str) -> str:
    return _FOLDERS_IN_A_LABEL.sub(r"\1", label)
