# SPDX-License-Identifier: BSD-3-Clause
"""What a sweep or a search found."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from clsweep.analysis import ranks
from clsweep.search.pareto import by_area_basis, pareto_front
from clsweep.spec.options import StrPath, listed
from clsweep.support import host
from clsweep.support.csv_table import read_csv
from clsweep.support.errors import RefusalError, unknown
from clsweep.support.host import Record

NO_LAYOUT: Record = {"layout_ms": 0, "layout_bytes": 0}  # As objectives.


@dataclass(frozen=True)
class Results:
    folder: Path
    # One for each row of results.csv: its columns that apply, its samples and its provenance.
    records: list[Record] = field(default_factory=list, repr=False)
    columns: tuple[str, ...] = field(default=(), repr=False)
    status: int = 0  # The command's exit status.
    refused: tuple[str, ...] = ()  # The inputs that could not be run.

    def winners(self) -> list[Record]:
        """One for each operation, input, precision, device and cache mode."""
        rankings = map(ranks.ranked, ranks.contests(self.records))
        return [ranking[0] for ranking in rankings if ranking]

    def best(self, **where: object) -> Record:
        """The only winner, or the only one with these values, such as `input="a.mtx"`."""
        # An input also answers to its name, after its label has grown to tell it from another.
        by_name = {"input_name" if k == "input" else k: value for k, value in where.items()}
        found = self._winners_with(where) or self._winners_with(by_name)
        if len(found) != 1:
            advice = "; name its input, precision or device"
            labels = dict.fromkeys(str(row.get("input")) for row in found or self.winners())
            advice = f"{advice}. The inputs are: {', '.join([*labels][:20])}" if labels else ""
            raise RefusalError(f"found {len(found)} winners in {self.folder}, expected one{advice}")
        return found[0]

    def _winners_with(self, values: dict[str, object]) -> list[Record]:
        return [row for row in self.winners() if all(row.get(k) == v for k, v in values.items())]

    def front(self, objectives: Sequence[str] = ("time_ms", "logic")) -> list[Record]:
        """The Pareto front of each contest, for each way of counting area."""
        aliases = {"time": "time_ms"} if "time_ms" in self.columns else {}
        objectives = [aliases.get(name, name) for name in listed(objectives)]
        if strangers := [name for name in objectives if name not in self.columns]:
            raise unknown("column", strangers[0], self.columns)
        free = {name: cost for name, cost in NO_LAYOUT.items() if name in objectives}
        times = any(name.endswith("_ms") or name == "time" for name in objectives)
        sound = [
            free | row
            for row in self.records
            if (ranks.is_timed(row) if times else row.get("status") in ("ok", "built"))
            and not ranks.is_library(row)
        ]
        groups = (g for rows in ranks.contests(sound) for g in by_area_basis(rows).values())
        return [row for group in groups for row in pareto_front(group, objectives)]

    def design_folders(self, records: Sequence[Record]) -> list[Path | None]:
        """For each record, its design as it was when it ran, if that is still in the folder."""
        parents = [self.folder / "designs", *self.folder.glob("parts/*/designs")]
        parents.append(self.folder.absolute().parent / "designs")  # As in a bundle.
        names = dict.fromkeys(map(ranks.name_of, records))
        folders = [
            parent / name for parent in parents for name in names if (parent / name).is_dir()
        ]
        described = zip(folders, host.describe(folders), strict=True)
        known = {(folder.name, each.get("files_hash", "")): folder for folder, each in described}
        hashes = (row.get("files_hash", row.get("design_hash")) for row in records)
        return [known.get(each) for each in zip(map(ranks.name_of, records), hashes, strict=True)]

    def to_pandas(self) -> Any:
        """A `pandas.DataFrame` with the columns of results.csv."""
        try:
            import pandas
        except ImportError as error:
            raise RefusalError("found no pandas; `pip install pandas` adds it") from error
        return pandas.DataFrame.from_records(self.records, columns=self.columns)


def load(folder: StrPath) -> Results:
    """All rows of a folder. One without records, as of a replay, has only its results.csv."""
    path = Path(folder)
    if (path / "records").is_dir():
        columns, rows = host.rows(path)
        return Results(path, rows, tuple(columns))
    table = read_csv(path / "results.csv")
    return Results(path, table.rows, table.columns)


def results_of(folder: Path, run: host.Run) -> Results:
    """The contests that the run took part in, with their earlier contestants."""
    if not (folder / "results.csv").exists():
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
