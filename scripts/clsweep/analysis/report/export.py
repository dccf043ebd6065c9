# SPDX-License-Identifier: BSD-3-Clause
"""The charts as files for a paper."""

import re
import textwrap
from pathlib import Path
from typing import Any

import vl_convert

from clsweep.analysis.report.figure import Figure, Spec, View
from clsweep.analysis.report.section import Section
from clsweep.analysis.report.study import Study
from clsweep.support import outputs
from clsweep.support.errors import RefusalError

_LONGEST_PART = 80
# SVG cannot hold these characters, even escaped, and they make vl-convert abort the process.
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def write_figures(opening: list[Figure], sections: list[Section], folder: Path) -> None:
    """Names the files [STUDY-]FIGURE[-VIEW], with the parts that tell them apart."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise RefusalError(f"cannot make the folder {folder}: {error.strerror}") from error
    taken: set[str] = set()
    figures = [(each, [section.study for section in sections], "") for each in opening]
    for section in sections:
        name = section.study.title if len(sections) > 1 else ""
        own = filter(None, [section.front, *section.figures])
        figures += [(each, [section.study], name) for each in own]
    charts = {}
    for figure, studies, name in figures:
        views = [view for view in figure.views if view.exported]
        for view in views:
            stem = _new_stem([name, figure.name, view.label if len(views) > 1 else ""], taken)
            charts[folder / stem] = view.spec | {"title": _title_of(figure, view, studies)}
    files = (path.with_suffix(suffix) for path in charts for suffix in (".svg", ".pdf"))
    outputs.require_replaceable(files, "figure")
    for path, spec in charts.items():
        svg = vl_convert.vegalite_to_svg(_fit_for_xml(spec), allowed_base_urls=[])
        drawn = {".svg": svg.encode(), ".pdf": vl_convert.svg_to_pdf(svg)}
        outputs.write({path.with_suffix(each): data for each, data in drawn.items()}, "figure")


def _title_of(figure: Figure, view: View, studies: list[Study]) -> Spec:
    """A figure travels without its page, so its title names the devices that gave its times."""
    timed = [study for study in studies if study.rankings and figure.name != "area"]
    devices = ", ".join(filter(None, dict.fromkeys(study.device for study in timed)))
    subjects = [studies[0].operation] if len(studies) == 1 else []
    subject = "; ".join(filter(None, [*subjects, view.label]))
    notes = [subject, f"Times are from {devices}." if devices else ""]
    notes += dict.fromkeys(study.off_target for study in timed)
    lines = [line for note in notes for line in textwrap.wrap(note, _LONGEST_PART)]
    return {"text": view.spec.get("title", figure.title), "subtitle": lines, "offset": 10}


def _fit_for_xml(part: Any) -> Any:
    if isinstance(part, dict):
        return {key: _fit_for_xml(value) for key, value in part.items()}
    if isinstance(part, list):
        return list(map(_fit_for_xml, part))
    if isinstance(part, str):
        return _NOT_IN_XML.sub(lambda found: found[0].encode("unicode_escape").decode(), part)
    return part


def _new_stem(parts: list[str], taken: set[str]) -> str:
    """A stem has only small letters, digits and hyphens, which suit every file system and LaTeX."""
    words = (re.findall(r"[a-z0-9]+", part.lower()[:_LONGEST_PART]) for part in parts)
    stem = plain = "-".join(word for part in words for word in part)
    copies = 1
    while stem in taken:
        copies += 1
        stem = f"{plain}-{copies}"
    taken.add(stem)
    return stem
