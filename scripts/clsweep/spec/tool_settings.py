# SPDX-License-Identifier: BSD-3-Clause
"""How the vendor's compiler is called, from a TOML file and from flags."""

import argparse
import dataclasses
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import msgspec

from clsweep.spec.banks import Banks
from clsweep.support.toml_table import Count, Name, Natural, Positive, Table

EMULATIONS = ("sw_emu", "hw_emu")


@dataclass(frozen=True)
class Capacity:
    """What an AMD platform leaves to kernels, which v++ does not say in its estimate."""

    lut: Count | None = None
    registers: Count | None = None
    ram_blocks: Count | None = None
    dsp: Count | None = None


@dataclass(frozen=True)
class ToolSettings:
    tool: Name | None = None
    board: Name | None = None
    platform: Name | None = None
    seed: Natural | None = None
    clock_mhz: Annotated[float, msgspec.Meta(gt=0, le=2000)] | None = None
    tool_flags: tuple[str, ...] = ()
    link_flags: tuple[str, ...] = ()
    emulation: str = "sw_emu"
    fit_percent: Positive = 100.0
    capacity: Capacity = Capacity()
    banks: Name | None = None

    @property
    def caps_area(self) -> bool:
        """Whether the user wants less than the whole chip, which only an estimate can ensure."""
        return self.fit_percent < 100


def add_tool_flags(parser: argparse.ArgumentParser, *seed_flags: str) -> None:
    group = parser.add_argument_group("FPGA compiler (a flag replaces the file's value)")

    def flag(name: str, setting: str, metavar: str, text: str, **options: Any) -> None:
        # The prefix keeps these flags apart from the host's, which include another seed.
        group.add_argument(name, dest=f"fpga_{setting}", metavar=metavar, help=text, **options)

    flag("--settings", "file", "FILE.toml", "the settings below, and a capacity", type=Path)
    flag("--tool", "tool", "PATH", "the compiler (default: aoc or v++ on the PATH)")
    flag("--board", "board", "NAME", "aoc's board")
    flag("--platform", "platform", "NAME|FILE", "v++'s platform")
    flag("--banks", "banks", "BANKS", "v++'s memory banks, such as HBM[0:31] or DDR[0:3]")
    group.add_argument(
        *seed_flags, "--placement-seed", dest="fpga_seed", type=int, metavar="N", help="aoc's seed"
    )
    flag("--clock-mhz", "clock_mhz", "MHZ", "the kernel clock to aim for", type=float)
    repeatable = "one word, as in {}=-g; repeatable"
    for name, step in (("tool", "compiling"), ("link", "linking")):
        text = f"for {step}: " + repeatable.format(f"--{name}-flag")
        flag(f"--{name}-flag", f"{name}_flags", "WORD", text, action="append")
    text = "v++'s kind (default sw_emu; from 2025.1 there is only hw_emu)"
    flag("--emulation", "emulation", "|".join(EMULATIONS), text)
    text = "the largest estimate that counts as fitting (default 100)"
    flag("--fit-percent", "fit_percent", "P", text, type=float)


def settings_from(arguments: argparse.Namespace) -> ToolSettings:
    stored = _read_file(arguments.fpga_file) if arguments.fpga_file else {}
    names = (field.name for field in dataclasses.fields(ToolSettings))
    flags = {name: getattr(arguments, f"fpga_{name}", None) for name in names}
    given = Table({name: value for name, value in flags.items() if value is not None})
    return ToolSettings(**stored | _checked(given, Path.cwd()))


def _read_file(file: Path) -> dict[str, Any]:
    return _checked(Table.read(file), file.absolute().parent)


def _checked(table: Table, folder: Path) -> dict[str, Any]:
    settings = table.fields_of(ToolSettings)
    table.require_among("emulation", [settings.get("emulation", "sw_emu")], EMULATIONS)
    if "banks" in settings:
        with table.blaming("banks"):
            Banks.parse(settings["banks"])
    for key in settings.keys() & {"tool", "platform", "board"}:
        name = settings[key].strip()
        settings[key] = name if key == "board" else _anchored(name, folder)
    return settings


def _anchored(name_or_path: str, folder: Path) -> str:
    """A path is made absolute, since the compiler runs in a folder of its own."""
    if "/" in name_or_path or name_or_path.endswith(".xpfm"):
        return str(folder / os.path.expanduser(name_or_path))  # noqa: PTH111 (Path's may raise)
    return name_or_path
