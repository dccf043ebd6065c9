# SPDX-License-Identifier: BSD-3-Clause
"""A design space that has been measured already, and the checks that make it fit to search."""

import re
import shlex
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from clsweep.search.candidates import Candidate
from clsweep.search.pareto import AREA_BASIS, AREAS
from clsweep.search.recordings import read_recording
from clsweep.search.tuner_json import CONDITIONS, TUNER_FAILURES
from clsweep.support.columns import FAILED_STATUSES, SOUND_STATUSES, Row, is_number
from clsweep.support.csv_table import CsvTable, value_of
from clsweep.support.errors import RefusalError, prefixed, say, some, unknown
from clsweep.support.groups import grouped

# Shards may be measured on several like devices, so these matter only where a design repeats.
_PLACES = ("machine", "device_index")
_DEVICE_TIMES = {
    *("time", "time_ms", "min_ms", "ci_low_ms", "ci_high_ms", "wall_ms"),
    *("final_ms", "final_low_ms", "final_high_ms"),
}
# How spreadsheets, data frames and tuners spell a cell without a value.
_NO_VALUE = frozenset(
    ("-", "na", "n/a", "#n/a", "nan", "inf", "null", "none", *map(str.lower, TUNER_FAILURES))
)
_STATUSES = (*SOUND_STATUSES, "unsupported", *FAILED_STATUSES, "failed", "error")
_SUMMARIES = frozenset(("total", "grand total", "sum", "mean", "average"))
_RATE = re.compile(r"(?i)/s$|per_s|flops|gbps|throughput|bandwidth")
_LISTED = 5


@dataclass(frozen=True)
class RecordedSpace:
    table: CsvTable
    objectives: tuple[str, ...]  # The objectives have the names that the file gives them.
    knobs: tuple[str, ...]

    @property
    def settings(self) -> tuple[str, ...]:
        """The columns that say which design a row is."""
        return (*self._choices, "design") if any(self._twin_numbers()) else self._choices

    @property
    def _choices(self) -> tuple[str, ...]:
        variant = ("variant",) if "variant" in self.table.columns else ()
        names = dict.fromkeys((*variant, *self.knobs))
        return tuple(name for name in names if name not in self.objectives)

    def candidates(self) -> list[Candidate]:
        choices = self._choices
        return [
            {name: row[name] for name in choices if name in row}
            | ({"design": f"#{twin}"} if twin else {})
            for row, twin in zip(self.table.rows, self._twin_numbers(), strict=True)
        ]

    def _twin_numbers(self) -> Iterator[int]:
        """Numbers from 0 the designs of ours that differ only in name, as specialized ones do."""
        choices = self._choices
        names: dict[tuple[object, ...], dict[object, int]] = defaultdict(dict)
        for row in self.table.rows:
            is_ours = "operation" in row and "operation" not in choices
            twins = names[tuple(map(row.get, choices))]
            yield twins.setdefault(row.get("design"), len(twins)) if is_ours else 0

    def outcome(self, row: Row) -> list[float] | None:
        """Returns None for a design that failed, or that lacks an objective."""
        values = [row.get(name) for name in self.objectives]
        if _status_of(row) in SOUND_STATUSES and all(map(is_number, values)):
            return [row[name] for name in self.objectives]
        return None


def read_space(
    file: Path,
    minimize: Sequence[str],
    where: Sequence[tuple[str, str]] = (),
    knobs: Sequence[str] = (),
) -> RecordedSpace:
    """The knobs are those given, or those that the file names, or its upper-case columns."""
    recording = read_recording(file)
    table = recording.table
    with prefixed(f"{file}: "):
        if not table.rows:
            raise RefusalError("found only a header, expected a row for each design")
        for knob in knobs:
            if knob not in table.columns:
                raise unknown("knob", knob, table.columns)
        is_guessed = not knobs and not recording.knobs
        knobs = tuple(knobs or recording.knobs or table.knobs)
        designs = [row for row in table.rows if row.get("kind") != "library" or "kind" in knobs]
        if not designs:
            raise RefusalError("found only libraries, expected a row for each design")
        table = CsvTable(table.columns, designs)
        for column, text in where:
            table = _selection(table, column, text)
        objectives = tuple(dict.fromkeys(_objective_column(table, name) for name in minimize))
        if not _DEVICE_TIMES.isdisjoint(objectives) and "emulated" not in knobs:
            table = _without_emulated(table)
        if any(row.get("off_target") for row in table.rows):
            say("warning: these FPGA designs were not timed on a board")
        space = RecordedSpace(table, objectives, knobs)
        if not recording.knobs:  # Only a spreadsheet has a row of totals.
            _check_no_summary(table)
        _check_rows(space)
        _check_designs(space)
        for doubt in _doubts_about(space, recording.objective, is_guessed):
            say(f"warning: {doubt}")
    return space


def _doubts_about(space: RecordedSpace, tuned_for: str, knobs_are_guessed: bool) -> Iterator[str]:
    if tuned_for and tuned_for not in space.objectives:
        yield f"the file was tuned for {tuned_for}, and this minimizes {_listing(space.objectives)}"
    for name in filter(_RATE.search, space.objectives):
        yield f"{name} looks like a rate, and minimizing it finds the slowest design"
    others = [name for name in _likely_knobs(space) if name not in space.settings]
    if others and knobs_are_guessed and space.table.columns[0] != "design":
        yield f"the columns {_listing(others)} are not taken as knobs; --knobs names them all"


