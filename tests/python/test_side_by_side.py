# SPDX-License-Identifier: BSD-3-Clause
"""Devices side by side, their labels, and what a shared page leaves out."""

import socket

import pytest

from clsweep.analysis.privacy import without_places
from clsweep.analysis.report import write_report
from reporting import failure, row, write
from sweeping import call, parse_csv, results, row_design, run, write_matrix


def folder_of(path, rows):
    path.mkdir()
    return write(path, rows)


def timed(design, time_ms, on, device):
    interval = {"ci_low_ms": 0.99 * time_ms, "ci_high_ms": 1.01 * time_ms}
    return row(design, time_ms, on, device=device, **interval)


@pytest.fixture
def folders(tmp_path):
    """The card is 2 and 8 times as fast as the desk, by another design."""
    desk = [timed("x", 4, "a", "CPU"), timed("y", 9, "a", "CPU"), timed("x", 8, "b", "CPU")]
    card = [timed("x", 5, "a", "GPU"), timed("y", 2, "a", "GPU"), timed("y", 1, "b", "GPU")]
    card.append(timed("y", 1, "only here", "GPU"))
    return folder_of(tmp_path / "one", desk), folder_of(tmp_path / "two", card)


def test_winners_meet_winners_with_intervals_and_a_mean(folders):
    done = call("clsweep", "compare", "--winners", *folders, "--label=desk", "--label=card")
    rows = {(each["input"], each["label"]): each for each in parse_csv(done.stdout)}
    assert [rows["a", label]["design"] for label in ("desk", "card")] == ["x", "y"]
    for on, ratio in {"a": 0.5, "b": 0.125, "Geometric mean": 0.25}.items():
        low, value, high = (float(rows[on, "card"][f"ratio{end}"]) for end in ("_low", "", "_high"))
        assert low < value == pytest.approx(ratio) and value < high < 1.5 * ratio
    assert rows["only here", "card"]["ratio"] == ""


def test_the_page_and_the_tables_have_a_column_for_each_device(folders, tmp_path):
    table = call("clsweep", "report", *folders, "--table=markdown").stdout
    assert "| Operation | Input | CPU | GPU |" in table and "0.25x" in table
    call("clsweep", "report", *folders, "--out", tmp_path / "both.html")
    assert "0.25x" in (tmp_path / "both.html").read_text()
    assert "--out must name" in call("clsweep", "report", *folders, status=2).stderr


def test_two_folders_of_one_device_are_never_ranked_together(folders):
    rows = parse_csv(call("clsweep", "compare", "--winners", folders[0], folders[0]).stdout)
    assert len({each["label"] for each in rows}) == 2
    assert {each["ratio"] for each in rows} == {"", "1.0"}


def test_real_sweeps_are_paired_by_content_under_their_own_labels(tmp_path):
    for name in ("left", "right"):
        row_design(tmp_path / name, "mine")
        same = write_matrix(tmp_path / f"{name}.mtx")
        other = write_matrix(tmp_path / name / "other.mtx", seed=len(name))
        run(tmp_path / name, "--input", same, "--input", other, "--label", name)
    assert {each["label"] for each in results(tmp_path / "left")} == {"left"}
    done = call("clsweep", "compare", "--winners", tmp_path / "left", tmp_path / "right")
    compared = [(each["input"], each["label"]) for each in parse_csv(done.stdout) if each["ratio"]]
    assert compared == [("left.mtx", "right"), ("Geometric mean", "right")]


def test_a_page_holds_no_path_or_machine_unless_asked(tmp_path):
    rows = [row("x", 1, "/home/someone/secret plan/a.mtx", machine="node-17")]
    rows.append(failure("y", "crash", "node-17: /home/someone/kernel.cl:3: bad", "d/b.mtx"))
    write(tmp_path, rows)
    private = ("someone", "secret", "node-17")
    page = write_report(tmp_path).read_text()
    assert [word for word in (*private, tmp_path.parent.name) if word in page] == []
    assert "a.mtx" in page and "kernel.cl:3: bad" in page
    page = write_report(tmp_path, show_paths=True).read_text()
    assert all(word in page for word in private)


def test_a_real_sweeps_page_holds_neither(tmp_path):
    row_design(tmp_path, "right")
    row_design(tmp_path, "unfinished", store="y[row] = ;")
    run(tmp_path, "--input", write_matrix(tmp_path / "m.mtx"), status=1)
    page = write_report(tmp_path).read_text()
    assert tmp_path.parent.name not in page and f'"{socket.gethostname()}"' not in page


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("-I/home/alice/proj/inc", "-Iinc"),
        ("see ../alice/secret/case", "see case"),
        ("file:///home/alice/x/y", "y"),
        ("/home/o'neil/my proj/case", "case"),
        ("in /home/alice now", "in  now"),
        ("alice/designs/kernel.cl:3", "kernel.cl:3"),
        ("on node7.corp.example.com", "on machine"),
        ("y = x/n.lo / 2; /* a/b */", "y = x/n.lo / 2; /* a/b */"),
    ],
)
def test_a_message_loses_its_places_and_keeps_its_code(text, shown):
    assert without_places([{"machine": "node7"}], [text]) == [shown]


def test_set_ups_that_differ_only_in_a_path_stay_apart():
    rows = [{"device_setup": f"FLAGS=-I/{name}/inc"} for name in ("a", "b")]
    without_places(rows, [])
    assert rows[0] != rows[1]


def test_whole_calls_are_compared_only_with_whole_calls(tmp_path):
    cpu = row("x", 0.004, wall_ms=0.008, ranked_ms=0.008, ranked_by_host=True)
    gpu = row("x", 0.004, wall_ms=0.03, ranked_ms=0.004, device="gpu")
    folders = folder_of(tmp_path / "a", [cpu]), folder_of(tmp_path / "b", [gpu])
    rows = parse_csv(call("clsweep", "compare", "--winners", *folders).stdout)
    assert [each["ratio"] for each in rows] == ["", "3.75", "3.75"]
