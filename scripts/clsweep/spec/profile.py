# SPDX-License-Identifier: BSD-3-Clause
"""A device's datasheet, read from a TOML file for the host."""

import json
from pathlib import Path

from clsweep.support.errors import unknown
from clsweep.support.resources import PROFILES
from clsweep.support.toml_table import Table

PRECISIONS = ("f16", "f32", "f64")
MAX_CLOCK_GHZ = 50


def load_profile(name_or_file: str) -> str:
    """A built-in profile by its name, or the one in a file, as the host's --profile-json."""
    built_in = {file.stem: file for file in sorted(PROFILES.glob("*.toml"))}
    file = built_in.get(name_or_file, Path(name_or_file))
    if not file.exists():
        raise unknown("profile", name_or_file, [*built_in, "a TOML file"])
    return json.dumps({"schema": 1, "name": name_or_file} | _figures_in(Table.read(file)))


def _figures_in(document: Table) -> dict[str, object]:
    document.allow_only(["source", "compute", "memory"])
    compute, memory = document.table("compute"), document.table("memory")
    for part in (compute, memory):
        if part.positive_number("clock_ghz") > MAX_CLOCK_GHZ:
            raise part.refusal("clock_ghz", f"expected at most {MAX_CLOCK_GHZ}; is it in MHz?")
    rates = {key: compute.table(key) for key in ("flops_per_cycle", "matrix_flops_per_cycle")}
    if not rates["flops_per_cycle"].entries:
        raise compute.refusal("flops_per_cycle", "found nothing, expected the likes of { f32 = 2 }")
    for rate in rates.values():
        rate.allow_only(PRECISIONS)
    return {
        "compute": _numbers(compute, ["units", "cores_per_unit", "clock_ghz"], *rates)
        | {key: _numbers(rate, list(rate.entries)) for key, rate in rates.items()},
        "memory": _numbers(memory, ["clock_ghz", "pump_rate", "bus_bits"]),
    }


def _numbers(table: Table, keys: list[str], *other_keys: str) -> dict[str, float]:
    table.allow_only([*keys, *other_keys])
    return {key: table.positive_number(key) for key in keys}
