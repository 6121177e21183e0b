"""The input and the reference for nbody.toml."""

import sys

import numpy

count, directory = int(sys.argv[1]), sys.argv[2]
random = numpy.random.default_rng(1)
bodies = numpy.zeros(count, [("position", "f4", 3), ("mass", "f4")])
bodies["position"], bodies["mass"] = random.normal(size=(count, 3)), random.uniform(1, 2, count)

positions = bodies["position"].astype(float)
ways = positions[None] - positions[:, None]
weights = bodies["mass"] / ((ways**2).sum(axis=2) + 0.01) ** 1.5
numpy.save(f"{directory}/bodies.npy", bodies)
numpy.save(f"{directory}/accelerations.expected.npy", (ways * weights[..., None]).sum(axis=1))
