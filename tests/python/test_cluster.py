# SPDX-License-Identifier: BSD-3-Clause
"""Job arrays on a real Slurm, which runs in namespaces of its own."""

import json
import os
import shlex
import shutil
import signal
import subprocess
import tempfile
from pathlib import Path

import pytest

from sweeping import HANG, build_double, call, can_isolate, results, row_design, wait_for
from test_via import FPGA

CONFIGURATION = """
ClusterName=test
SlurmctldHost=localhost
AuthInfo=socket={folder}/munge.socket
SlurmUser=root
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/spool
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/affinity
TaskPluginParam=Cores
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_min_interval=0
SlurmdParameters=config_overrides
KillWait=5
NodeName=localhost CPUs=2 Sockets=1 CoresPerSocket=2 ThreadsPerCore=1 RealMemory=4000
PartitionName=main Nodes=localhost Default=YES State=UP
PartitionName=secret Nodes=localhost Hidden=YES State=DOWN
"""
# Name look-up fails without a second address.
START = """
set -e
hostname localhost
ip link set lo up
ip address add 127.0.0.2/8 dev lo
head -c 128 /dev/urandom >munge.key
munged --force --foreground --key-file=munge.key --socket="$PWD/munge.socket" \\
  --pid-file=munge.pid --seed-file=munge.seed &
until [ -S munge.socket ]; do sleep 0.1; done
slurmctld -D &
slurmd -D &
touch started
wait
"""
RUN = ["--size=m=40", "--samples=2", "--executor=slurm"]

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def folder():
    """Not under pytest's own, which only root may enter."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as name:
        Path(name).chmod(0o755)
        yield Path(name)


@pytest.fixture(scope="module")
def slurm(folder):
    """The words that put a command on the cluster's login node."""
    path = f"{os.environ['PATH']}:/usr/sbin"
    if not all(
        shutil.which(name, path=path) for name in ("slurmctld", "slurmd", "munged", "sbatch")
    ):
        pytest.skip("there is no Slurm; scripts/setup.sh --slurm installs it")
    if not can_isolate():
        pytest.skip("it takes root, and namespaces")
    (folder / "slurm.conf").write_text(CONFIGURATION.format(folder=folder))
    env = os.environ | {"SLURM_CONF": str(folder / "slurm.conf"), "PATH": path}
    with (folder / "log").open("w") as log:
        command = ["unshare", "--net", "--uts", "sh", "-c", START]
        options = {
            "cwd": folder,
            "env": env,
            "stdout": log,
            "stderr": log,
            "start_new_session": True,
        }
        daemons = subprocess.Popen(command, **options)
    enter = [
        "nsenter",
        f"--target={daemons.pid}",
        "--net",
        "--uts",
        "env",
        f"SLURM_CONF={env['SLURM_CONF']}",
    ]
    try:
        wait_for(lambda: (folder / "started").exists() or daemons.poll() is not None)
        assert daemons.poll() is None, (folder / "log").read_text()
        wait_for(lambda: b"idle" in subprocess.run([*enter, "sinfo"], capture_output=True).stdout)
        yield enter
        call(*enter, "scancel", "--me")
        wait_for(lambda: not call(*enter, "squeue", "--noheader").stdout)
    finally:
        os.killpg(daemons.pid, signal.SIGKILL)
        daemons.wait()


def counts(slurm, out):
    (work,) = json.loads(call(*slurm, "clsweep", "status", out, "--format=json").stdout)["cluster"]
    return {state: count for state, count in work.items() if state != "work" and count}


def test_a_cancelled_job_loses_only_its_design_in_progress(tmp_path, slurm):
    out = tmp_path / "my study"
    for name in ("a", "c", "d"):
        row_design(out, name)
    hang = row_design(out, "b", store=HANG)
    command = [*slurm, "clsweep", "run", out, *RUN, "--designs-per-job=3", "--max-jobs=1"]
    settings = ["--partition=main", "--memory=1G", "--time=0:10:00", "--sbatch=comment=two words"]
    assert "Submitted 4 designs in 2 jobs" in call(*command, *settings).stderr
    wait_for(lambda: any(hang.rglob("*.bin")))
    assert counts(slurm, out) == {"done": 1, "running": 1, "queued": 2}
    queue = call(
        *slurm, "squeue", "--noheader", "--states=RUNNING", "--format=%i|%P|%m|%l|%k"
    ).stdout
    job, *asked = queue.strip().split("|")
    assert asked == ["main", "1G", "10:00", "two words"]
    command += settings
    assert "Submitted" not in call(*command, "--time=0:20:00").stderr

    call(*slurm, "scancel", job)
    wait_for(lambda: not call(*slurm, "squeue", "--noheader").stdout)
    assert counts(slurm, out) == {"done": 2, "missing": 2}
    assert "submits what is missing" in call(*slurm, "clsweep", "status", out).stdout
    call("clsweep", "merge", out)
    before = {row["design"]: row["time_ms"] for row in results(out)}
    assert before.keys() == {"a", "d"}

    row_design(out, "b")
    assert "Submitted 2 designs in 1 jobs" in call(*command, "--wait").stderr
    rows = results(out)
    assert sorted((row["design"], row["status"]) for row in rows) == [(n, "ok") for n in "abcd"]
    assert before.items() < {row["design"]: row["time_ms"] for row in rows}.items()

    # Another partition may have other hardware.
    assert "Submitted 4 designs" in call(*command, "--partition=secret").stderr
    call(*slurm, "scancel", "--partition=secret")


