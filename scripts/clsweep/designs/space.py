# SPDX-License-Identifier: BSD-3-Clause
"""Which designs a request stands for."""

import dataclasses
import difflib
import math

from clsweep.designs.macros import defined_in, definitions_in
from clsweep.designs.points import Family, Points
from clsweep.designs.request import SpaceRequest
from clsweep.designs.sources import Sources
from clsweep.designs.vendor_rules import takes_simd
from clsweep.spec.knobs import KnobValues, like, values_in
from clsweep.spec.operation import Operation
from clsweep.spec.specialization import Specialization
from clsweep.spec.targets import FPGA_TARGETS, HLS_SOURCE
from clsweep.spec.variant import Variant
from clsweep.support.errors import RefusalError, say, unknown

MAX_SWEPT = 10_000
MAX_SEARCHED = 1_000_000
# The limit applies before constraints, which at worst are tried on every combination.
MAX_COMBINATIONS = 1_000_000_000


def points_of(
    operation: Operation, request: SpaceRequest, limit: int = MAX_SWEPT, quietly: bool = False
) -> Points:
    """Unless `quietly` is set, notes name the designs that were asked for and are left out."""
    # The module needs NumPy, which is slow to import.
    from clsweep.designs.selection import Selection

    specializations = _specializations(operation, _variants_for(operation, request), request)
    variants = [operation.variants[name].for_target(request.target) for name in specializations]
    for variant in variants:
        if variant.source_file == HLS_SOURCE and request.target != "amd-fpga":
            raise RefusalError(f"variant {variant.name} is in HLS C++, and needs --target amd-fpga")
    values = {variant.name: _values_for(operation, variant, request) for variant in variants}
    known_knobs = {knob: None for knobs in values.values() for knob in knobs}
    for knob in (each for each in request.knobs if each not in known_knobs):
        if knob == "SIMD" and request.target != "intel-fpga":
            raise RefusalError("the knob SIMD needs --target intel-fpga")
        for other in operation.variants.values():
            if knob in other.knobs:
                raise RefusalError(f"the knob {knob} needs --variant {other.name}")
        macros = [name for variant in variants for name in _macros_of(operation, variant)]
        # A source may have hundreds of macros, so only the nearest is listed.
        raise unknown("knob", knob, [*known_knobs, *difflib.get_close_matches(knob, macros, n=1)])
    combinations = sum(math.prod(map(len, knobs.values())) for knobs in values.values())
    if combinations > MAX_COMBINATIONS:
        raise RefusalError(
            f"found {combinations:,} combinations of knobs, expected at most {MAX_COMBINATIONS:,} "
            "before constraints; narrow them with --variant or --knob"
        )

    families: list[Family] = []
    room = limit
    for variant in variants:
        named = () if variant.is_incumbent else request.knobs
        asked = dataclasses.replace(variant, declared=(*variant.declared, *named))
        selection = Selection(asked, values[variant.name], request)
        for fixed in specializations[variant.name]:
            for precision in request.precisions:
                families.append(selection.family(precision, fixed, room))
                if (room := room - len(families[-1].choices)) < 0:
                    raise _too_many(limit)
        if specializations[variant.name] and not quietly:
            selection.report()
    points = Points(families)
    if not points:
        where = (text for each in variants for text in request.space_of(each).where)
        by_width = any("vector_bytes" in text for text in where)
        width = f" with vector_bytes = {request.vector_bytes}" if by_width else ""
        precisions = f", in {' or '.join(request.precisions)}" if operation.precisions else ""
        raise RefusalError(
            f"found no valid design in this space{precisions}{width}; "
            "each variant's constraints are in the operation's op.toml"
        )
    return points


def _too_many(limit: int) -> RefusalError:
    advice = f", or let `tune` search up to {MAX_SEARCHED:,}" if limit < MAX_SEARCHED else ""
    return RefusalError(
        f"found over {limit:,} valid designs, expected at most {limit:,} designs; "
        f"narrow the space with --variant or --knob{advice}"
    )


