# SPDX-License-Identifier: BSD-3-Clause
"""The designs of built-in operations that run without a sweep."""

import functools
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from clsweep.designs.generate import Generator
from clsweep.designs.point import Point
from clsweep.designs.request import SpaceRequest
from clsweep.designs.space import points_of
from clsweep.spec.operation import Operation, load_operation
from clsweep.support import host
from clsweep.support.errors import RefusalError
from clsweep.support.library import library
from clsweep.support.resources import built_in_operations


@functools.cache
def built_in(name: str) -> tuple[Operation, Generator]:
    """Loads an operation once, since compiling its templates takes longer than a small layout."""
    operation = load_operation(str(built_in_operations()[name]))
    return operation, Generator(operation)


def points_for(
    name: str,
    precision: str,
    device: host.Device,
    space: str,
    variants: Sequence[str] = (),
    knobs: Mapping[str, Sequence[Any]] | None = None,
    sizes: Mapping[str, int] | None = None,
) -> list[Point]:
    """The list is empty if those knobs make no design in this precision, or on this device."""
    cases = [{"dimensions": dict(sizes or {}), "tables": {}}]
    request = SpaceRequest(
        space,
        device.target,
        tuple(variants),
        (precision,),
        knobs or {},
        device,
        lambda: cases,
        gpu_kind=device.gpu_kind,
    )
    try:
        return list(points_of(built_in(name)[0], request, quietly=True))
    except RefusalError:
        return []


def written(name: str, point: Point, scratch: Path) -> Path:
    return built_in(name)[1].write([point], scratch, overwrite=False)[0]


@functools.cache
def allow_calling_thread() -> None:
    """PoCL then lists other devices, which would disturb PyOpenCL or hide a GPU of PoCL's."""
    devices = [
        each for each in host.list_devices() if each.platform == "Portable Computing Language"
    ]
    if [each.type for each in devices] == ["cpu"] and "pyopencl" not in sys.modules:
        library()[1].clsweep_allow_calling_thread()
