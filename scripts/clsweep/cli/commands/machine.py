# SPDX-License-Identifier: BSD-3-Clause
"""`clsweep devices` and `clsweep cache`."""

import argparse

from clsweep.cli import flags
from clsweep.cli.commands import AddCommand
from clsweep.running.machine import machine_of
from clsweep.support.errors import printable


def register(add: AddCommand) -> None:
    flags.add_via_flags(add("devices", _devices, "list the OpenCL devices"))
    cache = add("cache", _cache, "show the size of the cache of cases and ceilings")
    cache.add_argument("--clear", action="store_true", help="empty it, except for cases in use")
    flags.add_via_flags(cache)


def _devices(arguments: argparse.Namespace) -> int:
    for device in machine_of(flags.measure_from(arguments)).devices():
        precisions = "f32 and f64" if device.has_f64 else "f32"
        print(
            f"{device.index}: {printable(device.name)}{' (emulated)' if device.emulated else ''}\n"
            f"   {device.type} of {device.platform}, driver {device.driver}\n"
            f"   {device.compute_units} compute units, {precisions}, "
            f"work-groups up to {device.max_group_size}, {device.local_bytes >> 10} KiB local\n"
            f"   {device.memory_bytes >> 20} MiB, "
            f"at most {device.max_buffer_bytes >> 20} in a buffer"
        )
    return 0


def _cache(arguments: argparse.Namespace) -> int:
    return machine_of(flags.measure_from(arguments)).cache(arguments.clear)
