# SPDX-License-Identifier: BSD-3-Clause
"""What a sweep found, for people: a ranking and a verdict for each input."""

import sys
from collections import Counter

from rich.console import Console

from clsweep.analysis import ranks, verdict, wording
from clsweep.analysis.fronts import fronts_of
from clsweep.analysis.results import Results
from clsweep.analysis.tables import Cells, Table
from clsweep.cli import terminal
from clsweep.support.columns import Row
from clsweep.support.errors import printable, say, some

_LEADERS = 8


def print_summary(results: Results) -> None:
    if results.records:
        _print_rankings(results)
    if results.refused:
        say(f"Refused, for the reasons above: {some(results.refused, _LEADERS)}")


def _print_rankings(results: Results) -> None:
    console = terminal.console(sys.stderr)
    varying = ranks.varying(results.records)
    for setting in ranks.settings(results.records):
        for contest in ranks.contests(setting):
            _print_contest(contest, _title(contest[0], varying), console)
        winners = ranks.winners(setting)
        overall = verdict.best_for_all(ranks.best_overall(setting), len(winners))
        if lines := list(filter(None, (overall, verdict.mean_speedup(winners)))):
            terminal.print_lines(["", *lines], console)
    say("", f"Results: {results.folder / 'results.csv'}")


def _title(row: Row, varying: list[str]) -> str:
    title = " in ".join(filter(None, (row.get("input", "Not run"), row.get("precision"))))
    title = f"{row['operation']} on {title}" if "operation" in varying else title
    title += ", with a cold cache" if row.get("cache") == "cold" else ""
    if "label" in row:
        return f"{title} on {row['label']}"
    forms = {"device": " on {}", "device_setup": " with {}"}
    return title + "".join(
        form.format(row[k]) for k, form in forms.items() if k in row and k in varying
    )


def _print_contest(contest: list[Row], title: str, console: Console) -> None:
    statuses = Counter(record["status"] for record in contest)
    tally = ", ".join(f"{count} {status}" for status, count in statuses.items())
    console.print(f"\n{printable(title)}: {tally}", style="bold", soft_wrap=True)
    if contest[0].get("emulated"):
        console.print("This is emulation, whose times say nothing of hardware: none is ranked.")
    if not (ranked := ranks.ranked(contest)):
        return
    terminal.print_table(_ranking(ranked), console)
    lines = [f"Fastest: {ranked[0]['design']}, {wording.time(ranked[0])}."]
    if tied := [record["design"] for record in ranks.tied_with_winner(ranked)]:
        lines.append(f"Tied with it (=), and as good a choice: {some(tied, 3)}.")
    terminal.print_lines(lines + verdict.explanation(contest), console)
    for front in fronts_of(ranked):
        terminal.print_lines(["", f"Pareto front of time and {front.area}:"], console)
        terminal.print_table(front.table(), console)


def _ranking(ranked: list[Row]) -> Table:
    """Tabulates the leaders, and the best design of every other variant."""
    names = Counter(record["design"] for record in ranked)
    twins = max(names.values()) > 1 and all("machine" in record for record in ranked)
    rows: list[Cells] = []
    variants: set[str | None] = set()
    for rank, record in enumerate(ranked, start=1):
        if rank <= _LEADERS or record.get("variant") not in variants:
            time, rate, share = ranks.time_of(record), verdict.rate(record), verdict.share(record)
            rows.append(
                {
                    "rank": f"{rank}{'=' if rank > 1 and record.get('tied') else ''}",
                    "design": record["design"] + (f" on {record['machine']}" if twins else ""),
                    "ms": wording.number(time.value),
                    "95% interval": wording.interval(time),
                    **({rate[1]: wording.number(rate[0], 3)} if rate else {}),
                    "of its limit": wording.percent(share) if share else "",
                }
            )
        variants.add(record.get("variant"))
    return Table.of(("rank", "design"), rows, (), ())
