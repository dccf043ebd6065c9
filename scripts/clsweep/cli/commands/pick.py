# SPDX-License-Identifier: BSD-3-Clause
"""`clsweep pick`."""

import argparse
import json
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TYPE_CHECKING

from clsweep.analysis import ranks
from clsweep.analysis.results import load
from clsweep.cli import flags
from clsweep.cli.commands import AddCommand
from clsweep.running.own_problem import with_own_cases
from clsweep.running.sweeps import run_designs
from clsweep.spec.operation import load_operation
from clsweep.spec.options import Measure, Problem
from clsweep.spec.targets import REAL_BYTES
from clsweep.support import host
from clsweep.support.errors import RefusalError, say

if TYPE_CHECKING:
    from clsweep.analysis.pick import Candidate, Pick


def register(add: AddCommand) -> None:
    parser = add("pick", _pick, "name a design for a new problem, from earlier sweeps")
    flags.add_operation(parser)
    flags.add_problem_flags(parser)
    option = parser.add_argument
    text = "the folders of earlier sweeps on this model of device"
    option(
        "--from",
        dest="sweeps",
        type=Path,
        nargs="+",
        action="extend",
        required=True,
        metavar="DIR",
        help=text,
    )
    option(
        "--time",
        type=flags.at_least(1),
        metavar="N",
        help="time the N likeliest, and take the best",
    )
    option("--precision", choices=REAL_BYTES, default="f32", help="default: f32")
    flags.add_device_flag(parser)
    option("--format", choices=("text", "json"), default="text", help="text is the design's folder")


def _pick(arguments: argparse.Namespace) -> int:
    operation = load_operation(arguments.operation)
    (precision,) = operation.precisions_for([arguments.precision])
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor() as pool:
        # The host reads the matrix while Python reads the sweeps.
        choosing = pool.submit(host.choose_device, arguments.device, None)
        given = flags.problem_from(arguments)
        problem = with_own_cases(operation, given, [precision], Path(folder))
        describing = pool.submit(host.features, operation.name, precision, problem.flags())
        from clsweep.analysis.pick import History, Task  # No other command should wait for NumPy.

        device = choosing.result()
        history = History(arguments.sweeps, operation.name, precision, device)
        if len(found := describing.result()) != 1:
            raise RefusalError(f"found {len(found)} problems, expected one")
        pick = history.pick(Task(found[0]["dimensions"], found[0]["features"]))
        chosen, times = pick.likeliest[0], {}
        if arguments.time:
            by_name: dict[str, Candidate] = {}  # Two sweeps may hold two versions of a design.
            for each in pick.likeliest:
                by_name.setdefault(each.design, each)
            timed = [each.folder for each in by_name.values()][: arguments.time]
            times = _times_of(timed, problem, device, Path(folder, "timed"))
            chosen = by_name[next(iter(times))]
    if arguments.format == "json":
        answer = {"design": chosen.design, "folder": str(chosen.folder), "times_ms": times}
        print(json.dumps(answer | {"input": found[0]["input"], **_facts_of(pick)}))
    else:
        say(*_explained(pick, chosen.design, times))
        print(chosen.folder)
    return 0


def _times_of(
    designs: list[Path], problem: Problem, device: host.Device, out: Path
) -> dict[str, float]:
    """Times the designs, and returns their times by name with the fastest first."""
    run = run_designs(designs, out, problem, Measure(device=device.index))
    ranked = ranks.ranked(load(out).records) if run.records else []
    if not ranked:
        raise RefusalError(f"none of the {len(designs)} likeliest designs ran; give --time more")
    times = {row["design"]: ranks.time_of(row).value for row in ranked}
    return dict(sorted(times.items(), key=lambda each: each[1]))


def _facts_of(pick: "Pick") -> dict[str, object]:
    forecast = pick.forecast
    typical, low = forecast.tried or (None, None)
    return {
        "problems": pick.problems,
        "nearest": pick.nearest,
        "was_swept": forecast.was_swept,
        "is_unlike": forecast.is_unlike,
        "typical_share": typical,
        "low_share": low,
        "single_share": forecast.single,
        "likeliest": {each.design: each.share for each in pick.likeliest[:8]},
    }


def _explained(pick: "Pick", design: str, times: dict[str, float]) -> list[str]:
    forecast = pick.forecast
    if times:
        listed = ", ".join(f"{name} {time:.4g} ms" for name, time in times.items())
        return [f"{design} was the fastest of the likeliest: {listed}."]
    if forecast.was_swept and pick.likeliest[0].share == 1:
        return [f"{design} won on {pick.nearest}, which has this problem's sizes and features."]
    lines = [
        f"{design} had {pick.likeliest[0].share:.0%} of the best speed on the problems most like "
        f"this one, of which the nearest is {pick.nearest}."
    ]
    if forecast.tried is None:
        return [*lines, "That is a guess: there are too few problems to tell how good picks are."]
    lines.append(
        f"With the {pick.problems} known problems left out in turn, picks had "
        f"{forecast.tried[0]:.0%} "
        f"in geometric mean, and {forecast.tried[1]:.0%} or more in nine of ten. The best single "
        f"design has {forecast.single:.0%}."
    )
    unlike = "This problem is unlike all of them, so that is a guess. --time 3 checks it."
    return [*lines, unlike] if forecast.is_unlike else lines
