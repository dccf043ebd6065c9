# SPDX-License-Identifier: BSD-3-Clause
"""Verifies each winner on the other problems of its folder, before anyone ships it."""

import functools
from collections.abc import Callable
from pathlib import Path

from clsweep.analysis import ranks
from clsweep.analysis.export.best import UNCHECKED, Checks
from clsweep.analysis.results import Results
from clsweep.running.machine import Machine
from clsweep.running.recorded_problem import device_of, problem_of
from clsweep.support import host
from clsweep.support.columns import Row
from clsweep.support.errors import LinkError, RefusalError


def cross_check(results: Results, machine: Machine) -> Checks:
    """Takes a design's row where it has one, and else runs the design on that problem now."""
    checks: Checks = {}
    devices = functools.cache(machine.devices)
    for setting in ranks.settings(results.records):
        winners = ranks.winners(setting)
        names = map(ranks.name_of, winners)
        folders = dict(zip(names, results.design_folders(winners), strict=True))
        outcomes: dict[str, dict[str, Row]] = {name: {} for name in folders}
        for contest in (each for each in ranks.contests(setting) if "case_hash" in each[0]):
            # Of a design's rows from several machines, a failure counts.
            failures_last = sorted(contest, key=lambda row: row["status"] != "ok")
            rows = {row["design"]: row for row in failures_last}
            if untried := [each for name, each in folders.items() if each and name not in rows]:
                rows |= _run_on(contest[0], untried, results.folder, machine, devices)
            for name, outcome in outcomes.items():
                row = rows.get(name, {"status": "unsupported", "message": "it is for another size"})
                told = ("status",) if row["status"] == "ok" else ("status", "message")
                outcome[contest[0]["input"]] = {key: row[key] for key in told if key in row}
        checks |= {winner["key"]: outcomes[ranks.name_of(winner)] for winner in winners}
    return checks


def _run_on(
    record: Row,
    designs: list[Path],
    folder: Path,
    machine: Machine,
    devices: Callable[[], list[host.Device]],
) -> dict[str, Row]:
    try:
        flags = [f"--device={device_of(record, devices()).index}"]
        found = machine.verify(designs, problem_of(record, folder), flags)
        rows = [row for row in found if row["case_hash"] == record["case_hash"]]
        if not rows:
            raise RefusalError("the input is no longer what was measured")
    except LinkError:
        raise
    except RefusalError as error:
        return {design.name: {"status": UNCHECKED, "message": str(error)} for design in designs}
    return {row["design"]: row for row in rows}
