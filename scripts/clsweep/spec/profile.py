# SPDX-License-Identifier: BSD-3-Clause
"""A device's datasheet, read from a TOML file for the host."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Annotated, Any

import msgspec

from clsweep.support.errors import unknown
from clsweep.support.resources import PROFILES
from clsweep.support.toml_table import Positive, Table

PRECISIONS = ("f16", "f32", "f64")

_Gigahertz = Annotated[float, msgspec.Meta(ge=1e-9, le=50)]  # A larger figure is in MHz.


@dataclass
class _Rates:
    f16: Positive | None = None
    f32: Positive | None = None
    f64: Positive | None = None


@dataclass
class _Compute:
    units: Positive
    cores_per_unit: Positive
    clock_ghz: _Gigahertz
    flops_per_cycle: _Rates
    matrix_flops_per_cycle: _Rates = field(default_factory=_Rates)


@dataclass
class _Memory:
    clock_ghz: _Gigahertz
    pump_rate: Positive
    bus_bits: Positive
    channels: Positive | None = None


@dataclass
class _Datasheet:
    compute: _Compute
    memory: _Memory
    source: Any = ""


def load_profile(name_or_file: str) -> str:
    """Gives a built-in profile, or a file's profile, as the host's --profile-json takes it."""
    built_in = {file.stem: file for file in sorted(PROFILES.glob("*.toml"))}
    file = built_in.get(name_or_file, Path(name_or_file))
    if not file.exists():
        raise unknown("profile", name_or_file, [*built_in, "a TOML file"])
    stated = Table.read(file).fields_of(_Datasheet)
    figures = {part: asdict(stated[part], dict_factory=_stated) for part in ("compute", "memory")}
    return json.dumps({"schema": 1, "name": name_or_file} | figures)


def _stated(figures: list[tuple[str, object]]) -> dict[str, object]:
    return {name: figure for name, figure in figures if figure is not None}
