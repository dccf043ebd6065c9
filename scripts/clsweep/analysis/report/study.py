# SPDX-License-Identifier: BSD-3-Clause
"""The rows of a report, divided so that no chart compares what cannot be compared."""

import math
import statistics
from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property

from clsweep.analysis import ranks, verdict
from clsweep.analysis.fronts import RESOURCES
from clsweep.support.columns import Row
from clsweep.support.csv_table import CsvTable


@dataclass(frozen=True)
class Design:
    name: str
    row: Row  # Any row of the design serves, since all have the same knobs.
    speed: float  # The percentage of the winner's speed, in geometric mean over the inputs.


@dataclass(frozen=True)
class Study:
    """One operation in one precision on one device, over any number of inputs."""

    rows: list[Row]
    knobs: tuple[str, ...]

    @property
    def operation(self) -> str:
        """Names the operation and its precision."""
        names = (self.rows[0].get("operation", "Recorded designs"), self.rows[0].get("precision"))
        return " in ".join(filter(None, names))

    @property
    def device(self) -> str:
        return str(self.rows[0].get("label", ""))

    @property
    def title(self) -> str:
        title = " on ".join(filter(None, (self.operation, self.device)))
        return f"{title} (emulated)" if self.emulated else title

    @property
    def emulated(self) -> bool:
        return bool(self.rows[0].get("emulated"))

    @property
    def unit(self) -> str:
        """The unit of time is empty for a replayed space, whose file does not state it."""
        return "ms" if any("time_ms" in row for row in self.rows) else ""

    @cached_property
    def contests(self) -> dict[str, list[Row]]:
        return {rows[0].get("input", ""): rows for rows in ranks.contests(self.rows)}

    @cached_property
    def rankings(self) -> dict[str, list[Row]]:
        """Ranks the designs on each input. An input with no timed design is left out."""
        rankings = {name: ranks.ranked(rows) for name, rows in self.contests.items()}
        return {name: ranking for name, ranking in rankings.items() if ranking}

    @property
    def winners(self) -> list[Row]:
        return [ranking[0] for ranking in self.rankings.values()]

    @property
    def off_target(self) -> str:
        """The caveat for FPGA designs that won on another kind of device, or an empty string."""
        return next(filter(None, map(verdict.off_target, self.winners)), "")

    @cached_property
    def designs(self) -> list[Design]:
        """The designs that were timed, with the fastest first."""
        timed: dict[str, list[tuple[Row, float]]] = defaultdict(list)
        for ranking in self.rankings.values():
            for row in ranking:
                timed[row["design"]].append((row, math.log1p(ranks.loss(row, ranking[0]))))
        designs = (
            Design(name, runs[0][0], 100 * math.exp(-statistics.fmean(log for _, log in runs)))
            for name, runs in timed.items()
        )
        return sorted(designs, key=lambda design: -design.speed)

    @cached_property
    def overall(self) -> ranks.Overall | None:
        return ranks.best_overall(self.rows)

    @cached_property
    def variants(self) -> list[str]:
        """The variants that some chart can show, so that legends list no others."""
        designs = (row for row in self.rows if not ranks.is_library(row))
        drawn = (row for row in designs if ranks.is_timed(row) or row.keys() & RESOURCES)
        return sorted(set(map(variant_of, drawn)))


def studies_of(table: CsvTable) -> list[Study]:
    """Studies that have a winner come first."""
    studies = [Study(rows, table.knobs) for rows in ranks.settings(table.rows)]
    return sorted(studies, key=lambda study: not study.rankings)


def variant_of(row: Row) -> str:
    return str(row.get("variant", "design"))
