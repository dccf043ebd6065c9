# SPDX-License-Identifier: BSD-3-Clause
"""Numbers and JSON as the vendors' tools print them."""

import json
import re
from collections.abc import Mapping

from clsweep.support.errors import RefusalError
from clsweep.support.toml_table import Table

_NUMBER = re.compile(r"(\d{1,3}(,\d{3}){1,4}|\d{1,15})(\.\d+)?")


def number(found: object, label: str) -> float:
    """A count stays an integer. Commas separate thousands."""
    text = str(found).strip()
    if not _NUMBER.fullmatch(text):
        raise RefusalError(f"{label}: found {text[:40]!r}, expected a number")
    digits = text.replace(",", "")
    return float(digits) if "." in digits else int(digits)


def json_table(text: str) -> Table:
    try:
        return Table(json.loads(text, strict=False))
    except (ValueError, RecursionError) as error:
        raise RefusalError(f"expected whole JSON; is the file cut off? {error}") from error


def missing(what: str) -> RefusalError:
    return RefusalError(f"found no {what}, expected a whole report; is the file cut off?")


def pick(cells: Mapping[str, object], labels: Mapping[str, str]) -> dict[str, float]:
    """Returns, for each figure in `labels`, the number in the cell with that label."""
    for label in labels.values():
        if label not in cells:
            raise missing(repr(label))
    return {name: number(cells[label], label) for name, label in labels.items()}


def total(rows: list[dict[str, float]]) -> dict[str, float]:
    # Rounding removes the binary noise from sums of tenths of an ALM.
    return {name: round(sum(row[name] for row in rows), 6) for name in rows[0]}
