# SPDX-License-Identifier: BSD-3-Clause
"""Designs with small and odd knobs, so that small problems cross every boundary."""

import json

import clsweep
from clsweep.running.plan import Plan
from clsweep.spec.operation import load_operation
from sweeping import assert_no_warnings, call

SHORT = {"B": "BLOCKDIM", "C": "COMP_U", "U": "UNROLL_F", "V": "VECT_WIDTH"}


def generate(out, operation, designs, problem=None, target=None):
    """Each design is a text such as "plain f32 B=5 TILE=2", for its variant's first target."""
    written = []
    for design in designs:
        name, precision, *settings = design.split()
        given = dict(setting.split("=") for setting in ["C=1", *settings])
        knobs = {SHORT.get(knob, knob): [int(value)] for knob, value in given.items()}
        own_target = target or load_operation(operation).variants[name].targets[0]
        space = clsweep.Space("full", [name], knobs, [precision], own_target)
        plan = Plan(operation, out, space, problem or clsweep.Problem(), None, needs_device=False)
        written += plan.write(plan.points())
    assert len(written) == len(designs)
    return written


def sized(text):
    pairs = (each.split("=") for each in text.split(","))
    return clsweep.Problem(size={name: int(size) for name, size in pairs})


def run(designs, *flags, through=(), **options):
    command = ["clsweep-host", "run", *designs, *flags, "--samples=1", "--format=json"]
    lines = call(*through, *command, **options).stdout.splitlines()
    return [json.loads(line) for line in lines]


def assert_sound(designs, *flags, **options):
    records = run(designs, *flags, **options)
    assert len(records) >= len(designs)
    assert [(r["design"], r["message"]) for r in records if r["status"] != "ok"] == []
    return records


def verify_at_sizes(out, operation, designs, sizes, simulated):
    """On PoCL, and the first so many sizes under Oclgrind too."""
    assert {each.split()[0] for each in designs} == set(load_operation(operation).variants)
    written = {size: generate(out, operation, designs, sized(size)) for size in sizes}
    for size in sizes:
        assert_sound(written[size], "--size", size, "--device=Portable")
    assert_no_warnings(out)
    log = out / "oclgrind.log"
    for size in sizes[:simulated]:
        assert_sound(
            written[size], "--size", size, through=("oclgrind", "--data-races", "--log", log)
        )
        assert log.read_text() == ""
