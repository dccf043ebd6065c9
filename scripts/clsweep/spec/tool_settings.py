# SPDX-License-Identifier: BSD-3-Clause
"""How the vendor's compiler is called, from a TOML file and from flags."""

import argparse
import dataclasses
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from clsweep.support.errors import unknown
from clsweep.support.toml_table import Table

EMULATIONS = ("sw_emu", "hw_emu")
MAX_CLOCK_MHZ = 2000


@dataclass(frozen=True)
class Capacity:
    """What an AMD platform leaves to kernels, which v++ does not say in its estimate."""

    lut: int | None = None
    registers: int | None = None
    ram_blocks: int | None = None
    dsp: int | None = None


@dataclass(frozen=True)
class ToolSettings:
    tool: str | None = None
    board: str | None = None
    platform: str | None = None
    seed: int | None = None
    clock_mhz: float | None = None
    tool_flags: tuple[str, ...] = ()
    link_flags: tuple[str, ...] = ()
    emulation: str = "sw_emu"
    fit_percent: float = 100.0
    capacity: Capacity = Capacity()


def add_tool_flags(parser: argparse.ArgumentParser, *seed_flags: str) -> None:
    group = parser.add_argument_group("FPGA compiler (a flag replaces the file's value)")

    def flag(name: str, setting: str, metavar: str, text: str, **options: Any) -> None:
        # The prefix keeps these apart from the host's flags, which have a seed of their own.
        group.add_argument(name, dest=f"fpga_{setting}", metavar=metavar, help=text, **options)

    flag("--settings", "file", "FILE.toml", "the settings below, and a capacity", type=Path)
    flag("--tool", "tool", "PATH", "the compiler (default: aoc or v++ on the PATH)")
    flag("--board", "board", "NAME", "aoc's board")
    flag("--platform", "platform", "NAME|FILE", "v++'s platform")
    group.add_argument(
        *seed_flags, "--placement-seed", dest="fpga_seed", type=int, metavar="N", help="aoc's seed"
    )
    flag("--clock-mhz", "clock_mhz", "MHZ", "the kernel clock to aim for", type=float)
    repeatable = "one word, as in {}=-g; repeatable"
    for name, step in (("tool", "compiling"), ("link", "linking")):
        text = f"for {step}: " + repeatable.format(f"--{name}-flag")
        flag(f"--{name}-flag", f"{name}_flags", "WORD", text, action="append")
    flag("--emulation", "emulation", "|".join(EMULATIONS), "v++'s kind (default sw_emu)")
    text = "the largest estimate that counts as fitting (default 100)"
    flag("--fit-percent", "fit_percent", "P", text, type=float)


def settings_from(arguments: argparse.Namespace) -> ToolSettings:
    stored = _read_file(arguments.fpga_file) if arguments.fpga_file else {}
    flags = {name: getattr(arguments, f"fpga_{name}", None) for name in _names(ToolSettings)}
    given = Table({name: value for name, value in flags.items() if value is not None})
    return ToolSettings(**stored | _checked(given, Path.cwd()))


def _read_file(file: Path) -> dict[str, Any]:
    return _checked(Table.read(file), file.absolute().parent)


def _checked(table: Table, folder: Path) -> dict[str, Any]:
    table.allow_only(_names(ToolSettings))
    return {key: _setting(table, key, folder) for key in table.entries}


def _setting(table: Table, key: str, folder: Path) -> object:
    match key:
        case "tool" | "platform":
            return _anchored(_name(table, key), folder)
        case "board":
            return _name(table, key)
        case "seed":
            return _integer(table, key, least=0)
        case "clock_mhz" if table.positive_number(key) > MAX_CLOCK_MHZ:
            found = table.entries[key]
            raise table.refusal(key, f"found {found}, expected at most {MAX_CLOCK_MHZ} MHz")
        case "clock_mhz" | "fit_percent":
            return table.positive_number(key)
        case "emulation" if table.value(key, str) not in EMULATIONS:
            raise table.refusal(key, unknown("kind", table.entries[key], EMULATIONS))
        case "emulation":
            return table.entries[key]
        case "capacity":
            counts = table.table(key)
            counts.allow_only(_names(Capacity))
            return Capacity(**{name: _integer(counts, name, least=1) for name in counts.entries})
        case _:
            return table.values(key, str)


def _names(kind: type[Capacity | ToolSettings]) -> list[str]:
    return [field.name for field in dataclasses.fields(kind)]


def _name(table: Table, key: str) -> str:
    if not (name := table.value(key, str).strip()):
        raise table.refusal(key, "found an empty string, expected a name")
    return name


def _integer(table: Table, key: str, least: int) -> int:
    if (found := table.value(key, int)) < least:
        raise table.refusal(key, f"found {found}, expected at least {least}")
    return found


def _anchored(name_or_path: str, folder: Path) -> str:
    """A path is made absolute, since the compiler runs in a folder of its own."""
    if "/" in name_or_path or name_or_path.endswith(".xpfm"):
        return str(folder / os.path.expanduser(name_or_path))  # noqa: PTH111 (Path's may raise)
    return name_or_path
