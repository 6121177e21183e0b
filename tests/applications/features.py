"""Uses the features of OpenCL that its arguments name, and prints a sum of each result."""

import multiprocessing
import os
import sys
import threading
import time
from pathlib import Path

import numpy as np
import pyopencl as cl

N = 256
FLAGS = cl.mem_flags
RAMP = np.arange(1, N + 1, dtype=np.float32)
SCALE = "kernel void {}(global const float* x, global float* y) {{ y[get_global_id(0)] = {} * x[get_global_id(0)]; }}"


class Application:
    def __init__(self):
        self.context = cl.create_some_context(interactive=False)
        self.queue = cl.CommandQueue(self.context)

    def build(self, source, options=""):
        return cl.Program(self.context, source).build(options)

    def buffer(self, values=RAMP, flags=0):
        return cl.Buffer(self.context, FLAGS.COPY_HOST_PTR | flags, hostbuf=values)

    def show(self, buffer, dtype=np.float32):
        values = np.empty(buffer.size // np.dtype(dtype).itemsize, dtype)
        cl.enqueue_copy(self.queue, values, buffer)
        print(values.sum(), flush=True)

    def scale(self, name, program=None, queue=None, size=N, **more):
        y = self.buffer(0 * RAMP)
        kernel = cl.Kernel(program or self.build(SCALE.format(name, os.environ.get("FACTOR", 2))), name)
        x = self.buffer()
        return y, kernel(queue or self.queue, (size,), None, x, y, **more), x

    def plain(self):
        for size in N, N, N, N // 2:
            self.show(self.scale("plain", size=size)[0])
        print(self.queue.properties)

    def parts(self):
        program = self.build(
            """kernel void parts(global const float* x, global float* y, global const int* bits) {
                 y[get_global_id(0)] = x[get_global_id(0)] + (bits[0] > 0); }
               kernel void alias(global const float* x, global float* y) {
                 y[get_global_id(0)] += x[get_global_id(0)]; }"""
        )
        whole = self.buffer()
        program.parts(self.queue, (64,), None, whole[256:768], whole[768:], whole[512:640])
        program.alias(self.queue, (N,), None, whole, whole)
        self.show(whole)

    def hidden(self):
        host = RAMP.copy()
        x, y = self.buffer(flags=FLAGS.HOST_NO_ACCESS), cl.Buffer(self.context, FLAGS.USE_HOST_PTR, hostbuf=host)
        self.build(SCALE.format("hidden", 3)).hidden(self.queue, (N,), None, x, y)
        self.show(y)

    def values(self):
        program = self.build(
            """typedef float real;
               typedef struct { char on; real gain; int2 range; } settings;
               typedef struct { real mass; int tag; } body;
               kernel void values(global body* out, constant real* x, settings given, local float4* shared, real top,
                                  ulong mask, global int* absent, float2 pair) {
                 const int i = get_global_id(0);
                 shared[get_local_id(0)] = x[i];
                 barrier(CLK_LOCAL_MEM_FENCE);
                 out[i].mass = fmin(top, shared[15 - get_local_id(0)].x * given.gain + pair.y);
                 out[i].tag = given.on + given.range.y + (mask & 7) + (absent != 0); }"""
        )
        given = np.array((1, 0.1, 3, 4), np.dtype("i1, f4, i4, i4", align=True))
        out = self.buffer(np.zeros(2 * N, np.float32))
        arguments = given[()], cl.LocalMemory(256), np.float32("inf"), np.uint64(2**64 - 3), None, np.float32([1, 2])
        program.values(self.queue, (N - 32,), (16,), out, self.buffer(), *arguments, global_offset=(32,))
        self.show(out, np.int32)

    def images(self):
        program = self.build(
            """kernel void images(read_only image2d_t from, sampler_t how, write_only image3d_t to) {
                 const int4 at = (int4)(get_global_id(0), get_global_id(1), get_global_id(2), 0);
                 write_imagef(to, at, read_imagef(from, how, convert_float2(at.xy) * 0.07f)); }"""
        )
        pixels = np.random.default_rng(1).integers(0, 256, (8, 16, 4), dtype=np.uint8)
        source = cl.image_from_array(self.context, pixels, 4, norm_int=True)
        form = cl.ImageFormat(cl.channel_order.R, cl.channel_type.FLOAT)
        target = cl.Image(self.context, FLAGS.WRITE_ONLY, form, shape=(16, 8, 2))
        sampler = cl.Sampler(self.context, True, cl.addressing_mode.REPEAT, cl.filter_mode.LINEAR)
        program.images(self.queue, (16, 8, 2), None, source, sampler, target).wait()

    def shared(self):
        x, y = (cl.csvm_empty(self.context, N, np.float32) for _ in range(2))
        cl.enqueue_copy(self.queue, cl.SVM(x), RAMP)
        self.build(SCALE.format("shared", 5)).shared(self.queue, (N - 3,), None, cl.SVM(x[3:]), cl.SVM(y)).wait()

    def linked(self):
        header = ("lib/gain.h", cl.Program(self.context, "float gain(void);\n"))
        main = '#include "lib/gain.h"\nstatic float own(void) { return 1; }\n' + SCALE.format(
            "linked", "gain() * own()"
        )
        other = "static float own(void) { return GAIN; }\nfloat gain(void) { return own(); }"
        units = cl.Program(self.context, main).compile(headers=[header]), cl.Program(self.context, other).compile(
            "-DGAIN=7"
        )
        self.show(self.scale("linked", cl.link_program(self.context, units))[0])

    def headers(self):
        Path("inc/deep").mkdir(parents=True, exist_ok=True)
        Path("inc/deep/a.h").write_text('#include "../b.h"\n')
        Path("inc/b.h").write_text("#define GAIN 9\n")
        program = self.build("#include <deep/a.h>\n" + SCALE.format("headers", "GAIN"), "-I inc")
        Path("inc/b.h").unlink()
        self.show(self.scale("headers", program)[0])

    def cached(self):
        if not Path("cached.bin").exists():
            Path("cached.bin").write_bytes(self.build(SCALE.format("cached", 4)).binaries[0])
        program = cl.Program(self.context, self.context.devices, [Path("cached.bin").read_bytes()]).build()
        self.show(self.scale("cached", program)[0])

    def threads(self):
        def work(name):
            queue = cl.CommandQueue(self.context, properties=cl.command_queue_properties.OUT_OF_ORDER_EXEC_MODE_ENABLE)
            for _ in range(20):
                self.scale(name, programs[name], queue)[1].wait()

        programs = {name: self.build(SCALE.format(name, 2)) for name in ("left", "right")}
        running = [threading.Thread(target=work, args=[name]) for name in programs]
        for method in "start", "join":
            for each in running:
                getattr(each, method)()

    def child(self):
        process = multiprocessing.get_context("spawn").Process(target=run, args=[["hidden"]])
        process.start()
        process.join()

    def gated(self):
        gate = cl.UserEvent(self.context)
        y, *_ = self.scale("gated", wait_for=[gate])
        gate.set_status(cl.command_execution_status.COMPLETE)
        self.show(y)

    def unchanged(self):
        program = self.build(
            "kernel void zero(global const int* x, global int* y) { y[get_global_id(0)] = x[0] * 0; }\n"
            "kernel void idle(global int* y) { if (y[0] == 12345) y[1] = 1; }"
        )
        zeros = self.buffer(np.zeros(N, np.int32))
        program.zero(self.queue, (N,), None, self.buffer(), zeros)
        program.idle(self.queue, (N,), None, zeros).wait()

    def racing(self):
        program = self.build(
            """kernel void append(global int* count, global int* list) { list[atomic_inc(count)] = get_global_id(0); }
               kernel void rank(global int* count, global int* spread) {
                 const int i = get_global_id(0), own = atomic_inc(count);
                 spread[i] = own * 7 + i; }"""
        )
        size = 1 << 20
        for kernel in program.append, program.rank:
            buffers = [self.buffer(np.zeros(length, np.int32)) for length in (1, size)]
            kernel(self.queue, (size,), (64,), *buffers).wait()

    def indexed(self):
        source = "kernel void indexed(global long* place, global int* y) { if (y[*place] == 77) y[0] = 1; }"
        buffers = [self.buffer(np.zeros(N, np.int64)) for _ in range(2)]
        self.build(source).indexed(self.queue, (1,), None, *buffers).wait()

    def flood(self):
        kernel, count = self.build("kernel void flood(global int* count) { ++*count; }").flood, self.buffer()
        kernel.set_args(count)
        for _ in range(100_000):
            cl.enqueue_nd_range_kernel(self.queue, kernel, (1,), (1,))
        self.queue.finish()

    def crash(self):
        os.abort()

    def sleep(self):
        Path("asleep").touch()
        time.sleep(60)

    def rest(self):
        time.sleep(0.3)


def run(names):
    application = Application()
    for name in names:
        getattr(application, name)()


if __name__ == "__main__":
    run(sys.argv[1:])
