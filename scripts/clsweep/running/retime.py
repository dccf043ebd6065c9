# SPDX-License-Identifier: BSD-3-Clause
"""Times the designs of two sweeps again, in turns, so that both meet the same machine."""

import dataclasses
from collections import defaultdict
from pathlib import Path

from clsweep.analysis import ranks
from clsweep.analysis.compare import Comparison
from clsweep.analysis.compare.change import Change, retimed
from clsweep.analysis.results import Results
from clsweep.running.machine import Machine
from clsweep.running.recorded_problem import device_of, problem_of
from clsweep.spec.options import Measure
from clsweep.support.columns import Row
from clsweep.support.errors import LinkError, RefusalError


def retime(comparison: Comparison, a: Path, b: Path, machine: Machine) -> Comparison:
    """A pair that cannot be timed again keeps its verdict, with the reason as its note."""
    changes = dict(enumerate(comparison.changes))
    timed = {at: change for at, change in changes.items() if _has_two_times(change)}
    before = Results(a).design_folders([change.a or {} for change in timed.values()])
    after = Results(b).design_folders([change.b or {} for change in timed.values()])

    outcomes: dict[int, Row] = {}
    contests: dict[object, dict[int, list[Path]]] = defaultdict(dict)
    for (at, change), *designs in zip(timed.items(), before, after, strict=True):
        old, new = change.a or {}, change.b or {}
        if obstacle := _obstacle(old, new, None not in designs):
            outcomes[at] = {"status": "unsupported", "message": obstacle}
        else:
            contest = new["case_hash"], new["device"], new["cache"]
            contests[contest][at] = list(filter(None, designs))
    for pairs in contests.values():
        found = _time_pairs(changes[next(iter(pairs))].b or {}, list(pairs.values()), b, machine)
        outcomes |= dict(zip(pairs, found, strict=True))

    if outcomes and not any("before_ms" in each or "side" in each for each in outcomes.values()):
        reason = next(iter(outcomes.values()))["message"]
        raise RefusalError(f"--retime: no design could be timed again: {reason}")
    for at, outcome in outcomes.items():
        changes[at] = retimed(changes[at], outcome, comparison.margin_percent)
    return dataclasses.replace(comparison, changes=list(changes.values()))


def _has_two_times(change: Change) -> bool:
    return all(row and ranks.is_timed(row) for row in (change.a, change.b))


def _obstacle(old: Row, new: Row, has_designs: bool) -> str | None:
    """Both sides would now run on one set-up, which would hide any difference between theirs."""
    if ranks.is_library(new):
        return "it is a library"
    if old.get("case_hash") != new.get("case_hash"):
        return "the two sides ran on different data"
    for key in ("device", "driver", "environment", "cache"):
        if old.get(key) != new.get(key):
            return f"the two sides differ in their {key}, and both would now have the same"
    return None if has_designs else "the design is no longer in its folder as it ran"


def _time_pairs(record: Row, pairs: list[list[Path]], folder: Path, machine: Machine) -> list[Row]:
    try:
        device = device_of(record, machine.devices())
        flags = Measure(device=device.index).build_flags()
        flags += [f"--cache={record['cache']}", f"--case-hash={record['case_hash']}"]
        designs = [design for pair in pairs for design in pair]
        return machine.retime(designs, problem_of(record, folder), flags)
    except LinkError:
        raise
    except RefusalError as error:
        return [{"status": "unsupported", "message": str(error)}] * len(pairs)
