# SPDX-License-Identifier: BSD-3-Clause
"""What the knobs do: each by itself, and in pairs."""

import math
from dataclasses import dataclass
from itertools import combinations

import altair as alt

from clsweep.analysis import wording
from clsweep.analysis.report.figure import (
    INK,
    SPEED,
    TIP,
    Figure,
    Point,
    Spec,
    View,
    by_variant,
    chart_of,
    label_angle,
    spec_of,
    speed_cell,
    speed_grid,
)
from clsweep.analysis.report.study import Design, Study, variant_of
from clsweep.support.columns import is_number
from clsweep.support.groups import grouped

_POINTS_PER_VALUE = 60  # More points would hide each other.
_PANELS_IN_A_ROW = 5
_PAIRED_KNOBS = 8
_VALUES_IN_A_MAP = 24
_GOLDEN = 0.618034  # Multiples of this ratio spread points evenly, and alike in every report.


@dataclass(frozen=True)
class Knob:
    name: str
    designs: dict[str, list[Design]]  # The values are in order, each with its fastest design first.

    @property
    def effect(self) -> float:
        """What the worst value costs when all other knobs are at their best."""
        best = [designs[0].speed for designs in self.designs.values()]
        return max(best) - min(best)


def knob_effects(study: Study) -> Figure | None:
    knobs = _varied_knobs(study)
    if not knobs:
        return None
    rows = math.ceil(len(knobs) / _PANELS_IN_A_ROW)
    columns = math.ceil(len(knobs) / rows)
    width, height = 540 // columns, 300 if rows == 1 else 124
    datasets, panels = {}, []
    for index, knob in enumerate(knobs):
        datasets[f"knob{index}"] = _points(knob)
        panel = _panel(f"knob{index}", knob, study.variants, width, leftmost=index % columns == 0)
        panels.append(panel.properties(width=width, height=height))
    chart = alt.concat(*panels, columns=columns, spacing=14)
    caption = "A point is a design, and a bar the best at that value."
    if any(len(each) > _POINTS_PER_VALUE for knob in knobs for each in knob.designs.values()):
        caption += f" A value shows {_POINTS_PER_VALUE} designs, from its best to its worst."
    if len(study.rankings) > 1:
        caption += " Speeds are geometric means over inputs."
    return Figure("knobs", "Effect of each knob", caption, [View("", spec_of(chart, **datasets))])


def heat_maps(study: Study) -> Figure | None:
    knobs = [knob for knob in _varied_knobs(study) if len(knob.designs) <= _VALUES_IN_A_MAP]
    pairs = [(*pair, _cells(study, *pair)) for pair in combinations(knobs[:_PAIRED_KNOBS], 2)]
    # Knobs of different variants never meet, and a map with holes is a poor one to open with.
    pairs = [(down, across, cells) for down, across, cells in pairs if len(cells) > 1]
    pairs.sort(key=lambda pair: len(pair[2]) < 0.7 * len(pair[0].designs) * len(pair[1].designs))
    if not pairs:
        return None
    views = [
        View(f"{down.name} and {across.name}", _heat_map(down, across, cells), exported=index == 0)
        for index, (down, across, cells) in enumerate(pairs)
    ]
    caption = "A cell is the best design with these two values. An empty one has no timed design."
    return Figure("heat-map", "Two knobs together", caption, views)


def _varied_knobs(study: Study) -> list[Knob]:
    """Lists the strongest knob first. A design counts only for the knobs that its variant has."""
    knobs = []
    for name in ("variant", *study.knobs):
        by_value = grouped((each.row[name], each) for each in study.designs if name in each.row)
        values = sorted(by_value, key=lambda v: (0, v) if is_number(v) else (1, str(v)))
        if len(values) > 1:
            knobs.append(Knob(name, {wording.knob_value(v): by_value[v] for v in values}))
    return sorted(knobs, key=lambda knob: -knob.effect)


def _points(knob: Knob) -> list[Point]:
    return [
        {
            "value": value,
            "speed": round(design.speed, 2),
            "offset": round((0.5 + place * _GOLDEN) % 1 - 0.5, 2),
            "variant": variant_of(design.row),
            "tip": _tip(design),
        }
        for value, designs in knob.designs.items()
        for place, design in enumerate(_evenly(designs, _POINTS_PER_VALUE))
    ]


def _evenly(designs: list[Design], most: int) -> list[Design]:
    if len(designs) <= most:
        return designs
    return [designs[step * (len(designs) - 1) // (most - 1)] for step in range(most)]


def _tip(design: Design) -> str:
    return wording.tip(design.name, f"{wording.percent(design.speed)} of the winner's speed")


def _panel(
    dataset: str, knob: Knob, variants: list[str], width: int, leftmost: bool
) -> alt.LayerChart:
    x = alt.X(
        "value:N",
        scale=alt.Scale(domain=list(knob.designs), type="point", padding=0.5),
        axis=alt.Axis(
            title=knob.name,
            titleColor=INK,
            labelAngle=label_angle(knob.designs, width),
            labelOverlap=len(knob.designs) > width / 13,
        ),
    )
    y = alt.Y(
        "speed:Q",
        scale=alt.Scale(domain=[0, 100]),
        axis=alt.Axis(title=SPEED if leftmost else None, labels=leftmost, values=[0, 50, 100]),
    )
    spread = min(0.65 * width / len(knob.designs), 48)
    offset = alt.ExprRef(f"datum.offset * {spread}")
    best = chart_of(dataset).mark_tick(color=INK, opacity=1, size=spread + 4, thickness=1.5)
    designs = chart_of(dataset).mark_point(filled=True, size=36, opacity=0.8, xOffset=offset)
    return alt.LayerChart(
        layer=[
            best.encode(x, y.copy().aggregate("max")),
            designs.encode(x, y, TIP, **by_variant(variants)),
        ]
    )


def _cells(study: Study, down: Knob, across: Knob) -> list[Point]:
    best: dict[tuple[object, object], Design] = {}
    for design in study.designs:
        if down.name in design.row and across.name in design.row:
            best.setdefault((design.row[down.name], design.row[across.name]), design)
    return [
        {"y": wording.knob_value(y), "x": wording.knob_value(x), "tip": _tip(design)}
        | speed_cell(design.speed)
        for (y, x), design in best.items()
    ]


def _heat_map(down: Knob, across: Knob, cells: list[Point]) -> Spec:
    def channel(knob: Knob, angle: int) -> Spec:
        axis = alt.Axis(title=knob.name, titleColor=INK, labelAngle=angle, domain=False)
        return {"scale": alt.Scale(domain=list(knob.designs)), "axis": axis}

    width, height = max(320, 28 * len(across.designs)), max(240, 20 * len(down.designs))
    grid = speed_grid(
        "cells",
        alt.X("x:N", **channel(across, label_angle(across.designs, width))),
        alt.Y("y:N", **channel(down, 0)),
    )
    return spec_of(grid.properties(width=width, height=height), cells=cells)
