# SPDX-License-Identifier: BSD-3-Clause
"""`clsweep export`."""

import argparse
from collections import defaultdict
from pathlib import Path

from clsweep.analysis.export.best import UNCHECKED, export_winners
from clsweep.analysis.export.t4 import T4_KIND, export_t4
from clsweep.analysis.results import load
from clsweep.cli import flags
from clsweep.cli.commands import AddCommand
from clsweep.running.cross_check import cross_check
from clsweep.running.folder import follow_edits
from clsweep.running.machine import machine_of
from clsweep.spec.options import Measure
from clsweep.support import outputs
from clsweep.support.columns import Row
from clsweep.support.errors import RefusalError, say, some

_OUTCOMES = {
    "ok": "it is right",
    "unsupported": "it does not run",
    UNCHECKED: "it could not be checked",
}


def register(add: AddCommand) -> None:
    parser = add("export", _export, "write the winning kernel, or the results in the T4 format")
    parser.add_argument("folder", type=Path, metavar="DIR", help="a sweep's folder")
    parser.add_argument(
        "--best", action="store_true", help="each winner's kernel, launch sizes and layout"
    )
    parser.add_argument("--format", choices=("t4",), help="all rows, or with --best the winners'")
    parser.add_argument(
        "--out", type=Path, metavar="PATH", help="default: DIR/best, or DIR/results.t4.json"
    )
    flags.add_via_flags(parser)


def _export(arguments: argparse.Namespace) -> int:
    if not arguments.best and not arguments.format:
        raise RefusalError("found nothing to export, expected --best or --format t4")
    if arguments.best:
        follow_edits(arguments.folder)
    results = load(arguments.folder)
    if arguments.best and not results.winners():
        raise RefusalError(
            f"{arguments.folder}: found no design with a time on hardware; "
            "if you edited one, sweep it again"
        )
    if arguments.format:
        written = [arguments.out or arguments.folder / "results.t4.json"]
        outputs.require_replaceable(written if arguments.out else [], T4_KIND)
        export_t4(results.winners() if arguments.best else results.records, written[0])
        say(f"Wrote {written[0]}")
        return 0
    checks = cross_check(results, machine_of(Measure(via=arguments.via, host=arguments.host)))
    folders = export_winners(results, arguments.out, checks)
    for winner, folder in zip(results.winners(), folders, strict=True):
        say(f"Wrote {folder}", *_where_it_is_right(checks[winner["key"]]))
    return 0


def _where_it_is_right(checks: dict[str, Row]) -> list[str]:
    inputs = defaultdict(list)
    for name, check in checks.items():
        inputs[_OUTCOMES.get(check["status"], "warning: it fails")].append(name)
    return [f"  {outcome} on {some(names, 4)}" for outcome, names in inputs.items()]
