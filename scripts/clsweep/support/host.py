# SPDX-License-Identifier: BSD-3-Clause
"""Starts clsweep-host for all that touches a device, or that takes long."""

import contextlib
import os
import shutil
import signal
import subprocess
import sys
import sysconfig
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import msgspec

from clsweep.support.columns import Row
from clsweep.support.errors import RefusalError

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
    target: str = "gpu"  # The target whose designs suit the device.
    emulated: bool = False
    has_compiler: bool = True  # An FPGA board takes only binaries.
    vector_bytes: int = 64  # The size of the widest vector that its compiler uses.
    gpu_kind: str = "nvidia"  # One of GPU_KINDS.
    extensions: tuple[str, ...] = ()
    reported_name: str = ""  # The driver reports this name.


@dataclass(frozen=True)
class Run:
    """What one call of the host did."""

    status: int = 0
    records: list[Row] = field(default_factory=list)  # The records include those that were reused.
    refused: tuple[str, ...] = ()  # The host refused these inputs.
    reasons: tuple[str, ...] = ()  # It refused them for these reasons.

    @staticmethod
    def of(status: int, lines: Sequence[Row]) -> "Run":
        refusals = [each for each in lines if "refused" in each]
        inputs, reasons = (tuple(each[key] for each in refusals) for key in ("refused", "reason"))
        return Run(status, [each for each in lines if "refused" not in each], inputs, reasons)

    def at_least(self, status: int) -> "Run":
        return replace(self, status=max(self.status, status))


# The folders are asked for here, since the first use of sysconfig is not safe in several threads.
_INSTALLED_IN = (sysconfig.get_path("scripts"), sysconfig.get_path("scripts", "posix_user"))


def program(name: str = "clsweep-host") -> str:
    """The program that was installed with this package comes before any other on the path."""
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


def _joined(paths: Sequence[Path]) -> bytes:
    return b"\0".join(map(os.fsencode, paths))


def _answer(*arguments: str, worst_status: int = 0) -> subprocess.CompletedProcess[bytes]:
    """Runs a command in silence, and raises the host's error as a refusal."""
    done = subprocess.run(_command(*arguments), capture_output=True, check=False)
    if _exit_status(done.returncode) > worst_status:
        raise RefusalError(done.stderr.decode(errors="replace").strip().removeprefix("error: "))
    return done


def _rows_in(output: bytes) -> list[Row]:
    return msgspec.json.Decoder(Row).decode_lines(output)


def choosing(choice: str | int | None, target: str | None) -> list[str]:
    """These flags list the named device, or else the first that suits the target, or the first."""
    return ["--target", target or "gpu", *([] if choice is None else ["--device", str(choice)])]


def choose_device(choice: str | int | None, target: str | None) -> Device:
    return list_devices(*choosing(choice, target))[0]


def list_devices(*flags: str) -> list[Device]:
    """Refuses if there is no device."""
    found = _rows_in(_answer("devices", "--format=json", *flags).stdout)
    return msgspec.convert(found, list[Device])


def call(*arguments: str, given: bytes | None = None) -> int:
    return _exit_status(subprocess.run(_command(*arguments), input=given, check=False).returncode)


def query(*arguments: str, given: bytes | None = None) -> tuple[int, list[Row]]:
    """Returns the status and the lines of JSON of a command."""
    done = subprocess.run(_command(*arguments), input=given, stdout=subprocess.PIPE, check=False)
    return _exit_status(done.returncode), _rows_in(done.stdout)


def structures(operation: str, precision: str, problem: Sequence[str]) -> list[Row]:
    """Gives each case's `input`, `folder`, `dimensions` and index `tables`, or a `refusal`."""
    status, found = query("structure", operation, "--precision", precision, *problem)
    if status != 0:
        raise RefusalError("the problem could not be prepared")
    return found


def sound_structures(operation: str, precision: str, problem: Sequence[str]) -> list[Row]:
    """Leaves a refused input for the run to report, unless every input is refused."""
    found = structures(operation, precision, problem)
    if not (sound := [structure for structure in found if "refusal" not in structure]):
        raise RefusalError(found[0]["refusal"])
    return sound


def features(operation: str, precision: str, problem: Sequence[str]) -> list[Row]:
    """Gives each case's `input` and `dimensions`, and the `features` of its matrix."""
    return _rows_in(_answer("features", operation, "--precision", precision, *problem).stdout)


def convert(file: Path, out: Path, *flags: str) -> None:
    notes = _answer("convert", str(file.absolute()), f"--out={out}", *flags).stderr
    print(notes.decode(errors="replace"), end="", file=sys.stderr)


def merge(sources: Sequence[Path], out: Path) -> int:
    """Brings out/results.csv up to date, even if there are no sources."""
    return call("merge", f"--out={out.absolute()}", *(str(each.absolute()) for each in sources))


def retime(pairs: Sequence[Path], flags: Sequence[str]) -> list[Row]:
    """Gives an outcome for each two consecutive designs."""
    status, outcomes = query("retime", "--designs-from-stdin", *flags, given=_joined(pairs))
    if status != 0:
        raise RefusalError("the host refused, for the reason above")
    return outcomes


def build(designs: Sequence[Path], flags: Sequence[str]) -> int:
    return call("compile", "--designs-from-stdin", *flags, given=_joined(designs))


def answer(case: Path) -> None:
    """Has a device of this machine run the case's reference design."""
    notes = _answer("answer", str(case.absolute())).stderr
    print(notes.decode(errors="replace"), end="", file=sys.stderr)


def run_quietly(designs: Sequence[Path], flags: Sequence[str]) -> list[Row]:
    """Verifies the designs, and returns their records without storing them."""
    words = [str(design.absolute()) for design in designs]
    return _rows_in(
        _answer("run", *words, "--samples=1", "--format=json", *flags, worst_status=1).stdout
    )


def run(designs: Sequence[Path], flags: Sequence[str]) -> Run:
    """Runs designs, and lets the host print its output and progress."""
    read_end, write_end = os.pipe()
    command = _command("run", "--designs-from-stdin", f"--json-fd={write_end}", *flags)
    with subprocess.Popen(command, stdin=subprocess.PIPE, pass_fds=[write_end]) as host:
        os.close(write_end)
        assert host.stdin is not None
        try:
            with os.fdopen(read_end, "rb") as lines:
                # The host has exited if it refused a flag.
                with contextlib.suppress(BrokenPipeError), host.stdin:
                    host.stdin.write(_joined(designs))
                # Parsing waits until the timing is over.
                output = lines.read()
        except KeyboardInterrupt:
            host.kill()
            raise
    return Run.of(_exit_status(host.returncode), _rows_in(output))
