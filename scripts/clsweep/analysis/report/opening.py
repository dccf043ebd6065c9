# SPDX-License-Identifier: BSD-3-Clause
"""What a report shows before its studies."""

from collections.abc import Sequence
from dataclasses import dataclass

from clsweep.analysis import wording
from clsweep.analysis.report.bars import Bar, bar_chart
from clsweep.analysis.report.figure import Figure, View
from clsweep.analysis.report.overview import overview
from clsweep.analysis.report.study import Study
from clsweep.analysis.report.table import winners_table
from clsweep.analysis.side_by_side import MEAN, SideBySide, side_by_side
from clsweep.analysis.tables import Table

_MOST_ROWS = 60  # A longer table follows the charts, which it would push out of sight.
_LINES_IN_A_VIEW = 25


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
        chart = [_devices_chart(devices)] if devices.means else []
        return Opening("Devices side by side", devices.table(), chart + winners)
    if len(timed) > 1:
        title = " on ".join(filter(None, ("The winners", timed[0].device)))
        return Opening(title, winners_table(timed, for_a_paper=False), winners)
    return Opening("", None, winners)


def _devices_chart(found: SideBySide) -> Figure:
    lines = [line for line in found.lines if line.ratios]
    inputs = wording.short_inputs([line.input for line in lines])
    means = [Bar(MEAN, device, mean) for device, mean in found.means.items() if lines[1:]]
    title = f"Time over the time on {found.devices[0]}; less is faster"
    views = []
    for first in range(0, len(lines), _LINES_IN_A_VIEW):
        shown = lines[first : first + _LINES_IN_A_VIEW]
        bars = [
            Bar(
                " ".join(filter(None, (line.operation, line.precision, inputs[line.input]))),
                device,
                ratio,
                line.winners[device]["design"],
            )
            for line in shown
            for device, ratio in line.ratios.items()
        ]
        label = f"problems {first + 1} to {first + len(shown)}" if shown != lines else ""
        views.append(View(label, bar_chart(bars + means, title, found.devices, is_ratio=True)))
    caption = "A bar compares two winners, and a line is its 95% interval."
    return Figure("devices", "Winner against winner", caption, views)
