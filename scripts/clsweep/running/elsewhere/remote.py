# SPDX-License-Identifier: BSD-3-Clause
"""Runs the host on another machine, after sending what that machine lacks.

In that machine's cache, `via/store/HASH` is a parcel, and `via/sweeps/NAME` is a sweep's folder
whose designs and cases are links to parcels.
"""

import dataclasses
import json
import shlex
import time
import uuid
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

import msgspec

from clsweep.analysis.results import results_of
from clsweep.running.elsewhere.link import Link, open_link
from clsweep.running.elsewhere.mirror import PARTS, Mirror
from clsweep.running.elsewhere.parcels import (
    Input,
    Parcel,
    all_inputs_for,
    design_parcel,
    hash_of,
    inputs_for,
    within,
)
from clsweep.running.elsewhere.programs import programs_parcel
from clsweep.running.folder import has_records
from clsweep.spec.options import Measure, Problem, StrPath
from clsweep.support import bindings, host
from clsweep.support.columns import Row
from clsweep.support.csv_table import print_rows
from clsweep.support.errors import RefusalError, say
from clsweep.support.files import locked

_ENTER = """top=${CLSWEEP_CACHE_DIR:-${XDG_CACHE_HOME:-$HOME/.cache}/clsweep}/via
mkdir -p "$top/store" && cd "$top" && top=$PWD"""
# Another visit may have brought the same parcel meanwhile.
_STORE = """sync && (for parcel in incoming/store/*; do
  mv $parcel ../../store/ || [ -d ../../store/${parcel##*/} ] || exit
done)"""


class Remote:
    def __init__(self, via: str, host_choice: StrPath | None) -> None:
        self._via, self._host_choice = via, host_choice

    def devices(self, *flags: str) -> list[host.Device]:
        found = self._call(["devices", "--format=json", *flags], is_quiet=True)[1]
        return msgspec.convert(found, list[host.Device])

    def build(self, designs: Sequence[Path], flags: Sequence[str]) -> int:
        return self._call(["compile", *flags], bindings.designs_in(*designs))[0]

    def verify(self, designs: Sequence[Path], problem: Problem, flags: Sequence[str]) -> list[Row]:
        words = ["run", "--samples=1", "--format=json", *flags]
        return self._call(words, designs, problem, is_quiet=True)[1]

    def retime(self, pairs: Sequence[Path], problem: Problem, flags: Sequence[str]) -> list[Row]:
        status, outcomes = self._call(["retime", *flags], pairs, problem)
        if status != 0:
            raise RefusalError("the host refused, for the reason above")
        return outcomes

    def cache(self, clear: bool) -> int:
        with open_link(self._via) as link:
            clearing = " && rm -rf store/* sweeps" if clear else ""
            size = link.ask(f"{_ENTER}{clearing} && du -sk .")[-1].split()[0]
        print(f"{int(size) >> 10} MiB of hosts, designs, cases and records")
        return 0

    def run(
        self, designs: Sequence[Path], problem: Problem, measure: Measure, out: Path
    ) -> host.Run:
        if measure.save:
            raise RefusalError("found --save beside --via; only records come back")
        designs = bindings.designs_in(*designs)
        inputs, refusals = inputs_for(designs, problem)
        say(*(f"error: {reason}" for reason in refusals.values()))
        lines = [{"refused": name, "reason": reason} for name, reason in refusals.items()]
        status = self._sweep(designs, inputs.values(), measure, out, lines.append) if inputs else 2
        ran = host.Run.of(2 if refusals else status, lines)
        if ran.records and measure.format != "none":
            results = results_of(out, ran)
            print_rows(results.columns, results.records, measure.format)
        return ran

    def _sweep(
        self,
        designs: Sequence[Path],
        inputs: Iterable[Input],
        measure: Measure,
        out: Path,
        on_row: Callable[[Row], object],
    ) -> int:
        def receive(row: Row) -> None:
            if row.keys() == {"file", "text"}:
                mirror.store(row["file"], row["text"])
            else:
                on_row(row)

        words = ["run", *(f"designs/{each.name}" for each in designs)]
        words += dataclasses.replace(measure, format="none").flags_elsewhere()
        words += ["--json-fd=1", "--mirror=known", "--out=."]
        with open_link(self._via) as link:
            mirror = Mirror(out, link.ask("uname -nm")[0])
            try:
                with locked(mirror.folder):
                    name, contestants = mirror.join(designs)
                    visit = _Visit(link, self._host_choice, name)
                    visit.restore(mirror.files())
                    visit.link("designs", map(design_parcel, contestants))
                    status = visit.start([*words, *visit.cases(inputs)], receive)
            finally:
                merged = host.merge([mirror.folder], out) if has_records(mirror.folder) else 0
        return max(status, merged)

    def _call(
        self,
        words: Sequence[str],
        designs: Sequence[Path] = (),
        problem: Problem | None = None,
        is_quiet: bool = False,
    ) -> tuple[int, list[Row]]:
        """Runs a command that keeps no records. A quiet command raises the host's error."""
        inputs = all_inputs_for(designs, problem).values() if problem else ()
        rows: list[Row] = []
        with open_link(self._via) as link:
            visit = _Visit(link, self._host_choice, uuid.uuid4().hex)
            places = [f"{visit.place_of(design_parcel(each))}/{each.name}" for each in designs]
            status = visit.start([*words, *places, *visit.cases(inputs)], rows.append, is_quiet)
            visit.leave_nothing()
        if is_quiet and status > 1:
            cause = "; ".join(visit.said).removeprefix("error: ")
            raise RefusalError(f"through `{self._via}`: {cause}")
        return status, rows


