# SPDX-License-Identifier: BSD-3-Clause
"""Level bars with error bars. Each name has a line of its own, so none is cut or tilted."""

from collections.abc import Sequence
from dataclasses import dataclass

import altair as alt

from clsweep.analysis import wording
from clsweep.analysis.estimate import Estimate, geometric_mean
from clsweep.analysis.report.figure import (
    INK,
    TIP,
    Point,
    Spec,
    chart_of,
    colours_for,
    log_axis,
    spec_of,
)
from clsweep.analysis.side_by_side import MEAN
from clsweep.support.groups import grouped

_WIDTH, _BAR = 560, 15


@dataclass(frozen=True)
class Bar:
    name: str
    series: str
    estimate: Estimate
    tip: str = ""


def with_means(bars: Sequence[Bar]) -> list[Bar]:
    series = grouped((bar.series, bar.estimate) for bar in bars)
    means = (Bar(MEAN, name, geometric_mean(each)) for name, each in series.items() if each[1:])
    return [*bars, *means]


def bar_chart(bars: Sequence[Bar], title: str, palette: Sequence[str], is_ratio: bool) -> Spec:
    """`palette` lists all the report's series, so that each keeps its colour in every chart.

    A ratio's bar starts at 1 on a logarithmic axis, where twice as fast mirrors half as fast.
    """
    points = [_point(bar, is_ratio) for bar in bars]
    names = list(dict.fromkeys(bar.name for bar in bars))
    series = [each for each in palette if any(bar.series == each for bar in bars)]
    low, high = min(point["low"] for point in points), max(point["label_at"] for point in points)
    if is_ratio:
        low = min(low, 1) / 1.05
        channel = log_axis(low, high * (high / low) ** 0.12, title)
    else:
        channel = {
            "scale": alt.Scale(domain=[0, 1.12 * high], nice=False),
            "axis": alt.Axis(title=title, tickCount=6),
        }
    place = (
        alt.Y(
            "name:N",
            scale=alt.Scale(domain=names, paddingInner=0.25),
            axis=alt.Axis(title=None, ticks=False, labelPadding=6),
        ),
        alt.YOffset("series:N", scale=alt.Scale(domain=series, paddingInner=0.1)),
    )
    colours = dict(zip(palette, colours_for(palette), strict=True))
    legend = alt.Legend(title=None, orient="top", columns=2) if any(series) else None
    scale = alt.Scale(domain=series, range=[colours[each] for each in series])
    marks = chart_of("points")
    par = [chart_of("par").mark_rule(color=INK).encode(alt.X("x:Q", **channel))] if is_ratio else []
    chart = alt.layer(
        marks.mark_bar().encode(
            *place,
            alt.X("value:Q", **channel),
            alt.X2("start:Q"),
            TIP,
            alt.Color("series:N", scale=scale, legend=legend),
        ),
        marks.mark_bar(color=INK, height=1.5).encode(
            *place, alt.X("low:Q", **channel), alt.X2("high:Q")
        ),
        marks.mark_text(color=INK, fontSize=11, align="left", dx=4).encode(
            *place, alt.X("label_at:Q", **channel), text=alt.Text("text:N")
        ),
        *par,
    ).properties(width=_WIDTH, height=len(names) * (len(series) * _BAR + 8))
    return spec_of(chart, points=points, par=[{"x": 1}])


def _point(bar: Bar, is_ratio: bool) -> Point:
    value = bar.estimate.value
    low, high = bar.estimate.interval or (value, value)
    text = wording.factor(value) if is_ratio else wording.number(value, 3)
    told = wording.ratio(bar.estimate) if is_ratio else text
    return {
        **{"name": bar.name, "series": bar.series, "value": value, "low": low, "high": high},
        **{"start": int(is_ratio), "label_at": max(high, is_ratio), "text": text},
        "tip": wording.tip(bar.name, bar.series, told, bar.tip),
    }
