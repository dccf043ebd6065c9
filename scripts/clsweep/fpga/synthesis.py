# SPDX-License-Identifier: BSD-3-Clause
"""Takes FPGA designs to a stage, several at once, and resumes where an earlier run ended."""

import collections
import math
import shlex
import shutil
import threading
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from clsweep.fpga.builds import Builds
from clsweep.fpga.compiler import STAGES, Compiler
from clsweep.fpga.design import Design, load_design
from clsweep.fpga.job import Job, Request, try_lock
from clsweep.fpga.manifest import FAILURES, Manifest
from clsweep.fpga.processes import StoppedError, interrupted_by_signals
from clsweep.spec.options import Redo
from clsweep.spec.tool_settings import ToolSettings
from clsweep.support.errors import RefusalError, printable, say, unknown

DEFAULT_TIMEOUT_S = 24 * 3600.0
_MAX_TIMEOUT_S = 1e9
_LOCK_POLL_S = 0.5


def synthesize(
    designs: Sequence[Path],
    stage: str,
    settings: ToolSettings,
    *,
    jobs: int,
    timeout_s: float | None,
    redo: Redo,
    dry_run: bool,
) -> int:
    """Returns 1 if a design failed, now or on record. Refuses a bad design after the others."""
    if jobs < 1:
        raise RefusalError(f"--jobs: found {jobs}, expected at least 1")
    request = _request(stage, settings, timeout_s, redo)
    folders = list(dict.fromkeys(designs))
    tally = _Tally(len(folders))
    finished, unfinished = _survey(folders, request, tally)
    if stage == "hardware":
        warnings = collections.Counter(
            text for job in unfinished for text in job.compiler.warnings()
        )
        for text, count in warnings.items():
            say(f"warning: {text} ({count} of {len(folders)} designs)")
    plan = Builds(unfinished, request)
    say(f"{stage}: {plan.summary(len(finished))}")
    if dry_run:
        _print_commands(plan.builders)
    else:
        for job in plan.builders:
            _require_tool(job.compiler)
        for design, manifest in finished:
            tally.add(design, manifest, on_record=True)
        _run_all(plan, request, jobs, tally)
        say(f"{stage}: {tally.summary()}")
    if refused := tally.counts["refused"]:
        raise RefusalError(f"{refused} of {len(folders)} designs could not be read or written")
    return int(any(tally.counts[status] for status in FAILURES))


def pending(
    designs: Sequence[Path],
    stage: str,
    settings: ToolSettings,
    timeout_s: float | None,
    redo: Redo,
) -> list[list[Path]]:
    """Groups the designs that `synthesize` would work on by their circuit, and says its plan."""
    request = _request(stage, settings, timeout_s, redo)
    jobs = [Job(load_design(design), request) for design in designs]
    unfinished = [job for job in jobs if not job.finished()]
    say(f"{stage}: {Builds(unfinished, request).summary(len(jobs) - len(unfinished))}")
    circuits = collections.defaultdict(list)
    for job in unfinished:
        circuits[job.circuit].append(job.design.folder)
    return list(circuits.values())


class _Tally:
    """Counts the designs by status, and says how each ended."""

    def __init__(self, total: int) -> None:
        self.counts: collections.Counter[str] = collections.Counter()
        self._total = total
        self._lock = threading.Lock()

    def add(self, design: Design, manifest: Manifest, on_record: bool = False) -> None:
        with self._lock:
            self.counts[manifest.status] += 1
            if on_record and manifest.status == "built":
                return
            when = "on record" if on_record else f"{manifest.build_ms / 1000:.0f} s"
            line = f"{design.folder.name}: {manifest.status} ({when})"
            line += f", as {manifest.shared_with}" if manifest.shared_with else ""
            if manifest.message:
                line += f": {manifest.message}"
            if manifest.status in FAILURES:
                line += f"; see {design.build_folder / manifest.log}"
            say(f"[{self.counts.total()}/{self._total}] {line}")

    def refuse(self, error: Exception) -> None:
        with self._lock:
            self.counts["refused"] += 1
            say(f"error: {error}")

    def summary(self) -> str:
        counts = [f"{count} {status}" for status, count in sorted(self.counts.items())]
        return ", ".join(counts) or "no designs"


