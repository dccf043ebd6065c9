# SPDX-License-Identifier: BSD-3-Clause
"""A design for a new problem, from the sweeps of problems like it."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

import numpy as np

from clsweep.analysis import ranks
from clsweep.analysis.likeness import Forecast, Neighbours
from clsweep.analysis.results import Results, load
from clsweep.spec.expressions import value_of
from clsweep.spec.options import StrPath
from clsweep.spec.targets import REAL_BYTES
from clsweep.support.columns import Row
from clsweep.support.errors import RefusalError
from clsweep.support.files import read_json
from clsweep.support.groups import grouped
from clsweep.support.host import Device

_FAILED_SHARE = 0.05  # A design that could not run counts for this share of the best speed.
_UNBOUNDED = ("unevenness", "longest")


@dataclass(frozen=True)
class Task:
    """A problem, as far as it can be known without running it."""

    dimensions: Mapping[str, int]
    features: Mapping[str, float]

    def traits(self) -> dict[str, float]:
        """Sizes act by their ratios, so the traits hold their logarithms."""
        sizes = dict[str, float](self.dimensions)
        if sizes.get("rows") and "nnz" in sizes:
            sizes["row_length"] = sizes["nnz"] / sizes.pop("rows")
        return {name: math.log1p(max(size, 0)) for name, size in sizes.items()} | {
            name: math.log1p(value) if name in _UNBOUNDED else value
            for name, value in self.features.items()
        }


@dataclass(frozen=True)
class Candidate:
    design: str
    folder: Path
    share: float  # The design had this share of the best speed on similar problems.


@dataclass(frozen=True)
class Pick:
    likeliest: list[Candidate]
    problems: int  # The pick has learnt from this many problems.
    nearest: str  # The most similar problem has this label.
    forecast: Forecast


class History:
    """How each design did on each problem of one operation, precision and model of device."""

    def __init__(
        self, sweeps: Sequence[StrPath | Results], operation: str, precision: str, device: Device
    ) -> None:
        self._precision = precision
        self._contests: list[list[Row]] = []
        self._sources: dict[tuple[str, str], tuple[Results, Row]] = {}
        wanted = (operation, precision if precision in REAL_BYTES else "", device.name)
        seen: dict[tuple[str, ...], None] = {}
        for results in map(loaded, sweeps):
            rows = [
                row for row in results.records if "design_hash" in row and not ranks.is_library(row)
            ]
            for contest in filter(ranks.ranked, ranks.contests(rows)):
                setting = tuple(
                    contest[0].get(name, "") for name in ("operation", "precision", "device")
                )
                seen[setting] = None
                if setting == wanted:
                    self._contests.append(contest)
                    self._sources |= {
                        _identity(row): (results, row) for row in ranks.ranked(contest)
                    }
        if not self._contests:
            found = "; ".join(map(_in_words, seen)) or "nothing"
            raise RefusalError(f"found sweeps of {found}, expected one of {_in_words(wanted)}")
        self._contests = [c for c in self._contests if c[0]["cache"] == "warm"] or self._contests

    def pick(self, task: Task) -> Pick:
        folders = self._folders_for(task)
        if not folders:
            raise RefusalError(
                "found no design in those sweeps that is still there, and whose constraints and "
                "specialization this problem meets"
            )
        # A problem that was swept twice counts once, or leaving it out would leave its twin in.
        twins = grouped((frozenset(task_of(c).traits().items()), c) for c in self._contests)
        shares = [_shares_in(contests, list(folders)) for contests in twins.values()]
        traits = [dict(sorted(each)) for each in twins]
        forecast = Neighbours(traits, np.array(shares)).forecast(task.traits())
        designs = list(folders.items())
        likeliest = [
            Candidate(designs[at][0][0], designs[at][1], share) for at, share in forecast.ranking
        ]
        nearest = list(twins.values())[forecast.nearest][0][0]["input"]
        return Pick(likeliest, len(twins), nearest, forecast)

    def _folders_for(self, task: Task) -> dict[tuple[str, str], Path]:
        by_sweep = grouped((id(results), (results, row)) for results, row in self._sources.values())
        folders = {}
        for pairs in by_sweep.values():
            rows = [row for _, row in pairs]
            for row, folder in zip(rows, pairs[0][0].design_folders(rows), strict=True):
                if folder and self._suits(read_json(folder / "design.json"), task):
                    folders[_identity(row)] = folder
        return folders

    def _suits(self, design: Row, task: Task) -> bool:
        """A design that holds a case's index tables never suits, since no tables are at hand."""
        fixed = design.get("specialized_on", {})
        names = {"real_bytes": REAL_BYTES.get(self._precision, 0), **task.dimensions}
        names |= design.get("knobs", {})
        return (
            not fixed.get("operands")
            and fixed.get("dimensions", {}).items() <= task.dimensions.items()
            and all(value_of(text, names) for text in design.get("constraints", ()))
        )


def _shares_in(contests: list[list[Row]], designs: Sequence[tuple[str, str]]) -> list[float]:
    """Gives each design's share of the best speed, or NaN where the design was not tried."""
    logs = defaultdict(list)
    for contest in contests:
        winner = ranks.ranked(contest)[0]
        for row in contest:
            share = 1 / (1 + ranks.loss(row, winner)) if ranks.is_timed(row) else 0
            # The final's winner stays ahead of a design that was as fast before the final.
            share = max(share - 1e-9 * (row is not winner), _FAILED_SHARE)
            logs[_identity(row)].append(math.log(share))
    return [math.exp(fmean(logs[each])) if each in logs else math.nan for each in designs]


def loaded(sweep: StrPath | Results) -> Results:
    return sweep if isinstance(sweep, Results) else load(sweep)


def _identity(row: Row) -> tuple[str, str]:
    return row["design"], row["design_hash"]


def task_of(contest: list[Row]) -> Task:
    features: dict[str, float] = next((row["features"] for row in contest if "features" in row), {})
    return Task(contest[0]["dimensions"], features)


def _in_words(setting: tuple[str, ...]) -> str:
    operation, precision, device = setting
    return f"{operation}{f' in {precision}' if precision else ''} on {device}"