def test_syntheses_are_jobs_and_a_failure_is_not_submitted_again(tmp_path, slurm, vendor_tools):
    space = ["spmv", "--target=intel-fpga", "--space=quick", "--variant=csr", "--knob=COMP_U=1"]
    call("clsweep", "generate", *space, "--knob=UNROLL_F=1", "--out", tmp_path)
    with sorted(tmp_path.glob("designs/*/kernel.cl"))[0].open("a") as source:
        source.write("// double-fault: syntax\n")
    command = [*slurm, "clsweep", "compile", tmp_path, "--stage=estimate", "--executor=slurm"]
    assert "Submitted 2 designs in 2 jobs" in call(*command, "--wait", status=1).stderr
    assert counts(slurm, tmp_path) == {"done": 1, "failed": 1}
    assert [row["status"] for row in results(tmp_path)] == ["build_error", "built"]
    assert "Submitted" not in call(*command).stderr
    assert "Submitted 1 designs" in call(*command, "--retry-failed", "--wait", status=1).stderr


def test_a_search_synthesizes_on_slurm_and_times_on_a_board(tmp_path, slurm, vendor_tools, board):
    via = board.via("piped", LD_PRELOAD=build_double("xrt_board", tmp_path))
    flags = ["--budget=3", "--batch=2", "--executor=slurm", "--out", tmp_path / "out", via]
    done = call(*slurm, "clsweep", "tune", *FPGA, *flags)
    assert "2 designs in 2 jobs" in done.stderr and "1 designs in 1 jobs" in done.stderr
    assert sorted(row["rank"] for row in results(tmp_path / "out")) == list("123")


def test_a_job_may_use_all_its_processors_and_has_no_wckey(tmp_path, slurm):
    if not {0, 1} <= os.sched_getaffinity(0):
        pytest.skip("it takes the processors 0 and 1")
    row_design(tmp_path, "a", target="intel-fpga")
    tool = tmp_path / "aoc"
    tool.write_text(f"#!/bin/sh\nnproc >{shlex.quote(str(tmp_path / 'processors'))}\n")
    tool.chmod(0o755)
    command = [*slurm, "clsweep", "compile", tmp_path, "--stage=estimate", "--tool", tool]
    call(*command, "--executor=slurm", "--cpus=2", "--wait")
    assert (tmp_path / "processors").read_text() == "2\n"
    (script,) = tmp_path.glob("cluster/*/logs/*_submission.sh")
    assert "#SBATCH --wckey" not in script.read_text()


def test_jobs_in_a_hidden_partition_are_seen(tmp_path, slurm):
    row_design(tmp_path, "a")
    call(*slurm, "clsweep", "run", tmp_path, *RUN, "--partition=secret")
    try:
        # Slurm hides nothing from root.
        squeue = tmp_path / "bin/squeue"
        squeue.parent.mkdir()
        as_nobody = "setpriv --reuid=65534 --regid=65534 --clear-groups"
        squeue.write_text(f'#!/bin/sh\nexec {as_nobody} {shutil.which("squeue")} "$@"\n')
        squeue.chmod(0o755)
        login = [*slurm, f"PATH={squeue.parent}:{os.environ['PATH']}"]
        assert not call(*login, "squeue", "--noheader").stdout
        assert counts(login, tmp_path) == {"queued": 1}
    finally:
        call(*slurm, "scancel", "--partition=secret")


@pytest.mark.parametrize(
    ("flag", "cause"),
    [
        ("--partition=none", "partition"),
        ("--gpus=1", "gres"),
        ("--time=a", "H:MM:SS"),
        ("--size=mm=3", "mm"),
    ],
)
def test_what_slurm_refuses_is_one_error(tmp_path, slurm, flag, cause):
    row_design(tmp_path, "a")
    assert cause in call(*slurm, "clsweep", "run", tmp_path, *RUN, flag, status=2).stderr
