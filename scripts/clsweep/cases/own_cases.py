# SPDX-License-Identifier: BSD-3-Clause
"""Runs the script of a user's operation, and stores its cases where the host finds them."""

import contextlib
import dataclasses
import filecmp
import hashlib
import os
import shutil
import sys
import warnings
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from clsweep.cases.case_files import CaseFiles
from clsweep.cases.case_script import Case, Given
from clsweep.cases.reference import RunReference, with_reference
from clsweep.cases.script import maker_in, running
from clsweep.cases.script_cache import ScriptCache
from clsweep.cases.step_names import check_step_names
from clsweep.cases.storage import Storage
from clsweep.spec.operation import Operation
from clsweep.spec.options import Problem
from clsweep.support import host
from clsweep.support.errors import RefusalError, printable, unknown
from clsweep.support.files import locked, read_json, write_atomically

_SOURCES = ".sources"
_LONGEST_NAME = 255  # Of a folder, in bytes.


class OwnCases:
    def __init__(self, operation: Operation, script: Path, out: Path, run: RunReference) -> None:
        self._operation, self._script, self._out, self._run_reference = operation, script, out, run
        self._warned: set[str] = set()

    def make(self, problem: Problem, precisions: Sequence[str]) -> list[Path]:
        """A folder for each input, with a case for each precision in it."""
        inputs = host.inputs_of(problem.flags())
        folders, refusals = [], []
        for each in inputs:
            one = dataclasses.replace(problem, size=each.sizes)
            folders.append(_folder_for(each.name, one, each.file, self._out))
            for precision in precisions:
                folder = folders[-1] / precision
                try:
                    self._warn(self._store(one, precision, each.file, folder))
                except RefusalError as error:
                    is_named = len(inputs) == 1 or str(error).startswith(str(each.file))
                    refusals.append((folder, str(error) if is_named else f"{each.name}: {error}"))
                else:
                    check_step_names(self._operation, read_json(folder / "case.json"))
        if len(refusals) == len(inputs) * len(precisions):
            raise RefusalError(refusals[0][1])
        # The host reports each in its turn, and runs the others.
        for folder, reason in refusals:
            with locked(self._out):
                shutil.rmtree(folder, ignore_errors=True)
                folder.mkdir(parents=True)
                write_atomically(folder / "refusal.txt", reason.encode(errors="replace"))
        return list(dict.fromkeys(folders))

    def _store(self, problem: Problem, precision: str, file: Path | None, to: Path) -> list[str]:
        """Returns the warnings."""
        if file and not file.is_file():
            raise RefusalError(f"{file}: found no file")
        storage = Storage(self._operation, precision)
        alone = dataclasses.replace(problem, inputs=[file] if file else []).anchored()
        recipe = [self._operation.name, precision, alone.flags(), storage.describe()]
        cache = ScriptCache(self._script, [*recipe, np.__version__])
        if cached := cache.find():
            # Another sweep may evict it meanwhile.
            with locked(self._out), contextlib.suppress(FileNotFoundError, shutil.Error):
                if not _are_equal(cached[0], to):
                    _replace(to, lambda partial: shutil.copytree(cached[0], partial))
                return cached[1]
        with running(self._script) as used:
            files = self._made(problem, precision, file, storage)
        with locked(self._out):
            _replace(to, files.write)
            given = map(Path, [*alone.inputs, *alone.operands.values()])
            cache.keep(to, used, given, storage.warnings)
        return storage.warnings

    def _made(
        self, problem: Problem, precision: str, file: Path | None, storage: Storage
    ) -> CaseFiles:
        name, make_case = self._operation.name, maker_in(self._script)

        def case_on(integers_up_to: int = 0, mixed: bool = False) -> tuple[Given, Case, str]:
            given = Given(problem, precision, file, integers_up_to, mixed, storage.real_type_of)
            case = make_case(given)
            _require_all_used(given, problem, self._script)
            return given, *with_reference(name, storage, given, case, self._run_reference)

        given, case, reference = case_on()
        files = CaseFiles(name, storage, given, case, reference)
        if case.exact_up_to > 0:
            files.add_integers("exact", *case_on(case.exact_up_to)[:2])
            # A script promises exact results on positive integers only. It may divide by them.
            try:
                with warnings.catch_warnings():
                    warnings.simplefilter("ignore")
                    files.add_integers("mixed", *case_on(case.exact_up_to, mixed=True)[:2])
            except Exception as error:
                unchecked = "note: no design is checked on zeros and negative numbers"
                storage.warnings.append(f"{unchecked}, since there: {error}")
        return files

    def _warn(self, texts: list[str]) -> None:
        for text in (each for each in texts if each not in self._warned):
            self._warned.add(text)
            print(printable(text), file=sys.stderr)


def _replace(folder: Path, write: Callable[[Path], object]) -> None:
    """Under the sweep's lock. An equal case stays, since a cluster's job may be reading it."""
    partial = folder.with_name(f".{folder.name}.partial")
    shutil.rmtree(partial, ignore_errors=True)
    write(partial)
    if _are_equal(partial, folder):
        shutil.rmtree(partial)
    else:
        shutil.rmtree(folder, ignore_errors=True)
        partial.rename(folder)


def _are_equal(first: Path, second: Path) -> bool:
    names = {file.relative_to(folder) for folder in (first, second) for file in folder.rglob("*.*")}
    filecmp.clear_cache()
    return len(filecmp.cmpfiles(first, second, names, shallow=False)[0]) == len(names)


def _folder_for(name: str, problem: Problem, file: Path | None, out: Path) -> Path:
    """Its name becomes the input's. Other files of the same names get a folder of their own."""
    paths = [
        *([file] if file else []),
        *(Path(path) for _, path in sorted(problem.operands.items())),
    ]
    sources = b"\0".join(
        os.fsencode(os.path.relpath(path.resolve(), out.resolve())) for path in paths
    )
    if len(os.fsencode(name := name.replace("/", "_"))) > _LONGEST_NAME:
        name = f"{name[:50]}...{hashlib.sha256(os.fsencode(name)).hexdigest()[:8]}"
    folder = out / "cases" / name
    if not paths:
        return folder
    with locked(out):
        if (folder / _SOURCES).exists() and (folder / _SOURCES).read_bytes() != sources:
            parent = paths[0].resolve().parent.name[:20]
            mark = hashlib.sha256(sources).hexdigest()[:8]
            folder = folder.with_name(f"{folder.name[:50]} ({parent} {mark})")
        folder.mkdir(parents=True, exist_ok=True)
        write_atomically(folder / _SOURCES, sources)
    return folder


def _require_all_used(given: Given, problem: Problem, script: Path) -> None:
    for what, asked, known in (
        ("size", problem.size, given.sizes),
        ("operand", problem.operands, given.operands),
    ):
        if strangers := [name for name in asked if name not in known]:
            raise RefusalError(f"--{what}: {unknown(what, strangers[0], known)}")
    if problem.inputs and not given.asked_for_input:
        ways = "given.input() or given.matrix()"
        raise RefusalError(f"found --input, which {script} does not ask for with {ways}")
