# SPDX-License-Identifier: BSD-3-Clause
"""Writes and sweeps a small operation around a plain kernel."""

import json
import textwrap

from sweeping import call

TWICE = """kernel void k(int n, global const float* x, global float* y) {
  const int i = get_global_id(0);
  if (i < n) y[i] = %s;
}
"""
ON_X = 'x = given.values("x", n)\nreturn Case({"y": 2 * x}, {"y": 0}, flops=n)'
QUICKLY = ["--samples=1", "--finalists=0", "--format=json"]


def step(arguments="int n, const float* x, float* y", kernel="k", items="n", group="4"):
    listed = arguments.split(", ") if isinstance(arguments, str) else arguments
    sizes = f'work_items = ["{items}"], group_size = ["{group}"]'
    return f'{{ kernel = "{kernel}", arguments = {json.dumps(listed)}, {sizes} }}'


def write_operation(folder, kernel=TWICE % "2 * x[i]", case=ON_X, keys="", steps=None, top=""):
    """`case` is the body of make_case, in which `n` is known."""
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "k.cl").write_text(kernel)
    (folder / "case.py").write_text(
        "import numpy as np\nfrom clsweep import Case\n\ndef make_case(given):\n"
        f'    n = given.size("n", 24)\n{textwrap.indent(textwrap.dedent(case), "    ")}\n'
    )
    source = "" if "source" in keys or "template" in keys else 'source = "k.cl"'
    (folder / "op.toml").write_text(
        f'name = "own"\ncase = "case.py"\n{top}\n[variants.plain]\n{source}\n{keys}\n'
        f"steps = [{steps or step()}]\n"
    )
    return folder


def sweep(folder, *flags, status=0, before=()):
    """Into the folder `out` beside it, with the records that it printed as `records`."""
    command = ["clsweep", "sweep", folder, *QUICKLY, "--out", folder.parent / "out", *flags]
    done = call(*before, *command, status=status)
    done.records = [json.loads(line) for line in done.stdout.splitlines()]
    done.statuses = [record["status"] for record in done.records]
    return done
