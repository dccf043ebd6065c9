# SPDX-License-Identifier: BSD-3-Clause
"""The reports of v++ and Vivado."""

import re

from clsweep.fpga.area import Area, AreaStage
from clsweep.fpga.reports.figures import missing, number, pick, total
from clsweep.support.errors import RefusalError

Row = dict[str, str]

# The names of site types differ between the UltraScale, 7 series and Versal families.
_SITE_TYPES = {
    "lut": ("CLB LUTs", "Slice LUTs"),
    "registers": ("CLB Registers", "Slice Registers", "Registers"),
    "ram_blocks": ("Block RAM Tile",),
    "dsp": ("DSPs", "DSP Slices"),
}


def read_system_estimate(text: str) -> Area:
    """Reads system_estimate_*.xtxt."""
    labels = {"lut": "LUT", "registers": "FF", "ram_blocks": "BRAM", "dsp": "DSP"}
    # A unit's own row includes the modules that it calls.
    units = [
        pick(row, labels)
        for row in _aligned_table(text, "Area Information")
        if row.get("Module Name") == row.get("Kernel Name")
    ]
    if not units:
        raise missing("kernel under 'Area Information'")
    fmax_mhz = min(
        pick(row, {"mhz": "Estimated Frequency"})["mhz"]
        for row in _aligned_table(text, "Timing Information")
    )
    return Area(total(units) | {"fmax_mhz": fmax_mhz}, "kernel", "estimated")


def read_kernel_utilization(text: str) -> Area:
    """Reads *_kernel_util_routed.rpt, whose cells are `count [ share%]`."""
    row = _first_row(_ruled_tables(text), "Name", ("Used Resources",))
    counts = {column: cell.partition("[")[0] for column, cell in row.items()}
    labels = {"lut": "LUT", "registers": "REG", "ram_blocks": "BRAM", "dsp": "DSP"}
    return Area(pick(counts, labels), "kernel", _stage(text))


def read_full_utilization(text: str) -> Area:
    """Reads *_full_util_routed.rpt. Later rows of the same names describe one die each."""
    rows = _ruled_tables(text)
    figures: dict[str, float] = {}
    for name, site_types in _SITE_TYPES.items():
        figures |= pick(_first_row(rows, "Site Type", site_types), {name: "Used"})
    return Area(figures, "chip", _stage(text))


def read_xclbin_info(text: str) -> Area:
    """Reads *.xclbin.info. The kernels run on DATA_CLK, whatever the name KERNEL_CLK suggests."""
    section = re.search(
        r"^(?:Scalable |System )?Clocks$(.*?)^(?:Memory Configuration|=====)",
        text,
        re.MULTILINE | re.DOTALL,
    )
    if section is None:
        raise missing("end of the section 'Clocks'")
    clocks = {
        entry.partition("\n")[0].strip(): dict(re.findall(r"(.+?): *(.*?) *MHz", entry))
        for entry in section[1].split("Name:")[1:]
    }
    if "DATA_CLK" in clocks:
        clock_mhz = pick(clocks["DATA_CLK"], {"mhz": "Frequency"})["mhz"]
    else:
        clock_mhz = _achieved_mhz(clocks)
    return Area({"clock_mhz": clock_mhz}, stage="fitted") if clock_mhz else Area()


def _achieved_mhz(clocks: dict[str, Row]) -> float:
    """Returns the frequency of the one system clock that can drive the kernels, or else 0."""
    achieved = {
        name: mhz
        for name, clock in clocks.items()
        if (mhz := number(clock.get("Achieved Freq", 0), "Achieved Freq"))
    }
    candidates = [name for name in achieved if name.endswith("kernel_00")] or list(achieved)
    return achieved[candidates[0]] if len(candidates) == 1 else 0


def _aligned_table(text: str, title: str) -> list[Row]:
    """A table has a title, a header, a broken rule, rows, and an empty line or a whole rule."""
    table = re.search(rf"^{title}.*\n(.+)\n-+ [- ]+\n((?:\w.*\n)+)[-\n]", text, re.MULTILINE)
    if table is None:
        raise missing(f"end of the table {title!r}")
    header = re.split(r"\s{2,}", table[1])
    rows = [line.split() for line in table[2].splitlines()]
    for row in rows:
        if len(row) != len(header):
            raise RefusalError(f"{title}: found {' '.join(row)!r}, expected {len(header)} cells")
    return [dict(zip(header, row, strict=True)) for row in rows]


def _ruled_tables(text: str) -> list[Row]:
    """Reads the whole rows of all tables drawn with + - and |, each under its own header."""
    rows = []
    for table in re.findall(r"^\+-.*\n(?:[|+].*\n?)+", text, re.MULTILINE):
        lines = [
            [cell.strip() for cell in line.split("|")[1:-1]]
            for line in table.splitlines()
            if line.startswith("|")
        ]
        rows += [
            dict(zip(lines[0], line, strict=True))
            for line in lines[1:]
            if len(line) == len(lines[0])
        ]
    return rows


def _first_row(rows: list[Row], column: str, names: tuple[str, ...]) -> Row:
    for row in rows:
        if row.get(column, "").rstrip("*") in names:  # A star refers to a footnote.
            return row
    raise missing(f"row {names[0]!r}")


def _stage(text: str) -> AreaStage:
    """Vivado writes the same layouts before it has placed anything."""
    early = re.search(r"^\| *Design State *: *(Synthesized|Optimized)", text, re.MULTILINE)
    return "estimated" if early else "fitted"
