# SPDX-License-Identifier: BSD-3-Clause
"""A kernel's parameters, with their types in the terms of op.toml and of NumPy."""

import re
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from clang.cindex import CursorKind, TypeKind

from clsweep.cases.case_script import dtype_of
from clsweep.drafting.compiler import Cursor, is_a
from clsweep.spec.arguments import TYPES
from clsweep.support.errors import RefusalError

Dtype = np.dtype[Any]

_SCALARS = {
    **dict.fromkeys((TypeKind.CHAR_S, TypeKind.SCHAR), "char"),
    **dict.fromkeys((TypeKind.CHAR_U, TypeKind.UCHAR, TypeKind.BOOL), "uchar"),
    **{TypeKind.SHORT: "short", TypeKind.INT: "int", TypeKind.LONG: "long", TypeKind.ENUM: "int"},
    **{TypeKind.USHORT: "ushort", TypeKind.UINT: "uint", TypeKind.ULONG: "ulong"},
    **{TypeKind.HALF: "half", TypeKind.FLOAT: "float", TypeKind.DOUBLE: "double"},
}
_ARRAYS = (TypeKind.CONSTANTARRAY, TypeKind.INCOMPLETEARRAY)
_LOCAL, _CONSTANT = 2, 3  # Clang's numbers for these address spaces.


@dataclass(frozen=True)
class Element:
    """What a parameter points to, or passes by value."""

    name: str  # The name is a scalar's, a vector's or a struct's.
    dtype: Dtype  # A vector has the type of its lanes.
    lanes: int = 1  # A vector of three has room for four.

    @staticmethod
    def named(name: str) -> "Element | None":
        """Knows OpenCL's own scalars and vectors."""
        found = re.fullmatch(r"([a-z]+)(2|3|4|8|16)?", name)
        if not found or found[1] not in TYPES.keys() - {"real"}:
            return None
        lanes = int((found[2] or "1").replace("3", "4"))
        return Element(name, np.dtype(dtype_of(TYPES[found[1]])), lanes)

    @staticmethod
    def stored_as(kind: str) -> "Element":
        """Takes one of the host's types."""
        name = next(name for name, each in TYPES.items() if each == kind)
        return Element(name, np.dtype(dtype_of(kind)))

    @property
    def bytes(self) -> int:
        return self.dtype.itemsize * self.lanes

    @property
    def is_struct(self) -> bool:
        return self.dtype.names is not None


BYTE = Element("uchar", np.dtype(np.uint8))


@dataclass(frozen=True)
class Parameter:
    name: str
    kind: Literal["buffer", "local", "value", "image", "sampler"]
    element: Element = BYTE
    is_constant: bool = True
    image: str = ""  # An image has its access and its kind here, as in "read_only image2d_t".

    def declaration(self) -> str:
        """Spells the parameter for op.toml, without the value that some kinds need."""
        element = self.element
        return {
            "buffer": f"{'const ' * self.is_constant}{element.name}*",
            "local": f"local {BYTE.name if element.is_struct else element.name}*",
            "value": f"{'struct ' * element.is_struct}{element.name}",
            "image": self.image,
            "sampler": "sampler_t",
        }[self.kind] + f" {self.name}"


def parameter_from(cursor: Cursor) -> Parameter:
    name, kind = cursor.spelling, cursor.type.get_canonical()
    if image := re.search(r"__(\w+ image\w+_t)$", kind.spelling):
        return Parameter(name, "image", is_constant="read_only" in image[1], image=image[1])
    if re.search(r"\b(pipe|queue_t|clk_event_t)\b", kind.spelling):
        raise RefusalError(f"found the pipe or queue {name}, which no design can pass")
    if kind.kind == TypeKind.OCLSAMPLER:
        return Parameter(name, "sampler")
    if kind.kind not in (TypeKind.POINTER, *_ARRAYS):
        return Parameter(name, "value", _element_of(kind))
    target = kind.get_pointee() if kind.kind == TypeKind.POINTER else kind
    space, is_constant = target.get_address_space(), target.is_const_qualified()
    while target.kind in _ARRAYS:
        target = target.element_type
    if space == _LOCAL:
        return Parameter(name, "local", _element_of(target))
    return Parameter(name, "buffer", _element_of(target), is_constant or space == _CONSTANT)


def _element_of(kind: Any) -> Element:
    if kind.kind == TypeKind.RECORD and kind.get_size() > 0:
        name = re.sub(r"\W", "_", kind.get_declaration().spelling)
        return Element(name, _dtype_of(kind))
    if kind.kind == TypeKind.EXTVECTOR:
        name = f"{_SCALARS.get(kind.element_type.get_canonical().kind)}{kind.element_count}"
        return Element.named(name) or BYTE
    return Element.named(_SCALARS.get(kind.kind, "")) or BYTE


def _dtype_of(kind: Any) -> Dtype:
    """What has no numbers of its own, such as a union or a pointer, is bytes."""
    if kind.kind == TypeKind.CONSTANTARRAY:
        return np.dtype((_dtype_of(kind.element_type.get_canonical()), (kind.element_count,)))
    size = max(kind.get_size(), 0)
    if kind.kind != TypeKind.RECORD:
        element = _element_of(kind)
        count = size // element.dtype.itemsize
        return element.dtype if count == 1 else np.dtype((element.dtype, (count,)))
    if is_a(kind.get_declaration(), CursorKind.UNION_DECL):
        return np.dtype([("bytes", np.uint8, (size,))])
    fields = list(kind.get_fields())
    spelled = enumerate(each.spelling for each in fields)
    names = [name if name.isidentifier() else f"unnamed{at}" for at, name in spelled]
    formats = [_dtype_of(each.type.get_canonical()) for each in fields]
    offsets = [each.get_field_offsetof() // 8 for each in fields]
    return np.dtype({"names": names, "formats": formats, "offsets": offsets, "itemsize": size})
