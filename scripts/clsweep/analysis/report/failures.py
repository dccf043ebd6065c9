# SPDX-License-Identifier: BSD-3-Clause
"""The designs that gave no result, gathered by cause."""

from collections import defaultdict
from dataclasses import dataclass

from clsweep.support.columns import SOUND_STATUSES, Row


@dataclass(frozen=True)
class Failure:
    status: str
    message: str
    where: list[str]


def failures_of(rows: list[Row]) -> list[Failure]:
    """Lists the commonest cause first, but `unsupported` last, since it is no design's fault."""
    causes: dict[tuple[str, str], list[str]] = defaultdict(list)
    for row in rows:
        if row.get("status", "ok") not in SOUND_STATUSES:
            where = f"{row['design']} on {row['input']}" if "input" in row else row["design"]
            causes[str(row["status"]), row.get("message", "")].append(where)
    failures = (Failure(*cause, where) for cause, where in causes.items())
    return sorted(failures, key=lambda each: (each.status == "unsupported", -len(each.where)))
