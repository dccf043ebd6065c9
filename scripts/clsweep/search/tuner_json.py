# SPDX-License-Identifier: BSD-3-Clause
"""Kernel Tuner's cache files and T4 results, as tables with a row for each design."""

import contextlib
import json
import sys
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any, TypeVar

import msgspec

from clsweep.support.columns import Row
from clsweep.support.csv_table import CsvTable
from clsweep.support.errors import RefusalError, say, unknown
from clsweep.support.groups import grouped

# Measurements are comparable only where these columns agree.
CONDITIONS = ("operation", "precision", "input", "device", "device_setup", "cache")
# Kernel Tuner writes these words in place of a time, or under `__error__`.
TUNER_FAILURES = {
    "InvalidConfig": "unsupported",
    "CompilationFailedConfig": "build_error",
    "RuntimeFailedConfig": "crash",
    "ErrorConfig": "failed",
}
# T4's word for each of our statuses.
T4_INVALIDITY = {
    "ok": "correct",
    "wrong": "correctness",
    "build_error": "compile",
    "crash": "runtime",
    "timeout": "timeout",
    "unsupported": "constraints",
}
_T4_STATUS = {word: status for status, word in T4_INVALIDITY.items()}
_ERROR = "__error__"
_FAILED_TIME = 1e20  # Older versions of Kernel Tuner mark a failure by this time.
_Shape = TypeVar("_Shape")


@dataclass(frozen=True)
class Recording:
    table: CsvTable
    knobs: tuple[str, ...] = ()  # The tuple is empty if the file does not name its knobs.
    objective: str = ""  # The column that the tuner optimized, if the file names it.


class _Cache(msgspec.Struct):
    tune_params_keys: list[str]
    cache: dict[str, dict[str, Any]]
    objective: Any = ""


class _Measurement(msgspec.Struct):
    name: str
    value: Any = None
    unit: str | None = None


class _Result(msgspec.Struct):
    configuration: dict[str, Any]
    invalidity: str
    correctness: float | bool = 1
    measurements: list[_Measurement] = []
    design: str | None = None  # Only clsweep's own export names its designs.


class _T4(msgspec.Struct):
    results: list[_Result]
    metadata: dict[str, Any] = {}


def parse_tuner_json(text: str) -> Recording:
    document = _document_of(text)
    if isinstance(document, dict) and "cache" in document:
        return _from_cache(_shaped(document, _Cache, "a Kernel Tuner cache"))
    if isinstance(document, dict) and "results" in document:
        return _from_t4(_shaped(document, _T4, "T4 results"))
    found = f"the keys {list(document)[:5]}" if isinstance(document, dict) else "a list"
    raise RefusalError(f"found JSON with {found}, expected a Kernel Tuner cache or T4 results")


def _document_of(text: str) -> object:
    """Kernel Tuner appends a line for each design, and closes its cache only when it finishes."""
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        whole = text.rstrip("\0").rstrip()  # After a crash, a file may end in zeros.
        repairs = {
            "": whole,
            "; its last line is cut short and left out": whole.rpartition("\n")[0],
        }
        for loss, kept in repairs.items():
            with contextlib.suppress(ValueError, RecursionError):
                document = json.loads(kept.rstrip().removesuffix(",") + "}}")
                if list(document)[-1] == "cache":
                    say(f"warning: the cache is of an unfinished run{loss}")
                    return document
        raise RefusalError(f"found damaged JSON: {error}") from error


def _shaped(document: object, shape: type[_Shape], name: str) -> _Shape:
    try:
        return msgspec.convert(document, shape)
    except msgspec.ValidationError as error:
        raise RefusalError(f"expected {name}: {error}") from error


