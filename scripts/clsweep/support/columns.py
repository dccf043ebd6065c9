# SPDX-License-Identifier: BSD-3-Clause
"""What the columns of a row are. The host reads the same table, columns.json."""

import json
from pathlib import Path
from typing import Any, TypeGuard

# As in a record, a value that does not apply has no key.
Row = dict[str, Any]

_TABLE: dict[str, list[str]] = json.loads(Path(__file__).with_suffix(".json").read_bytes())

# These columns stay text even where they look like a number.
TEXT_COLUMNS = frozenset(_TABLE["text"])
# Rows are ranked together only where all of these agree.
CONTEST = tuple(_TABLE["contest"])
SOUND_STATUSES = tuple(_TABLE["sound_statuses"])
FAILED_STATUSES = tuple(_TABLE["failed_statuses"])


def knobs_of(row: Row) -> Row:
    """Only knobs have upper-case columns, and `knob_columns` lists a row's other knobs."""
    others = row.get("knob_columns", ())
    return {name: value for name, value in row.items() if name.isupper() or name in others}


def is_number(value: object) -> TypeGuard[float]:
    return isinstance(value, int | float) and not isinstance(value, bool)


def positive(row: Row, column: str) -> float | None:
    """Gives the cell if it is a number above zero, which can stand on a logarithmic axis."""
    value = row.get(column)
    return value if isinstance(value, int | float) and value is not True and value > 0 else None
