# SPDX-License-Identifier: BSD-3-Clause
"""A design's kernel.cl is one text, so its headers travel with it and count in its hash.

Where that text joins several files, comments name the file and line of each piece.
"""

import functools
import hashlib
import os
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from clsweep.spec.c_text import COMMENT_OR_TEXT, without_comments
from clsweep.support.errors import RefusalError, printable
from clsweep.support.files import read_text

_LONGEST = 1 << 26  # Headers that include each other several times grow exponentially.
_DEEPEST = 100
# Each header counts this much at least, so that tiny headers reach the limit too.
_LEAST_COST = 1 << 12

_DIRECTIVE = re.compile(
    r"""^[ \t]*#[ \t]*(?:include[ \t]*["<](?P<header>[^">\n]+)[">]"""
    r"|(?P<word>if|ifdef|ifndef|elif|else|endif)\b)"
    rf"|{COMMENT_OR_TEXT}",
    re.MULTILINE,
)
_GUARDED = re.compile(r"\s*#\s*ifndef\s+(\w+)\s+#\s*define\s+\1\b([\s\S]*)#\s*endif\s*")
_ONCE = re.compile(r"^[ \t]*#[ \t]*pragma[ \t]+once\b", re.MULTILINE)
# Host programs embed a kernel by including a file that is one raw string of C++.
_RAW_STRING = re.compile(r'^R"(\w*)\([ \t]*$([\s\S]*)^\)\1";?[ \t]*$', re.MULTILINE)
INCLUDE_OPTION = re.compile(r'(?<!\S)-I\s*((?:"[^"]*"|\S)+)\s*')
_MARK = re.compile(r"// From (.+), line (\d+):")


class Sources:
    def __init__(self, folder: Path, build_options: str = "", given: Iterable[str] = ()) -> None:
        """A header is sought beside the including file, in `folder`, and by -I from there.

        `given` are the macros that the compiler gets beside those of `build_options`.
        """
        self._folder = folder
        named = (found[1].replace('"', "") for found in INCLUDE_OPTION.finditer(build_options))
        self._search = [folder, *(folder / name for name in named)]
        self._given = {*given, *re.findall(r"-D\s*(\w+)", build_options)}
        self._text_of = functools.cache(self._read)
        self.joined = functools.cache(self._joined)
        self._length = 0

    def with_headers(self, text: str, file: Path) -> str:
        """A header that is not found is left to the compiler."""
        self._length = 0
        return self._expanded(text, (file,), set()) if "include" in text else text

    def mark(self, file: Path, line: int) -> str:
        return f"// From {printable(os.path.relpath(file, self._folder))}, line {line}:\n"

    def _joined(self, *files: Path) -> str:
        """Joins the files as if a compiler were given one after the other."""
        texts = [self.with_headers(self._text_of(file)[0], file) for file in files]
        if len(files) == 1:
            return texts[0]
        return "".join(f"{self.mark(f, 1)}{text}\n" for f, text in zip(files, texts, strict=True))

    def _read(self, file: Path) -> tuple[str, bool]:
        """Returns the file's text, and whether an include guard covers all of that text."""
        text = _RAW_STRING.sub(r"\2", read_text(file))
        if _ONCE.search(text):
            name = os.fsencode(os.path.relpath(file.resolve(), self._folder.resolve()))
            guard = f"CLSWEEP_ONCE_{hashlib.sha256(name).hexdigest()[:8]}"
            start = f"#ifndef {guard}\n#define {guard}\n{self.mark(file, 1)}"
            text = f"{start}{_ONCE.sub('', text)}\n#endif"
        found = _GUARDED.fullmatch(without_comments(text))
        return text, bool(found and found[1] not in self._given and _is_balanced(found[2]))

    def _expanded(self, text: str, including: tuple[Path, ...], present: set[Path]) -> str:
        """`present` holds the guarded headers that the compiler has surely seen, and grows here."""
        file, line, counted = including[-1], 1, 0
        scopes = [present]
        is_guarded = len(including) > 1 and self._text_of(file)[1]

        def replaced(found: re.Match[str]) -> str:
            nonlocal line, counted
            if found["word"] in ("elif", "else", "endif") and len(scopes) > 1:
                scopes.pop()
            if found["word"] in ("if", "ifdef", "ifndef", "elif", "else"):
                scopes.append(present if is_guarded and len(scopes) == 1 else set(scopes[-1]))
            places = (folder / found["header"] for folder in (file.parent, *self._search))
            header = found["header"] and next(filter(os.path.isfile, places), None)
            if not header:
                return found[0]
            if header.resolve() in scopes[-1] or any(map(header.samefile, including)):
                return ""  # The header's guard would leave nothing of the header.
            content, has_guard = self._text_of(header)
            self._length += max(len(content), _LEAST_COST)
            if self._length > _LONGEST or len(including) > _DEEPEST:
                limits = f"{_LONGEST >> 20} MiB, nested at most {_DEEPEST} deep"
                raise RefusalError(f"{file}: found too many headers, expected at most {limits}")
            scopes[-1].update([header.resolve()] if has_guard else [])
            content = self._expanded(content, (*including, header), scopes[-1])
            if marks := list(_MARK.finditer(text, counted, found.start())):
                line, counted = int(marks[-1][2]) - 1, marks[-1].end()
            line, counted = line + text.count("\n", counted, found.start()), found.start()
            return f"{self.mark(header, 1)}{content}\n{self.mark(file, line)}"

        return _DIRECTIVE.sub(replaced, text)


def _is_balanced(code: str) -> bool:
    """Whether every #else and #endif in the code belongs to an #if in the code."""
    depth = 0
    for word in (found["word"] for found in _DIRECTIVE.finditer(code)):
        if depth == 0 and word in ("elif", "else", "endif"):
            return False
        depth += (word in ("if", "ifdef", "ifndef")) - (word == "endif")
    return True


def origin_of(lines: Sequence[str], number: int) -> tuple[str, int] | None:
    """Finds the file and line that a line of kernel.cl came from, if a comment marks them."""
    for distance, line in enumerate(reversed(lines[: number - 1])):
        if mark := _MARK.fullmatch(line):
            return mark[1], int(mark[2]) + distance
    return None
