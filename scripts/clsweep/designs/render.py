# SPDX-License-Identifier: BSD-3-Clause
"""The text of a design's two files."""

import dataclasses
import functools
import json
import re
import traceback
from pathlib import Path

import jinja2
from jinja2.sandbox import SandboxedEnvironment

from clsweep.designs import strassen
from clsweep.designs.filters import FILTERS
from clsweep.designs.macros import PLAIN_VALUE, with_values
from clsweep.designs.point import Point
from clsweep.designs.sources import Sources
from clsweep.spec.knobs import in_c
from clsweep.spec.operation import SCHEMA, Operation
from clsweep.spec.steps import Launch, launches_in
from clsweep.spec.targets import HLS_SOURCE
from clsweep.support.errors import RefusalError, say, suggestion, unknown
from clsweep.support.files import read_json, read_text
from clsweep.support.resources import KERNELS, built_in_operations

_REALS = {"f32": "float", "f64": "double"}
_FOR_PLAIN_C = "if it is plain OpenCL C, write `source` in place of `template` in op.toml"
# This matches nested braces, as in `float sums[2][2] = {{0}}`.
_INITIALIZER = re.compile(r"=\s*(\{\{[-+\d.,\s]+\}\})")
_STRASSEN = {"formula_terms": strassen.formula_terms, "shared_products": strassen.shared_products}


