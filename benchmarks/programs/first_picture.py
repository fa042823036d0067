"""One picture of the cubes, with no window. One more argument: the backend."""

import sys

import p3d
from benchmarks.programs.grid import EYE, PALETTE, SPOTS, report

cubes = [p3d.cube(PALETTE[i % 7], 1).move(x, 0, z) for i, (x, z) in enumerate(SPOTS)]
p3d.render(cubes, p3d.camera(EYE, (0, 0, 0)), size=(320, 180), backend=sys.argv[3])
report([])
