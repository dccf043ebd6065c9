# SPDX-License-Identifier: BSD-3-Clause
"""Runs a user's script, with the modules that it imports as they are now."""

import contextlib
import functools
import importlib
import os
import site
import sys
import traceback
from collections.abc import Callable, Iterator
from pathlib import Path
from types import ModuleType

from clsweep.cases.case_script import Case, Given
from clsweep.support.errors import RefusalError
from clsweep.support.files import read_text


@contextlib.contextmanager
def running(script: Path) -> Iterator[None]:
    """The script can import its neighbours, and what it prints stays out of the results."""
    earlier = (sys.path, sys.dont_write_bytecode, _take_users_modules())
    # Python takes bytecode for current after an edit that keeps the file's size and second.
    sys.path, sys.dont_write_bytecode = [str(script.parent.absolute()), *sys.path], True
    importlib.invalidate_caches()
    try:
        with contextlib.redirect_stdout(sys.stderr):
            yield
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
        _take_users_modules()
        sys.path, sys.dont_write_bytecode, modules = earlier
        sys.modules.update(modules)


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


def _take_users_modules() -> dict[str, ModuleType]:
    """Removes the modules in Python source that are neither installed nor the running program."""
    files = {
        name: str(getattr(module, "__dict__", {}).get("__file__"))
        for name, module in list(sys.modules.items())
        if name.partition(".")[0] not in ("__main__", "__mp_main__", "clsweep")
    }
    # A package with compiled parts, such as a NumPy on PYTHONPATH, cannot be imported twice.
    compiled = {name.partition(".")[0] for name, file in files.items() if file.endswith(".so")}
    return {
        name: sys.modules.pop(name)
        for name, file in files.items()
        if file.endswith(".py")
        and not file.startswith(_installed_folders())
        and name.partition(".")[0] not in compiled
    }


@functools.cache
def _installed_folders() -> tuple[str, ...]:
    packages = [*site.getsitepackages(), site.getusersitepackages(), str(Path(os.__file__).parent)]
    return tuple(f"{folder}/" for folder in packages)
