# SPDX-License-Identifier: BSD-3-Clause
"""A sweep's results as one web page that works offline, and as figures for a paper."""

from pathlib import Path

from altair.utils.schemapi import debug_mode

from clsweep.analysis.report.export import write_figures
from clsweep.analysis.report.overview import overview
from clsweep.analysis.report.page import render_page
from clsweep.analysis.report.section import section_of
from clsweep.analysis.report.study import load_results, studies_of
from clsweep.analysis.report.table import winners_table
from clsweep.support import outputs
from clsweep.support.errors import RefusalError

__all__ = ["table_of_winners", "write_report"]


def table_of_winners(folder: Path, form: str) -> str:
    """`form` is "markdown" or "latex"."""
    if not (studies := [study for study in studies_of(load_results(folder)) if study.rankings]):
        raise RefusalError(f"{folder}: found no design with a time, so there is no winner")
    return winners_table(studies, form)


def write_report(folder: Path, figures: Path | None = None, out: Path | None = None) -> Path:
    """Writes folder/report.html, or `out`, and returns its path. `figures` gets the charts.

    `folder` may also be a CSV file. NAME.csv then gets NAME-report.html beside it.
    """
    source = folder / "results.csv" if folder.is_dir() else folder
    name = "report.html" if source.name == "results.csv" else f"{source.stem}-report.html"
    page = out or source.with_name(name)
    if page.is_dir() or page.suffix not in (".html", ".htm"):
        raise RefusalError(f"--out: found {page}, expected a file's name that ends in .html")
    # In a sweep's own folder, an edited page is set aside.
    is_a_sweeps = out is None and source.with_name("records").is_dir()
    outputs.require_replaceable([] if is_a_sweeps else [page], "report")
    table = load_results(folder)
    # Altair would check each chart against Vega-Lite's schema, which is slow. Tests do that.
    with debug_mode(False):
        studies = studies_of(table)
        opening, sections = overview(studies), list(map(section_of, studies))
    if figures is not None:
        write_figures(opening, sections, figures)
    outputs.write({page: render_page(source, table, opening, sections).encode()}, "report")
    return page
