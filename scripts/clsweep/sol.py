# SPDX-License-Identifier: BSD-3-Clause
"""Prints the host's speed-of-light figures."""

import csv
import json
import sys

from clsweep.errors import printable
from clsweep.host import Record


def print_sol(answers: list[Record], form: str) -> None:
    if form == "json":
        for answer in answers:
            print(json.dumps(answer))
    elif form == "text":
        print("\n\n".join("\n".join(map(printable, _lines(answer))) for answer in answers))
    else:
        writer = csv.writer(sys.stdout, quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n")
        sys.stdout.write(",".join(answers[0]) + "\n")
        writer.writerows(map(_cell, answer.values()) for answer in answers)


def _cell(value: object) -> object:
    is_formula = isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{value}" if is_formula else value


def _lines(answer: Record) -> list[str]:
    sizes = (key for key in answer if key in ("rows", "cols", "nnz") or key.startswith("size_"))
    problem = ", ".join(f"{key.removeprefix('size_')} {answer[key]}" for key in sizes)
    lines = [
        "{operation} in {precision} on {input}: {problem}",
        "  work            {flops:.4g} flops, {bytes:.4g} bytes, {intensity:.4g} flops per byte",
    ]
    if "sol_ms" in answer:
        lines += [
            "  compute-bound   {compute_ms:.4g} ms at {peak_gflops:.0f} GFLOP/s ({origin})",
            "  memory-bound    {memory_ms:.4g} ms at {peak_gbps:.4g} GB/s ({origin})",
            "  speed of light  {sol_ms:.4g} ms, {bound}-bound: {gflops:.1f} GFLOP/s",
        ]
    origin = f"{answer.get('ceiling')}, {answer.get('profile') or answer.get('device')}"
    return [line.format(**answer, problem=problem, origin=origin) for line in lines]
