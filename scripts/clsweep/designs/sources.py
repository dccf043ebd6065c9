# SPDX-License-Identifier: BSD-3-Clause
"""A design's kernel.cl is one text, so its headers travel with it and count in its hash.

Where that text has several files in it, comments say from which file and line it goes on.
"""

import hashlib
import os
import re
from collections.abc import Sequence
from pathlib import Path

from clsweep.support.errors import RefusalError, printable
from clsweep.support.files import read_text

_LONGEST = 1 << 26  # Headers that include each other several times grow exponentially.
_DEEPEST = 100

_COMMENT = r"//(?:\\\n|[^\n])*|/\*[\s\S]*?(?:\*/|\Z)"
_COMMENT_OR_TEXT = _COMMENT + r"""|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'"""
_INCLUDE = re.compile(
    rf"""^[ \t]*#[ \t]*include[ \t]*["<](?P<header>[^">\n]+)[">]|{_COMMENT_OR_TEXT}""", re.MULTILINE
)
_ONCE = re.compile(r"^[ \t]*#[ \t]*pragma[ \t]+once\b", re.MULTILINE)
# Host programs embed a kernel by including a file that is one raw string of C++.
_RAW_STRING = re.compile(r'^R"(\w*)\([ \t]*$([\s\S]*)^\)\1";?[ \t]*$', re.MULTILINE)
_MARK = re.compile(r"// From (.+), line (\d+):")


class Sources:
    def __init__(self, folder: Path, build_options: str = "") -> None:
        """A header is sought beside the including file, in `folder`, and by -I from there."""
        self._folder = folder
        named = re.findall(r"(?:^|\s)-I\s*(\S+)", build_options)
        self._search = [folder, *(folder / name for name in named)]
        self._expanded: dict[tuple[Path, ...], str] = {}

    def joined(self, files: Sequence[Path]) -> str:
        """As they are given to a compiler one after the other."""
        if len(files) == 1:
            return self._text_of((files[0],))
        return "".join(f"{self.mark(file, 1)}{self._text_of((file,))}\n" for file in files)

    def with_headers(self, text: str, *including: Path) -> str:
        """`text` is the last file's. A header that is not found is left to the compiler."""
        file, length, line, counted = including[-1], len(text), 1, 0

        def replaced(found: re.Match[str]) -> str:
            nonlocal length, line, counted
            places = (folder / found["header"] for folder in (file.parent, *self._search))
            header = found["header"] and next(filter(os.path.isfile, places), None)
            if not header:
                return found[0]
            if any(map(header.samefile, including)):
                return ""  # Its guard would leave nothing of it.
            content = self._text_of((*including, header))
            if (length := length + len(content)) > _LONGEST or len(including) > _DEEPEST:
                limits = f"{_LONGEST >> 20} MiB, nested at most {_DEEPEST} deep"
                raise RefusalError(f"{file}: found too many headers, expected at most {limits}")
            line, counted = line + text.count("\n", counted, found.start()), found.start()
            return f"{self.mark(header, 1)}{content}\n{self.mark(file, line)}"

        return _INCLUDE.sub(replaced, text) if "include" in text else text

    def mark(self, file: Path, line: int) -> str:
        return f"// From {printable(os.path.relpath(file, self._folder))}, line {line}:\n"

    def _text_of(self, including: tuple[Path, ...]) -> str:
        if including not in self._expanded:
            file = including[-1]
            text = _RAW_STRING.sub(r"\2", read_text(file))
            if _ONCE.search(text):
                name = os.fsencode(os.path.relpath(file.resolve(), self._folder.resolve()))
                guard = f"CLSWEEP_ONCE_{hashlib.sha256(name).hexdigest()[:8]}"
                start = f"#ifndef {guard}\n#define {guard}\n{self.mark(file, 1)}"
                text = f"{start}{self.with_headers(_ONCE.sub('', text), *including)}\n#endif"
            else:
                text = self.with_headers(text, *including)
            self._expanded[including] = text
        return self._expanded[including]


def origin_of(lines: Sequence[str], number: int) -> tuple[str, int] | None:
    """The file and line from which a line of kernel.cl came, if a comment before it says so."""
    for distance, line in enumerate(reversed(lines[: number - 1])):
        if mark := _MARK.fullmatch(line):
            return mark[1], int(mark[2]) + distance
    return None


def without_comments(text: str) -> str:
    return re.sub(_COMMENT_OR_TEXT, lambda found: " " if found[0][0] == "/" else found[0], text)