class _Visit:
    """Gathers what one call of the host needs in a folder there, and sends it all at once."""

    def __init__(self, link: Link, host_choice: StrPath | None, name: str) -> None:
        self._link, self._folder = link, f"sweeps/{name}"
        self._incoming = f"{self._folder}/incoming"
        prepare = f"rm -rf {self._incoming} && mkdir -p {self._incoming}/store {self._incoming}/own"
        architecture, *stored = link.ask(f"{_ENTER} && {prepare} && uname -m && ls store")
        self._stored = set(stored)
        self._missing: dict[str, Path | bytes] = {}
        self._steps = ["rm -rf designs cases"]
        self._programs = self.place_of(programs_parcel(host_choice or architecture))
        self.said: list[str] = []

    def place_of(self, parcel: Parcel) -> str:
        """Returns the path from the sweep's folder to the parcel."""
        if (name := hash_of(parcel)) not in self._stored:
            self._missing |= within(f"store/{name}", parcel)
        return f"../../store/{name}"

    def link(self, folder: str, parcels: Iterable[Parcel]) -> None:
        """Each parcel is one folder, which gets a link of its own name."""
        up = "../" * len(Path(folder).parts)
        targets = [
            f"{up}{self.place_of(each)}/{Path(next(iter(each))).parts[0]}" for each in parcels
        ]
        self._steps.append(f"mkdir -p {folder} && ln -s {shlex.join(targets)} {folder}/")

    def cases(self, inputs: Iterable[Input]) -> list[str]:
        flags = []
        for each in inputs:
            origin = json.dumps({"schema": 1} | each.origin).encode()
            folder = f"cases/{hash_of({'input.json': origin})}"
            self.link(folder, each.cases)
            self._missing[f"own/{folder}/input.json"] = origin
            flags.append(f"--case={folder}")
        return flags

    def restore(self, files: dict[str, Path]) -> None:
        """Sends back the records that the machine has lost, as by a reboot."""
        sizes = f"find {' '.join(PARTS)} -type f -exec wc -c {{}} +"
        kept = {
            tuple(line.split()) for line in self._link.ask(f"(cd {self._folder} && {sizes}; :)")
        }
        lost = {n: file for n, file in files.items() if (str(file.stat().st_size), n) not in kept}
        self._missing |= within("own", lost)
        self._missing["own/known"] = "\n".join(files).encode()

    def start(
        self, words: Sequence[str], on_row: Callable[[Row], object], is_quiet: bool = False
    ) -> int:
        self._send()

        def on_line(line: bytes) -> None:
            try:
                row = msgspec.json.decode(line, type=Row)
            except (msgspec.DecodeError, UnicodeError):  # A driver or a kernel may print too.
                (self.said.append if is_quiet else say)(line.decode(errors="replace").rstrip())
            else:
                on_row(row)

        program, now_us = f"{self._programs}/bin/clsweep-host", time.time_ns() // 1000
        command = shlex.join([program, "--end-with-reader", f"--now={now_us}", *words])
        status = self._link.run(f"{command}{' 2>&1' if is_quiet else ''}", on_line)
        if status > 2:
            ending = f"the host there ended with status {status}"
            raise RefusalError("; ".join([ending, *self.said]))
        return status

    def leave_nothing(self) -> None:
        self._link.ask(f'cd "$top" && rm -rf {self._folder}')

    def _send(self) -> None:
        """A parcel gets its name only when it is whole and on the disk."""
        if parcels := [each for name, each in self._missing.items() if name.startswith("store/")]:
            size = sum(len(e) if isinstance(e, bytes) else e.stat().st_size for e in parcels)
            say(f"Sending {-(-size // 1024):,} KiB")
        if self._missing:
            self._link.unpack(self._missing, self._incoming)
        moving = [_STORE] if parcels else []
        ending = ["cp -R incoming/own/. .", "rm -rf incoming"]
        self._link.ask(" &&\n".join([f"cd {self._folder}", *moving, *self._steps, *ending]))
