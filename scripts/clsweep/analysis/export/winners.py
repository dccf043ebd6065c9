# SPDX-License-Identifier: BSD-3-Clause
"""One table of an export's winners by device and size, for a program that chooses at run time."""

import json
import re
from collections.abc import Mapping, Sequence
from pathlib import Path

import jinja2

from clsweep.spec.knobs import COMMON_KNOBS
from clsweep.support.columns import CONTEST, Row

_OF_A_LAUNCH = ("design", *CONTEST, "dimensions", "time_ms", "knobs", "build_options")


def table_of(launches: Mapping[Path, Row], knobs: Sequence[Row]) -> dict[str, str]:
    """Takes each winner's launch.json by its folder, and gives the table's two files.

    `knobs` are those of each variant, so that the header's fields do not depend on who has won.
    """
    winners: list[Row] = [
        {"folder": str(folder)}
        | {name: launch[name] for name in _OF_A_LAUNCH if name in launch}
        | _range_of(launch.get("steps", []))
        | {
            "right_on": [
                name for name, check in launch["checks"].items() if check["status"] == "ok"
            ]
        }
        for folder, launch in launches.items()
    ]
    operations = {each["operation"] for each in winners}
    prefix = re.sub(r"\W", "_", operations.pop(), flags=re.ASCII) if len(operations) == 1 else ""
    templates = jinja2.Environment(trim_blocks=True, lstrip_blocks=True, keep_trailing_newline=True)
    templates.filters["in_c"] = _in_c
    header = templates.from_string(Path(__file__).with_name("winners.h.j2").read_text()).render(
        prefix=prefix if prefix[:1].isalpha() else f"clsweep_{prefix}".rstrip("_"),
        winners=winners,
        sizes=list(dict.fromkeys(name for each in winners for name in each["dimensions"])),
        local_count=max(len(each.get("local_bytes", ())) for each in winners),
        knobs=_types_of([*knobs, *(each["knobs"] for each in winners)]),
    )
    document = json.dumps({"schema": 1, "winners": winners}, indent=2)
    return {"winners.json": f"{document}\n", "winners.h": header}


def _range_of(steps: Sequence[Row]) -> Row:
    """Only a design of one launch has its sizes in the table."""
    if len(steps) != 1 or "kernel" not in (step := steps[0]):
        return {}
    local_bytes = [
        each["local"] * int(each["type"][1:]) // 8  # A type's name ends in its bits.
        for each in step["arguments"]
        if isinstance(each, dict) and "local" in each
    ]
    sizes = {name: step[name] for name in ("global", "local", "offset") if name in step}
    return sizes | ({"local_bytes": local_bytes} if local_bytes else {})


def _types_of(knobs: Sequence[Row]) -> dict[str, str]:
    types = {}
    for name in dict.fromkeys(name for each in knobs for name in each):
        if name in COMMON_KNOBS and all(each.get(name, 1) == 1 for each in knobs):
            continue  # Every design has these knobs, whether it uses them or not.
        kinds = {type(each[name]) for each in knobs if name in each}
        types[name] = "const char*" if str in kinds else "double" if float in kinds else "long long"
    return types


def _in_c(value: object, kind: str = "const char*") -> str:
    """A text keeps only plain characters unescaped, so no name can end its string."""
    if value is None:
        return "0"
    if kind != "const char*":
        return repr(int(value) if isinstance(value, bool) else value)
    data = str(value).encode(errors="replace")
    escaped = re.sub(rb'[^ -~]|["\\?]', lambda found: b"\\%03o" % found[0][0], data)
    return f'"{escaped.decode()}"'
