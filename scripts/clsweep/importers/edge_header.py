# SPDX-License-Identifier: BSD-3-Clause
"""What the comments and the first lines of an edge list say about the rest."""

import csv
import re
from dataclasses import dataclass, field

from clsweep.importers.edge_columns import Columns, given_columns, named_columns, plain
from clsweep.importers.matrices import first_names
from clsweep.support.errors import RefusalError

SIZE_LINE = (
    "if the first line is a size line, add the %%MatrixMarket banner or remove that line; "
    "write a METIS graph or another adjacency list with one edge on each line"
)
_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?")


@dataclass
class Comments:
    """What SNAP's and KONECT's comments state."""

    undirected: bool | None = None
    konect: str = ""  # sym, asym or bip
    nodes: tuple[int, int] = (0, 0)
    edges: int | None = None
    last: str = ""

    def add(self, line: str) -> None:
        self.last = line.lstrip("#% \t").strip()
        text = self.last.lower()
        if line.startswith("%") and (found := re.fullmatch(r"(a?sym|bip)(\s+\w+)?", text)):
            self.konect, self.undirected = found[1], found[1] == "sym"
        elif self.konect and (found := re.fullmatch(r"(\d{1,30})\s+(\d{1,30})\s+(\d{1,30})", text)):
            # KONECT numbers its nodes from 1.
            self.edges, self.nodes = int(found[1]), (int(found[2]) + 1, int(found[3]) + 1)
        elif self.undirected is None and (found := re.match(r"(un)?directed\b", text)):
            self.undirected = bool(found[1])
        elif found := re.match(
            r"nodes:?\s*(\d{1,30})(\s*edges:?\s*(\d{1,30}))?", text.replace(",", "")
        ):
            self.nodes = (int(found[1]), int(found[1]))
            self.edges = int(found[3]) if found[3] else None


@dataclass(frozen=True)
class Layout:
    delimiter: str | None  # None stands for blanks.
    names: list[str]  # The list is empty if the columns have no names.
    count: int
    columns: Columns
    has_header: bool = False
    attribute: str | None = None  # The key of the weight in NetworkX's dictionaries.
    decimal_marks: set[str] = field(default_factory=set)  # The marks seen between semicolons.

    @property
    def type_column(self) -> int | None:
        """Gephi's column, which says of each edge whether it is undirected."""
        names = [plain(name) for name in self.names]
        column = names.index("type") if "type" in names else None
        return None if column in vars(self.columns).values() else column


def cells_of(line: str, delimiter: str | None) -> list[str]:
    line = line.rstrip("\n") if delimiter else " ".join(line.split())
    cells = next(csv.reader([line[: csv.field_size_limit()]], delimiter=delimiter or " "), [])
    return [cell.strip() for cell in cells]


def _numbers_in(cells: list[str]) -> int:
    return sum(bool(_NUMBER.fullmatch(cell[:100])) for cell in cells)


def _is_header(cells: list[str]) -> bool:
    """pandas writes ",0,1" above numbered rows whose columns have no names."""
    numbered = cells == ["", *map(str, range(len(cells) - 1))]
    return numbered or _numbers_in(cells) < 2 <= len(cells) - _numbers_in(cells)


def _delimiter_of(sample: dict[int, str], file: str) -> str | None:
    for delimiter in (";", "\t", ",", "|", None):
        rows = [cells_of(line, delimiter) for line in sample.values()]
        # Without a header, tabs may be mixed with spaces, as in KONECT's files.
        if max(map(_numbers_in, rows)) >= 2 and (delimiter != "\t" or _is_header(rows[0])):
            return delimiter
    number = max(sample)
    raise RefusalError(
        f"{file}:{number}: found {sample[number].strip()[:48]!r}, expected an edge between nodes "
        "that are numbered from 0, below at most one line of names, or a matrix in Matrix Market "
        "(with its banner), Rutherford-Boeing, OpenDwarfs, .smtx, NumPy or MATLAB format"
    )


def _names_in_comment(comment: str, count: int) -> list[str]:
    text = comment.rpartition(":")[2].strip()
    splits = (re.split(r"\s*[,;\t]\s*", text), text.split())
    return next((names for names in splits if len(names) == count), [])


def layout_of(sample: dict[int, str], comments: Comments, flag: str, file: str) -> Layout:
    """`sample` has the first two lines that are no comments, by their numbers."""
    delimiter = _delimiter_of(sample, file)
    lines = list(sample.values())
    first, last = cells_of(lines[0], delimiter), cells_of(lines[-1], delimiter)
    if len(first) > 2 and first[2].startswith("{"):
        key = flag.split(",")[2].strip() if flag.count(",") == 2 else "3"
        key = "weight" if key == "3" else key
        names = ["source", "target", key]
        picked = given_columns(flag or "1,2,3", names, 3, file)
        return Layout(delimiter, names, 3, picked, attribute=key)
    has_header = _is_header(first)
    if has_header and len(first) + 1 == len(last) and lines[0].startswith('"'):
        first.insert(0, "")  # R's write.table has no heading above the names of the rows.
    count = len(first)
    if len(last) != count:
        advice = "name every column, or none" if has_header else SIZE_LINE
        expected = f"{count} as on line {min(sample)} ({advice})"
        raise RefusalError(f"{file}:{max(sample)}: found {len(last)} columns, expected {expected}")
    names = first if has_header else _names_in_comment(comments.last, count)
    columns = named_columns(names, in_comment=not has_header)
    if not has_header and not columns and not re.search(r"[^\d,\s]", flag):
        names = []  # The comment is prose.
    is_described = bool(names) or comments.nodes != (0, 0)
    if delimiter and not is_described and first == [*map(str, range(count))]:
        raise RefusalError(
            f"{file}:{min(sample)}: found {lines[0].strip()[:48]!r}, which pandas writes above "
            "columns without names; replace it with names such as source,target, or, if it is an "
            "edge, put such names above it"
        )
    if flag:
        columns = given_columns(flag, names, count, file)
    elif not names and (count == 2 or comments.konect):
        columns = Columns(0, 1, 2 if count > 2 else None)
    if not columns:
        found = f"the columns {first_names(names)}" if has_header else f"{count} unnamed columns"
        example = "--columns 1,2"
        example += ",3 or, after a column of row numbers, --columns 2,3" if count > 2 else ""
        raise RefusalError(
            f"{file}:{min(sample)}: found {found}, expected names such as source,target,weight, or "
            f"--columns SOURCE,TARGET[,WEIGHT] by name or position, as in {example} (Matrix Market "
            "needs its %%MatrixMarket banner, and a full matrix must be saved with numpy.save)"
        )
    return Layout(delimiter, names, count, columns, has_header)
