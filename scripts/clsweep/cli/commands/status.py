# SPDX-License-Identifier: BSD-3-Clause
"""`clsweep status`."""

import argparse
import json
import shlex
from collections import Counter
from pathlib import Path

from clsweep.analysis.results import load
from clsweep.cli.commands import AddCommand
from clsweep.running.cluster import progress
from clsweep.support import bindings
from clsweep.support.errors import printable
from clsweep.support.files import read_json


def register(add: AddCommand) -> None:
    parser = add("status", _status, "say how far a folder's designs and Slurm jobs have come")
    parser.add_argument("out", type=Path, metavar="DIR")
    parser.add_argument("--format", choices=("text", "json"), default="text")


def _status(arguments: argparse.Namespace) -> int:
    out: Path = arguments.out
    has_results = (out / "results.csv").exists()
    rows = load(out).records if has_results else []
    designs = bindings.designs_in(out) if (out / "designs").exists() or not has_results else []
    statuses = Counter(row.get("status", "ok") for row in rows)
    untouched = len({design.name for design in designs} - {row.get("design") for row in rows})
    files = sorted(out.glob(f"cluster/*/{progress.JOBS}"), key=lambda file: file.stat().st_mtime)
    works = [(read_json(f)["title"], f.parent, progress.states_in(f.parent)) for f in files]

    if arguments.format == "json":
        jobs = [
            {"work": title} | dict.fromkeys(progress.STATES, 0) | Counter(states.values())
            for title, _, states in works
        ]
        counts = {"designs": len(designs), "without_row": untouched, "rows": statuses}
        print(json.dumps(counts | {"cluster": jobs}))
        return 0
    tally = ", ".join(f"{count} {status}" for status, count in statuses.items()) or "none"
    lines = [f"Designs: {len(designs)}, of which {untouched} have no row"] if designs else []
    lines.append(f"Rows of results.csv: {tally}")
    for title, folder, states in works:
        lines.append(f"Slurm, {title}: {progress.summary(states)} (logs: {folder / 'logs'})")
    if any("missing" in states.values() for _, _, states in works):
        lines.append("The same command submits what is missing.")
    if any(out.glob("cluster/*/results")):
        lines.append(f"To collect what has been measured: clsweep merge {shlex.quote(str(out))}")
    print("\n".join(map(printable, lines)))
    return 0
