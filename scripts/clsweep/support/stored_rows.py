# SPDX-License-Identifier: BSD-3-Clause
"""Gets a sweep's rows from the host, which makes them on one thread while another decodes them."""

import contextlib
import ctypes
import gc
import queue
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from msgspec.msgpack import Decoder, decode

from clsweep.support import bindings
from clsweep.support.columns import Row

_PAGE_TAKER = ctypes.CFUNCTYPE(None, ctypes.c_void_p, ctypes.c_size_t)
_ROW = Decoder(ext_hook=lambda _, packed: decode(packed))  # See pack() in host/model/json.hpp.


def stored_rows(folder: Path) -> tuple[list[str], list[Row]]:
    """Gives the columns of results.csv, and its rows with all that their records hold."""
    pages: queue.SimpleQueue[bytes] = queue.SimpleQueue()
    take = _PAGE_TAKER(lambda start, size: pages.put(ctypes.string_at(start, size)))
    address = ctypes.cast(take, ctypes.c_void_p).value
    with ThreadPoolExecutor(1) as host, _collector_paused():
        answer = host.submit(bindings.call, "rows", folder, address, alone=False)
        answer.add_done_callback(lambda _: pages.put(b""))
        rows = [_ROW.decode(row) for page in iter(pages.get, b"") for row in decode(page)]
    columns, count = answer.result()
    if len(rows) != count:  # ctypes only prints an error in `take`.
        raise MemoryError(f"found room for {len(rows):,} of the {count:,} rows of {folder}")
    return columns, rows


@contextlib.contextmanager
def _collector_paused() -> Iterator[None]:
    """Rows have no cycles, and the garbage collector would walk them again and again."""
    was_collecting = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if not gc.get_freeze_count():  # These two calls make the rows old, without a walk.
            gc.freeze()
            gc.unfreeze()
        if was_collecting:
            gc.enable()
