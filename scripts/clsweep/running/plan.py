# SPDX-License-Identifier: BSD-3-Clause
"""An operation, a space, a problem and a device, brought together in a folder."""

import contextlib
import dataclasses
import functools
from collections.abc import Iterable
from pathlib import Path

from clsweep.designs.generate import Generator
from clsweep.designs.outdated import retire_outdated
from clsweep.designs.point import Point
from clsweep.designs.points import Points
from clsweep.designs.request import SpaceRequest
from clsweep.designs.space import MAX_SEARCHED, MAX_SWEPT, points_of, suited_to
from clsweep.running.folder import remember
from clsweep.running.given_arrays import with_files
from clsweep.running.machine import HERE, Machine
from clsweep.running.own_problem import with_own_cases
from clsweep.spec.operation import load_operation
from clsweep.spec.options import Problem, Space, StrPath, Synthesis, listed
from clsweep.spec.specialization import Structure
from clsweep.spec.targets import FPGA_TARGETS, TARGETS
from clsweep.support import host, outputs
from clsweep.support.errors import RefusalError, say, unknown
from clsweep.support.resources import built_in_operations


class Plan:
    def __init__(
        self,
        operation: StrPath,
        out: StrPath,
        space: Space,
        problem: Problem,
        device: str | int | None,
        machine: Machine = HERE,
        *,
        needs_device: bool = True,
        runs_here: bool = True,
    ) -> None:
        """With `needs_device` false, designs can be generated on a machine without any device.

        Unless the sweep `runs_here`, a case is computed only if a design is specialized on it.
        """
        if not isinstance(space, Space):
            raise RefusalError(f"found the space {space!r}, expected the likes of Space('quick')")
        self.operation = load_operation(str(operation))
        self.out = Path(out)
        outputs.require_results_folder(self.out)
        self.precisions = self.operation.precisions_for(listed(space.precisions))
        if space.target not in (None, *TARGETS):
            raise unknown("target", str(space.target), TARGETS)
        if space.target is None and self.operation.is_in_hls:
            space = dataclasses.replace(space, target="amd-fpga")
        self._space = space
        self.given = with_files(_at_size(problem, self.operation.sizes.get(space.name)), self.out)
        self._generator = Generator(self.operation)
        self._has_written = False
        self._runs_here = runs_here
        self.device: host.Device | None = None
        may_lack_device = not needs_device and device is None and machine is HERE
        with contextlib.suppress(RefusalError) if may_lack_device else contextlib.nullcontext():
            self.device = machine.devices(*host.choosing(device, space.target))[0]

    @functools.cached_property
    def problem(self) -> Problem:
        """The host takes this problem, in which a script's cases replace what was given."""
        return with_own_cases(self.operation, self.given, self.precisions, self.out, [self.target])

    @property
    def target(self) -> str:
        return self._space.target or (self.device.target if self.device else "cpu")

    def check_problem(self) -> None:
        """Refuses a problem if none of its inputs can run."""
        _ = self._structures

    @property
    def work(self) -> list[tuple[float, float]]:
        """Lists the bytes and the flops of each problem, in the first precision."""
        return [(each["bytes"], each["flops"]) for each in self._structures]

    def device_after(self, synthesis: Synthesis | None) -> host.Device | None:
        """Returns the device that can run the designs. An estimate leaves nothing for a board."""
        if synthesis and synthesis.stage == "estimate" and self.device:
            return self.device if self.device.has_compiler else None
        return self.device

    def points(self, for_search: bool = False, gpu_kind: str | None = None) -> Points:
        """A search scores a design on all inputs, so each design must be valid for all of them.

        A suite gives `gpu_kind`, and then gets only the named variants that suit that kind.
        """
        space, target = self._space, self.target
        request = SpaceRequest(
            space.name,
            target,
            self._variants_for(gpu_kind),
            self.precisions,
            space.knobs,
            None if target in FPGA_TARGETS else self.device,  # Synthesis decides what fits.
            lambda: self._structures if self._has_cases else [],
            on_every_case=for_search,
            gpu_kind=gpu_kind or (self.device.gpu_kind if self.device else "nvidia"),
        )
        points = points_of(self.operation, request, MAX_SEARCHED if for_search else MAX_SWEPT)
        for family in points.families if for_search else ():
            self._generator.warn_of_twins(family.neighbours())
        return points

    def write(self, points: Iterable[Point]) -> list[Path]:
        if self.operation.case_script:
            self.check_problem()  # This check covers the steps too, so it precedes any writing.
        points = list(points)
        is_built_in = all(each.is_built_in for each in self.operation.variants.values())
        if not is_built_in and not self._has_written:
            retire_outdated(self.operation, self.out, {point.name for point in points})
        designs = self._generator.write(points, self.out, self._space.overwrite)
        self._has_written = True
        scripted = str(self.operation.folder.absolute()) if self.operation.case_script else None
        remember(self.out, problem=self.given, operation=scripted)
        return designs

    def write_all(self) -> list[Path]:
        designs = self.write(self.points())
        say(f"{len(designs)} designs in {self.out / 'designs'}")
        return designs

    def _variants_for(self, gpu_kind: str | None) -> tuple[str, ...]:
        named, known = tuple(listed(self._space.variants)), self.operation.variants
        if gpu_kind is None or not known.keys() >= set(named):
            return named
        return tuple(each.name for each in suited_to(gpu_kind, [known[name] for name in named]))

    @property
    def _has_cases(self) -> bool:
        has_own = bool(self.operation.case_script or self.given.cases)
        return has_own or self.operation.name in built_in_operations()

    @functools.cached_property
    def _structures(self) -> list[Structure]:
        operation = self.operation
        question = (operation.name, self.precisions[0], self.problem.flags())
        named = listed(self._space.variants) or operation.variants
        rules = (each.specialize for name, each in operation.variants.items() if name in named)
        needs_tables = any(each and each.operands for each in rules)
        if self._runs_here or operation.case_script or needs_tables:
            return host.sound_structures(*question)
        return [case | {"tables": {}} for case in host.features(*question)]


def _at_size(problem: Problem, sizes: dict[str, int] | None) -> Problem:
    """A space's own sizes give way to the user's sizes, and to any given data."""
    if not sizes or listed(problem.inputs) or listed(problem.cases) or problem.operands:
        return problem
    stated = {name for key in problem.size for name in key.split("=")}
    others = {name: size for name, size in sizes.items() if name not in stated}
    return dataclasses.replace(problem, size={**others, **problem.size})
