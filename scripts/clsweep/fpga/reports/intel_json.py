# SPDX-License-Identifier: BSD-3-Clause
"""summary.json and quartus.json, which aoc writes for its HTML report."""

import re
from typing import Any

from clsweep.fpga.area import Area
from clsweep.fpga.reports.figures import json_table, missing, pick, total
from clsweep.support.errors import RefusalError
from clsweep.support.toml_table import Table

_ESTIMATE = "estimatedResources"
_FIT = "quartusFitResourceUsageSummary"
_CLOCKS = "quartusFitClockSummary"
_COLUMNS = {"registers": "FFs", "ram_blocks": "RAMs", "dsp": "DSPs"}
# Release 19.4 writes "data":["ALMs": 9.5 ,"FFs": 17], an object in an array's brackets.
_OBJECT_IN_BRACKETS = re.compile(r'("data"\s*:\s*)\[(\s*"[^"]*"\s*:[^][]*)\]')


def read(text: str) -> Area:
    document = json_table(_OBJECT_IN_BRACKETS.sub(r"\1{\2}", text))
    if _ESTIMATE in document.entries:
        return _estimate(document.table(_ESTIMATE))
    if _FIT not in document.entries:
        raise RefusalError(f"found other JSON, expected the key {_ESTIMATE} or {_FIT}")
    fit, clocks = document.table(_FIT), document.table(_CLOCKS)
    return _fit_in_nodes(fit, clocks) if "nodes" in fit.entries else _fit_in_rows(fit, clocks)


def _estimate(table: Table) -> Area:
    rows = _rows(table)
    if "Total" not in rows:
        raise missing("row 'Total'")
    labels = {"alut": "ALUTs"} | _COLUMNS
    available = pick(rows["Available"], labels) if "Available" in rows else {}
    return Area(pick(rows["Total"], labels), "chip", "estimated", available=available)


def _fit_in_rows(fit: Table, clocks: Table) -> Area:
    """Release 19 writes a row per kernel, and nothing on the rest of the chip."""
    rows = _rows(fit)
    if not rows:
        raise missing(f"kernel in {_FIT}")
    subtotals = [row for name, row in rows.items() if name.startswith("Full design")]
    labels = {"logic_alm": "ALMs"} | _COLUMNS
    figures = total([pick(row, labels) for row in subtotals or rows.values()])
    if frequencies := _rows(clocks).get("Frequency (MHz)"):
        figures |= pick(frequencies, {"fmax_mhz": "Kernel fmax"})
    return Area(figures, "kernel", "fitted")


def _fit_in_nodes(fit: Table, clocks: Table) -> Area:
    """Release 21 writes a node per kernel, one for all kernels, and one for the chip."""
    nodes = {node.value("type", str): node.entries for node in fit.tables("nodes")}
    node = nodes.get("aclsystem") or nodes.get("system")
    if node is None:
        raise missing("node of type 'aclsystem'")
    figures = pick(
        node, {"logic_alm": "alm", "registers": "reg", "ram_blocks": "ram", "dsp": "dsp"}
    )
    if frequencies := clocks.tables("nodes"):
        labels = {"fmax_mhz": "kernel clock fmax", "clock_mhz": "kernel clock"}
        figures |= pick(frequencies[0].entries, labels)
    return Area(figures, "chip" if "aclsystem" in nodes else "kernel", "fitted")


def _rows(table: Table) -> dict[str, dict[str, Any]]:
    """Returns cells by row and column. The first column heads the rows' names, and has no data."""
    columns = [column.strip() for column in table.value("columns", list[str], [])[1:]]
    rows = {}
    for row in table.tables("children"):
        data = row.entries.get("data")
        if not isinstance(data, dict):
            data = dict(zip(columns, row.value("data", list, []), strict=False))
        rows[row.value("name", str).strip()] = data
    return rows
