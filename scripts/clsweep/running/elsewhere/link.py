# SPDX-License-Identifier: BSD-3-Clause
"""A conversation with `sh` on another machine, which the user's own command starts.

Everything goes through that shell's standard input. So no name is ever on a command line, where
ssh would pass it through a login shell and other programs would not.
"""

import contextlib
import os
import shlex
import subprocess
import tarfile
import uuid
from collections.abc import Callable, Iterator

from clsweep.running.elsewhere.parcels import Parcel, entries_of, pack
from clsweep.support.errors import LinkError

_GRACE_S = 5


class Link:
    def __init__(self, via: str, shell: subprocess.Popen[bytes]) -> None:
        assert shell.stdin is not None and shell.stdout is not None
        self._via, self._shell, self._input, self._output = via, shell, shell.stdin, shell.stdout
        self._mark = uuid.uuid4().hex

    def check(self) -> None:
        """Passes over whatever a login prints."""
        try:
            has_terminal = self.run("[ -t 1 ]", lambda _: None) == 0
        except LinkError:
            found = f"`{self._via} sh` ended with status {self._shell.wait()}"
            raise LinkError(f"--via: {found}, expected a shell that reads its input") from None
        if has_terminal:
            raise LinkError("--via: found a terminal, which would change the data; give ssh -T")
        self.ask("echo ab | head -c 1")

    def run(self, script: str, on_line: Callable[[bytes], object]) -> int:
        """Passes on each whole line that the script prints, and returns its exit status."""
        self._write(f"{{ {script}\n}} </dev/null; {self._end}\n")
        return self._read(on_line)

    def ask(self, script: str) -> list[str]:
        lines: list[bytes] = []
        status = self.run(f"{{ {script}\n}} 2>&1", lines.append)
        return self._checked(status, lines)

    def unpack(self, parcel: Parcel, folder: str) -> None:
        entries = entries_of(parcel)
        size = sum(
            len(e.tobuf(tarfile.GNU_FORMAT)) + _whole(e.size, tarfile.BLOCKSIZE) for e, _ in entries
        )
        size = _whole(size + 2 * tarfile.BLOCKSIZE, tarfile.RECORDSIZE)
        # A shell reads ahead, so the archive may follow only when the shell has all of its line.
        # No part of it may reach the shell, and nobody reads tar's errors until all is written.
        extract = f"said=$(tar -xmf - -C {shlex.quote(folder)} 2>&1); status=$?; cat >/dev/null"
        self._write(
            f"{self._end}; {{ head -c {size} || kill $$; }} | "
            f'({extract}; echo "$said"; exit $status); {self._end}\n'
        )
        lines: list[bytes] = []
        self._read(lines.append)
        with contextlib.suppress(BrokenPipeError):
            with tarfile.open(mode="w|", fileobj=self._input, format=tarfile.GNU_FORMAT) as tar:
                pack(entries, tar)
            self._input.flush()
        self._checked(self._read(lines.append), lines)

    @property
    def _end(self) -> str:
        return f"printf '\\n{self._mark} %s\\n' $?"

    def _write(self, text: str) -> None:
        with contextlib.suppress(BrokenPipeError):  # The next reading finds out why.
            self._input.write(os.fsencode(text))
            self._input.flush()

    def _read(self, on_line: Callable[[bytes], object]) -> int:
        while (line := self._output.readline()).endswith(b"\n"):
            if line.startswith(self._mark.encode()):
                return int(line.split()[1])
            if line.strip():
                on_line(line)
        raise LinkError(
            f"--via: `{self._via}` ended early, with status {self._shell.wait()}; "
            "the same command resumes"
        )

    def _checked(self, status: int, lines: list[bytes]) -> list[str]:
        texts = [os.fsdecode(line).rstrip("\n") for line in lines]
        if status != 0:
            raise LinkError(f"through `{self._via}`: {'; '.join(texts[:3]) or f'status {status}'}")
        return texts


@contextlib.contextmanager
def open_link(via: str) -> Iterator[Link]:
    try:
        if not (words := shlex.split(via)):
            raise ValueError("found no command, expected the likes of 'ssh board'")
        shell = subprocess.Popen([*words, "sh"], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    except ValueError as error:
        raise LinkError(f"--via: {error}") from error
    except OSError as error:
        raise LinkError(
            f"--via: cannot start {words[0]}: {error.strerror}; expected the likes of 'ssh board'"
        ) from error
    try:
        link = Link(via, shell)
        link.check()
        yield link
        with contextlib.suppress(subprocess.TimeoutExpired):
            shell.communicate(b"exit\n", _GRACE_S)
    finally:
        shell.terminate()
        with contextlib.suppress(BrokenPipeError), shell:
            pass


def _whole(size: int, unit: int) -> int:
    return size + -size % unit
