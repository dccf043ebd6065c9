# SPDX-License-Identifier: BSD-3-Clause
"""Loads libclsweep, with the declarations of its own header."""

import functools
import json
import re
import sys
from pathlib import Path
from typing import Any

from clsweep.support.errors import RefusalError

_PACKAGE = Path(__file__).resolve().parents[1]
_OF_OPENCL = "typedef uint32_t cl_uint; typedef void *cl_command_queue, *cl_mem, *cl_event;"


@functools.cache
def library() -> tuple[Any, Any]:
    """cffi's `ffi`, and the library's functions."""
    import cffi

    # A wheel has both inside the package, and a checkout installs them into its environment.
    for binary, header in (
        (_PACKAGE / "libclsweep.so", _PACKAGE / "clsweep.h"),
        (Path(sys.prefix, "lib/libclsweep.so"), Path(sys.prefix, "include/clsweep.h")),
    ):
        if binary.exists():
            ffi = cffi.FFI()
            for_c = re.sub(r"(?s)#ifdef __cplusplus.*?#endif", "", header.read_text())
            ffi.cdef(_OF_OPENCL + re.sub(r"(?m)^#.*", "", for_c))
            return ffi, ffi.dlopen(str(binary))
    raise RefusalError("found no libclsweep.so; scripts/setup.sh builds it")


def check(status: int) -> None:
    ffi, functions = library()
    if status != functions.CLSWEEP_OK:
        message = ffi.string(functions.clsweep_error()).decode(errors="replace")
        if status == functions.CLSWEEP_OUT_OF_MEMORY:
            raise MemoryError(message)
        raise (RuntimeError if status == functions.CLSWEEP_FAILED else RefusalError)(message)


def parsed(text: Any) -> dict[str, Any]:
    """One of the library's JSON texts."""
    document: dict[str, Any] = json.loads(library()[0].string(text))
    return document
