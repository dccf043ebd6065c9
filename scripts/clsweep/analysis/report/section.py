# SPDX-License-Identifier: BSD-3-Clause
"""All that a report says about one study."""

from collections import defaultdict
from dataclasses import dataclass

from clsweep.analysis.report.answer import Answer, answer_of
from clsweep.analysis.report.area import fronts, untimed_areas
from clsweep.analysis.report.figure import Figure
from clsweep.analysis.report.inputs import designs_against_inputs
from clsweep.analysis.report.knobs import heat_maps, knob_effects
from clsweep.analysis.report.roofline import roofline
from clsweep.analysis.report.sizes import over_sizes
from clsweep.analysis.report.study import Study
from clsweep.support.columns import SOUND_STATUSES, Row

# Each function returns None for a study that lacks its data.
_FIGURES = (over_sizes, roofline, knob_effects, heat_maps, designs_against_inputs, untimed_areas)


@dataclass(frozen=True)
class Failure:
    """The designs that gave no result for one cause."""

    status: str
    message: str
    where: list[str]


@dataclass(frozen=True)
class Section:
    study: Study
    front: Figure | None  # A study with areas opens with its Pareto front.
    answer: Answer
    figures: list[Figure]
    failures: list[Failure]


def section_of(study: Study) -> Section:
    figures = [figure for draw in _FIGURES if (figure := draw(study))]
    return Section(study, fronts(study), answer_of(study), figures, _failures_of(study.rows))


def _failures_of(rows: list[Row]) -> list[Failure]:
    """Lists the commonest cause first, but `unsupported` last, since it is no design's fault."""
    causes: dict[tuple[str, str], list[str]] = defaultdict(list)
    for row in rows:
        if row.get("status", "ok") not in SOUND_STATUSES:
            where = f"{row['design']} on {row['input']}" if "input" in row else row["design"]
            causes[str(row["status"]), row.get("message", "")].append(where)
    failures = (Failure(*cause, where) for cause, where in causes.items())
    return sorted(failures, key=lambda each: (each.status == "unsupported", -len(each.where)))
