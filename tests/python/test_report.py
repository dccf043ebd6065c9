# SPDX-License-Identifier: BSD-3-Clause
"""`clsweep report`: what it says and what it draws."""

import html
import itertools
import re
from xml.etree import ElementTree

import altair as alt
import pytest

from clsweep.analysis.report import write_report
from clsweep.analysis.report.overview import overview
from clsweep.analysis.report.section import section_of
from clsweep.analysis.report.study import studies_of
from clsweep.analysis.sources import read_sources
from clsweep.support.errors import RefusalError
from reporting import HOSTILE_KNOB, failure, hostile_rows, row, space, write
from sweeping import call, row_design, run, write_matrix

REPLAYED = "A,B,time,logic\n1,1,8,10\n1,2,4,20\n2,1,5,30\n2,2,2,40\n"


def sections(folder, rows):
    table = read_sources([write(folder, rows)], (), show_paths=True)
    return [section_of(study) for study in studies_of(table)]


def figures_of(section):
    return list(filter(None, [section.front, *section.figures]))


def views(section, name):
    return next(figure.views for figure in figures_of(section) if figure.name == name)


def data(section, name):
    return views(section, name)[0].spec["datasets"]


def words_of(page):
    markup = re.sub(r"<(script|style).*?</\1>", "", page.read_text(), flags=re.DOTALL)
    return " ".join(re.sub(r"<[^>]*>", "", markup).split())


def test_it_opens_with_the_final_and_its_ties(tmp_path):
    final = {"ranked_ms": 2, "ranked_low_ms": 1.9, "ranked_high_ms": 2.1, "limit_percent": 100}
    rows = [
        row("lucky", 0.9, rank=2, tied=True, ranked_ms=2.05),
        row("steady", 1, rank=1, tied=True, BLOCKDIM=64, drift_percent=-25, **final),
        row("slow", 3, rank=3, tied=False),
    ]
    words = html.unescape(words_of(write_report(write(tmp_path, rows))))
    assert "steady BLOCKDIM 64 2 ms, 1 GFLOP/s 95% interval 1.9 to 2.1 50% of its limit" in words
    assert "as good a choice: lucky Roofline" in words
    assert "time moved by up to 25%" in words


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ([], "No results yet"),
        ([row("only", 2)], "The only design timed"),
        ([row("a", 1, tied=True), row("b", 1.3, tied=True)], "as good a choice: b"),
        ([row("a", 1), row("b", 1.5)], "The next takes 50% longer: b"),
        ([row("a", 1) | {"time_ms": 0}, row("b", 1, logic=3)], "Fastest on a.mtx a 0 ms"),
        ([failure("x", "wrong", "y[3] is NaN")], "wrong y[3] is NaN x on a.mtx"),
        ([{"design": "x", "status": "built", "logic": 5}], "built, but not yet run"),
        ([row("a", 1), row("b", 2), row("a", 3, "c"), row("b", 1, "c")], "takes 2 times as long"),
        ([row("a", 1), row("b", 1, "c")], "No design is ok on every input"),
        (space(inputs="pqrst"), "t b4-u1 BLOCKDIM 4 UNROLL_F 1 7.25 ms"),
        (REPLAYED, "Fastest A=2 B=2 2 time, in the file"),
    ],
)
def test_every_shape_of_results_gets_its_answer(tmp_path, rows, expected):
    assert expected in words_of(write_report(write(tmp_path, rows)))


def test_a_suite_is_never_compared_across(tmp_path):
    others = ({"operation": "gemm"}, {"precision": "f64"}, {"device": "gpu"}, {"cache": "cold"})
    rows = [row("emulated", 0.001, emulated=True), row("first", 9)]
    rows += [row(f"other{n}", 1, **other) for n, other in enumerate(others)]
    *timed, emulated = sections(tmp_path, rows)
    assert [section.answer.winners[0].design for section in timed] == [
        each["design"] for each in rows[1:]
    ]
    assert [len(data(section, "roofline")["points"]) for section in timed] == [1] * 5
    assert emulated.study.title.endswith("(emulated)")
    assert emulated.figures == emulated.answer.winners == []


