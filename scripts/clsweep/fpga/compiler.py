# SPDX-License-Identifier: BSD-3-Clause
"""What differs between the vendors' compilers."""

import threading
from abc import ABC, abstractmethod
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

from clsweep.fpga.area import Area
from clsweep.fpga.design import Design
from clsweep.fpga.release import UNKNOWN, ask_release
from clsweep.fpga.reports import read_area
from clsweep.spec.tool_settings import ToolSettings
from clsweep.support.errors import RefusalError

STAGES = ("estimate", "emulate", "hardware")
LOG = "compiler.log"
EMCONFIG = "emconfig.json"

Command = list[str]


@dataclass(frozen=True)
class Compiler(ABC):
    """A compiler's commands run in an empty folder, beside a copy of the source."""

    design: Design
    settings: ToolSettings
    release: str = UNKNOWN

    name: ClassVar[str]
    binary: ClassVar[str]
    setup_script: ClassVar[str]
    release_flag: ClassVar[str]
    release_pattern: ClassVar[str]
    # The compiler starts other tools, whose logs may state a cause that its own log lacks.
    inner_logs: ClassVar[tuple[str, ...]]
    # These patterns match the lines of output that give the cause of a failure.
    bad_source: ClassVar[str]
    too_large: ClassVar[str]
    unroutable: ClassVar[str]
    missed_timing: ClassVar[str]
    timing_advice: ClassVar[str]
    below_clock: ClassVar[str]

    @property
    def tool(self) -> str:
        return self.settings.tool or self.name

    @abstractmethod
    def commands(self, stage: str) -> list[Command]: ...

    def warnings(self) -> list[str]:
        """What the user should know before hours go into a binary for the board."""
        return []

    @abstractmethod
    def estimates(self, work: Path) -> list[Area]:
        """Returns at least one estimate, with the most exact first."""

    @abstractmethod
    def fitted(self, work: Path) -> Area: ...

    @abstractmethod
    def intervals(self, work: Path) -> list[int]:
        """Returns the reported initiation intervals of the pipelined innermost loops."""

    def installed_release(self, stop: threading.Event) -> str:
        return ask_release([self.tool, self.release_flag], self.release_pattern, stop)

    def preparation(self, stage: str) -> list[Command]:
        """Returns commands that do not shape the binary. A stage skips any missing program."""
        return []

    def unmet_request(self, work: Path) -> str:
        """Says how the estimated design departs from its knobs, if it does."""
        return ""

    @abstractmethod
    def remarks(self, stage: str, output: list[str]) -> list[str]:
        """What a user should know of a stage that succeeded."""

    def advice(self, output: list[str]) -> str:
        """What to try after a failure that is not of the design's size or timing."""
        return ""

    def source_flags(self) -> list[str]:
        # The path starts at build/TARGET/STAGE/ATTEMPT, and is relative so that a design can move.
        headers = ["-I../../../.."] if b"include" in self.design.source else []
        return [*headers, *self.design.build_options, *self.settings.tool_flags]


def read_reports(work: Path, *patterns: str) -> list[Area]:
    """Reads every readable file that matches, in the order of the patterns."""
    areas, refusals = [], []
    for file in (file for pattern in patterns for file in sorted(work.glob(pattern))):
        try:
            areas.append(read_area(file))
        except RefusalError as error:
            refusals.append(error)
    if areas := [area for area in areas if area.figures]:
        return areas
    raise refusals[0] if refusals else RefusalError(f"found no {Path(patterns[0]).name}")
