# SPDX-License-Identifier: BSD-3-Clause
"""What a compiler's exit status, output and reports say of a build."""

import re
from dataclasses import dataclass, field, replace
from pathlib import Path

from clsweep.fpga.area import RESOURCES, Area, Columns
from clsweep.fpga.compiler import LOG, Compiler
from clsweep.support.errors import RefusalError, printable

_MAX_QUOTE = 300
# A compiler's diagnostic with its place in the source says more than the summary after it.
_DIAGNOSTIC = r":\d+(:\d+)?: (fatal )?error\b"
_ERROR = r"\berror\b ?[:(]"
_GRAVE = re.compile(r"\s*(error|critical warning)\b", re.IGNORECASE)
# v++ prints a line as each step of Vivado begins.
_PROGRESS = re.compile(r"\[[\d:]+\] (?:Run vpl: (Step \w+): Started|(Phase [\d.]+ .*))")


@dataclass(frozen=True)
class Outcome:
    status: str
    message: str = ""
    area: Columns = field(default_factory=dict)


def outcome_of(compiler: Compiler, stage: str, work: Path, exit_status: int) -> Outcome:
    log = (work / LOG).read_text(errors="replace")
    output = [line for line in log.splitlines() if not line.startswith("$ ")]
    binary = work / compiler.binary
    lacks_binary = stage != "estimate" and not (binary.is_file() and binary.stat().st_size)
    if exit_status != 0 or lacks_binary:
        return _failure(compiler, stage, output, _inner_errors(compiler, work), exit_status)
    if stage == "estimate":
        outcome = _estimate(compiler, work)
        if outcome.status == "built" and (unmet := compiler.unmet_request(work)):
            return Outcome("unsupported", unmet, outcome.area)
    else:
        outcome = _hardware(compiler, work, output) if stage == "hardware" else Outcome("built")
    remarks = [printable(remark[:_MAX_QUOTE]) for remark in compiler.remarks(stage, output)]
    return replace(outcome, message="; ".join(filter(None, [outcome.message, *remarks])))


def _inner_errors(compiler: Compiler, work: Path) -> list[str]:
    files = (file for name in compiler.inner_logs if (file := work / name).is_file())
    lines = (line for file in files for line in file.read_text(errors="replace").splitlines())
    return [line.strip() for line in lines if _GRAVE.match(line)]


def _failure(
    compiler: Compiler, stage: str, output: list[str], inner: list[str], exit_status: int
) -> Outcome:
    if line := _quote(output + inner, compiler.unroutable):
        return Outcome("unsupported", f"does not fit: it cannot be routed: {line}")
    if line := _quote(output + inner, compiler.too_large):
        return Outcome("unsupported", f"does not fit: {line}")
    if line := _quote(output, compiler.missed_timing):
        return Outcome("build_error", f"missed timing; {compiler.timing_advice}: {line}")
    message = _other_cause(compiler, stage, output, exit_status)
    return Outcome("build_error", "; ".join(filter(None, [message, compiler.advice(output)])))


def _other_cause(compiler: Compiler, stage: str, output: list[str], exit_status: int) -> str:
    steps = [found[1] or found[2] for line in output if (found := _PROGRESS.match(line))]
    where = f"in the {stage} stage" + (f", at {_quote(steps[-1:], '.')}" if steps else "")
    if exit_status < 0:
        hint = "; was it out of memory?" if exit_status == -9 else ""
        return f"{compiler.name} died of signal {-exit_status} {where}{hint}"
    if line := _quote(output, _DIAGNOSTIC):
        return f"does not compile: {line}"
    if line := _quote(output, compiler.bad_source):
        return f"does not compile: {_quote(output, 'Compiler Error: ') or line}"
    if line := _quote(output, _ERROR):
        return f"{compiler.name} failed {where}: {line}"
    ending = f"exited with status {exit_status}" if exit_status else f"wrote no {compiler.binary}"
    last_line = _quote(output[::-1], r"\S")
    return f"{compiler.name} {ending} {where}: {last_line}".removesuffix(": ")


def _estimate(compiler: Compiler, work: Path) -> Outcome:
    try:
        estimates = compiler.estimates(work)
    except RefusalError as error:
        return _of_unknown_fit(compiler, f"the area is unknown: {error}", {})
    area, limit = estimates[0].columns(), compiler.settings.fit_percent
    shares = _largest_shares(estimates)
    if excess := [f"{share:.4g}% of the {name}" for name, share in shares.items() if share > limit]:
        message = f"does not fit: the estimate is {', '.join(excess)}, and the limit {limit:g}%"
        return Outcome("unsupported", message, area)
    if not shares:
        return _of_unknown_fit(compiler, "whether it fits is unknown without a capacity", area)
    return Outcome("built", "", area)


def _of_unknown_fit(compiler: Compiler, cause: str, area: Columns) -> Outcome:
    """A release with other reports can still build hardware, unless the area is capped."""
    if compiler.settings.caps_area:
        return Outcome("build_error", f"--fit-percent cannot be applied, since {cause}", area)
    return Outcome("built", cause, area)


def _largest_shares(estimates: list[Area]) -> dict[str, float]:
    shares: dict[str, float] = {}
    for estimate in estimates:
        for name, share in estimate.percentages().items():
            shares[RESOURCES[name]] = max(share, shares.get(RESOURCES[name], 0))
    return shares


def _hardware(compiler: Compiler, work: Path, output: list[str]) -> Outcome:
    """A binary that missed timing is kept, since it took hours and every run verifies it."""
    notes = []
    if line := _quote(output, compiler.missed_timing):
        notes.append(f"missed timing, so results may be wrong; {compiler.timing_advice}: {line}")
    try:
        area = compiler.fitted(work)
    except RefusalError as error:
        area = Area()
        notes.append(f"the fitted area is unknown: {error}")
    achieved, wanted = area.figures.get("clock_mhz"), compiler.settings.clock_mhz
    if achieved and wanted and achieved < int(wanted):  # v++ reports whole MHz.
        notes.append(compiler.below_clock.format(wanted=wanted, achieved=achieved))
    return Outcome("built", "; ".join(notes), area.columns())


def _quote(lines: list[str], pattern: str) -> str:
    """Returns the first line that matches, cut to fit a message, or else an empty string."""
    line = next(filter(re.compile(pattern, re.IGNORECASE).search, lines), "")
    return printable(line.strip()[:_MAX_QUOTE])
