# SPDX-License-Identifier: BSD-3-Clause
"""Readers of the vendors' reports. A file that may have lost a figure, or a digit, is refused."""

import contextlib
import re
from collections.abc import Callable
from pathlib import Path

from clsweep.fpga.area import Area
from clsweep.fpga.reports import amd, intel_json, intel_text
from clsweep.support.errors import RefusalError
from clsweep.support.files import read_text

# Each layout is known by a line that it alone has, since people rename reports.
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


def read_report_text(path: Path) -> str:
    """aoc leaves stray bytes in the names of files. One beside a digit may have been a digit."""
    try:
        return read_text(path)
    except RefusalError:
        with contextlib.suppress(OSError):
            text = path.read_text("utf-8", errors="replace") if path.is_file() else ""
            if text and not re.search(r"\x00|\d\ufffd|\ufffd\d", text):
                return text
        raise


def read_area(path: Path) -> Area:
    text = read_report_text(path)
    try:
        return parse_area(text)
    except RefusalError as error:
        raise RefusalError(f"{path}: {error}") from error


def parse_area(text: str) -> Area:
    text = "\n".join(line.strip() for line in text.split("\n"))
    for mark, read in _READERS.items():
        if re.search(mark, text, re.MULTILINE):
            return read(text)
    found = repr(text.split(maxsplit=1)[0][:40]) + " at the start" if text.strip() else "nothing"
    raise RefusalError(f"found {found}, expected {_EXPECTED}")
