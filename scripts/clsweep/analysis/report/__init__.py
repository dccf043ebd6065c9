# SPDX-License-Identifier: BSD-3-Clause
"""Sweeps' results as one web page that works offline, and as figures and tables for a paper."""

from collections.abc import Sequence
from pathlib import Path

from altair.utils.schemapi import debug_mode

from clsweep.analysis.fronts import fronts_of
from clsweep.analysis.report.export import write_figures
from clsweep.analysis.report.opening import opening_of
from clsweep.analysis.report.page import render_page
from clsweep.analysis.report.section import section_of
from clsweep.analysis.report.study import studies_of
from clsweep.analysis.report.table import winners_table
from clsweep.analysis.side_by_side import side_by_side
from clsweep.analysis.sources import read_sources
from clsweep.analysis.tables import Table
from clsweep.support import outputs
from clsweep.support.errors import RefusalError

__all__ = ["tables_for_a_paper", "write_report"]


def tables_for_a_paper(
    sources: Sequence[Path], labels: Sequence[str] = (), show_paths: bool = False
) -> list[Table]:
    """Gives the devices side by side or else the winners, and then any Pareto fronts."""
    table = read_sources(sources, labels, show_paths)
    if not (studies := [study for study in studies_of(table) if study.rankings]):
        raise RefusalError(f"{sources[0]}: found no design with a time, so there is no winner")
    devices = side_by_side(table.rows)
    first = devices.table() if devices.means else winners_table(studies, for_a_paper=True)
    rankings = (ranking for study in studies for ranking in study.rankings.values())
    return [first, *(front.table() for ranking in rankings for front in fronts_of(ranking))]


def write_report(
    *sources: Path,
    figures: Path | None = None,
    out: Path | None = None,
    labels: Sequence[str] = (),
    show_paths: bool = False,
) -> Path:
    """Writes `out`, or report.html in the only source, and returns that path.

    A source is a sweep's folder or a CSV file. NAME.csv gets NAME-report.html beside it.
    """
    if len(sources) > 1 and out is None:
        raise RefusalError(f"found {len(sources)} folders, so --out must name the page")
    source = sources[0] / "results.csv" if sources[0].is_dir() else sources[0]
    name = "report.html" if source.name == "results.csv" else f"{source.stem}-report.html"
    page = out or source.with_name(name)
    if page.is_dir() or page.suffix not in (".html", ".htm"):
        raise RefusalError(f"--out: found {page}, expected a file's name that ends in .html")
    # In a sweep's own folder, an edited page is set aside.
    is_a_sweeps = out is None and source.with_name("records").is_dir()
    outputs.require_replaceable([] if is_a_sweeps else [page], "report")
    table = read_sources(sources, labels, show_paths)
    # Altair would check each chart against Vega-Lite's schema, which is slow. Tests do that.
    with debug_mode(False):
        studies = studies_of(table)
        opening, sections = opening_of(studies), list(map(section_of, studies))
    if figures is not None:
        write_figures(opening.figures, sections, figures)
    outputs.write({page: render_page(table, opening, sections).encode()}, "report")
    return page
