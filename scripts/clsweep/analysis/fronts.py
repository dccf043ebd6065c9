# SPDX-License-Identifier: BSD-3-Clause
"""What speed costs in FPGA area. No front mixes areas that were counted differently."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from clsweep.analysis import ranks, verdict, wording
from clsweep.analysis.tables import Cells, Table
from clsweep.search.pareto import by_area_basis, pareto_front
from clsweep.support.columns import Row, is_number

# The first of these columns that the rows have stands for area.
RESOURCES = {"logic": "Logic", "ram_blocks": "RAM blocks", "dsp": "DSP", "registers": "Registers"}
_CLOCKS = {"fmax_mhz": "Fmax, MHz", "clock_mhz": "Clock, MHz"}


@dataclass(frozen=True)
class Front:
    basis: str  # How the area was counted, as in "ALM, chip, fitted".
    area: str  # The column that stands for area.
    rows: list[Row]
    best: list[Row]  # No other row beats these in both time and area. The fastest comes first.

    def table(self) -> Table:
        first = self.best[0]
        notes = [f"Area: {self.basis}."] if self.basis else []
        if device := first.get("label", first.get("device")):
            notes.append(f"Times are from {device}.")
        notes += filter(None, [verdict.off_target(first)])
        rows = [_cells(number, row) for number, row in enumerate(self.best, start=1)]
        return Table.of(("No.", "Design"), rows, (), notes)


def fronts_of(ranking: Sequence[Row]) -> Iterator[Front]:
    for basis, area, rows in with_area([row for row in ranking if ranks.time_of(row).value > 0]):
        points = [{"time": ranks.time_of(row).value, "area": row[area], "row": row} for row in rows]
        best = [point["row"] for point in pareto_front(points, ("time", "area"))]
        yield Front(basis, area, rows, best)


def with_area(rows: Sequence[Row]) -> Iterator[tuple[str, str, list[Row]]]:
    """Yields each basis's label, the column that stands for area, and the rows with that column."""
    for basis, group in by_area_basis(rows).items():
        for area in RESOURCES:
            if sized := [row for row in group if is_number(row.get(area))]:
                yield basis, area, sized
                break


def _cells(number: int, row: Row) -> Cells:
    time = wording.number(ranks.time_of(row).value)
    cells = {"No.": str(number), "Design": row["design"]}
    cells["Time, ms" if "time_ms" in row else "Time"] = time
    for column, title in (RESOURCES | _CLOCKS).items():
        cells[title] = wording.number(row[column]) if is_number(row.get(column)) else ""
    return cells
