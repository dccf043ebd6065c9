# SPDX-License-Identifier: BSD-3-Clause
"""The ports and banks of a design's pointers on an AMD card.

XRT puts a buffer where every unit that uses it can reach it. So a buffer has the same banks at
every pointer, and so have all buffers behind one port. Sizes are unknown when a design is linked.
"""

import collections
import re
from collections.abc import Iterable
from dataclasses import dataclass

from clsweep.fpga.design import Design
from clsweep.fpga.pointers import Pointers, pointers_of
from clsweep.spec.banks import PORTS_PER_BANK, Banks

# Streams, such as words_0 and words_1, are parts of one array that each get a memory channel.
_STREAM = re.compile(r".+_\d+")

Group = list[str]


@dataclass(frozen=True)
class Connectivity:
    own_ports: bool  # If false, a unit's pointers share one port.
    banks: dict[str, str]  # The keys are UNIT.PARAMETER.


def connectivity_of(design: Design, banks: Banks | None) -> Connectivity:
    pointers = pointers_of(design)
    units = {kernel: design.replicas.get(kernel, 1) for kernel in design.kernels}
    ports = sum(units[kernel] for kernel, _ in pointers.buffers)
    if banks is None:  # v++ then takes one bank for all.
        several = len({kernel for kernel, _ in pointers.buffers}) < len(pointers.buffers)
        return Connectivity(several and ports <= PORTS_PER_BANK, {})

    placed = _place(pointers, banks, own_ports=True)
    load = collections.Counter[str]()
    for (kernel, _), buffers in pointers.buffers.items():
        load[banks.kind if banks.is_hbm else placed[buffers[0]]] += units[kernel]
    own_ports = max(load.values(), default=0) <= banks.most_ports
    if not own_ports:
        placed = _place(pointers, banks, own_ports=False)
    return Connectivity(
        own_ports,
        {
            f"{kernel}_{unit + 1}.{parameter}": placed[buffers[0]]
            for (kernel, parameter), buffers in pointers.buffers.items()
            for unit in range(units[kernel])
        },
    )


def _place(pointers: Pointers, banks: Banks, own_ports: bool) -> dict[str, str]:
    """Returns the banks of each buffer."""
    behind_port: dict[object, Group] = {}
    for (kernel, parameter), buffers in pointers.buffers.items():
        port = pointers.ports.get((kernel, parameter), (kernel, parameter) if own_ports else kernel)
        behind_port.setdefault(port, []).extend(buffers)
    groups = _joined([*behind_port.values(), *pointers.swaps])
    streams = [group for group in groups if any(map(_STREAM.fullmatch, group))]
    others = [group for group in groups if group not in streams]
    runs = _runs(len(banks.numbers), len(streams), len(others), banks.is_hbm)
    return {
        buffer: banks.run(*run)
        for group, run in zip([*streams, *others], runs, strict=True)
        for buffer in group
    }


def _joined(groups: Iterable[Group]) -> list[Group]:
    """Merges groups that have a buffer in common. A merged group keeps the earliest place."""
    joined: list[Group] = []
    for group in groups:
        touched = [each for each in joined if not set(each).isdisjoint(group)]
        if touched:
            touched[0] += [buffer for each in (*touched[1:], group) for buffer in each]
            joined = [each for each in joined if not any(each is gone for gone in touched[1:])]
        else:
            joined.append(list(group))
    return joined


def _runs(banks: int, streams: int, others: int, may_span: bool) -> list[tuple[int, int]]:
    """Returns a first bank and a number of banks for each stream, then for each other group."""
    if not may_span or streams + others > banks:
        return [(index % banks, 1) for index in range(streams + others)]
    if not streams:
        return _divided(0, banks, others)
    # Streams are equally long, so the narrowest run would limit them all.
    width = (banks - others) // streams
    if width == 1 and banks >= 2 * streams and others <= streams:
        # Banks of their own would halve the streams' room, so the others share the second banks.
        shared = [(2 * (streams - index) - 1, 1) for index in range(others)]
        return _divided(0, 2 * streams, streams) + shared
    return _divided(0, width * streams, streams) + _divided(width * streams, banks, others)


def _divided(start: int, end: int, parts: int) -> list[tuple[int, int]]:
    def edge(part: int) -> int:
        return start + (end - start) * part // parts

    return [(edge(part), edge(part + 1) - edge(part)) for part in range(parts)]
