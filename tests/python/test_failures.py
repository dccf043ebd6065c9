# SPDX-License-Identifier: BSD-3-Clause
"""Designs that fail, sweeps that are cut short, and sweeps that meet."""

import fcntl
import os
import resource
import signal
import subprocess
from pathlib import Path

import pytest

from sweeping import (
    CRASH,
    HANG,
    Background,
    by_design,
    call,
    results,
    row_design,
    run,
    statuses,
    wait_for,
)

SMALL = ("--size", "m=40")


def test_each_failure_is_a_row_and_the_others_run(tmp_path):
    broken = row_design(tmp_path, "a_broken", store="y[row] = undeclared;")
    row_design(tmp_path, "b_crash", store=CRASH)
    row_design(tmp_path, "c_hang", store=HANG)
    row_design(tmp_path, "d_sound")
    command = ["clsweep", "run", tmp_path, *SMALL, "--timeout", 2]
    with Background(tmp_path / "log", *command) as sweep:
        assert sweep.status() == 1
        assert sweep.family() == {}
    rows = results(tmp_path)
    assert [row["status"] for row in rows] == ["build_error", "crash", "timeout", "ok"]
    assert [bool(row["time_ms"]) for row in rows] == [False, False, False, True]
    (log,) = broken.glob("build/cpu/*.log")
    assert "undeclared" in log.read_text()
    assert str(log) in rows[0]["message"]
    assert "signal 11" in rows[1]["message"]
    assert "still running after 2 s (--timeout)" in rows[2]["message"]
    assert "Fastest: d_sound" in sweep.log.read_text()


def test_building_has_its_own_limit_and_a_longer_one_tries_again(tmp_path):
    pipe = tmp_path / "slow.h"
    os.mkfifo(pipe)  # The compiler waits for a writer for ever.
    row_design(tmp_path, "slow", store=f'\n#include "{pipe}"\n')
    (record,) = run(tmp_path, *SMALL, "--build-timeout", 0.5, status=1).records
    assert record["status"] == "timeout"
    assert "(--build-timeout)" in record["message"]
    pipe.unlink()
    pipe.write_text("y[row] = sum;\n")
    assert statuses(run(tmp_path, *SMALL).records) == {"slow": "ok"}


def processor_seconds(pid):
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


@pytest.mark.parametrize("how", ["ctrl-c", "kill clsweep", "kill clsweep-host"])
def test_an_end_during_a_hang_leaves_no_process_and_resumes(tmp_path, how):
    row_design(tmp_path, "a_sound")
    row_design(tmp_path, "b_hang", store=HANG)
    with Background(tmp_path / "log", "clsweep", "run", tmp_path, *SMALL, "--samples", 2) as sweep:
        sweep.wait_for_text("a_sound on")
        (worker,) = (pid for pid, words in sweep.family().items() if b"worker" in words)
        # Nothing but the hang keeps a worker busy for a further half second.
        spent_s = processor_seconds(worker)
        wait_for(lambda: processor_seconds(worker) > spent_s + 0.5)
        (host,) = (pid for pid, words in sweep.family().items() if b"--end-with-parent" in words)
        if how == "ctrl-c":
            os.killpg(sweep.process.pid, signal.SIGINT)
        else:
            os.kill(sweep.process.pid if how == "kill clsweep" else host, signal.SIGKILL)
        assert sweep.status() == {"ctrl-c": 130, "kill clsweep": -9, "kill clsweep-host": 2}[how]
        wait_for(lambda: not sweep.family())
    assert "Traceback" not in sweep.log.read_text()
    (before,) = results(tmp_path)
    assert (before["design"], before["status"]) == ("a_sound", "ok")

    row_design(tmp_path, "b_hang")
    resumed = run(tmp_path, *SMALL)
    assert "1 results were already on record" in resumed.stderr
    # The final has since given the row its ranked time.
    measured = {(key, cell) for key, cell in before.items() if cell and "ranked" not in key}
    assert results(tmp_path)[0].items() >= measured
    assert statuses(results(tmp_path)) == {"a_sound": "ok", "b_hang": "ok"}


