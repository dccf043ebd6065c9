# SPDX-License-Identifier: BSD-3-Clause
"""The rows of a report, divided so that no chart compares what cannot be compared."""

import math
import statistics
from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from clsweep.analysis import phrases, ranks
from clsweep.analysis.results import load
from clsweep.search.pareto import is_number
from clsweep.support.columns import Row
from clsweep.support.csv_table import CsvTable, read_csv
from clsweep.support.errors import RefusalError

AREAS = ("logic", "ram_blocks", "dsp", "registers")
_EMULATED = " (emulated)"


@dataclass(frozen=True)
class Design:
    name: str
    row: Row  # Any row of the design, since all have the same knobs.
    speed: float  # The percentage of the winner's speed, in geometric mean over the inputs.


@dataclass(frozen=True)
class Study:
    """One operation in one precision on one device, over any number of inputs."""

    rows: list[Row]
    knobs: tuple[str, ...]

    @property
    def title(self) -> str:
        return self.title_without()

    @property
    def operation(self) -> str:
        return self.title_without("device", "device_setup", "cache").removesuffix(_EMULATED)

    @property
    def setting(self) -> str:
        row = self.rows[0]
        device = row.get("device", "An unnamed device")
        setup = f" ({row['device_setup']})" if "device_setup" in row else ""
        cache = f", with a {row['cache']} cache" if "cache" in row else ""
        return f"{device}{setup}{cache}{_EMULATED if self.emulated else ''}"

    def title_without(self, *columns: str) -> str:
        row = {name: value for name, value in self.rows[0].items() if name not in columns}
        forms = {
            "operation": "{}",
            "precision": "in {}",
            "device": "on {}",
            "device_setup": "({})",
            "cache": "with a {} cache",
        }
        title = " ".join(form.format(row[name]) for name, form in forms.items() if name in row)
        title = title if "operation" in row else f"Recorded designs {title}".strip()
        return title + _EMULATED if self.emulated else title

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
        return next(filter(None, map(phrases.off_target, self.winners)), "")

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
        drawn = (row for row in designs if ranks.is_timed(row) or row.keys() & AREAS)
        return sorted(set(map(variant_of, drawn)))


def load_results(path: Path) -> CsvTable:
    """Reads a sweep's folder or a CSV file, and gives every row a `design`."""
    if path.is_dir():
        results = load(path)
        kept = (*results.columns, "caches", "speedup_over")
        table = CsvTable(
            results.columns,
            [{c: row[c] for c in kept if row.get(c, "") != ""} for row in results.records],
        )
    else:
        table = read_csv(path)
    if table.rows and not {"time_ms", "time", "status", *AREAS} & set(table.columns):
        raise RefusalError(
            f"{path}: found the columns {', '.join(table.columns)}, "
            "expected time_ms, time, status or logic among them"
        )
    for row in table.rows:
        row["design"] = ranks.name_of(row)
    return table


def studies_of(table: CsvTable) -> list[Study]:
    """Studies that have a winner come first."""
    studies = [Study(rows, table.knobs) for rows in ranks.settings(table.rows)]
    return sorted(studies, key=lambda study: not study.rankings)


def variant_of(row: Row) -> str:
    return str(row.get("variant", "design"))


def positive(row: Row, column: str) -> float | None:
    """The value, if it can stand on a logarithmic axis."""
    return row[column] if is_number(row.get(column)) and row[column] > 0 else None
