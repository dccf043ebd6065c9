# SPDX-License-Identifier: BSD-3-Clause
"""Small products on the calling thread. Which way is faster is for benchmarks to show."""

import pytest

import clsweep
import odd_designs
from calling import in_a_process
from sweeping import call, row_design, run, write_matrix


@pytest.fixture(params=["system", "current_pocl"])
def pocl(request):
    if request.param != "system":
        request.getfixturevalue(request.param)


def test_a_sweep_ranks_whole_calls_once_a_design_runs_there(tmp_path, pocl):
    row_design(tmp_path, "either", calling_thread=True)
    row_design(tmp_path, "threaded")
    run(tmp_path, "--input", write_matrix(tmp_path / "a.mtx"), samples=40)
    rows = {row["design"]: row for row in clsweep.load(tmp_path).records}
    assert "calling_thread" not in rows["threaded"]
    assert rows["either"]["device"] == rows["threaded"]["device"]
    (winner,) = (row for row in rows.values() if row["rank"] == 1)
    clock = "final_wall_ms" if rows["either"].get("calling_thread") else "final_ms"
    assert winner["ranked_ms"] == pytest.approx(winner[clock])


def test_the_devices_keep_their_numbers(pocl):
    listed = call("clsweep-host", "devices", "--format=json").stdout
    assert len(listed.splitlines()) == 1 and "basic" not in listed and "minimal" not in listed


def test_an_operator_is_right_there_after_new_values(tmp_path, pocl):
    (design,) = odd_designs.generate(
        tmp_path, "spmv", ["hybrid f64 B=1 U=1 V=4 BLOCK_ROWS=32 STRETCH_MIN=2 STREAMING=1"]
    )
    program = """
        import os
        matrix, x = scipy.sparse.random_array((90, 70), density=0.1, format="csr"), np.ones(70)
        operator = clsweep.aslinearoperator(matrix, sys.argv[1])
        for scale in (1, 3):
            operator.update_values(scale * matrix)
            np.testing.assert_allclose(operator @ x, scale * matrix @ x)
        print(os.popen("echo $POCL_DEVICES").read().strip() or "unchanged", operator.device)
    """
    said = in_a_process(program, design)
    assert said.startswith("unchanged") and "basic" not in said and "minimal" not in said
