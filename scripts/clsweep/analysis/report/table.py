# SPDX-License-Identifier: BSD-3-Clause
"""The winners as a table for a paper."""

import re
import statistics
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from clsweep.analysis import phrases, ranks
from clsweep.analysis.report import wording
from clsweep.analysis.report.study import Study, positive
from clsweep.support.columns import CONTEST, Row
from clsweep.support.errors import printable

_LATEX = {
    **{character: f"\\{character}" for character in "&%$#_{}"},
    **{character: f"{{{character}}}" for character in "[]*"},  # Bare, \\ would take these marks.
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
}


@dataclass(frozen=True)
class _Table:
    texts: int  # This many columns on the left hold text, and the rest hold numbers.
    header: list[str]
    rows: list[list[str]]
    means: list[list[str]]
    notes: list[str]


def winners_table(studies: Sequence[Study], form: str) -> str:
    return {"markdown": _markdown, "latex": _latex}[form](_table_of(studies))


def _table_of(studies: Sequence[Study]) -> _Table:
    by_study = [[_winner(study, name) for name in study.rankings] for study in studies]
    winners = [row for rows in by_study for row in rows]
    varying = ranks.varying(winners)
    naming = [name for name in CONTEST if name in varying and name != "input"]
    texts = {name: name.capitalize() for name in [*naming, "input"]}
    texts |= {"design": "Fastest design", "library": "Fastest library", "item_unit": "Items"}
    numbers: dict[str, tuple[str, Callable[[float], str]]] = {
        "quoted": ("Time, ms" if all(study.unit for study in studies) else "Time", wording.number),
        "on_host": ("On the host's clock, ms", wording.number),
        "library_ms": ("Library's time, ms", wording.number),
        "speedup": ("Speed-up", lambda ratio: f"{ratio:#.3g}".removesuffix(".")),
        "gflops": ("GFLOP/s", lambda rate: wording.number(rate, 3)),
        "items_per_s": ("Items a second", lambda rate: f"{rate:.3g}"),
        "limit_percent": ("Of its limit", wording.percent),
    }
    texts = {key: title for key, title in texts.items() if any(key in row for row in winners)}
    numbers = {key: each for key, each in numbers.items() if any(key in row for row in winners)}

    def cells(row: Row) -> list[str]:
        figures = (spell(row[key]) if key in row else "" for key, (_, spell) in numbers.items())
        return [*(printable(row.get(key, "")) for key in texts), *figures]

    caveats = (
        say(row) for row in winners for say in (phrases.off_target, phrases.against_reference)
    )
    notes = list(dict.fromkeys(filter(None, caveats)))
    if any("final_ms" in row for row in winners):
        notes.append(
            "Times are the final's as a rule. Rates and shares of a limit are the sweep's."
        )
    return _Table(
        len(texts),
        [*texts.values(), *(title for title, _ in numbers.values())],
        list(map(cells, winners)),
        [cells(_mean_of(rows, naming)) for rows in by_study if len(rows) > 1],
        list(map(printable, notes)),
    )


def _winner(study: Study, name: str) -> Row:
    """Returns an input's winner, with the two times whose ratio is its speed-up."""
    winner = study.rankings[name][0]
    row = winner | {"quoted": ranks.quoted_time(winner)[0]}
    if (library := phrases.library_behind(winner, study.contests[name])) is not None:
        column = winner.get("speedup_by", "")  # A CSV file lacks this field.
        if phrases.has_host_clock(library):
            in_final = "final_wall_ms" in winner and "final_wall_ms" in library
            row["on_host"] = winner[column or ("final_wall_ms" if in_final else "wall_ms")]
        elif column:
            row["quoted"] = winner[column]
        row["library"] = library["design"]
        row["library_ms"] = row["speedup"] * row.get("on_host", row["quoted"])
    return row


def _mean_of(rows: list[Row], naming: list[str]) -> Row:
    mean = {name: rows[0].get(name, "") for name in naming} | {"input": "Geometric mean"}
    for key in ("speedup", "gflops", "items_per_s"):
        if all(positive(row, key) for row in rows):
            mean[key] = statistics.geometric_mean(row[key] for row in rows)
    return mean


def _markdown(table: _Table) -> str:
    def plain(text: str) -> str:
        return re.sub(r"([\\`*_|<>\[\]&$~])", r"\\\1", text)

    def line(cells: list[str]) -> str:
        return f"| {' | '.join(map(plain, cells))} |\n"

    rule = "|" + "---|" * table.texts + "--:|" * (len(table.header) - table.texts) + "\n"
    body = "".join(map(line, table.rows + table.means))
    return line(table.header) + rule + body + "".join(f"\n{plain(note)}\n" for note in table.notes)


def _latex(table: _Table) -> str:
    """The table needs no LaTeX package."""

    def plain(text: str) -> str:
        return text.translate(str.maketrans(_LATEX))

    def block(rows: list[list[str]]) -> str:
        return "".join(" & ".join(map(plain, row)) + " \\\\\n" for row in rows) + "\\hline\n"

    columns = "l" * table.texts + "r" * (len(table.header) - table.texts)
    body = "".join(block(rows) for rows in ([table.header], table.rows, table.means) if rows)
    notes = "".join(f"\n{plain(note)}\n" for note in table.notes)
    return f"\\begin{{tabular}}{{{columns}}}\n\\hline\n{body}\\end{{tabular}}\n{notes}"
