# SPDX-License-Identifier: BSD-3-Clause
"""Runs the script of a user's operation, and stores its cases where the host finds them."""

import contextlib
import dataclasses
import filecmp
import functools
import hashlib
import json
import os
import shutil
import warnings
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

import numpy as np
import xxhash

from clsweep.cases.case_files import CaseFiles
from clsweep.cases.case_script import Case, Given
from clsweep.cases.script import maker_in, running
from clsweep.cases.step_names import check_lengths, check_step_names
from clsweep.cases.storage import Storage
from clsweep.spec.operation import Operation
from clsweep.spec.options import Problem
from clsweep.support import bindings, outputs
from clsweep.support.errors import RefusalError, say, unknown
from clsweep.support.files import locked, read_json, write_atomically

_SOURCES = ".sources"
_REQUEST = ".request"  # This file holds the hash of what the script got for a case.
_LONGEST_NAME = 255  # A folder's name may have this many bytes.

# This function writes the reference design into a case's folder, and returns the design's name.
WriteReference = Callable[[Path, str], str]


class OwnCases:
    def __init__(
        self, operation: Operation, script: Path, out: Path, write_reference: WriteReference
    ) -> None:
        self._operation, self._script, self._out = operation, script, out
        self._write_reference = write_reference
        self._warned: set[str] = set()
        # The host withdraws the rows of every case that was made while this file read otherwise.
        self._mark = out / f".script-{xxhash.xxh3_128_hexdigest(operation.name.encode())}"

    def make(self, problem: Problem, precisions: Sequence[str]) -> list[Path]:
        """Makes a folder for each input, which holds a case for each precision."""
        inputs = problem.listed_inputs()
        folders, refusals = [], []
        made_by = _hash_of([self._script, *(self._operation.depends or ())])
        with locked(self._out):
            (self._out / "cases").mkdir(exist_ok=True)
            if not self._mark.exists() or self._mark.read_text().split(" ")[0] != made_by:
                write_atomically(self._mark, made_by.encode())
        for each in inputs:
            one = dataclasses.replace(problem, size=each.sizes)
            folders.append(_folder_for(each.name, one, each.file, self._out))
            for precision in precisions:
                folder = folders[-1] / precision
                try:
                    self._warn(self._store(one, precision, each.file, folder, made_by))
                except RefusalError as error:
                    is_named = len(inputs) == 1 or str(error).startswith(str(each.file))
                    refusals.append((folder, str(error) if is_named else f"{each.name}: {error}"))
                else:
                    case = read_json(folder / "case.json")
                    check_step_names(self._operation, case)
                    check_lengths(self._operation, case, folder)
        if len(refusals) == len(inputs) * len(precisions):
            raise RefusalError(refusals[0][1])
        # The host reports each refusal in its turn, and runs the other cases.
        for folder, reason in refusals:
            with locked(self._out):
                _replace(folder, functools.partial(_write_refusal, reason))
        return list(dict.fromkeys(folders))

    def _store(
        self, problem: Problem, precision: str, file: Path | None, to: Path, made_by: str
    ) -> list[str]:
        """Returns the warnings."""
        if file and not file.is_file():
            raise RefusalError(f"{file}: found no file")
        storage = Storage(self._operation, precision)
        asked = self._key_of(problem, file, [precision, made_by, storage.describe()])
        key = None if self._operation.depends is None else asked
        if key and (cached := bindings.cached_case(key)):
            # Another sweep may evict the cached case meanwhile.
            with locked(self._out), contextlib.suppress(FileNotFoundError, shutil.Error):
                _replace(to, lambda draft: shutil.copytree(cached[0], draft))
                return list(json.loads(cached[1]))
        with running(self._script):
            files = self._made(problem, precision, file, storage)

        def write(draft: Path) -> None:
            files.write(draft)
            if files.unanswered:
                files.leave_answers_to(self._write_reference(draft, precision), draft)
            if key:
                bindings.call("keep_case", key, draft, json.dumps(storage.warnings))

        with locked(self._out):
            has_changed = _replace(to, write)
            was_asked = (to / _REQUEST).exists() and (to / _REQUEST).read_text() == asked
            # Another case for the same request shows that the script's data changed, at any size.
            if has_changed and was_asked:
                hashes = _hash_of(to / name for name in sorted(_files_of(to)))
                made = xxhash.xxh3_128_hexdigest(hashes.encode())
                write_atomically(self._mark, f"{made_by} {made}".encode())
            write_atomically(to / _REQUEST, (asked or "").encode())
        return storage.warnings

    def _key_of(self, problem: Problem, file: Path | None, more: list[object]) -> str | None:
        """Hashes all that the script is known to get. A missing file leaves no key."""
        if self._operation.reference:  # The case then holds a design too.
            return None
        alone = dataclasses.replace(problem, inputs=[file] if file else []).anchored()
        given = [Path(each) for each in (*alone.inputs, *alone.operands.values())]
        if not all(map(Path.is_file, given)):
            return None
        own_code = sorted(Path(__file__).parent.glob("*.py"))
        parts = [str(self._script.absolute()), self._operation.name, alone.flags(), np.__version__]
        text = json.dumps([*parts, *more, _hash_of([*given, *own_code])])
        return xxhash.xxh3_128_hexdigest(text.encode())

    def _made(
        self, problem: Problem, precision: str, file: Path | None, storage: Storage
    ) -> CaseFiles:
        name, make_case = self._operation.name, maker_in(self._script)

        def case_on(integers_up_to: int = 0, mixed: bool = False) -> tuple[Given, Case]:
            given = Given(problem, precision, file, integers_up_to, mixed, storage.real_type_of)
            case = make_case(given)
            _require_all_used(given, problem, self._script)
            return given, case

        given, case = case_on()
        files = CaseFiles(name, storage, given, case)
        if case.exact_up_to > 0:
            files.add_integers("exact", *case_on(case.exact_up_to))
            # A script promises exact results only on positive integers, since it may divide.
            try:
                with warnings.catch_warnings():
                    warnings.simplefilter("ignore")
                    files.add_integers("mixed", *case_on(case.exact_up_to, mixed=True))
            except Exception as error:
                unchecked = "note: no design is checked on zeros and negative numbers"
                storage.warnings.append(f"{unchecked}, since there: {error}")
        return files

    def _warn(self, texts: list[str]) -> None:
        for text in (each for each in texts if each not in self._warned):
            self._warned.add(text)
            say(text)


