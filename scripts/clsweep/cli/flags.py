# SPDX-License-Identifier: BSD-3-Clause
"""The groups of flags that several commands share, and the options that they stand for."""

import argparse
import dataclasses
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

from clsweep.fpga.compiler import STAGES
from clsweep.spec.options import Measure, Problem, Space, Synthesis
from clsweep.spec.targets import REAL_BYTES, TARGETS
from clsweep.spec.tool_settings import ToolSettings, add_tool_flags, settings_from
from clsweep.support import bindings
from clsweep.support.errors import RefusalError
from clsweep.support.resources import built_in_operations


def add_operation(parser: argparse.ArgumentParser, optional: bool = False) -> None:
    parser.add_argument(
        "operation",
        nargs="?" if optional else None,
        metavar="OP",
        help=f"{', '.join(built_in_operations())}, or a folder with an op.toml",
    )


def add_out_flag(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--out", type=Path, required=True, metavar="DIR", help="for designs, records and results"
    )


def add_space_flags(parser: argparse.ArgumentParser, default: str = "default") -> None:
    add = parser.add_argument_group("space").add_argument
    add("--space", default=default, help=f"quick, default, full or spector (default: {default})")
    add(
        "--variant",
        type=names,
        action="extend",
        default=[],
        metavar="V,...",
        help="by default, those that suit the target",
    )
    add(
        "--knob",
        type=_knob,
        action="append",
        default=[],
        metavar="NAME=1,2,4",
        help="replaces the space's values of a knob; repeatable",
    )
    add("--precision", type=_precisions, default=["f32"], metavar="f32|f64", help="or f32,f64")
    add("--target", choices=TARGETS, help="by default, the device's")
    add("--overwrite", action="store_true", help="replace designs that were edited by hand")


def space_from(arguments: argparse.Namespace) -> Space:
    knobs: dict[str, tuple[str, ...]] = {}
    for name, values in arguments.knob:
        knobs[name] = knobs.get(name, ()) + values
    return Space(
        arguments.space,
        arguments.variant,
        knobs,
        arguments.precision,
        arguments.target,
        arguments.overwrite,
    )


def add_problem_flags(parser: argparse.ArgumentParser, seed: bool = True) -> None:
    """A command that has a --seed of its own passes `seed=False`."""
    group = parser.add_argument_group("problem")
    for name, value, text in (
        ("input", "MATRIX", "a matrix file or a folder of them; repeatable"),
        ("operand", "NAME=FILE", "an operand as .npy, .mtx or .mat; repeatable"),
        (
            "size",
            "m=M,n=N1,N2,...",
            "the sizes; several values are an axis, and m=n=k=N sets all three",
        ),
        ("case", "DIR", "a ready case of your own; repeatable"),
    ):
        group.add_argument(f"--{name}", action="append", default=[], metavar=value, help=text)
    group.add_argument(
        "--seed" if seed else "--operand-seed",
        dest="operand_seed",
        type=int,
        metavar="N",
        help="for the operands that are not given (default 1)",
    )
    add_edge_flags(group)


def problem_from(arguments: argparse.Namespace) -> Problem:
    size, operands = bindings.axes_and_operands(arguments.size, arguments.operand)
    given = (arguments.input, operands, size, arguments.operand_seed, arguments.case)
    return Problem(*given, arguments.columns, arguments.undirected)


def add_edge_flags(parser: argparse._ActionsContainer) -> None:
    text = "an edge list's columns, by name or by position from 1"
    parser.add_argument("--columns", metavar="SOURCE,TARGET[,WEIGHT]", help=text)
    text = "each edge of an edge list counts both ways"
    parser.add_argument("--undirected", action="store_true", help=text)


def add_device_flag(parser: argparse._ActionsContainer) -> None:
    parser.add_argument(
        "--device", metavar="INDEX|TYPE|NAME", help="by default, the first that suits the target"
    )


def add_host_flag(parser: argparse._ActionsContainer) -> None:
    text = "the host for the other machine, or aarch64 or armv7l for the cross-built one"
    parser.add_argument("--host", metavar="FILE", help=text)


