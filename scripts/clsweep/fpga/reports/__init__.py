# SPDX-License-Identifier: BSD-3-Clause
"""Readers of the vendors' reports. A file that may have lost a figure, or a digit, is refused."""

import re
from collections.abc import Callable
from pathlib import Path

from clsweep.fpga.area import Area
from clsweep.fpga.reports import amd, intel_json, intel_text
from clsweep.support.errors import RefusalError, prefixed
from clsweep.support.files import read_text

# Each layout is known by a line that no other layout has, since people rename reports.
_READERS: dict[str, Callable[[str], Area]] = {
    r"\A\s*\{": intel_json.read,
    r"Estimated Resource Usage Summary|^Compiler Command: ": intel_text.read_log,
    r"^Fitter Status *:|^Logic utilization \(in ALMs\) *:": intel_text.read_fit_summary,
    r"^(ALUTs|Logic utilization) *:": intel_text.read_quartus_report,
    r"^(Kernel Summary|Area Information)$": amd.read_system_estimate,
    r"^Accelerator Utilization Design Information|^\| *User Budget": amd.read_kernel_utilization,
    r"^Utilization Design Information|^\| *Site Type": amd.read_full_utilization,
    r"^(xclbin Information|(Scalable )?Clocks)$": amd.read_xclbin_info,
}
_EXPECTED = (
    "a whole report of aoc (acl_quartus_report.txt, top.fit.summary, summary.json, quartus.json "
    "or the log) or of v++ (system_estimate*.xtxt, *_util_routed.rpt or *.xclbin.info)"
)


def read_area(path: Path) -> Area:
    text = read_text(path)
    with prefixed(f"{path}: "):
        return parse_area(text)


def parse_area(text: str) -> Area:
    text = "\n".join(line.strip() for line in text.split("\n"))
    for mark, read in _READERS.items():
        if re.search(mark, text, re.MULTILINE):
            return read(text)
    found = repr(text.split(maxsplit=1)[0][:40]) + " at the start" if text.strip() else "nothing"
    raise RefusalError(f"found {found}, expected {_EXPECTED}")
