"""Moving 100,000 particles, beside drawing them: `shape()`, and a frame in software."""

from typing import Any

import numpy as np

import p3d
from benchmarks.timing import SIZE, interleaved, print_table
from p3d_kits import Particles

ALIVE = 100_000
_SOLID = np.full((4, 4, 3), 255, np.uint8)
# A size of 0.03 is about three pixels.
_KINDS: list[tuple[str, float, dict[str, Any]]] = [
    ("Additive", 0.03, {}),
    ("Additive", 0.1, {}),
    ("Additive", 0.3, {}),
    ("Translucent", 0.03, {"additive": False}),
    ("Translucent", 0.1, {"additive": False}),
    ("Opaque", 0.03, {"additive": False, "texture": _SOLID}),
    ("Cubes", 0.03, {"additive": False, "sprite": p3d.cube(p3d.white, 1)}),
]


def _measure(size: float, look: dict[str, Any]) -> list[float]:
    sparks = Particles(
        ALIVE, color="orange", lifetime=1e6, size=(size, size), gravity=-0.01, drag=0.5, **look
    )
    for k in range(100):
        sparks.burst((0, 0, 0), ALIVE // 100, k / 30)
    sparks.update(2)
    camera, night = p3d.camera((0, 0, 10), (0, 0, 0)), p3d.background(p3d.black)
    with p3d.Canvas(SIZE, "software") as canvas:
        # A set number of frames, since the cloud spreads and sinks with each update.
        return interleaved(
            lambda k: sparks.update(1 / 60), lambda k: canvas.draw([night, sparks.shape()], camera), seconds=0
        )


def main() -> None:
    rows = []
    for name, size, look in _KINDS:
        update, draw = _measure(size, look)
        rows.append((name, size, update, draw, f"{update / draw:.3f}"))
    print_table([f"{ALIVE:,} particles", "Size", "`update`, ms", "Drawing, ms", "`update` / drawing"], rows)
