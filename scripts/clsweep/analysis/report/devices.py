# SPDX-License-Identifier: BSD-3-Clause
"""The chart of several devices' winners, each against the first device's."""

from clsweep.analysis import wording
from clsweep.analysis.report.bars import Bar, bar_chart
from clsweep.analysis.report.figure import Figure, View
from clsweep.analysis.side_by_side import MEAN, SideBySide

_LINES_IN_A_VIEW = 25


def devices_chart(found: SideBySide) -> Figure:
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
