# SPDX-License-Identifier: BSD-3-Clause
"""The winner's rate over a size, for problems that differ in nothing else."""

import re
from collections import defaultdict

import altair as alt

from clsweep.analysis import ranks, verdict, wording
from clsweep.analysis.report.figure import (
    TIP,
    Figure,
    Spec,
    View,
    by_variant,
    chart_of,
    log_axis,
    spec_of,
    winner_rings,
)
from clsweep.analysis.report.study import Study, variant_of
from clsweep.support.groups import grouped

_SIZE = re.compile(r" (?!seed=|case=)(\w+)=(\d+)(?= |$)")
_MOST_VIEWS = 24


def over_sizes(study: Study) -> Figure | None:
    views = [
        View(f"{rest} over {axis}", chart)
        for (axis, rest), inputs in _curves(list(study.rankings)).items()
        if len(inputs) > 1 and (chart := _chart(study, axis, inputs))
    ]
    caption = "A line follows each variant's best design, and the winners are ringed."
    if views[_MOST_VIEWS:]:
        caption += f" These are the first {_MOST_VIEWS} of {len(views):,} curves."
    return Figure("sizes", "Over the size", caption, views[:_MOST_VIEWS]) if views else None


def _curves(labels: list[str]) -> dict[tuple[str, str], dict[int, str]]:
    """Maps an axis and the rest of a label to the input at each value of that axis."""
    families: dict[str, dict[str, dict[str, int]]] = defaultdict(dict)
    for label in labels:
        families[_SIZE.sub("", label)][label] = {n: int(v) for n, v in _SIZE.findall(label)}
    curves: dict[tuple[str, str], dict[int, str]] = defaultdict(dict)
    for family, sizes_of in families.items():
        # Sizes that are equal in every problem are one axis, such as m=n=k.
        known = dict.fromkeys(name for sizes in sizes_of.values() for name in sizes)
        axes = grouped((tuple(s.get(name) for s in sizes_of.values()), name) for name in known)
        for values, names in axes.items():
            for value, (label, sizes) in zip(values, sizes_of.items(), strict=True):
                others = (f"{name}={size}" for name, size in sizes.items() if name not in names)
                if value:
                    curves["=".join(names), " ".join([family, *others])][value] = label
    return curves


def _chart(study: Study, axis: str, inputs: dict[int, str]) -> Spec | None:
    points, winners, unit = [], [], ""
    for size, label in inputs.items():
        ranking = study.rankings[label]
        for row in {variant_of(row): row for row in reversed(ranking)}.values():
            if found := verdict.rate(row):
                rate, unit = found
                time = f"{wording.time(row)}, {wording.number(rate, 3)} {unit}"
                tip = wording.tip(ranks.name_of(row), label, time)
                points.append({"x": size, "y": rate, "variant": variant_of(row), "tip": tip})
                winners += points[-1:] if row is ranking[0] else []
    if not points:
        return None
    scale = log_axis(min(inputs) / 1.2, max(inputs) * 1.2, axis)
    scale["axis"].values = sorted(inputs)
    x, y = alt.X("x:Q", **scale), alt.Y("y:Q", title=unit)
    look = by_variant(study.variants)
    chart = alt.layer(
        chart_of("points").mark_line(strokeWidth=1.5).encode(x, y, color=look["color"]),
        winner_rings(x, y),
        chart_of("points").mark_point(filled=True, size=60, opacity=1).encode(x, y, TIP, **look),
    ).properties(width=400, height=280)
    return spec_of(chart, points=points, winners=winners)
