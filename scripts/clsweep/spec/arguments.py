# SPDX-License-Identifier: BSD-3-Clause
"""A kernel's arguments, as a step of op.toml declares them."""

import re
from dataclasses import dataclass, replace
from typing import Literal

from clsweep.spec.knobs import NAME
from clsweep.support import bindings
from clsweep.support.errors import RefusalError, unknown

# The host's name for each scalar type of OpenCL C. `real` is the design's precision.
TYPES = {
    **{"char": "i8", "short": "i16", "int": "i32", "long": "i64"},
    **{"uchar": "u8", "ushort": "u16", "uint": "u32", "ulong": "u64"},
    **{"half": "f16", "float": "f32", "double": "f64", "real": "real"},
}

_ARGUMENT = re.compile(
    rf"(?P<type>[\w ]+?)(?: ?(?P<star>\*) ?(?:(?:const|_*restrict_*) )*| )(?P<name>{NAME})"
    r"(?: ?= ?(?P<expression>.+)| ?\[(?P<copies>.+)\])?"
)
_IMAGE = re.compile(r"(?:_*(?P<access>read_only|write_only|read_write) )?(?P<kind>image\w+_t)")
_SPACES = ("global", "constant", "local")
_FORMS = '"const real* x", "uint n", "float step = 1.0 / n" or "local float* tile = BLOCKDIM"'


@dataclass(frozen=True)
class Argument:
    name: str
    declaration: str  # The text that stands in the kernel's signature.
    source: str  # The host passes this buffer, or this expression's value.
    kind: Literal["buffer", "scalar", "local", "sampler", "null"]
    type: str | None  # The element type is a value of TYPES, or None for a typedef or struct.
    copies: str = ""  # This expression, if any, counts the buffers NAME_0, NAME_1 and so on.
    image: str = ""  # The kernel gets the buffer as this kind of image, such as image2d_t.
    lanes: int | None = 1  # A vector by value has several, and a struct by value has None.

    def copy(self, number: int) -> "Argument":
        name = f"{self.name}_{number}"
        declaration = f"{self.declaration}_{number}"
        return replace(self, name=name, declaration=declaration, source=name, copies="")

    @property
    def is_buffer(self) -> bool:
        return self.kind == "buffer"

    @property
    def is_constant(self) -> bool:
        words = self.declaration.partition("*")[0].split()
        return not {"const", "constant", "read_only"}.isdisjoint(words)

    @property
    def is_computed(self) -> bool:
        """Whether `source` is an expression."""
        return self.kind in ("scalar", "local")

    def describe(self, precision: str) -> object:
        if self.kind in ("sampler", "null"):
            return {"sampler": self.source} if self.source else None
        if self.is_buffer or (self.kind, self.type, self.lanes) == ("scalar", "i32", 1):
            return self.source
        key = "local" if self.kind == "local" else "value"
        return {"type": precision if self.type == "real" else self.type, key: self.source}


def argument_from(text: str) -> Argument:
    malformed = RefusalError(f"found {text!r}, expected the form of {_FORMS}")
    if not (found := _ARGUMENT.fullmatch(" ".join(text.split()))):
        raise malformed
    name, expression = found["name"], found["expression"]
    space, qualifiers, base = _parts_of(found["type"])
    if not base or (space == "local" and not (expression and found["star"])):
        raise malformed
    if found["star"] and space != "local" and not re.fullmatch(NAME, expression or name):
        raise malformed
    if found["copies"] and not found["star"]:
        raise malformed
    if not found["star"]:
        return _by_value(name, base, expression)
    scalar = _without_lanes(base)
    if expression == "NULL" and space != "local":
        return Argument(name, f"{space} {qualifiers}{base}* {name}", "", "null", None)
    if space != "local":
        declaration = f"{space} {qualifiers}{base}* restrict {name}"
        source, copies = expression or name, found["copies"] or ""
        return Argument(name, declaration, source, "buffer", TYPES.get(scalar), copies)
    if scalar not in TYPES or base == "realv":
        raise unknown("type of local memory", base, TYPES)
    lanes = base.removeprefix(scalar).replace("3", "4")  # A vector of three has room for four.
    count = f"({expression}) * {lanes}" if lanes else expression
    return Argument(name, f"local {base}* restrict {name}", count, "local", TYPES[scalar])


def _by_value(name: str, base: str, expression: str | None) -> Argument:
    source = expression or name
    if base in TYPES:
        return Argument(name, f"const {base} {name}", source, "scalar", TYPES[base])
    if base == "sampler_t":
        if not expression:
            raise RefusalError(f'found no sampler for {name}, such as "= CLK_FILTER_LINEAR"')
        sampler = bindings.call("checked_sampler", expression)
        return Argument(name, f"sampler_t {name}", sampler, "sampler", None)
    image, scalar = _IMAGE.fullmatch(base), _without_lanes(base)
    if not (image or base.startswith("struct ") or (scalar in TYPES and base != "realv")):
        raise RefusalError(
            f"{unknown('scalar type', base, TYPES)}; a struct is declared as `struct {base} {name}`"
        )
    if not re.fullmatch(NAME, source):
        raise RefusalError(f"found {source!r} for {base} {name}, expected an operand's name")
    if image:
        declaration = f"{image['access'] or 'read_only'} {image['kind']} {name}"
        return Argument(name, declaration, source, "buffer", None, image=image["kind"])
    lanes = int(base.removeprefix(scalar)) if scalar in TYPES else None
    kind = TYPES.get(scalar, "u8")
    return Argument(name, f"const {base} {name}", source, "scalar", kind, lanes=lanes)


def _without_lanes(base: str) -> str:
    return re.sub(r"(2|3|4|8|16|(?<=real)v)$", "", base)


def _parts_of(text: str) -> tuple[str, str, str]:
    """Splits a type into its address space, its qualifiers and its short name."""
    words = [word[2:] if word[2:] in (*_SPACES, "private") else word for word in text.split()]
    space = next((word for word in words if word in _SPACES), "global")
    qualifiers = "".join(f"{word} " for word in ("const", "volatile") if word in words)
    rest = [word for word in words if word not in (*_SPACES, "private", "const", "volatile")]
    if {"unsigned", "signed", "short", "long"} & set(rest):
        sizes = [word for word in rest if word not in ("unsigned", "signed", "int")]
        return space, qualifiers, ("u" if "unsigned" in rest else "") + (" ".join(sizes) or "int")
    return space, qualifiers, " ".join(rest)
