# SPDX-License-Identifier: BSD-3-Clause
"""The text reports of aoc and Quartus."""

import re

from clsweep.fpga.area import Area
from clsweep.fpga.reports.figures import missing, pick
from clsweep.support.errors import RefusalError

_ESTIMATE_TITLE = "Estimated Resource Usage Summary"
# A cell reads `used / total ( share % )`. The slash shows that `used` has all its digits.
_USED = re.compile(r"(\d) */.*")


def read_quartus_report(text: str) -> Area:
    """Reads acl_quartus_report.txt."""
    cells = _keys_and_values(text)
    labels = {
        "logic_alm": "Logic utilization",
        "registers": "Registers",
        "dsp": "DSP blocks",
        "ram_blocks": _first_of(cells, "RAM blocks", "M10K blocks", "M20K blocks"),
        "clock_mhz": "Actual clock freq",
        "fmax_mhz": "Kernel fmax",
    }
    figures = pick(cells, labels | _if_present(cells, "alut", "ALUTs"))
    if list(cells)[-1] in labels.values():
        raise missing(f"line after {list(cells)[-1]!r}")
    return Area(figures, "chip", "fitted")


def read_fit_summary(text: str) -> Area:
    """Reads top.fit.summary."""
    cells = _keys_and_values(text)
    labels = {
        "logic_alm": "Logic utilization (in ALMs)",
        "registers": _first_of(cells, "Total registers", "Total dedicated logic registers"),
        "dsp": "Total DSP Blocks",
    }
    # A fit that failed lists 0 for whatever it had not placed yet.
    if (status := cells.get("Fitter Status", "")).startswith("Failed"):
        raise RefusalError(f"Fitter Status: found {status!r}, expected Successful")
    figures = pick(cells, labels | _if_present(cells, "ram_blocks", "Total RAM Blocks"))
    if not re.search(r"^Total DSP Blocks *:.*/", text, re.MULTILINE):
        raise missing("total after 'Total DSP Blocks'")
    return Area(figures, "chip", "fitted")


def read_log(text: str) -> Area:
    """Reads the estimate in aoc's log. Recent releases log no estimate."""
    if _ESTIMATE_TITLE not in text:
        # The table comes before this line, so a log without the line may be cut off.
        if "\nSystem name:" not in text:
            raise missing(repr(_ESTIMATE_TITLE))
        return Area()
    # aoc estimates again when it restarts with less replication of local memory.
    table = text.rpartition(_ESTIMATE_TITLE)[2]
    cells = dict(re.findall(r"^; *([^;\n]*?) *; *<? *([^;\n]*?) *% *;$", table, re.MULTILINE))
    labels = {
        "logic_alm": "Logic utilization",
        "registers": "Dedicated logic registers",
        "ram_blocks": "Memory blocks",
        "dsp": "DSP blocks",
    }
    figures = pick(cells, labels | _if_present(cells, "alut", "ALUTs"))
    return Area(figures, "chip", "estimated", in_percent=True)


def _keys_and_values(text: str) -> dict[str, str]:
    cells: dict[str, str] = {}
    for key, value in re.findall(r"^([^:\n]+?) *:\s*?(.*)$", text, re.MULTILINE):
        used = _USED.sub(r"\1", value).strip()
        if cells.setdefault(key, used) != used:
            raise RefusalError(f"{key}: found {cells[key]!r} and {used!r}, expected one report")
    return cells


def _first_of(cells: dict[str, str], *labels: str) -> str:
    return next((label for label in labels if label in cells), labels[0])


def _if_present(cells: dict[str, str], name: str, label: str) -> dict[str, str]:
    return {name: label} if label in cells else {}
