# SPDX-License-Identifier: BSD-3-Clause
"""A comparison as CSV, and as text for people."""

from collections import Counter
from typing import get_args

from rich import box
from rich.console import Console
from rich.table import Table

from clsweep.analysis.compare import Change, Comparison, Difference
from clsweep.analysis.compare.change import Verdict
from clsweep.analysis.compare.differences import changed_contents
from clsweep.analysis.ranks import is_timed
from clsweep.support.bindings import format_csv
from clsweep.support.columns import Row
from clsweep.support.errors import printable, some
from clsweep.support.groups import grouped

_SHARED = ("design", "operation", "precision", "input")
_COLUMNS = (
    *_SHARED,
    *("verdict", "ratio", "ratio_low", "ratio_high", "a_time_ms", "b_time_ms"),
    *(f"{side}_{name}" for name in ("status", "samples", "device", "cache") for side in "ab"),
    *("differs", "note"),
)
_VERDICTS = get_args(Verdict)  # The most urgent verdict comes first.
_STYLES = {"broken": "bold red", "slower": "red", "faster": "cyan", "fixed": "cyan"}
_MOST_NAMES = 3


def as_csv(comparison: Comparison) -> str:
    return format_csv(_COLUMNS, map(_row, comparison.changes))


def print_tables(comparison: Comparison, console: Console) -> None:
    """Prints a table for each input and pair of devices, and names the unpaired designs."""
    groups = grouped((_heading(change), change) for change in comparison.changes)
    for heading, changes in groups.items():
        console.print(printable(heading), style="bold", soft_wrap=True)
        if shared := [change for change in changes if change.a and change.b]:
            console.print(_table(shared))
        for side, verdict in (("A", "only_a"), ("B", "only_b")):
            if names := [each.subject["design"] for each in changes if each.verdict == verdict]:
                line = f"Only in {side}: {some(names, _MOST_NAMES)}"
                console.print(printable(line), soft_wrap=True)
        console.print()


def summary(comparison: Comparison) -> str:
    counts = Counter(change.verdict for change in comparison.changes)
    tally = ", ".join(f"{counts[verdict]} {verdict}" for verdict in _VERDICTS if counts[verdict])
    lines = [
        "The set-ups differ in:" if comparison.differences else "The set-ups do not differ.",
        *(f"  {_describe(difference)}" for difference in comparison.differences),
        f"B against A, with a margin of {comparison.margin_percent:g}%: {tally}.",
    ]
    return "\n".join(map(printable, lines))


def regression_lines(comparison: Comparison, percent: float) -> list[str]:
    """Says why the gate fails, and where the gate passes only for want of evidence."""
    lines = []
    for change in comparison.regressions(percent):
        what = change.note or "it was ok, and is now missing"
        if not change.is_lost:
            what = f"takes {change.ratio:.3f} times as long ({_interval(change)})"
        lines.append(f"regression: {change.subject['design']} ({_heading(change)}): {what}")
    if suspects := [change.subject["design"] for change in comparison.suspects(percent)]:
        lines.append(
            f"warning: more than {percent:g}% slower, but on samples too few or too noisy to be "
            f"sure: {some(suspects, _MOST_NAMES)}"
        )
        if not any(change.retimed_ms for change in comparison.changes):
            lines.append("--retime times both sides again in turns, which tells far more.")
    return lines


def _row(change: Change) -> Row:
    row = {name: change.subject.get(name) for name in _SHARED}
    for side, record in (("a", change.a or {}), ("b", change.b or {})):
        for name in ("status", "samples", "device", "cache"):
            row[f"{side}_{name}"] = record.get(name)
        row[f"{side}_time_ms"] = record.get("time_ms") if is_timed(record) else None
    if change.retimed_ms:
        row["a_time_ms"], row["b_time_ms"] = (float(f"{ms:.7g}") for ms in change.retimed_ms)
    ratios = (change.ratio, *(change.interval or (None, None)))
    for name, ratio in zip(("ratio", "ratio_low", "ratio_high"), ratios, strict=True):
        row[name] = ratio and float(f"{ratio:.7g}")
    differs = ", ".join(what for what, _ in changed_contents(change.a or {}, change.b or {}))
    return row | {"verdict": change.verdict, "differs": differs, "note": change.note}


def _heading(change: Change) -> str:
    def either(name: str) -> str:
        values = (str(record[name]) for record in (change.a, change.b) if record and name in record)
        return " -> ".join(dict.fromkeys(values))

    return ", ".join(
        filter(None, map(either, ("operation", "precision", "input", "device", "cache")))
    )


def _table(changes: list[Change]) -> Table:
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False, collapse_padding=True)
    table.add_column("design", overflow="fold")
    for title in ("A ms", "B ms", "B/A", "95% interval"):
        table.add_column(title, justify="right", no_wrap=True)
    table.add_column("verdict", overflow="fold")
    for change in sorted(changes, key=lambda c: (_VERDICTS.index(c.verdict), -(c.ratio or 0))):
        row = _row(change)
        remarks = "; ".join(filter(None, (change.note, row["differs"] and f"new {row['differs']}")))
        table.add_row(
            printable(row["design"]),
            *(f"{row[name]:.4g}" if row[name] else "" for name in ("a_time_ms", "b_time_ms")),
            f"{change.ratio:.3f}" if change.ratio else "",
            _interval(change),
            printable(f"{change.verdict} ({remarks})" if remarks else change.verdict),
            style=_STYLES.get(change.verdict),
        )
    return table


def _interval(change: Change) -> str:
    return "-".join(f"{end:.3f}" for end in change.interval or ())


def _describe(difference: Difference) -> str:
    if difference.names:
        return f"{difference.what} of {some(difference.names, _MOST_NAMES)}"
    return f"{difference.what}: {difference.a or 'none'} -> {difference.b or 'none'}"
