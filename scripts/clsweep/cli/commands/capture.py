# SPDX-License-Identifier: BSD-3-Clause
"""`clsweep capture`."""

import argparse
import shlex
import sys
import tempfile
from collections import Counter
from pathlib import Path

from clsweep.analysis import wording
from clsweep.analysis.tables import Table
from clsweep.cli import flags, terminal
from clsweep.cli.commands import AddCommand
from clsweep.drafting.capture.program import Entry, Order, run_program
from clsweep.support.errors import RefusalError, say, unknown
from clsweep.support.groups import grouped


def register(add: AddCommand) -> None:
    parser = add("capture", _capture, "make an operation from a kernel that a program launches")
    option = parser.add_argument
    option("--kernel", metavar="NAME", help="without it, list the kernels by their time")
    option("--out", type=Path, metavar="FOLDER", help="a new or empty folder")
    whole = flags.at_least(1)
    option("--launches", type=whole, default=8, metavar="N", help="keep N sizes (default: 8)")
    option("--limit", type=whole, default=1024, metavar="MIB", help="for all data (default: 1024)")
    option("--skip", type=flags.at_least(0), default=0, metavar="N", help="the first N launches")
    option("program", nargs="+", metavar="PROGRAM", help="after --, with its arguments")


def _capture(arguments: argparse.Namespace) -> int:
    kernel, out = arguments.kernel, arguments.out
    if bool(kernel) != bool(out):
        raise RefusalError("found one of --kernel and --out, expected both, or neither for a list")
    if out and out.exists() and (not out.is_dir() or any(out.iterdir())):
        raise RefusalError(f"{out}: found something there, expected a new or empty folder")
    order = Order(kernel or "", arguments.skip, arguments.launches, arguments.limit << 20)
    beside = out.resolve().parent if out else None  # A temporary folder may lie in the memory.
    if beside:
        beside.mkdir(parents=True, exist_ok=True)
    with (
        tempfile.TemporaryDirectory(prefix=".capture-", dir=beside) as work,
        tempfile.TemporaryDirectory() as links,
    ):
        status, log = run_program(arguments.program, order, Path(work), Path(links))
        if status != 0:
            how = f"signal {-status}" if status < 0 else f"status {status}"
            say(f"warning: {arguments.program[0]} ended with {how}")
        if not log and status != 0:
            raise RefusalError("found no launch of any kernel")
        if not log:
            raise RefusalError(
                f"found no launch of any kernel. If {arguments.program[0]} uses OpenCL here, it "
                "opens a driver itself, or a loader that takes no layers"
            )
        if not kernel:
            terminal.print_table(_shares_of_time(log), terminal.console(sys.stdout))
            return 0
        return _write_operation(kernel, log, Path(work), out)


def _shares_of_time(log: list[Entry]) -> Table:
    times = grouped((entry.kernel, entry.ns) for entry in log)
    totals = Counter({kernel: sum(filter(None, each)) for kernel, each in times.items()})
    rows = [
        {
            "kernel": kernel,
            "launches": f"{len(times[kernel]):,}",
            "ms": wording.number(ns / 1e6) if ns else "",
            "share": wording.percent(100 * ns / totals.total()) if ns else "",
        }
        for kernel, ns in totals.most_common()
    ]
    untimed = sum(entry.ns is None for entry in log)
    note = f"{untimed:,} launches have no time, since they failed or could not be awaited."
    return Table.of(["kernel"], rows, (), [note] if untimed else [])


def _write_operation(kernel: str, log: list[Entry], work: Path, out: Path) -> int:
    # No other command should wait for NumPy.
    from clsweep.drafting.capture.launches import Launch, of_one_operation
    from clsweep.drafting.capture.operation import CapturedOperation
    from clsweep.drafting.capture.replay import Replay
    from clsweep.drafting.files import name_of_operation

    if kernel not in (launched := [entry.kernel for entry in log if entry.kernel]):
        raise RefusalError(f"--kernel: {unknown('kernel', kernel, launched)}")
    folders = (work / name for name in dict.fromkeys(e.recorded for e in log if e.recorded))
    whole = [Launch.read(each) for each in folders if (each / "launch.json").exists()]
    launches, reasons = of_one_operation(whole)
    name = name_of_operation(out)
    while launches:
        operation = CapturedOperation(name, kernel, launches)
        replay = Replay(operation, work / f"replay-{len(launches)}")
        starts = replay.starts()
        if not (idle := replay.idle(starts)):
            break
        launches = [each for each in launches if each not in idle]
        reasons.append("it leaves its memory as it was, apart from any that it takes as const")
    reasons = list(dict.fromkeys([*(entry.refused for entry in log if entry.refused), *reasons]))
    if not launches:
        cause = "; ".join(reasons) or "no launch came after those of --skip, or none succeeded"
        raise RefusalError(f"cannot capture {kernel}: {cause}")
    say(*(f"note: a launch is left out, since {reason}" for reason in reasons))

    operation.write(out, starts)
    say(f"Wrote {out}, with {wording.count(len(launches), 'size')} of {kernel}.")
    if faults := replay.faults(starts):
        for each in faults:
            say(f"{each['input']}: {each['status']}: {each['message'].partition(' (see ')[0]}")
        say("error: the captured kernel does not repeat what the program got.")
        if any(each["status"] == "wrong" and "max_error" in each for each in faults):
            say(f"If its sums have no fixed order, give `near` a tolerance in {out / 'case.py'}.")
        return 1
    say("Try:", f"  clsweep sweep {shlex.quote(str(out))} --out {name}-results")
    return 0
