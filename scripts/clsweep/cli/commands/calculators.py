# SPDX-License-Identifier: BSD-3-Clause
"""`clsweep sol` and `clsweep strassen`."""

import argparse
import sys
import tempfile
from pathlib import Path

from clsweep.cli import flags
from clsweep.cli.commands import AddCommand
from clsweep.designs import strassen
from clsweep.running.own_problem import with_own_cases
from clsweep.spec.operation import load_operation
from clsweep.spec.profile import PRECISIONS
from clsweep.support import host
from clsweep.support.columns import Row
from clsweep.support.csv_table import print_rows
from clsweep.support.errors import printable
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
        is_known = name in built_in_operations() or Path(name).is_dir()
        operation = load_operation(name) if is_known else None
        # A profile may know f16, in which no design runs.
        if operation and (precision != "f16" or not operation.precisions):
            name, (precision,) = operation.name, operation.precisions_for([precision])
            problem = with_own_cases(operation, problem, [precision], Path(folder))
        words = [*problem.flags(), *measure.build_flags(), *measure.profile_flags()]
        words += [f"--design={arguments.design}"] if arguments.design else []
        status, answers = host.query("sol", name, "--precision", precision, *words)
    form = arguments.form or ("text" if sys.stdout.isatty() else "csv")
    if answers and form == "text":
        print("\n\n".join("\n".join(map(printable, _sol_lines(answer))) for answer in answers))
    elif answers:
        print_rows([name for name in answers[0] if name != "dimensions"], answers, form)
    return status


def _sol_lines(answer: Row) -> list[str]:
    problem = ", ".join(f"{name} {extent}" for name, extent in answer["dimensions"].items())
    work = "{flops:.4g} flops, {bytes:.4g} bytes, {intensity:.4g} flops per byte"
    lines = [
        "{operation} on {input}: {problem}"
        if answer["precision"] == "none"
        else "{operation} in {precision} on {input}: {problem}",
        "  work            "
        + ("{items:.4g} {item_unit}, {bytes:.4g} bytes" if "items" in answer else work),
    ]
    if "sol_ms" in answer and not answer["flops"]:
        lines.append("  speed of light  {sol_ms:.4g} ms at {peak_gbps:.4g} GB/s ({origin})")
    elif "sol_ms" in answer:
        lines += [
            "  compute-bound   {compute_ms:.4g} ms at {peak_gflops:.0f} GFLOP/s ({origin})",
            "  memory-bound    {memory_ms:.4g} ms at {peak_gbps:.4g} GB/s ({origin})",
            "  speed of light  {sol_ms:.4g} ms, {bound}-bound: {gflops:.1f} GFLOP/s",
        ]
    if "cycles" in answer:
        time = "; {model_ms:.4g} ms on {profile}" if "model_ms" in answer else ""
        lines.append("  design's model  {cycles} cycles, {padding_percent:.1f}% padding" + time)
    origin = f"{answer.get('ceiling')}, {answer.get('profile') or answer.get('device')}"
    return [line.format(**answer, problem=problem, origin=origin) for line in lines]


def _strassen(arguments: argparse.Namespace) -> int:
    print(strassen.formula(arguments.size, *arguments.element))
    return 0


def _element(text: str) -> tuple[int, int]:
    try:
        row, col = map(int, text.split(","))
    except ValueError:
        raise argparse.ArgumentTypeError(f"found {text!r}, expected ROW,COL") from None
    return row, col