def _variants_for(operation: Operation, request: SpaceRequest) -> list[Variant]:
    for name in request.variants:
        if name not in operation.variants:
            raise unknown("variant", name, operation.variants)
    wants_baseline = request.space != "default" or request.target in FPGA_TARGETS
    chosen = [operation.variants[name] for name in request.variants] or [
        variant
        for variant in operation.variants.values()
        if request.target in variant.targets and (wants_baseline or not variant.baseline)
    ]
    if not chosen:
        raise RefusalError(f"{operation.name} has no variant for the target {request.target}")
    having = [variant for variant in chosen if request.space in variant.spaces]
    lacking = [variant for variant in chosen if request.space not in variant.spaces]
    others = [each for each in operation.variants.values() if request.space in each.spaces]
    if not others:
        spaces = (space for variant in chosen for space in variant.spaces)
        names = dict.fromkeys(space.removesuffix("_fpga") for space in spaces)
        raise unknown("space", request.space, names)
    if not having and not request.variants:
        ways = f"--variant {others[0].name} or --target {' or '.join(others[0].targets)}"
        raise RefusalError(f"the space {request.space} needs {ways}")
    if request.variants and lacking:
        raise RefusalError(f"variant {lacking[0].name} has no space {request.space}")
    is_choice = request.variants or request.space == "full"
    return having if is_choice else suited_to(request.gpu_kind, having)


def suited_to(gpu_kind: str, variants: list[Variant]) -> list[Variant]:
    """Leaves out the variants that require what the GPU lacks, unless no variant would remain."""
    lacks = {"nvidia": set(), "warpless": {"warps", "matrix_units"}}.get(gpu_kind, {"matrix_units"})
    return [variant for variant in variants if lacks.isdisjoint(variant.requires)] or variants


def _specializations(
    operation: Operation, variants: list[Variant], request: SpaceRequest
) -> dict[str, list[Specialization | None]]:
    """Lists each variant's specializations, and adds fallbacks where a case is too large."""
    found: dict[str, list[Specialization | None]] = {}
    waiting = list(variants)
    while waiting:
        variant = waiting.pop(0)
        if variant.name in found:
            continue
        if not (rule := variant.specialize):
            found[variant.name] = [None]
            continue
        found[variant.name] = []
        if not request.structures():
            variant.check_defines(())
        for case in request.structures():
            variant.check_defines(case["dimensions"])
            if obstacle := rule.obstacle(case):
                stand_in = f"; {rule.fallback} stands in" if rule.fallback else ""
                say(f"{variant.name}: left out, the case {obstacle}{stand_in}")
                waiting += [operation.variants[rule.fallback]] if rule.fallback else []
            elif rule.apply(case) not in found[variant.name]:
                found[variant.name].append(rule.apply(case))
    return found


def _macros_of(operation: Operation, variant: Variant) -> set[str]:
    """Lists the macros that --knob may replace."""
    if not variant.sources:
        return set()
    code = Sources(operation.folder, variant.build_options).joined(*operation.source_files(variant))
    return defined_in(code) | definitions_in(variant.build_options).keys()


def _values_for(operation: Operation, variant: Variant, request: SpaceRequest) -> KnobValues:
    knobs = request.space_of(variant).knobs
    if variant.is_incumbent:
        return knobs
    if "SIMD" in request.knobs and takes_simd(variant, request.target):
        knobs = knobs | {"SIMD": ()}
    asked = {k: like(k, request.knobs[k], each) for k, each in knobs.items() if k in request.knobs}
    if strangers := [name for name in request.knobs if name not in knobs]:
        macros = _macros_of(operation, variant) - variant.defines.keys()
        asked |= {
            name: values_in(name, request.knobs[name]) for name in strangers if name in macros
        }
    if empty := [knob for knob, values in asked.items() if not values]:
        raise RefusalError(f"knob {empty[0]}: found no values, expected at least one")
    return knobs | asked
