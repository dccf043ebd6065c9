# SPDX-License-Identifier: BSD-3-Clause
"""Programs to capture. The first argument names one, which prints a hash of its results."""

import ctypes
import hashlib
import sys
import threading
from pathlib import Path

import numpy as np
import pyopencl as cl

context = cl.Context(cl.get_platforms()[0].get_devices()[:1])
queue = cl.CommandQueue(context)
random = np.random.default_rng(1)

ADD = """
#define SKIP 0
kernel void add(global const float* a, global float* b, global float* sum) {
  const int i = get_global_id(0);
  if (i >= SKIP) sum[i] = FACTOR * a[i] + b[i];
}
kernel void spin(global float* a) {
  for (int i = 0; i < 30000000; ++i) a[0] = a[0] * 0.5f + 1;
}
"""
PARTICLE = np.dtype([("mass", "f4"), ("hits", "i4"), ("energy", "f8"), ("tag", "u1")], align=True)


def buffer(array, flags=0):
    return cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR | flags, hostbuf=array)


def floats(count):
    return buffer(random.random(count, np.float32))


def adder(options="-D FACTOR=2"):
    return cl.Program(context, ADD).build(options).add


def show(memory):
    contents = np.empty(memory.size, np.uint8)
    cl.enqueue_copy(queue, contents, memory)
    print(hashlib.sha256(contents).hexdigest())


def plain():
    add = adder()
    for count in (96, 96, 1000):
        a, b, total = floats(count), floats(count), floats(count)
        add(queue, (count,), (8,), a, b, total)
        show(total)
    cl.Program(context, ADD).build("-DFACTOR=1").spin(queue, (1,), None, a)
    adder("-DFACTOR=3")(queue, (96,), (8,), a, b, total)
    queue.finish()


def warmed_up():
    """The second launch finds its results there already."""
    add, a, b, total = adder(), floats(64), floats(64), floats(64)
    for _ in range(2):
        add(queue, (64,), None, a, b, total)
    show(total)


def stepping(scale):
    """The first launch changes nothing, and the second changes little of a pool of large values."""
    source = "#define SKIP 0\nkernel void add(global float* x, float step) {"
    source += "if (!SKIP) x[get_global_id(0)] += step; }"
    add = cl.Program(context, source).build(["-DNOTE=$x", "-DWHO=O'Neil"]).add
    pool = buffer(random.random(4096, np.float32) * np.float32([100] * 64 + [scale] * 4032))
    cl.UserEvent(context)
    for step in (0, 2e-4 if scale == 100 else 1):
        add(queue, (64,), None, pool, np.float32(step))
    add(queue, (32,), None, pool, np.float32(0))
    show(pool)


def called_back():
    add, buffers, done = adder(), [floats(64) for _ in range(3)], threading.Event()

    @ctypes.CFUNCTYPE(None, ctypes.c_void_p, ctypes.c_int, ctypes.c_void_p)
    def launch(*_):
        add(queue, (64,), None, *buffers)
        done.set()

    event = ctypes.c_void_p((marker := cl.enqueue_marker(queue)).int_ptr)
    assert ctypes.CDLL(None).clSetEventCallback(event, 0, launch, None) == 0
    marker.wait()
    done.wait()
    show(buffers[2])


def everything():
    folder = str(Path(__file__).parent)
    advance = cl.Program(context, '#include "advance.cl"').build(["-I", folder]).advance
    particles = np.zeros(64, PARTICLE)
    particles["mass"] = particles["energy"] = random.random(64)
    pixel = cl.ImageFormat(cl.channel_order.RGBA, cl.channel_type.UNORM_INT8)
    pixels = random.integers(0, 256, (6, 20, 4), np.uint8)
    flags = cl.mem_flags.COPY_HOST_PTR
    given, out = (cl.create_image(context, flags, pixel, (20, 6), None, pixels) for _ in "12")
    sampler = cl.Sampler(context, True, cl.addressing_mode.REPEAT, cl.filter_mode.LINEAR)
    values = np.float32([2, 3]), np.float32([1, 2, 3, 0]), np.float32(0.5), np.int32(4)
    memory = buffer(particles)
    rest = np.int64(-9), None, cl.LocalMemory(32), given, sampler, out
    advance(queue, (16, 4), (4, 2), memory, *values, *rest, global_offset=(2, 1))
    show(memory)


