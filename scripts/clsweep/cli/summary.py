# SPDX-License-Identifier: BSD-3-Clause
"""What a sweep found, for people: a ranking and a winner for each input."""

import math
import sys
from collections import Counter
from collections.abc import Iterator

from rich import box
from rich.console import Console
from rich.table import Table

from clsweep.analysis import phrases, ranks
from clsweep.analysis.results import Results
from clsweep.search.pareto import by_area_basis, pareto_front
from clsweep.search.summary import describe_front
from clsweep.support.columns import Row
from clsweep.support.errors import printable, say, some

_LEADERS = 8


def print_summary(results: Results) -> None:
    if results.records:
        _print_rankings(results)
    if results.refused:
        say(f"Refused, for the reasons above: {some(results.refused, _LEADERS)}")


def _print_rankings(results: Results) -> None:
    # Names and messages are text, never Rich's markup.
    width = None if sys.stderr.isatty() else 120
    console = Console(stderr=True, markup=False, emoji=False, highlight=False, width=width)
    varying = ranks.varying(results.records)
    for setting in ranks.settings(results.records):
        for contest in ranks.contests(setting):
            _print_contest(contest, _title(contest[0], varying), console)
        if line := _overall(setting):
            console.print(f"\n{printable(line)}", soft_wrap=True)
        if line := phrases.mean_speedup(ranks.winners(setting)):
            console.print(printable(line), soft_wrap=True)
    say("", f"Results: {results.folder / 'results.csv'}")


def _payback(ranked: list[Row]) -> str | None:
    """Says when the winner's layout has paid for itself, against the best design without one."""
    winner = ranked[0]
    if "layout_ms" not in winner:
        return None
    cost = f"Its layout takes {winner['layout_ms']:.3g} ms"
    plain = next((record for record in ranked if "layout_ms" not in record), None)
    gain_ms = ranks.loss(plain, winner) * ranks.quoted_time(winner)[0] if plain else 0
    if plain is None or not 0 < gain_ms < math.inf:
        return f"{cost}."
    calls = math.ceil(winner["layout_ms"] / gain_ms)
    return f"{cost} and has paid for itself after {calls:,} calls, against {plain['design']}."


def _title(row: Row, varying: list[str]) -> str:
    title = " in ".join(filter(None, (row.get("input", "Not run"), row.get("precision"))))
    forms = {"operation": "{1} on {0}", "device": "{0} on {1}", "device_setup": "{0} with {1}"}
    for column, form in forms.items():
        if column in row and column in varying:
            title = form.format(title, row[column])
    return title


def _print_contest(contest: list[Row], title: str, console: Console) -> None:
    statuses = Counter(record["status"] for record in contest)
    tally = ", ".join(f"{count} {status}" for status, count in statuses.items())
    console.print(f"\n{printable(title)}: {tally}", style="bold", soft_wrap=True)
    if contest[0].get("emulated"):
        console.print("This is emulation, whose times say nothing of hardware: none is ranked.")
    if ranked := ranks.ranked(contest):
        console.print(_ranking(ranked, ranks.libraries(contest)))
        remarks = phrases.remarks(ranked[0], contest)
        for line in filter(None, (_winner(ranked[0]), *remarks, _ties(ranked), _payback(ranked))):
            console.print(printable(line), soft_wrap=True)
        for front in _fronts(ranked):
            console.print(f"\n{front}", soft_wrap=True)


def _winner(record: Row) -> str:
    line = f"Fastest: {record['design']}, {record['time_ms']:.4g} ms"
    line += f" ({record['final_ms']:.4g} in the final)" if "final_ms" in record else ""
    if (share := phrases.share(record)) is not None:
        line += f", {share:.0f}% {phrases.share_of_what(record)}"
    return f"{line}."


def _ties(ranked: list[Row]) -> str | None:
    names = [record["design"] for record in ranks.tied_with_winner(ranked)]
    return f"Tied with it: {some(names, _LEADERS)}." if names else None


def _overall(setting: list[Row]) -> str | None:
    inputs = {record["input"] for record in setting if ranks.is_timed(record)}
    if len(inputs) < 2:
        return None
    if (best := ranks.best_overall(setting)) is None:
        return f"No design is ok on all {len(inputs)} inputs."
    worst = f"at worst {best.loss:.0%} slower than the winner, on {best.input}"
    return (
        f"Best on all {len(inputs)} inputs: {best.design}, "
        f"{worst if best.loss else 'which is as fast as the winner on each'}."
    )


def _fronts(ranked: list[Row]) -> Iterator[str]:
    objectives = ("time_ms", "logic")
    for basis, rows in by_area_basis(ranked).items():
        if front := pareto_front(rows, objectives):
            table = describe_front(front, objectives, ["design"])
            yield f"{table}\n{printable(f'Logic: {basis}. Times: ' + front[0]['device'])}."


def _ranking(ranked: list[Row], libraries: list[Row]) -> Table:
    """Tabulates the leaders, the best design of every other variant, and the libraries."""
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False, collapse_padding=True)
    table.add_column("#", justify="right")
    table.add_column("design", overflow="fold")
    share = "limit_percent" if "limit_percent" in ranked[0] else "sol_percent"
    of_what = "of limit" if share == "limit_percent" else "of light"
    _, unit = phrases.rate(ranked[0]) or (0, "GB/s")
    titles = ["ms", printable(unit), of_what, "final ms", "95% interval"]
    for title in [*titles, "speed-up"] if libraries else titles:
        table.add_column(title, justify="right", no_wrap=True)
    names = Counter(record["design"] for record in ranked)
    twins = max(names.values()) > 1 and all("machine" in record for record in ranked)

    def add(place: str, record: Row) -> None:
        def cell(column: str, form: str) -> str:
            return form.format(record[column]) if column in record else ""

        rate, _ = phrases.rate(record) or (record.get("gbps"), "")
        # The interval belongs to the time on its left.
        _, interval = ranks.quoted_time(record)
        interval = interval if "final_ms" in record or "final_ms" not in ranked[0] else None
        table.add_row(
            place,
            printable(record["design"] + (f" on {record['machine']}" if twins else "")),
            cell("time_ms", "{:.4g}"),
            "" if rate is None else f"{rate:.1f}" if rate >= 1 else f"{rate:.2g}",
            cell(share, "{:.0f}%"),
            cell("final_ms", "{:.4g}"),
            "{:.3g}-{:.3g}".format(*interval) if interval else "",
            *([cell("speedup", "{:.2f}")] if libraries else []),
        )

    variants: set[str | None] = set()
    for rank, record in enumerate(ranked, start=1):
        if rank <= _LEADERS or record.get("variant") not in variants:
            add(f"{'=' if rank > 1 and record.get('tied') else ''}{rank}", record)
        variants.add(record.get("variant"))
    for library in libraries:
        add("lib", library)
    return table
