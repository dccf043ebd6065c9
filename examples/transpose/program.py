# SPDX-License-Identifier: BSD-3-Clause
"""A PyOpenCL program that knows nothing of clsweep, for `clsweep capture` to run."""

from pathlib import Path

import numpy as np
import pyopencl as cl
import pyopencl.array

TILE = 8

queue = cl.CommandQueue(cl.create_some_context(interactive=False))
source = Path(__file__).with_name("transpose.cl").read_text()
transpose = cl.Program(queue.context, source).build(f"-DTILE={TILE}").transpose

for height, width in ((256, 512), (1024, 2048)):
    matrix = np.random.default_rng(1).random((height, width), np.float32)
    given = pyopencl.array.to_device(queue, matrix)
    result = pyopencl.array.empty(queue, (width, height), np.float32)
    scalars = np.int32(width), np.int32(height), np.float32(2)
    transpose(queue, (width, height), (TILE, TILE), *scalars, given.data, result.data)
    print(f"{height} x {width}:", "right" if (result.get() == 2 * matrix.T).all() else "wrong")
