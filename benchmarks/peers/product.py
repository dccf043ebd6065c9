# SPDX-License-Identifier: BSD-3-Clause
"""Runs clsweep's commands, from the environment that runs the benchmark."""

import json
import os
import subprocess
import sys
from pathlib import Path
from typing import Any

from clsweep.support import host

Record = dict[str, Any]


def run(program: str, *arguments: str | Path, **environment: str | Path) -> str:
    """The standard output. Any failure, also of a single design, ends the benchmark."""
    done = subprocess.run(
        [host.program(program), *arguments],
        env=os.environ | {name: str(value) for name, value in environment.items()},
        capture_output=True,
        text=True,
        check=False,
    )
    if done.returncode != 0:
        sys.exit(f"{done.stderr}{program} exited with status {done.returncode}")
    return done.stdout


def records(program: str, *arguments: str | Path, **environment: str | Path) -> list[Record]:
    output = run(program, *arguments, "--format", "json", **environment)
    return [json.loads(line) for line in output.splitlines()]


def print_row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def print_header(*titles: str) -> None:
    print_row(*titles)
    print("|---|" + "--:|" * (len(titles) - 1), flush=True)
