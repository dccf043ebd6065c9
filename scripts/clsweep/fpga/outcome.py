# SPDX-License-Identifier: BSD-3-Clause
"""What a compiler's exit status, output and reports say of a build."""

import re
from dataclasses import dataclass, field
from pathlib import Path

from clsweep.fpga.area import RESOURCES, Area, Columns
from clsweep.fpga.compiler import LOG, Compiler
from clsweep.support.errors import RefusalError, printable

_MAX_QUOTE = 300
# A compiler's diagnostic with its place in the source says more than the summary after it.
_ERRORS = (r":\d+(:\d+)?: (fatal )?error\b", r"\berror\b ?[:(]")


@dataclass(frozen=True)
class Outcome:
    status: str
    message: str = ""
    area: Columns = field(default_factory=dict)


def outcome_of(compiler: Compiler, stage: str, work: Path, exit_status: int) -> Outcome:
    log = (work / LOG).read_text(errors="replace")
    output = [line for line in log.splitlines() if not line.startswith("$ ")]
    if exit_status != 0:
        return _failure(compiler, output, exit_status)
    if stage == "estimate":
        return _estimate(compiler, work)
    binary = work / compiler.binary
    if not binary.is_file() or binary.stat().st_size == 0:
        return _failure(compiler, output, exit_status)
    return _hardware(compiler, work, output) if stage == "hardware" else Outcome("built")


def _failure(compiler: Compiler, output: list[str], exit_status: int) -> Outcome:
    if line := _quote(output, compiler.unroutable):
        return Outcome("unsupported", f"does not fit: it cannot be routed: {line}")
    if line := _quote(output, compiler.too_large):
        return Outcome("unsupported", f"does not fit: {line}")
    if line := _quote(output, compiler.missed_timing):
        return Outcome("build_error", f"missed timing; {compiler.timing_advice}: {line}")
    if exit_status < 0:
        hint = "; was it out of memory?" if exit_status == -9 else ""
        return Outcome("build_error", f"{compiler.name} died of signal {-exit_status}{hint}")
    if line := _quote(output, *_ERRORS):
        return Outcome("build_error", f"does not compile: {line}")
    ending = f"exited with status {exit_status}" if exit_status else f"wrote no {compiler.binary}"
    last_line = _quote(output[::-1], r"\S")
    return Outcome("build_error", f"{compiler.name} {ending}: {last_line}".removesuffix(": "))


def _estimate(compiler: Compiler, work: Path) -> Outcome:
    try:
        estimates = compiler.estimates(work)
    except RefusalError as error:
        # A release with reports of another layout can still build hardware.
        return Outcome("built", f"the area is unknown: {error}")
    area, limit = estimates[0].columns(), compiler.settings.fit_percent
    shares = _largest_shares(estimates)
    if excess := [f"{share:.4g}% of the {name}" for name, share in shares.items() if share > limit]:
        message = f"does not fit: the estimate is {', '.join(excess)}, and the limit {limit:g}%"
        return Outcome("unsupported", message, area)
    return Outcome("built", "" if shares else "whether it fits is unknown without a capacity", area)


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
        notes.append(f"missed timing at {wanted:g} MHz, and runs at {achieved:g} MHz")
    return Outcome("built", "; ".join(notes), area.columns())


def _quote(lines: list[str], *patterns: str) -> str:
    """The first line that matches the first pattern that any matches."""
    for pattern in patterns:
        for line in filter(re.compile(pattern, re.IGNORECASE).search, lines):
            return printable(line.strip()[:_MAX_QUOTE])
    return ""
