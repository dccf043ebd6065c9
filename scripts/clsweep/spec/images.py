# SPDX-License-Identifier: BSD-3-Clause
"""The operands and scratch buffers that a variant's kernels get as images."""

from dataclasses import dataclass, replace

from clsweep.spec.steps import Expression, Launch, Step, launches_in
from clsweep.support import bindings
from clsweep.support.errors import unknown
from clsweep.support.toml_table import Table


@dataclass(frozen=True)
class Image:
    kind: str  # The kind is the type in OpenCL C, such as image2d_t.
    format: str
    size: tuple[str, ...]

    def pixel(self) -> tuple[str, int]:
        """Gives the type and the number of a pixel's elements, and refuses a malformed image."""
        element, count = bindings.call("pixel_of", self)
        return element, count


def images_from(variant: Table, steps: tuple[Step, ...]) -> dict[str, Image]:
    """Joins the table `images` with the kinds that the steps' arguments declare."""
    stated, images = variant.table("images"), dict[str, Image]()
    for launch in launches_in(steps):
        for each in (argument for argument in launch.arguments if argument.is_buffer):
            if bool(each.image) != (each.source in stated.entries):
                example = f'images.{each.source} = {{ format = "RGBA FLOAT", size = ["w", "h"] }}'
                problem = f"expected the likes of {example}" if each.image else "and it is an image"
                raise launch.origin.refusal("arguments", f"found {each.declaration}, {problem}")
            if each.image:
                images[each.source] = _image_from(stated.table(each.source), each.image)
    for name in stated.entries.keys() - images:
        raise stated.refusal(name, unknown("image", name, images))
    return images


def with_pixel_types(steps: tuple[Step, ...], images: dict[str, Image]) -> tuple[Step, ...]:
    """An image's format decides the type in which its operand is stored."""

    def typed(launch: Launch) -> Launch:
        arguments = (
            replace(each, type=images[each.source].pixel()[0]) if each.image else each
            for each in launch.arguments
        )
        return replace(launch, arguments=tuple(arguments))

    return tuple(step.with_launches(typed) for step in steps) if images else steps


def _image_from(table: Table, kind: str) -> Image:
    table.allow_only(["format", "size"])
    size = tuple(map(str, table.value("size", list[Expression])))
    image = Image(kind, table.value("format", str), size)
    with table.blaming(None):
        image.pixel()
    return image