def test_the_roof_is_derived_where_the_peaks_are_not_given(tmp_path):
    (older,) = sections(tmp_path, [row("x", 2)])
    assert [edge["roof"] for edge in data(older, "roofline")["edges"]] == ["16 GB/s from memory"]
    (newer,) = sections(tmp_path, [row("x", 2, peak_gflops=100, peak_gbps=16)])
    slope, flat = data(newer, "roofline")["edges"]
    assert (slope["x2"], slope["y2"]) == (flat["x"], flat["y"]) == (6.25, 100)


def test_a_knob_counts_only_for_the_variants_that_have_it(tmp_path):
    rows = [row("plain", 1), *(row(f"s{n}", n, variant="sell", SIGMA=n) for n in (10, 2))]
    (section,) = sections(tmp_path, rows)
    points = data(section, "knobs")["knob1"]
    assert [(point["value"], point["speed"]) for point in points] == [("2", 50), ("10", 10)]


def test_a_replayed_space_has_a_heat_map_and_a_front(tmp_path):
    (section,) = sections(tmp_path, REPLAYED)
    cells = {
        cell["tip"].split("\n")[0]: cell["speed"] for cell in data(section, "heat-map")["cells"]
    }
    assert cells == {"A=1 B=1": 25, "A=1 B=2": 50, "A=2 B=1": 40, "A=2 B=2": 100}
    assert [(p["x"], p["y"]) for p in data(section, "front")["front"]][::-1] == [
        (10, 8),
        (20, 4),
        (40, 2),
    ]


def test_a_front_mixes_neither_area_bases_nor_inputs(tmp_path):
    rows = [
        row("x", 1, logic=10, logic_unit="percent"),
        row("y", 2, logic=9000, logic_unit="ALM"),
        row("y", 3, "b.mtx", logic=9000, logic_unit="ALM"),
    ]
    (section,) = sections(tmp_path, rows)
    fronts = {view.label: len(view.spec["datasets"]["front"]) for view in views(section, "front")}
    assert fronts == {"a.mtx; percent": 1, "a.mtx; ALM": 1, "b.mtx; ALM": 1}


def test_every_chart_is_valid_vega_lite(tmp_path):
    built = {"design": "x", "status": "built", "logic": 5, "fmax_mhz": 200}
    figures = [each for part in sections(tmp_path, [*space(), built]) for each in figures_of(part)]
    assert [each.name for each in figures] == [
        *("front", "roofline", "knobs", "heat-map", "inputs", "area")
    ]
    for figure in figures:
        alt.TopLevelSpec.validate(figure.views[0].spec)


def test_figures_have_plain_names_and_hold_names_as_text(tmp_path):
    write_report(
        write(tmp_path, hostile_rows()), figures=tmp_path / "paper" / "figures", show_paths=True
    )
    files = list((tmp_path / "paper").rglob("[!.]*.*"))
    assert len(files) == 2 * 7  # Each input has a front.
    for file in files:
        assert re.fullmatch(r"paper/figures/[a-z0-9-]+\.(svg|pdf)", str(file.relative_to(tmp_path)))
        assert file.read_bytes().startswith(b"<svg" if file.suffix == ".svg" else b"%PDF")
    texts = {
        file.stem: list(ElementTree.parse(file).getroot().itertext())
        for file in files
        if file.suffix == ".svg"
    }
    assert HOSTILE_KNOB in texts["knobs"]
    assert {"__proto__", "constructor"} <= set(texts["inputs"])


def test_refusals(tmp_path):
    with pytest.raises(RefusalError, match=r"no records and no results\.csv"):
        write_report(tmp_path)
    with pytest.raises(RefusalError, match="found the columns name, age, expected time_ms"):
        write_report(write(tmp_path, "name,age\nAda,36\n"))
    with pytest.raises(RefusalError, match="cannot make the folder"):
        write_report(write(tmp_path, []), figures=tmp_path / "results.csv")


def test_a_csv_file_gets_its_report_beside_it(tmp_path):
    (tmp_path / "space.csv").write_text(REPLAYED)
    assert write_report(tmp_path / "space.csv") == tmp_path / "space-report.html"


