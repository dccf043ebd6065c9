# SPDX-License-Identifier: BSD-3-Clause
"""A table for people, and its forms for a paper."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from clsweep.support.errors import printable

_LATEX = {
    **{character: f"\\{character}" for character in "&%$#_{}"},
    **{character: f"{{{character}}}" for character in "[]*"},  # Bare, \\ would take these marks.
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
}

Cells = dict[str, str]  # The keys are the titles of columns.


@dataclass(frozen=True)
class Table:
    texts: int  # This many columns on the left hold text, and the rest hold numbers.
    header: list[str]
    rows: list[list[str]]
    means: list[list[str]] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    @staticmethod
    def of(
        texts: Sequence[str], rows: Sequence[Cells], means: Sequence[Cells], notes: Sequence[str]
    ) -> "Table":
        """Takes the columns that some row fills. `texts` names those that hold no numbers."""
        filled = dict.fromkeys(title for row in rows for title, cell in row.items() if cell)
        titles = dict.fromkeys(title for row in rows for title in row if title in filled)
        header = sorted(titles, key=lambda title: title not in texts)
        body, foot = (
            [[each.get(title, "") for title in header] for each in part] for part in (rows, means)
        )
        return Table(len(filled.keys() & texts), header, body, foot, list(notes))

    def markdown(self) -> str:
        def plain(text: str) -> str:
            return re.sub(r"([\\`*_|<>\[\]&$~])", r"\\\1", printable(text))

        def line(cells: list[str]) -> str:
            return f"| {' | '.join(map(plain, cells))} |\n"

        rule = "|" + "---|" * self.texts + "--:|" * (len(self.header) - self.texts) + "\n"
        body = "".join(map(line, self.rows + self.means))
        notes = "".join(f"\n{plain(note)}\n" for note in self.notes)
        return line(self.header) + rule + body + notes

    def latex(self) -> str:
        """The table needs no LaTeX package."""

        def plain(text: str) -> str:
            return printable(text).translate(str.maketrans(_LATEX))

        def block(rows: list[list[str]]) -> str:
            return "".join(" & ".join(map(plain, row)) + " \\\\\n" for row in rows) + "\\hline\n"

        columns = "l" * self.texts + "r" * (len(self.header) - self.texts)
        body = "".join(block(rows) for rows in ([self.header], self.rows, self.means) if rows)
        notes = "".join(f"\n{plain(note)}\n" for note in self.notes)
        return f"\\begin{{tabular}}{{{columns}}}\n\\hline\n{body}\\end{{tabular}}\n{notes}"
