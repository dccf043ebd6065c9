# SPDX-License-Identifier: BSD-3-Clause
"""AMD's compiler v++, which compiles each kernel and then links as many units as it is told."""

import contextlib
import dataclasses
import re
import shutil
from pathlib import Path

from clsweep.fpga.area import Area
from clsweep.fpga.compiler import EMCONFIG, LOG, Command, Compiler, read_reports
from clsweep.fpga.connectivity import Connectivity, connectivity_of
from clsweep.fpga.pointers import pointers_of
from clsweep.fpga.release import UNRECORDED, is_at_least
from clsweep.fpga.reports.figures import total
from clsweep.fpga.reports.loops import intervals_in_vpp_log
from clsweep.spec.banks import USUAL_KINDS, Banks
from clsweep.spec.tool_settings import Capacity
from clsweep.support.errors import RefusalError

# The estimate counts 18 Kb blocks, and a platform's capacity 36 Kb tiles.
_BLOCKS_PER_TILE = 2
# Users arrange ports themselves with these flags, and clsweep's flags would rename those ports.
_OWN_CONNECTIVITY = re.compile(r"--(config|sp|connectivity\.sp|max_memory_ports)\b")


class Vpp(Compiler):
    name = "v++"
    binary = "kernel.xclbin"
    setup_script = "settings64.sh"
    release_flag = "--version"
    release_pattern = r"v\+\+ v(\d+(?:\.\d+)+)"
    inner_logs = ("_x/link/vivado/vpl/prj/prj.runs/impl_1/runme.log",)
    bad_source = r"^ERROR: \[\S+ (207|214)-\d+\]"
    too_large = (
        r"^ERROR.*(over.utilized|requires more .* than are available|packing of instances"
        r"|could not place all instances|failed to commit all instances"
        r"|CFGEN 83-2231|run out of port connections)"
    )
    unroutable = r"^ERROR.*(not routable|not legally routed|Routing results verification failed)"
    missed_timing = r"^ERROR.*(did not|failed to) meet timing"
    timing_advice = "try a lower --clock-mhz"
    below_clock = "missed timing at {wanted:g} MHz, and runs at {achieved:g} MHz"

    def commands(self, stage: str) -> list[Command]:
        settings, kernels = self.settings, self.design.kernels
        if settings.platform is None:
            raise RefusalError("found no platform for v++, expected --platform or --settings")
        if stage == "estimate" and settings.caps_area and settings.capacity == Capacity():
            raise RefusalError(
                "found --fit-percent, and v++ does not tell the size of the chip; "
                "state its `capacity` in the file of --settings"
            )
        common = ["-t", self._emulation() if stage == "emulate" else "hw"]
        common += ["--platform", settings.platform, *self._clock_flags()]
        connectivity = self._connectivity()
        flags = self.source_flags()
        if connectivity.own_ports and not self.design.is_hls:
            flags = ["--max_memory_ports", "all", *flags]
        source = self.design.source_file
        compiling = [
            [self.tool, "-c", *common, "-k", name, *flags, "-o", f"{name}.xo", source]
            for name in kernels
        ]
        if stage == "estimate":
            return compiling
        linking = [self.tool, "-l", *common]
        for name, units in self.design.replicas.items():
            linking += ["--connectivity.nk", f"{name}:{units}"]
        for pointer, banks in connectivity.banks.items():
            linking += ["--connectivity.sp", f"{pointer}:{banks}"]
        linking += [*settings.link_flags, "-o", self.binary, *(f"{name}.xo" for name in kernels)]
        return [*compiling, linking]

    def preparation(self, stage: str) -> list[Command]:
        if stage != "emulate":
            return []
        return [[self._emconfigutil(), "--platform", str(self.settings.platform)]]

    def _emulation(self) -> str:
        return "hw_emu" if is_at_least(self.release, 2025, 1) else self.settings.emulation

    def _emconfigutil(self) -> str:
        """Vitis keeps emconfigutil beside v++, but a wrapper of v++ may stand alone."""
        beside = Path(self.tool).with_name("emconfigutil")
        return str(beside) if "/" in self.tool and beside.exists() else beside.name

    def _clock_flags(self) -> list[str]:
        if not (mhz := self.settings.clock_mhz):
            return []
        if is_at_least(self.release, 2023, 2):  # --freqhz also serves fixed clocks.
            return ["--freqhz", str(round(mhz * 1e6))]
        # An xclbin holds a scalable clock in whole MHz.
        return ["--kernel_frequency", f"{mhz if self.release == UNRECORDED else mhz // 1 or 1:g}"]

    def _connectivity(self) -> Connectivity:
        settings = self.settings
        if settings.banks:
            return connectivity_of(self.design, Banks.parse(settings.banks))
        flags = (*self.source_flags(), *settings.link_flags)
        if self.release != UNRECORDED and not any(map(_OWN_CONNECTIVITY.match, flags)):
            with contextlib.suppress(RefusalError):  # A shared port needs no pointer's name.
                return connectivity_of(self.design, None)
        return Connectivity(own_ports=False, banks={})

    def intervals(self, work: Path) -> list[int]:
        return intervals_in_vpp_log((work / LOG).read_text(errors="replace"))

    def remarks(self, stage: str, output: list[str]) -> list[str]:
        remarks = []
        if stage == "emulate" and self._emulation() != self.settings.emulation:
            remarks.append(
                f"v++ {self.release} has no sw_emu, so this is for XCL_EMULATION_MODE=hw_emu, "
                "which simulates the circuit and needs tiny inputs and a longer --timeout"
            )
        if stage == "emulate" and not shutil.which(self._emconfigutil()):
            remarks.append(f"found no emconfigutil, so XRT needs your own {EMCONFIG}")
        return remarks

    def warnings(self) -> list[str]:
        settings = self.settings
        if not settings.banks:
            is_arranged = any(map(_OWN_CONNECTIVITY.match, settings.link_flags))
            return [] if is_arranged else ["without --banks, every buffer lands in one bank"]
        warnings = []
        if (kind := Banks.parse(settings.banks).kind) not in USUAL_KINDS:
            warnings.append(f"{kind} is no usual kind of bank; platforminfo lists the platform's")
        ports = pointers_of(self.design).ports.values()
        if len(set(ports)) < len(ports):
            warnings.append("some pointers share a port and its banks, since they share a bundle")
        elif not self._connectivity().own_ports:
            warnings.append("a unit's pointers share one port, since the banks take no more")
        return warnings

    def advice(self, output: list[str]) -> str:
        if any("82-10998" in line for line in output):
            return "this release has no sw_emu, so give --emulation hw_emu"
        errors = (line for line in output if line.startswith("ERROR"))
        blames_source = any(self.design.source_file in line for line in errors)
        if blames_source and not self.design.is_hls and is_at_least(self.release, 2023, 2):
            return f"AMD's last examples in OpenCL C are for 2023.1, and this is {self.release}"
        return ""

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
