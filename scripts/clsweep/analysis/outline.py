# SPDX-License-Identifier: BSD-3-Clause
"""Who won where in a sweep, in a fraction of the time that all its records take to read."""

import contextlib
from pathlib import Path

from clsweep.analysis import ranks
from clsweep.analysis.results import Results, load
from clsweep.spec.options import StrPath
from clsweep.support.csv_table import is_dimension, read_csv
from clsweep.support.errors import RefusalError
from clsweep.support.files import read_json

_COLUMNS = {*ranks.SETTING, *ranks.CONTEST, "design", "kind", "key", "status"}
_COLUMNS |= {"time_ms", "final_ms", "rank"}


def outline(folder: StrPath) -> Results:
    """The rows with their times, ranks, sizes and designs' hashes, and each contest's features."""
    # The table may be an earlier release's, or edited.
    with contextlib.suppress(KeyError, OSError, RefusalError):
        if found := _from_table(Path(folder)):
            return found
    return load(folder)


def _from_table(folder: Path) -> Results | None:
    """None if results.csv is older than what it is made from."""
    files = {file.name.partition(".")[0]: file for file in folder.glob("records/**/*.json")}
    changes = (each.stat().st_mtime_ns for each in [*files.values(), *folder.glob("finals/*")])
    if not files or max(changes) > (folder / "results.csv").stat().st_mtime_ns:
        return None
    rows = read_csv(
        folder / "results.csv", lambda name: name in _COLUMNS or is_dimension(name)
    ).rows
    rows = [row for row in rows if row["kind"] == "design"]
    # The table shows one version of each design, so any of its records has the hash.
    keys = {row["design"]: row["key"] for row in rows if ranks.is_timed(row)}
    hashes = {design: _hashes_in(read_json(files[key])) for design, key in keys.items()}
    for ranking in filter(None, map(ranks.ranked, ranks.contests(rows))):
        if "features" in (record := read_json(files[ranking[0]["key"]])):
            ranking[0]["features"] = record["features"]
    known = [row | hashes[row["design"]] for row in rows if row["design"] in hashes]
    return Results(folder, known) if known else None


def _hashes_in(record: dict[str, object]) -> dict[str, object]:
    return {name: record[name] for name in ("design_hash", "files_hash") if name in record}
