# SPDX-License-Identifier: BSD-3-Clause
"""The command `clsweep`."""

import argparse
import os
import sys
from importlib import metadata

from clsweep.cli.commands import (
    Action,
    bundle,
    calculators,
    capture,
    compare,
    export,
    files,
    machine,
    new,
    pick,
    report,
    status,
    suite,
    sweep,
    tune,
)
from clsweep.support.errors import RefusalError, say

_REFUSED = 2
_INTERRUPTED = 130


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="clsweep",
        description="Finds the best design of an OpenCL kernel for your data and your device.",
        epilog="Exit status: 0 if no design failed, 1 if one did, 2 for bad usage, no device or a "
        "refused input. Try: clsweep sweep spmv --space quick --out results",
        allow_abbrev=False,
    )
    parser.add_argument(
        "--version", action="version", version=f"clsweep {metadata.version('clsweep')}"
    )
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    def add(name: str, action: Action, text: str) -> argparse.ArgumentParser:
        added = commands.add_parser(name, help=text, description=text, allow_abbrev=False)
        added.set_defaults(action=action)
        return added

    in_order_of_use = (
        *(machine, capture, new, sweep, tune, suite, status, bundle),
        *(report, compare, export, pick, files, calculators),
    )
    for module in in_order_of_use:
        module.register(add)
    return parser


def main() -> int:
    if sys.getfilesystemencoding() != "utf-8":  # The host and every stored file speak UTF-8.
        os.execv(sys.executable, [sys.executable, "-X", "utf8", *sys.argv])
    arguments = _parser().parse_args()
    try:
        exit_status: int = arguments.action(arguments)
        print(end="", flush=True)
    except BrokenPipeError:
        # The reader has left, as `head` does. Python's last flush would raise the error again.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return _REFUSED
    except (RefusalError, OSError) as error:
        say(f"error: {error}")
        return _REFUSED
    except KeyboardInterrupt:
        say("", "interrupted; the same command resumes")
        return _INTERRUPTED
    return exit_status
