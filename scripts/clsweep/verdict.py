# SPDX-License-Identifier: BSD-3-Clause
"""What a sweep found, for people: a ranking and a winner for each input."""

import math
from collections import Counter, defaultdict

from rich import box
from rich.console import Console
from rich.table import Table

from clsweep.errors import printable
from clsweep.host import Record

_LEADERS = 8


def print_verdict(records: list[Record], console: Console) -> None:
    contests: dict[tuple[str, str], list[Record]] = defaultdict(list)
    for record in records:
        contests[printable(record["input"]), record["precision"]].append(record)
    for (name, precision), entries in contests.items():
        statuses = Counter(record["status"] for record in entries)
        tally = ", ".join(f"{count} {status}" for status, count in statuses.items())
        console.print(f"\n{name} in {precision}: {tally}", style="bold", soft_wrap=True)
        ranked = sorted((r for r in entries if r["status"] == "ok"), key=lambda r: r["time_ms"])
        if ranked:
            console.print(_ranking(ranked))
            for line in filter(None, (_winner(ranked[0]), payback(ranked))):
                console.print(printable(line), soft_wrap=True)


def payback(ranked: list[Record]) -> str | None:
    """When the winner's layout has paid for itself, against the best design that has none."""
    winner = ranked[0]
    if "layout_ms" not in winner:
        return None
    cost = f"Its layout takes {winner['layout_ms']:.3g} ms"
    plain = next((record for record in ranked if "layout_ms" not in record), None)
    if plain is None or plain["time_ms"] == winner["time_ms"]:
        return f"{cost}."
    calls = math.ceil(winner["layout_ms"] / (plain["time_ms"] - winner["time_ms"]))
    return f"{cost} and has paid for itself after {calls:,} calls, against {plain['design']}."


def _winner(record: Record) -> str:
    line = f"Fastest: {record['design']}, {record['time_ms']:.4g} ms"
    if "sol_percent" in record:
        origin = f"by the {record['profile']} datasheet" if "profile" in record else "as measured"
        share = f"{record['sol_percent']:.0f}% of the {record['bound']}-bound speed of light"
        line += f", {share}, {origin}"
    return f"{line} ({record['sol_note']})." if "sol_note" in record else f"{line}."


def _ranking(ranked: list[Record]) -> Table:
    """The leaders, and the best design of every other variant."""
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False, collapse_padding=True)
    table.add_column("#", justify="right")
    table.add_column("design", overflow="fold")
    for title in ("ms", "95% interval", "GFLOP/s", "of light"):
        table.add_column(title, justify="right", no_wrap=True)
    variants: set[str] = set()
    for rank, record in enumerate(ranked, start=1):
        if rank <= _LEADERS or record["variant"] not in variants:
            table.add_row(
                str(rank),
                printable(record["design"]),
                _cell(record, "{time_ms:.4g}"),
                _cell(record, "{ci_low_ms:.3g}-{ci_high_ms:.3g}"),
                _cell(record, "{gflops:.1f}"),
                _cell(record, "{sol_percent:.0f}%"),
            )
        variants.add(record["variant"])
    return table


def _cell(record: Record, pattern: str) -> str:
    try:
        return pattern.format_map(record)
    except KeyError:
        return ""
