# SPDX-License-Identifier: BSD-3-Clause
"""Calls clsweep-host, which does all that touches a device or a number."""

import contextlib
import json
import math
import os
import shutil
import signal
import subprocess
import sys
import sysconfig
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any

import msgspec

from clsweep.support.errors import RefusalError

Record = dict[str, Any]
# The GPUs that get different designs. The host decides which kind a device is.
GPU_KINDS = ("nvidia", "amd", "intel", "other", "warpless")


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
    target: str = "gpu"  # The one whose designs suit it.
    emulated: bool = False
    has_compiler: bool = True  # An FPGA board takes only binaries.
    vector_bytes: int = 64  # Of the widest vector that its compiler uses.
    gpu_kind: str = "nvidia"  # One of GPU_KINDS.
    reported_name: str = ""  # As its driver has it, and as earlier releases recorded it.


@dataclass(frozen=True)
class Input:
    """One file, if there is any, at one combination of sizes."""

    name: str
    file: Path | None
    sizes: dict[str, int]


@dataclass(frozen=True)
class Run:
    """What one call of the host did."""

    status: int = 0
    records: list[Record] = field(default_factory=list)  # New and reused ones alike.
    refused: tuple[str, ...] = ()  # Inputs.

    def at_least(self, status: int) -> "Run":
        return Run(max(self.status, status), self.records, self.refused)


# They are asked for here, since the first use of sysconfig is not safe in several threads.
_INSTALLED_IN = (sysconfig.get_path("scripts"), sysconfig.get_path("scripts", "posix_user"))


def program(name: str = "clsweep-host") -> str:
    """The one that was installed with this package comes before any other on the path."""
    found = shutil.which(name, path=os.pathsep.join([*_INSTALLED_IN, *os.get_exec_path()]))
    if found is None:
        raise RefusalError(f"found no {name}; scripts/setup.sh builds it")
    return found


def _command(*arguments: str) -> list[str]:
    return [program(), "--end-with-parent", *arguments]


def _exit_status(returncode: int) -> int:
    if returncode == -signal.SIGPIPE:
        raise RefusalError("the reader of the results has gone; the same command resumes")
    if returncode < 0:
        raise RefusalError(f"clsweep-host died of signal {-returncode}; the same command resumes")
    return returncode


def _answer(*arguments: str, given: bytes = b"") -> subprocess.CompletedProcess[bytes]:
    """For a short command, whose error becomes ours."""
    done = subprocess.run(_command(*arguments), input=given, capture_output=True, check=False)
    if _exit_status(done.returncode) != 0:
        raise RefusalError(done.stderr.decode(errors="replace").strip().removeprefix("error: "))
    return done


def _joined(paths: Sequence[Path]) -> bytes:
    return b"\0".join(map(os.fsencode, paths))


def designs_in(*folders: Path, shard: str | None = None) -> list[Path]:
    """Each folder is a design, or holds designs."""
    flags = [] if shard is None else [f"--shard={shard}"]
    found = _answer("designs", "--designs-from-stdin", *flags, given=_joined(folders))
    print(found.stderr.decode(errors="replace"), end="", file=sys.stderr)
    return [Path(os.fsdecode(name)) for name in found.stdout.split(b"\0")[:-1]]


def describe(designs: Sequence[Path]) -> list[Record]:
    """For each design its `hash` and what a vendor's compiler needs, or else a `refusal`."""
    return list(map(json.loads, _answer("describe", given=_joined(designs)).stdout.splitlines()))


def axes_and_operands(flags: Sequence[str]) -> tuple[dict[str, list[int]], dict[str, str]]:
    """What --size and --operand say, as `Problem` takes it."""
    problem = json.loads(_answer("problem", *flags).stdout)
    return (
        {"=".join(axis["names"]): axis["values"] for axis in problem["axes"]},
        {name: _path_from(file) for name, file in problem["operands"].items()},
    )


def inputs_of(flags: Sequence[str]) -> list[Input]:
    answer = _answer("problem", *flags)
    print(answer.stderr.decode(errors="replace"), end="", file=sys.stderr)
    return [
        Input(each["name"], Path(_path_from(each["file"])) if each["file"] else None, each["sizes"])
        for each in json.loads(answer.stdout)["inputs"]
    ]


def _path_from(in_hex: str) -> str:
    return os.fsdecode(bytes.fromhex(in_hex))


def format_csv(columns: Sequence[str], rows: Iterable[Record]) -> str:
    cells = [{name: _finite(row.get(name)) for name in columns} for row in rows]
    table = json.dumps({"columns": columns, "rows": cells}, ensure_ascii=False)
    return _answer("csv", given=table.encode(errors="replace")).stdout.decode()


def _finite(value: object) -> object:
    """JSON has no infinity."""
    return str(value) if isinstance(value, float) and not math.isfinite(value) else value


def choose_device(choice: str | int | None, target: str | None) -> Device:
    """The named device, or else the first that suits the target, or else the first of all."""
    named = [] if choice is None else ["--device", str(choice)]
    return list_devices("--target", target or "gpu", *named)[0]


