# SPDX-License-Identifier: BSD-3-Clause
"""`clsweep suite`."""

import argparse
import tempfile
from pathlib import Path

from clsweep.cli import flags
from clsweep.cli.commands import AddCommand
from clsweep.cli.summary import print_summary
from clsweep.running.suite.bundle import bundle_suite
from clsweep.running.suite.file import built_in_suites, read_suite
from clsweep.running.suite.schedule import run_suite
from clsweep.support.errors import RefusalError, say


def register(add: AddCommand) -> None:
    parser = add("suite", _suite, "run several operations, inputs, precisions and devices")
    names = ", ".join(built_in_suites())
    parser.add_argument("suite", metavar="FILE.toml", help=f"a suite's file, or one of {names}")
    parser.add_argument("--out", type=Path, metavar="DIR", help="default: NAME-results")
    parser.add_argument(
        "--bundle",
        type=Path,
        metavar="FILE.tar.gz",
        help="run nothing, and pack it for another machine",
    )
    flags.add_measure_flags(parser)
    flags.add_build_flags(parser, several_devices=True)
    flags.add_synthesis_flags(parser)


def _suite(arguments: argparse.Namespace) -> int:
    from clsweep.analysis.report import write_report

    suite = read_suite(arguments.suite)
    measure, synthesis = flags.measure_from(arguments), flags.synthesis_from(arguments)
    if arguments.bundle:
        if synthesis or arguments.devices:
            raise RefusalError("found --device or --stage beside --bundle; run.sh takes the device")
        with tempfile.TemporaryDirectory() as work:
            name = bundle_suite(suite, arguments.out or Path(work), arguments.bundle, measure)
        say(f"Unpack {arguments.bundle} there, and start {name}/run.sh")
        return 0
    out = arguments.out or Path(f"{suite.file.stem}-results")
    results = run_suite(suite, out, arguments.devices, measure, synthesis)
    print_summary(results)
    if results.records:
        say(f"Report: {write_report(out)}")
    return results.status
