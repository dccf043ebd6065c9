# SPDX-License-Identifier: BSD-3-Clause
"""The chart that a report on several inputs opens with."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence

import altair as alt

from clsweep.analysis import ranks, verdict, wording
from clsweep.analysis.estimate import Estimate
from clsweep.analysis.report.bars import Bar, bar_chart, with_means
from clsweep.analysis.report.figure import (
    Figure,
    Spec,
    View,
    by_variant,
    chart_of,
    log_axis,
    spec_of,
)
from clsweep.analysis.report.study import Study, variant_of
from clsweep.support.columns import Row, positive
from clsweep.support.groups import grouped

_MOST_NAMES = 50  # With more inputs than this, a performance profile says more than bars.
_WORST_RATIO = 8
_SPEEDUP = {
    "library": "Speed-up over the fastest library",
    "incumbent": "Speed-up over the incumbent",
}


def overview(studies: Sequence[Study]) -> Figure | None:
    """Takes the studies that have a winner."""
    # With several devices the colours are theirs, and otherwise they are the precisions'.
    series = "label" if len({study.device for study in studies}) > 1 else "precision"
    palette = list(dict.fromkeys(study.rows[0].get(series, "") for study in studies))
    groups = grouped(
        (study.operation if series == "label" else study.rows[0].get("operation", ""), study)
        for study in studies
    )
    views: list[View] = []
    if len(groups) > 1:  # The rates of different operations do not belong on one axis.
        views += _bars(studies, "Everything", series, palette, _share)
    for name, group in groups.items():
        inputs = {each for study in group for each in study.rankings}
        if len(inputs) > _MOST_NAMES:
            views += [View(study.title, _profile(study)) for study in group]
        elif len(inputs) > 1:
            views += _bars(group, name if len(groups) > 1 else "", series, palette, verdict.rate)
    caption = next((study.off_target for study in studies if study.off_target), "")
    return Figure("overview", "The winners", caption, views) if views else None


def _share(row: Row) -> tuple[float, str] | None:
    return (share, "Share of its own limit, %") if (share := verdict.share(row)) else None


def _bars(
    studies: Sequence[Study],
    label: str,
    series: str,
    palette: list[str],
    measure: Callable[[Row], tuple[float, str] | None],
) -> Iterator[View]:
    """Charts the speed-ups if every winner has one, and else each known `measure`."""
    winners = [row for study in studies for row in study.winners]
    inputs = wording.short_inputs([row.get("input", "") for row in winners])
    naming = [c for c in ("operation", "precision") if c != series and c in ranks.varying(winners)]
    by_speedup = all(map(verdict.speedup, winners))
    bars, title = [], _SPEEDUP[verdict.rival(winners)]
    for row in winners:
        estimate = verdict.speedup(row) if by_speedup else None
        if not by_speedup and (found := measure(row)):
            estimate, title = _with_interval(found[0], ranks.time_of(row)), found[1]
        if estimate:
            words = [*(row.get(column, "") for column in naming), inputs[row.get("input", "")]]
            tip = wording.tip(row["design"], wording.time(row))
            bars.append(Bar(" ".join(words), row.get(series, ""), estimate, tip))
    if 0 < len({bar.name for bar in bars}) <= _MOST_NAMES:
        yield View(label, bar_chart(with_means(bars), title, palette, is_ratio=by_speedup))


def _with_interval(rate: float, time: Estimate) -> Estimate:
    work = rate * time.value
    return Estimate(rate, time.interval and (work / time.interval[1], work / time.interval[0]))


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
    title = f"Performance profile over {len(study.rankings):,} inputs"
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
