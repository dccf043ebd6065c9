# SPDX-License-Identifier: BSD-3-Clause
"""`clsweep generate`, `compile` and `run`, and `sweep`, which is all three."""

import argparse
from pathlib import Path

from clsweep.cli import cluster_flags, flags
from clsweep.cli.commands import AddCommand
from clsweep.cli.summary import print_summary
from clsweep.running import sweeps
from clsweep.running.cluster.work import Cluster, Work
from clsweep.running.folder import or_remembered, problem_for, remember
from clsweep.running.machine import machine_of
from clsweep.running.plan import Plan
from clsweep.support import bindings

_FOLDER = "a folder that `clsweep generate` wrote"


def register(add: AddCommand) -> None:
    generating = add("generate", _generate, "render a space into DIR/designs")
    compiling = add("compile", _compile, "build every design in DIR, or synthesize it for an FPGA")
    running = add("run", _run, "verify and time every design in DIR, into DIR/results.csv")
    sweeping = add("sweep", _sweep, "generate, compile and run, and name the fastest design")

    for parser in (generating, sweeping):
        flags.add_operation(parser)
        flags.add_out_flag(parser)
        flags.add_space_flags(parser)
    for parser in (compiling, running):
        parser.add_argument("out", type=Path, metavar="DIR", help=_FOLDER)
    for parser in (generating, running, sweeping):
        flags.add_problem_flags(parser)
    for parser in (running, sweeping):
        flags.add_measure_flags(parser)
    for parser in (compiling, running, sweeping):
        flags.add_build_flags(parser)
        flags.add_shard_flag(parser)
        cluster_flags.add_cluster_flags(parser)
    flags.add_synthesis_flags(compiling, "--seed")
    flags.add_synthesis_flags(sweeping)
    flags.add_device_flag(generating.add_argument_group("limits"))


def _plan(arguments: argparse.Namespace) -> Plan:
    """The plan needs no device, since its designs run later or elsewhere."""
    space, problem = flags.space_from(arguments), flags.problem_from(arguments)
    operation, out, measure = arguments.operation, arguments.out, flags.measure_from(arguments)
    machine = machine_of(measure)
    return Plan(operation, out, space, problem, measure.device, machine, needs_device=False)


def _generate(arguments: argparse.Namespace) -> int:
    plan = _plan(arguments)
    plan.write_all()
    remember(arguments.out, generated_for=plan.given)
    return 0


def _compile(arguments: argparse.Namespace) -> int:
    out, measure = arguments.out, flags.measure_from(arguments)
    synthesis = flags.synthesis_from(arguments)
    if cluster := cluster_flags.cluster_from(arguments):
        return _submit(Work(out, measure, synthesis=synthesis), bindings.designs_in(out), cluster)
    return sweeps.compile_all(out, measure, synthesis)


def _run(arguments: argparse.Namespace) -> int:
    out, problem = arguments.out, flags.problem_from(arguments)
    measure = flags.measure_from(arguments)
    if cluster := cluster_flags.cluster_from(arguments):
        problem = problem_for(out, or_remembered(problem, out, "generated_for"))
        return _submit(Work(out, measure, problem), bindings.designs_in(out), cluster)
    results = sweeps.run(out, problem=problem, measure=measure)
    print_summary(results)
    return results.status


def _sweep(arguments: argparse.Namespace) -> int:
    measure, synthesis = flags.measure_from(arguments), flags.synthesis_from(arguments)
    cluster = cluster_flags.cluster_from(arguments)
    only_synthesizes = measure.via and synthesis and not synthesis.dry_run
    if cluster and not only_synthesizes:
        plan = _plan(arguments)
        return _submit(Work(plan.out, measure, plan.problem, synthesis), plan.write_all(), cluster)
    results = sweeps.sweep(
        arguments.operation,
        arguments.out,
        space=flags.space_from(arguments),
        problem=flags.problem_from(arguments),
        measure=measure,
        synthesis=synthesis,
        synthesizer=cluster_flags.synthesizer_from(arguments),
    )
    print_summary(results)
    return results.status


def _submit(work: Work, designs: list[Path], cluster: Cluster) -> int:
    from clsweep.running.cluster.submit import submit

    return submit(work, designs, cluster)
