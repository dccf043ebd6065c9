# SPDX-License-Identifier: BSD-3-Clause
"""Which buffers reach which pointers. v++ knows a pointer only by its name in the source."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from clsweep.fpga.design import Design
from clsweep.spec.c_text import without_comments
from clsweep.support.errors import RefusalError

_PARENTHESES = r"\((?:[^()]|\((?:[^()]|\([^()]*\))*\))*\)"
_ATTRIBUTE = re.compile(rf"__attribute(?:__)?\s*{_PARENTHESES}")
_POINTER = re.compile(r"[*\[]|\b(__)?(global|constant)\b")
_INTERFACE = re.compile(r"#\s*pragma\s+HLS\s+interface\b(.*\bm_axi\b.*)", re.IGNORECASE)
_NAME = re.compile(r"(\w+)\s*(\[[^\[\]]*\]\s*)*$")


@dataclass(frozen=True)
class Pointers:
    buffers: dict[tuple[str, str], list[str]]  # The keys are a kernel and its parameter.
    swaps: list[list[str]]  # Buffers that trade names between rounds.
    ports: dict[tuple[str, str], tuple[str, str]]  # In HLS C++, pragmas give each pointer a port.


def pointers_of(design: Design) -> Pointers:
    text = _ATTRIBUTE.sub(" ", without_comments(design.source.decode(errors="replace")))
    buffers: dict[tuple[str, str], list[str]] = {}
    steps = list(_all_of(design.steps))
    for step in (step for step in steps if "kernel" in step):
        kernel, arguments = step["kernel"], step.get("arguments", [])
        readings = {
            tuple(_pairs(parameters, arguments))
            for parameters in _signatures(text, kernel)
            if len(parameters) == len(arguments)
        }
        if len(readings) != 1:
            raise RefusalError(
                f"{design.folder / design.source_file}: found {len(readings)} signatures of "
                f"{kernel} with {len(arguments)} parameters; --banks needs one that is written "
                "out, with no macro or #if for a parameter"
            )
        for parameter, buffer in readings.pop():
            buffers.setdefault((kernel, parameter), []).append(buffer)
    ports = {key: (key[0], _bundle_of(text, *key)) for key in buffers} if design.is_hls else {}
    return Pointers(buffers, [step["swap"] for step in steps if step.get("swap")], ports)


def _bundle_of(text: str, kernel: str, parameter: str) -> str:
    """A pointer without a bundle shares Vitis' default port."""
    start = re.search(rf"\bvoid\s+{kernel}\s*{_PARENTHESES}\s*\{{", text)
    body = text[start.end() if start else 0 :].replace("\\\n", " ")
    for pragma in _INTERFACE.finditer(re.split(r"\bvoid\s+\w+\s*\(", body)[0]):
        options = {key.lower(): value for key, value in re.findall(r"(\w+)\s*=\s*(\w+)", pragma[1])}
        if options.get("port") == parameter:
            return str(options.get("bundle", "gmem"))
    return "gmem"


def _all_of(steps: list[dict[str, Any]]) -> Iterator[dict[str, Any]]:
    for step in steps:
        yield step
        yield from _all_of(step.get("steps", []))


def _signatures(text: str, kernel: str) -> Iterator[list[str]]:
    for found in re.finditer(rf"\bvoid\s+{kernel}\s*({_PARENTHESES})\s*\{{", text):
        if "#" not in (inside := found[1][1:-1]):
            yield [each for each in inside.split(",") if each.strip() not in ("", "void")]


def _pairs(parameters: list[str], arguments: list[Any]) -> Iterator[tuple[str, str]]:
    """Pairs pointers with buffers. Local memory is skipped, since its argument is no name."""
    for parameter, argument in zip(parameters, arguments, strict=True):
        name = _NAME.search(parameter)
        if name and isinstance(argument, str) and _POINTER.search(parameter):
            yield name[1], argument.strip()