def _hash_of(files: Iterable[Path]) -> str:
    return "".join(xxhash.xxh3_128_hexdigest(file.read_bytes()) for file in files)


def _write_refusal(reason: str, folder: Path) -> None:
    folder.mkdir(parents=True)
    (folder / "refusal.txt").write_text(reason, errors="replace")


def _files_of(case: Path) -> set[Path]:
    """Lists a case's own files, without the answers and builds that the host has added."""
    files = (file.relative_to(case) for file in case.rglob("[!.]*.*"))
    return {file for file in files if {"answers", "build"}.isdisjoint(file.parts)}


def _replace(folder: Path, write: Callable[[Path], object]) -> bool:
    """Says whether a file changed. An equal file stays, since a cluster's job may be reading it.

    The caller holds the lock.
    """
    draft = folder.with_name(f".{folder.name}.partial")
    shutil.rmtree(draft, ignore_errors=True)
    write(draft)
    new, old = _files_of(draft), _files_of(folder)
    filecmp.clear_cache()
    equal = set(filecmp.cmpfiles(draft, folder, new, shallow=False)[0])
    outputs.place({folder / name: draft / name for name in new - equal}, "case")
    # The host would read any array that is left over, so even a user's array makes way.
    outputs.clear([folder / name for name in old - new if name.suffix in (".npy", ".txt")], "case")
    shutil.rmtree(draft)
    return len(equal) < len(new)


def _folder_for(name: str, problem: Problem, file: Path | None, out: Path) -> Path:
    """The folder's name labels the input. Other files of the same names get another folder."""
    operands = [Path(path) for _, path in sorted(problem.operands.items())]
    paths = [file, *operands] if file else operands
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
        if asked and not known:
            raise RefusalError(f"found --{what}, and {script} asks for no {what}")
        if strangers := [name for name in asked if name not in known]:
            raise RefusalError(f"--{what}: {unknown(what, strangers[0], known)}")
    if problem.inputs and not given.asked_for_input:
        ways = "given.input() or given.matrix()"
        raise RefusalError(f"found --input, which {script} does not ask for with {ways}")
