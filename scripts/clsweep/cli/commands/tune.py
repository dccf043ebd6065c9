# SPDX-License-Identifier: BSD-3-Clause
"""`clsweep tune`: a search for the best designs within a budget."""

import argparse
import sys
from pathlib import Path

from clsweep.cli import cluster_flags, flags
from clsweep.cli.commands import AddCommand
from clsweep.cli.summary import print_summary
from clsweep.running.tuning import DEFAULT_BATCH, objectives_of, tune
from clsweep.search import STRATEGIES
from clsweep.search.summary import describe_front
from clsweep.spec.options import Tuning
from clsweep.support.csv_table import print_rows
from clsweep.support.errors import RefusalError, printable


def register(add: AddCommand) -> None:
    parser = add("tune", _tune, "search for the best design, or the Pareto front, on a budget")
    flags.add_operation(parser, optional=True)
    flags.add_out_flag(parser)
    search = parser.add_argument_group("search").add_argument
    search("--budget", type=flags.at_least(1), metavar="N", help="designs to visit in all")
    search("--time-budget", type=float, metavar="SECONDS", help="no batch starts after this")
    search(
        "--minimize",
        type=flags.names,
        default=["time"],
        metavar="COLUMN,...",
        help="the objectives, such as time,logic,dsp (default: time, which also names time_ms)",
    )
    search("--strategy", choices=STRATEGIES, default="model", help="default: model")
    search(
        "--batch",
        type=flags.at_least(1),
        metavar="N",
        help=f"designs to propose at once (default {DEFAULT_BATCH}, or 1 in a replay)",
    )
    search("--seed", type=flags.at_least(0), default=1, metavar="S", help="default: 1")
    recorded = parser.add_argument_group("a recorded space, in place of OP").add_argument
    recorded(
        "--replay",
        type=Path,
        metavar="FILE",
        help="CSV with a row for each design, a Kernel Tuner cache or T4; plain or gzipped",
    )
    recorded(
        "--knobs",
        type=flags.names,
        default=[],
        metavar="COLUMN,...",
        help="the columns that are knobs (default: those in upper case, or as the JSON says)",
    )
    recorded(
        "--where",
        type=_condition,
        action="append",
        default=[],
        metavar="COLUMN=VALUE",
        help="only these rows, such as those of one input; repeatable",
    )
    flags.add_space_flags(parser, default="full")
    flags.add_problem_flags(parser, seed=False)
    flags.add_measure_flags(parser)
    flags.add_build_flags(parser)
    flags.add_synthesis_flags(parser)
    cluster_flags.add_cluster_flags(parser)


def _tune(arguments: argparse.Namespace) -> int:
    if (arguments.operation is None) == (arguments.replay is None):
        found = "both" if arguments.replay else "neither"
        raise RefusalError(f"found {found}, expected either OP or --replay FILE")
    return _replay(arguments) if arguments.replay else _live(arguments)


def _live(arguments: argparse.Namespace) -> int:
    if arguments.where:
        raise RefusalError("found --where, which chooses rows of --replay")
    if arguments.knobs:
        raise RefusalError("found --knobs, which names columns of --replay; did you mean --knob?")
    tuning = Tuning(**flags.fields_from(arguments, Tuning))
    results = tune(
        arguments.operation,
        arguments.out,
        tuning,
        space=flags.space_from(arguments),
        problem=flags.problem_from(arguments),
        measure=flags.measure_from(arguments),
        synthesis=flags.synthesis_from(arguments),
        synthesizer=cluster_flags.synthesizer_from(arguments),
    )
    objectives = objectives_of(tuning)
    print_summary(results)
    if results.records and objectives not in (["time_ms"], ["time_ms", "logic"]):
        front = describe_front(results.front(objectives), objectives, ["design", "input"])
        print(f"\n{front}", file=sys.stderr)
    return results.status


def _replay(arguments: argparse.Namespace) -> int:
    from clsweep.search.replay import ReplayRequest, replay

    if arguments.budget is None or arguments.time_budget is not None:
        raise RefusalError("a replay takes --budget N, and no --time-budget")
    live = ("variant", "knob", "target", "stage", "via", "executor")
    is_live = any(getattr(arguments, name) for name in live) or arguments.precision != ["f32"]
    if is_live or flags.problem_from(arguments).flags():
        raise RefusalError("found flags of a live search; a replay chooses its rows with --where")
    request = ReplayRequest(
        arguments.replay,
        tuple(arguments.minimize),
        arguments.budget,
        arguments.seed,
        arguments.strategy,
        arguments.batch or 1,
        tuple(arguments.where),
        tuple(arguments.knobs),
    )
    found = replay(request, arguments.out)
    space, rows = found.space, found.visited.rows
    print_rows(found.visited.columns, rows, arguments.format)
    print(
        f"Visited {len(rows):,} of {len(space.table.rows):,} designs, "
        f"{len(rows) - len(found.successes):,} of them without a result.",
        describe_front(found.front, space.objectives, space.settings),
        f"Results: {printable(arguments.out / 'results.csv')}",
        printable(found.nearness),
        sep="\n\n",
        file=sys.stderr,
    )
    return 0


def _condition(text: str) -> tuple[str, str]:
    column, equals, value = text.partition("=")
    if not equals or not column.strip():
        raise argparse.ArgumentTypeError(f"found {text!r}, expected COLUMN=VALUE")
    return column.strip(), value.strip()
