# SPDX-License-Identifier: BSD-3-Clause
"""`clsweep suite`."""

import argparse
import sys
from pathlib import Path

from clsweep import flags
from clsweep.commands import AddCommand
from clsweep.errors import printable
from clsweep.suite.file import built_in_suites, read_suite
from clsweep.suite.schedule import run_suite
from clsweep.verdict import print_verdict


def register(add: AddCommand) -> None:
    parser = add("suite", _suite, "run several operations, inputs, precisions and devices")
    names = ", ".join(built_in_suites())
    parser.add_argument("suite", metavar="FILE.toml", help=f"a suite's file, or one of {names}")
    parser.add_argument("--out", type=Path, metavar="DIR", help="default: NAME-results")
    flags.add_measure_flags(parser)
    flags.add_build_flags(parser, several_devices=True)
    flags.add_synthesis_flags(parser)


def _suite(arguments: argparse.Namespace) -> int:
    from clsweep.report import write_report

    suite = read_suite(arguments.suite)
    out = arguments.out or Path(f"{suite.file.stem}-results")
    measure, synthesis = flags.measure_from(arguments), flags.synthesis_from(arguments)
    results = run_suite(suite, out, arguments.devices, measure, synthesis)
    print_verdict(results)
    if results.records:
        print(f"Report: {printable(write_report(out))}", file=sys.stderr)
    return results.status
