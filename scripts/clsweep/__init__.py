# SPDX-License-Identifier: BSD-3-Clause
"""OpenCL benchmark suite and design-space explorer. docs/library.md describes these names."""

import importlib
from typing import TYPE_CHECKING

from clsweep.analysis.results import Results, load
from clsweep.cases.case_script import Case, Given
from clsweep.running.sweeps import run, sweep
from clsweep.running.tuning import tune
from clsweep.spec.options import Measure, Problem, Space, Synthesis, Tuning
from clsweep.spec.tool_settings import ToolSettings
from clsweep.support.errors import RefusalError

if TYPE_CHECKING:
    from clsweep.calling.kernel import Kernel
    from clsweep.calling.linear_operator import aslinearoperator

# These names need SciPy, for which no command should wait.
_IMPORTED_ON_USE = {"Kernel": "kernel", "aslinearoperator": "linear_operator"}

__all__ = [
    "Case",
    "Given",
    "Kernel",
    "Measure",
    "Problem",
    "RefusalError",
    "Results",
    "Space",
    "Synthesis",
    "ToolSettings",
    "Tuning",
    "aslinearoperator",
    "load",
    "run",
    "sweep",
    "tune",
]


def __getattr__(name: str) -> object:
    if name == "mops":
        return importlib.import_module("clsweep.mops")
    if name not in _IMPORTED_ON_USE:
        raise AttributeError(f"module 'clsweep' has no attribute {name!r}")
    return getattr(importlib.import_module(f"clsweep.calling.{_IMPORTED_ON_USE[name]}"), name)