def aliased():
    a, total = floats(64), floats(64)
    adder()(queue, (64,), None, a, total, total)
    show(total)


def sub_buffers(last=2048):
    whole = floats(1024)
    parts = (whole.get_sub_region(start, 1024) for start in (0, 512, last))
    adder()(queue, (256,), None, *parts)
    show(whole)


def overlapping():
    sub_buffers(last=0)


def hidden():
    a = buffer(random.random(64, np.float32), cl.mem_flags.HOST_NO_ACCESS)
    adder()(queue, (64,), None, a, floats(64), total := floats(64))
    show(total)


def mapped():
    a, total = floats(64), floats(64)
    view, _ = cl.enqueue_map_buffer(queue, a, cl.map_flags.READ, 0, (64,), np.float32)
    adder()(queue, (64,), None, a, a, total)
    show(total)
    view.base.release()


def threads():
    """Each launch waits for a slow kernel and a write, in another queue that is out of order."""
    out_of_order = cl.command_queue_properties.OUT_OF_ORDER_EXEC_MODE_ENABLE
    program = cl.Program(context, ADD).build("-DFACTOR=2")
    totals = {count: floats(count) for count in (32, 64, 128)}

    def work(count):
        first, second = (cl.CommandQueue(context, properties=out_of_order) for _ in "12")
        a, b, ones = *(buffer(np.zeros(count, "f4")) for _ in "ab"), np.ones(count, "f4")
        slow = cl.Kernel(program, "spin")(first, (1,), None, a)
        written = cl.enqueue_copy(first, b, ones, wait_for=[slow], is_blocking=False)
        first.flush()
        add = cl.Kernel(program, "add")
        add(second, (count,), None, a, b, totals[count], wait_for=[written]).wait()

    workers = [threading.Thread(target=work, args=(count,)) for count in totals]
    for step in ("start", "join"):
        for worker in workers:
            getattr(worker, step)()
    for total in totals.values():
        show(total)


def gated():
    gate, buffers = cl.UserEvent(context), [floats(64) for _ in range(3)]
    add = adder()
    add(queue, (64,), None, *buffers, wait_for=[gate])
    gate.set_status(cl.command_execution_status.COMPLETE)
    show(buffers[2])


def binary():
    binaries = cl.Program(context, ADD).build("-DFACTOR=2").binaries
    add = cl.Program(context, context.devices, binaries).build().add
    add(queue, (64,), None, floats(64), floats(64), total := floats(64))
    show(total)


def shared_memory():
    shared = cl.csvm_empty(context, 64, np.float32)
    cl.enqueue_copy(queue, cl.SVM(shared), np.ones(64, np.float32))
    adder()(queue, (64,), None, cl.SVM(shared), floats(64), total := floats(64))
    show(total)


def piped():
    source = "kernel void add(write_only pipe int p) { int one = 1; write_pipe(p, &one); }"
    pipe = cl.Pipe(context, cl.mem_flags.READ_WRITE, 4, 64)
    cl.Program(context, source).build("-cl-std=CL2.0").add(queue, (4,), None, pipe).wait()


def large():
    adder()(queue, (1 << 18,), None, *(floats(1 << 18) for _ in range(3))).wait()


def stateful():
    """A variable of the program is no argument, so no replay can know it."""
    source = """global int calls;
    kernel void add(global int* count) { count[0] = ++calls; }"""
    add, count = cl.Program(context, source).build("-cl-std=CL2.0").add, floats(1)
    for _ in range(2):
        add(queue, (1,), None, count)
    show(count)


def clblast(size=128):
    size = ctypes.c_size_t(size)
    a, b, c = (floats(size.value**2) for _ in range(3))
    matrices = [(ctypes.c_void_p(each.int_ptr), ctypes.c_size_t(0), size) for each in (a, b, c)]
    one, zero, handle = ctypes.c_float(1), ctypes.c_float(0), ctypes.c_void_p(queue.int_ptr)
    operands = (one, *matrices[0], *matrices[1], zero, *matrices[2], ctypes.byref(handle), None)
    assert ctypes.CDLL("libclblast.so.1").CLBlastSgemm(101, 111, 111, *[size] * 3, *operands) == 0
    show(c)


globals()[sys.argv[1]](*map(int, sys.argv[2:]))
