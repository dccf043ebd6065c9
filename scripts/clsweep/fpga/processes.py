# SPDX-License-Identifier: BSD-3-Clause
"""Runs a compiler so that none of its many processes outlives the time limit or clsweep."""

import contextlib
import os
import shlex
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from pathlib import Path

POLL_S = 0.05
_GRACE_S = 5  # A compiler needs this time to return its licence.
_ENDINGS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
# The guard's standard input ends when this process does, even by `kill -9`.
_GUARD = "import os, sys; sys.stdin.read(); os.killpg(int(sys.argv[1]), 9)"


class StoppedError(Exception):
    """The whole run is ending, and this build has no outcome."""


def run_commands(
    commands: list[list[str]], log: Path, timeout_s: float, stop: threading.Event
) -> int | None:
    """Runs in the log's folder. Returns 0, the first failure's status, or None at the limit."""
    deadline = time.monotonic() + timeout_s
    for command in commands:
        with log.open("ab", buffering=0) as output:
            output.write(os.fsencode(f"$ {shlex.join(command)}\n"))
            process = subprocess.Popen(
                command,
                cwd=log.parent,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                start_new_session=True,
            )
        with _ending_group_of(process):
            status = _wait(process, deadline, stop)
        if status != 0:
            return status
    return 0


@contextlib.contextmanager
def interrupted_by_signals() -> Iterator[None]:
    """Makes a scheduler's SIGTERM and a closed terminal act as Ctrl-C does."""
    previous = {}
    if threading.current_thread() is threading.main_thread():
        for number in _ENDINGS:
            if signal.getsignal(number) is not signal.SIG_IGN:  # nohup ignores SIGHUP.
                previous[number] = signal.signal(number, signal.default_int_handler)
    try:
        yield
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)


def _wait(process: subprocess.Popen[bytes], deadline: float, stop: threading.Event) -> int | None:
    while (status := process.poll()) is None and time.monotonic() < deadline:
        if stop.wait(POLL_S):
            raise StoppedError
    # A scheduler signals every process of a job, and the compiler may be the first to go.
    signalled = any(status in (-number, 128 + number) for number in _ENDINGS)
    if status and stop.wait(1 if signalled else 0):
        raise StoppedError
    return status


@contextlib.contextmanager
def _ending_group_of(leader: subprocess.Popen[bytes]) -> Iterator[None]:
    with contextlib.ExitStack() as cleanup:
        try:
            guard = subprocess.Popen(
                [sys.executable, "-I", "-S", "-c", _GUARD, str(leader.pid)],
                stdin=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                start_new_session=True,
            )
            cleanup.enter_context(guard)
            cleanup.callback(guard.kill)
            yield
        finally:
            _end_group(leader)


def _end_group(leader: subprocess.Popen[bytes]) -> None:
    with contextlib.suppress(ProcessLookupError):
        os.killpg(leader.pid, signal.SIGTERM)
        with contextlib.suppress(subprocess.TimeoutExpired):
            leader.wait(_GRACE_S)
        os.killpg(leader.pid, signal.SIGKILL)
    leader.wait()
