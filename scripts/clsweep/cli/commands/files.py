# SPDX-License-Identifier: BSD-3-Clause
"""`clsweep area` and `clsweep convert`, which each read a single file."""

import argparse
import json
from pathlib import Path

from clsweep.cli import flags
from clsweep.cli.commands import AddCommand
from clsweep.fpga.reports import read_area
from clsweep.spec.options import Problem
from clsweep.support import host
from clsweep.support.errors import RefusalError


def register(add: AddCommand) -> None:
    parser = add("area", _area, "print the area and clock in an FPGA compiler's report, as JSON")
    parser.add_argument("report", type=Path, metavar="FILE", help="a report of aoc or v++")

    parser = add("convert", _convert, "write a matrix in a format that the host reads by itself")
    parser.add_argument("file", type=Path, metavar="FILE", help="any matrix that clsweep reads")
    text = "FILE.npz or FILE.mtx for a matrix, and FILE.npy for a dense operand"
    parser.add_argument("--out", type=Path, required=True, metavar="FILE.npz", help=text)
    parser.add_argument("--variable", default="", help="the dense operand's name in a .mat file")
    flags.add_edge_flags(parser)


def _area(arguments: argparse.Namespace) -> int:
    print(json.dumps(read_area(arguments.report).describe()))
    return 0


def _convert(arguments: argparse.Namespace) -> int:
    if arguments.variable and arguments.out.suffix != ".npy":
        raise RefusalError("found --variable, which names a dense operand; expected --out FILE.npy")
    edges = Problem(columns=arguments.columns, undirected=arguments.undirected).edge_flags()
    host.convert(arguments.file, arguments.out, "--variable", arguments.variable, *edges)
    return 0
