# SPDX-License-Identifier: BSD-3-Clause
"""OpenCL benchmark suite and design-space explorer. docs/python.md describes these names."""

from clsweep.analysis.results import Results, load
from clsweep.cases.case_script import Case, Given
from clsweep.running.sweeps import run, sweep
from clsweep.running.tuning import tune
from clsweep.spec.options import Measure, Problem, Space, Synthesis, Tuning
from clsweep.spec.tool_settings import ToolSettings
from clsweep.support.errors import RefusalError

__all__ = [
    "Case",
    "Given",
    "Measure",
    "Problem",
    "RefusalError",
    "Results",
    "Space",
    "Synthesis",
    "ToolSettings",
    "Tuning",
    "load",
    "run",
    "sweep",
    "tune",
]
