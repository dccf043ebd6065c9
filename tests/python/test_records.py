# SPDX-License-Identifier: BSD-3-Clause
"""What is kept, when it is reused, and when it must not be."""

import json
import re
import statistics
from pathlib import Path

import pytest

import clsweep
from sweeping import call, results, row_design, run, statuses, write_matrix

SMALL = ("--size", "m=40")


def attempts(out):
    records = [json.loads(file.read_text()) for file in out.glob("records/*.json")]
    return sorted((record["design"], record["attempt"]) for record in records)


def test_only_what_is_asked_for_is_measured_again(tmp_path):
    row_design(tmp_path, "good")
    row_design(tmp_path, "nan", store="y[row] = NAN;")
    run(tmp_path, *SMALL, status=1)
    first = results(tmp_path)
    run(tmp_path, *SMALL, status=1)
    assert results(tmp_path) == first
    assert attempts(tmp_path) == [("good", 1), ("nan", 1)]
    run(tmp_path, *SMALL, "--retry-failed", status=1)
    assert attempts(tmp_path) == [("good", 1), ("nan", 1), ("nan", 2)]
    run(tmp_path, *SMALL, "--force", status=1)
    assert attempts(tmp_path) == [("good", 1), ("good", 2), ("nan", 1), ("nan", 2), ("nan", 3)]
    assert len(results(tmp_path)) == 2


def test_an_edited_kernel_is_measured_anew(tmp_path):
    row_design(tmp_path, "mine")
    run(tmp_path, *SMALL)
    row_design(tmp_path, "mine", store="y[row] = -sum;")
    run(tmp_path, *SMALL, status=1)
    assert [row["status"] for row in results(tmp_path)] == ["wrong"]


def test_a_design_that_was_broken_loses_its_row(tmp_path):
    row_design(tmp_path, "kept")
    broken = row_design(tmp_path, "broken")
    run(tmp_path, *SMALL)
    (broken / "design.json").write_text("{")
    run(tmp_path, *SMALL, status=2)
    assert statuses(results(tmp_path)) == {"kept": "ok"}


def test_another_matrix_under_the_same_name_takes_none_of_the_old_rows(tmp_path):
    kept = row_design(tmp_path, "kept")
    row_design(tmp_path, "left_out")
    run(tmp_path, "--input", write_matrix(tmp_path / "a.mtx", rows=37))
    matrix = write_matrix(tmp_path / "a.mtx", rows=38)
    call("clsweep-host", "run", kept, "--input", matrix, "--samples", 2, "--out", tmp_path)
    assert [(row["design"], row["rows"]) for row in results(tmp_path)] == [("kept", "38")]


def test_another_driver_is_measured_anew(tmp_path):
    row_design(tmp_path, "sound")
    (native,) = run(tmp_path, *SMALL).records
    command = ["clsweep-host", "run", tmp_path, *SMALL, "--samples", 2, "--out", tmp_path]
    simulated = json.loads(call("oclgrind", *command, "--format=json").stdout)
    assert (simulated["platform"], simulated["status"]) == ("Oclgrind", "ok")
    assert simulated["key"] != native["key"]
    assert [row["driver"] for row in results(tmp_path)] == [native["driver"], simulated["driver"]]


@pytest.mark.slow
def test_whatever_is_damaged_is_reported_and_redone(tmp_path):
    env = {"CLSWEEP_CACHE_DIR": str(tmp_path / "cache")}
    row_design(tmp_path, "sound")
    run(tmp_path, *SMALL, env=env)
    rounds = (
        ["records/*.json", "designs/*/build/*/*.bin", "cache/cases/*/0/real/x.npy"],
        ["designs/*/build/*/*.json", "cache/cases/*/entry.json", "cache/ceilings/*.json"],
    )
    for samples, patterns in enumerate(rounds, start=2):
        files = [file for pattern in patterns for file in tmp_path.glob(pattern)]
        assert len(files) == len(patterns)
        for file in files:
            data = bytearray(file.read_bytes())
            data[-5] ^= 1
            file.write_bytes(data)
        done = run(tmp_path, *SMALL, samples=samples, env=env)
        said = "is damaged( and will be redone|, and is left out until a sweep makes it again)"
        assert len(re.findall(said, done.stderr)) == len(files)
        assert "already on record" not in done.stderr
        assert "measuring the ceilings" in done.stderr or "ceilings" not in patterns[-1]
    assert "damaged" not in run(tmp_path, *SMALL, samples=4, env=env).stderr


