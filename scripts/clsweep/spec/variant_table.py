# SPDX-License-Identifier: BSD-3-Clause
"""Reads and checks a variant's table in op.toml."""

import re
from dataclasses import replace

from clsweep.spec.expressions import check_names, check_syntax
from clsweep.spec.images import images_from, with_pixel_types
from clsweep.spec.knobs import COMMON_KNOBS, KnobValues, knobs_from
from clsweep.spec.sharing import resolved_variant, targets_with_changes
from clsweep.spec.specialization import SpecializationRule
from clsweep.spec.steps import Expression, defines_from, layout_from, scratch_from, steps_from
from clsweep.spec.targets import FORMS, HLS_SOURCE, REQUIREMENTS, TARGETS
from clsweep.spec.variant import KnobSpace, Variant
from clsweep.support.errors import unknown
from clsweep.support.toml_table import NotEmpty, Table

_VARIANT_KEYS = (
    *("template", "targets", "baseline", "constraints", "local_bytes", "knobs", "spaces"),
    *("specialize", "build_options", "requires", "max_registers", "layouts", "scratch", "steps"),
    *("source", "defines", "on_amd", "on_intel", "unaligned_inputs", "forms", "calling_thread"),
    "images",
)


def variant_from(document: Table, name: str, has_reals: bool) -> Variant:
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
        taken = {*variant.declared, *(() if holder is table else variant.defines)}
        for name in defines.keys() & taken:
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
