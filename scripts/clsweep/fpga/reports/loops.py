# SPDX-License-Identifier: BSD-3-Clause
"""The initiation intervals of pipelined innermost loops, in clocks between iterations."""

import json
import re
from collections.abc import Iterator

from clsweep.fpga.reports.figures import json_table
from clsweep.support.toml_table import Table


def intervals_in_vpp_log(text: str) -> list[int]:
    """Vitis unrolls whatever is inside a pipelined loop, so such a loop is innermost."""
    return list(map(int, re.findall(r"Pipelining result ?:.*\bFinal II = (\d{1,9}),", text)))


def intervals_in_loops_json(text: str) -> list[int]:
    """Skips NDRange kernels, for which aoc 18.1 writes intervals like 52628672."""
    document = json_table(text)
    columns = document.value("columns", list[str])[1:]
    intervals = []
    for kernel in document.tables("children"):
        if "Single work-item" in json.dumps(kernel.entries.get("details")):
            for cells in _innermost(kernel, columns):
                # ~1 is the schedule's interval, in a loop that memory may stall.
                found = re.fullmatch(r"(?:~|>=)?(\d{1,9})", str(cells.get("II")))
                if found and cells["Pipelined"] == "Yes":
                    intervals.append(int(found[1]))
    return intervals


def _innermost(node: Table, columns: list[str]) -> Iterator[dict[str, object]]:
    """An unrolled or coalesced loop has a row too, but is no loop in hardware."""
    for child in node.tables("children"):
        cells = dict(zip(columns, child.value("data", list, []), strict=False))
        if inner := list(_innermost(child, columns)):
            yield from inner
        elif cells.get("Pipelined") in ("Yes", "No"):
            yield cells
