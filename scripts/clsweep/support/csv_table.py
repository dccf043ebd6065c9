# SPDX-License-Identifier: BSD-3-Clause
"""Reads clsweep's CSV files, and CSV files that a spreadsheet has saved."""

import csv
import functools
import io
import json
import math
import re
import statistics
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from clsweep.support.bindings import format_csv
from clsweep.support.columns import TEXT_COLUMNS, Row
from clsweep.support.errors import RefusalError
from clsweep.support.files import read_text

_DELIMITERS = "\t;|,"  # The comma is last, since numbers may hold it too.
_SAMPLED_LINES = 30
_FORMULA = re.compile(r"[\t\r]|\s*[=+\-@]")
# East Asian keyboards type these forms of the ASCII characters.
_FULL_WIDTH = {code + 0xFEE0: code for code in range(ord("!"), ord("~") + 1)}
_INTEGER = re.compile(r"[+-]?\d{1,18}", re.ASCII)
_REAL = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?", re.ASCII)
# For each decimal mark, this matches a number with separators between its thousands.
_GROUPED = {
    ".": re.compile(r"[+-]?[1-9]\d{0,2}([,'\s]\d{3})+(\.\d*)?"),
    ",": re.compile(r"[+-]?[1-9]\d{0,2}([.'\s]\d{3})+(,\d*)?"),
}


@dataclass(frozen=True)
class CsvTable:
    columns: tuple[str, ...]
    rows: list[Row]

    @property
    def knobs(self) -> tuple[str, ...]:
        """In results.csv, every column between VECT_WIDTH and `input` is a knob too."""
        columns, ends = self.columns, ("VECT_WIDTH", "input")
        is_ours = columns[:1] == ("design",) and set(ends) <= set(columns)
        own = columns[slice(*map(columns.index, ends))] if is_ours else ()
        return tuple(name for name in columns if name.isupper() or name in own)


def read_csv(path: Path) -> CsvTable:
    return parse_csv(read_text(path), path)


def parse_csv(text: str, path: Path) -> CsvTable:
    """Numbers and truth values get their types. Refuses a row that does not fit the header."""
    if "\0" in text:
        raise RefusalError(f"{path}: found binary data, expected CSV")
    delimiter = _delimiter_of(text)
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, strict=True, skipinitialspace=True)
    try:
        lines = [(reader.line_num, cells) for cells in reader if "".join(cells).strip()]
    except csv.Error as error:
        raise RefusalError(f"{path}:{reader.line_num}: {error}") from error
    if not lines:
        raise RefusalError(f"{path}: found no text, expected a header and rows")
    del lines[: _title_length([cells for _, cells in lines[:_SAMPLED_LINES]])]
    header = [name.strip() for name in lines[0][1]]
    columns = tuple(filter(None, header))
    if repeated := [name for name in columns if columns.count(name) > 1]:
        raise RefusalError(f"{path}: found the column {repeated[0]!r} twice")

    width = header.index(columns[-1]) + 1
    places = [at for at, name in enumerate(header) if name]
    records = []
    for number, cells in lines[1:]:
        if len(cells) < width or "".join(cells[len(header) :]).strip():
            raise RefusalError(f"{path}:{number}: found {len(cells)} cells, expected {width}")
        records.append({header[at]: cells[at] for at in places if cells[at].strip()})
    marks = _decimal_marks(path, records)
    typed = functools.cache(value_of)  # Most cells repeat.
    rows = [{name: typed(name, cell, marks) for name, cell in each.items()} for each in records]
    return CsvTable(columns, rows[1:] if _starts_with_units(rows) else rows)


def value_of(column: str, cell: str, marks: str = ".,") -> object:
    """Gives a cell's value its type. `marks` are the decimal marks, the likelier first."""
    if cell.startswith("'") and _FORMULA.match(cell[1:]):
        return cell[1:]
    word = cell.strip()
    if column in TEXT_COLUMNS:
        return word
    if word.lower() in ("true", "false"):
        return word.lower() == "true"
    numbers = (_number_of(word, mark) for mark in marks)
    return next((number for number in numbers if number is not None), word)


def print_rows(columns: Sequence[str], rows: Sequence[Row], form: str) -> None:
    """Prints the rows as `csv` or as lines of `json`. Any other form prints nothing."""
    if form == "csv":
        print(format_csv(columns, rows), end="", flush=True)
    elif form == "json":
        print(*map(json.dumps, rows), sep="\n", flush=True)


def _delimiter_of(text: str) -> str:
    lines = re.sub(r'"[^"]*"', "", text).lstrip().split("\n")[:_SAMPLED_LINES]
    return max(_DELIMITERS, key=lambda delimiter: sum(delimiter in line for line in lines))


def _title_length(lines: list[list[str]]) -> int:
    """A title, notes and Excel's `sep=` fill at most half as many cells as the table's lines."""
    filled = [sum(bool(cell.strip()) for cell in cells) for cells in lines]
    usual = statistics.median_high(filled)
    return next(index for index, count in enumerate(filled) if count > usual / 2)


def _starts_with_units(rows: list[Row]) -> bool:
    """A row of units has no digit, and fills only columns that hold numbers further down."""
    if not rows or not rows[0] or re.search(r"\d", "".join(map(str, rows[0].values()))):
        return False
    kinds = ({type(row[name]) for row in rows[1:] if name in row} for name in rows[0])
    return all(each & {int, float} for each in kinds)


def _decimal_marks(path: Path, records: list[dict[str, str]]) -> str:
    """1,234 can be read in two ways, so unambiguous numbers such as 0,5 decide."""
    words = {
        cell.strip()
        for record in records
        for name, cell in record.items()
        if name not in TEXT_COLUMNS
    }
    if not any("," in word and _number_of(word, ",") is not None for word in words):
        return ".,"
    readings = {"".join(m for m in ".," if _number_of(word, m) is not None) for word in words}
    twofold = (w for w in sorted(words) if len({_number_of(w, m) for m in ".,"} - {None}) > 1)
    if ("." in readings) == ("," in readings) and (word := next(twofold, None)):
        raise RefusalError(
            f"{path}: found {word}, and no other number shows whether its mark is a decimal one; "
            "save the numbers with a decimal point, and without marks between the thousands"
        )
    return ",." if "," in readings and "." not in readings else ".,"


def _number_of(word: str, mark: str) -> int | float | None:
    word = word.translate(_FULL_WIDTH)
    if _GROUPED[mark].fullmatch(word):
        word = re.sub(rf"[^\d{mark}+-]", "", word)
    if mark == "," and "." in word:
        return None
    digits = word.replace(mark, ".")
    if _INTEGER.fullmatch(digits):
        return int(digits)
    return float(digits) if _REAL.fullmatch(digits) and math.isfinite(float(digits)) else None
