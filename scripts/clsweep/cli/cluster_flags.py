# SPDX-License-Identifier: BSD-3-Clause
"""The flags that send work to Slurm."""

import argparse
import re
from collections.abc import Callable

from clsweep.cli.flags import at_least, fields_from
from clsweep.running.cluster.work import Cluster
from clsweep.running.sweeps import Synthesizer
from clsweep.support.errors import RefusalError


def add_cluster_flags(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("cluster").add_argument
    add("--executor", choices=("local", "slurm"), help="slurm submits a job array, and returns")
    add("--partition", type=_like(r"[\w.,-]+", "a partition's name"), metavar="NAME")
    size = _like(r"\d+([KMGTkmgt][Bb]?)?", "the likes of 64G")
    add("--memory", type=size, metavar="SIZE", help="for each job, such as 64G")
    duration = _like(r"(\d+-)?\d+(:\d+){0,2}", "minutes, H:MM:SS or DAYS-H")
    add("--time", type=duration, metavar="H:MM:SS", help="for each job")
    add("--gpus", type=at_least(0), metavar="N", help="for each job")
    add("--cpus", type=at_least(1), metavar="N", help="for each job")
    add("--max-jobs", type=at_least(1), metavar="N", help="running at once")
    add("--designs-per-job", type=at_least(1), metavar="N", help="default: 25, or 1 for a --stage")
    add(
        "--sbatch",
        type=_like(r"[a-z][a-z-]*(=[^\x00-\x1f]*)?", "NAME or NAME=VALUE, without dashes in front"),
        action="append",
        metavar="NAME=VALUE",
        help="any other option of sbatch, such as account=lab or exclusive; repeatable",
    )
    add("--wait", action="store_true", default=None, help="return only when the jobs have ended")


def cluster_from(arguments: argparse.Namespace) -> Cluster | None:
    values = fields_from(arguments, Cluster)
    given = {name: value for name, value in values.items() if value is not None}
    if arguments.executor == "slurm":
        return Cluster(**given)
    if given:
        flag = next(iter(given)).replace("_", "-")
        raise RefusalError(f"found --{flag} without --executor slurm")
    return None


def synthesizer_from(arguments: argparse.Namespace) -> Synthesizer | None:
    if (cluster := cluster_from(arguments)) is None:
        return None
    if not arguments.stage:
        raise RefusalError("found --executor slurm, expected a --stage for Slurm to take on")
    from clsweep.running.cluster.submit import synthesizer_on

    return synthesizer_on(cluster, arguments.out)


def _like(pattern: str, expected: str) -> Callable[[str], str]:
    def checked(text: str) -> str:
        if not re.fullmatch(pattern, text):
            raise argparse.ArgumentTypeError(f"found {text!r}, expected {expected}")
        return text

    return checked
