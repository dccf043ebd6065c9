# SPDX-License-Identifier: BSD-3-Clause
"""What is said of a winner."""

import pytest

from clsweep.analysis import verdict
from clsweep.analysis.ranks import Overall
from reporting import row

LIMITED = {"limit": "memory", "limit_gbps": 40, "limit_percent": 60}
PLAIN = row("plain", 9, bytes=8e6, moved_bytes=8e6)


def said(**fields):
    return " ".join(verdict.explanation([row("winner", 1, **fields), PLAIN]))


def beside_a_library(low, speedup, high):
    times = {"speedup_own_ms": 2, "speedup_library_ms": 2 * speedup, "speedup_by": "final_wall_ms"}
    return said(speedup=speedup, speedup_low=low, speedup_high=high, speedup_over="mkl", **times)


@pytest.mark.parametrize(
    ("figures", "outcome", "times"),
    [
        ((1.4, 1.5, 1.6), "It beats the library mkl", "library 3 ms, a speed-up of 1.50x (1.40 to"),
        ((0.9, 1.05, 1.2), "It is level with the library mkl", "takes 2 ms and the library 2.1 ms"),
        ((0.7, 0.75, 0.8), "The library mkl is the fastest", "library 1.5 ms, a speed-up of 0.75x"),
    ],
)
def test_a_speed_up_stands_beside_its_library_and_its_two_times(figures, outcome, times):
    assert outcome in beside_a_library(*figures) and times in beside_a_library(*figures)


def test_it_says_why_the_winner_wins_and_what_holds_it_back():
    text = said(bytes=8e6, moved_bytes=2e6, properties="symmetric", **LIMITED)
    assert "writes 2 MB where the plain format needs 8 MB, since the matrix is symmetric" in text
    assert "60% of its limit, and is held back by the bandwidth of main memory (40 GB/s)" in text


def test_it_claims_no_saving_that_the_losers_have_too():
    assert "writes" not in said(bytes=9e6, moved_bytes=8e6)


def test_rates_and_shares_come_from_the_time_that_is_shown():
    winner = row("winner", 1, ranked_ms=2, **LIMITED)
    assert verdict.share(winner) == 30
    assert verdict.rate(winner) == (1, "GFLOP/s")


def test_noise_is_named_and_rounding_is_no_loss():
    assert "vary too much" in said(ci_low_ms=0.9, ci_high_ms=7)
    assert "vary too much" not in said(ci_low_ms=0.9, ci_high_ms=1.1)
    assert "as fast as the winner on each" in verdict.best_for_all(Overall("x", 2e-16, "a"), 2)


def test_a_hand_written_rival_goes_by_its_name():
    rival = {name: value for name, value in PLAIN.items() if name != "variant"}
    assert "plain takes 9 times as long" in verdict.explanation([row("winner", 1), rival])[0]


def test_no_method_is_credited_against_the_programs_own_launch():
    incumbent = row("own", 9, variant="incumbent", incumbent=True)
    assert "method" not in " ".join(verdict.explanation([row("winner", 1), incumbent]))
    assert "method" not in " ".join(verdict.explanation([incumbent, row("slower", 20)]))
