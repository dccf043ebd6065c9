# SPDX-License-Identifier: BSD-3-Clause
"""`clsweep bundle`, which takes a sweep to another machine, and `merge`, which brings it back."""

import argparse
from pathlib import Path

from clsweep.analysis.results import load
from clsweep.cli import flags
from clsweep.cli.commands import AddCommand
from clsweep.cli.summary import print_summary
from clsweep.running.bundle import write_bundle
from clsweep.running.folder import adopt_designs
from clsweep.support import host, outputs
from clsweep.support.errors import RefusalError, say
from clsweep.support.files import locked


def register(add: AddCommand) -> None:
    packing = add("bundle", _bundle, "pack DIR for a machine that has only an OpenCL driver")
    packing.add_argument("folder", type=Path, metavar="DIR", help="a folder with designs")
    packing.add_argument("--out", type=Path, required=True, metavar="FILE.tar.gz")
    flags.add_problem_flags(packing)
    flags.add_profile_flag(packing)
    flags.add_baseline_flag(packing)
    flags.add_host_flag(packing)

    merging = add("merge", _merge, "gather the records of several folders into one results.csv")
    merging.add_argument("folders", type=Path, nargs="+", metavar="DIR", help="searched in depth")
    merging.add_argument("--out", type=Path, metavar="DIR", help="default: the first")


def _bundle(arguments: argparse.Namespace) -> int:
    problem, measure = flags.problem_from(arguments), flags.measure_from(arguments)
    name = write_bundle(arguments.folder, arguments.out, problem, measure)
    say(f"Unpack {arguments.out} there, and start {name}/run.sh")
    return 0


def _merge(arguments: argparse.Namespace) -> int:
    out: Path = arguments.out or arguments.folders[0]
    # The receiving folder is a source only for the records that its shards and jobs have left.
    sources = [f for f in arguments.folders if f != out or any(f.glob("*/*/**/records/*.json"))]
    if not arguments.out and not any((out / part).exists() for part in ("records", "designs")):
        found = "no records or designs" if out.is_dir() else "no such folder"
        raise RefusalError(
            f"{out}: found {found}, expected a sweep's folder; --out names a new one"
        )
    outputs.require_results_folder(out)
    for source in (source for source in sources if (source / "designs").is_dir()):
        with locked(out):
            adopt_designs(source, out)
    status = host.merge(sources, out)
    if (out / "results.csv").exists():
        print_summary(load(out))
    return status
