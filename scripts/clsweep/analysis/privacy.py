# SPDX-License-Identifier: BSD-3-Clause
"""Takes paths and the names of machines out of rows that are to be shared."""

import functools
import re

from clsweep.analysis.wording import numbered
from clsweep.support.columns import Row

# These match the folders of an absolute path, which may hold spaces, and those of a relative one.
_FOLDERS = re.compile(
    r"""(?<![\w<)\]*/.])~?/([^\s/*][^/\n:'"=]*/)+|[^\s'"(=]*/(?=[\w-]+\.[A-Za-z])"""
)
# An input's label is a path, followed by settings whose values may be paths.
_FOLDERS_IN_A_LABEL = re.compile(r"(^|(?<= )\w+=)((?! \w+=).)*/")
_FREE_TEXT = ("message", "device_setup", "profile", "reference")


def without_places(rows: list[Row], titles: list[str]) -> list[str]:
    """Changes the rows, and returns the titles without the rows' machines."""
    machines = sorted({row.pop("machine", "") for row in rows} - {""}, key=len, reverse=True)

    @functools.cache
    def cleaned(text: str) -> str:
        text = _FOLDERS.sub("", text)
        for machine in machines:
            text = re.sub(rf"(?<![^\W_]){re.escape(machine)}(?![^\W_])", "machine", text)
        return text

    labels = dict.fromkeys(row["input"] for row in rows if "input" in row)
    inputs = numbered({label: _FOLDERS_IN_A_LABEL.sub(r"\1", label) for label in labels})
    for row in rows:
        row.update({name: cleaned(str(row[name])) for name in _FREE_TEXT if name in row})
        if "input" in row:
            row["input"] = inputs[row["input"]]
    return list(map(cleaned, titles))
