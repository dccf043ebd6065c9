# SPDX-License-Identifier: BSD-3-Clause
"""The rows of several sweeps or CSV files, each labelled with the device that it ran on."""

import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from clsweep.analysis import ranks
from clsweep.analysis.privacy import without_places
from clsweep.analysis.results import load
from clsweep.analysis.wording import numbered
from clsweep.search.pareto import AREAS
from clsweep.support.columns import Row
from clsweep.support.csv_table import CsvTable, read_csv
from clsweep.support.errors import RefusalError

# PoCL puts its driver and the instruction set before a processor's name.
_NOT_OF_THE_MODEL = re.compile(
    r"^(pthread|cpu|basic)(-[a-z0-9]+)+-(?=[A-Z])|\((R|TM)\)| (CPU )?@.*"
)


def read_sources(
    paths: Sequence[Path], labels: Sequence[str] = (), show_paths: bool = False
) -> CsvTable:
    """Every row gets a `design`, and every row with a device a `label` that no other device has."""
    if labels and len(labels) != len(paths):
        raise RefusalError(
            f"--label: found {len(labels)} for {len(paths)} folders, expected one for each"
        )
    tables = list(map(_table_in, paths))
    names = [name_of_source(path) for path in paths]
    if not show_paths:
        names = without_places([row for table in tables for row in table.rows], names)
    devices: dict[tuple[int, tuple[object, ...]], list[Row]] = {}
    for index, table in enumerate(tables):
        for row in table.rows:
            if "device" in row or len(paths) > 1:
                row |= {"label": labels[index]} if labels else {}
                key = map(row.get, ("device", "device_setup", "cache", "label"))
                devices.setdefault((index, tuple(key)), []).append(row)
    wordings = [_names_for(rows[0], names[index]) for (index, _), rows in devices.items()]
    for label, rows in zip(_shortest_distinct(wordings), devices.values(), strict=True):
        for row in rows:
            row["label"] = label
    # The knobs stand between the leading columns and `input`, in every table.
    knobs = dict.fromkeys(knob for table in tables for knob in table.knobs)
    columns = [name for table in tables for name in table.columns]
    at = columns.index("input") if "input" in columns else len(columns)
    merged = dict.fromkeys([*columns[:at], *knobs, *columns[at:], "label"])
    return CsvTable(tuple(merged), [row for table in tables for row in table.rows])


def name_of_source(path: Path) -> str:
    name = path.resolve().parent.name if path.name == "results.csv" else path.resolve().name
    return name.encode(errors="replace").decode()  # A file's name need not be Unicode.


def _table_in(path: Path) -> CsvTable:
    if path.is_dir():
        results = load(path)
        rows = [{name: cell for name, cell in row.items() if cell != ""} for row in results.records]
        table = CsvTable(results.columns, rows)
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


def _names_for(row: Row, source: str) -> list[str]:
    """Lists ever longer names for the row's device."""
    model = " ".join(_NOT_OF_THE_MODEL.sub("", row.get("device", "")).split())
    name = row.get("label") or model or source
    name += ", cold cache" if row.get("cache") == "cold" else ""
    details = (row.get("device_setup"), source, row.get("device"))
    return [name, *(f"{name} ({detail})" if detail else name for detail in details)]


def _shortest_distinct(choices: list[list[str]]) -> list[str]:
    """Takes from each list the first name that no other list has in that place."""
    counts = [Counter(names) for names in zip(*choices, strict=True)]
    firsts = []
    for names in choices:
        unique = (name for name, count in zip(names, counts, strict=True) if count[name] == 1)
        firsts.append(next(unique, names[0]))
    return list(numbered(dict(enumerate(firsts))).values())
