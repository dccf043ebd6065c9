# SPDX-License-Identifier: BSD-3-Clause
"""`clsweep report`."""

import argparse
from pathlib import Path

from clsweep.cli.commands import AddCommand
from clsweep.support.errors import say


def register(add: AddCommand) -> None:
    parser = add("report", _report, "write DIR/report.html, one page that works offline")
    parser.add_argument("folder", type=Path, metavar="DIR", help="a sweep's folder, or a CSV file")
    parser.add_argument("--out", type=Path, metavar="FILE.html", help="in place of DIR/report.html")
    parser.add_argument(
        "--figures", type=Path, metavar="DIR", help="also write the charts there, as SVG and PDF"
    )
    parser.add_argument(
        "--table",
        choices=("markdown", "latex"),
        help="print the winners as a table, and write no page unless --out or --figures is given",
    )


def _report(arguments: argparse.Namespace) -> int:
    from clsweep.analysis.report import table_of_winners, write_report

    if arguments.table:
        print(table_of_winners(arguments.folder, arguments.table), end="", flush=True)
        if not (arguments.out or arguments.figures):
            return 0
    page = write_report(arguments.folder, arguments.figures, arguments.out)
    say(f"Report: {page}")
    if arguments.figures:
        say(f"Figures: {arguments.figures}")
    return 0
