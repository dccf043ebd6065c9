# SPDX-License-Identifier: BSD-3-Clause
"""What a sweep or a search found."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from clsweep.analysis import ranks
from clsweep.search.pareto import by_area_basis, pareto_front
from clsweep.spec.options import StrPath, listed
from clsweep.support import bindings, host
from clsweep.support.columns import SOUND_STATUSES, Row
from clsweep.support.csv_table import read_csv
from clsweep.support.errors import RefusalError, unknown
from clsweep.support.files import read_json

# As objectives, these costs are 0 for a design without a layout.
NO_LAYOUT: Row = {"layout_ms": 0, "layout_bytes": 0}


@dataclass(frozen=True)
class Results:
    folder: Path
    # Each record has a row of results.csv, with that row's samples and provenance.
    records: list[Row] = field(default_factory=list, repr=False)
    columns: tuple[str, ...] = field(default=(), repr=False)
    status: int = 0  # The command's exit status.
    refused: tuple[str, ...] = ()  # The inputs that could not be run.

    def winners(self) -> list[Row]:
        """Returns a winner for each operation, input, precision, device and cache mode."""
        return ranks.winners(self.records)

    def best(self, **where: object) -> Row:
        """Returns the only winner, or the only winner with such values as `input="a.mtx"`."""
        # An input also answers to its plain name, since its label may have grown to be unique.
        by_name = {"input_name" if k == "input" else k: value for k, value in where.items()}
        found = self._winners_with(where) or self._winners_with(by_name)
        if len(found) != 1:
            advice = "; name its input, precision or device"
            labels = dict.fromkeys(str(row.get("input")) for row in found or self.winners())
            advice = f"{advice}. The inputs are: {', '.join([*labels][:20])}" if labels else ""
            raise RefusalError(f"found {len(found)} winners in {self.folder}, expected one{advice}")
        return found[0]

    def _winners_with(self, values: dict[str, object]) -> list[Row]:
        return [row for row in self.winners() if all(row.get(k) == v for k, v in values.items())]

    def front(self, objectives: Sequence[str] = ("time_ms", "logic")) -> list[Row]:
        """Returns the Pareto front of each contest, for each way of counting area."""
        aliases = {"time": "time_ms"} if "time_ms" in self.columns else {}
        objectives = [aliases.get(name, name) for name in listed(objectives)]
        if strangers := [name for name in objectives if name not in self.columns]:
            raise unknown("column", strangers[0], self.columns)
        free = {name: cost for name, cost in NO_LAYOUT.items() if name in objectives}
        times = any(name.endswith("_ms") or name == "time" for name in objectives)
        sound = [
            free | row
            for row in self.records
            if (ranks.is_timed(row) if times else row.get("status") in SOUND_STATUSES)
            and not ranks.is_library(row)
        ]
        groups = (g for rows in ranks.contests(sound) for g in by_area_basis(rows).values())
        return [row for group in groups for row in pareto_front(group, objectives)]

    def design_folders(self, records: Sequence[Row]) -> list[Path | None]:
        """Finds each record's design, or None if the folder no longer has the design as it ran."""
        parents = [self.folder / "designs", *self.folder.glob("parts/*/designs")]
        # A bundle keeps its designs beside its results.
        parents.append(self.folder.absolute().parent / "designs")
        names = dict.fromkeys(map(ranks.name_of, records))
        folders = [
            parent / name for parent in parents for name in names if (parent / name).is_dir()
        ]
        known = {
            (each.name, bindings.describe(each).get("files_hash", "")): each for each in folders
        }
        hashes = (row.get("files_hash", row.get("design_hash")) for row in records)
        return [known.get(each) for each in zip(map(ranks.name_of, records), hashes, strict=True)]

    def to_pandas(self) -> Any:
        """Returns a `pandas.DataFrame` with the columns of results.csv."""
        try:
            import pandas
        except ImportError as error:
            raise RefusalError("found no pandas; `pip install pandas` adds it") from error
        return pandas.DataFrame.from_records(self.records, columns=self.columns)


def load(folder: StrPath) -> Results:
    """Reads all rows of a sweep or a replay. Any other folder must have a results.csv."""
    path = Path(folder)
    if (path / "records").is_dir():
        columns, rows = bindings.rows(path)
        return Results(path, rows, tuple(columns))
    replay = read_json(path / "replay.json") if (path / "replay.json").exists() else {}
    if "rows" in replay:
        return Results(path, replay["rows"], tuple(replay["columns"]))
    if not (path / "results.csv").is_file():
        raise RefusalError(
            f"{path}: found no records and no results.csv, expected a sweep's folder"
        )
    table = read_csv(path / "results.csv")
    return Results(path, table.rows, table.columns)


def results_of(folder: Path, run: host.Run) -> Results:
    """Returns the contests that the run took part in, with their earlier contestants."""
    if not (folder / "records").exists():
        return Results(folder, status=run.status, refused=run.refused)
    everything = load(folder)
    keys = {record["key"] for record in run.records}
    kept = [
        row
        for contest in ranks.contests(everything.records)
        if any(row.get("key") in keys if keys else "input" not in row for row in contest)
        for row in contest
    ]
    return Results(folder, kept, everything.columns, run.status, run.refused)
