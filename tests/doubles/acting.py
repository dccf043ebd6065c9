# SPDX-License-Identifier: BSD-3-Clause
"""What the stand-ins for aoc and v++ share. Their figures are made up.

A fault is asked for by `double-fault: NAME` in the kernel, or by CLSWEEP_DOUBLE_FAULT:

    syntax, no_report, cut_report       in any stage
    no_binary, crash, hang, gate        where a binary is made
    hang_estimate                       in the estimate
    fit, route, timing, timing_warning  in the hardware stage
    quiet_route                         likewise, with the cause only in the inner tool's log
    replay                              likewise: fails with the text of CLSWEEP_DOUBLE_LOG
    stray_byte, no_simd                 in aoc's estimate

`double-interval: N` gives the kernel a loop with that initiation interval. CLSWEEP_DOUBLE_RELEASE
is the compiler's release, and with `silent: ` before it, one that the compiler does not tell.

`gate` waits for the file CLSWEEP_DOUBLE_GATE. Each call is added to the file CLSWEEP_DOUBLE_CALLS,
as a line of JSON. CLSWEEP_DOUBLE_BINARY_COMMAND makes a real binary from a source and an output.
"""

import json
import os
import re
import shlex
import signal
import subprocess
import sys
import time
from pathlib import Path


def note_call():
    if file := os.environ.get("CLSWEEP_DOUBLE_CALLS"):
        with Path(file).open("a") as calls:
            calls.write(json.dumps([Path(sys.argv[0]).name, *sys.argv[1:]]) + "\n")


def release(default):
    return os.environ.get("CLSWEEP_DOUBLE_RELEASE", default).removeprefix("silent: ")


def answer_version(flag, text):
    if flag in sys.argv:
        if os.environ.get("CLSWEEP_DOUBLE_RELEASE", "").startswith("silent: "):
            sys.exit("unknown option")
        print(text)
        sys.exit()


def intervals(source):
    return re.findall(r"double-interval: (\d+)", source)


def replay(fault):
    if fault == "replay":
        sys.exit(Path(os.environ["CLSWEEP_DOUBLE_LOG"]).read_text())


def after(flag, default=None):
    return sys.argv[sys.argv.index(flag) + 1] if flag in sys.argv else default


def knob(source, name):
    found = re.search(rf"^#define {name} +(\d+)", source, re.MULTILINE)
    return int(found[1]) if found else 1


def lanes(source):
    return knob(source, "UNROLL_F") * knob(source, "VECT_WIDTH")


def fault_in(source):
    found = re.search(r"double-fault: (\w+)", source)
    return found[1] if found else os.environ.get("CLSWEEP_DOUBLE_FAULT")


def write_report(path, text, fault):
    if fault != "no_report":
        path.parent.mkdir(parents=True, exist_ok=True)
        kept = text[: len(text) // 3] if fault == "cut_report" else text
        path.write_text(kept, errors="surrogateescape")


def hang():
    """Like a real compiler it has a child, and this one ignores a polite request to end."""
    if os.fork() == 0:
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        Path("pids.partial").write_text(f"{os.getppid()} {os.getpid()}")
        Path("pids.partial").rename("pids")
    time.sleep(300)
    os._exit(1)


def write_binary(source_file, output, fault):
    if fault == "no_binary":
        return
    if fault in ("crash", "hang"):
        output.write_text("half a bin")
    if fault == "crash":
        os.kill(os.getpid(), signal.SIGKILL)
    if fault == "hang":
        hang()
    while fault == "gate" and not Path(os.environ["CLSWEEP_DOUBLE_GATE"]).exists():
        time.sleep(0.01)
    if command := os.environ.get("CLSWEEP_DOUBLE_BINARY_COMMAND"):
        paths = [source_file.absolute(), output.absolute()]
        if status := subprocess.call([*shlex.split(command), *paths]):
            sys.exit(status)
    else:
        output.write_text(f"a binary of {sys.argv[1:]}\n{source_file.read_text()}")
