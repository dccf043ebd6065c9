# SPDX-License-Identifier: BSD-3-Clause
"""`clsweep new`."""

import argparse
import re
import shlex
import sys
from pathlib import Path

from clsweep.cli.commands import AddCommand
from clsweep.spec.operation import built_in_operations
from clsweep.support.errors import RefusalError, printable
from clsweep.support.resources import STARTER

_STARTERS_NAME = 'name = "axpy"'


def register(add: AddCommand) -> None:
    parser = add("new", _new, "write a small working operation, to be made your own")
    parser.add_argument("folder", type=Path, metavar="FOLDER", help="a new or empty folder")


def _new(arguments: argparse.Namespace) -> int:
    folder: Path = arguments.folder
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise RefusalError(f"{folder}: found something there, expected a new or empty folder")
    name = re.sub(r"[^\w.-]", "_", folder.resolve().name, flags=re.ASCII)
    folder.mkdir(parents=True, exist_ok=True)
    for file in ("op.toml", "plain.cl.j2", "case.py"):
        # Without its first line, since the licence is the user's to choose.
        _, text = (STARTER / file).read_text().split("\n", 1)
        (folder / file).write_text(text.replace(_STARTERS_NAME, f'name = "{name}"'))
    # A bare name would stand for the built-in operation.
    word = f"./{folder}" if str(folder) in built_in_operations() else str(folder)
    print(
        printable(f"Wrote op.toml, plain.cl.j2 and case.py in {folder}. Try:"),
        printable(f"  clsweep sweep {shlex.quote(word)} --space quick --out {name}-results"),
        sep="\n",
        file=sys.stderr,
    )
    return 0
