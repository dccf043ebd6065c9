# SPDX-License-Identifier: BSD-3-Clause
"""Steps that repeat: by a count, until a flag stays 0, with swaps, and within each other."""

import pytest

from own_kernels import step, sweep, write_operation
from sweeping import call

SCAN = """kernel void k(int n, int distance, global const int* from, global int* to) {
  const int i = get_global_id(0);
  if (i < n) to[i] = from[i] + (i >= distance ? from[i - distance] : 0);
}"""
SPREAD = """kernel void k(int n, int level, global int* depth, global uchar* changed) {
  const int i = get_global_id(0);
  if (i + 1 < n && depth[i] == level) { depth[i + 1] = level + 1; *changed = 1; }
}"""
BITONIC = """kernel void k(int block, int distance, global int* keys) {
  const int i = get_global_id(0), other = i ^ distance;
  if (other < i) return;
  const int low = min(keys[i], keys[other]), high = max(keys[i], keys[other]);
  keys[i] = i & block ? high : low;
  keys[other] = i & block ? low : high;
}"""


@pytest.fixture
def own(tmp_path):
    return tmp_path / "own"


def cut(launch):
    return launch.replace(" }", ", cut = true }")


def write_scan(own):
    case = """
        sums = given.indices("sums", n, below=9)
        return Case({"sums": sums.cumsum()}, items=n)"""
    keys = 'knobs = { COMP_U = [1, 3] }\nscratch = [{ name = "next", type = "int", count = "n" }]'
    launch = cut(step("int n, int distance = 2 ** round, const int* sums, int* next"))
    steps = f'{{ repeat = "ceil_log2(n)", swap = ["sums", "next"], steps = [{launch}] }}'
    return write_operation(own, SCAN, case, keys, steps, 'precisions = []\nlengths.sums = "n"')


def write_spread(own, cap):
    case = """
        start = np.where(np.arange(n) > 0, -1, 0)
        return Case({"depth": np.arange(n)}, operands={"depth": start}, items=n)"""
    keys = 'knobs = { COMP_U = [1, 2] }\nscratch = [{ name = "changed", type = "u8", count = 1 }]'
    launch = cut(step("int n, int level = round, int* depth, uchar* changed"))
    steps = f'{{ repeat = "{cap}", flag = "changed", steps = [{launch}] }}'
    return write_operation(own, SPREAD, case, keys, steps, 'precisions = []\nlengths.depth = "n"')


def test_a_count_of_rounds_with_buffers_that_swap(own):
    done = sweep(write_scan(own), "--size=n=1,2,16,17")
    assert done.statuses == ["ok"] * 8
    assert [record["launches"] for record in done.records[::2]] == [0, 1, 4, 5]
    call("clsweep", "export", own.parent / "out", "--best")
    page = next(own.parent.glob("out/best/*17/README.md")).read_text()
    assert "**Repeat** `5` times" in page and "`2 ** round`" in page and "Swap the buffers" in page


def test_rounds_go_on_until_the_flag_stays_zero(own):
    done = sweep(write_spread(own, "1000 * n"))
    # Each of the 24 rounds zeroes the flag, launches, and reads the flag.
    assert [(each["status"], each["launches"]) for each in done.records] == [("ok", 72)] * 2
    assert sweep(write_spread(own, "n")).statuses == ["ok"] * 2
    done = sweep(write_spread(own, "n - 1"), status=1)
    assert done.statuses == ["wrong"] * 2
    assert "changed was still raised after the 23 rounds" in done.records[0]["message"]


@pytest.mark.slow
@pytest.mark.parametrize("driver", ["current_pocl", "intel_cpu_runtime"])
def test_other_drivers_repeat_alike(own, request, driver):
    request.getfixturevalue(driver)
    assert sweep(write_scan(own)).statuses == sweep(write_spread(own, "n")).statuses == ["ok"] * 2


def test_repeats_nest(own):
    case = 'return Case({"keys": np.sort(given.indices("keys", n, below=99))}, items=n)'
    launch = step("int block = 2 ** (stage + 1), int distance = 2 ** (stage - round), int* keys")
    inner = f'{{ repeat = "stage + 1", steps = [{launch}] }}'
    steps = f'{{ repeat = "ceil_log2(n)", counter = "stage", steps = [{inner}] }}'
    (record,) = sweep(write_operation(own, BITONIC, case, steps=steps), "--size=n=64").records
    assert (record["status"], record["launches"]) == ("ok", 21)


@pytest.mark.parametrize(
    ("old", "new", "status", "cause"),
    [
        ('"next"], steps', '"nxt"], steps', 2, "did you mean next?"),
        ('"sums", "next"]', '"sums"]', 2, "expected two buffers"),
        ("ceil_log2(n)", "round", 2, "found the name 'round'"),
        ('count = "n"', 'count = "n + 1"', 1, "96 bytes in sums and 100 in next"),
        ('type = "int"', 'type = "uint"', 1, "sums of i32 and next of u32"),
        ("swap =", 'flag = "next", swap =', 1, "expected one word"),
        ("2 ** round", "1 / (2 - round)", 1, "divides by zero"),
    ],
)
def test_a_faulty_repeat_is_told_why(own, old, new, status, cause):
    file = write_scan(own) / "op.toml"
    file.write_text(file.read_text().replace(old, new))
    assert cause in sweep(own, status=status).stderr