def add_via_flags(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("a device in another machine")
    group.add_argument("--via", metavar="COMMAND", help="what reaches it, such as 'ssh board'")
    add_host_flag(group)


def add_profile_flag(parser: argparse._ActionsContainer) -> None:
    parser.add_argument(
        "--profile",
        metavar="NAME|FILE",
        help="a datasheet, such as v100, in place of measured ceilings",
    )


def add_build_flags(parser: argparse.ArgumentParser, several_devices: bool = False) -> None:
    add_via_flags(parser)
    group = parser.add_argument_group("building")
    add = group.add_argument
    if several_devices:
        text = "repeatable; a type stands for all its devices"
        add("--device", dest="devices", action="append", metavar="INDEX|TYPE|NAME|all", help=text)
    else:
        add_device_flag(group)
    add(
        "--jobs",
        type=int,
        metavar="N",
        help="builds at once (default: one per processor, or 1 for a --stage)",
    )
    add(
        "--build-timeout",
        type=float,
        metavar="SECONDS",
        help="time limit for building a design (default 600, or a day for a --stage)",
    )
    add("--retry-failed", action="store_true", help="redo what is on record as anything but ok")
    add("--force", action="store_true", help="redo everything")


def add_source_labels(parser: argparse.ArgumentParser) -> None:
    text = "a short name for a folder's device; give one for each folder, in their order"
    parser.add_argument(
        "--label", dest="labels", action="append", default=[], metavar="NAME", help=text
    )


def add_shard_flag(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--shard", metavar="I/N", help="only every Nth design, from the Ith on")


def add_baseline_flag(parser: argparse._ActionsContainer) -> None:
    parser.add_argument(
        "--baseline",
        dest="baselines",
        action="append",
        default=[],
        metavar="NAME[=PATH],...",
        help="also run mkl, openblas, librsb, clblast, cusparse, cublas, mops or all",
    )


def add_measure_flags(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("measuring")
    add_profile_flag(group)
    add_baseline_flag(group)
    for name, kind, value, text in (
        ("samples", int, "N", "exactly N samples (default: until the median's interval is tight)"),
        ("sample-time", float, "SECONDS", "time after which sampling a design ends (default 0.3)"),
        ("finalists", int, "N", "at most N designs are timed again, in rounds (default 24)"),
        ("timeout", float, "SECONDS", "time limit for one application of a design (default 60)"),
        ("save", str, "DIR", "write each output after one application to DIR/NAME.npy"),
        ("label", str, "NAME", "a short name for the device and its set-up, in rows and reports"),
    ):
        group.add_argument(f"--{name}", type=kind, metavar=value, help=text)
    group.add_argument(
        "--cache", choices=("warm", "cold"), help="cold flushes the cache before each sample"
    )
    group.add_argument(
        "--format",
        choices=("csv", "json", "none"),
        default="none" if os.isatty(1) else "csv",
        help="of standard output (default: csv, or none on a terminal)",
    )


def fields_from(arguments: argparse.Namespace, options: type[Any]) -> dict[str, Any]:
    """Reads the flags that the command has and that are named like the dataclass's fields."""
    names = (field.name for field in dataclasses.fields(options))
    return {name: getattr(arguments, name) for name in names if name in arguments}


def measure_from(arguments: argparse.Namespace) -> Measure:
    given = fields_from(arguments, Measure)
    if "force" in arguments and (arguments.force or arguments.retry_failed):
        given["redo"] = "everything" if arguments.force else "failures"
    return Measure(**given)


def add_synthesis_flags(parser: argparse.ArgumentParser, *seed_flags: str) -> None:
    """`seed_flags` are more names for --placement-seed."""
    add = parser.add_argument_group("FPGA synthesis").add_argument
    add("--stage", choices=STAGES, help="how far the vendor's compiler takes the designs")
    add("--dry-run", action="store_true", help="only print the compiler's commands")
    add_tool_flags(parser, *seed_flags)


def synthesis_from(arguments: argparse.Namespace) -> Synthesis | None:
    settings = settings_from(arguments)
    if arguments.stage:
        return Synthesis(arguments.stage, settings, arguments.dry_run)
    if arguments.dry_run or settings != ToolSettings():
        raise RefusalError(f"found flags for an FPGA compiler, expected --stage {'|'.join(STAGES)}")
    return None


def names(text: str) -> list[str]:
    found = [name.strip() for name in text.split(",") if name.strip()]
    if not found:
        raise argparse.ArgumentTypeError(f"found {text!r}, expected a list with commas")
    return found


def at_least(lowest: int) -> Callable[[str], int]:
    def whole_number(text: str) -> int:
        if not text.strip().isdecimal() or int(text) < lowest:
            raise argparse.ArgumentTypeError(f"found {text!r}, expected an integer from {lowest}")
        return int(text)

    return whole_number


def _precisions(text: str) -> list[str]:
    if not set(names(text)) <= REAL_BYTES.keys():
        raise argparse.ArgumentTypeError(f"found {text!r}, expected f32 or f64")
    return names(text)


def _knob(text: str) -> tuple[str, tuple[str, ...]]:
    """The values stay text, since only op.toml knows their kind."""
    name, _, values = text.partition("=")
    try:
        return name.strip(), tuple(names(values))
    except argparse.ArgumentTypeError:
        raise argparse.ArgumentTypeError(f"found {text!r}, expected NAME=1,2,4") from None
