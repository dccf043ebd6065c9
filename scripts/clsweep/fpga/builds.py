# SPDX-License-Identifier: BSD-3-Clause
"""Which designs the compiler must really build, and which take a twin's build."""

import contextlib
import dataclasses
from collections.abc import Iterator, Sequence
from pathlib import Path

from clsweep.fpga.design import Design, load_design
from clsweep.fpga.job import Job, Request
from clsweep.support.errors import RefusalError


class Builds:
    def __init__(self, unfinished: Sequence[Job], request: Request) -> None:
        self._unfinished, self._request = unfinished, request
        self.builders: list[Job] = []
        self.twins: dict[Path, Path] = {}  # Maps a design to the one whose build it takes.
        owners = {job.circuit: job.design.folder for job in self._finished_neighbours()}
        for job in (each for each in unfinished if each.stages_left()):
            owner = owners.setdefault(job.circuit, job.design.folder)
            if owner == job.design.folder:
                self.builders.append(job)
            else:
                self.twins[job.design.folder] = owner

    def turns(self) -> list[list[Design]]:
        """The twins wait until the builds are done."""
        designs = [job.design for job in self._unfinished]
        return [
            [d for d in designs if (d.folder in self.twins) == waits] for waits in (False, True)
        ]

    def job_of(self, owner: Path) -> Job:
        """Whatever was to be redone is new by now, so the owner's outcome stands as it is."""
        return Job(load_design(owner), dataclasses.replace(self._request, redo="nothing"))

    def summary(self, on_record: int) -> str:
        counts = {"designs that share one": len(self.twins), "on record": on_record}
        rest = "".join(f", {fact}: {count:,}" for fact, count in counts.items() if count)
        return f"builds to start: {len(self.builders):,}{rest}"

    def _finished_neighbours(self) -> Iterator[Job]:
        """An earlier command may have built the same circuit under another name."""
        wanted = {job.circuit for job in self._unfinished}
        places = {(job.design.folder.parent, job.design.target) for job in self._unfinished}
        for parent, target in sorted(places):
            for manifest in sorted(parent.glob(f"*/build/{target}/{self._request.stage}.json")):
                with contextlib.suppress(RefusalError):
                    job = Job(load_design(manifest.parents[2]), self._request)
                    if job.circuit in wanted and job.finished():
                        yield job
