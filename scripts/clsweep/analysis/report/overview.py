# SPDX-License-Identifier: BSD-3-Clause
"""The chart that a report on several inputs opens with."""

import statistics
from collections import defaultdict
from collections.abc import Iterator, Sequence

import altair as alt

from clsweep.analysis import ranks
from clsweep.analysis.report import wording
from clsweep.analysis.report.figure import (
    BLUE,
    INK,
    TIP,
    Figure,
    Point,
    Spec,
    View,
    by_variant,
    chart_of,
    label_angle,
    log_axis,
    spec_of,
)
from clsweep.analysis.report.study import Study, positive, variant_of
from clsweep.support.columns import Row

_MOST_BARS = 50  # With more inputs than this, a performance profile says more than bars.
_MEAN = "Geometric mean"
_TITLES = {
    "speedup": "Speed-up over the fastest library",
    "gflops": "GFLOP/s",
    "items_per_s": "Items a second",
    "limit_percent": "Share of its own limit, %",
}
_WORST_RATIO = 8


def overview(studies: Sequence[Study]) -> Figure | None:
    groups: dict[tuple[object, ...], list[Study]] = defaultdict(list)
    for study in (each for each in studies if each.rankings):
        key = tuple(map(study.rows[0].get, ("operation", "device", "device_setup", "cache")))
        groups[key].append(study)
    views = [view for group in groups.values() for view in _views_of(group, len(groups) > 1)]
    if len(groups) > 1:
        # The rates of different operations or devices do not belong on one axis.
        everything = [study for group in groups.values() for study in group]
        views[:0] = _bars(everything, "Everything", ("speedup", "limit_percent"))
    caption = next((study.off_target for study in studies if study.off_target), "")
    return Figure("overview", "The winners", caption, views) if views else None


def _views_of(group: list[Study], is_named: bool) -> Iterator[View]:
    inputs = {name for study in group for name in study.rankings}
    if len(inputs) > _MOST_BARS:
        yield from (View(study.title, _profile(study)) for study in group)
    elif len(inputs) > 1:
        label = group[0].title_without("precision") if is_named else ""
        yield from _bars(group, label, ("speedup", "gflops", "items_per_s"))


def _bars(studies: list[Study], label: str, measures: Sequence[str]) -> list[View]:
    """Charts the first measure that every winner has, if there is such a measure."""
    winners = [row for study in studies for row in study.winners]
    measure = next((m for m in measures if all(positive(row, m) for row in winners)), None)
    if not measure:
        return []
    naming = [name for name in ranks.varying(winners) if name != "precision"]
    points = [_bar(row, naming, measure) for row in winners]
    names = list(dict.fromkeys(point["x"] for point in points))
    if len(names) > _MOST_BARS:
        return []
    precisions = sorted({point["precision"] for point in points})
    for precision in precisions:
        mean = statistics.geometric_mean(p["y"] for p in points if p["precision"] == precision)
        text = wording.number(mean, 3)
        tip = wording.tip(_MEAN, precision, text)
        points.append({"x": _MEAN, "y": mean, "precision": precision, "text": text, "tip": tip})

    names.append(_MEAN)
    width = min(1040, max(420, 44 * len(precisions) * len(names)))
    axis = alt.Axis(title=None, labelAngle=label_angle(names, width), labelLimit=170)
    place = (
        alt.X("x:N", scale=alt.Scale(domain=names), axis=axis),
        alt.XOffset("precision:N", scale=alt.Scale(domain=precisions)),
        alt.Y("y:Q", title=_TITLES[measure]),
    )
    legend = alt.Legend(title=None, orient="top") if len(precisions) > 1 else None
    colours = alt.Scale(domain=precisions, range=[BLUE, "#e69f00", "#009e73"])
    par = chart_of("par").mark_rule(color=INK, strokeDash=[4, 3]).encode(alt.Y("y:Q"))
    has_room = width / len(points) >= 30
    chart = alt.layer(
        chart_of("points")
        .mark_bar()
        .encode(*place, TIP, alt.Color("precision:N", scale=colours, legend=legend)),
        chart_of("numbers")
        .mark_text(
            color=INK,
            fontSize=11,
            **({"dy": -7} if has_room else {"angle": 270, "dx": 4, "align": "left"}),
        )
        .encode(*place, text=alt.Text("text:N")),
        *([par] if measure == "speedup" else []),
    ).properties(width=width, height=260)
    numbers = points if has_room else points[-len(precisions) :]
    return [View(label, spec_of(chart, points=points, numbers=numbers, par=[{"y": 1}]))]


def _bar(row: Row, naming: list[str], measure: str) -> Point:
    name = " ".join(str(row.get(column, "")) for column in naming)
    text = wording.number(row[measure], 3)
    tip = wording.tip(name, row["design"], f"{_TITLES[measure]}: {text}", wording.sweep_time(row))
    return {
        "x": name,
        "y": row[measure],
        "precision": row.get("precision", ""),
        "text": text,
        "tip": tip,
    }


def _profile(study: Study) -> Spec:
    """Dolan and Moré's performance profile, of each variant's best design and of each library."""
    ratios: dict[str, list[float]] = defaultdict(list)
    for name, ranking in study.rankings.items():
        times = _relative_times(ranking, ranks.libraries(study.contests[name]))
        for variant, time in times.items():
            ratios[variant].append(time / min(times.values()))
    widest = min(_WORST_RATIO, 1.05 * max(map(max, ratios.values())))
    points = [
        {"x": x, "y": 100 * solved / len(study.rankings), "variant": variant}
        for variant, each in ratios.items()
        for x, solved in _steps(sorted(each), widest).items()
    ]
    x = alt.X("x:Q", **log_axis(1, widest, "Time, as a multiple of the best on that input"))
    y = alt.Y("y:Q", title="Inputs within that time, %", scale=alt.Scale(domain=[0, 100]))
    look = by_variant(sorted(ratios))["color"]
    lines = chart_of("points").mark_line(interpolate="step-after", strokeWidth=2)
    dashes = alt.StrokeDash(
        "variant:N", legend=look["legend"], scale=alt.Scale(domain=sorted(ratios))
    )
    title = f"Performance profile over {len(study.rankings):,} inputs. {_means(study)}"
    chart = lines.encode(x, y, look, dashes).properties(width=760, height=300, title=title)
    return spec_of(chart, points=points)


def _relative_times(ranking: list[Row], libraries: list[Row]) -> dict[str, float]:
    """Uses speed-ups where libraries take part, since a speed-up compares like clocks."""
    rows = [*ranking, *libraries]
    by_speedup = all(positive(row, "speedup") for row in rows)
    times: dict[str, float] = {}
    for row in rows if by_speedup else ranking:
        time = 1 / row["speedup"] if by_speedup else 1 + ranks.loss(row, ranking[0])
        times[variant_of(row)] = min(time, times.get(variant_of(row), time))
    return times


def _steps(ratios: list[float], widest: float) -> dict[float, int]:
    steps = {1.0: 0} | {round(x, 3): at for at, x in enumerate(ratios, start=1) if x < widest}
    return steps | {widest: max(steps.values())}


def _means(study: Study) -> str:
    means = [
        form.format(wording.number(statistics.geometric_mean(values), 3))
        for name, form in (("gflops", "{} GFLOP/s"), ("speedup", "{}x the fastest library"))
        if (values := list(filter(None, (positive(row, name) for row in study.winners))))
    ]
    return f"The winners in geometric mean: {' and '.join(means)}." if means else ""
