# SPDX-License-Identifier: BSD-3-Clause
"""What a report opens with: the winner on each input, and the best design for them all."""

from collections import Counter
from dataclasses import dataclass

from clsweep.analysis import ranks, verdict, wording
from clsweep.analysis.report.study import Study
from clsweep.analysis.report.table import winners_table
from clsweep.analysis.tables import Table
from clsweep.support.columns import Row, is_number
from clsweep.support.errors import some

_NOTABLE_DRIFT_PERCENT = 10
_MOST_NAMES = 5
_MOST_CARDS = 3


@dataclass(frozen=True)
class Winner:
    input: str
    design: str
    knobs: dict[str, str]
    time: str
    unit: str
    interval: str
    rate: str
    share: float | None  # The percentage of its limit that the design reaches.
    explanation: list[str]
    ties: str  # The words that introduce `tied`, or say that no design is tied.
    tied: list[str]


@dataclass(frozen=True)
class Answer:
    tally: str
    notices: list[str]
    overall: str
    winners: list[Winner]
    table: Table | None  # With a table, the winners' cards are folded away below it.


def answer_of(study: Study) -> Answer:
    statuses = Counter(row["status"] for row in study.rows if "status" in row)
    names = {row["design"] for row in study.rows if not ranks.is_library(row)}
    libraries = {row["variant"] for row in study.rows if ranks.is_library(row) and "variant" in row}
    designs = wording.count(len(names), "design")
    designs += f" beside {', '.join(sorted(libraries))}" if libraries else ""
    inputs = f" on {len(study.contests):,} inputs" if len(study.contests) > 1 else ""
    outcomes = ", ".join(f"{amount:,} {status}" for status, amount in statuses.most_common())
    count = len(study.rankings)
    overall = (verdict.best_for_all(study.overall, count), verdict.mean_speedup(study.winners))
    return Answer(
        tally=": ".join(filter(None, (designs + inputs, outcomes))),
        notices=_notices(study),
        overall=" ".join(filter(None, overall)),
        winners=[_winner(study, name, ranking) for name, ranking in study.rankings.items()],
        table=winners_table([study], for_a_paper=False) if count > _MOST_CARDS else None,
    )


def _winner(study: Study, name: str, ranking: list[Row]) -> Winner:
    row = ranking[0]
    time, rate = ranks.time_of(row), verdict.rate(row)
    ties, tied = _ties(ranking)
    knobs = {knob: row[knob] for knob in study.knobs if knob in row}
    if row["design"] == ranks.name_of(knobs):  # A replayed design's name spells its knobs.
        knobs = {}
    return Winner(
        input=name,
        design=row["design"],
        knobs={knob: wording.knob_value(value) for knob, value in knobs.items()},
        time=wording.number(time.value),
        unit=study.unit,
        interval=wording.interval(time),
        rate=f"{wording.number(rate[0], 3)} {rate[1]}" if rate else "",
        share=verdict.share(row),
        explanation=[
            each for each in verdict.explanation(study.contests[name]) if each != study.off_target
        ],
        ties=ties,
        tied=[other["design"] for other in tied],
    )


def _ties(ranking: list[Row]) -> tuple[str, list[Row]]:
    winner, *others = ranking
    if not others:
        return "The only design timed.", []
    if "tied" in winner:
        tied = ranks.tied_with_winner(ranking)
        return "Tied with it, and as good a choice:" if tied else "No design is tied with it.", tied
    behind = wording.longer(ranks.loss(others[0], winner))
    return f"The next takes {behind}:", others[:1]


def _notices(study: Study) -> list[str]:
    if study.emulated:
        return ["These ran on an emulator or simulator. Their times are not ranked or charted."]
    notices = [study.off_target] if study.off_target else []
    if unwon := [name for name in study.contests if name not in study.rankings]:
        built = all(row.get("status") == "built" for row in study.rows)
        why = "the designs are built, but not yet run" if built else "no design has a time"
        notices.append(f"No winner{_on(unwon)}: {why}.")
    drifts = {name: max(map(_drift_percent, rows)) for name, rows in study.contests.items()}
    if drifted := [name for name, drift in drifts.items() if drift > _NOTABLE_DRIFT_PERCENT]:
        notices.append(
            f"The machine drifted{_on(drifted)}: a control design's time moved by up to "
            f"{wording.percent(max(drifts.values()))}. The final allows for that."
        )
    return notices


def _drift_percent(row: Row) -> float:
    return abs(row["drift_percent"]) if is_number(row.get("drift_percent")) else 0


def _on(inputs: list[str]) -> str:
    return f" on {some(inputs, _MOST_NAMES)}" if any(inputs) else ""
