# SPDX-License-Identifier: BSD-3-Clause
"""Puts the sections, the table and the scripts that draw them into one HTML file."""

import functools
from importlib import metadata
from pathlib import Path

import jinja2
import vl_convert

from clsweep.analysis.report import wording
from clsweep.analysis.report.figure import Figure
from clsweep.analysis.report.section import Section
from clsweep.support.csv_table import CsvTable

_ASSETS = Path(__file__).with_name("assets")
# The table opens with these columns and the knobs, where their values differ between rows.
_MAIN_COLUMNS = (
    *("design", "operation", "precision", "input", "device", "device_setup", "machine", "cache"),
    "status",
    *(
        "emulated",
        "rank",
        "tied",
        "final_ms",
        "time_ms",
        "time",
        "gflops",
        "items_per_s",
        "speedup",
        "limit_percent",
        "sol_percent",
    ),
    *("logic", "ram_blocks", "dsp", "fmax_mhz", "logic_unit", "area_scope", "area_stage"),
)
_SHOWN_EVEN_IF_CONSTANT = ("design", "status", "time_ms", "time", "logic")


def render_page(
    source: Path, table: CsvTable, opening: Figure | None, sections: list[Section]
) -> str:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_ASSETS),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"percent": wording.percent, "counted": wording.count}
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    is_suite = len({row.get("operation") for row in table.rows}) > 1
    name = source.resolve().parent.name if source.name == "results.csv" else source.name
    return environment.get_template("page.html.j2").render(
        name=name.encode(errors="replace").decode(),  # A file's name need not be Unicode.
        version=metadata.version("clsweep"),
        opening=opening,
        sections=sections,
        devices=_by_device(sections) if is_suite else {},
        table=_table(table),
        vega=_vega() if opening or any(section.figures for section in sections) else "",
    )


def _by_device(sections: list[Section]) -> dict[str, list[tuple[int, Section]]]:
    """Groups the sections by device, each with its number on the page."""
    devices: dict[str, list[tuple[int, Section]]] = {}
    for number, section in enumerate(sections, 1):
        devices.setdefault(section.setting, []).append((number, section))
    return devices


def _table(table: CsvTable) -> dict[str, object]:
    filled = [name for name in table.columns if any(name in row for row in table.rows)]

    def is_main(name: str) -> bool:
        values = {row.get(name) for row in table.rows}
        if name == "emulated":
            return any(values)
        return name in filled and (len(values) > 1 or name in _SHOWN_EVEN_IF_CONSTANT)

    main = list(filter(is_main, (*_MAIN_COLUMNS, *table.knobs)))
    columns = main + [name for name in filled if name not in main]
    rows = [[row.get(name) for name in columns] for row in table.rows]
    return {"columns": columns, "mainColumns": len(main), "rows": rows}


@functools.cache
def _vega() -> str:
    """Returns Vega and Vega-Lite as one script, which vl-convert bundles without a download."""
    return vl_convert.javascript_bundle("window.vegaEmbed = vegaEmbed;")
