# SPDX-License-Identifier: BSD-3-Clause
"""`clsweep new`."""

import argparse
import re
import shlex
from pathlib import Path

from clsweep.cli.commands import AddCommand
from clsweep.designs.draft import draft
from clsweep.support.errors import RefusalError, say
from clsweep.support.files import write_atomically
from clsweep.support.resources import STARTER

_STARTERS_NAME = 'name = "axpy"'


def register(add: AddCommand) -> None:
    parser = add(
        "new", _new, "write an operation for your own kernel, or a small one to start from"
    )
    parser.add_argument("folder", type=Path, metavar="FOLDER", help="a new or empty folder")
    parser.add_argument(
        "--from",
        dest="sources",
        type=Path,
        action="append",
        metavar="FILE.cl",
        help="draft it for this kernel; repeatable, for a kernel in several files",
    )
    parser.add_argument("--kernel", metavar="NAME", help="which one, if the source has several")


def _new(arguments: argparse.Namespace) -> int:
    folder: Path = arguments.folder
    # A draft may be written into the folder that holds its kernel.
    in_the_way = ("op.toml", "case.py") if arguments.sources else ("*",)
    if folder.exists() and (not folder.is_dir() or any(any(folder.glob(p)) for p in in_the_way)):
        raise RefusalError(f"{folder}: found something there, expected a new or empty folder")
    name = re.sub(r"[^\w.-]", "_", folder.resolve().name, flags=re.ASCII)
    if arguments.kernel and not arguments.sources:
        raise RefusalError("found --kernel, expected --from FILE.cl with it")
    sources = arguments.sources
    files = draft(name, folder, sources, arguments.kernel) if sources else _starter(name)
    folder.mkdir(parents=True, exist_ok=True)
    for file, text in files.items():
        write_atomically(folder / file, text.encode(errors="surrogateescape"))
    *others, last = files
    then = "Correct their guesses, and try" if sources else "Try"
    say(f"Wrote {', '.join(others)} and {last} in {folder}. {then}:")
    say(f"  clsweep sweep {shlex.quote(str(folder))} --space quick --out {name}-results")
    return 0


def _starter(name: str) -> dict[str, str]:
    # Each file's first line is dropped, since the licence is the user's to choose.
    files = ("op.toml", "plain.cl.j2", "case.py")
    texts = {file: (STARTER / file).read_text().split("\n", 1)[1] for file in files}
    return {file: text.replace(_STARTERS_NAME, f'name = "{name}"') for file, text in texts.items()}
