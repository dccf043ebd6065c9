# SPDX-License-Identifier: BSD-3-Clause
"""The charts of FPGA area: the Pareto front, and the designs that have no time."""

import itertools
import math

import altair as alt

from clsweep.analysis import ranks, wording
from clsweep.analysis.fronts import RESOURCES, Front, fronts_of, with_area
from clsweep.analysis.report.figure import (
    INK,
    TIP,
    Figure,
    Point,
    Spec,
    View,
    by_variant,
    chart_of,
    log_axis,
    spec_of,
)
from clsweep.analysis.report.study import Study, variant_of
from clsweep.support.columns import Row, is_number

_WIDTH, _HEIGHT = 600, 340
_ROOM = 15  # A point or its number needs a square of this many pixels.


def fronts(study: Study) -> Figure | None:
    views = [
        View("; ".join(filter(None, (name, front.basis))), _front(study, front), front.table())
        for name, ranking in study.rankings.items()
        for front in fronts_of(ranking)
    ]
    caption = "No design beats a numbered one in both time and area."
    return Figure("front", "Pareto front of time and area", caption, views) if views else None


def untimed_areas(study: Study) -> Figure | None:
    """Charts the designs that are built but not run, or run only on an emulator."""
    timed = {design.name for design in study.designs}
    untimed = {row["design"]: row for row in study.rows if row["design"] not in timed}
    views = [
        View(basis, _areas(study, rows, area, basis))
        for basis, area, rows in with_area(list(untimed.values()))
    ]
    caption = "A point is a design that has an area, but no time on hardware."
    return Figure("area", "Area", caption, views) if views else None


def _front(study: Study, front: Front) -> Spec:
    points, best = (
        [_point(row, front.area, ranks.time_of(row).value, wording.time(row)) for row in rows]
        for rows in (front.rows, front.best)
    )
    areas, times = ([point[axis] for point in points] for axis in "xy")
    margin = (max(areas) - min(areas)) / 12 or max(areas) / 12 or 1
    across = (min(areas) - margin, max(areas) + margin)
    spread = max(1.2, (max(times) / min(times)) ** 0.1)
    up = (min(times) / spread, max(times) * spread)
    x = _area_axis(front.area, front.basis).scale(domain=across, nice=False, zero=False)
    y = alt.Y("y:Q", **log_axis(*up, f"Time, {study.unit}" if study.unit else "Time"))
    dots = {"tooltip": TIP, **by_variant(study.variants)}
    numbers = chart_of("numbers")
    chart = alt.layer(
        chart_of("front")
        .mark_line(color=INK, strokeWidth=1, interpolate="step-after")
        .encode(x, y),
        chart_of("points").mark_point(filled=True, size=26, opacity=0.4).encode(x, y, **dots),
        numbers.mark_rule(color=INK, strokeWidth=0.4).encode(x, y, alt.X2("x2:Q"), alt.Y2("y2:Q")),
        numbers.mark_circle(color="white", size=190, opacity=0.9).encode(x, y),
        numbers.mark_text(color=INK, fontSize=11).encode(x, y, text=alt.Text("text:N")),
        chart_of("front")
        .mark_point(filled=True, size=70, opacity=1, stroke=INK, strokeWidth=1.5)
        .encode(x, y, **dots),
    ).properties(width=_WIDTH, height=_HEIGHT)
    return spec_of(chart, points=points, front=best, numbers=_numbers(best, across, up))


def _numbers(
    best: list[Point], across: tuple[float, float], up: tuple[float, float]
) -> list[Point]:
    """Puts each point's number at the nearest place that no point or other number has taken."""
    x_step, y_step = (across[1] - across[0]) / _WIDTH, math.log(up[1] / up[0]) / _HEIGHT
    pixels = [((p["x"] - across[0]) / x_step, math.log(p["y"] / up[0]) / y_step) for p in best]
    steps = range(-12 * _ROOM, 13 * _ROOM, _ROOM)
    # No design lies below and to the left of a front, so that side comes first.
    moves = sorted(
        itertools.product(steps, steps), key=lambda move: math.hypot(move[0] + 4, move[1] + 4)
    )
    taken, numbers = list(pixels), []
    for number, (point, (left, bottom)) in enumerate(zip(best, pixels, strict=True), start=1):
        for x, y in ((left + dx, bottom + dy) for dx, dy in moves):
            is_inside = _ROOM / 2 < x < _WIDTH - _ROOM / 2 and _ROOM / 2 < y < _HEIGHT - _ROOM / 2
            if is_inside and all(max(abs(x - a), abs(y - b)) > _ROOM - 0.5 for a, b in taken):
                taken.append((x, y))
                place = {"x": across[0] + x * x_step, "y": up[0] * math.exp(y * y_step)}
                numbers.append(place | {"x2": point["x"], "y2": point["y"], "text": number})
                break
    return numbers


def _areas(study: Study, rows: list[Row], area: str, basis: str) -> Spec:
    """Plots area against Fmax if every design has an Fmax, and otherwise in order of size."""
    if all(is_number(row.get("fmax_mhz")) for row in rows):
        y = alt.Y("y:Q", title="Fmax, MHz", scale=alt.Scale(zero=False, padding=12))
        points = [_point(row, area, row["fmax_mhz"], f"{row['fmax_mhz']:g} MHz") for row in rows]
    else:
        y = alt.Y("y:Q", axis=alt.Axis(title="Designs, from the smallest", tickMinStep=1))
        by_size = sorted(rows, key=lambda row: row[area])
        points = [_point(row, area, place, "") for place, row in enumerate(by_size, start=1)]
    chart = (
        chart_of("points")
        .mark_point(filled=True, size=50, opacity=0.8)
        .encode(_area_axis(area, basis), y, TIP, **by_variant(study.variants))
    )
    return spec_of(chart.properties(width=_WIDTH, height=_HEIGHT), points=points)


def _area_axis(area: str, basis: str) -> alt.X:
    axis = alt.Axis(title=f"{area} ({basis})" if basis else area, tickCount=6)
    return alt.X("x:Q", scale=alt.Scale(zero=False, padding=12, nice=False), axis=axis)


def _point(row: Row, area: str, y: float, y_text: str) -> Point:
    used = (f"{name} {wording.number(row[name])}" for name in RESOURCES if is_number(row.get(name)))
    tip = wording.tip(row["design"], y_text, ", ".join(used))
    return {"x": row[area], "y": y, "variant": variant_of(row), "tip": tip}
