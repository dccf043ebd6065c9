# SPDX-License-Identifier: BSD-3-Clause
"""`clsweep report`."""

import argparse
from pathlib import Path

from clsweep.cli import flags
from clsweep.cli.commands import AddCommand
from clsweep.support.errors import say


def register(add: AddCommand) -> None:
    parser = add("report", _report, "write DIR/report.html, one page that works offline")
    parser.add_argument(
        "folders",
        nargs="+",
        type=Path,
        metavar="DIR",
        help="a sweep's folder or a CSV file; several are set side by side",
    )
    parser.add_argument("--out", type=Path, metavar="FILE.html", help="in place of DIR/report.html")
    flags.add_source_labels(parser)
    parser.add_argument(
        "--figures", type=Path, metavar="DIR", help="also write the charts there, as SVG and PDF"
    )
    parser.add_argument(
        "--table",
        choices=("markdown", "latex"),
        help="print the winners as a table, and write no page unless --out or --figures is given",
    )
    parser.add_argument(
        "--show-paths", action="store_true", help="keep paths and the names of machines"
    )


def _report(arguments: argparse.Namespace) -> int:
    from clsweep.analysis.report import tables_for_a_paper, write_report

    naming = {"labels": arguments.labels, "show_paths": arguments.show_paths}
    if arguments.table:
        tables = tables_for_a_paper(arguments.folders, **naming)
        texts = (each.latex() if arguments.table == "latex" else each.markdown() for each in tables)
        print("\n".join(texts), end="", flush=True)
        if not (arguments.out or arguments.figures):
            return 0
    page = write_report(*arguments.folders, figures=arguments.figures, out=arguments.out, **naming)
    say(f"Report: {page}")
    if arguments.figures:
        say(f"Figures: {arguments.figures}")
    return 0
