# SPDX-License-Identifier: BSD-3-Clause
"""What an FPGA vendor's compiler would reject, hours into a build, or let through unusable."""

from clsweep.spec.expressions import variables_in
from clsweep.spec.variant import Variant

# XRT's scheduler addresses no more compute units in one binary.
_MOST_AMD_UNITS = 128


def takes_simd(variant: Variant, target: str) -> bool:
    """Whether the knob SIMD, Intel's num_simd_work_items, has any kernel to apply to."""
    return target == "intel-fpga" and any(step.cut and not step.task for step in variant.launches)


def vendor_constraints(variant: Variant, target: str, has_simd: bool) -> list[str]:
    replicated = [step for step in variant.launches if step.cut]
    constraints = []
    if {step.task for step in variant.launches} == {True}:
        constraints.append("BLOCKDIM == 1")
    has_channels = any("COMP_U" in variables_in(n) for s in variant.launches for n in s.copies)
    if target.endswith("fpga") and not replicated and not has_channels:
        constraints.append("COMP_U == 1")
    if target == "amd-fpga":
        single = len(variant.launches) - len(replicated)
        constraints.append(f"COMP_U * {len(replicated)} + {single} <= {_MOST_AMD_UNITS}")
    if has_simd and takes_simd(variant, target):
        constraints.append("SIMD in (1, 2, 4, 8, 16)")
        widths = (step.group_size[0] for step in replicated if not step.task)
        constraints += [f"({width}) % SIMD == 0" for width in widths]
    return constraints
