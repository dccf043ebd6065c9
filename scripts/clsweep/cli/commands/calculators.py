# SPDX-License-Identifier: BSD-3-Clause
"""`clsweep sol` and `clsweep strassen`."""

import argparse
import sys
import tempfile
from pathlib import Path

from clsweep.cli import flags
from clsweep.cli.commands import AddCommand
from clsweep.cli.sol_output import print_sol
from clsweep.designs import strassen
from clsweep.running.own_problem import with_own_cases
from clsweep.spec.operation import load_operation
from clsweep.spec.profile import PRECISIONS
from clsweep.support import host
from clsweep.support.resources import built_in_operations


def register(add: AddCommand) -> None:
    light = add("sol", _sol, "compute a problem's speed of light")
    flags.add_operation(light)
    light.add_argument("--precision", choices=PRECISIONS, default="f32")
    light.add_argument(
        "--format",
        dest="form",
        choices=("text", "csv", "json"),
        help="default: text on a terminal, else csv",
    )
    text = "add a model of the cycles and, with --profile, the time of a streaming FPGA design"
    light.add_argument("--design", type=Path, metavar="DIR", help=text)
    flags.add_problem_flags(light)
    ceilings = light.add_argument_group("ceilings")
    flags.add_profile_flag(ceilings)
    flags.add_device_flag(ceilings)

    formulas = add("strassen", _strassen, "print Strassen's closed formula for one element")
    sizes = f"a power of two up to {strassen.MAX_SIZE}"
    formulas.add_argument("--size", type=int, required=True, metavar="N", help=sizes)
    formulas.add_argument(
        "--element", type=_element, required=True, metavar="ROW,COL", help="from 0"
    )


def _sol(arguments: argparse.Namespace) -> int:
    measure, problem = flags.measure_from(arguments), flags.problem_from(arguments)
    name, precision = arguments.operation, arguments.precision
    with tempfile.TemporaryDirectory() as folder:
        operation = (
            load_operation(name) if name in built_in_operations() or Path(name).is_dir() else None
        )
        # A profile may know f16, in which no design runs.
        if operation and (precision != "f16" or not operation.precisions):
            name, (precision,) = operation.name, operation.precisions_for([precision])
            problem = with_own_cases(operation, problem, [precision], Path(folder))
        words = [*problem.flags(), *measure.build_flags(), *measure.profile_flags()]
        words += [f"--design={arguments.design}"] if arguments.design else []
        status, answers = host.query("sol", name, "--precision", precision, *words)
    if answers:
        print_sol(answers, arguments.form or ("text" if sys.stdout.isatty() else "csv"))
    return status


def _strassen(arguments: argparse.Namespace) -> int:
    print(strassen.formula(arguments.size, *arguments.element))
    return 0


def _element(text: str) -> tuple[int, int]:
    try:
        row, col = map(int, text.split(","))
    except ValueError:
        raise argparse.ArgumentTypeError(f"found {text!r}, expected ROW,COL") from None
    return row, col
