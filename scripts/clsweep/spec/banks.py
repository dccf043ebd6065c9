# SPDX-License-Identifier: BSD-3-Clause
"""The memory banks of an AMD card, as v++ writes them."""

import re
from dataclasses import dataclass

from clsweep.support.errors import RefusalError

# The HBM switch has 33 connections, and the host takes one.
_HBM_PORTS = 32
# AMD allows this many ports on one bank that is not HBM.
PORTS_PER_BANK = 15
USUAL_KINDS = ("HBM", "DDR", "PLRAM", "HOST")


@dataclass(frozen=True)
class Banks:
    kind: str
    numbers: range

    @staticmethod
    def parse(text: str) -> "Banks":
        found = re.fullmatch(r"([A-Za-z]\w*)\[(\d{1,3})(?::(\d{1,3}))?\]", text.strip(), re.ASCII)
        numbers = range(int(found[2]), int(found[3] or found[2]) + 1) if found else None
        if not found or not numbers:
            raise RefusalError(f"found {text!r}, expected banks such as HBM[0:31] or DDR[0:3]")
        return Banks(found[1], numbers)

    @property
    def is_hbm(self) -> bool:
        """Only HBM has a switch that lets one port reach a run of banks."""
        return self.kind.upper() == "HBM"

    @property
    def most_ports(self) -> int:
        """The limit holds for all of HBM together, or for each bank of another kind."""
        return _HBM_PORTS if self.is_hbm else PORTS_PER_BANK

    def run(self, start: int, count: int) -> str:
        first, last = self.numbers[start], self.numbers[start + count - 1]
        return f"{self.kind}[{first}]" if count == 1 else f"{self.kind}[{first}:{last}]"
