# SPDX-License-Identifier: BSD-3-Clause
"""What a peer library is given, and what it must offer."""

from dataclasses import dataclass
from typing import Any, Protocol


@dataclass(frozen=True)
class Operands:
    operation: str
    left: Any  # A SciPy CSR matrix, or for gemm an array.
    right: Any
    start: Any  # Of the result's shape.

    @property
    def accumulates(self) -> bool:
        return self.operation == "spmv"


class Library(Protocol):
    def sample_ms(self) -> float:
        """Restores the result's start outside the timed region, and multiplies once."""

    def result(self) -> Any: ...
