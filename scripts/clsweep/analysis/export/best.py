# SPDX-License-Identifier: BSD-3-Clause
"""A winning design, with all that another program needs to launch it."""

import contextlib
import json
import re
import shutil
from collections.abc import Sequence
from pathlib import Path

import jinja2

from clsweep.analysis import ranks
from clsweep.analysis.results import Results
from clsweep.support.csv_table import dimensions_of
from clsweep.support.errors import RefusalError, printable
from clsweep.support.files import read_json, write_atomically
from clsweep.support.host import Record
from clsweep.support.resources import KERNELS

_FILES = ("kernel.cl", "design.json", "README.md", "launch.json")
_LAUNCH = "launch.json"


def export_winners(results: Results, out: Path) -> list[Path]:
    """Into `out`, or into a folder for each if there are several."""
    winners = results.winners()
    varying = ranks.varying(winners)
    titles = ("-".join(str(each[k]) for k in varying if each.get(k)) for each in winners)
    names = [re.sub(r"[^\w=-]+", "_", title) for title in titles]
    folders = [
        out / (f"{name}-{index + 1}" if names.count(name) > 1 else name)
        for index, name in enumerate(names)
    ]
    designs = results.design_folders(winners)
    for winner, design in zip(winners, designs, strict=True):
        if design is None:
            name = ranks.name_of(winner)
            raise RefusalError(f"{results.folder}: found no design {name} as it was when it won")
    for folder in folders:
        if not _is_export(folder) and any(folder.glob("*.*")):
            raise RefusalError(f"{folder}: found files, expected a new folder or an earlier export")
    for earlier in filter(_is_export, [*out.glob("*"), out]):
        for file in [*_synthesized(earlier), *map(Path, _FILES)]:
            (earlier / file).unlink(missing_ok=True)
        for folder in [*earlier.glob("build/*"), earlier / "build", earlier]:
            with contextlib.suppress(OSError):  # Whatever else is there stays.
                folder.rmdir()
    for winner, design, folder in zip(winners, filter(None, designs), folders, strict=True):
        _export(winner, design, folder)
    return folders


def _is_export(folder: Path) -> bool:
    """Its keys tell it from the launch.json that an editor keeps in a project."""
    with contextlib.suppress(RefusalError):
        return read_json(folder / _LAUNCH).keys() >= {"schema", "design", "knobs"}
    return False


def _synthesized(design: Path) -> list[Path]:
    """An FPGA's binaries with their manifests, from the design's folder."""
    files = []
    for manifest in [*design.glob("build/*/hardware.json"), *design.glob("build/*/emulate.json")]:
        binary = manifest.parent / read_json(manifest).get("binary", "")
        if binary.is_file() and binary.resolve().is_relative_to(manifest.parent.resolve()):
            files += [binary, manifest]
    return [file.relative_to(design) for file in files]


def _export(winner: Record, design: Path, folder: Path) -> None:
    description = read_json(design / "design.json")
    launch = {
        "schema": 1,
        **{name: winner[name] for name in ("design", *ranks.CONTEST)},
        "time_ms": ranks.quoted_time(winner)[0],
        **({"off_target": True} if winner.get("off_target") else {}),
        "knobs": dict(sorted(description.get("knobs", {}).items())),
        "dimensions": dimensions_of(winner),
        "build_options": winner.get("build_options", description.get("build_options", "")),
        "layouts": description.get("layouts", []),
        **winner.get("launch", {}),
    }
    folder.mkdir(parents=True, exist_ok=True)
    write_atomically(folder / _LAUNCH, f"{json.dumps(launch, indent=2)}\n".encode())
    for name in [Path("kernel.cl"), Path("design.json"), *_synthesized(design)]:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(design / name, folder / name)
    templates = jinja2.Environment(trim_blocks=True, lstrip_blocks=True, keep_trailing_newline=True)
    templates.filters["code"] = _as_code
    page = templates.from_string(Path(__file__).with_name("README.md.j2").read_text()).render(
        launch=launch,
        design=description,
        layouts=_layout_notes([layout["name"] for layout in launch["layouts"]]),
    )
    write_atomically(folder / "README.md", page.encode(errors="replace"))


def _layout_notes(names: Sequence[str]) -> list[str]:
    sections = (KERNELS / "layouts.md").read_text().split("\n## ")[1:]
    return [text for text in sections if set(names) & set(text.partition("\n")[0].split(", "))]


def _as_code(value: object) -> str:
    return "`" + printable(value).replace("`", "'").replace("|", "\\|") + "`"
