# SPDX-License-Identifier: BSD-3-Clause
"""What the charts share: their container, their look, and the parts that recur.

Field names are fixed. Text from the results enters a chart only as a value or a title, never as
a field or an expression, which Vega would interpret.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import chain, count, cycle, islice
from typing import Any

import altair as alt

from clsweep.analysis.tables import Table

Spec = dict[str, Any]
Point = dict[str, Any]

INK, MUTED, FAINT = "#1b2430", "#566170", "#e6e9ee"
# Okabe and Ito's colours, which colour-blind readers can tell apart. Shapes say the same again.
BLUE, VERMILION = "#0072b2", "#d55e00"
_COLOURS = (BLUE, "#e69f00", "#009e73", VERMILION, "#cc79a7", "#56b4e9", "#555555")
_SHAPES = (
    *("circle", "square", "triangle-up", "diamond"),
    *("cross", "triangle-down", "triangle-right", "triangle-left"),
)
SPEED = "Speed, % of the winner's"
TIP = alt.Tooltip("tip:N")

_LOOK = {
    "font": "Helvetica, Arial, DejaVu Sans, sans-serif",
    "background": "white",
    "aria": False,  # Vega builds ARIA labels as expressions from titles. The table has the data.
    "view": {"stroke": None},
    "title": {"color": INK, "fontSize": 12, "anchor": "start"},
    "axis": {
        **dict.fromkeys(("labelColor", "titleColor"), MUTED),
        **dict.fromkeys(("domainColor", "tickColor"), "#b9c0ca"),
        "gridColor": FAINT,
        "labelLimit": 0,  # No label is cut.
        "maxExtent": 2000,
        "labelFontSize": 11,
        "titleFontSize": 11,
        "titleFontWeight": "normal",
    },
    "legend": {
        **dict.fromkeys(("labelColor", "titleColor"), MUTED),
        "labelFontSize": 11,
        "titleFontWeight": "normal",
        "symbolOpacity": 1,
        "labelLimit": 0,
        "titleLimit": 0,
    },
}


@dataclass(frozen=True)
class View:
    """One of a figure's charts, such as the heat map of one pair of knobs."""

    label: str
    spec: Spec
    table: Table | None = None
    exported: bool = True


@dataclass(frozen=True)
class Figure:
    name: str
    title: str
    caption: str
    views: list[View]


def chart_of(dataset: str) -> alt.Chart:
    return alt.Chart(alt.NamedData(dataset))


def spec_of(chart: alt.TopLevelMixin, **datasets: list[Point]) -> Spec:
    """The data goes around Altair, which would copy and hash every point."""
    spec = chart.to_dict(validate=False)
    del spec["$schema"]  # Altair's Vega-Lite may be a version apart from vl-convert's.
    return spec | {"config": _LOOK, "datasets": datasets}


def colours_for(series: Sequence[str]) -> list[str]:
    """Beyond the colours that suit every reader, hues follow at the golden angle."""
    more = (f"hsl({137.5 * turn % 360:.0f}, 55%, {35 + 15 * (turn % 3)}%)" for turn in count(1))
    return list(islice(chain(_COLOURS, more), len(series)))


def by_variant(variants: Sequence[str]) -> dict[str, Any]:
    """The colour and shape of points by their field `variant`."""
    legend = alt.Legend(title=None, orient="bottom", columns=6) if len(variants) > 1 else None

    def scale(choices: Sequence[str]) -> alt.Scale:
        return alt.Scale(domain=variants, range=list(islice(cycle(choices), len(variants))))

    return {
        "color": alt.Color("variant:N", scale=scale(colours_for(variants)), legend=legend),
        "shape": alt.Shape("variant:N", scale=scale(_SHAPES), legend=legend),
    }


def winner_rings(x: alt.X, y: alt.Y) -> alt.Chart:
    rings: alt.Chart = chart_of("winners").mark_point(size=230, color=INK, strokeWidth=1.2)
    return rings.encode(x, y)


def log_axis(low: float, high: float, title: str) -> dict[str, Any]:
    """A logarithmic channel, with round ticks that do not crowd however wide the range is."""
    steps = (1,) if high / low > 3000 else (1, 2, 5) if high / low > 8 else ()
    ticks = [step * 10.0**power for power in range(-12, 16) for step in steps]
    axis = alt.Axis(title=title, format=",~r", labelOverlap=True, labelSeparation=6)
    if ticks:
        axis.values = [tick for tick in ticks if low <= tick <= high]
    else:
        axis.tickCount = 5
    return {"scale": alt.Scale(type="log", domain=[low, high], nice=False), "axis": axis}


def label_angle(labels: Collection[str], width: int) -> int:
    """Labels are level unless they would touch. A letter is about seven pixels wide."""
    return 0 if 7 * max(map(len, labels)) * len(labels) <= width else -90


def speed_grid(dataset: str, x: alt.X, y: alt.Y) -> alt.LayerChart:
    """Shades cells by their field `speed`, and prints `text` so that no one needs the shade."""
    cells = chart_of(dataset).encode(x, y, TIP)
    shade = alt.Color(
        "speed:Q",
        scale=alt.Scale(domain=[0, 100], range=["#f2f7fb", "#08467f"], interpolate="lab"),
        legend=alt.Legend(title=SPEED, titleOrient="right", gradientLength=130, tickCount=3),
    )
    ink = alt.Color("ink:N", scale=None)
    return alt.LayerChart(
        layer=[
            cells.mark_rect(stroke="white", strokeWidth=2, cornerRadius=3).encode(color=shade),
            cells.mark_text(fontSize=11).encode(text=alt.Text("text:N"), color=ink),
        ],
        resolve={"scale": {"color": "independent"}},
    )


def speed_cell(speed: float) -> Point:
    text = f"{speed:.0f}" if speed >= 1 else "<1"
    return {"speed": round(speed, 2), "text": text, "ink": "white" if speed > 62 else "black"}
