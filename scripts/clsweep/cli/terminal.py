# SPDX-License-Identifier: BSD-3-Clause
"""Tables and sentences on a terminal."""

from typing import TextIO

import rich.box
import rich.table
from rich.console import Console

from clsweep.analysis.tables import Table
from clsweep.support.errors import printable

_WIDTH_IN_A_PIPE = 200


def console(stream: TextIO) -> Console:
    """Names and messages stay text, and are never taken for Rich's markup."""
    width = None if stream.isatty() else _WIDTH_IN_A_PIPE
    return Console(file=stream, markup=False, emoji=False, highlight=False, width=width)


def print_table(table: Table, on: Console) -> None:
    drawn = rich.table.Table(
        box=rich.box.SIMPLE_HEAD, pad_edge=False, show_edge=False, collapse_padding=True
    )
    for place, title in enumerate(table.header):
        justify: rich.console.JustifyMethod = "left" if place < table.texts else "right"
        drawn.add_column(printable(title), justify=justify, overflow="fold")
    for row in table.rows + table.means:
        drawn.add_row(*map(printable, row))
    on.print(drawn)
    print_lines(table.notes, on)


def print_lines(lines: list[str], on: Console) -> None:
    for line in lines:
        on.print(printable(line), soft_wrap=True)
