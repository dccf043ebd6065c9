# SPDX-License-Identifier: BSD-3-Clause
"""What a report shows before its studies."""

from collections.abc import Sequence
from dataclasses import dataclass

from clsweep.analysis.report.devices import devices_chart
from clsweep.analysis.report.figure import Figure
from clsweep.analysis.report.overview import overview
from clsweep.analysis.report.study import Study
from clsweep.analysis.report.table import winners_table
from clsweep.analysis.side_by_side import side_by_side
from clsweep.analysis.tables import Table

_MOST_ROWS = 60  # A longer table follows the charts, which it would push out of sight.


@dataclass(frozen=True)
class Opening:
    title: str
    table: Table | None
    figures: list[Figure]

    @property
    def table_is_long(self) -> bool:
        return self.table is not None and len(self.table.rows) > _MOST_ROWS


def opening_of(studies: Sequence[Study]) -> Opening:
    timed = [study for study in studies if study.rankings]
    winners = list(filter(None, [overview(timed)]))
    devices = side_by_side([row for study in timed for row in study.rows])
    if len(devices.devices) > 1:
        chart = [devices_chart(devices)] if devices.means else []
        return Opening("Devices side by side", devices.table(), chart + winners)
    if len(timed) > 1:
        title = " on ".join(filter(None, ("The winners", timed[0].device)))
        return Opening(title, winners_table(timed, for_a_paper=False), winners)
    return Opening("", None, winners)
