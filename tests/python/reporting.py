# SPDX-License-Identifier: BSD-3-Clause
"""Results for the tests of `clsweep report`."""

import itertools

from clsweep.support.bindings import format_csv

# Markup, an end to the script, Vega's expressions and field paths, a path, and Jinja.
HOSTILE = '</script><img src=x onerror="window.hit=1"><!--\'\\"]+datum.a[0]/../{{7*7}}'
HOSTILE_KNOB = "</SCRIPT><B>\\\"'A.B[0]"


def row(design, time_ms, on="a.mtx", **more):
    """Of a problem with 2 MFLOP and 8 MB, on a device of 100 GFLOP/s and 16 GB/s."""
    fields = {"design": design, "operation": "spmv", "variant": "csr", "precision": "f32"}
    fields |= {"input": on, "device": "cpu", "status": "ok", "time_ms": time_ms}
    fields |= {"gflops": 2 / time_ms, "gbps": 8 / time_ms, "bound": "memory"}
    return fields | {"sol_ms": 0.5, "sol_percent": 50 / time_ms} | more


def failure(design, status, message, on="a.mtx"):
    same = {name: row(design, 1, on)[name] for name in ("operation", "precision", "device")}
    return same | {"design": design, "input": on, "status": status, "message": message}


def space(blocks=(1, 2, 4), unrolls=(1, 2), inputs=("a.mtx", "b.mtx")):
    return [
        row(f"b{b}-u{u}", 1 + 8 / b + u / 4 + n, on, BLOCKDIM=b, UNROLL_F=u, logic=100 * b + u)
        for (n, on), b, u in itertools.product(enumerate(inputs), blocks, unrolls)
    ]


def hostile_rows():
    names = (HOSTILE, "__proto__", "constructor", "bell\x07")
    rows = [
        row(name, 1 + n + m, on, variant=name, logic=9 - n, logic_unit=HOSTILE, sol_note=HOSTILE)
        | {HOSTILE_KNOB: name, "BLOCKDIM": n % 2}
        for (n, name), (m, on) in itertools.product(enumerate(names), enumerate(names[:2]))
    ]
    return [each | {"device": HOSTILE} for each in (*rows, failure("x", "crash", HOSTILE, HOSTILE))]


def write(folder, rows):
    columns = list(dict.fromkeys(name for each in rows for name in each)) or ["design", "status"]
    text = rows if isinstance(rows, str) else format_csv(columns, rows)
    (folder / "results.csv").write_text(text)
    return folder
