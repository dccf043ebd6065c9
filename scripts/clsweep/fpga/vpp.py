# SPDX-License-Identifier: BSD-3-Clause
"""AMD's compiler v++, which compiles each kernel and then links as many units as it is told."""

import contextlib
import dataclasses
from pathlib import Path

from clsweep.fpga.area import Area
from clsweep.fpga.compiler import Command, Compiler, read_reports
from clsweep.fpga.design import SOURCE
from clsweep.fpga.reports.figures import total
from clsweep.support.errors import RefusalError

# The estimate counts 18 Kb blocks, and a platform's capacity 36 Kb tiles.
_BLOCKS_PER_TILE = 2


class Vpp(Compiler):
    name = "v++"
    binary = "kernel.xclbin"
    setup_script = "settings64.sh"
    too_large = r"^ERROR.*(over-utilized|requires more .* than are available)"
    unroutable = r"^ERROR.*(not routable|Routing results verification failed)"
    missed_timing = r"^ERROR.*(did not|failed to) meet timing"
    timing_advice = "try a lower --clock-mhz"

    def commands(self, stage: str) -> list[Command]:
        settings, kernels = self.settings, self.design.kernels
        if settings.platform is None:
            raise RefusalError("found no platform for v++, expected --platform or --settings")
        common = ["-t", settings.emulation if stage == "emulate" else "hw"]
        common += ["--platform", settings.platform]
        if settings.clock_mhz:
            common += ["--kernel_frequency", f"{settings.clock_mhz:g}"]
        compiling = [
            [self.tool, "-c", *common, "-k", name, *self.source_flags(), "-o", f"{name}.xo", SOURCE]
            for name in kernels
        ]
        if stage == "estimate":
            return compiling
        linking = [self.tool, "-l", *common]
        for name, units in self.design.replicas.items():
            linking += ["--connectivity.nk", f"{name}:{units}"]
        linking += [*settings.link_flags, "-o", self.binary, *(f"{name}.xo" for name in kernels)]
        return [*compiling, linking]

    def estimates(self, work: Path) -> list[Area]:
        """Before linking, a report describes one unit of one kernel."""
        units = []
        for name in self.design.kernels:
            unit = read_reports(work, f"**/system_estimate_{name}.xtxt")[0]
            units += [unit.figures] * self.design.replicas.get(name, 1)
        figures = total(units) | {"fmax_mhz": min(unit["fmax_mhz"] for unit in units)}
        if figures["dsp"] == 0:
            del figures["dsp"]  # Release 2020.2 prints 0 for designs that use thousands.
        capacity = dataclasses.asdict(self.settings.capacity)
        available = {name: count for name, count in capacity.items() if count}
        if "ram_blocks" in available:
            available["ram_blocks"] *= _BLOCKS_PER_TILE
        return [Area(figures, "kernel", "estimated", available=available)]

    def fitted(self, work: Path) -> Area:
        area = read_reports(work, "**/*kernel_util_routed.rpt", "**/*full_util_routed.rpt")[0]
        with contextlib.suppress(RefusalError):  # Some platforms do not state their clock.
            clock = read_reports(work, f"{self.binary}.info")[0]
            return dataclasses.replace(area, figures=area.figures | clock.figures)
        return area
