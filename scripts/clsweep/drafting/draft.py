# SPDX-License-Identifier: BSD-3-Clause
"""A first op.toml and case.py for a kernel, of which only the source is known."""

import keyword
import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from clsweep.cases.structs import field_types
from clsweep.designs.sources import Sources
from clsweep.drafting import files
from clsweep.drafting.parameters import Element, Parameter
from clsweep.drafting.signature import Signature, signature_in
from clsweep.spec.images import Image
from clsweep.spec.knobs import KnobValue
from clsweep.support.errors import RefusalError, prefixed

_EXTENTS = {1: 1 << 20, 2: 512, 3: 64}  # The keys are the launch's number of dimensions.
_SIDES: dict[int, list[KnobValue]] = {1: [16, 64, 256], 2: [4, 16], 3: [2, 4]}
_LARGEST_IMAGE_SIDE = 2048  # Every device with images has room for this, in any dimension.
_SAMPLER = "CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST"
_CHANNELS = {"ui": "UNSIGNED_INT32", "i": "SIGNED_INT32", "h": "HALF_FLOAT"}
_IMAGE_AXES = {"image1d_array_t": 2, "image2d_array_t": 3, "image2d_array_depth_t": 3}


@dataclass
class Array:
    """A buffer or an image of the case."""

    length: list[str]  # The length is the product of these sizes and numbers.
    element: Element
    is_output: bool
    content: str = ""  # This Python expression gives the elements, which are else drawn.

    @property
    def elements(self) -> list[str]:
        """The library counts structs in words."""
        dtype = self.element.dtype
        return [*self.length, *times(len(field_types(dtype)) if dtype.names else 1)]


@dataclass
class Draft:
    signature: Signature
    sources: Sequence[Path]
    options: str
    sizes: dict[str, int] = field(default_factory=dict)
    knobs: dict[str, list[KnobValue]] = field(default_factory=dict)
    reference: dict[str, KnobValue] = field(default_factory=dict)
    constraints: list[str] = field(default_factory=list)
    work_items: list[str] = field(default_factory=list)
    group_size: list[str] = field(default_factory=list)
    arrays: dict[str, Array] = field(default_factory=dict)
    images: dict[str, Image] = field(default_factory=dict)
    local_counts: dict[str, str] = field(default_factory=dict)
    values: dict[str, object] = field(default_factory=dict)  # These numbers are passed by value.
    is_guessed: bool = True

    def files(self, folder: Path) -> dict[str, str]:
        """Returns the text of each drafted file by its name. The sources stay where they are."""
        if not any(array.is_output for array in self.arrays.values()):
            kernel = self.signature.kernel
            raise RefusalError(f"{self.sources[-1]}: found no buffer that {kernel} may write to")
        paths = [os.path.relpath(file.resolve(), folder.resolve()) for file in self.sources]
        parameters = self.signature.parameters
        elements = [each.element for each in parameters]
        elements += [array.element for array in self.arrays.values()]
        used = {factor for array in self.arrays.values() for factor in array.length}
        names = {
            "name": files.name_of_operation(folder),
            "draft": self,
            "source": paths if paths[1:] else paths[0],
            "precisions": files.precisions_of(elements),
            "arguments": list(map(self._argument, parameters)),
            "variables": {size: _variable_for(size) for size in self.sizes if size in used},
            "structs": {each.name: each.dtype for each in elements if each.is_struct},
            "structs_by_value": [
                p for p in parameters if p.kind == "value" and p.element.is_struct
            ],
        }
        return files.rendered("draft", names)

    def pass_by_value(self, parameter: Parameter, number: float) -> None:
        """A vector gets the number in all its lanes."""
        name, lanes = files.name_in_expressions(parameter.name), parameter.element.lanes
        self.values[name] = [number] * lanes if lanes > 1 else number

    def _argument(self, parameter: Parameter) -> str:
        name = parameter.name
        given = {
            "value": files.name_in_expressions(name),
            "local": self.local_counts.get(name),
            "sampler": _SAMPLER,
        }.get(parameter.kind, name)
        return parameter.declaration() + (f" = {given}" if given != name else "")


