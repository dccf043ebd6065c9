# SPDX-License-Identifier: BSD-3-Clause
"""How long a suite will take. The costs were fitted to the built-in suites on two cores."""

import os
import time
from collections import Counter
from collections.abc import Sequence

from clsweep.running.suite.parts import Part
from clsweep.support.columns import Row

_PART_S = 0.5
_BUILD_S = 0.9  # A build takes this much time on one core.
_SAMPLE_TIME_S = 0.3
_S_PER_BYTE, _S_PER_FLOP = 1 / 15e9, 1 / 100e9  # A typical design runs at these rates.
_CALLS_TO_VERIFY = 5
_PASSES_TO_VERIFY = 40  # Layouts, copies and checks cost as much as this many passes over the data.
_PASSES_TO_PREPARE = 500  # A case is generated, checked and stored, and its finalists are loaded.
_BUDGETS_PER_FINAL = 10
_SHARE_OF_A_NEW_LIBRARY = 0.5  # A library that has not run yet brings new finals.
_TRUSTED_S = 20  # The forecast counts as much as this much measured time.


def expected_seconds(parts: Sequence[Part], finished: Sequence[Row] = ()) -> list[float]:
    """Forecasts each of one device's parts. A design costs nothing where it has `finished` rows."""
    rows = Counter(row["design"] for row in finished)
    built = set(rows)
    has_rows = {"all", *(row.get("variant") for row in finished)}
    forecasts = []
    for part in parts:
        names = {design.name for design in part.designs}
        runs = {name: max(len(part.work) - rows[name], 0) for name in names}
        rows.subtract({name: len(part.work) - left for name, left in runs.items()})
        share_left = sum(runs.values()) / max(len(names) * len(part.work), 1)
        if any(name.partition("=")[0] not in has_rows for name in part.measure.baselines):
            share_left = max(share_left, _SHARE_OF_A_NEW_LIBRARY)
        jobs = part.measure.jobs or len(os.sched_getaffinity(0))
        builds_s = len(names - built) * _BUILD_S / jobs
        built |= names
        runs_s = sum(_problem_seconds(part, *work) for work in part.work)
        forecasts.append(_PART_S + builds_s + share_left * runs_s)
    return forecasts


def _problem_seconds(part: Part, size: float, flops: float) -> float:
    measure = part.measure
    call_s = max(size * _S_PER_BYTE, flops * _S_PER_FLOP)
    budget_s = measure.sample_time or _SAMPLE_TIME_S
    sampling_s = measure.samples * call_s if measure.samples else max(budget_s / 2, 6 * call_s)
    verifying_s = _CALLS_TO_VERIFY * call_s + _PASSES_TO_VERIFY * size * _S_PER_BYTE
    trial_s = 0.02 + verifying_s + sampling_s
    finals = 0 if measure.finalists == 0 else part.precisions
    finals_s = finals * _BUDGETS_PER_FINAL * max(budget_s, 5 * call_s)
    return _PASSES_TO_PREPARE * size * _S_PER_BYTE + len(part.designs) * trial_s + finals_s


class Countdown:
    """Corrects the forecasts of the parts that are left by how long the earlier parts took."""

    def __init__(self, forecasts: Sequence[float]) -> None:
        self._forecasts = forecasts
        self._start = time.monotonic()

    def seconds_left(self, done: int) -> float:
        elapsed = time.monotonic() - self._start
        pace = (elapsed + _TRUSTED_S) / (sum(self._forecasts[:done]) + _TRUSTED_S)
        return pace * sum(self._forecasts[done:])


def in_words(seconds: float) -> str:
    if seconds < 85:
        return f"about {max(10, 10 * round(seconds / 10))} seconds"
    if seconds < 2 * 3600:
        return f"about {max(2, round(seconds / 60))} minutes"
    return f"about {round(seconds / 3600)} hours"
