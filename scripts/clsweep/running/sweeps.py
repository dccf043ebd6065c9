# SPDX-License-Identifier: BSD-3-Clause
"""Generating, compiling and running, as the commands of those names do it."""

import dataclasses
from collections.abc import Callable, Sequence
from pathlib import Path

from clsweep.analysis.results import Results, results_of
from clsweep.designs.template_errors import template_errors
from clsweep.fpga.synthesis import synthesize
from clsweep.running.folder import or_remembered, problem_for, remember, shard_of
from clsweep.running.given_arrays import with_files
from clsweep.running.machine import machine_of
from clsweep.running.own_problem import reference_errors
from clsweep.running.plan import Plan
from clsweep.spec.options import Measure, Problem, Space, StrPath, Synthesis
from clsweep.support import bindings, host
from clsweep.support.errors import say

Synthesizer = Callable[[Sequence[Path], Measure, Synthesis], int]


def sweep(
    operation: StrPath,
    out: StrPath,
    *,
    space: Space = Space(),
    problem: Problem = Problem(),
    measure: Measure = Measure(),
    synthesis: Synthesis | None = None,
    synthesizer: Synthesizer | None = None,
) -> Results:
    """Renders, builds, verifies and times every design of the space that has no record."""
    machine = machine_of(measure)
    plan = Plan(operation, out, space, problem, measure.device, machine, needs_device=not synthesis)
    designs = plan.write_all()
    if synthesis and synthesis.dry_run:
        return Results(plan.out, status=compile_designs(designs, measure, synthesis))
    return results_of(plan.out, evaluate(plan, designs, measure, synthesis, synthesizer))


def run(out: StrPath, *, problem: Problem = Problem(), measure: Measure = Measure()) -> Results:
    """Builds, verifies and times the designs that are in a folder."""
    folder = Path(out)
    problem = with_files(problem, folder)
    if measure.profile:  # Naming a profile judges the rows that are there, and adds no problem.
        problem = or_remembered(problem, folder, "problem")
    problem = or_remembered(problem, folder, "generated_for")
    ran = run_designs([folder], folder, problem_for(folder, problem), measure)
    if ran.records:
        remember(folder, problem=problem)
    return results_of(folder, ran)


def evaluate(
    plan: Plan,
    designs: Sequence[Path],
    measure: Measure,
    synthesis: Synthesis | None,
    synthesizer: Synthesizer | None = None,
) -> host.Run:
    """Synthesizes the designs if asked, and then runs them if the device can."""
    device, status = plan.device_after(synthesis), 0
    if synthesis:
        status = (synthesizer or compile_designs)(designs, measure, synthesis)
        host.merge([], plan.out)
    if device is None:
        return host.Run(status)
    on_device = dataclasses.replace(measure, device=device.index)
    ran = run_designs(designs, plan.out, plan.problem, on_device)
    say(*template_errors(plan.operation, plan.out / "designs", ran.records))
    say(*reference_errors(plan.operation, plan.problem, ran.reasons))
    return ran.at_least(status)


def compile_all(out: Path, measure: Measure, synthesis: Synthesis | None) -> int:
    """Compiles a folder's designs, and brings the areas in results.csv up to date."""
    if synthesis is None:
        return compile_designs([out], measure, None)
    designs = bindings.designs_in(out)
    try:
        return compile_designs(designs, measure, synthesis)
    finally:
        if not synthesis.dry_run and (out / "designs").is_dir():
            host.merge([], out)


def compile_designs(designs: Sequence[Path], measure: Measure, synthesis: Synthesis | None) -> int:
    """Compiles with the vendor's compiler if there is a synthesis, and else with the driver."""
    chosen = shard_of(designs, measure.shard)
    if synthesis is None:
        return machine_of(measure).build(chosen, measure.build_flags()) if chosen else 0
    return synthesize(
        chosen,
        synthesis.stage,
        synthesis.settings,
        jobs=1 if measure.jobs is None else measure.jobs,  # One synthesis can fill the memory.
        timeout_s=measure.build_timeout,
        redo=measure.redo,
        dry_run=synthesis.dry_run,
    )


def run_designs(designs: Sequence[Path], out: Path, problem: Problem, measure: Measure) -> host.Run:
    if measure.shard is None:
        return machine_of(measure).run(designs, problem, measure, out)
    if not (chosen := shard_of(designs, measure.shard)):
        return host.Run()
    # A folder is open to one host at a time, so each shard has its own folder. A shard holds no
    # final, since it has only some of the contestants.
    own = out / "shards" / measure.shard.strip().replace("/", "-of-")
    alone = dataclasses.replace(measure, shard=None, finalists=0)
    ran = run_designs(chosen, own, problem, alone)
    return ran.at_least(host.merge([own], out) if ran.records else 0)
