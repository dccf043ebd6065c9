# SPDX-License-Identifier: BSD-3-Clause
"""The roofline: each design's rate under the ceilings of memory and arithmetic."""

import math

import altair as alt

from clsweep.analysis import phrases
from clsweep.analysis.report import wording
from clsweep.analysis.report.figure import (
    INK,
    TIP,
    Figure,
    Point,
    View,
    by_variant,
    chart_of,
    log_axis,
    spec_of,
    winner_rings,
)
from clsweep.analysis.report.study import Study, positive, variant_of
from clsweep.support.columns import Row

Roof = tuple[float, float]  # GFLOP/s and GB/s; infinite where unknown.

_WIDTH, _HEIGHT = 400, 330
_MOST_COLUMNS = 3  # More columns of points would run into each other.


def roofline(study: Study) -> Figure | None:
    rankings = [list(filter(_has_rates, ranking)) for ranking in study.rankings.values()]
    if only_winners := len(rankings) > _MOST_COLUMNS:
        rankings = [ranking[:1] for ranking in rankings]
    rows = [row for ranking in rankings for row in reversed(ranking)]  # Winners are drawn last.
    if not rows:
        return None
    points = [_point(row) for row in rows]
    roofs = _roofs(rows)
    corners = [flops / rate for flops, rate in roofs if math.isfinite(flops * rate)]
    levels = _cache_levels(rows)
    corners += [flops / level["gbps"] for flops, level in levels]
    intensities = [point["x"] for point in points] + corners
    left, right = min(intensities) / 3, max(intensities) * 3
    edges = [edge for roof in roofs for edge in _edges(roof, left, right)]
    edges += [_cache_edge(flops, level, left) for flops, level in levels]
    heights = [point["y"] for point in points] + [e[end] for e in edges for end in ("y", "y2")]
    bottom, top = min(heights) / 1.5, max(heights) * 1.8

    x = alt.X("x:Q", **log_axis(left, right, "Flops per compulsory byte"))
    y = alt.Y("y:Q", **log_axis(bottom, top, "GFLOP/s"))
    # The memory roof rises a decade for each decade, whatever angle that is on the page.
    slope = math.atan2(_HEIGHT / math.log(top / bottom), _WIDTH / math.log(right / left))
    labels = [_label(edge, -math.degrees(slope)) for edge in edges]
    chart = alt.layer(
        chart_of("edges")
        .mark_rule(color=INK, strokeWidth=1.5)
        .encode(x, y, alt.X2("x2:Q"), alt.Y2("y2:Q"), alt.StrokeDash("dash:N", scale=None)),
        chart_of("labels")
        .mark_text(dy=-9, color=INK, fontSize=11)
        .encode(x, y, text=alt.Text("text:N"), angle=alt.Angle("angle:Q", scale=None)),
        winner_rings(x, y),
        chart_of("points")
        .mark_point(filled=True, size=60, opacity=0.85)
        .encode(x, y, TIP, **by_variant(study.variants)),
    ).properties(width=_WIDTH, height=_HEIGHT)
    winners = [_point(ranking[0]) for ranking in rankings if ranking and not only_winners]
    spec = spec_of(chart, edges=edges, labels=labels, winners=winners, points=points)
    caption = "The designs of one input stand in a column, and its winner is ringed."
    caption = "A point is the winner on one input." if only_winners else caption
    caption += " Dashed roofs are for data that fits a cache." if levels else ""
    return Figure("roofline", "Roofline", caption, [View("", spec)])


def _has_rates(row: Row) -> bool:
    return all(positive(row, name) for name in ("gflops", "gbps", "time_ms"))


def _point(row: Row) -> Point:
    rates = f"{wording.sweep_time(row)}, {wording.number(row['gflops'], 3)} GFLOP/s"
    share = phrases.share(row)
    light = f"{wording.percent(share)} {phrases.share_of_what(row)}" if share else ""
    return {
        "x": row["gflops"] / row["gbps"],
        "y": row["gflops"],
        "variant": variant_of(row),
        "tip": wording.tip(row["design"], row.get("input", ""), rates, light),
    }


def _roofs(rows: list[Row]) -> list[Roof]:
    """Returns a roof for each origin, since a folder may mix measured and datasheet ceilings."""
    peaks: dict[str, dict[str, float]] = {}
    for row in rows:
        known = peaks.setdefault(row.get("profile", ""), {})
        # At the speed of light, the rate that binds a row is at its peak.
        if (sol_ms := positive(row, "sol_ms")) and "bound" in row:
            rate = "gflops" if row["bound"] == "compute" else "gbps"
            known.setdefault(rate, row[rate] * row["time_ms"] / sol_ms)
        for rate in ("gflops", "gbps"):
            if peak := positive(row, f"peak_{rate}"):
                known[rate] = peak
    return [
        (known.get("gflops", math.inf), known.get("gbps", math.inf))
        for known in peaks.values()
        if known
    ]


def _edges(roof: Roof, left: float, right: float) -> list[Point]:
    gflops, gbps = roof
    corner = min(max(gflops / gbps, left), right)
    edges = []
    if math.isfinite(gbps):
        text = f"{wording.number(gbps, 3)} GB/s"
        edges.append({"x": left, "y": left * gbps, "x2": corner, "y2": corner * gbps, "text": text})
    if math.isfinite(gflops):
        text = f"{wording.number(gflops, 3)} GFLOP/s"
        edges.append({"x": corner, "y": gflops, "x2": right, "y2": gflops, "text": text})
    return [edge | {"dash": [1, 0]} for edge in edges]


def _cache_levels(rows: list[Row]) -> list[tuple[float, Row]]:
    """Pairs each measured cache with the ceiling of arithmetic at which its roof ends."""
    known = [
        row for row in rows if isinstance(row.get("caches"), list) and positive(row, "peak_gflops")
    ]
    return [(row["peak_gflops"], level) for row in known[:1] for level in row["caches"]]


def _cache_edge(gflops: float, level: Row, left: float) -> Point:
    size, gbps = level["bytes"], level["gbps"]
    room = f"{size / 1e6:.2g} MB" if size >= 1e6 else f"{size / 1e3:.0f} kB"
    text = f"{wording.number(gbps, 3)} GB/s up to {room}"
    return {
        "x": left,
        "y": left * gbps,
        "x2": gflops / gbps,
        "y2": gflops,
        "text": text,
        "dash": [4, 3],
    }


def _label(edge: Point, slope_degrees: float) -> Point:
    return {
        "x": math.sqrt(edge["x"] * edge["x2"]),
        "y": math.sqrt(edge["y"] * edge["y2"]),
        "text": edge["text"],
        "angle": 0 if edge["y"] == edge["y2"] else slope_degrees,
    }
