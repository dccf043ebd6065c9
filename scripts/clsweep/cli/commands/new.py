# SPDX-License-Identifier: BSD-3-Clause
"""`clsweep new`."""

import argparse
import contextlib
import shlex
from pathlib import Path

from clsweep.cli import flags
from clsweep.cli.commands import AddCommand
from clsweep.support import host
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
        metavar="FILE",
        help="draft it for this source or T1 file; repeatable, for a kernel in several files",
    )
    parser.add_argument("--kernel", metavar="NAME", help="which one, if the source has several")
    parser.add_argument(
        "--build-options", default="", metavar="TEXT", help="as in --build-options='-D N=4'"
    )
    flags.add_device_flag(parser)


def _new(arguments: argparse.Namespace) -> int:
    folder: Path = arguments.folder
    # A draft may be written into the folder that holds its kernel.
    in_the_way = ("op.toml", "case.py") if arguments.sources else ("*",)
    if folder.exists() and (not folder.is_dir() or any(any(folder.glob(p)) for p in in_the_way)):
        raise RefusalError(f"{folder}: found something there, expected a new or empty folder")
    from clsweep.drafting.files import name_of_operation  # No other command should wait for NumPy.

    name, sources = name_of_operation(folder), arguments.sources
    if (arguments.kernel or arguments.build_options) and not sources:
        raise RefusalError("found --kernel or --build-options, expected --from FILE.cl with it")
    files = _drafted(arguments) if sources else _starter(name)
    folder.mkdir(parents=True, exist_ok=True)
    for file, text in files.items():
        write_atomically(folder / file, text.encode(errors="surrogateescape"))
    *others, last = files
    then = "Correct any guesses, and try" if sources else "Try"
    say(f"Wrote {', '.join(others)} and {last} in {folder}. {then}:")
    say(f"  clsweep sweep {shlex.quote(str(folder))} --space quick --out {name}-results")
    return 0


def _drafted(arguments: argparse.Namespace) -> dict[str, str]:
    from clsweep.drafting.draft import guessed_draft, signature_of
    from clsweep.drafting.t1 import draft_from_t1

    extensions: tuple[str, ...] = ()
    with contextlib.suppress(*([RefusalError] if arguments.device is None else [])):
        extensions = host.choose_device(arguments.device, None).extensions
    sources, options = arguments.sources, arguments.build_options
    if sources[0].suffix.lower() != ".json":
        signature = signature_of(sources, arguments.kernel, options, extensions)
        if signature.errors:
            say(f"{sources[-1]}: the source may not build, since Clang says: {signature.errors[0]}")
        return guessed_draft(signature, sources, options).files(arguments.folder)
    if sources[1:] or arguments.kernel or options:
        raise RefusalError("found more than a T1 file, which names its own kernel and options")
    return draft_from_t1(sources[0], extensions).files(arguments.folder)


def _starter(name: str) -> dict[str, str]:
    # Each file's first line is dropped, since the licence is the user's to choose.
    files = ("op.toml", "plain.cl.j2", "case.py")
    texts = {file: (STARTER / file).read_text().split("\n", 1)[1] for file in files}
    return {file: text.replace(_STARTERS_NAME, f'name = "{name}"') for file, text in texts.items()}
