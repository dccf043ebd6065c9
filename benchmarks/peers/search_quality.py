# SPDX-License-Identifier: BSD-3-Clause
"""Scores each search strategy on recorded design spaces, by how near it gets to their best.

With one objective, the score is the best value found over the recorded best. With more it is the
ADRS in percent. For each seed the rows and the columns are shuffled and the knobs renamed, so that
neither can help the search.
"""

import argparse
import random
import statistics
import tempfile
from pathlib import Path

import product
from clsweep.search import STRATEGIES
from clsweep.search.nearness import adrs
from clsweep.search.pareto import pareto_front
from clsweep.search.recorded import RecordedSpace, read_space
from clsweep.search.replay import ReplayRequest, replay
from clsweep.support.bindings import format_csv


def disguised(space: RecordedSpace, seed: int) -> str:
    chance = random.Random(seed)
    knobs = chance.sample(space.settings, len(space.settings))
    names = {knob: f"K{number}" for number, knob in enumerate(knobs)}
    rows = [
        {names[knob]: value for knob, value in design.items()}
        | dict(zip(space.objectives, space.outcome(row) or (), strict=False))
        for design, row in zip(space.candidates(), space.table.rows, strict=True)
    ]
    chance.shuffle(rows)
    return format_csv([*names.values(), *space.objectives], rows)


def score(space: RecordedSpace, strategy: str, budget: int, seed: int) -> float:
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder) / "space.csv"
        file.write_text(disguised(space, seed))
        request = ReplayRequest(file, space.objectives, budget, seed, strategy)
        found = replay(request, Path(folder) / "out").front
    worked = [row for row in space.table.rows if space.outcome(row) is not None]
    distance = adrs(found, pareto_front(worked, space.objectives), space.objectives)
    return 1 + distance if len(space.objectives) == 1 else 100 * distance


def seed_range(text: str) -> range:
    first, _, last = text.partition("..")
    return range(int(first), int(last or first) + 1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("paths", type=Path, nargs="+", help="files that --replay reads, or folders of CSV files")
    add("--seeds", type=seed_range, default="0..9", metavar="FIRST..LAST")
    add("--budget", type=int, default=40, metavar="N")
    add("--minimize", default="time,logic", metavar="COLUMN,...")
    add("--strategy", choices=STRATEGIES, nargs="+", default=STRATEGIES)
    arguments = parser.parse_args()
    files = [file for path in arguments.paths for file in sorted(path.glob("*.csv")) or [path]]

    figures = (f"{name}, {each}" for name in arguments.strategy for each in ("mean", "worst seed"))
    product.print_header("Space", "Designs", *figures)
    for file in files:
        space = read_space(file, arguments.minimize.split(","))
        cells = [file.name.partition(".")[0], f"{len(space.table.rows):,}"]
        for strategy in arguments.strategy:
            scores = [score(space, strategy, arguments.budget, seed) for seed in arguments.seeds]
            cells += [f"{statistics.mean(scores):.3f}", f"{max(scores):.3f}"]
        product.print_row(*cells)


if __name__ == "__main__":
    main()
