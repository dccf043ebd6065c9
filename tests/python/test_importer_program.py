# SPDX-License-Identifier: BSD-3-Clause
"""How the host starts clsweep-import, and what it does when that program fails or is missing."""

import gzip
import shutil
import subprocess
from pathlib import Path

import pytest
import scipy.sparse

from matrix_files import convert, refusal_of, saved, zip_of


def convert_with(importer: str | None, folder: Path) -> subprocess.CompletedProcess[str]:
    """Runs a lone copy of csr_gen, which finds a shell script on PATH as its importer."""
    for name in ("bin", "temporary"):
        (folder / name).mkdir()
    if importer:
        (folder / "bin/clsweep-import").write_text(f"#!/bin/sh\n{importer}\n")
        (folder / "bin/clsweep-import").chmod(0o755)
    (folder / "edges").write_text("0 1\n")
    program = shutil.copy(str(shutil.which("csr_gen")), folder)
    command = [program, "--kind=repeat", "--input=edges", "--out=a.npz"]
    variables = {"PATH": str(folder / "bin"), "TMPDIR": str(folder / "temporary")}
    done = subprocess.run(command, cwd=folder, env=variables, capture_output=True, text=True)
    assert done.returncode == 2
    assert not list((folder / "temporary").iterdir())
    return done


@pytest.mark.parametrize(
    ("importer", "message"),
    [
        (None, "run 'clsweep convert FILE --out FILE.npz' on a machine with Python"),
        ("kill -SEGV $$", "crashes or hangs, expected an intact file"),
        ("ulimit -t >&2; exit 1", "crashes or hangs, expected an intact file (20)"),
        ("echo nonsense", "found damaged zip data"),
    ],
)
def test_a_missing_or_failing_importer_is_a_refusal(
    importer: str | None, message: str, tmp_path: Path
) -> None:
    printed = convert_with(importer, tmp_path).stderr
    assert printed.startswith("csr_gen: edges: found")
    assert message in printed


def test_flags_and_unpacked_text_reach_the_importer(tmp_path: Path) -> None:
    text = '"Käufer";"b";"c"\r\n1;0;\N{MINUS SIGN}2,5\r\n'.encode("utf-16")
    (source := tmp_path / "-a $b.gz").write_bytes(gzip.compress(text))
    done = convert(source, tmp_path / "a.npz", "--columns=Käufer,b,3", "--undirected")
    assert done.stderr.startswith(f"{source}: read as 1 edges")
    assert scipy.sparse.load_npz(tmp_path / "a.npz").toarray().tolist() == [[0, -2.5], [-2.5, 0]]


def test_a_refusal_names_the_member_of_the_archive_and_its_line(tmp_path: Path) -> None:
    members = {
        "g/README.g": b"A graph\nof 2020\n",
        "g/out.g": b"% sym unweighted\n\n1 2\n2 3\n3 x\n",
    }
    message = refusal_of(saved(zip_of, members), tmp_path)
    assert message.startswith(f"csr_gen: {tmp_path}/input(g/out.g):5: found 'x'")


def test_a_graph_that_exhausts_the_memory_is_refused() -> None:
    command = ["clsweep-import", "edges", "--name=m", "--memory=100000000", "--undirected"]
    done = subprocess.run(command, input="0 2000000000\n", capture_output=True, text=True)
    assert done.returncode == 2
    assert done.stderr.startswith("m: found a matrix that exhausts the memory")
