# SPDX-License-Identifier: BSD-3-Clause
"""An operation's folder, read from its op.toml."""

import itertools
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from clsweep.spec.expressions import check_names, check_syntax, variables_in
from clsweep.spec.images import Image, images_from, with_pixel_types
from clsweep.spec.knobs import COMMON_KNOBS, KnobValue, KnobValues, knobs_from
from clsweep.spec.sharing import resolved_variant, targets_with_changes
from clsweep.spec.specialization import SpecializationRule
from clsweep.spec.steps import (
    Expression,
    Launch,
    Layout,
    Scratch,
    Step,
    defines_from,
    launches_in,
    layout_from,
    scratch_from,
    steps_from,
)
from clsweep.support.errors import RefusalError, unknown
from clsweep.support.resources import KERNELS, built_in_operations
from clsweep.support.toml_table import Name, NotEmpty, SchemaOne, Table

SCHEMA = 1
REAL_BYTES = {"f32": 4, "f64": 8}
NO_PRECISION = "none"
FPGA_TARGETS = ("intel-fpga", "amd-fpga")
REQUIREMENTS = ("warps", "matrix_units")
FORMS = ("ptx", "amdgcn", "sub_group")
OPENCL_SOURCE, HLS_SOURCE = "kernel.cl", "kernel.cpp"
TARGETS = ("cpu", "gpu", *FPGA_TARGETS)

_OPERATION_KEYS = (
    *("schema", "name", "case", "depends", "precisions", "reference", "sizes", "lengths"),
    *("let", "variants", "inputs", "incumbent"),
)
_VARIANT_KEYS = (
    *("template", "targets", "baseline", "constraints", "local_bytes", "knobs", "spaces"),
    *("specialize", "build_options", "requires", "max_registers", "layouts", "scratch", "steps"),
    *("source", "defines", "on_amd", "on_intel", "unaligned_inputs", "forms", "calling_thread"),
    "images",
)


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
                    raise RefusalError(
                        f"{error}; a text goes in quotes of its own: \"'text'\""
                    ) from None

    def defines_by_table(self) -> list[tuple[Table, dict[str, str]]]:
        return [
            (self.origin, self.defines),
            *((each.origin, each.defines) for each in self.launches),
        ]

    def space(self, name: str, target: str, gpu_kind: str = "nvidia") -> KnobSpace:
        """A fallback variant may lack the space that was asked for, and then takes its default."""
        name = name if name in self.spaces else "default"
        own = f"{name}_fpga"
        space = self.spaces[own if target in FPGA_TARGETS and own in self.spaces else name]
        changes = self.on_gpu_kind.get(gpu_kind) if target == "gpu" else None
        if changes is None or name not in ("quick", "default", "single"):
            return space
        return KnobSpace(space.knobs | changes.knobs, changes.where or space.where, space.origin)


@dataclass(frozen=True)
class Reference:
    """The design whose outputs count as right. A knob that is not named takes its first value."""

    variant: str
    knobs: dict[str, KnobValue]


@dataclass(frozen=True)
class Operation:
    name: str
    folder: Path
    variants: dict[str, Variant]
    case_script: Path | None  # The host makes the cases of a built-in operation.
    precisions: tuple[str, ...] = tuple(REAL_BYTES)  # An operation without reals has no precision.
    reference: Reference | None = None
    # A space may have sizes of its own.
    sizes: dict[str, dict[str, int]] = field(default_factory=dict)
    # The script reads only these files. None means that its files are unknown.
    depends: tuple[Path, ...] | None = None
    lengths: Table | None = None  # The operands' lengths are expressions of the sizes.
    inputs: tuple[Path, ...] = ()  # The script gets these files unless a command names others.

    def precisions_for(self, asked: Sequence[str]) -> tuple[str, ...]:
        """A command's default of f32 gives way to an operation's only precision."""
        if list(asked) in (["f32"], [NO_PRECISION]) and len(self.precisions) < 2:
            return self.precisions or (NO_PRECISION,)
        if not self.precisions:
            raise RefusalError(f"found the precision {', '.join(asked)}, and {self.name} has none")
        for name in asked:
            if name not in self.precisions:
                raise unknown("precision", name, self.precisions)
        return tuple(asked)

    def source_files(self, variant: Variant) -> list[Path]:
        for name in variant.sources:
            if not (self.folder / name).is_file():
                known = sorted(file.name for file in self.folder.glob("*.*cl"))
                raise variant.origin.refusal("source", unknown("file", name, known))
        return [self.folder / name for name in variant.sources]

    @property
    def is_in_hls(self) -> bool:
        return all(each.source_file == HLS_SOURCE for each in self.variants.values())

    @property
    def length_of(self) -> dict[str, str]:
        return {n: str(each) for n, each in self.lengths.entries.items()} if self.lengths else {}

    @property
    def folder_name(self) -> str:
        return re.sub(r"[^\w-]", "_", self.name)


def built_in_operations_in(folder: Path) -> dict[str, Path]:
    """Returns the built-in operations whose names no operation in the folder has taken."""
    return {
        name: own
        for name, own in built_in_operations().items()
        if not (folder / name / "op.toml").is_file()
    }