def signature_of(
    sources: Sequence[Path],
    kernel: str | None,
    options: str,
    extensions: Sequence[str],
    known: dict[str, KnobValue] | None = None,
) -> Signature:
    text = Sources(sources[0].parent, options).joined(*sources)
    with prefixed(f"{sources[-1]}: "):
        return signature_in(text, kernel, options, extensions, known or {})


def guessed_draft(signature: Signature, sources: Sequence[Path], options: str) -> Draft:
    draft = Draft(signature, sources, options)
    values = [each for each in signature.parameters if each.kind == "value"]
    counts = [files.name_in_expressions(each.name) for each in values if _is_size(each)]
    taken = [each.name for each in signature.parameters]
    spare = (files.unused_name(f"n{axis}", taken) for axis in "xyz")
    draft.work_items = [*counts, *spare][: signature.dimensions]
    extent = _EXTENTS[signature.dimensions]
    if any(each.kind == "image" for each in signature.parameters):
        extent = min(extent, _LARGEST_IMAGE_SIDE // 8)
    draft.sizes = dict.fromkeys([*draft.work_items, *counts], extent)
    _guess_group(draft)
    for each in signature.parameters:
        if each.kind == "buffer":
            length = [*draft.work_items, *times(each.element.lanes)]
            draft.arrays[each.name] = Array(length, each.element, not each.is_constant)
        elif each.kind == "image":
            _guess_image(draft, each)
        elif each.kind == "local":
            items = draft.group_size if signature.group_macros is None else ["1024"]
            draft.local_counts[each.name] = " * ".join([*items, *bytes_of_struct(each.element)])
        elif each.kind == "value" and not (_is_size(each) or each.element.is_struct):
            draft.pass_by_value(each, 1.0 if each.element.dtype.kind == "f" else 0)
    return draft


def times(count: int) -> list[str]:
    return [str(count)] if count > 1 else []


def bytes_of_struct(element: Element) -> list[str]:
    """Local memory for structs is counted in bytes."""
    return times(element.bytes if element.is_struct else 1)


def _is_size(value: Parameter) -> bool:
    element = value.element
    is_integer = element.dtype.kind in "iu" and element.lanes == 1 and element.bytes >= 4
    return is_integer and "offset" not in value.name.lower()


def _guess_group(draft: Draft) -> None:
    signature = draft.signature
    axes = "xyz"[: signature.dimensions]
    draft.knobs = {name: [value] for name, value in signature.missing.items()}
    # Kernels that were written for Kernel Tuner know their group by these names.
    usual = [f"block_size_{axis}" for axis in axes]
    own = ["BLOCKDIM"] if axes == "x" else [f"BLOCKDIM_{axis.upper()}" for axis in axes]
    if signature.group_macros is not None:
        draft.group_size, varied = ["0"] * len(axes), signature.group_macros
    else:
        is_usual = usual[0] in signature.missing | signature.macros
        draft.group_size = varied = usual if is_usual else own
    for name in varied:
        given = [signature.macros[name]] if name in signature.macros else []
        draft.knobs[name] = list(dict.fromkeys([*given, *_SIDES[len(axes)]]))


def _guess_image(draft: Draft, parameter: Parameter) -> None:
    kind = parameter.image.split()[-1]
    axes = _IMAGE_AXES.get(kind) or int(kind[len("image")])
    extents = draft.work_items
    size = [" * ".join(extents)] if axes == 1 else [*extents, extents[-1], "1"][:axes]
    verb = "read" if parameter.is_constant else "write"
    called = (
        name for end, name in _CHANNELS.items() if f"{verb}_image{end}" in draft.signature.calls
    )
    channel = "FLOAT" if f"{verb}_imagef" in draft.signature.calls else next(called, "FLOAT")
    image = Image(kind, f"{'DEPTH' if 'depth' in kind else 'RGBA'} {channel}", tuple(size))
    element, count = image.pixel()
    length = [*(factor for each in size for factor in each.split(" * ")), *times(count)]
    draft.images[parameter.name] = image
    draft.arrays[parameter.name] = Array(
        length, Element.stored_as(element), not parameter.is_constant
    )


def _variable_for(size: str) -> str:
    return f"{size}_" if keyword.iskeyword(size) or size in ("given", "np") else size
