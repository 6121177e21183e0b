"""pyopencl's arrays, scans and reductions, whose kernels it generates."""

import numpy as np
import pyopencl as cl
import pyopencl.array as cla
import pyopencl.clmath
from pyopencl.scan import InclusiveScanKernel

context = cl.create_some_context(interactive=False)
queue = cl.CommandQueue(context)
random = np.random.default_rng(1)
a, b = (cla.to_device(queue, random.random(20_000, dtype=np.float32)) for _ in range(2))
counts = cla.to_device(queue, random.integers(0, 9, 20_000, dtype=np.int32))
c = pyopencl.clmath.sin(2 * a + b) * a
InclusiveScanKernel(context, np.int32, "a + b", "0")(counts)
print(
    cla.sum(c).get(), cla.dot(a, b).get(), cla.max(a).get(), counts.get()[-1], cla.zeros(queue, 99, np.float32).get()[0]
)
