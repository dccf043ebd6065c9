# SPDX-License-Identifier: BSD-3-Clause
"""Loads libclsweep, with the declarations of its own header."""

import functools
import json
import re
from typing import Any

from clsweep.support.errors import RefusalError
from clsweep.support.resources import installed

_OF_OPENCL = "typedef uint32_t cl_uint; typedef void *cl_command_queue, *cl_mem, *cl_event;"


@functools.cache
def library() -> tuple[Any, Any]:
    """Returns cffi's `ffi`, and the library's functions."""
    import cffi

    ffi = cffi.FFI()
    header = installed("include", "clsweep.h").read_text()
    for_c = re.sub(r"(?s)#ifdef __cplusplus.*?#endif", "", header)
    ffi.cdef(_OF_OPENCL + re.sub(r"(?m)^#.*", "", for_c))
    return ffi, ffi.dlopen(str(installed("lib", "libclsweep.so")))


def check(status: int) -> None:
    ffi, functions = library()
    if status != functions.CLSWEEP_OK:
        message = ffi.string(functions.clsweep_error()).decode(errors="replace")
        if status == functions.CLSWEEP_OUT_OF_MEMORY:
            raise MemoryError(message)
        raise (RuntimeError if status == functions.CLSWEEP_FAILED else RefusalError)(message)


def parsed(text: Any) -> dict[str, Any]:
    """Parses a JSON text that the library has returned."""
    document: dict[str, Any] = json.loads(library()[0].string(text))
    return document
