# SPDX-License-Identifier: BSD-3-Clause
"""An operation, a space, a problem and a device, brought together in a folder."""

import contextlib
import functools
import operator
import sys
from collections.abc import Sequence
from pathlib import Path

from clsweep.cases.own_cases import with_own_cases
from clsweep.designs.generate import generate
from clsweep.designs.point import REAL_BYTES, Point
from clsweep.designs.space import MAX_DESIGNS, SpaceRequest, points_of
from clsweep.running.folder import remember
from clsweep.spec.operation import FPGA_TARGETS, TARGETS, load_operation
from clsweep.spec.options import Problem, Space, StrPath, Synthesis, listed
from clsweep.spec.specialization import Structure
from clsweep.support import host
from clsweep.support.errors import RefusalError, printable, unknown


class Plan:
    def __init__(
        self,
        operation: StrPath,
        out: StrPath,
        space: Space,
        problem: Problem,
        device: str | int | None,
        needs_device: bool = True,
    ) -> None:
        """Designs are often generated on a machine without any device: `needs_device` is false."""
        if not isinstance(space, Space):
            raise RefusalError(f"found the space {space!r}, expected the likes of Space('quick')")
        self.operation = load_operation(str(operation))
        self.out = Path(out)
        self.precisions = tuple(listed(space.precisions))
        if strangers := [name for name in self.precisions if name not in REAL_BYTES]:
            raise unknown("precision", strangers[0], REAL_BYTES)
        if space.target not in (None, *TARGETS):
            raise unknown("target", str(space.target), TARGETS)
        self._space, self._given = space, problem
        self.device: host.Device | None = None
        excused = () if needs_device or device is not None else (RefusalError,)
        with contextlib.suppress(*excused):
            self.device = host.choose_device(device, space.target)

    @functools.cached_property
    def problem(self) -> Problem:
        """As the host takes it."""
        return with_own_cases(self.operation, self._given, self.precisions, self.out)

    def check_problem(self) -> None:
        """Refuses a problem of which no input can run."""
        _ = self._structures

    def device_after(self, synthesis: Synthesis | None) -> host.Device | None:
        """The one that can then run the designs. An estimate leaves nothing for a board."""
        only_estimated = synthesis is not None and synthesis.stage == "estimate"
        return (
            None if self.device and only_estimated and not self.device.has_compiler else self.device
        )

    def points(self, limit: int = MAX_DESIGNS) -> list[Point]:
        space = self._space
        target = space.target or (self.device.target if self.device else "cpu")
        request = SpaceRequest(
            space.name,
            target,
            tuple(listed(space.variants)),
            self.precisions,
            {knob: _integers(knob, values) for knob, values in space.knobs.items()},
            None if target in FPGA_TARGETS else self.device,  # Synthesis decides what fits.
            lambda: self._structures,
        )
        return points_of(self.operation, request, limit)

    def write(self, points: Sequence[Point]) -> list[Path]:
        if self.operation.case_script:
            self.check_problem()  # Before any design is written, since it also checks the steps.
        designs = generate(self.operation, points, self.out, self._space.overwrite)
        scripted = str(self.operation.folder.absolute()) if self.operation.case_script else None
        remember(self.out, problem=self._given, operation=scripted)
        return designs

    def write_all(self) -> list[Path]:
        designs = self.write(self.points())
        print(f"{len(designs)} designs in {printable(self.out / 'designs')}", file=sys.stderr)
        return designs

    @functools.cached_property
    def _structures(self) -> list[Structure]:
        return host.sound_structures(self.operation.name, self.precisions[0], self.problem.flags())


def _integers(knob: str, values: Sequence[int]) -> tuple[int, ...]:
    try:
        return tuple(map(operator.index, values))
    except TypeError:
        raise RefusalError(f"knob {knob}: found {values!r}, expected a list of integers") from None