class Renderer:
    def __init__(self, operation: Operation) -> None:
        self._operation = operation
        self._templates = SandboxedEnvironment(
            loader=jinja2.FunctionLoader(self._load),
            undefined=_Undefined,
            trim_blocks=True,
            lstrip_blocks=True,
            keep_trailing_newline=True,
        )
        self._templates.filters.update(FILTERS)
        self._sources: dict[tuple[str, str], Sources] = {}

    def kernel(self, point: Point) -> str:
        variant = point.variant
        given = [*variant.knobs, *variant.defines]
        sources = self._sources.setdefault(
            (variant.name, point.target),
            Sources(self._operation.folder, variant.build_options, given),
        )
        if not variant.sources:
            text = self._rendered(point)
            for launch in variant.launches if point.target == "amd-fpga" else ():
                if launch.loops and f"{launch.kernel}_item(" not in text:
                    problem = "found true, expected it only for a kernel from common.each_item"
                    raise launch.origin.refusal("loops", problem)
            return sources.with_headers(text, self._operation.folder / variant.template)
        files = self._operation.source_files(variant)
        text = sources.joined(*files)
        for launch in variant.launches:
            for name in (n for n in launch.defines if with_values(text, {n: "?"}) != text):
                problem = "the source defines it too; put that definition within an #ifndef"
                raise launch.origin.table("defines").refusal(name, problem)
        defines = "".join(
            f"#define {name} {value}\n"
            for name, value in point.defines.items()
            if not PLAIN_VALUE.fullmatch(str(value))
        )
        mark = sources.mark(files[0], 1) if defines else ""
        return defines + mark + with_values(text, point.defines)

    def _rendered(self, point: Point) -> str:
        fixed = point.specialization
        knobs = {name: in_c(value) for name, value in point.knobs.items()}
        names = knobs | {
            "knobs": knobs,
            "precision": point.precision,
            "real": _REALS.get(point.precision, ""),
            "target": point.target,
            "requires": point.variant.requires,
            "built_in": point.variant.is_built_in,
            "max_registers": point.evaluate(point.variant.max_registers),
            "dimensions": fixed.dimensions if fixed else {},
            "tables": fixed.tables if fixed else {},
            "strassen": _STRASSEN,
            "required_group_size": point.required_group_size,
            "steps": _Launches({launch.kernel: launch for launch in launches_in(point.steps)}),
        }
        try:
            return self._templates.get_template(point.variant.template).render(names)
        except jinja2.TemplateNotFound as error:
            problem = unknown("template", str(error.name), self._template_names())
            if error.name == point.variant.template:
                raise point.variant.origin.refusal("template", problem) from error
            raise RefusalError(f"{self._place_of(error, point)}: {problem}") from error
        except RecursionError as error:
            place = self._place_of(error, point)
            raise RefusalError(f"{place}: a template or macro calls itself without end") from None
        except (jinja2.TemplateError, ArithmeticError, TypeError, ValueError) as error:
            undefined = re.fullmatch(r"'(\w+)' is undefined", str(error))
            hint = suggestion(undefined[1], names) if undefined else ""
            hint += "" if point.variant.template.endswith(".j2") else f"; {_FOR_PLAIN_C}"
            raise RefusalError(f"{self._place_of(error, point)}: {error}{hint}") from error

    def description(self, point: Point) -> str:
        variant = point.variant
        description: dict[str, object] = {
            "schema": SCHEMA,
            "operation": self._operation.name,
            "variant": variant.name,
            "precision": point.precision,
            "target": point.target,
            "knobs": point.knobs,
            "build_options": point.build_options,
            "layouts": [layout.describe() for layout in variant.layouts],
            "scratch": [
                dataclasses.asdict(buffer)
                | ({"type": point.precision} if buffer.type == "real" else {})
                for buffer in variant.scratch
            ],
            "steps": [step.describe(point.precision) for step in point.steps],
        }
        if on_sizes := list(filter(variant.sizes_in, variant.constraints)):
            description["constraints"] = on_sizes
        if lengths := self._operation.length_of:
            description["lengths"] = lengths
        if operands := self._operands_of(point):
            description["operands"] = operands
        if variant.unaligned_inputs and point.target == "cpu":
            description["unaligned_inputs"] = True
        if variant.calling_thread and point.target == "cpu":
            description["calling_thread"] = True
        if variant.requires or variant.extensions:
            description["requires"] = [*variant.requires, *variant.extensions]
        if variant.requires:
            description["forms"] = variant.forms
        if variant.source_file == HLS_SOURCE:
            description["source"] = HLS_SOURCE
        if variant.images:
            description["images"] = {n: dataclasses.asdict(i) for n, i in variant.images.items()}
        for incumbent in (each for each in self._operation.variants.values() if each.is_incumbent):
            description["incumbent"] = incumbent.name
        if registers := point.evaluate(variant.max_registers):
            description["max_registers"] = registers
        if point.specialization:
            description["specialized_on"] = point.specialization.describe()
        return json.dumps(description, indent=2) + "\n"

    @functools.cached_property
    def _built_in_operands(self) -> dict[str, object]:
        folder = built_in_operations().get(self._operation.name)
        return read_json(folder / "operands.json") if folder else {}

    def _operands_of(self, point: Point) -> dict[str, object]:
        """A built-in operation has operands.json. A script's operands are its steps' buffers."""
        operation, variant = self._operation, point.variant
        is_borrowed = not operation.case_script and (KERNELS / variant.template).is_file()
        if variant.is_built_in or is_borrowed:
            return self._built_in_operands
        if variant.layouts or not operation.case_script:
            return {}
        scratch = {buffer.name for buffer in variant.scratch}
        buffers = [a for step in variant.launches for a in step.arguments if a.is_buffer]
        written = {each.source for each in buffers if not each.is_constant}
        return {
            each.source: {"role": "updated" if each.source in written else "input"}
            | ({"type": each.type.replace("real", point.precision)} if each.type else {})
            for each in buffers
            if each.source not in scratch
        }

    def _load(self, name: str) -> tuple[str, str, None] | None:
        for file in (self._operation.folder / name, KERNELS / name):
            if file.is_file():
                text = read_text(file)
                _warn_of_initializers(file, text)
                return text, str(file), None
        return None

    def _template_names(self) -> list[str]:
        own = (file.name for file in self._operation.folder.glob("*.j2"))
        return [*sorted(own), *sorted(f"common/{f.name}" for f in KERNELS.glob("common/*.j2"))]

    def _place_of(self, error: Exception, point: Point) -> str:
        """Jinja puts template lines into the traceback. An operation's own lines come first."""
        frames = traceback.extract_tb(error.__traceback__)
        lines = [f"{at.filename}:{at.lineno}" for at in frames if not at.filename.endswith(".py")]
        own = [line for line in lines if not line.startswith(str(KERNELS / "common"))]
        return (own or lines or [point.variant.template])[-1]


def _warn_of_initializers(file: Path, text: str) -> None:
    for found in _INITIALIZER.finditer(text):
        line = text.count("\n", 0, found.start(1)) + 1
        problem = f"Jinja takes {found[1]} for an expression, and drops its braces"
        say(f"warning: {file}:{line}: {problem}; {_FOR_PLAIN_C}")


class _Undefined(jinja2.StrictUndefined):
    @property
    def _undefined_message(self) -> str:
        owner = self._undefined_obj
        known = owner if isinstance(owner, dict) else getattr(owner, "__dict__", ())
        message = super()._undefined_message
        if isinstance(owner, jinja2.environment.TemplateModule):
            message = f"{owner.__name__} has no macro {self._undefined_name!r}"
        return message + suggestion(str(self._undefined_name), known)


class _Launches(dict[str, Launch]):
    """A variant's launches by kernel name, for its template."""

    def __missing__(self, kernel: str) -> Launch:
        raise ValueError(f"among the steps of op.toml, {unknown('kernel', kernel, self)}")
