# SPDX-License-Identifier: BSD-3-Clause
"""The designs that gave no result, gathered by cause."""

from collections import defaultdict
from dataclasses import dataclass

from clsweep.support.csv_table import Row


@dataclass(frozen=True)
class Failure:
    status: str
    message: str
    where: list[str]


def failures_of(rows: list[Row]) -> list[Failure]:
    """The commonest first, but `unsupported`, which is no fault of a design, last."""
    causes: dict[tuple[str, str], list[str]] = defaultdict(list)
    for row in rows:
        if row.get("status", "ok") not in ("ok", "built"):
            where = f"{row['design']} on {row['input']}" if "input" in row else row["design"]
            causes[str(row["status"]), row.get("message", "")].append(where)
    failures = (Failure(*cause, where) for cause, where in causes.items())
    return sorted(failures, key=lambda each: (each.status == "unsupported", -len(each.where)))
