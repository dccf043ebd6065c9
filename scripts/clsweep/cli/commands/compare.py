# SPDX-License-Identifier: BSD-3-Clause
"""`clsweep compare`."""

import argparse
import math
import sys
from pathlib import Path

from clsweep.cli import flags, terminal
from clsweep.cli.commands import AddCommand
from clsweep.spec.options import Measure
from clsweep.support.errors import RefusalError, say


def register(add: AddCommand) -> None:
    parser = add("compare", _compare, "say which designs are faster or slower in B than in A")
    parser.add_argument("a", type=Path, metavar="A", help="the folder of the baseline's sweep")
    parser.add_argument("b", type=Path, metavar="B", help="the folder of the sweep to judge")
    parser.add_argument(
        "more", nargs="*", type=Path, metavar="C", help="with --winners, further folders"
    )
    parser.add_argument(
        "--winners", action="store_true", help="set each problem's winners side by side"
    )
    flags.add_source_labels(parser)
    parser.add_argument(
        "--format", choices=("table", "csv"), help="default: table on a terminal, else csv"
    )
    parser.add_argument(
        "--retime", action="store_true", help="time both sides' designs again, in turns"
    )
    flags.add_via_flags(parser)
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
    as_table = (arguments.format or ("table" if sys.stdout.isatty() else "csv")) == "table"
    if arguments.winners:
        return _compare_winners(arguments, as_table)
    if arguments.more or arguments.labels:
        raise RefusalError("found a third folder or --label, which need --winners")
    return _compare_designs(arguments, as_table)


def _compare_winners(arguments: argparse.Namespace, as_table: bool) -> int:
    from clsweep.analysis.side_by_side import side_by_side
    from clsweep.analysis.sources import read_sources

    if arguments.retime or arguments.margin is not None or arguments.fail_on_regression is not None:
        raise RefusalError("found --retime, --margin or --fail-on-regression beside --winners")
    folders = [arguments.a, arguments.b, *arguments.more]
    found = side_by_side(read_sources(folders, arguments.labels, show_paths=True).rows)
    if not found.means:
        raise RefusalError("found no problem that has a winner in A and in another folder")
    if as_table:
        terminal.print_table(found.table(), terminal.console(sys.stdout))
    else:
        print(found.csv(), end="", flush=True)
    return 0


def _compare_designs(arguments: argparse.Namespace, as_table: bool) -> int:
    from clsweep.analysis.compare import compare, output
    from clsweep.analysis.compare.change import MARGIN_PERCENT

    limit, margin = arguments.fail_on_regression, arguments.margin
    if margin is None:  # A change that fails the gate must not be called the same.
        margin = MARGIN_PERCENT if limit is None else min(MARGIN_PERCENT, limit)
    comparison = compare(arguments.a, arguments.b, margin)

    if arguments.retime:
        from clsweep.running.machine import machine_of
        from clsweep.running.retime import retime

        machine = machine_of(Measure(via=arguments.via, host=arguments.host))
        comparison = retime(comparison, arguments.a, arguments.b, machine)
    elif arguments.via:
        raise RefusalError("found --via without --retime")
    if as_table:
        output.print_tables(comparison, terminal.console(sys.stdout))
        print(output.summary(comparison), flush=True)
    else:
        print(output.as_csv(comparison), end="", flush=True)
        print(output.summary(comparison), file=sys.stderr)
    if limit is None:
        return 0
    say(*output.regression_lines(comparison, limit))
    return 1 if comparison.regressions(limit) else 0
