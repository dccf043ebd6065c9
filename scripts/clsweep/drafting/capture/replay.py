# SPDX-License-Identifier: BSD-3-Clause
"""Runs the program's own design on its launches, to learn what the kernel reads and writes."""

import contextlib
import io
import shutil
from pathlib import Path

import numpy as np

from clsweep.cases.case_script import Array
from clsweep.drafting.capture.launches import Launch
from clsweep.drafting.capture.operation import CapturedOperation
from clsweep.running.plan import Plan
from clsweep.spec.options import Problem, Space
from clsweep.support import host
from clsweep.support.columns import Row

Starts = dict[int, list[Array]]

_LIMIT_ON_POISON_S = 20  # A kernel that reads poison may never end.


class Replay:
    def __init__(self, operation: CapturedOperation, work: Path) -> None:
        self._operation, self._work = operation, work
        self._launches = operation.launches
        name = self._launches[0].device.strip()
        named = (device for device in host.list_devices() if device.reported_name == name)
        self._device = next(named, None) or host.choose_device(None, None)

    def starts(self) -> Starts:
        """Gives the outputs' first bytes, with poison in those that the kernel overwrites unread.

        Otherwise a design that skips its work would pass wherever the old bytes were right.
        """
        launches, first = self._launches, self._launches[0]
        writable = {a.memory for a in first.arguments if a.may_write and a.memory is not None}
        writable -= {at for each in launches for pair in each.overlapping() for at in pair}
        starts = {at: [each.before(at) for each in launches] for at in sorted(writable)}
        for memory in starts:
            poison = [~each.after(memory) for each in launches]
            _, results = self._run(starts | {memory: poison}, f"--timeout={_LIMIT_ON_POISON_S}")
            for at, (launch, result) in enumerate(zip(launches, results, strict=True)):
                others = (m for m in starts if m != memory)
                if memory in result and all(
                    np.array_equal(result.get(m, ()), launch.after(m)) for m in others
                ):
                    starts[memory][at] = _start_of(launch, memory, result[memory])
        return {
            memory: each
            for memory, each in starts.items()
            if not all(map(np.array_equal, each, (launch.after(memory) for launch in launches)))
        }

    def idle(self, starts: Starts) -> list[Launch]:
        """Lists the launches on which a design that did nothing would pass."""
        return [
            launch
            for at, launch in enumerate(self._launches)
            if all(np.array_equal(each[at], launch.after(m)) for m, each in starts.items())
        ]

    def faults(self, starts: Starts) -> list[Row]:
        """Lists the records of the launches that do not give what the program got."""
        return [record for record in self._run(starts)[0] if record["status"] != "ok"]

    def _run(self, starts: Starts, *flags: str) -> tuple[list[Row], list[dict[int, Array]]]:
        """Gives the records, and the bytes of each launch's outputs if the kernel has ended."""
        folder, saved = self._work / "operation", self._work / "saved"
        shutil.rmtree(saved, ignore_errors=True)
        self._operation.write(folder, starts)
        with contextlib.redirect_stderr(io.StringIO()):
            space = Space(variants=["program"])
            plan = Plan(folder, self._work / "out", space, Problem(), self._device.index)
            designs = plan.write(plan.points())
        settings = [*plan.problem.flags(), f"--device={self._device.index}", f"--save={saved}"]
        records = host.run_quietly(designs, [*settings, *flags])
        labels, results = self._operation.labels, []
        for place in [saved / label for label in labels] if labels[1:] else [saved]:
            files = {at: place / f"{self._launches[0].name_of(at)}.npy" for at in starts}
            present = ((at, file) for at, file in files.items() if file.exists())
            results.append({at: np.load(file).ravel().view(np.uint8) for at, file in present})
        return records, results


def _start_of(launch: Launch, memory: int, from_poison: Array) -> Array:
    """Puts poison in the bytes that the kernel sets, unless the poison has changed a result."""
    before, after = launch.before(memory), launch.after(memory)
    is_set = from_poison == after
    is_left_alone = (from_poison == ~after) & (before == after)
    return np.where(is_set, ~after, before) if (is_set | is_left_alone).all() else before
