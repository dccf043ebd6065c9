# SPDX-License-Identifier: BSD-3-Clause
"""Runs `clsweep` in a fork of a process that has imported it, which saves most of its time."""

import multiprocessing
import os
import subprocess
import sys
import tempfile
from pathlib import Path

_FORKS = multiprocessing.get_context("forkserver")
_FORKS.set_forkserver_preload(
    [
        *("__main__", "bs4", "clsweep.cli", "clsweep.analysis.report", "clsweep.analysis.pick"),
        *("clsweep.analysis.compare", "clsweep.cases.own_cases", "clsweep.designs.selection"),
        *("clsweep.drafting.draft", "clsweep.search.surrogate", "clsweep.search.replay"),
    ]
)


def _read_at_start(env):
    return {name: env[name] for name in env if name.startswith(("PYTHON", "LANG", "LC_"))}


_AS_IN_THE_FORKS = _read_at_start(os.environ)


def can_run(words, env, options):
    """A command needs a new interpreter if the test sets up more than a fork can take over."""
    is_plain = options.keys() <= {"cwd"} and _read_at_start(env) == _AS_IN_THE_FORKS
    return words[0] == "clsweep" and is_plain


def run(words, env, timeout, cwd="."):
    """Gives what `subprocess.run` gives with `capture_output`."""
    with tempfile.TemporaryDirectory() as folder:
        files = [Path(folder, name) for name in ("stdout", "stderr")]
        given = (list(map(os.fspath, words)), env, Path(cwd).absolute(), files)
        fork = _FORKS.Process(target=_become_the_command, args=given)
        fork.start()
        fork.join(timeout)
        if fork.exitcode is None:
            fork.kill()
            raise subprocess.TimeoutExpired(words, timeout)
        return subprocess.CompletedProcess(words, fork.exitcode, *map(Path.read_bytes, files))


def _become_the_command(words, env, cwd, files):
    from clsweep.cli import main

    for descriptor, file in enumerate(files, 1):
        with file.open("ab") as output:
            os.dup2(output.fileno(), descriptor)
    os.chdir(cwd)
    os.environ.clear()
    os.environ.update(env)
    sys.argv = words
    sys.exit(main())
