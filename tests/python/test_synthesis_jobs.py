# SPDX-License-Identifier: BSD-3-Clause
"""Syntheses that are resumed, interrupted, or run side by side."""

import shutil
import signal
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import synthesizing
from clsweep.fpga.synthesis import pending
from clsweep.spec.tool_settings import ToolSettings
from sweeping import Background, wait_for
from synthesizing import INTEL, binary, build, manifest

calls, design = synthesizing.calls, synthesizing.design
DRIVER = """
import sys
from pathlib import Path
from clsweep.spec.tool_settings import ToolSettings
from clsweep.fpga.synthesis import synthesize
designs = [Path(word) for word in sys.argv[2:]]
options = dict(jobs=1, timeout_s=None, redo=sys.argv[1], dry_run=False)
sys.exit(synthesize(designs, "emulate", ToolSettings(), **options))
"""


def hanging_processes(folder):
    wait_for(lambda: any(folder.rglob("pids")))
    return next(folder.rglob("pids")).read_text().split()


def wait_for_the_end_of(pids):
    def is_alive(pid):
        try:
            return Path(f"/proc/{pid}/cmdline").read_bytes() != b""
        except OSError:
            return False

    wait_for(lambda: not any(map(is_alive, pids)))


def test_only_what_changed_is_built_again(design, calls, tmp_path):
    folder = design()
    build(folder)
    calls()
    folder = Path(shutil.move(folder, tmp_path / "moved"))
    assert pending([folder], "hardware", ToolSettings(), None, "failures") == []
    assert (build(folder, redo="failures", fit_percent=90), calls()) == (0, [])
    assert pending([folder], "hardware", ToolSettings(seed=2), None, "nothing") == [[folder]]
    assert (build(folder, seed=2), len(calls())) == (0, 1)
    assert (build(folder, seed=2, redo="everything"), len(calls())) == (0, 2)
    for name in ("kernel.cl", "design.json"):
        (folder / name).write_text((folder / name).read_text() + "\n")
        assert (build(folder, seed=2), len(calls())) == (0, 2)


def test_a_failure_stays_on_record_until_it_is_retried(design, calls, monkeypatch):
    folder = design()
    monkeypatch.setenv("CLSWEEP_DOUBLE_FAULT", "timing")
    assert (build(folder), len(calls())) == (1, 2)
    monkeypatch.delenv("CLSWEEP_DOUBLE_FAULT")
    assert (build(folder), calls()) == (1, [])
    assert (build(folder, redo="failures"), len(calls())) == (0, 1)


def test_damage_is_repaired(design, calls):
    folder = design()
    build(folder, stage="emulate")
    (folder / "build" / INTEL / "emulate.json").write_text('{"schema": 1, "sta')
    assert (build(folder, stage="emulate"), len(calls())) == (0, 1)  # The first build's call.
    binary(folder, "emulate").write_text("rot")
    assert (build(folder, stage="emulate"), len(calls())) == (0, 1)
    assert binary(folder, "emulate").read_text() != "rot"


def test_a_failed_rebuild_does_not_cost_the_finished_binary(design, calls, monkeypatch):
    folder = design()
    build(folder, seed=1)
    finished = manifest(folder)
    monkeypatch.setenv("CLSWEEP_DOUBLE_FAULT", "crash")
    assert build(folder, seed=1, redo="everything") == 1
    assert manifest(folder) == finished
    assert build(folder, seed=2) == 1
    assert manifest(folder)["status"] == "build_error"
    calls()
    assert (build(folder, seed=1), calls()) == (0, [])
    assert manifest(folder) == finished
    assert "-seed=1" in binary(folder).read_text()


def test_the_time_limit_ends_the_whole_process_group(design, calls, monkeypatch):
    folder = design()
    monkeypatch.setenv("CLSWEEP_DOUBLE_FAULT", "hang_estimate")
    assert build(folder, timeout_s=3) == 1
    assert manifest(folder)["status"] == "timeout"
    wait_for_the_end_of(hanging_processes(folder))
    monkeypatch.delenv("CLSWEEP_DOUBLE_FAULT")
    calls()
    assert (build(folder, timeout_s=3), calls()) == (1, [])
    assert (build(folder, timeout_s=100), len(calls())) == (0, 2)


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_an_interruption_ends_the_compiler_and_records_nothing(
    design, tmp_path, monkeypatch, ending
):
    rebuilt, queued = design("rebuilt"), design("queued")
    build(rebuilt, stage="emulate")
    finished = manifest(rebuilt, "emulate")
    monkeypatch.setenv("CLSWEEP_DOUBLE_FAULT", "hang")
    command = [sys.executable, "-c", DRIVER, "everything", rebuilt, queued]
    with Background(tmp_path / "log", *command) as driver:
        pids = hanging_processes(rebuilt)
        driver.process.send_signal(ending)
        assert driver.status() != 0
        wait_for_the_end_of(pids)
    assert manifest(rebuilt, "emulate") == finished
    assert binary(rebuilt, "emulate").exists()
    assert len(list(rebuilt.rglob("manifest.json"))) == 1
    assert not (queued / "build").exists()


def test_two_processes_share_a_folder_and_build_each_design_once(design, calls, tmp_path):
    slow, quick = design("slow", fault="gate"), design("quick")
    command = [sys.executable, "-c", DRIVER, "nothing", slow, quick]
    with Background(tmp_path / "first", *command) as first:
        first.wait_for_text("slow: building")
        with Background(tmp_path / "second", *command) as second:
            second.wait_for_text("slow: waiting for another process")
            assert manifest(quick, "emulate")["status"] == "built"
            (tmp_path / "gate").touch()
            assert (first.status(), second.status()) == (0, 0)
    assert len(calls()) == 2


def test_no_more_than_the_jobs_run_at_once(design, tmp_path):
    folders = [design(name, fault="gate") for name in "abc"]
    with ThreadPoolExecutor() as background:
        status = background.submit(build, *folders, stage="emulate", jobs=2)
        try:
            wait_for(lambda: all(any(folder.rglob("*.log")) for folder in folders[:2]))
            assert not (folders[2] / "build").exists()
        finally:
            (tmp_path / "gate").touch()
        assert status.result() == 0
    assert [manifest(folder, "emulate")["status"] for folder in folders] == ["built"] * 3
