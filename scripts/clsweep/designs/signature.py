# SPDX-License-Identifier: BSD-3-Clause
"""What the text of a plain kernel tells of its parameters, its launch and its knobs.

The text is read without a preprocessor, so the result is a draft for a person to correct.
"""

import contextlib
import re
from dataclasses import dataclass

from clsweep.designs.sources import without_comments
from clsweep.spec.arguments import TYPES, argument_from
from clsweep.spec.knobs import NAME, KnobValue
from clsweep.support.errors import RefusalError, unknown

_ATTRIBUTE = r"__attribute__\s*\(\((?:[^()]|\((?:[^()]|\([^()]*\))*\))*\)\)"
_KERNEL = re.compile(rf"\b_*kernel\s+(?:{_ATTRIBUTE}\s*)*void\s+({NAME})\s*\(([^{{;]*)\)\s*\{{")
_GROUP = re.compile(r"reqd_work_group_size\s*\(([^,]+),([^,]+),([^,]+?)\)\s*\)\s*\)")
_AXIS = re.compile(r"get_(?:global|group|local)_id\s*\(\s*([012])")
_DEFAULT = re.compile(rf"#\s*ifndef\s+({NAME})\s*\n\s*#\s*define\s+\1[ \t]+([\w.+-]+)[ \t]*\n")
_NUMBER = re.compile(rf"#\s*define\s+({NAME})[ \t]+(\d+)[ \t]*\n")
# Where a name is declared, set, called or only asked for, it is no macro that must be given.
_NOT_MISSING = (
    rf"\b(?!(?:return|else|case|if|elif|unroll)\b){NAME}[ \t]+(?=({NAME}))",
    rf"\b({NAME})(?=\s*(?:[(\[:]|[-+*/|&^]?=[^=]|\+\+|--)|[ \t]+{NAME})",
    rf"(?:\.|->|#|defined\s*\()\s*({NAME})",
)
_OF_OPENCL = re.compile(
    rf"(?:{'|'.join(TYPES)}|bool|size_t)\d*|(?:CLK|CL|cl|FLT|DBL|HALF|M|FP|_)_\w+|\w+_(?:MAX|MIN)"
    r"|INFINITY|NAN|MAXFLOAT|HUGE_VALF?|NULL|true|false|void|const|return|break|continue|else|do"
    r"|enable|unroll|restrict|kernel|unsigned"
)


@dataclass(frozen=True)
class Parameter:
    name: str
    type: str  # A scalar type of OpenCL C.
    kind: str  # The kinds are the same as an Argument's.
    lanes: int
    is_constant: bool
    written: str  # The source's spelling of the type, if `type` had to be guessed from it.


@dataclass(frozen=True)
class Signature:
    kernel: str
    parameters: list[Parameter]
    dimensions: int
    group_size: list[str]  # The list is empty if the kernel requires no size.
    defaults: dict[str, KnobValue]  # The macros that the source defines unless they are given.
    missing: list[str]  # The macros that the source uses and never defines.
    fixed: list[str]  # The numbers that the source defines whatever is given.


