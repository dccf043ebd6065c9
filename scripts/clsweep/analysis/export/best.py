# SPDX-License-Identifier: BSD-3-Clause
"""A winning design, with all that another program needs to launch it."""

import contextlib
import json
import os
import re
from collections.abc import Sequence
from pathlib import Path

import jinja2
import xxhash

from clsweep.analysis import ranks
from clsweep.analysis.export.winners import table_of
from clsweep.analysis.results import Results
from clsweep.designs.generate import source_of
from clsweep.spec.targets import HLS_SOURCE, OPENCL_SOURCE
from clsweep.support import outputs
from clsweep.support.columns import CONTEST, Row
from clsweep.support.errors import RefusalError, printable
from clsweep.support.files import read_json
from clsweep.support.resources import KERNELS

_LAUNCH = "launch.json"
_WHOLE, _PART = "export", "export of one winner"
_TABLE = "table of winners"

UNCHECKED = "unchecked"
# For the key of each winner, this has the `status` and any `message` on each input.
Checks = dict[str, dict[str, Row]]


def export_winners(results: Results, chosen: Path | None, checks: Checks) -> list[Path]:
    """Exports to the chosen folder or to `best`, and returns each winner's folder."""
    out = chosen or results.folder / "best"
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
    sweep = xxhash.xxh3_64_hexdigest(os.fsencode(results.folder.resolve()))
    files: dict[Path, bytes] = {}
    launches = {}
    for winner, design, folder in zip(winners, filter(None, designs), folders, strict=True):
        launch = launches[folder] = _launch_of(winner, design, sweep, checks[winner["key"]])
        files |= {folder / name: data for name, data in _files_for(launch, design).items()}
    of_variants = {row.get("variant"): row for row in results.records if row["status"] == "ok"}
    samples = filter(None, results.design_folders(list(of_variants.values())))
    knobs = [read_json(design / "design.json").get("knobs", {}) for design in samples]
    table = table_of({f.relative_to(out): launch for f, launch in launches.items()}, knobs)
    tables = {out / name: text.encode() for name, text in table.items()}
    # The kind tells a winner's subfolder from an export that was made into that subfolder.
    kind = _WHOLE if folders == [out] else _PART
    outputs.require_replaceable(files if chosen else [], kind)
    outputs.require_replaceable(tables if chosen else [], _TABLE)
    for earlier in [*(file.parent for file in out.glob(f"*/{_LAUNCH}")), out]:
        if (earlier / _LAUNCH).is_file():
            _remove_export(earlier, _WHOLE if earlier == out else _PART, sweep if chosen else None)
    outputs.write(files, kind)
    outputs.write(tables, _TABLE)
    return folders


def _remove_export(folder: Path, kind: str, sweep: str | None) -> None:
    """In a folder of the user's choice, only an unchanged export of that `sweep` is removed."""
    files = [
        folder / name for name in (OPENCL_SOURCE, HLS_SOURCE, "design.json", "README.md", _LAUNCH)
    ]
    files += [folder / name for name in _synthesized(folder)]
    if sweep and (
        outputs.foreign(files, kind) or read_json(folder / _LAUNCH).get("sweep") != sweep
    ):
        return
    outputs.clear(files, kind)
    emptied = {up for file in files for up in file.parents if up.is_relative_to(folder)}
    for each in sorted(emptied, reverse=True):
        with contextlib.suppress(OSError):
            each.rmdir()


def _synthesized(design: Path) -> list[Path]:
    """Lists an FPGA design's binaries and manifests, relative to the design's folder."""
    files = []
    for manifest in [*design.glob("build/*/hardware.json"), *design.glob("build/*/emulate.json")]:
        binary = manifest.parent / read_json(manifest).get("binary", "")
        if binary.is_file() and binary.resolve().is_relative_to(manifest.parent.resolve()):
            files += [binary, manifest]
    return [file.relative_to(design) for file in files]


def _launch_of(winner: Row, design: Path, sweep: str, checks: dict[str, Row]) -> Row:
    description = read_json(design / "design.json")
    return {
        "schema": 1,
        **{name: winner[name] for name in ("design", *CONTEST) if name in winner},
        "sweep": sweep,
        "time_ms": ranks.time_of(winner).value,
        **({"off_target": True} if winner.get("off_target") else {}),
        "knobs": dict(sorted(description.get("knobs", {}).items())),
        "dimensions": winner["dimensions"],
        "build_options": winner.get("build_options", description.get("build_options", "")),
        "layouts": description.get("layouts", []),
        **winner.get("launch", {}),
        "checks": checks,
    }


def _files_for(launch: Row, design: Path) -> dict[Path, bytes]:
    description = read_json(design / "design.json")
    templates = jinja2.Environment(trim_blocks=True, lstrip_blocks=True, keep_trailing_newline=True)
    templates.filters["code"] = _as_code
    page = templates.from_string(Path(__file__).with_name("README.md.j2").read_text()).render(
        launch=launch,
        design=description,
        layouts=_layout_notes([layout["name"] for layout in launch["layouts"]]),
    )
    copied = [Path(source_of(design).name), Path("design.json"), *_synthesized(design)]
    return {name: (design / name).read_bytes() for name in copied} | {
        Path(_LAUNCH): f"{json.dumps(launch, indent=2)}\n".encode(),
        Path("README.md"): page.encode(errors="replace"),
    }


def _layout_notes(names: Sequence[str]) -> list[str]:
    sections = (KERNELS / "layouts.md").read_text().split("\n## ")[1:]
    return [text for text in sections if set(names) & set(text.partition("\n")[0].split(", "))]


def _as_code(value: object) -> str:
    return "`" + printable(value).replace("`", "'").replace("|", "\\|") + "`"
