# SPDX-License-Identifier: BSD-3-Clause
"""A bank of complex filters in Intel's IPP, from the wheel `ipp`."""

import atexit
import ctypes
import functools
import shutil
import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np

ALGORITHMS = {"direct": 1, "FFT": 2}  # IppAlgType.
_COMPLEX_FLOAT = 14  # Of IppDataType.


@functools.cache
def _library() -> ctypes.CDLL:
    """The wheel's files lack the names that they look each other up by, so links stand in."""
    links = Path(tempfile.mkdtemp())
    atexit.register(shutil.rmtree, links)
    for file in Path(sys.prefix, "lib").glob("libipp*.so.*"):
        for name in (file.name, f"{file.name}.1"):
            (links / name).symlink_to(file)
    ctypes.CDLL(str(min(links.glob("libippcore.so*"))))
    ctypes.CDLL(str(min(links.glob("libippvm.so*"))))
    return ctypes.CDLL(str(min(links.glob("libipps.so*"))))


def _call(name: str, *arguments: Any) -> None:
    if status := getattr(_library(), name)(*arguments):
        sys.exit(f"{name} returned {status}")


class Filters:
    """Set-up and padding happen here, so that a call only filters."""

    def __init__(self, signals: Any, taps: Any, algorithm: str) -> None:
        length = taps.shape[1]
        padded = np.pad(signals, ((0, 0), (0, length - 1)))
        self.result = np.empty_like(padded)
        sizes = ctypes.c_int(), ctypes.c_int()
        _call("ippsFIRSRGetSize", length, _COMPLEX_FLOAT, *map(ctypes.byref, sizes))
        work = np.empty(sizes[1].value, np.uint8).ctypes
        self._calls = []
        for own_taps, x, y in zip(taps, padded, self.result, strict=True):
            spec = np.empty(sizes[0].value, np.uint8).ctypes
            _call("ippsFIRSRInit_32fc", own_taps.ctypes, length, ALGORITHMS[algorithm], spec)
            self._calls.append((x.ctypes, y.ctypes, len(x), spec, None, None, work))

    def __call__(self) -> None:
        for arguments in self._calls:
            _call("ippsFIRSR_32fc", *arguments)
