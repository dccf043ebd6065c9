# SPDX-License-Identifier: BSD-3-Clause
"""A search of a recorded space, which sees a row's objectives only once it has visited the row."""

import contextlib
import json
from dataclasses import asdict, dataclass
from pathlib import Path

import xxhash

from clsweep.search.candidates import Candidates
from clsweep.search.engine import Search
from clsweep.search.nearness import describe_nearness
from clsweep.search.pareto import pareto_front
from clsweep.search.recorded import RecordedSpace, read_space
from clsweep.support import outputs
from clsweep.support.bindings import format_csv
from clsweep.support.columns import Row
from clsweep.support.csv_table import CsvTable
from clsweep.support.errors import RefusalError
from clsweep.support.files import locked, write_atomically

_RESULTS = "results.csv"
_PROGRESS = "replay.json"
_SCHEMA = 1


@dataclass(frozen=True)
class ReplayRequest:
    file: Path
    minimize: tuple[str, ...]
    budget: int
    seed: int = 1
    strategy: str = "model"
    batch: int = 1
    where: tuple[tuple[str, str], ...] = ()  # Pairs of a column and its value.
    knobs: tuple[str, ...] = ()  # These knobs replace the knobs that the file implies.


@dataclass(frozen=True)
class Replay:
    space: RecordedSpace
    visited: CsvTable

    @property
    def successes(self) -> list[Row]:
        return [row for row in self.visited.rows if self.space.outcome(row) is not None]

    @property
    def front(self) -> list[Row]:
        return pareto_front(self.successes, self.space.objectives)

    @property
    def nearness(self) -> str:
        worked = [row for row in self.space.table.rows if self.space.outcome(row) is not None]
        return describe_nearness(self.front, worked, self.space.objectives)


def replay(request: ReplayRequest, out: Path) -> Replay:
    """Writes the visited rows to out/results.csv, going on from an earlier run of this search."""
    space = read_space(request.file, request.minimize, request.where, request.knobs)
    rows = space.table.rows
    _check_folder(out, request.file)
    candidates = Candidates.from_mappings(space.candidates())
    search = Search(candidates, len(space.objectives), request.strategy, request.seed)
    key = _key_of(request, space)
    with locked(out):
        order = _earlier_order(out, key, len(rows))[: request.budget]
        # A batch that was cut short is proposed again, before any of its outcomes is known.
        del order[len(order) - len(order) % request.batch :]
        for index in order:
            search.tell(index, space.outcome(rows[index]))
        try:
            while batch := search.propose(min(request.batch, request.budget - len(order))):
                order += batch
                for index in batch:
                    search.tell(index, space.outcome(rows[index]))
        finally:  # Ctrl-C keeps what was visited.
            visited = CsvTable(space.table.columns, [rows[index] for index in order])
            progress = {"schema": _SCHEMA, "key": key, "visited": order} | asdict(visited)
            write_atomically(out / _PROGRESS, f"{json.dumps(progress)}\n".encode())
            table = format_csv(visited.columns, visited.rows).encode()
            outputs.write({out / _RESULTS: table}, "replay")
    return Replay(space, visited)


def _check_folder(out: Path, file: Path) -> None:
    """Only a replay's own results may be replaced: measurements can take days."""
    results = out / _RESULTS
    if results.exists() and results.samefile(file):
        found = f"that its {_RESULTS} is the file to replay"
    elif (out / "records").exists() or (out / "designs").exists():
        found = "a sweep"
    elif results.exists() and not (out / _PROGRESS).exists():
        found = f"a {_RESULTS} that no replay wrote"
    elif out.exists() and not out.is_dir():
        found = "a file"
    else:
        return
    raise RefusalError(f"{out}: found {found}, expected a new folder or a replay's for --out")


def _key_of(request: ReplayRequest, space: RecordedSpace) -> str:
    """The hash of all that decides the order of the visits."""
    decisive = [space.table.rows, space.objectives, request.seed, request.strategy, request.batch]
    if space.knobs != space.table.knobs:  # The rows imply the table's own knobs.
        decisive.append(space.knobs)
    return xxhash.xxh3_128_hexdigest(json.dumps(decisive).encode())


def _earlier_order(out: Path, key: str, row_count: int) -> list[int]:
    """Gives nothing after another search or a damaged file: a replay is cheap to start again."""
    with contextlib.suppress(FileNotFoundError, ValueError, KeyError, TypeError):
        progress = json.loads((out / _PROGRESS).read_bytes())
        order = [int(index) for index in progress["visited"]]
        is_sound = len(set(order) & set(range(row_count))) == len(order)
        if (progress["schema"], progress["key"]) == (_SCHEMA, key) and is_sound:
            return order
    return []
