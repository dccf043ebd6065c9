# SPDX-License-Identifier: BSD-3-Clause
"""Calls clsweep-host, which does all that touches a device or a number."""

import contextlib
import json
import os
import shutil
import signal
import subprocess
import sysconfig
from collections.abc import Sequence
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

from clsweep.errors import RefusalError

Record = dict[str, Any]


@dataclass(frozen=True)
class Device:
    index: int
    type: str
    name: str
    platform: str
    driver: str
    has_f64: bool
    compute_units: int
    max_group_size: int
    local_bytes: int
    max_buffer_bytes: int
    memory_bytes: int


def _command(*arguments: str) -> list[str]:
    """The host that was installed with this package comes before any other on the path."""
    search = os.pathsep.join([sysconfig.get_path("scripts"), os.environ.get("PATH", "")])
    host = shutil.which("clsweep-host", path=search)
    if host is None:
        raise RefusalError("found no clsweep-host; scripts/setup.sh builds it")
    return [host, "--end-with-parent", *arguments]


def _exit_status(returncode: int) -> int:
    if returncode == -signal.SIGPIPE:
        raise RefusalError("the reader of the results has gone; the same command resumes")
    if returncode < 0:
        raise RefusalError(f"clsweep-host died of signal {-returncode}; the same command resumes")
    return returncode


def list_devices(choice: str = "") -> list[Device]:
    """All devices, or the one that `choice` names. Refuses if there is none."""
    command = _command("devices", "--format=json", *(["--device", choice] if choice else []))
    done = subprocess.run(command, capture_output=True, check=False)
    if _exit_status(done.returncode) != 0:
        raise RefusalError(done.stderr.decode(errors="replace").strip().removeprefix("error: "))
    return [
        Device(**{field.name: device[field.name] for field in fields(Device)})
        for device in map(json.loads, done.stdout.splitlines())
    ]


def call(*arguments: str) -> int:
    return _exit_status(subprocess.run(_command(*arguments), check=False).returncode)


def query(*arguments: str) -> tuple[int, list[Record]]:
    """Returns the status and the lines of JSON of a command."""
    done = subprocess.run(_command(*arguments), stdout=subprocess.PIPE, check=False)
    return _exit_status(done.returncode), [json.loads(line) for line in done.stdout.splitlines()]


def run(designs: Sequence[Path], flags: Sequence[str]) -> tuple[int, list[Record]]:
    """Runs designs, with the host's output and progress as ours. Returns its status and records."""
    read_end, write_end = os.pipe()
    command = _command("run", "--designs-from-stdin", f"--json-fd={write_end}", *flags)
    with subprocess.Popen(command, stdin=subprocess.PIPE, pass_fds=[write_end]) as host:
        os.close(write_end)
        assert host.stdin is not None
        try:
            with os.fdopen(read_end, "rb") as lines:
                with contextlib.suppress(BrokenPipeError), host.stdin:  # It refused a flag.
                    host.stdin.write(b"\0".join(map(os.fsencode, designs)))
                # Parsing waits until the timing is over.
                output = lines.read()
        except KeyboardInterrupt:
            host.kill()
            raise
    return _exit_status(host.returncode), [json.loads(line) for line in output.splitlines()]