def load_operation(name_or_folder: str) -> Operation:
    """Loads the operation in that folder, or else the built-in operation of that name."""
    built_in = built_in_operations_in(Path())
    folder = built_in.get(name_or_folder, Path(name_or_folder))
    if not folder.is_dir():
        raise unknown("operation", name_or_folder, built_in)

    document = Table.read(folder / "op.toml")
    document.value("schema", SchemaOne, SCHEMA)
    document.allow_only(_OPERATION_KEYS)
    script = document.value("case", str, "")
    if script and not (folder / script).is_file():
        scripts = sorted(file.name for file in folder.glob("*.py"))
        raise document.refusal("case", unknown("file", script, scripts))
    variants = document.table("variants")
    if not variants.entries:
        raise document.refusal("variants", "found none, expected at least one")
    precisions = document.choices("precisions", REAL_BYTES, default=REAL_BYTES)
    by_name = {name: _variant_from(document, name, bool(precisions)) for name in variants.entries}
    if incumbent := document.value("incumbent", str, ""):
        document.require_among("incumbent", [incumbent], by_name)
        by_name[incumbent] = replace(by_name[incumbent], is_incumbent=True)
    if "inputs" in document.entries and not script:
        raise document.refusal("inputs", "found no `case`, whose script would read them")
    return Operation(
        document.value("name", Name),
        folder,
        by_name,
        folder / script if script else None,
        tuple(dict.fromkeys(precisions)),
        _reference_from(document, by_name),
        _sizes_from(document.table("sizes"), by_name),
        _paths_from(document, "depends", Path.is_file) if "depends" in document.entries else None,
        _lengths_from(document.table("lengths")),
        _paths_from(document, "inputs", Path.exists),
    )


def _paths_from(document: Table, key: str, is_there: Callable[[Path], bool]) -> tuple[Path, ...]:
    assert document.file is not None
    paths = tuple(document.file.parent / name for name in document.value(key, tuple[str, ...], ()))
    for path in itertools.filterfalse(is_there, paths):
        raise document.refusal(key, f"found no file {path}")
    return paths


def _lengths_from(lengths: Table) -> Table:
    for name in lengths.entries:
        check_syntax(lengths, name, [str(lengths.value(name, Expression))])
    return lengths


def _sizes_from(sizes: Table, variants: dict[str, Variant]) -> dict[str, dict[str, int]]:
    sizes.allow_only({space: None for each in variants.values() for space in each.spaces})
    return {space: sizes.table(space).each(int) for space in sizes.entries}


def _reference_from(document: Table, variants: dict[str, Variant]) -> Reference | None:
    if "reference" not in document.entries:
        return None
    table = document.table("reference")
    table.allow_only(["variant", "knobs"])
    name = table.value("variant", str)
    table.require_among("variant", [name], variants)
    table.table("knobs").allow_only(variants[name].knobs)
    return Reference(name, table.table("knobs").each(KnobValue))


def _variant_from(document: Table, name: str, has_reals: bool) -> Variant:
    variant = _variant_on("", document, name, has_reals)
    targets = targets_with_changes(document, name)
    variant.origin.require_among("on_target", targets, TARGETS)
    return replace(
        variant, on_target={t: _variant_on(t, document, name, has_reals) for t in targets}
    )


def _variant_on(target: str, document: Table, name: str, has_reals: bool) -> Variant:
    variants = document.table("variants")
    # The variant's name becomes part of a folder's name.
    if not re.fullmatch(r"[A-Za-z]\w*", name):
        problem = f"found the variant {name!r}, expected letters, digits and underscores"
        raise variants.refusal(name, problem)
    table = resolved_variant(document, name, _VARIANT_KEYS, target)
    spaces = _spaces_from(table)
    constraints = table.value("constraints", tuple[str, ...], ())
    check_syntax(table, "constraints", constraints)
    steps = steps_from(table)
    images = images_from(table, steps)
    needs = table.value("requires", tuple[str, ...], ())
    requires = tuple(each for each in needs if not re.fullmatch(r"cl_\w+", each))
    table.require_among("requires", requires, [*REQUIREMENTS, "an extension such as cl_khr_fp16"])
    options = table.value("build_options", str | tuple[str, ...], ())
    options = (options,) if isinstance(options, str) else options
    is_text = isinstance(table.entries.get("build_options"), str)
    chosen_options = tuple(each for each in options if not (is_text or each.startswith("-")))
    variant = Variant(
        name,
        table.value("template", str, f"{name}.cl.j2"),
        table.choices("targets", TARGETS, default=TARGETS),
        table.value("baseline", bool, False),
        constraints,
        _amount_from(table, "local_bytes"),
        spaces,
        _rule_from(variants, table),
        " ".join(each for each in options if each not in chosen_options),
        tuple(map(layout_from, table.tables("layouts"))),
        tuple(map(scratch_from, table.tables("scratch"))),
        with_pixel_types(steps, images),
        table,
        requires,
        _amount_from(table, "max_registers"),
        declared=tuple(table.table("knobs").entries),
        names_of_precision=("real_bytes",) if has_reals else (),
        on_gpu_kind={
            kind: _space_from(table.table(f"on_{kind}"), spaces["full"].knobs)
            for kind in ("amd", "intel")
            if f"on_{kind}" in table.entries
        },
        unaligned_inputs=table.value("unaligned_inputs", bool, False),
        forms=table.choices("forms", FORMS, default=FORMS),
        calling_thread=table.value("calling_thread", bool, False),
        images=images,
        extensions=tuple(each for each in needs if each not in requires),
        chosen_options=chosen_options,
    )
    known = [*variant.knobs, *variant.names_of_precision]
    check_names(table, "max_registers", [variant.max_registers], known)
    check_syntax(table, "build_options", chosen_options)
    check_names(table, "build_options", chosen_options, known)
    if not has_reals:
        _refuse_reals(variant)
    if "source" in table.entries:
        variant = _with_sources(variant, table)
    for holder, _ in variant.defines_by_table():
        if "defines" in holder.entries and not variant.sources:
            problem = "found no `source`; a template defines its macros itself"
            raise holder.refusal("defines", problem)
    return _in_hls(variant, target) if variant.source_file == HLS_SOURCE else variant


