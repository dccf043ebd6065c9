# SPDX-License-Identifier: BSD-3-Clause
"""A real sshd that stands for a board, with keys and a cache of its own."""

import contextlib
import os
import shlex
import shutil
import signal
import socket
import subprocess
from pathlib import Path

import pytest

from sweeping import call, wait_for

SERVER = """
ListenAddress 127.0.0.1:{port}
HostKey {folder}/host
AuthorizedKeysFile {folder}/user.pub
PasswordAuthentication no
PidFile none
StrictModes no
SetEnv "CLSWEEP_CACHE_DIR={cache}" CLSWEEP_LOCK_DIR={folder} POCL_CACHE_DIR={pocl}
"""
# A cluster's test has a network of its own, so there the server is started through a pipe.
CLIENT = """
Host piped
  ProxyCommand {sshd} -i -f {folder}/server
Host *
  HostName 127.0.0.1
  Port {port}
  HostKeyAlias board
  IdentityFile {folder}/user
  UserKnownHostsFile {folder}/known
  BatchMode yes
"""


class Board:
    def __init__(self, folder):
        self.sshd = shutil.which("sshd", path="/usr/sbin")
        if not self.sshd:
            pytest.skip("there is no sshd; scripts/setup.sh --boards installs it")
        if os.geteuid() == 0:
            Path("/run/sshd").mkdir(exist_ok=True)
        self.folder, self.cache = folder, folder / "the board's cache"
        shutil.copytree(Path(os.environ["CLSWEEP_CACHE_DIR"], "ceilings"), self.cache / "ceilings")
        for key in ("host", "user"):
            call("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", folder / key)
        (folder / "known").write_text(f"board {(folder / 'host.pub').read_text()}")
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]
        for name, text in (("server", SERVER), ("client", CLIENT)):
            (folder / name).write_text(text.format(**vars(self), pocl=os.environ["POCL_CACHE_DIR"]))

    def via(self, name="board", **environment):
        settings = ["env", *(f"{key}={value}" for key, value in environment.items())]
        return "--via=" + shlex.join(["ssh", "-F", str(self.folder / "client"), name, *settings])

    def __enter__(self):
        log = self.folder / "log"
        log.touch()
        self.server = subprocess.Popen([self.sshd, "-D", "-E", log, "-f", self.folder / "server"])
        wait_for(lambda: "listening" in log.read_text() or self.server.poll() is not None)
        assert self.server.poll() is None, log.read_text()
        return self

    def __exit__(self, *_):
        self.cut(everything=True)
        self.server.terminate()
        self.server.wait()

    def cut(self, everything=False):
        """Ends the sessions. With `everything`, their programs end too, as in a reboot."""
        for pid, name in list(descendants(self.server.pid)):
            with contextlib.suppress(ProcessLookupError):
                if everything or name.startswith("sshd"):
                    os.kill(pid, signal.SIGKILL)


def descendants(parent):
    for status in Path("/proc").glob("[0-9]*/stat"):
        with contextlib.suppress(OSError):
            name, _, rest = status.read_text().partition("(")[2].rpartition(")")
            if int(rest.split()[1]) == parent:
                yield int(status.parent.name), name
                yield from descendants(int(status.parent.name))
