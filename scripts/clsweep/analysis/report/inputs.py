# SPDX-License-Identifier: BSD-3-Clause
"""Designs against inputs: whether one design serves them all."""

import altair as alt

from clsweep.analysis import ranks, wording
from clsweep.analysis.report.figure import (
    VERMILION,
    Figure,
    Point,
    Spec,
    View,
    label_angle,
    spec_of,
    speed_cell,
    speed_grid,
)
from clsweep.analysis.report.study import Study
from clsweep.support.columns import FAILED_STATUSES, Row

_LEADERS = 12
_INPUTS_IN_A_VIEW = 20
_CELL_HEIGHT = 22


def designs_against_inputs(study: Study) -> Figure | None:
    inputs = list(study.rankings)
    if len(inputs) < 2:
        return None
    views = []
    for first in range(0, len(inputs), _INPUTS_IN_A_VIEW):
        shown = inputs[first : first + _INPUTS_IN_A_VIEW]
        label = f"inputs {first + 1} to {first + len(shown)}" if shown != inputs else ""
        views.append(View(label, _grid(study, shown)))
    caption = "Each input's winner and the best designs on average. A cross is a failure."
    return Figure("inputs", "Designs against inputs", caption, views)


def _grid(study: Study, inputs: list[str]) -> Spec:
    chosen = {design.name for design in study.designs[:_LEADERS]}
    chosen |= {study.rankings[name][0]["design"] for name in inputs}
    if overall := study.overall:
        chosen.add(overall.design)
    designs = [design.name for design in study.designs if design.name in chosen]
    short = wording.short_inputs(inputs)
    cells = [
        {"x": short[name], "y": row["design"]} | _cell(row, study.rankings[name][0])
        for name in inputs
        for row in study.contests[name]
        if row["design"] in chosen
    ]
    width = max(260, 36 * len(inputs))
    angle = label_angle(short.values(), width)
    plain = {"title": None, "domain": False, "ticks": False, "labelPadding": 6}
    x = alt.X("x:N", scale=alt.Scale(domain=[*short.values()]), axis={**plain, "labelAngle": angle})
    y = alt.Y("y:N", scale=alt.Scale(domain=designs), axis=plain)
    grid = speed_grid("cells", x, y).properties(width=width, height=_CELL_HEIGHT * len(designs))
    return spec_of(grid, cells=cells)


def _cell(row: Row, winner: Row) -> Point:
    heading = (row["design"], row.get("input", ""))
    if ranks.is_timed(row):
        speed = 100 / (1 + ranks.loss(row, winner))
        share = f"{wording.time(row)}, {wording.percent(speed)} of the winner's speed"
        return speed_cell(speed) | {"tip": wording.tip(*heading, share)}
    status = str(row.get("status", "no time"))
    mark = "\N{MULTIPLICATION SIGN}" if status in FAILED_STATUSES else "\N{EN DASH}"
    return {"speed": 0, "text": mark, "ink": VERMILION, "tip": wording.tip(*heading, status)}