def _in_hls(variant: Variant, target: str) -> Variant:
    for launch in (each for each in variant.launches if not each.task):
        raise launch.origin.refusal(None, "found HLS C++, whose steps need `task = true`")
    stated = variant.targets if "targets" in variant.origin.entries else ()
    if {*([target] if target else stated)} - {"amd-fpga"}:
        raise variant.origin.refusal("targets", "found HLS C++, expected only amd-fpga")
    return replace(variant, targets=("amd-fpga",))


def _with_sources(variant: Variant, table: Table) -> Variant:
    if keys := table.entries.keys() & {"template", "specialize"}:
        raise table.refusal(min(keys), "found it beside `source`, which is never rendered")
    named = table.value("source", str | NotEmpty[str])
    variant = replace(variant, defines=defines_from(table))
    sizes: set[str] = set()
    for holder, defines in variant.defines_by_table():
        for name in defines.keys() & {
            *variant.declared,
            *(() if holder is table else variant.defines),
        }:
            problem = "expected a macro's name that no knob has, and no other define of the variant"
            raise holder.table("defines").refusal(name, problem)
        sizes.update(*map(variant.sizes_in, defines.values()))
    rule = SpecializationRule(tuple(sorted(sizes)), (), (), "", table.table("defines"))
    in_spaces = (knob for space in table.table("spaces").entries.values() for knob in space)
    return replace(
        variant,
        sources=(named,) if isinstance(named, str) else named,
        declared=(*variant.declared, *in_spaces),
        specialize=rule if sizes else None,
    )


def _refuse_reals(variant: Variant) -> None:
    problem = "found the type real, and the operation has no precisions"
    if any(buffer.type == "real" for buffer in variant.scratch):
        raise variant.origin.refusal("scratch", problem)
    for launch in variant.launches:
        if any(argument.type == "real" for argument in launch.arguments):
            raise launch.origin.refusal("arguments", problem)


def _amount_from(variant: Table, key: str) -> str:
    expression = str(variant.value(key, Expression, 0))
    check_syntax(variant, key, [expression])
    return expression


def _rule_from(variants: Table, variant: Table) -> SpecializationRule | None:
    if "specialize" not in variant.entries:
        return None
    rule = SpecializationRule.read(variant.table("specialize"))
    others = [name for name in variants.entries if name != variant.keys[-1]]
    if rule.fallback and rule.fallback not in others:
        raise rule.origin.refusal("fallback", unknown("variant", rule.fallback, others))
    return rule


def _spaces_from(variant: Table) -> dict[str, KnobSpace]:
    """A knob that a space omits takes all its values, or its values in the `like` space."""
    full: KnobValues = dict.fromkeys(COMMON_KNOBS, (1,))
    full |= knobs_from(variant.table("knobs"))
    spaces = dict.fromkeys(("quick", "default", "full"), KnobSpace(full))
    tables = variant.table("spaces")
    for index, name in enumerate(tables.entries):
        table, model = tables.table(name), KnobSpace(full)
        if isinstance(like := table.entries.get("like"), str):  # A list would be a knob's values.
            if like not in (earlier := list(tables.entries)[:index]):
                raise table.refusal("like", unknown("earlier space", like, earlier))
            table = replace(table, entries={k: v for k, v in table.entries.items() if k != "like"})
            model = spaces[like]
        own = _space_from(table, full)
        where = own.where if "where" in table.entries else model.where
        spaces[name] = KnobSpace(model.knobs | own.knobs, where, table)
    return spaces


def _space_from(table: Table, full: KnobValues) -> KnobSpace:
    """Returns a space with only the knobs that the table names."""
    table.allow_only([*full, "where"])
    where = table.value("where", tuple[str, ...], ())
    check_syntax(table, "where", where)
    return KnobSpace(knobs_from(table, full), where, table)
