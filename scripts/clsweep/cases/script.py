# SPDX-License-Identifier: BSD-3-Clause
"""Runs a user's script, and notes which files it reads."""

import contextlib
import functools
import os
import site
import sys
import traceback
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from clsweep.cases.case_script import Case, Given
from clsweep.support.errors import RefusalError
from clsweep.support.files import read_text


@dataclass(frozen=True)
class FilesUsed:
    read: set[str] = field(default_factory=set)
    written: set[str] = field(default_factory=set)
    modules: set[str] = field(default_factory=set)  # Those that are not installed.


_listening: list[FilesUsed] = []


@contextlib.contextmanager
def running(script: Path) -> Iterator[FilesUsed]:
    """The script can import its neighbours, and what it prints stays out of the results."""
    folder, loaded, used = script.parent.absolute(), set(sys.modules), FilesUsed()
    sys.path.insert(0, str(folder))
    _listen()
    _listening.append(used)
    try:
        with contextlib.redirect_stdout(sys.stderr):
            yield used
    except RefusalError:
        raise
    except SyntaxError as error:
        raise RefusalError(
            f"{error.filename or script}:{error.lineno or 1}: {error.msg}"
        ) from error
    except (Exception, SystemExit) as error:
        frames = traceback.extract_tb(error.__traceback__)
        lines = [f":{frame.lineno}" for frame in frames if frame.filename == str(script)] or [""]
        raise RefusalError(f"{script}{lines[-1]}: {type(error).__name__}: {error}") from error
    finally:
        _listening.remove(used)
        sys.path.remove(str(folder))
        files = (getattr(module, "__dict__", {}).get("__file__") for module in sys.modules.values())
        used.modules.update(file for file in files if file and not is_installed(file))
        # Another operation may have neighbours of the same names.
        for name in set(sys.modules) - loaded:
            top = name.partition(".")[0]
            if (folder / top).is_dir() or (folder / f"{top}.py").is_file():
                del sys.modules[name]


def maker_in(script: Path) -> Callable[[Given], Case]:
    names: dict[str, object] = {"__name__": "clsweep.cases.case_script", "__file__": str(script)}
    exec(compile(read_text(script), script, "exec", dont_inherit=True), names)
    if not callable(function := names.get("make_case")):
        raise RefusalError(f"{script}: found no function make_case(given)")

    def make_case(given: Given) -> Case:
        if not isinstance(case := function(given), Case):
            raise TypeError(f"make_case returned {type(case).__name__}, expected a clsweep.Case")
        return case

    return make_case


def is_installed(file: str) -> bool:
    """Whether it belongs to Python, a package or the system, and not to the user's work."""
    return file.startswith(_installed_folders())


@functools.cache
def _installed_folders() -> tuple[str, ...]:
    packages = [*site.getsitepackages(), site.getusersitepackages(), str(Path(os.__file__).parent)]
    return tuple(f"{folder}/" for folder in (*packages, "/proc", "/sys", "/dev"))


@functools.cache  # A hook cannot be removed, so there is only ever one.
def _listen() -> None:
    def note(event: str, details: tuple[object, ...]) -> None:
        match event, details:
            case "open", (str() | bytes() | os.PathLike() as path, _, int() as flags):
                for used in _listening:
                    files = used.written if flags & (os.O_WRONLY | os.O_TRUNC) else used.read
                    files.add(os.fsdecode(path))

    sys.addaudithook(lambda event, details: note(event, details) if _listening else None)
