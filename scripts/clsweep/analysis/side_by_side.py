# SPDX-License-Identifier: BSD-3-Clause
"""Devices side by side: on each problem, one device's winner against another's."""

from collections.abc import Sequence
from dataclasses import dataclass

from clsweep.analysis import ranks, verdict, wording
from clsweep.analysis.estimate import Estimate, geometric_mean
from clsweep.analysis.noise import half_width_between
from clsweep.analysis.tables import Table
from clsweep.support.bindings import format_csv
from clsweep.support.columns import Row, positive

_COLUMNS = (
    *("operation", "precision", "input", "label", "device", "design"),
    *("ranked_ms", "ranked_low_ms", "ranked_high_ms", "ratio", "ratio_low", "ratio_high"),
)
MEAN = "Geometric mean"


@dataclass(frozen=True)
class Line:
    """One problem. The keys of `winners` and `ratios` are the devices' labels."""

    operation: str
    precision: str
    input: str
    winners: dict[str, Row]
    times: dict[str, Estimate]  # All times of a line are on one clock.
    ratios: dict[str, Estimate]  # A ratio is the device's time over the first device's.


@dataclass(frozen=True)
class SideBySide:
    devices: list[str]
    lines: list[Line]

    def ratios_of(self, device: str) -> list[Estimate]:
        return [line.ratios[device] for line in self.lines if device in line.ratios]

    @property
    def means(self) -> dict[str, Estimate]:
        ratios = {device: self.ratios_of(device) for device in self.devices}
        return {device: geometric_mean(each) for device, each in ratios.items() if each}

    def table(self) -> Table:
        first, means = self.devices[0], self.means
        inputs = wording.short_inputs([line.input for line in self.lines])
        rows = [
            [
                " ".join(filter(None, (line.operation, line.precision))),
                inputs[line.input],
                *(_cell(line, each) for each in self.devices),
            ]
            for line in self.lines
        ]
        foot = [
            f"{wording.ratio(means[each])} on {wording.count(len(self.ratios_of(each)), 'problem')}"
            if each in means
            else ""
            for each in self.devices
        ]
        notes = [
            f"A cell has the winner's time and variant, and that time over the time on {first}, "
            "with its 95% interval. A ratio below 1 is faster."
            if means
            else "The devices have no problem in common, so there are no ratios."
        ]
        winners = [row for line in self.lines for row in line.winners.values()]
        if any(row.get("ranked_by_host") for row in winners):
            notes.append("Where one device is ranked by whole calls on the host's clock, all are.")
        notes += dict.fromkeys(filter(None, map(verdict.off_target, winners)))
        header = ["Operation", "Input", *self.devices]
        return Table(2, header, rows, [[MEAN, "", *foot]] if means else [], notes)

    def csv(self) -> str:
        """Each problem and device has a row, and the geometric means come last."""
        rows = [
            row
            | {"input": line.input}
            | _cells(line.times[device], "ranked_ms", "ranked_low_ms", "ranked_high_ms")
            | _cells(line.ratios.get(device), "ratio", "ratio_low", "ratio_high")
            for line in self.lines
            for device, row in line.winners.items()
        ]
        rows += [
            {"input": MEAN, "label": device} | _cells(mean, "ratio", "ratio_low", "ratio_high")
            for device, mean in self.means.items()
        ]
        return format_csv(_COLUMNS, rows)


def side_by_side(rows: Sequence[Row]) -> SideBySide:
    """Takes the rows of `read_sources`. Problems are paired by content, if every row names it."""
    contests = [
        (ranking[0], each) for each in ranks.contests(rows) if (ranking := ranks.ranked(each))
    ]
    identity = "case_hash" if all("case_hash" in winner for winner, _ in contests) else "input"
    problems: dict[tuple[str, ...], dict[str, tuple[Row, list[Row]]]] = {}
    for winner, contest in contests:
        key = tuple(winner.get(name, "") for name in ("operation", "precision", identity))
        while winner.get("label", "") in problems.get(key, {}):  # A file's copy gets its own line.
            key += ("copy",)
        problems.setdefault(key, {})[winner.get("label", "")] = winner, contest
    devices = list(dict.fromkeys(winner.get("label", "") for winner, _ in contests))
    # Inputs of one name and different content get a line each.
    names = wording.numbered(
        {
            key: "\0".join([*key[:2], next(iter(found.values()))[0].get("input", "")])
            for key, found in problems.items()
        }
    )
    lines = []
    for key, found in problems.items():
        winners = {device: winner for device, (winner, _) in found.items()}
        by_host = any(winner.get("ranked_by_host") for winner in winners.values())
        times = {device: _time_of(winner, by_host) for device, winner in winners.items()}
        first = times.get(devices[0], Estimate(0))
        ratios = {
            device: time.over(first, half_width_between(found[device][1], found[devices[0]][1]))
            for device, time in times.items()
            if device != devices[0] and min(time.value, first.value) > 0
        }
        lines.append(Line(key[0], key[1], names[key].split("\0")[2], winners, times, ratios))
    return SideBySide(devices, lines)


def _time_of(winner: Row, by_host: bool) -> Estimate:
    time = ranks.time_of(winner)
    call_ms = positive(winner, "final_wall_ms") or positive(winner, "wall_ms")
    must_move = by_host and not winner.get("ranked_by_host") and time.value > 0
    return time.times(call_ms / time.value) if must_move and call_ms else time


def _cell(line: Line, device: str) -> str:
    if (winner := line.winners.get(device)) is None:
        return ""
    unit, name = " ms" if "time_ms" in winner else "", winner.get("variant", winner["design"])
    time = f"{wording.number(line.times[device].value)}{unit}, {name}"
    return f"{time}: {wording.ratio(line.ratios[device])}" if device in line.ratios else time


def _cells(estimate: Estimate | None, *columns: str) -> Row:
    figures = (estimate.value, *(estimate.interval or ())) if estimate else ()
    return {name: float(f"{each:.7g}") for name, each in zip(columns, figures, strict=False)}
