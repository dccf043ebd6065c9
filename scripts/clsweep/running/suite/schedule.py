# SPDX-License-Identifier: BSD-3-Clause
"""Runs a suite: GPUs and boards side by side, and then each CPU device alone."""

import dataclasses
import threading
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from clsweep.analysis.results import Results, load
from clsweep.running import sweeps
from clsweep.running.folder import has_records
from clsweep.running.machine import Machine, machine_of
from clsweep.running.suite.file import Suite
from clsweep.running.suite.forecast import Countdown, expected_seconds, in_words
from clsweep.running.suite.parts import Part, generate_matrices, parts_of, require_distinct
from clsweep.spec.options import Measure, Synthesis
from clsweep.support import host
from clsweep.support.csv_table import print_rows
from clsweep.support.errors import RefusalError, say


def run_suite(
    suite: Suite, out: Path, choices: Sequence[str], measure: Measure, synthesis: Synthesis | None
) -> Results:
    """The given devices and settings replace the suite's own, and baselines are added."""
    if measure.save:
        raise RefusalError("found --save, which a suite does not take")
    devices = _devices(choices or suite.devices, machine_of(measure))
    if measure.label is not None and len(devices) > 1:
        raise RefusalError(f"found --label beside {len(devices)} devices, but a label names one")
    say(f"Preparing the problems and designs of {suite.file.stem}")
    matrices = generate_matrices(suite, out / "matrices")
    require_distinct(suite.studies)
    # Every design is rendered first, so that a mistake does not show only hours later.
    parts = {
        device: [
            p for each in suite.studies for p in parts_of(each, matrices, out, device, measure)
        ]
        for device in devices
    }
    every_part = [part for queue in parts.values() for part in queue]
    statuses = [0]
    runs: list[host.Run] = []
    if synthesis:
        designs = [design for part in every_part if part.is_for_fpga for design in part.designs]
        statuses.append(sweeps.compile_designs(designs, measure, synthesis))
        if synthesis.dry_run:
            return Results(out, status=max(statuses))
    together = [device for device in parts if device.type != "cpu"]
    turns = [each for each in (together, *([d] for d in parts if d.type == "cpu")) if each]
    forecasts = _forecasts(parts, out, measure)
    turns_s = [max(sum(forecasts[device]) for device in turn) for turn in turns]
    say(f"The suite is expected to take {in_words(sum(turns_s))}.")
    try:
        for number, turn in enumerate(turns, start=1):
            runs += _run_side_by_side({d: parts[d] for d in turn}, forecasts, sum(turns_s[number:]))
    finally:
        sources = list(filter(has_records, dict.fromkeys(map(_out_of, every_part))))
        statuses.append(host.merge(sources, out) if sources else 0)
    status = max(statuses + [run.status for run in runs])
    refused = tuple(dict.fromkeys(name for run in runs for name in run.refused))
    results = load(out) if (out / "results.csv").exists() else Results(out)
    results = dataclasses.replace(results, status=status, refused=refused)
    print_rows(results.columns, results.records, measure.format)
    return results


def _devices(choices: Sequence[str], machine: Machine) -> list[host.Device]:
    """A type stands for all its devices, and `all` for all but emulators."""
    if not choices:
        return machine.devices(*host.choosing(None, None))
    chosen = []
    for choice in choices:
        real = (device for device in machine.devices() if not device.emulated)
        several = [device for device in real if choice in ("all", device.type)]
        chosen += several or machine.devices(*host.choosing(choice, None))
    return list(dict.fromkeys(chosen))


def _out_of(part: Part) -> Path:
    return part.folder / f"device-{part.measure.device}"


def _forecasts(
    parts: dict[host.Device, list[Part]], out: Path, measure: Measure
) -> dict[host.Device, list[float]]:
    resumes = measure.redo != "everything" and (out / "records").is_dir()
    rows = load(out).records if resumes else []
    return {
        device: expected_seconds(queue, [row for row in rows if row.get("device") == device.name])
        for device, queue in parts.items()
    }


def _run_side_by_side(
    queues: dict[host.Device, list[Part]], forecasts: dict[host.Device, list[float]], later_s: float
) -> list[host.Run]:
    """`later_s` is the forecast for the devices whose turn comes after these devices."""
    stop = threading.Event()

    def run_in_turn(device: host.Device, queue: list[Part]) -> list[host.Run]:
        runs = []
        countdown = Countdown(forecasts[device])
        for done, part in enumerate(queue):
            if stop.is_set():
                break
            left = in_words(countdown.seconds_left(done) + later_s)
            name = part.measure.label or device.name
            say(f"[suite {done + 1}/{len(queue)}] {part.operation} on {name}; {left} left")
            runs.append(sweeps.run_designs(part.designs, _out_of(part), part.problem, part.measure))
        return runs

    with ThreadPoolExecutor(len(queues)) as pool:
        try:
            return [run for runs in pool.map(run_in_turn, queues, queues.values()) for run in runs]
        finally:
            stop.set()