def test_a_real_sweep(tmp_path):
    row_design(tmp_path, "right")
    row_design(tmp_path, "unfinished", store="y[row] = ;")
    run(tmp_path, "--input", write_matrix(tmp_path / "m.mtx"), status=1)
    assert "report.html" in call("clsweep", "report", tmp_path).stderr
    words = words_of(tmp_path / "report.html")
    for expected in ("Fastest on m.mtx right", "Roofline", "build_error", "unfinished on m.mtx"):
        assert expected in words


def beside_a_library(inputs, precisions=("f32",)):
    """On the nth input, the design is n + 1 times as fast."""
    return [
        each | {"precision": precision}
        for (n, on), precision in itertools.product(enumerate(inputs), precisions)
        for each in (
            row("ours", 1.0, on, speedup=n + 1.0, wall_ms=2.0),
            row("theirs", n + 1.0, on, variant="lib", kind="library", speedup=1.0, wall_ms=9.0),
        )
    ]


def overview_of(folder, rows):
    return overview(studies_of(read_sources([write(folder, rows)], (), show_paths=True)))


def test_the_overview_has_the_precisions_side_by_side_and_their_means(tmp_path):
    (view,) = overview_of(tmp_path, beside_a_library("abcd", ("f32", "f64"))).views
    bars = {(bar["name"], bar["series"]): bar["value"] for bar in view.spec["datasets"]["points"]}
    assert (len(bars), bars["c", "f64"]) == (10, 3)
    assert bars["Geometric mean", "f32"] == pytest.approx(24**0.25)


def test_a_suite_opens_with_a_table_whose_rates_follow_from_its_times(tmp_path):
    sort = {"operation": "mergesort", "precision": "", "items_per_s": 2e8, "item_unit": "keys"}
    rows = [
        row("fast", 1.0, gflops=12.0, limit_percent=80.0, ranked_ms=2.0),
        row("merge", 2.0, on="generated", gflops="", **sort),
    ]
    page = write_report(write(tmp_path, rows))
    assert "spmv f32 a fast 2 6 GFLOP/s 40% mergesort generated merge 2 200 M keys/s" in words_of(
        page
    )
    assert page.read_text().index("<table") < page.read_text().index("<figure")


def test_hundreds_of_inputs_get_a_performance_profile(tmp_path):
    (view,) = overview_of(tmp_path, beside_a_library(map(str, range(200)))).views
    curves = {(p["variant"], p["x"]): p["y"] for p in view.spec["datasets"]["points"]}
    assert (curves["csr", 1], curves["lib", 1], curves["lib", 4]) == (100, 0.5, 2)


@pytest.mark.parametrize(
    ("form", "name", "mean"),
    [
        (
            "markdown",
            r"| a\_\|\&% | ours | theirs | 7 | 1,234 | 1 | 2 | 1 | 1.00x",
            "| Geometric mean |",
        ),
        (
            "latex",
            r"a\_\textbar{}\&\% & ours & theirs & 7 & 1,234 & 1 & 2 & 1 & 1.00x",
            "Geometric mean &",
        ),
    ],
)
def test_a_table_of_the_winners_holds_names_as_text(tmp_path, form, name, mean):
    more = {"rows": 7, "nnz": 1234, "speedup_over": "theirs", "speedup_library_ms": 1}
    write(tmp_path, [each | more for each in beside_a_library(["a_|&%", "b"])])
    table = call("clsweep", "report", tmp_path, "--table", form).stdout
    assert name in table
    assert "1.41" in next(line for line in table.splitlines() if mean in line)
    assert not (tmp_path / "report.html").exists()


def test_an_fpga_design_that_was_timed_on_a_cpu_is_fastest_only_with_that_said(tmp_path):
    row_design(tmp_path, "board", target="intel-fpga")
    said = [call("clsweep", "run", tmp_path, "--size=m=40", "--device=cpu", "--samples=2").stderr]
    said.append(call("clsweep", "report", tmp_path, "--table=markdown").stdout)
    said.append(write_report(tmp_path).read_text())
    call("clsweep", "export", tmp_path, "--best")
    said.append(next(tmp_path.glob("best/**/README.md")).read_text())
    assert all("say nothing of its speed on a board" in text for text in said)
