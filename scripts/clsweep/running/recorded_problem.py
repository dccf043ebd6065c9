# SPDX-License-Identifier: BSD-3-Clause
"""Finds again the device and the problem of a record."""

from pathlib import Path

from clsweep.running.folder import or_remembered, problem_for
from clsweep.spec.options import Problem
from clsweep.support import host
from clsweep.support.columns import Row
from clsweep.support.errors import RefusalError


def device_of(record: Row, devices: list[host.Device]) -> host.Device:
    name, driver = record["device"], record["driver"]
    if not (alike := [each for each in devices if (each.name, each.driver) == (name, driver)]):
        raise RefusalError(
            f"found no {name} with the driver {driver}; --via reaches another machine"
        )
    return max(alike, key=lambda each: each.index == record.get("device_index"))


def problem_of(record: Row, folder: Path) -> Problem:
    """A record without a recipe takes the problem that its folder remembers."""
    if (recipe := record.get("recipe")) is None:
        return problem_for(folder, or_remembered(Problem(), folder, "problem"))
    if recipe["kind"] == "case":
        # A script's cases lie in the sweep's folder, which may have moved since.
        carried = folder / "cases" / Path(recipe["file"]).name
        return Problem(cases=[carried if carried.is_dir() else recipe["file"]])
    inputs = [recipe["file"]] if recipe["kind"] == "matrix" else []
    edges = {name: recipe[name] for name in ("columns", "undirected") if name in recipe}
    return Problem(inputs, recipe["operands"], recipe["sizes"], recipe["seed"], **edges)
