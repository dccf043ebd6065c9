# SPDX-License-Identifier: BSD-3-Clause
"""What a report says of a design's size and speed."""

from dataclasses import dataclass, field
from typing import Literal

Columns = dict[str, float | str]
AreaStage = Literal["estimated", "fitted"]

RESOURCES = {
    "logic_alm": "logic",
    "alut": "ALUTs",
    "lut": "LUTs",
    "registers": "registers",
    "ram_blocks": "RAM blocks",
    "dsp": "DSP blocks",
}
FIGURES = (*RESOURCES, "fmax_mhz", "clock_mhz")

# A report that counts logic in several units is represented by the first unit here.
_LOGIC_UNITS = {"logic_alm": "ALM", "alut": "ALUT", "lut": "LUT"}


@dataclass(frozen=True)
class Area:
    """`figures` has the FIGURES that the report gives, and `available` has the chip's totals."""

    figures: dict[str, float] = field(default_factory=dict)
    scope: Literal["kernel", "chip"] | None = None
    stage: AreaStage | None = None
    in_percent: bool = False
    available: dict[str, float] = field(default_factory=dict)

    def describe(self) -> dict[str, float | str | None]:
        """What `clsweep area` prints."""
        unit = "percent" if self.in_percent else "count"
        return {
            "unit": unit if self.figures.keys() & RESOURCES else None,
            **{name: self.figures.get(name) for name in FIGURES},
            "area_scope": self.scope,
            "area_stage": self.stage,
        }

    def columns(self) -> Columns:
        """The known values, under the names that they have in results.csv."""
        columns: dict[str, float | str | None] = {}
        if logic := next((name for name in _LOGIC_UNITS if name in self.figures), None):
            columns["logic"] = self.figures[logic]
            columns["logic_unit"] = "percent" if self.in_percent else _LOGIC_UNITS[logic]
        columns |= {name: self.figures.get(name) for name in FIGURES if name not in _LOGIC_UNITS}
        columns |= {"area_scope": self.scope, "area_stage": self.stage}
        return {name: value for name, value in columns.items() if value is not None}

    def percentages(self) -> dict[str, float]:
        """The share of the chip that is used, for each resource whose total is known."""
        totals = dict.fromkeys(RESOURCES, 100.0) if self.in_percent else self.available
        return {
            name: 100 * self.figures[name] / total
            for name, total in totals.items()
            if total and name in self.figures
        }
