# SPDX-License-Identifier: BSD-3-Clause
"""What a compiler tells of a kernel: its parameters, its launch and its macros."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from clang import cindex
from clang.cindex import CursorKind

from clsweep.designs.macros import definitions_in
from clsweep.drafting.compiler import Compiler, Cursor, Parsed, is_a
from clsweep.drafting.parameters import Parameter, parameter_from
from clsweep.spec.knobs import is_knob_name
from clsweep.support.errors import RefusalError, unknown

_OF_AN_AXIS = re.compile(r"get_(global|group|local)_id")
_PLAIN_CALL = 1  # This is Clang's number for the calling convention of all but kernels.


@dataclass(frozen=True)
class Signature:
    kernel: str
    parameters: list[Parameter]
    dimensions: int
    group_macros: list[str] | None  # These make up the required group. None means any group.
    macros: dict[str, int]  # The kernel uses these numbers, which the source or an option defines.
    missing: dict[str, int | str]  # Nothing defines these macros, whose values are guesses.
    calls: set[str]
    extensions: list[str]  # The source does not compile without these.
    errors: list[str]  # These are Clang's errors. A vendor's compiler may accept the source.


def signature_in(
    source: str,
    kernel: str | None,
    options: str = "",
    extensions: Iterable[str] = (),
    known: Mapping[str, object] = {},
) -> Signature:
    """`extensions` are the device's, and `known` the macros that knobs will give."""
    compiler = Compiler(source, options, extensions)
    parsed, missing = compiler.with_guesses(known)
    function = _kernel_among(parsed, kernel)
    functions, calls, axes = _reached_from(function)
    attributes = (_words_of(each) for each in function.get_children() if each._kind_id >= 400)
    group = next((each for each in attributes if "reqd_work_group_size" in each), None)

    def is_needed(extension: str) -> bool:
        without = compiler.parse({**known, **missing}, *_flags_without(extension))
        return len(without.errors) > len(parsed.errors)

    return Signature(
        function.spelling,
        list(map(parameter_from, function.get_arguments())),
        1 + max(axes, default=0),
        group and [word for word in group if word in missing],
        _numbers_used_by(functions, parsed, options),
        missing,
        calls,
        list(filter(is_needed, ("cl_khr_fp16", "cl_khr_fp64"))),
        parsed.errors,
    )


def _flags_without(extension: str) -> list[str]:
    return ["-Xclang", f"-cl-ext=-{extension},-__opencl_c_{extension[-4:]}", f"-U{extension}"]


def _kernel_among(parsed: Parsed, name: str | None) -> Cursor:
    convention = cindex.conf.lib.clang_getFunctionTypeCallingConv
    kernels = {
        each.spelling: each
        for each in parsed.top_level(CursorKind.FUNCTION_DECL)
        if each.is_definition() and convention(each.type) != _PLAIN_CALL
    }
    if name is None and len(kernels) != 1:
        advice = f"; choose one of {', '.join(kernels)} with --kernel" if kernels else ""
        cause = f"; the compiler says: {parsed.errors[0]}" if parsed.errors else ""
        raise RefusalError(f"found {len(kernels)} kernels, expected one{advice or cause}")
    if (name := name or next(iter(kernels))) not in kernels:
        raise unknown("kernel", name, kernels)
    return kernels[name]


def _reached_from(kernel: Cursor) -> tuple[list[Cursor], set[str], set[int]]:
    """Gives the functions that the kernel reaches, the names that they call, and their axes."""
    functions, calls, axes = [kernel], set[str](), set[int]()
    waiting = [kernel]
    while waiting:
        cursor = waiting.pop()
        waiting += cursor.get_children()
        if not is_a(cursor, CursorKind.CALL_EXPR):
            continue
        if _OF_AN_AXIS.fullmatch(cursor.spelling):
            words = (word for each in cursor.get_arguments() for word in _words_of(each)[:1])
            axes.update(int(word[0]) for word in words if re.fullmatch(r"[012][uU]?", word))
        elif cursor.spelling not in calls and (called := cursor.get_definition()):
            functions.append(called)
            waiting.append(called)
        calls.add(cursor.spelling)
    return functions, calls, axes


def _numbers_used_by(functions: list[Cursor], parsed: Parsed, options: str) -> dict[str, int]:
    bodies = {name: [value] for name, value in definitions_in(options).items()}
    bodies |= {m.spelling: _words_of(m)[1:] for m in parsed.top_level(CursorKind.MACRO_DEFINITION)}
    used: set[str] = set()
    waiting = [word for function in functions for word in _words_of(function)]
    while waiting:
        if (word := waiting.pop()) in bodies and word not in used:
            used.add(word)
            waiting += bodies[word]
    numbers = (
        (n, re.fullmatch(r"\(?(-?(0|[1-9]\d{0,17}))\)?", "".join(bodies[n]))) for n in bodies
    )
    return {n: int(found[1]) for n, found in numbers if found and n in used and is_knob_name(n)}


def _words_of(cursor: Cursor) -> list[str]:
    return [token.spelling for token in cursor.get_tokens()]
