# SPDX-License-Identifier: BSD-3-Clause
"""The work that takes one design to a stage."""

import contextlib
import dataclasses
import fcntl
import functools
import threading
from collections.abc import Iterator
from dataclasses import dataclass

from clsweep.fpga.aoc import Aoc
from clsweep.fpga.area import Columns
from clsweep.fpga.circuit import circuit_of
from clsweep.fpga.compiler import Compiler
from clsweep.fpga.design import Design
from clsweep.fpga.manifest import Manifest
from clsweep.fpga.stage import Stage
from clsweep.fpga.vpp import Vpp
from clsweep.spec.options import Redo
from clsweep.spec.tool_settings import ToolSettings

_COMPILERS: dict[str, type[Compiler]] = {"intel-fpga": Aoc, "amd-fpga": Vpp}


@dataclass(frozen=True)
class Request:
    stage: str
    settings: ToolSettings
    timeout_s: float
    redo: Redo


class Job:
    def __init__(self, design: Design, request: Request) -> None:
        self.design = design
        self.compiler = _COMPILERS[design.target](design, request.settings)
        self._request = request
        self._goal = Stage(self.compiler, request.stage)
        # Minutes of estimating can spare hours of fitting.
        self._estimate = Stage(self.compiler, "estimate") if request.stage == "hardware" else None

    @functools.cached_property
    def circuit(self) -> str:
        return circuit_of(self.compiler)

    def finished(self) -> Manifest | None:
        """The design's manifest, if nothing is left to do."""
        known = self._known()
        return known if known and self._goal.is_published(known) else None

    def stages_left(self) -> list[Stage]:
        if self._known():
            return []
        if self._estimate and not self._settled(self._estimate):
            return [self._estimate, self._goal]
        return [self._goal]

    def run(self, stop: threading.Event) -> Manifest:
        """Returns how this run ended, even if an earlier build stands. The caller has the lock."""
        if known := self._known():
            self._goal.publish(known)
            return known
        timeout_s = self._request.timeout_s
        area: Columns = {}
        if self._estimate:
            estimate = self._settled(self._estimate) or self._estimate.attempt(timeout_s, stop, {})
            self._publish(self._estimate, estimate)
            if estimate.status != "built":
                return self._publish(self._goal, self._skipped_for(estimate))
            area = estimate.area
        return self._publish(self._goal, self._goal.attempt(timeout_s, stop, area))

    def adopt(self, twin: "Job") -> Manifest | None:
        """Takes what a design of the same circuit has reached, if that settles the goal."""
        if twin.circuit != self.circuit or twin._known() is None:
            return None
        for own, theirs in ((self._estimate, twin._estimate), (self._goal, twin._goal)):
            if own and theirs and not self._settled(own) and (manifest := twin._settled(theirs)):
                self._publish(own, own.adopt(theirs, manifest))
        if known := Job(self.design, twin._request)._known():
            self._goal.publish(known)
        return known

    def _known(self) -> Manifest | None:
        """Returns the goal's manifest if earlier attempts already decide it."""
        if settled := self._settled(self._goal):
            return settled
        estimate = self._estimate and self._settled(self._estimate)
        return self._skipped_for(estimate) if estimate and estimate.status != "built" else None

    def _settled(self, stage: Stage) -> Manifest | None:
        """The stage's standing manifest, unless the request is to redo it."""
        request = self._request
        manifest = None if request.redo == "everything" else stage.standing()
        if manifest is None or manifest.status == "built":
            return manifest
        more_time = manifest.status == "timeout" and request.timeout_s > manifest.timeout_s
        return None if request.redo == "failures" or more_time else manifest

    def _skipped_for(self, estimate: Manifest) -> Manifest:
        """The manifest keeps the estimate's recipe, so it never passes for a hardware attempt."""
        return dataclasses.replace(estimate, stage=self._goal.name)

    @staticmethod
    def _publish(stage: Stage, latest: Manifest) -> Manifest:
        """A forced rebuild that fails leaves the earlier build of the same recipe standing."""
        earlier = None if latest.status == "built" else stage.standing()
        if earlier and earlier.status == "built":
            stage.publish(earlier)
            return dataclasses.replace(latest, message=f"{latest.message}; the earlier build stays")
        stage.publish(latest)
        return latest


@contextlib.contextmanager
def try_lock(design: Design) -> Iterator[bool]:
    """Tells whether the design is ours, or another process is building it."""
    design.build_folder.mkdir(parents=True, exist_ok=True)
    with (design.build_folder / ".synthesis.lock").open("a") as lock:
        ours = True
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            ours = False
        except OSError:
            pass  # Some cluster file systems have no locks.
        yield ours
