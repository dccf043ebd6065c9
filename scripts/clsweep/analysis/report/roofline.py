# SPDX-License-Identifier: BSD-3-Clause
"""The roofline: each design's rate under the ceilings of memory and arithmetic."""

import math
from itertools import cycle, islice

import altair as alt

from clsweep.analysis import verdict, wording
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
from clsweep.analysis.report.study import Study, variant_of
from clsweep.support.columns import Row, positive

Roof = tuple[float, float]  # GFLOP/s and GB/s; infinite where unknown.

_WIDTH, _HEIGHT = 400, 300
_DASHES = ([1, 0], [8, 3], [4, 3], [1.5, 2.5], [8, 3, 2, 3])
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

    x = alt.X("x:Q", **log_axis(left, right, "Flops per byte of the plain format"))
    y = alt.Y("y:Q", **log_axis(bottom, top, "GFLOP/s"))
    # Roofs lie too close together for labels of their own, so a legend names them.
    names = list(dict.fromkeys(edge["roof"] for edge in edges))
    dashes = alt.StrokeDash(
        "roof:N",
        scale=alt.Scale(domain=names, range=list(islice(cycle(_DASHES), len(names)))),
        legend=alt.Legend(title=None, orient="top", direction="vertical", symbolSize=600),
    )
    chart = alt.layer(
        chart_of("edges")
        .mark_rule(color=INK, strokeWidth=1.5)
        .encode(x, y, alt.X2("x2:Q"), alt.Y2("y2:Q"), *([dashes] if names else [])),
        winner_rings(x, y),
        chart_of("points")
        .mark_point(filled=True, size=60, opacity=0.85)
        .encode(x, y, TIP, **by_variant(study.variants)),
    ).properties(width=_WIDTH, height=_HEIGHT)
    winners = [_point(ranking[0]) for ranking in rankings if ranking and not only_winners]
    spec = spec_of(chart, edges=edges, winners=winners, points=points)
    caption = "The designs of one input stand in a column, and its winner is ringed."
    caption = "A point is the winner on one input." if only_winners else caption
    caption += " A point lies above a roof if its design moves less than the plain format."
    return Figure("roofline", "Roofline", caption, [View("", spec)])


def _has_rates(row: Row) -> bool:
    return all(positive(row, name) for name in ("gflops", "gbps", "time_ms"))


def _point(row: Row) -> Point:
    gflops, share = verdict.at_ranked_time(row, "gflops") or row["gflops"], verdict.share(row)
    rates = f"{wording.time(row)}, {wording.number(gflops, 3)} GFLOP/s"
    reached = f"{wording.percent(share)} of its limit" if share else ""
    return {
        "x": row["gflops"] / row["gbps"],
        "y": gflops,
        "variant": variant_of(row),
        "tip": wording.tip(row["design"], row.get("input", ""), rates, reached),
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
    edges, names = [], []
    if math.isfinite(gbps):
        names.append(f"{wording.number(gbps, 3)} GB/s from memory")
        edges.append({"x": left, "y": left * gbps, "x2": corner, "y2": corner * gbps})
    if math.isfinite(gflops):
        names.append(f"{wording.number(gflops, 3)} GFLOP/s")
        edges.append({"x": corner, "y": gflops, "x2": right, "y2": gflops})
    return [edge | {"roof": " and ".join(names)} for edge in edges]


def _cache_levels(rows: list[Row]) -> list[tuple[float, Row]]:
    """Pairs each measured cache with the ceiling of arithmetic at which its roof ends."""
    known = [
        row for row in rows if isinstance(row.get("caches"), list) and positive(row, "peak_gflops")
    ]
    return [(row["peak_gflops"], level) for row in known[:1] for level in row["caches"]]


def _cache_edge(gflops: float, level: Row, left: float) -> Point:
    gbps = level["gbps"]
    name = f"{wording.number(gbps, 3)} GB/s from a cache of {wording.size(level['bytes'])}"
    return {"x": left, "y": left * gbps, "x2": gflops / gbps, "y2": gflops, "roof": name}