def signature_in(source: str, kernel: str | None) -> Signature:
    code = re.sub(r'"[^"\n]*"', '""', without_comments(source))
    # Attributes may differ between the branches of an #if, which then stands before `void`.
    plain = re.sub(r"^\s*#.*(?:\\\n.*)*", "", code, flags=re.MULTILINE)
    heads = {found[1]: found for found in _KERNEL.finditer(plain)}
    if kernel is None and len(heads) != 1:
        advice = f"; choose one of {', '.join(heads)} with --kernel" if heads else ""
        raise RefusalError(f"found {len(heads)} kernels, expected one{advice}")
    if (head := heads.get(kernel or next(iter(heads)))) is None:
        raise unknown("kernel", str(kernel), heads)
    declarations = re.sub(_ATTRIBUTE, "", head[2]).split(",")
    parameters = [
        _parameter(text, code) for text in declarations if text.strip() not in ("", "void")
    ]
    group = _GROUP.search(plain, plain.rfind("}", 0, head.start()) + 1, head.end())
    later = _KERNEL.search(plain, head.end())
    axes = _AXIS.findall(plain[head.end() : later.start() if later else None]) or _AXIS.findall(
        plain
    )
    group_size = [" ".join(size.split()) for size in group.groups()] if group else []
    defaults = dict(_DEFAULT.findall(code))
    fixed = {name: text for name, text in _NUMBER.findall(code) if name not in defaults}
    group_size = [re.sub(NAME, lambda name: fixed.get(name[0], name[0]), t) for t in group_size]
    stated = (axis for axis, size in enumerate(group_size) if size != "1")
    dimensions = 1 + max([0, *map(int, axes), *stated])
    return Signature(
        head[1],
        parameters,
        dimensions,
        group_size[:dimensions],
        {name: _value_of(text) for name, text in defaults.items()},
        _missing_in(code, {each.name for each in parameters}),
        list(fixed),
    )


def _parameter(text: str, code: str) -> Parameter:
    text = re.sub(rf"({NAME})\s*\[\s*\]", r"* \1", " ".join(text.split()))
    if re.search(r"\b(image\w+_t|sampler_t|pipe)\b", text):
        raise RefusalError(f"found the parameter {text!r}, expected a buffer or a scalar")
    kind = "scalar" if "*" not in text else "local" if re.search(r"\b_*local\b", text) else "buffer"
    # As a buffer, a declaration may have any type.
    as_buffer = text if "*" in text else " * ".join(text.rsplit(" ", 1))
    argument = argument_from(re.sub(r"\b_*local\b", "", as_buffer))
    written = argument.declaration.partition("*")[0].split()[-1]
    scalar, lanes = _resolved(written, code, set()) or ("float", 1)
    if kind == "scalar" and lanes > 1 and written.startswith(scalar):
        raise RefusalError(f"found the parameter {text!r}, expected a buffer or a scalar")
    is_constant = bool(re.search(r"\b(const|_*constant)\b", text.partition("*")[0]))
    guessed = "" if re.fullmatch(rf"{scalar}\d*", written) else written
    return Parameter(argument.name, scalar, kind, lanes, is_constant, guessed)


def _resolved(name: str, code: str, seen: set[str]) -> tuple[str, int] | None:
    """Where a name has several definitions, a float is the likeliest, and then the fewest lanes."""
    scalar = name.rstrip("0123456789")
    if scalar in TYPES and scalar != "real":
        return scalar, int(name.removeprefix(scalar).replace("3", "4") or 1)
    if name in seen:
        return None
    seen.add(name)
    pattern = rf"typedef\s+([\w ]+?)\s+{name}\s*;|#\s*define\s+{name}[ \t]+([\w ]+?)[ \t]*\n"
    meanings = []
    for typedef, macro in re.findall(pattern, code):
        with contextlib.suppress(RefusalError):
            base = argument_from(f"{typedef or macro}* x").declaration.partition("*")[0].split()[-1]
            meanings.append(_resolved(base, code, seen))
    return min(filter(None, meanings), key=lambda each: (each[0] != "float", each[1]), default=None)


def _missing_in(code: str, parameters: set[str]) -> list[str]:
    known = {name for pattern in _NOT_MISSING for name in re.findall(pattern, code)}
    known |= set(re.findall(NAME, " ".join(re.findall(r"#\s*define\s+\w+\(([^)]*)\)", code))))
    used = dict.fromkeys(re.findall(rf"\b{NAME}", re.sub(r"#\s*include.*", "", code)))
    return [
        name for name in used if name not in known | parameters and not _OF_OPENCL.fullmatch(name)
    ]


def _value_of(text: str) -> KnobValue:
    return int(text) if re.fullmatch(r"-?(0|[1-9]\d{0,17})", text) else text
