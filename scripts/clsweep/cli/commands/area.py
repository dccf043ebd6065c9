# SPDX-License-Identifier: BSD-3-Clause
"""`clsweep area`."""

import argparse
import json
from pathlib import Path

from clsweep.cli.commands import AddCommand
from clsweep.fpga.reports import read_area


def register(add: AddCommand) -> None:
    parser = add("area", _area, "print the area and clock in an FPGA compiler's report, as JSON")
    parser.add_argument("report", type=Path, metavar="FILE", help="a report of aoc or v++")


def _area(arguments: argparse.Namespace) -> int:
    print(json.dumps(read_area(arguments.report).describe()))
    return 0