def _from_cache(cache: _Cache) -> Recording:
    knobs = cache.tune_params_keys
    rows = []
    for key, entry in cache.cache.items():
        if missing := [knob for knob in knobs if knob not in entry]:
            raise RefusalError(f"found no {missing[0]} in the entry {key!r}, expected every knob")
        rows.append(_row_of({knob: entry[knob] for knob in knobs}, "ok", entry))
    if rows and all(row["status"] != "ok" for row in rows):
        raise RefusalError(
            f"found {len(rows):,} designs that all failed, so no design has a result"
        )
    return replace(_recording_of(rows, knobs), objective=str(cache.objective or ""))


def _from_t4(document: _T4) -> Recording:
    results = document.results
    knobs = _names_in(result.configuration for result in results)
    # Our export has each condition in the metadata, or as a parameter if it varies.
    is_ours = "variant" in knobs and "operation" in (*document.metadata, *knobs)
    shared = {name: document.metadata.get(name) for name in CONDITIONS}
    shared["off_target"] = "note" in document.metadata or None
    mixed = _mixed_units(results)
    rows = []
    for number, result in enumerate(results, 1):
        if result.invalidity not in _T4_STATUS:
            raise unknown("invalidity", result.invalidity, _T4_STATUS)
        status = _T4_STATUS[result.invalidity]
        measured = {each.name: each.value for each in result.measurements}
        measured |= {f"{m.name}_unit": m.unit for m in result.measurements if m.name in mixed}
        # Specialized designs share their knobs with the plain ones, so each needs a name.
        labels = {"design": result.design or f"result {number}"} | shared if is_ours else {}
        is_wrong = status == "ok" and not result.correctness
        rows.append(
            _row_of(result.configuration, "wrong" if is_wrong else status, labels | measured)
        )
    # Kernel Tuner lists a design again whenever its strategy returns to it.
    distinct = list({json.dumps(row, sort_keys=True): row for row in rows}.values())
    if repeats := len(rows) - len(distinct):
        say(f"warning: {repeats:,} results repeat earlier ones, and count once")
    return _recording_of(distinct, [k for k in knobs if not (is_ours and k in CONDITIONS)])


def _mixed_units(results: list[_Result]) -> set[str]:
    """Returns the names of the measurements that have more than one unit."""
    units = grouped((m.name, m.unit) for result in results for m in result.measurements if m.unit)
    return {name for name, found in units.items() if len(set(found)) > 1}


def _row_of(knobs: Row, status: str, entry: Row) -> Row:
    """Leaves out lists, such as every launch's time, and turns failure marks into a status."""
    others = {
        name: value
        for name, value in entry.items()
        if name not in knobs and not isinstance(value, list | dict)
    }
    failures = [TUNER_FAILURES[value] for value in others.values() if value in TUNER_FAILURES]
    marked = [name for name, value in others.items() if value == _FAILED_TIME]
    if status == "ok" and (failures or marked or others.get(_ERROR) is not None):
        status = failures[0] if failures else "failed"
    if "status" in knobs:
        raise RefusalError("found a knob named status, expected that name to be free; rename it")
    kept = {
        name: value
        for name, value in others.items()
        if name not in (_ERROR, *marked) and value != "" and value not in TUNER_FAILURES
    }
    row = knobs | kept | {"status": status}
    return {name: _cell_of(value) for name, value in row.items() if value is not None}


def _cell_of(value: object) -> object:
    """Lists, objects and non-finite numbers become text, as they would in a CSV file."""
    if isinstance(value, list | dict):
        return json.dumps(value)
    if isinstance(value, int | float) and not abs(value) <= sys.float_info.max:
        return str(value)
    return value


def _recording_of(rows: list[Row], knobs: list[str]) -> Recording:
    if not rows or not knobs:
        raise RefusalError(f"found no {'knob' if rows else 'design'}, expected at least one")
    return Recording(CsvTable(tuple(_names_in([knobs, *rows])), rows), tuple(knobs))


def _names_in(groups: Iterable[Iterable[str]]) -> list[str]:
    return list(dict.fromkeys(name for group in groups for name in group))
