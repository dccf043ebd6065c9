# SPDX-License-Identifier: BSD-3-Clause
"""What a command asks of an operation's spaces."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field

from clsweep.spec.specialization import Structure
from clsweep.spec.variant import KnobSpace, Variant
from clsweep.support.host import Device

_WIDEST_VECTOR_BYTES = 64  # This width is assumed unless the designs are for a CPU that is at hand.


@dataclass(frozen=True)
class SpaceRequest:
    space: str = "default"
    target: str = "cpu"
    variants: tuple[str, ...] = ()  # The default is every variant that suits the target.
    precisions: tuple[str, ...] = ("f32",)
    # These values replace the space's own.
    knobs: Mapping[str, Iterable[object]] = field(default_factory=dict)
    device: Device | None = None
    # The function is called only where the cases matter.
    structures: Callable[[], list[Structure]] = list
    on_every_case: bool = False  # Whether a design must be valid for all cases, or only for one.
    gpu_kind: str = "nvidia"  # One of host.GPU_KINDS.

    def space_of(self, variant: Variant) -> KnobSpace:
        return variant.space(self.space, self.target, self.gpu_kind)

    def sizes(self) -> list[dict[str, int]]:
        return [case["dimensions"] for case in self.structures()]

    @property
    def vector_bytes(self) -> int:
        if self.device and self.device.type == self.target == "cpu":
            return self.device.vector_bytes
        return _WIDEST_VECTOR_BYTES
