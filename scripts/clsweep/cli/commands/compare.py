# SPDX-License-Identifier: BSD-3-Clause
"""`clsweep compare`."""

import argparse
import math
import sys
from pathlib import Path

from rich.console import Console

from clsweep.cli.commands import AddCommand
from clsweep.support.errors import say


def register(add: AddCommand) -> None:
    parser = add("compare", _compare, "say which designs are faster or slower in B than in A")
    parser.add_argument("a", type=Path, metavar="A", help="the folder of the baseline's sweep")
    parser.add_argument("b", type=Path, metavar="B", help="the folder of the sweep to judge")
    parser.add_argument(
        "--format", choices=("table", "csv"), help="default: table on a terminal, else csv"
    )
    parser.add_argument(
        "--retime", action="store_true", help="time both sides' designs again, in turns"
    )
    parser.add_argument(
        "--margin",
        type=_percent,
        metavar="PERCENT",
        help="times this close are the same; default: 5, or --fail-on-regression if that is less",
    )
    parser.add_argument(
        "--fail-on-regression",
        type=_percent,
        metavar="PERCENT",
        help="exit with 1 if a design now fails, is missing, or is surely slower by more than this",
    )


def _percent(text: str) -> float:
    try:
        value = float(text.removesuffix("%"))
    except ValueError:
        value = math.nan
    if not 0 <= value < math.inf:
        raise argparse.ArgumentTypeError(f"found {text!r}, expected a percentage of 0 or more")
    return value


def _compare(arguments: argparse.Namespace) -> int:
    from clsweep.analysis.compare import compare, output
    from clsweep.analysis.compare.change import MARGIN_PERCENT

    limit, margin = arguments.fail_on_regression, arguments.margin
    if margin is None:  # A change that fails the gate must not be called the same.
        margin = MARGIN_PERCENT if limit is None else min(MARGIN_PERCENT, limit)
    comparison = compare(arguments.a, arguments.b, margin)

    if arguments.retime:
        from clsweep.running.retime import retime

        comparison = retime(comparison, arguments.a, arguments.b)
    terminal = sys.stdout.isatty()
    if (arguments.format or ("table" if terminal else "csv")) == "table":
        # Names and messages are text, never Rich's markup.
        width = None if terminal else 160
        console = Console(markup=False, emoji=False, highlight=False, width=width)
        output.print_tables(comparison, console)
        print(output.summary(comparison), flush=True)
    else:
        print(output.as_csv(comparison), end="", flush=True)
        print(output.summary(comparison), file=sys.stderr)
    if limit is None:
        return 0
    say(*output.regression_lines(comparison, limit))
    return 1 if comparison.regressions(limit) else 0