def list_devices(*flags: str) -> list[Device]:
    """Refuses if there is none."""
    lines = _answer("devices", "--format=json", *flags).stdout.splitlines()
    return [
        Device(**{each.name: device[each.name] for each in fields(Device)})
        for device in map(json.loads, lines)
    ]


def call(*arguments: str) -> int:
    return _exit_status(subprocess.run(_command(*arguments), check=False).returncode)


def query(*arguments: str) -> tuple[int, list[Record]]:
    """Returns the status and the lines of JSON of a command."""
    done = subprocess.run(_command(*arguments), stdout=subprocess.PIPE, check=False)
    return _exit_status(done.returncode), msgspec.json.Decoder().decode_lines(done.stdout)


def structures(operation: str, precision: str, problem: Sequence[str]) -> list[Record]:
    """For each case its `input`, `folder`, `dimensions` and index `tables`, or else a `refusal`."""
    status, found = query("structure", operation, "--precision", precision, *problem)
    if status != 0:
        raise RefusalError("the problem could not be prepared")
    return found


def sound_structures(operation: str, precision: str, problem: Sequence[str]) -> list[Record]:
    """An input that is refused is left for the run to report, unless all are."""
    found = structures(operation, precision, problem)
    if not (sound := [structure for structure in found if "refusal" not in structure]):
        raise RefusalError(found[0]["refusal"])
    return sound


def features(operation: str, precision: str, problem: Sequence[str]) -> list[Record]:
    """For each case its `input`, its `dimensions`, and the `features` of its matrix."""
    answer = _answer("features", operation, "--precision", precision, *problem)
    return list(map(json.loads, answer.stdout.splitlines()))


def cached_case(key: str) -> tuple[Path, str] | None:
    """The folder of a case that was kept, and its note."""
    answer = _answer("cached", key)
    print(answer.stderr.decode(errors="replace"), end="", file=sys.stderr)
    if not answer.stdout:
        return None
    found = json.loads(answer.stdout)
    return Path(_path_from(found["folder"])), found["note"]


def keep_case(key: str, folder: Path, note: str) -> None:
    _answer("keep", key, str(folder.absolute()), given=json.dumps(note).encode())


def about_outputs(
    action: str, kind: str, files: Sequence[Path]
) -> subprocess.CompletedProcess[bytes]:
    return _answer("outputs", action, kind, given=_joined(files))


def convert_to_npy(operand: Path, npy: Path) -> None:
    _answer("npy", str(operand.absolute()), str(npy))


def merge(sources: Sequence[Path], out: Path) -> int:
    """Also without sources, it brings out/results.csv up to date."""
    return call("merge", f"--out={out.absolute()}", *(str(each.absolute()) for each in sources))


def rows(folder: Path) -> tuple[list[str], list[Record]]:
    """The columns of results.csv, and its rows with all that their records hold."""
    status, lines = query("rows", str(folder.absolute()))
    if status != 0:
        raise RefusalError(f"{folder}: its results could not be read")
    return lines[0]["columns"], lines[1:]


def retime(pairs: Sequence[Path], flags: Sequence[str]) -> list[Record]:
    """An outcome for each two designs."""
    command = _command("retime", "--designs-from-stdin", *flags)
    done = subprocess.run(command, input=_joined(pairs), stdout=subprocess.PIPE, check=False)
    if _exit_status(done.returncode) != 0:
        raise RefusalError("the host refused, for the reason above")
    return list(map(json.loads, done.stdout.splitlines()))


def build(designs: Sequence[Path], flags: Sequence[str]) -> int:
    command = _command("compile", "--designs-from-stdin", *flags)
    return _exit_status(subprocess.run(command, input=_joined(designs), check=False).returncode)


def run_quietly(design: Path, flags: Sequence[str]) -> Record:
    """Its record on one case, for which it is timed once."""
    command = _command("run", str(design), "--samples=1", "--format=json", *flags)
    done = subprocess.run(command, capture_output=True, check=False)
    if _exit_status(done.returncode) > 1:
        raise RefusalError(done.stderr.decode(errors="replace").strip().removeprefix("error: "))
    record: Record = json.loads(done.stdout)
    return record


def run(designs: Sequence[Path], flags: Sequence[str]) -> Run:
    """Runs designs, with the host's output and progress as ours."""
    read_end, write_end = os.pipe()
    command = _command("run", "--designs-from-stdin", f"--json-fd={write_end}", *flags)
    with subprocess.Popen(command, stdin=subprocess.PIPE, pass_fds=[write_end]) as host:
        os.close(write_end)
        assert host.stdin is not None
        try:
            with os.fdopen(read_end, "rb") as lines:
                with contextlib.suppress(BrokenPipeError), host.stdin:  # It refused a flag.
                    host.stdin.write(_joined(designs))
                # Parsing waits until the timing is over.
                output = lines.read()
        except KeyboardInterrupt:
            host.kill()
            raise
    status = _exit_status(host.returncode)
    found = [json.loads(line) for line in output.splitlines()]
    refused = tuple(each["refused"] for each in found if "refused" in each)
    return Run(status, [each for each in found if "refused" not in each], refused)
