# SPDX-License-Identifier: BSD-3-Clause
"""One algorithm of an operation, with its knobs, spaces and steps."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path

from clsweep.spec.expressions import check_names, variables_in
from clsweep.spec.images import Image
from clsweep.spec.knobs import KnobValues
from clsweep.spec.specialization import SpecializationRule
from clsweep.spec.steps import Launch, Layout, Scratch, Step, launches_in
from clsweep.spec.targets import FORMS, FPGA_TARGETS, HLS_SOURCE, OPENCL_SOURCE
from clsweep.support.errors import RefusalError
from clsweep.support.resources import KERNELS
from clsweep.support.toml_table import Table


@dataclass(frozen=True)
class KnobSpace:
    knobs: KnobValues
    where: tuple[str, ...] = ()
    origin: Table | None = None


@dataclass(frozen=True)
class Variant:
    name: str
    template: str
    targets: tuple[str, ...]
    baseline: bool  # A baseline is too slow for the default space of a CPU or a GPU.
    constraints: tuple[str, ...]
    local_bytes: str
    spaces: dict[str, KnobSpace]
    specialize: SpecializationRule | None
    build_options: str
    layouts: tuple[Layout, ...]
    scratch: tuple[Scratch, ...]
    steps: tuple[Step, ...]
    origin: Table
    requires: tuple[str, ...] = ()
    max_registers: str = "0"
    sources: tuple[str, ...] = ()  # These files of plain OpenCL C replace the template.
    # The sources get these expressions as macros.
    defines: dict[str, str] = field(default_factory=dict)
    declared: tuple[str, ...] = ()  # Sources get only these knobs, which the user has named.
    names_of_precision: tuple[str, ...] = ("real_bytes",)  # Expressions may use these names.
    # These values replace those of the spaces on a kind of GPU.
    on_gpu_kind: dict[str, KnobSpace] = field(default_factory=dict)
    unaligned_inputs: bool = False  # Whether the kernels read an input from any element on.
    forms: tuple[str, ...] = FORMS  # The kernels have these forms of warps and matrix units.
    calling_thread: bool = False  # Whether a small problem may run on the calling thread.
    images: dict[str, Image] = field(default_factory=dict)
    extensions: tuple[str, ...] = ()  # A device needs these, beside what the variant `requires`.
    chosen_options: tuple[str, ...] = ()  # These expressions give further build options.
    is_incumbent: bool = False  # Whether the other designs are compared with this variant's.
    on_target: dict[str, "Variant"] = field(default_factory=dict)  # These stand in on a target.

    def for_target(self, target: str) -> "Variant":
        return replace(self.on_target.get(target, self), is_incumbent=self.is_incumbent)

    @property
    def source_file(self) -> str:
        """Names the file in a design's folder, which is in OpenCL C or in HLS C++."""
        suffix = Path((self.sources or [self.template])[-1].removesuffix(".j2")).suffix
        return HLS_SOURCE if suffix in (".cpp", ".cc", ".cxx") else OPENCL_SOURCE

    @property
    def knobs(self) -> KnobValues:
        return self.spaces["full"].knobs

    @property
    def launches(self) -> list[Launch]:
        return list(launches_in(self.steps))

    @property
    def is_built_in(self) -> bool:
        return bool(self.origin.file and self.origin.file.is_relative_to(KERNELS))

    def sizes_in(self, expression: str) -> frozenset[str]:
        return variables_in(expression) - {*self.knobs, "real_bytes", "vector_bytes"}

    def must_divide_exactly(self, expression: str) -> bool:
        """In a template's expressions of knobs alone, `7 / 2` reads as 3.5 as well as 3."""
        return not self.sources and not self.sizes_in(expression)

    def check_defines(self, sizes: Iterable[str]) -> None:
        known = [*self.knobs, *self.names_of_precision, *sizes]
        for holder, defines in self.defines_by_table():
            for name, expression in defines.items():
                try:
                    check_names(holder.table("defines"), name, [expression], known)
                except RefusalError as error:
                    advice = "a text goes in quotes of its own: \"'text'\""
                    raise RefusalError(f"{error}; {advice}") from None

    def defines_by_table(self) -> list[tuple[Table, dict[str, str]]]:
        of_steps = [(each.origin, each.defines) for each in self.launches]
        return [(self.origin, self.defines), *of_steps]

    def space(self, name: str, target: str, gpu_kind: str = "nvidia") -> KnobSpace:
        """A fallback variant may lack the space that was asked for, and then takes its default."""
        name = name if name in self.spaces else "default"
        own = f"{name}_fpga"
        space = self.spaces[own if target in FPGA_TARGETS and own in self.spaces else name]
        changes = self.on_gpu_kind.get(gpu_kind) if target == "gpu" else None
        if changes is None or name not in ("quick", "default", "single"):
            return space
        return KnobSpace(space.knobs | changes.knobs, changes.where or space.where, space.origin)