def test_a_writer_that_is_killed_leaves_no_file(tmp_path):
    folder = tmp_path / "out"
    folder.mkdir()
    try:
        os.close(os.open(folder, os.O_TMPFILE | os.O_WRONLY))
    except OSError:
        pytest.skip("this file system has no unnamed files")
    command = ["csr_gen", "-n", 20_000, "-d", 20_000, "--out", folder / "large.mtx"]
    with Background(tmp_path / "log", *command) as writer:
        wait_for(lambda: writer.process.poll() is not None or has_open_in(writer.process, folder))
        writer.process.kill()
        assert writer.status() == -9
    assert list(folder.iterdir()) == []


def has_open_in(process, folder):
    try:
        return any(
            link.readlink().parent == folder for link in Path(f"/proc/{process.pid}/fd").iterdir()
        )
    except OSError:
        return False


def test_a_file_size_limit_is_not_held_against_a_design(tmp_path):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096))

    row_design(tmp_path, "first")
    run(tmp_path, *SMALL)
    row_design(tmp_path, "second", store=f"y[row] = sum; /* {tmp_path} */ state[row] = 7;")
    assert "File too large" in run(tmp_path, *SMALL, status=2, preexec_fn=limit).stderr
    assert statuses(results(tmp_path)) == {"first": "ok"}
    assert statuses(run(tmp_path, *SMALL).records) == {"first": "ok", "second": "ok"}


FULL_DISK = """
mount -t tmpfs -o size=1m tmpfs disk
clsweep-host run designs --out disk --samples 2 --size m=40
cat /dev/zero >disk/filler || true
clsweep-host run designs --out disk --samples 2 --size m=41 2>full.log || echo $? >full.status
cp -r disk full
rm disk/filler
clsweep-host run designs --out disk --samples 2 --size m=41
cp -r disk resumed
"""


def test_a_full_disk_keeps_the_results_and_resumes(tmp_path):
    private = ["unshare", "--map-root-user", "--mount"]
    (tmp_path / "disk").mkdir()
    probe = [*private, "mount", "-t", "tmpfs", "tmpfs", tmp_path / "disk"]
    if subprocess.run(probe, capture_output=True, check=False).returncode != 0:
        pytest.skip("this machine allows no private mounts")
    row_design(tmp_path, "sound")
    call(*private, "sh", "-ec", FULL_DISK, cwd=tmp_path)
    assert (tmp_path / "full.status").read_text() == "2\n"
    assert "No space left on device" in (tmp_path / "full.log").read_text()
    assert [row["rows"] for row in results(tmp_path / "full")] == ["40"]
    assert not list((tmp_path / "full").rglob("*.partial"))
    assert [row["rows"] for row in results(tmp_path / "resumed")] == ["40", "41"]


def test_while_a_cpu_is_timed_no_other_sweep_runs_or_compiles(tmp_path):
    timed, other, fresh = (tmp_path / name for name in ("timed", "other", "fresh"))
    row_design(timed, "a_sound")
    row_design(timed, "b_hang", store=HANG)
    row_design(other, "sound")
    unbuilt = row_design(fresh, "sound")
    call("clsweep", "compile", other)
    with Background(tmp_path / "1.log", "clsweep", "run", timed, *SMALL) as first:
        first.wait_for_text("a_sound on")
        with (
            Background(tmp_path / "2.log", "clsweep", "run", other, *SMALL) as second,
            Background(tmp_path / "3.log", "clsweep", "compile", fresh) as third,
        ):
            second.wait_for_text("waiting for another sweep")
            third.wait_for_text("waiting for another sweep")
            assert results(other) == []
            assert not (unbuilt / "build").exists()
            first.process.kill()
            assert (second.status(), third.status()) == (0, 0)
    assert statuses(results(other)) == {"sound": "ok"}
    assert list(unbuilt.glob("build/cpu/*.bin"))


def test_timing_waits_for_another_sweeps_compilers(tmp_path):
    row_design(tmp_path, "sound")
    with Path(os.environ["CLSWEEP_LOCK_DIR"], "clsweep-cpu.lock").open("a") as compiling:
        fcntl.flock(compiling, fcntl.LOCK_SH)
        with Background(tmp_path / "log", "clsweep", "run", tmp_path, *SMALL) as sweep:
            sweep.wait_for_text("waiting for another sweep, which is using")
            assert results(tmp_path) == []
            fcntl.flock(compiling, fcntl.LOCK_UN)
            assert sweep.status() == 0
    assert by_design(results(tmp_path))["sound"]["status"] == "ok"
