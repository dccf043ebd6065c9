# SPDX-License-Identifier: BSD-3-Clause
"""CSV files as we write them, and as spreadsheets save them."""

import pytest

from clsweep.support.bindings import format_csv
from clsweep.support.csv_table import CsvTable, read_csv, value_of
from clsweep.support.errors import RefusalError

PLAIN = "input,SIMD,time,logic\ncafé,1,0.5,46867\ncafé,16,1234.25,\n"
EXPECTED = CsvTable(
    ("input", "SIMD", "time", "logic"),
    [
        {"input": "café", "SIMD": 1, "time": 0.5, "logic": 46867},
        {"input": "café", "SIMD": 16, "time": 1234.25},
    ],
)
SAVED = {
    "plain": PLAIN,
    "crlf": PLAIN.replace("\n", "\r\n"),
    "cr": PLAIN.replace("\n", "\r"),
    "no last newline": PLAIN.rstrip(),
    "tabs": PLAIN.replace(",", "\t"),
    "bars": PLAIN.replace(",", "|"),
    "semicolons": PLAIN.replace(",", ";"),
    "decimal commas": PLAIN.replace(",", ";").replace(".", ","),
    "quoted decimal commas": PLAIN.replace("0.5", '"0,5"').replace("1234.25", '"1234,25"'),
    "sep line": "sep=;\n" + PLAIN.replace(",", ";"),
    "title": "Results, March,,\n,,,\n" + PLAIN,
    "units": PLAIN.replace("\n", "\n,-,ms,ALMs\n", 1),
    "empty rows": "\n" + PLAIN.replace("\n", "\n,,,\n\n"),
    "empty columns": "".join(f",{line},,\n" for line in PLAIN.splitlines()),
    "unnamed index": "".join(f"{i or ''},{line}\n" for i, line in enumerate(PLAIN.splitlines())),
    "spaces": PLAIN.replace(",", " , "),
    "exponents": PLAIN.replace("0.5", "5.00E-01"),
    "thousands": PLAIN.replace("46867", '"46,867"').replace("1234", '"1,234').replace("25", '25"'),
    "German": "input;SIMD;time;logic\ncafé;1;0,5;46.867\ncafé;16;1.234,25;\n",
    "French": "input;SIMD;time;logic\ncafé;1;0,5;46\u202f867\ncafé;16;1\xa0234,25;\n",
    "Swiss": "input;SIMD;time;logic\ncafé;1;0.5;46'867\ncafé;16;1'234.25;\n",
}


@pytest.fixture
def read(tmp_path):
    def read_saved(text, encoding="utf-8"):
        (tmp_path / "a.csv").write_bytes(text.encode(encoding))
        return read_csv(tmp_path / "a.csv")

    return read_saved


@pytest.mark.parametrize("form", SAVED)
def test_as_spreadsheets_save_it(read, form):
    assert read(SAVED[form]) == EXPECTED


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_encodings(read, encoding):
    assert read(PLAIN, encoding) == EXPECTED


def test_cells_get_their_types(read):
    [row] = read(
        "design,machine,A,B,tied,emulated,C,D\n007,1e3,007,2.0,TRUE,false,nan,1e999\n"
    ).rows
    expected = ["007", "1e3", 7, 2.0, True, False, "nan", "1e999"]
    assert list(map(repr, row.values())) == list(map(repr, expected))


@pytest.mark.parametrize("first", ["tile,auto,n/a", ",4,n/a", ",auto,2 ms"])
def test_a_first_design_without_a_time_is_no_row_of_units(read, first):
    assert len(read(f"variant,SIMD,time\n{first}\nrow,2,3\n").rows) == 2


def test_knobs_are_the_upper_case_columns(read):
    assert read("UNROLL_1,Time,size_K,2,SIMD\n1,1,1,1,1\n").knobs == ("UNROLL_1", "SIMD")


def test_what_is_written_reads_back(read):
    columns = ("design", "message", "time, ms", "tied", "rank")
    rows = [
        {"design": "=1+1", "message": 'a "b";\nc,\td', "time, ms": 1e-07, "tied": False, "rank": 0},
        {"design": "12", "time, ms": -0.1 - 0.2},
    ]
    assert read(format_csv(columns, rows)) == CsvTable(columns, rows)


@pytest.mark.parametrize("text", ["=1", "+1", "-1", "@a", "  =1", "\ta"])
def test_text_is_never_written_as_a_formula(text):
    assert format_csv([text], [{text: text}]) == f'"\'{text}"\n' * 2


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "found no text"),
        (",,\n \n", "found no text"),
        ("PK\3\4\0\0", "binary data"),
        ("A,time,A\n1,2,3\n", "the column 'A' twice"),
        ("A,B,time\n1,2,3\n\n1,2\n", "a.csv:4: found 2 cells, expected 3"),
        ("A,B,time\n1,2,3\n1,2,0,5\n", "a.csv:3: found 4 cells, expected 3"),
        ('A,time\n1,"2\n', "a.csv:2: unexpected end of data"),
        ("A;time\n1;1,234\n2;7\n", "found 1,234, and no other number shows"),
        ('A,time\n1,"1,234"\n2,7\n', "found 1,234, and no other number shows"),
    ],
)
def test_refusals(read, text, message):
    with pytest.raises(RefusalError, match=message):
        read(text)


def test_full_width_digits_are_a_number():
    assert value_of("time", "\uff18\uff0e\uff15") == 8.5
