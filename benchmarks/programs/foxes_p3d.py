"""The foxes in p3d. Two more arguments: the backend, and `lit` or `unlit`."""

import sys
import time

import p3d
from benchmarks.programs.foxes import CLIP, FILE, SCALE, heading, time_of
from benchmarks.programs.grid import BACKGROUND, EYE, FRAMES, SPOTS, report
from benchmarks.programs.unpaced import run_unpaced

CAMERA, FOX = p3d.camera(EYE, (0, 0, 0), fov=45, near=1), p3d.load_model(FILE)
starts: list[float] = []


def view(_: float) -> tuple[p3d.Camera, list[p3d.Shape3d]]:
    starts.append(time.perf_counter())
    foxes = [
        FOX.pose(CLIP, time_of(i, len(starts))).scale(SCALE).rotate(0, heading(i), 0).move(x, 0, z)
        for i, (x, z) in enumerate(SPOTS)
    ]
    return CAMERA, [*foxes, p3d.background(BACKGROUND)]


rendering = p3d.Rendering(p3d.Shading.NO_LIGHTING) if sys.argv[5] == "unlit" else p3d.Rendering()
run_unpaced(p3d.animation3d(view, size=(1280, 720), rendering=rendering), sys.argv[4], FRAMES)
report(starts)
