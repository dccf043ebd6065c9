# SPDX-License-Identifier: BSD-3-Clause
"""Two sweeps side by side: what became faster, slower or wrong, and what else is different."""

from dataclasses import dataclass
from pathlib import Path

from clsweep.analysis.compare.change import MARGIN_PERCENT, Change, change_of
from clsweep.analysis.compare.differences import Difference, differences_of
from clsweep.analysis.compare.pairing import pair_up
from clsweep.analysis.noise import Noise
from clsweep.analysis.ranks import is_library, name_of
from clsweep.analysis.results import load
from clsweep.support.columns import Row
from clsweep.support.errors import RefusalError, some

__all__ = ["Change", "Comparison", "Difference", "compare"]


@dataclass(frozen=True)
class Comparison:
    changes: list[Change]  # The changes follow A's order, and rows that only B has come last.
    differences: list[Difference]
    margin_percent: float

    def regressions(self, percent: float) -> list[Change]:
        """Lists lost rows, and designs (not libraries) surely slower by more than `percent`."""
        return [
            change
            for change in self.changes
            if change.is_lost or (change.is_slower_by(percent) and not is_library(change.subject))
        ]

    def suspects(self, percent: float) -> list[Change]:
        """Lists the rows that look slower by more than `percent`, but not surely so."""
        return [
            change
            for change in self.changes
            if (change.ratio or 0) > 1 + percent / 100 and not change.is_slower_by(percent)
        ]


def compare(a: Path, b: Path, margin_percent: float = MARGIN_PERCENT) -> Comparison:
    """Judges the sweep in folder `b` against that in `a`. Refuses if they share nothing."""
    records_a, records_b = _records_in(a), _records_in(b)
    pairs = pair_up(records_a, records_b)
    shared = [(first, second) for first, second in pairs if first and second]
    if not shared:
        raise RefusalError(
            f"found {_contents(records_a)} in {a}, and {_contents(records_b)} in {b}; "
            "expected a design and input in both, on devices that can be paired"
        )
    noise = Noise(records_a, records_b, shared)
    changes = [change_of(first, second, noise, margin_percent) for first, second in pairs]
    return Comparison(changes, differences_of(shared), margin_percent)


def _records_in(folder: Path) -> list[Row]:
    if not (folder / "results.csv").is_file():
        raise RefusalError(f"{folder}: found no results.csv, expected the folder of a sweep")
    return [record | {"design": name_of(record)} for record in load(folder).records]


def _contents(records: list[Row]) -> str:
    names = [f"{record['design']} on {record.get('input', 'no input')}" for record in records]
    return some(names, 1) or "no rows"
