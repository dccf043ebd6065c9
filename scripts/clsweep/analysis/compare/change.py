# SPDX-License-Identifier: BSD-3-Clause
"""What became of one design on one input."""

import dataclasses
import math
import statistics
from dataclasses import dataclass
from typing import Literal

import numpy as np
import scipy.stats

from clsweep.analysis.noise import Noise
from clsweep.analysis.ranks import is_timed, sweep_time
from clsweep.support.columns import FAILED_STATUSES, SOUND_STATUSES, Row, is_number

Verdict = Literal[
    "broken", "slower", "faster", "fixed", "changed", "undecided", "same", "only_a", "only_b"
]

MARGIN_PERCENT = 5.0
_FEWEST_SAMPLES = 6  # The whole range of fewer samples holds the median under 95 times in 100.
_RESAMPLES = 2000


@dataclass(frozen=True)
class Change:
    a: Row | None
    b: Row | None
    verdict: Verdict
    ratio: float | None = None  # B's median time over A's.
    interval: tuple[float, float] | None = None  # The 95% interval of the ratio.
    note: str = ""
    retimed_ms: tuple[float, float] | None = None  # These times replace the sweeps' own.

    @property
    def is_lost(self) -> bool:
        """Whether a row that was ok is now missing, or has any other status."""
        was_ok = self.a is not None and self.a.get("status", "ok") == "ok"
        return self.verdict == "broken" or (was_ok and self.verdict in ("only_a", "changed"))

    @property
    def subject(self) -> Row:
        """Either record, for what the two have in common."""
        return self.a or self.b or {}

    def is_slower_by(self, percent: float) -> bool:
        """Whether the whole interval says that B takes over `percent` longer."""
        return self.interval is not None and self.interval[0] > 1 + percent / 100


def change_of(a: Row | None, b: Row | None, noise: Noise, margin_percent: float) -> Change:
    if a is None or b is None:
        return Change(a, b, "only_a" if a else "only_b")
    before, after = (record.get("status", "ok") for record in (a, b))
    if before != after:
        note = f"{before}, now {after}" + (f": {b['message']}" if b.get("message") else "")
        return Change(a, b, _status_verdict(before, after), note=note)
    if before != "ok":
        return Change(a, b, "undecided", note=f"{before} in both")
    if a.get("emulated") or b.get("emulated"):
        return Change(a, b, "undecided", note="an emulator's times are not compared")

    samples_a, samples_b = _samples(a), _samples(b)
    if (fewest := min(len(samples_a), len(samples_b))) < _FEWEST_SAMPLES:
        known = is_timed(a) and is_timed(b) and sweep_time(a) > 0
        ratio = sweep_time(b) / sweep_time(a) if known else None
        note = f"{fewest} of {_FEWEST_SAMPLES} samples needed"
        return Change(a, b, "undecided", ratio, note=note)
    ratio = statistics.median(samples_b) / statistics.median(samples_a)
    low, high = (math.log(end / ratio) for end in _ratio_interval(samples_a, samples_b))
    between = noise.half_width(a, b)
    interval = (
        ratio * math.exp(-math.hypot(low, between)),
        ratio * math.exp(math.hypot(high, between)),
    )
    return Change(a, b, _time_verdict(interval, margin_percent), ratio, interval)


def retimed(change: Change, outcome: Row, margin_percent: float) -> Change:
    """Judges a change anew, from the times of both designs in each of several processes."""
    a, b = change.a, change.b
    if outcome["status"] != "ok":
        if outcome.get("side") == "after" and outcome["status"] in FAILED_STATUSES:
            return Change(a, b, "broken", note=f"ok, now {outcome['status']}: {outcome['message']}")
        return dataclasses.replace(change, note=f"not timed again: {outcome['message']}")
    before, after = outcome["before_ms"], outcome["after_ms"]
    if min(*before, *after) <= 0:
        return dataclasses.replace(change, note="not timed again: the clock is too coarse")
    changes = np.log(np.divide(after, before))
    reach = scipy.stats.t.ppf(0.975, len(changes) - 1) * scipy.stats.sem(changes)
    ratio = math.exp(changes.mean())
    interval = (ratio * math.exp(-reach), ratio * math.exp(reach))
    time_ms = statistics.median(before)
    note = f"timed again in {len(changes)} processes"
    verdict = _time_verdict(interval, margin_percent)
    return Change(a, b, verdict, ratio, interval, note, (time_ms, time_ms * ratio))


def _status_verdict(before: str, after: str) -> Verdict:
    if after in FAILED_STATUSES and before in SOUND_STATUSES:
        return "broken"
    return "fixed" if before in FAILED_STATUSES and after in SOUND_STATUSES else "changed"


def _time_verdict(interval: tuple[float, float], margin_percent: float) -> Verdict:
    low, high = interval
    limit = 1 + margin_percent / 100
    if low > limit:
        return "slower"
    if high < 1 / limit:
        return "faster"
    return "same" if low >= 1 / limit and high <= limit else "undecided"


def _samples(record: Row) -> list[float]:
    """Leaves out samples of zero, which only say that the device's clock is too coarse."""
    return [time for time in record.get("samples_ms") or () if is_number(time) and time > 0]


def _ratio_interval(a: list[float], b: list[float]) -> tuple[float, float]:
    """A percentile bootstrap assumes no distribution. The fixed seed makes the result repeat."""
    low, high = scipy.stats.bootstrap(
        (a, b),
        lambda a, b, axis: np.median(b, axis=axis) / np.median(a, axis=axis),
        n_resamples=_RESAMPLES,
        method="percentile",
        random_state=np.random.default_rng(0),
    ).confidence_interval
    return float(low), float(high)
