# SPDX-License-Identifier: BSD-3-Clause
"""The folder of a captured kernel: op.toml, case.py, kernel.cl and a file for each launch."""

import math
import re
import zipfile
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

import numpy as np

from clsweep.cases.case_script import MAX_ELEMENTS, Array
from clsweep.designs.sources import INCLUDE_OPTION, Sources
from clsweep.drafting import files
from clsweep.drafting.capture.groups import group_space
from clsweep.drafting.capture.launches import Argument, Launch
from clsweep.drafting.parameters import BYTE, Element, Parameter
from clsweep.drafting.signature import Signature, signature_in
from clsweep.spec.images import Image
from clsweep.support import bindings
from clsweep.support.errors import RefusalError
from clsweep.support.files import read_text

LAUNCHES = "launches"
# The names of sizes end in these words.
_OF_A_LAUNCH, _OF_AN_IMAGE = ("_x", "_y", "_z"), ("_width", "_height", "_depth")


class CapturedOperation:
    def __init__(self, name: str, kernel: str, launches: Sequence[Launch]) -> None:
        self._name, self._kernel, self.launches = name, kernel, launches
        first = launches[0]
        sources = Sources(Path(first.directory), first.options)
        source = read_text(first.folder / "source.cl")
        self._source = sources.with_headers(source, first.folder / "source.cl")
        self._options = INCLUDE_OPTION.sub("", first.options).strip()
        self._signature = self._parsed()
        self._taken = {*re.findall(r"\w+", f"{self._source} {self._options}")}
        self._sizes: dict[str, list[int]] = {}  # Each size has a value for each launch.
        self._values: dict[str, list[Array]] = {}
        self._images: dict[str, Image] = {}
        self._elements: dict[int, Element] = {}
        self._arguments = [self._argument(at, each) for at, each in enumerate(first.arguments)]
        self._work_items = self._named("global", [each.work_items for each in launches])
        self._group_size = self._stated("local", [each.group_size for each in launches])
        offsets = [each.offset for each in launches]
        self._offset = self._stated("offset", offsets) if np.any(offsets) else []

    @property
    def labels(self) -> list[str]:
        """A launch's file is named after its work-items, and labels its rows."""
        names = ["x".join(map(str, each.work_items)) for each in self.launches]
        counts = (names[: at + 1].count(name) for at, name in enumerate(names))
        return [f"{n}{f'-{c}' if c > 1 else ''}.npz" for n, c in zip(names, counts, strict=True)]

    def write(self, folder: Path, starts: Mapping[int, Sequence[Array]]) -> None:
        """`starts` has the outputs, with the bytes that each holds at the start of each launch."""
        first = self.launches[0]
        (folder / LAUNCHES).mkdir(parents=True, exist_ok=True)
        for at, (label, launch) in enumerate(zip(self.labels, self.launches, strict=True)):
            arrays = {name: np.array(each[at]) for name, each in self._sizes.items()}
            arrays |= {name: each[at] for name, each in self._values.items()}
            for memory, element in self._elements.items():
                name = first.name_of(memory)
                start = starts[memory][at] if memory in starts else launch.before(memory)
                arrays[name] = start.view(element.dtype)
                if memory in starts:
                    arrays[f"{name}.after"] = launch.after(memory).view(element.dtype)
            _save(folder / LAUNCHES / label, arrays)
        for file, text in (self._texts(starts) | {"kernel.cl": self._source}).items():
            (folder / file).write_text(text, encoding="utf-8", errors="replace")

    def _texts(self, outputs: Collection[int]) -> dict[str, str]:
        first = self.launches[0]
        axes = "XYZ"[: len(first.work_items)]
        knobs = [files.unused_name(f"GROUP_{axis}", self._taken) for axis in axes]
        is_required = any(first.required_group)
        has_local_memory = any(each.kind == "local" for each in first.arguments)
        own_groups = [math.prod(each.group_size) for each in self.launches]
        # A kernel's local memory usually grows with its group, and more of it does no harm.
        scales = has_local_memory and all(own_groups) and not is_required
        arguments = [
            (f"const {text}" if each.kind == "buffer" and each.memory not in outputs else text)
            + (" * $room" if scales and each.kind == "local" else "")
            for text, each in zip(self._arguments, first.arguments, strict=True)
        ]
        values, constraints = group_space(
            knobs, self._work_items, [each.work_items for each in self.launches]
        )
        own_group = " * ".join(map(str, self._group_size))
        names = {
            "name": self._name,
            "kernel": self._kernel,
            "precisions": files.precisions_of(self._elements.values()),
            "options": self._options,
            "extensions": self._signature.extensions if self._signature else [],
            "macros": self._signature.macros if self._signature else {},
            "images": self._images,
            "arguments": arguments,
            "work_items": self._work_items,
            "offset": self._offset,
            "own_group": [0] * len(axes) if is_required else self._group_size,
            "is_required": is_required,
            "tries_driver": any(own_groups) and not is_required and not has_local_memory,
            "room": f"ceil_div({' * '.join(knobs)}, {own_group})" if scales else "",
            "knobs": {} if is_required else values,
            "constraints": constraints,
            "sizes": list(self._sizes),
            "operands": [*map(first.name_of, self._elements), *self._values],
            "outputs": [first.name_of(memory) for memory in outputs],
        }
        return files.rendered("captured", names)

    def _parsed(self) -> Signature | None:
        """The compiler only resolves typedefs and finds macros, so a capture can do without it."""
        first = self.launches[0]
        try:
            found = signature_in(
                self._source, self._kernel, self._options, first.extensions.split()
            )
        except RefusalError:
            return None
        agrees = [each.name for each in found.parameters] == [each.name for each in first.arguments]
        return found if agrees else None

    def _element_of(self, position: int, lengths: Sequence[int]) -> Element:
        """Memory of an unknown type is bytes, and so is memory that ends within an element."""
        element = Element.named(self.launches[0].arguments[position].type.rstrip("* "))
        if element is None and self._signature:
            element = self._signature.parameters[position].element
        fits = element and all(length % element.dtype.itemsize == 0 for length in lengths)
        return element if element and fits else BYTE

    def _argument(self, position: int, argument: Argument) -> str:
        name, in_each = argument.name, [each.arguments[position] for each in self.launches]
        if argument.memory is not None:
            return self._memory_argument(position, argument, argument.memory)
        if argument.kind == "null":
            return f"{argument.type.replace(' *', '*')} {name} = NULL"
        if argument.kind == "sampler":
            normalized, *modes = argument.sampler
            sampler = bindings.call("name_of_sampler", bool(normalized), *modes)
            return f"sampler_t {name} = {sampler}"
        if argument.kind == "value":
            return self._value_argument(position, name, [bytes(each.value) for each in in_each])
        element = self._element_of(position, [])
        element = BYTE if element.is_struct else element
        counts = [[-(-each.bytes // element.bytes)] for each in in_each]
        return f"local {element.name}* {name} = {self._stated(f'{name}_count', counts, [''])[0]}"

    def _memory_argument(self, position: int, argument: Argument, memory: int) -> str:
        name, operand = argument.name, self.launches[0].name_of(memory)
        memories = [each.memories[memory] for each in self.launches]
        alias = f" = {operand}" if operand != name else ""
        if argument.kind == "buffer":
            own = self._element_of(position, [each.bytes for each in memories])
            return f"{self._elements.setdefault(memory, own).name}* {name}{alias}"
        if operand not in self._images:
            size = self._named(operand, [each.size for each in memories], _OF_AN_IMAGE)
            pixel = bindings.call("name_of_pixel_format", *memories[0].format)
            image = self._images[operand] = Image(argument.type, pixel, tuple(size))
            self._elements[memory] = Element.stored_as(image.pixel()[0])
        access = "read_write" if argument.may_read else "write_only"
        return f"{access if argument.may_write else 'read_only'} {argument.type} {name}{alias}"

    def _value_argument(self, position: int, name: str, values: list[bytes]) -> str:
        element, operand = self._element_of(position, []), files.name_in_expressions(name)
        if element.bytes != len(values[0]):
            element = Element(f"{name}_t", np.dtype([("bytes", np.uint8, (len(values[0]),))]))
        arrays = [np.frombuffer(each, element.dtype) for each in values]
        is_integer = element.dtype.kind in "iu" and element.lanes == 1
        if is_integer and all(0 <= int(each[0]) <= MAX_ELEMENTS for each in arrays):
            self._sizes[operand] = [int(each[0]) for each in arrays]
        else:
            self._values[operand] = arrays
        declaration = Parameter(name, "value", element).declaration()
        return declaration + (f" = {operand}" if operand != name else "")

    def _named(
        self, stem: str, extents: list[list[int]], ends: Sequence[str] = _OF_A_LAUNCH
    ) -> list[str]:
        """Makes sizes of the extents that each launch has, and returns their names."""
        names = []
        for end, values in zip(ends, zip(*extents, strict=True), strict=False):
            parameters = (each.name for each in self.launches[0].arguments)
            names.append(files.unused_name(stem + end, [*parameters, *self._sizes]))
            self._sizes[names[-1]] = list(values)
        return names

    def _stated(
        self, stem: str, extents: list[list[int]], ends: Sequence[str] = _OF_A_LAUNCH
    ) -> list[int] | list[str]:
        """Extents that all launches share need no names."""
        are_shared = all(each == extents[0] for each in extents)
        return extents[0] if are_shared else self._named(stem, extents, ends)


def _save(file: Path, arrays: Mapping[str, Array]) -> None:
    """Writes what np.savez would, which cannot take an array that is named `file`."""
    with zipfile.ZipFile(file, "w") as archive:
        for name, array in arrays.items():
            with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                np.save(member, array)
