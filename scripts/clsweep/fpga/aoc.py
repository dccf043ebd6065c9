# SPDX-License-Identifier: BSD-3-Clause
"""Intel's compiler, which goes from source to binary in one command."""

import contextlib
import re
from pathlib import Path

from clsweep.fpga.area import Area
from clsweep.fpga.compiler import LOG, Command, Compiler, read_reports
from clsweep.fpga.reports.loops import intervals_in_loops_json
from clsweep.support.errors import RefusalError
from clsweep.support.files import read_text

# aoc names its work folder after its output.
_STEM = "kernel"


class Aoc(Compiler):
    name = "aoc"
    binary = f"{_STEM}.aocx"
    setup_script = "init_opencl.sh"
    release_flag = "-version"
    release_pattern = r"^Version (\d+(?:\.\d+)+) Build"
    inner_logs = (f"{_STEM}/quartus_sh_compile.log",)
    bad_source = r"OpenCL parser FAILED|Optimizer FAILED"
    too_large = (
        r"Cannot fit kernel|too large to fit|Can't fit design"
        r"|Error \((11802|170011|170012|170048|184036)\)"
    )
    unroutable = r"Kernel fit error|failed to successfully route"
    missed_timing = r"timing failure has been detected|Timing Violation detected"
    timing_advice = "try another --seed"
    # aoc's -clock only tells the scheduler how deeply to pipeline.
    below_clock = "runs at {achieved:g} MHz, below the target of {wanted:g} MHz"

    def commands(self, stage: str) -> list[Command]:
        settings = self.settings
        chip = [f"-board={settings.board}"] if settings.board else []
        chip += [f"-clock={settings.clock_mhz:g}MHz"] if settings.clock_mhz else []
        seed = [] if settings.seed is None else [f"-seed={settings.seed}"]
        flags = {
            "estimate": ["-rtl", "-report", *chip],
            "emulate": ["-march=emulator"],
            "hardware": [*chip, *seed, *settings.link_flags],
        }[stage]
        output = _STEM if stage == "estimate" else self.binary
        return [[self.tool, *flags, *self.source_flags(), self.design.source_file, "-o", output]]

    def estimates(self, work: Path) -> list[Area]:
        """Reads the JSON, which is exact, and the log, which alone has the share of logic."""
        return read_reports(work, f"{_STEM}/reports/**/summary.json", f"{_STEM}/{_STEM}.log", LOG)

    def fitted(self, work: Path) -> Area:
        names = ("acl_quartus_report.txt", "reports/**/quartus.json", "**/top.fit.summary")
        return read_reports(work, *(f"{_STEM}/{name}" for name in names))[0]

    def intervals(self, work: Path) -> list[int]:
        for file in work.glob(f"{_STEM}/reports/**/loops.json"):
            with contextlib.suppress(RefusalError):
                return intervals_in_loops_json(read_text(file))
        return []

    def unmet_request(self, work: Path) -> str:
        """aoc may ignore num_simd_work_items, and the build would then repeat another design."""
        wanted = self.design.knobs.get("SIMD")
        achieved = [
            int(width)
            for file in work.glob(f"{_STEM}/**/area.json")
            for width in re.findall(rb"Achieved kernel vectorization: (\d{1,9})", file.read_bytes())
        ]
        if isinstance(wanted, int) and achieved and max(achieved) < wanted:
            return f"is not vectorized: found {max(achieved)} SIMD lanes, expected {wanted}"
        return ""

    def remarks(self, stage: str, output: list[str]) -> list[str]:
        warning = re.compile(r"\bwarning\b.*vectoriz", re.IGNORECASE)
        return [f"SIMD may have no effect: {line}" for line in filter(warning.search, output)][:1]
