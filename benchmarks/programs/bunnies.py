"""Ray traces 10,000 bunnies, and prints the most megabytes that the process held."""

from pathlib import Path

import numpy as np

import p3d
from benchmarks import scenes

x, z = 0.2 * (np.indices((100, 100)).reshape(2, -1) - 49.5)
turns = np.random.default_rng(0).uniform(0, 360, (len(x), 3)) * (0, 1, 0)
herd = p3d.instances(scenes.bunny().shape(), np.column_stack([x, 0 * x, z]), rotations=turns)
with p3d.Canvas((1000, 1000), "raytrace", threads=2) as canvas:
    pixels = canvas.draw(herd, p3d.camera((0, 16, 14), (0, 0, 0)))
if (pixels[..., 2] < 255).mean() < 0.1:
    raise SystemExit("the bunnies are not in the picture")
# getrusage would count the peak of the process that started this one.
print(int(Path("/proc/self/status").read_text().partition("VmHWM:")[2].split()[0]) * 1024 / 1e6)
