# SPDX-License-Identifier: BSD-3-Clause
"""The table of the winners, on the page and for a paper."""

import statistics
from collections.abc import Sequence

from clsweep.analysis import ranks, verdict, wording
from clsweep.analysis.estimate import geometric_mean
from clsweep.analysis.report.study import Study
from clsweep.analysis.tables import Cells, Table
from clsweep.support.columns import Row, positive

_NAMING = {"operation": "Operation", "precision": "Type", "label": "Device"}
_TEXTS = (*_NAMING.values(), "Input", "Winner", "Library", "Incumbent")


def winners_table(studies: Sequence[Study], for_a_paper: bool) -> Table:
    """A paper's table has less room, so it names a winner by its variant and has no interval."""
    winners = [row for study in studies for row in study.winners]
    naming = {k: title for k, title in _NAMING.items() if len({row.get(k) for row in winners}) > 1}
    inputs = wording.short_inputs([row.get("input", "") for row in winners])
    units = {found[1] for row in winners if (found := verdict.rate(row))}
    rate_title = next(iter(units)) if len(units) == 1 else "Rate"

    def rate(value: float, unit: str) -> Cells:
        return {rate_title: wording.number(value, 3) + ("" if unit == rate_title else f" {unit}")}

    has_other_times = any(
        wording.number(own) != wording.number(ranks.time_of(row).value)
        for row in winners
        if (own := positive(row, "speedup_own_ms"))
    )
    rows, means = [], []
    for study in studies:
        for row in study.winners:
            is_short = for_a_paper and len(study.variants) > 1
            time, share = ranks.time_of(row), verdict.share(row)
            rows.append(
                {title: row.get(column, "") for column, title in naming.items()}
                | {"Input": inputs[row.get("input", "")]}
                | {"Winner": str(row["variant" if is_short else "design"])}
                | {"Rows": _whole(row, "rows"), "Entries": _whole(row, "nnz")}
                | {"Time, ms" if study.unit else "Time": wording.number(time.value)}
                | {"95% interval": "" if for_a_paper else wording.interval(time)}
                | (rate(*found) if (found := verdict.rate(row)) else {rate_title: ""})
                | {"Of its limit": wording.percent(share) if share else ""}
                | _against_library(row, has_other_times)
            )
        if len(study.winners) > 1:
            mean = {title: rows[-1][title] for title in naming.values()}
            rates = list(filter(None, map(verdict.rate, study.winners)))
            if len(rates) == len(study.winners):
                mean |= rate(statistics.geometric_mean(each for each, _ in rates), rates[0][1])
            speedups = list(filter(None, map(verdict.speedup, study.winners)))
            if len(speedups) == len(study.winners):
                mean["Speed-up"] = wording.ratio(geometric_mean(speedups))
            means += [mean | {"Input": "Geometric mean"}] if len(mean) > len(naming) else []
    return Table.of(_TEXTS, rows, means, _notes(winners, "label" not in naming and for_a_paper))


def _whole(row: Row, column: str) -> str:
    return f"{value:,.0f}" if (value := positive(row, column)) else ""


def _against_library(row: Row, with_own_time: bool) -> Cells:
    """The winners' times are repeated only if some speed-up comes from another clock or run."""
    speedup = verdict.speedup(row)
    own, theirs = (positive(row, f"speedup_{side}_ms") for side in ("own", "library"))
    rival = verdict.rival([row]).capitalize()
    return {
        rival: row.get("speedup_over", ""),
        "Winner's call, ms": wording.number(own) if own and with_own_time else "",
        f"{rival}'s call, ms": wording.number(theirs) if theirs else "",
        "Speed-up": wording.ratio(speedup) if speedup else "",
    }


def _notes(winners: Sequence[Row], names_the_device: bool) -> list[str]:
    notes = []
    if names_the_device and "label" in winners[0]:
        notes.append(f"Times are from {winners[0]['label']}.")
    if any(map(verdict.speedup, winners)):
        rival = verdict.rival(winners)
        notes.append(f"A speed-up is the {rival}'s time over the winner's, with its 95% interval.")
    if any(map(verdict.on_the_hosts_clock, winners)):
        notes.append("Calls are timed on the host's clock, so a winner's includes its launch.")
    caveats = (
        say(row) for row in winners for say in (verdict.off_target, verdict.against_reference)
    )
    return notes + list(dict.fromkeys(filter(None, caveats)))
