# SPDX-License-Identifier: BSD-3-Clause
"""Puts the sections, the table and the scripts that draw them into one HTML file."""

import functools
from importlib import metadata
from pathlib import Path

import jinja2
import vl_convert

from clsweep.analysis import ranks, verdict, wording
from clsweep.analysis.report.opening import Opening
from clsweep.analysis.report.section import Section
from clsweep.support.columns import Row
from clsweep.support.csv_table import CsvTable

_ASSETS = Path(__file__).with_name("assets")
# The table of all rows opens with these columns, where their values differ between rows.
_MAIN_COLUMNS = (
    *("design", "operation", "precision", "input", "label", "machine", "status", "emulated"),
    *("rank", "tied", "ms", "time", "rate", "% of limit", "logic", "ram_blocks", "dsp", "fmax_mhz"),
)
_SHOWN_EVEN_IF_CONSTANT = ("design", "status", "ms", "time", "logic")


def render_page(table: CsvTable, opening: Opening, sections: list[Section]) -> str:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_ASSETS),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"percent": wording.percent, "counted": wording.count}
    environment.filters["unbroken"] = lambda cell: cell.replace(
        " to ", "\N{NO-BREAK SPACE}to\N{NO-BREAK SPACE}"
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    operations = dict.fromkeys(each.study.rows[0].get("operation", "designs") for each in sections)
    named = ", ".join(map(str, operations))
    has_charts = opening.figures or any(each.front or each.figures for each in sections)
    return environment.get_template("page.html.j2").render(
        name=named if len(operations) <= 3 else f"{len(operations)} operations",
        version=metadata.version("clsweep"),
        opening=opening,
        sections=sections,
        table=_table(table),
        vega=_vega() if has_charts else "",
    )


def _table(table: CsvTable) -> dict[str, object]:
    cells = [row | _as_shown(row) for row in table.rows]
    filled = [name for name in table.columns if any(name in row for row in cells)]

    def is_main(name: str) -> bool:
        values = {row.get(name) for row in cells}
        is_kept = name in _SHOWN_EVEN_IF_CONSTANT and values != {None}
        return any(values) if name == "emulated" else len(values) > 1 or is_kept

    main = list(filter(is_main, _MAIN_COLUMNS))
    columns = main + [name for name in filled if name not in main]
    rows = [[row.get(name) for name in columns] for row in cells]
    return {"columns": columns, "mainColumns": len(main), "rows": rows}


def _as_shown(row: Row) -> Row:
    """Gives the row's one time, and the rate and the share that follow from that time."""
    if not (ranks.is_timed(row) and "time_ms" in row):
        return {}
    rate, _ = verdict.rate(row) or (None, "")
    return {"ms": ranks.time_of(row).value, "rate": rate, "% of limit": verdict.share(row)}


@functools.cache
def _vega() -> str:
    """Returns Vega and Vega-Lite as one script, which vl-convert bundles without a download."""
    return vl_convert.javascript_bundle("window.vegaEmbed = vegaEmbed;")