def test_a_record_says_where_its_numbers_come_from(tmp_path):
    row_design(tmp_path, "sound", build_options="-DANSWER=42")
    (record,) = run(tmp_path, *SMALL, "--cache", "cold", samples=7).records
    device = json.loads(call("clsweep-host", "devices", "--device=cpu", "--format=json").stdout)
    assert (record["device"], record["driver"]) == (device["name"], device["driver"])
    assert f"clsweep {record['version']}\n" == call("clsweep", "--version").stdout
    assert (record["build_options"], record["cache"]) == ("-DANSWER=42", "cold")
    assert len({record[name] for name in ("kernel_hash", "design_hash", "case_hash", "key")}) == 4

    samples = record["samples_ms"]
    assert record["samples"] == len(samples) == 7
    assert record["time_ms"] == statistics.median(samples)
    assert (record["ci_low_ms"], record["ci_high_ms"]) == (min(samples), max(samples))
    assert record["gflops"] == pytest.approx(2 * 640 / record["time_ms"] / 1e6)
    compulsory_bytes = 4 * 41 + 8 * 640 + 4 * 40 + 8 * 40
    assert record["gbps"] == pytest.approx(compulsory_bytes / record["time_ms"] / 1e6)
    assert record["sol_percent"] == pytest.approx(100 * record["sol_ms"] / record["time_ms"])

    run(tmp_path, *SMALL, samples=7)
    assert [row["cache"] for row in results(tmp_path)] == ["cold", "warm"]


def test_the_cache_keeps_to_its_cap_and_clears(tmp_path):
    def cached_rows():
        files = Path(env["CLSWEEP_CACHE_DIR"]).glob("cases/*/0/case.json")
        return sorted(json.loads(file.read_text())["dimensions"]["rows"] for file in files)

    # A case of 1000 rows takes a third of a megabyte. This design is never run, nor timed.
    env = {"CLSWEEP_CACHE_DIR": str(tmp_path / "cache"), "CLSWEEP_CACHE_GB": "0.0008"}
    row_design(tmp_path, "elsewhere", specialized_on={"dimensions": {"rows": 1}})
    for rows in (1000, 1001, 1000, 1002):
        records = run(tmp_path, "--size", f"m={rows}", env=env).records
    assert statuses(records) == {"elsewhere": "unsupported"}
    assert cached_rows() == [1000, 1002]
    call("clsweep", "cache", "--clear", env=env)
    assert cached_rows() == []
    assert "'lots'" in call("clsweep", "cache", env={"CLSWEEP_CACHE_GB": "lots"}, status=2).stderr


def test_generating_again_keeps_an_edited_kernel(tmp_path):
    command = ["clsweep", "generate", "spmv", "--variant=csr", "--space=quick", "--out", tmp_path]
    call(*command)
    kernel = min(tmp_path.glob("designs/*/kernel.cl"))
    generated = kernel.read_text()
    kernel.write_text(generated + "// Mine.\n")
    assert call(*command).stderr.count("was edited and is kept") == 1
    assert kernel.read_text().endswith("// Mine.\n")
    call(*command, "--overwrite")
    assert kernel.read_text() == generated
    assert kernel.with_suffix(".cl.edited").read_text().endswith("// Mine.\n")


def test_a_folder_without_a_sweep_has_no_rows_to_give(tmp_path):
    assert "expected a sweep's folder" in call("clsweep-host", "rows", tmp_path, status=2).stderr
    with pytest.raises(clsweep.RefusalError, match="expected a sweep's folder"):
        clsweep.load(tmp_path / "misspelt")
