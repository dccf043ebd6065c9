# SPDX-License-Identifier: BSD-3-Clause
"""The groups of flags that several commands share."""

import argparse
from dataclasses import dataclass

from clsweep.operation import TARGETS
from clsweep.profile import load_profile
from clsweep.space import REAL_BYTES


@dataclass(frozen=True)
class HostFlag:
    """A flag that the host interprets and checks; here it is only described and passed on."""

    name: str
    value: str | None
    help: str


DEVICE = HostFlag("device", "INDEX|TYPE|NAME", "by default, the first that suits the target")
BUILD = (
    DEVICE,
    HostFlag("jobs", "N", "builds at once (default: one per processor)"),
    HostFlag("build-timeout", "SECONDS", "time limit for building a design (default 600)"),
    HostFlag("retry-failed", None, "redo what is on record as anything but ok"),
    HostFlag("force", None, "redo everything"),
)
PROBLEM = (
    HostFlag("input", "MATRIX", "a matrix file or a folder of them; repeatable"),
    HostFlag("operand", "NAME=FILE.npy", "an operand's values; repeatable"),
    HostFlag("size", "m=M,k=K,...", "the size of a generated problem"),
    HostFlag("seed", "N", "for the operands that are not given (default 1)"),
    HostFlag("case", "DIR", "a ready case of your own; repeatable"),
)
PROFILE = HostFlag(
    "profile", "NAME|FILE", "a datasheet, such as v100, in place of measured ceilings"
)
MEASURE = (
    PROFILE,
    HostFlag("samples", "N", "exactly N samples (default: until the median's interval is tight)"),
    HostFlag("sample-time", "SECONDS", "time after which sampling a design ends (default 0.3)"),
    HostFlag("cache", "warm|cold", "cold flushes the device's cache before each sample"),
    HostFlag("timeout", "SECONDS", "time limit for one application of a design (default 60)"),
    HostFlag("save", "DIR", "write each output after one application to DIR/NAME.npy"),
    HostFlag("format", "csv|json|none", "of standard output (default: csv, or none on a terminal)"),
)


def add_host_flags(
    parser: argparse.ArgumentParser, title: str, flags: tuple[HostFlag, ...]
) -> None:
    group = parser.add_argument_group(title)
    for flag in flags:
        if flag.value is None:
            group.add_argument(f"--{flag.name}", action="store_true", help=flag.help)
        else:
            group.add_argument(
                f"--{flag.name}", action="append", metavar=flag.value, help=flag.help
            )


def host_flags(arguments: argparse.Namespace) -> list[str]:
    words = []
    for flag in (*BUILD, *PROBLEM, *MEASURE):
        given = getattr(arguments, flag.name.replace("-", "_"), None)
        if given is True:
            words.append(f"--{flag.name}")
        elif given and flag is PROFILE:
            words += ["--profile-json", load_profile(given[-1])]
        elif given:
            words += [word for value in given for word in (f"--{flag.name}", value)]
    return words


def add_space_flags(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "operation", metavar="OP", help="spmv, spmm, gemm, strassen, or a folder with an op.toml"
    )
    parser.add_argument("--out", required=True, metavar="DIR", help="the sweep's folder")
    group = parser.add_argument_group("space")
    group.add_argument(
        "--space", default="default", help="quick, default, full, or for spmv also spector"
    )
    group.add_argument(
        "--variant",
        type=_names,
        action="extend",
        default=[],
        metavar="V,...",
        help="by default, those that suit the target",
    )
    group.add_argument(
        "--knob",
        type=_knob,
        action="append",
        default=[],
        metavar="NAME=1,2,4",
        help="replaces the space's values of a knob; repeatable",
    )
    group.add_argument(
        "--precision", type=_precisions, default=["f32"], metavar="f32|f64", help="or both: f32,f64"
    )
    group.add_argument("--target", choices=TARGETS, help="by default, the device's type")
    group.add_argument(
        "--overwrite", action="store_true", help="replace designs that were edited by hand"
    )


def element(text: str) -> tuple[int, int]:
    try:
        row, col = map(int, text.split(","))
    except ValueError:
        raise argparse.ArgumentTypeError(f"found {text!r}, expected ROW,COL") from None
    return row, col


def _names(text: str) -> list[str]:
    names = [name.strip() for name in text.split(",") if name.strip()]
    if not names:
        raise argparse.ArgumentTypeError(f"found {text!r}, expected a list with commas")
    return names


def _precisions(text: str) -> list[str]:
    if not set(_names(text)) <= REAL_BYTES.keys():
        raise argparse.ArgumentTypeError(f"found {text!r}, expected f32 or f64")
    return _names(text)


def _knob(text: str) -> tuple[str, tuple[int, ...]]:
    name, _, values = text.partition("=")
    try:
        return name.strip(), tuple(map(int, _names(values)))
    except (ValueError, argparse.ArgumentTypeError):
        raise argparse.ArgumentTypeError(f"found {text!r}, expected NAME=1,2,4") from None
