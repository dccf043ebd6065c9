# SPDX-License-Identifier: BSD-3-Clause
"""The machine that has the device: this one, or the one that `--via` reaches."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

from clsweep.spec.options import Measure, Problem
from clsweep.support import host
from clsweep.support.columns import Row
from clsweep.support.errors import RefusalError

if TYPE_CHECKING:
    from clsweep.running.elsewhere.remote import Remote

Machine: TypeAlias = "Here | Remote"  # The two classes have the same methods.


class Here:
    def devices(self, *flags: str) -> list[host.Device]:
        return host.list_devices(*flags)

    def build(self, designs: Sequence[Path], flags: Sequence[str]) -> int:
        return host.build(designs, flags)

    def verify(self, designs: Sequence[Path], problem: Problem, flags: Sequence[str]) -> list[Row]:
        """Returns the designs' records without storing them."""
        return host.run_quietly(designs, [*problem.flags(), *flags])

    def retime(self, pairs: Sequence[Path], problem: Problem, flags: Sequence[str]) -> list[Row]:
        return host.retime(pairs, [*problem.flags(), *flags])

    def cache(self, clear: bool) -> int:
        return host.call("cache", *(["--clear"] if clear else []))

    def run(
        self, designs: Sequence[Path], problem: Problem, measure: Measure, out: Path
    ) -> host.Run:
        return host.run(designs, [*problem.flags(), *measure.flags(), "--out", str(out)])


HERE = Here()


def machine_of(measure: Measure) -> Machine:
    if measure.via is None:
        if measure.host is not None:
            raise RefusalError("found --host without --via")
        return HERE
    from clsweep.running.elsewhere.remote import Remote

    return Remote(measure.via, measure.host)
