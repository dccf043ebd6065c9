# SPDX-License-Identifier: BSD-3-Clause
"""What speed costs in FPGA area. No chart mixes areas that were counted differently."""

from collections.abc import Iterator

import altair as alt

from clsweep.analysis import ranks
from clsweep.analysis.report import wording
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
from clsweep.analysis.report.study import AREAS, Study, variant_of
from clsweep.search.pareto import by_area_basis, is_number, pareto_front
from clsweep.support.columns import Row

_SIZE = {"width": 600, "height": 300}


def fronts(study: Study) -> Figure | None:
    views = []
    for name, ranking in study.rankings.items():
        drawable = [row for row in ranking if ranks.sweep_time(row) > 0]
        for basis, area, rows in _with_area(drawable):
            label = "; ".join(filter(None, (name, basis)))
            views.append(View(label, _front(study, rows, area, basis)))
    caption = "No design beats a ringed one in both time and area."
    return Figure("front", "Time against area", caption, views) if views else None


def untimed_areas(study: Study) -> Figure | None:
    """Charts the designs that are built but not run, or run only on an emulator."""
    timed = {design.name for design in study.designs}
    untimed = {row["design"]: row for row in study.rows if row["design"] not in timed}
    views = [
        View(basis, _areas(study, rows, area, basis))
        for basis, area, rows in _with_area(list(untimed.values()))
    ]
    caption = "A point is a design that has an area, but no time on hardware."
    return Figure("area", "Area", caption, views) if views else None


def _with_area(rows: list[Row]) -> Iterator[tuple[str, str, list[Row]]]:
    """Yields each basis's label, the column that stands for area, and the rows with that column."""
    for basis, group in by_area_basis(rows).items():
        for area in AREAS:
            if sized := [row for row in group if is_number(row.get(area))]:
                yield basis, area, sized
                break


def _front(study: Study, rows: list[Row], area: str, basis: str) -> Spec:
    points = [_point(row, area, ranks.sweep_time(row), wording.sweep_time(row)) for row in rows]
    times = [point["y"] for point in points]
    title = f"Time, {study.unit}" if study.unit else "Time"
    x = _area_axis(area, basis)
    y = alt.Y("y:Q", **log_axis(min(times) / 1.2, max(times) * 1.2, title))
    dots = {"tooltip": TIP, **by_variant(study.variants)}
    chart = alt.layer(
        chart_of("front")
        .mark_line(color=INK, strokeWidth=1, interpolate="step-after")
        .encode(x, y),
        chart_of("points").mark_point(filled=True, size=26, opacity=0.4).encode(x, y, **dots),
        chart_of("front")
        .mark_point(filled=True, size=70, opacity=1, stroke=INK, strokeWidth=1.5)
        .encode(x, y, **dots),
    )
    return spec_of(chart.properties(**_SIZE), points=points, front=pareto_front(points, ("x", "y")))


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
    return spec_of(chart.properties(**_SIZE), points=points)


def _area_axis(area: str, basis: str) -> alt.X:
    axis = alt.Axis(title=f"{area} ({basis})" if basis else area, tickCount=6)
    return alt.X("x:Q", scale=alt.Scale(zero=False, padding=12, nice=False), axis=axis)


def _point(row: Row, area: str, y: float, y_text: str) -> Point:
    used = (f"{name} {wording.number(row[name])}" for name in AREAS if is_number(row.get(name)))
    tip = wording.tip(row["design"], y_text, ", ".join(used))
    return {"x": row[area], "y": y, "variant": variant_of(row), "tip": tip}
