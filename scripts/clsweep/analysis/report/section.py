# SPDX-License-Identifier: BSD-3-Clause
"""All that a report says about one study."""

from dataclasses import dataclass

from clsweep.analysis.report.answer import Answer, answer_of
from clsweep.analysis.report.area import fronts, untimed_areas
from clsweep.analysis.report.failures import Failure, failures_of
from clsweep.analysis.report.figure import Figure
from clsweep.analysis.report.inputs import designs_against_inputs
from clsweep.analysis.report.knobs import heat_maps, knob_effects
from clsweep.analysis.report.roofline import roofline
from clsweep.analysis.report.sizes import over_sizes
from clsweep.analysis.report.study import Study

# Each function returns None for a study that lacks its data.
_FIGURES = (over_sizes, roofline, knob_effects, heat_maps, designs_against_inputs, untimed_areas)


@dataclass(frozen=True)
class Section:
    study: Study
    front: Figure | None  # A study with areas opens with its Pareto front.
    answer: Answer
    figures: list[Figure]
    failures: list[Failure]


def section_of(study: Study) -> Section:
    figures = [figure for draw in _FIGURES if (figure := draw(study))]
    return Section(study, fronts(study), answer_of(study), figures, failures_of(study.rows))
