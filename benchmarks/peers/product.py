# SPDX-License-Identifier: BSD-3-Clause
"""Runs clsweep's commands, from the environment that runs the benchmark."""

import contextlib
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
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


def design_of(record: Record, results: Path) -> Path:
    """Its folder, among a suite's results."""
    return next(results.glob(f"parts/*/designs/{record['design']}"))


@contextlib.contextmanager
def cold_folder() -> Iterator[Path]:
    """With empty caches, so that a sweep measures the ceilings as they are at that moment."""
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(CLSWEEP_CACHE_DIR=folder, POCL_CACHE_DIR=f"{folder}/pocl")
        yield Path(folder)


def in_turns(rounds: int, calls: int, *contenders: Callable[[], object]) -> list[float]:
    """The median of each, in ms."""
    times: list[list[float]] = [[] for _ in contenders]
    for _ in range(rounds):
        for samples, contender in zip(times, contenders, strict=True):
            for _ in range(calls):
                started = time.perf_counter()
                contender()
                samples.append(1000 * (time.perf_counter() - started))
    return list(map(statistics.median, times))


def print_row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def print_header(*titles: str) -> None:
    print_row(*titles)
    print("|---|" + "--:|" * (len(titles) - 1), flush=True)
