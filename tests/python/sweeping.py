# SPDX-License-Identifier: BSD-3-Clause
"""Hand-written designs and small inputs, and ways to run the commands on them."""

import contextlib
import csv
import functools
import io
import itertools
import json
import os
import signal
import subprocess
import time
import uuid
from pathlib import Path

import numpy as np
import scipy.io
import scipy.sparse
import xxhash

import warm_start

PATIENCE_S = 240  # Only a fault takes this long; no test asserts a speed.
MEASURING = {("clsweep-host", "run"), *(("clsweep", each) for each in ("run", "sweep", "suite"))}

ROW_KERNEL = """{preamble}
kernel void spmv(int rows, global const int* Ap, global const int* Aj, global const real* Ax,
                 global const real* x, global real* y, global int* state) {{
  const int row = get_global_id(0);
  if (row >= rows) return;
  real sum = y[row];
  for (int at = Ap[row]; at < Ap[row + 1]; ++at) {{ {term} }}
  {store}
}}
"""
TERM = "sum += Ax[at] * x[Aj[at]];"
STORE = "y[row] = sum;"
HANG = "for (volatile global int* flag = state; *flag != 1;) {}"
CRASH = "y[row - 1024] = sum;"  # The memory before a buffer is fenced off.
PREAMBLES = {
    "f32": "typedef float real;",
    "f64": "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\ntypedef double real;",
}


def launch(kernel, arguments, work_items, **more):
    sizes = {"work_items": [work_items], "group_size": [4]}
    return {"kernel": kernel, "arguments": arguments.split()} | sizes | more


def write_design(folder, source, **fields):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "kernel.cl").write_text(source)
    description = {"schema": 1, "operation": "spmv", "precision": "f32"} | fields
    (folder / "design.json").write_text(json.dumps(description, indent=2))
    return folder


def row_design(out, name, term=TERM, store=STORE, precision="f32", **fields):
    """A correct SpMV in out/designs/name, until `term` or `store` says otherwise."""
    usual = {
        "precision": precision,
        "scratch": [{"name": "state", "type": "i32", "count": "rows"}],
        "steps": [launch("spmv", "rows Ap Aj Ax x y state", "rows")],
    }
    source = ROW_KERNEL.format(preamble=PREAMBLES[precision], term=term, store=store)
    return write_design(out / "designs" / name, source, **usual | fields)


def write_matrix(path, rows=37, cols=29, seed=1):
    random = np.random.default_rng(seed)
    dense = random.uniform(-1, 1, (rows, cols)) * (random.random((rows, cols)) < 0.3)
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("wb") as file:
        scipy.io.mmwrite(file, scipy.sparse.coo_array(dense))
    return path


def write_record(path, fields):
    """With its checksum, which is the XXH3-128 of the rest as compact JSON."""

    def text(document):
        return json.dumps(document, separators=(",", ":"), ensure_ascii=False)

    checksum = xxhash.xxh3_128_hexdigest(text(fields).encode())
    # With its line end, the text is hashed as it stands. The host spells some floats differently.
    path.write_text(text(fields | {"checksum": checksum}) + "\n")


def measure_ceilings(cache):
    """Tests keep the machine busy for each other, so this vouches for what the probes find."""
    done = call("clsweep-host", "sol", "gemm", env={"CLSWEEP_CACHE_DIR": str(cache)})
    assert "measuring the ceilings" in done.stderr
    (file,) = cache.glob("ceilings/*.json")
    stored = json.loads(file.read_text())
    del stored["checksum"]
    write_record(file, stored | {"busy": False, "unsteady": False})
    return file


def _words(command):
    """A command that measures gets a short sample time, since each final may take 60 of them."""
    words = [word if isinstance(word, os.PathLike) else str(word) for word in command]
    texts = list(map(str, words))
    if MEASURING & {*itertools.pairwise(texts)} and "--sample-time" not in " ".join(texts):
        words.append("--sample-time=0.02")
    return words


def call(*command, status=0, env=None, patience_s=PATIENCE_S, **options):
    """Runs a command to its end and requires its exit status."""
    words, whole_env = _words(command), os.environ | (env or {})
    run_it = (
        warm_start.run
        if warm_start.can_run(words, whole_env, options)
        else functools.partial(subprocess.run, capture_output=True, check=False)
    )
    done = run_it(words, env=whole_env, timeout=patience_s, **options)
    done.stdout, done.stderr = (
        data.decode(errors="replace") for data in (done.stdout, done.stderr)
    )
    assert done.returncode == status, done.stderr
    assert "Traceback" not in done.stderr
    return done


def run(out, *flags, samples=2, **options):
    """The host's run of the folder's designs, with the records it printed as `records`."""
    command = ["clsweep-host", "run", out, "--out", out, "--format=json", "--samples", samples]
    done = call(*command, *flags, **options)
    done.records = [json.loads(line) for line in done.stdout.split("\n") if line]
    return done


def by_design(records):
    return {record["design"]: record for record in records}


def statuses(records):
    return {record["design"]: record["status"] for record in records}


def parse_csv(text):
    header, *rows = csv.reader(io.StringIO(text, newline=""), strict=True)
    return [dict(zip(header, row, strict=True)) for row in rows]


def results(out):
    return parse_csv((out / "results.csv").read_bytes().decode())


def assert_no_warnings(out):
    """Intel's compiler also logs its steps."""
    logs = [log.read_text() for log in out.glob("designs/*/build/*/*.log")]
    assert logs and [text for text in logs if "warning" in text.lower()] == []


def can_isolate():
    command = ["unshare", "--net", "--uts", "true"]
    return os.geteuid() == 0 and subprocess.run(command, check=False).returncode == 0


def wait_for(condition):
    deadline = time.monotonic() + PATIENCE_S
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)


class Background:
    """A command left running, whose descendants are known by a mark in their environment."""

    def __init__(self, log, *command):
        self.log = log
        self.mark = uuid.uuid4().hex
        with log.open("wb") as file:
            self.process = subprocess.Popen(
                _words(command),
                stdout=subprocess.DEVNULL,
                stderr=file,
                env=os.environ | {"CLSWEEP_TEST_MARK": self.mark},
                start_new_session=True,
                # A shell's background jobs start with Ctrl-C ignored.
                preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
            )

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for pid in self.family():
            with contextlib.suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)
        self.process.wait()

    def family(self):
        """The command lines of the living, by process id."""
        found = {}
        for folder in Path("/proc").glob("[0-9]*"):
            with contextlib.suppress(OSError):
                if self.mark.encode() in (folder / "environ").read_bytes():
                    found[int(folder.name)] = (folder / "cmdline").read_bytes().split(b"\0")
        return found

    def wait_for_text(self, text):
        wait_for(lambda: self.process.poll() is not None or text in self.log.read_text())
        assert text in self.log.read_text()

    def status(self):
        return self.process.wait(PATIENCE_S)


def build_double(name, folder, *flags):
    """A shared library of tests/doubles."""
    library = folder / f"{Path(name).name}.so"
    source = Path(__file__).parents[1] / f"doubles/{name}.cpp"
    call("g++", "-std=c++20", "-shared", "-fPIC", *flags, source, "-o", library)
    return library