def _selection(table: CsvTable, column: str, text: str) -> CsvTable:
    if column not in table.columns:
        raise unknown("column", column, table.columns)
    wanted = value_of(column, text) if text else None
    absent = False if wanted is False else None  # results.csv leaves `emulated` empty for false.
    rows = [row for row in table.rows if row.get(column, absent) in (wanted, text)]
    if not rows:
        values = _listing(_values_in(table.rows, column))
        expected = f"expected one of {values}" if values else "and that column is empty"
        raise RefusalError(f"found no row with {column}={text}, {expected}")
    return CsvTable(table.columns, rows)


def _without_emulated(table: CsvTable) -> CsvTable:
    """An emulator's time says nothing about hardware, and is no failure to learn from either."""
    rows = [row for row in table.rows if not row.get("emulated")]
    if len(rows) < len(table.rows) and all(map(_DEVICE_TIMES.isdisjoint, rows)):
        raise RefusalError("found only an emulator's times, expected times on hardware")
    return CsvTable(table.columns, rows)


def _objective_column(table: CsvTable, name: str) -> str:
    if name == "time" and name not in table.columns and "time_ms" in table.columns:
        return "time_ms"
    if name not in table.columns:
        raise unknown("objective", name, table.columns)
    return name


def _check_designs(space: RecordedSpace) -> None:
    if not space.settings:
        columns = _listing(space.table.columns)
        hint = f" {shlex.quote(','.join(likely))}" if (likely := _likely_knobs(space)) else ""
        expected = f"expected some knobs, in upper case or named with --knobs{hint}"
        raise RefusalError(f"found the columns {columns}, {expected}")
    for column in (*CONDITIONS, *(f"{name}_unit" for name in space.objectives)):
        if column not in (*space.knobs, *AREA_BASIS):
            _require_one_value(space.table.rows, column)
    if not set(AREAS).isdisjoint(space.objectives):
        # A design that does not fit has only an estimate, which is never compared.
        compared = [row for row in space.table.rows if space.outcome(row) is not None]
        for column in AREA_BASIS:
            _require_one_value(compared, column)
    designs = (tuple(candidate.items()) for candidate in space.candidates())
    for rows in grouped(zip(designs, space.table.rows, strict=True)).values():
        if len(rows) > 1:
            name = " ".join(f"{knob}={rows[0][knob]}" for knob in space.settings if knob in rows[0])
            found = f"found {len(rows)} rows for the design {name or 'without knobs'}"
            raise RefusalError(f"{found}, expected one; {_difference(rows, space)}")


def _difference(rows: list[Row], space: RecordedSpace) -> str:
    differing = [name for name in space.table.columns if len({row.get(name) for row in rows}) > 1]
    # A column that names the input has few values in the file, and a measurement many.
    differing.sort(key=lambda name: (name not in _PLACES, len(_values_in(space.table.rows, name))))
    if not differing:
        return "delete the copies"
    labels = [name for name in differing if name not in space.objectives]
    hint = f"{_hint(rows, labels[0])}, or name every knob with --knobs" if labels else ""
    return f"they differ in {_listing(differing)}{hint}"


def _likely_knobs(space: RecordedSpace) -> list[str]:
    """Tables usually have their knobs before their measurements."""
    columns = space.table.columns
    before = columns[: min(map(columns.index, space.objectives), default=0)]
    return [name for name in before if name != "status"]


def _require_one_value(rows: list[Row], column: str) -> None:
    if len(values := _values_in(rows, column)) > 1:
        found = f"found that rows differ in the column {column} ({_listing(values)})"
        raise RefusalError(f"{found}, expected one value{_hint(rows, column)}")


def _check_no_summary(table: CsvTable) -> None:
    *labels, label = (row.get(table.columns[0]) for row in table.rows)
    if str(label).lower() in _SUMMARIES and label not in labels:
        raise RefusalError(f"found the last row {label!r}, expected only designs; delete that row")


def _check_rows(space: RecordedSpace) -> None:
    """Looks at the kind of each cell, so that nothing misread can pass for a failure."""
    rows = space.table.rows
    for row in rows:
        if _status_of(row) not in _STATUSES:
            raise unknown("status", str(row["status"]), _STATUSES)
    for name in space.objectives:
        for value in _values_in([row for row in rows if _status_of(row) in SOUND_STATUSES], name):
            if not is_number(value) and str(value).lower() not in _NO_VALUE:
                raise RefusalError(f"found {value!r} in the column {name}, expected a number")
            if name in _DEVICE_TIMES and isinstance(value, int | float) and value < 0:
                raise RefusalError(
                    f"found {value} in the column {name}, expected a time, or an empty cell"
                )
        if not any(is_number(row.get(name)) for row in rows):
            raise RefusalError(f"found no number in the column {name}, expected an objective")


def _status_of(row: Row) -> str:
    return str(row.get("status", "ok")).lower()


def _values_in(rows: list[Row], column: str) -> list[object]:
    return list(dict.fromkeys(row[column] for row in rows if column in row))


def _hint(rows: list[Row], column: str) -> str:
    return f"; choose with --where {shlex.quote(f'{column}={_values_in(rows, column)[0]}')}"


def _listing(values: Sequence[object]) -> str:
    return some(values, _LISTED)
