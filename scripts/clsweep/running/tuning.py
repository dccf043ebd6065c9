# SPDX-License-Identifier: BSD-3-Clause
"""A search that builds and measures the designs that it visits.

The search keeps no state. Proposals follow from the seed and the outcomes so far, and recorded
outcomes are not measured again, so a second run retraces the first run's steps and goes on.
"""

import dataclasses
import math
import statistics
import time
from collections.abc import Sequence
from pathlib import Path

from clsweep.analysis.results import NO_LAYOUT, Results, load, results_of
from clsweep.designs.points import Points
from clsweep.running.folder import has_records
from clsweep.running.machine import machine_of
from clsweep.running.plan import Plan
from clsweep.running.sweeps import Synthesizer, compile_designs, evaluate, run_designs
from clsweep.search.pareto import AREA_BASIS, AREAS
from clsweep.spec.options import Measure, Problem, Space, StrPath, Synthesis, Tuning, listed
from clsweep.support import host
from clsweep.support.columns import SOUND_STATUSES, Row, is_number
from clsweep.support.errors import RefusalError, say, unknown

# Starting a worker costs about as much as building and timing three designs.
DEFAULT_BATCH = 4
COSTS = ("time_ms", "wall_ms", "layout_ms", "layout_bytes", "build_ms", "max_error", "cycles")
_ALIASES = {"time": "time_ms", "dsps": "dsp"}


def tune(
    operation: StrPath,
    out: StrPath,
    tuning: Tuning,
    *,
    space: Space = Space("full"),
    problem: Problem = Problem(),
    measure: Measure = Measure(),
    synthesis: Synthesis | None = None,
    synthesizer: Synthesizer | None = None,
) -> Results:
    """Visits designs until the budget is spent. Several inputs count by their geometric mean."""
    from clsweep.search.candidates import candidates_of
    from clsweep.search.engine import Search

    started = time.time()
    objectives = objectives_of(tuning)
    machine = machine_of(measure)
    plan = Plan(operation, out, space, problem, measure.device, machine, needs_device=not synthesis)
    _check(plan, tuning, objectives, measure, synthesis)
    points = plan.points(for_search=True)
    search = Search(candidates_of(points), len(objectives), tuning.strategy, tuning.seed)
    budget = min(tuning.budget or len(points), len(points))
    batch_size = tuning.batch or DEFAULT_BATCH
    if synthesis and synthesis.dry_run:
        first = plan.write([points[index] for index in search.propose(min(batch_size, budget))])
        return Results(plan.out, status=compile_designs(first, measure, synthesis))

    quietly = dataclasses.replace(measure, finalists=0, format="none", baselines=())
    judge = _Judge(objectives)
    visited: list[Path] = []
    earlier = set(map(_attempt, load(plan.out).records if has_records(plan.out) else ()))
    status, ran = 0, False
    while batch := search.propose(min(batch_size, budget - len(visited))):
        say(f"[tune {len(visited)}/{budget}] of {len(points):,} designs")
        designs = plan.write([points[index] for index in batch])
        run = evaluate(plan, designs, quietly, synthesis, synthesizer)
        records = run.records
        if run.status == 2 and not records:
            return Results(plan.out, status=run.status, refused=run.refused)
        visited += designs
        status, ran = max(status, run.status), ran or bool(records)
        # Only the folder's rows have the areas, and the designs that were built and not run.
        rows = results_of(plan.out, run).records if synthesis else records
        for index, design in zip(batch, designs, strict=True):
            search.tell(index, judge.outcome([row for row in rows if row["design"] == design.name]))
        if records and earlier.issuperset(map(_attempt, records)):
            started = time.time()  # Retracing an earlier run takes nothing from the time budget.
        elif tuning.time_budget and time.time() - started >= tuning.time_budget:
            break
    if not ran or plan.device is None:
        return results_of(plan.out, host.Run(status))
    incumbents = (family for family in points.families if family.common.variant.is_incumbent)
    visited = list(dict.fromkeys(visited + plan.write(Points(list(incumbents)))))
    # The visited designs are on record now, so this only runs their rivals and the final.
    final = dataclasses.replace(measure, device=plan.device.index, redo="nothing", save=None)
    run = run_designs(visited, plan.out, plan.problem, final)
    return results_of(plan.out, run.at_least(status))


def objectives_of(tuning: Tuning) -> list[str]:
    objectives = [_ALIASES.get(name.lower(), name) for name in listed(tuning.minimize)]
    for name in objectives or [""]:
        if name not in COSTS + AREAS:
            raise unknown("objective", name, ("time", *AREAS, *COSTS[1:]))
    return list(dict.fromkeys(objectives))


def _check(
    plan: Plan, tuning: Tuning, objectives: list[str], measure: Measure, synthesis: Synthesis | None
) -> None:
    if tuning.budget is None and tuning.time_budget is None:
        raise RefusalError("found no budget, expected --budget N or --time-budget SECONDS")
    for name in ("budget", "time_budget", "batch"):
        if (value := getattr(tuning, name)) is not None and not 0 < value < math.inf:
            raise RefusalError(f"--{name.replace('_', '-')}: found {value}, expected more than 0")
    if tuning.seed < 0:
        raise RefusalError(f"--seed: found {tuning.seed}, expected 0 or more")
    if measure.shard or len(plan.precisions) > 1:
        raise RefusalError("a search takes one precision, and no shard")
    if (area := set(objectives) & set(AREAS)) and (not synthesis or synthesis.stage == "emulate"):
        raise RefusalError(f"the objective {min(area)} needs --stage estimate or hardware")
    device = plan.device_after(synthesis)
    if {"time_ms", "wall_ms"} & set(objectives) and (device is None or device.emulated):
        raise RefusalError(
            "the objective time needs a device that can run the designs, and is no emulator"
        )


def _attempt(row: Row) -> tuple[object, object]:
    return row.get("key"), row.get("measured_at")


class _Judge:
    """Turns a design's rows into its objectives."""

    def __init__(self, objectives: Sequence[str]) -> None:
        self._objectives = objectives
        self._basis: list[object] | None = None

    def outcome(self, rows: list[Row]) -> list[float] | None:
        if not rows or any(row["status"] not in SOUND_STATUSES for row in rows):
            return None
        if set(self._objectives) & set(AREAS) and "area_stage" in rows[0]:
            basis = [rows[0].get(name) for name in AREA_BASIS]
            self._basis = self._basis or basis
            if basis != self._basis:
                return None
        means = []
        for name in self._objectives:
            values = [(NO_LAYOUT | row).get(name, "") for row in rows]
            if not all(map(is_number, values)):
                return None
            means.append(statistics.geometric_mean(values) if min(values) > 0 else max(values))
        return means
