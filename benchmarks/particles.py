"""Moving 100,000 particles, beside drawing them."""

import p3d
from benchmarks.timing import SIZE, interleaved, print_table
from p3d_kits import Particles

ALIVE = 100_000


def main() -> None:
    sparks = Particles(ALIVE, color="orange", lifetime=1e6, size=(0.03, 0.03), gravity=-0.01, drag=0.5)
    for k in range(100):
        sparks.burst((0, 0, 0), ALIVE // 100, k / 30)
    sparks.update(2)
    camera, night = p3d.camera((0, 0, 10), (0, 0, 0)), p3d.background(p3d.black)
    with p3d.Canvas(SIZE, "software") as canvas:
        update, draw = interleaved(
            lambda k: sparks.update(1 / 60), lambda k: canvas.draw([night, sparks.shape()], camera), seconds=1
        )
    print_table(
        ["Alive", "`update`, ms", "Drawing, ms", "`update` / drawing"],
        [(f"{sparks.alive:,}", update, draw, f"{update / draw:.3f}")],
    )