def _request(stage: str, settings: ToolSettings, timeout_s: float | None, redo: Redo) -> Request:
    if stage not in STAGES:
        raise unknown("stage", stage, STAGES)
    limit_s = DEFAULT_TIMEOUT_S if timeout_s is None else timeout_s
    if math.isnan(limit_s) or limit_s <= 0:
        raise RefusalError(f"--build-timeout: found {limit_s:g}, expected a positive number")
    return Request(stage, settings, min(limit_s, _MAX_TIMEOUT_S), redo)


def _survey(
    folders: list[Path], request: Request, tally: _Tally
) -> tuple[list[tuple[Design, Manifest]], list[Job]]:
    """Returns the finished designs, and the jobs for the other designs."""
    finished, unfinished = [], []
    for folder in folders:
        try:
            design = load_design(folder)
        except RefusalError as error:
            tally.refuse(error)
            continue
        job = Job(design, request)
        if manifest := job.finished():
            finished.append((design, manifest))
        else:
            unfinished.append(job)
    if request.settings.seed is not None and any(j.design.target == "amd-fpga" for j in unfinished):
        say("note: v++ takes no seed, so AMD designs are built without it")
    if request.settings.banks and any(job.design.target == "intel-fpga" for job in unfinished):
        say("note: aoc takes no --banks, so Intel designs are built without them")
    return finished, unfinished


def _print_commands(jobs: list[Job]) -> None:
    releases: dict[str, str] = {}
    for job in jobs:
        for stage in job.stages_left():
            if (tool := job.compiler.tool) not in releases:
                releases[tool] = job.compiler.installed_release(threading.Event())
            folder = printable(stage.next_folder())
            print(f"# in {folder}, beside a copy of {job.design.source_file}")
            commands = stage.recipe(releases[tool])["commands"]
            for command in [*job.compiler.preparation(stage.name), *commands]:
                print(shlex.join(command))


def _require_tool(compiler: Compiler) -> None:
    if shutil.which(compiler.tool) is None:
        raise RefusalError(
            f"found no program {compiler.tool}, which {compiler.design.target} designs need; "
            f"source the vendor's {compiler.setup_script} or give --tool. "
            "--dry-run prints the commands without it"
        )


def _run_all(plan: Builds, request: Request, jobs: int, tally: _Tally) -> None:
    stop = threading.Event()

    def run_if_free(design: Design) -> bool:
        """Returns False if another process is building the design."""
        if stop.is_set():
            raise StoppedError
        try:
            with try_lock(design) as ours:
                if ours:
                    # A design's turn may come days after the survey, so it is read again.
                    job = Job(load_design(design.folder), request)
                    twin = plan.twins.get(design.folder)
                    if twin and (shared := job.adopt(plan.job_of(twin))):
                        tally.add(job.design, shared)
                        return ours
                    if stages := job.stages_left():
                        folders = ", then ".join(str(stage.next_folder()) for stage in stages)
                        say(f"{design.folder.name}: building in {folders}")
                    tally.add(job.design, job.run(stop), on_record=not stages)
                return ours
        except (RefusalError, OSError) as error:
            tally.refuse(error)  # Other designs may be hours into their builds.
            return True

    def run_when_free(design: Design) -> None:
        say(f"{design.folder.name}: waiting for another process that is building it")
        while not run_if_free(design):
            stop.wait(_LOCK_POLL_S)

    with interrupted_by_signals(), ThreadPoolExecutor(jobs) as pool:
        try:
            # Busy designs come last, so that processes on the same folder share its work.
            for designs in plan.turns():
                done = zip(designs, pool.map(run_if_free, designs), strict=True)
                list(pool.map(run_when_free, (design for design, ours in done if not ours)))
        finally:
            stop.set()
