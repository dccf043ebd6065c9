# SPDX-License-Identifier: BSD-3-Clause
"""Prints the host's speed-of-light figures."""

from clsweep.support.columns import Row
from clsweep.support.csv_table import print_rows
from clsweep.support.errors import printable


def print_sol(answers: list[Row], form: str) -> None:
    if form == "text":
        print("\n\n".join("\n".join(map(printable, _lines(answer))) for answer in answers))
    else:
        print_rows([name for name in answers[0] if name != "dimensions"], answers, form)


def _lines(answer: Row) -> list[str]:
    problem = ", ".join(f"{name} {extent}" for name, extent in answer["dimensions"].items())
    work = "{flops:.4g} flops, {bytes:.4g} bytes, {intensity:.4g} flops per byte"
    lines = [
        "{operation} on {input}: {problem}"
        if answer["precision"] == "none"
        else "{operation} in {precision} on {input}: {problem}",
        "  work            "
        + ("{items:.4g} {item_unit}, {bytes:.4g} bytes" if "items" in answer else work),
    ]
    if "sol_ms" in answer and not answer["flops"]:
        lines.append("  speed of light  {sol_ms:.4g} ms at {peak_gbps:.4g} GB/s ({origin})")
    elif "sol_ms" in answer:
        lines += [
            "  compute-bound   {compute_ms:.4g} ms at {peak_gflops:.0f} GFLOP/s ({origin})",
            "  memory-bound    {memory_ms:.4g} ms at {peak_gbps:.4g} GB/s ({origin})",
            "  speed of light  {sol_ms:.4g} ms, {bound}-bound: {gflops:.1f} GFLOP/s",
        ]
    if "cycles" in answer:
        time = "; {model_ms:.4g} ms on {profile}" if "model_ms" in answer else ""
        lines.append("  design's model  {cycles} cycles, {padding_percent:.1f}% padding" + time)
    origin = f"{answer.get('ceiling')}, {answer.get('profile') or answer.get('device')}"
    return [line.format(**answer, problem=problem, origin=origin) for line in lines]
