"""A town at night with more and more lamps, in software against the GL backend."""

import math

import numpy as np

import p3d
from benchmarks.timing import SIZE, agreement, interleaved, print_table


def town(side: int) -> list[p3d.Shape3d]:
    """The same streets for any number of lamps, which stand in a square grid."""
    rng = np.random.default_rng(0)
    plots = [(x, 0, z) for x in range(-32, 33, 8) for z in range(-32, 33, 8)]
    spots = np.linspace(-30, 30, side).tolist()
    return [
        p3d.background("black"),
        p3d.sun(strength=0),
        p3d.ambient(0.03),
        p3d.plane("white", 70, 70),
        p3d.instances(
            p3d.box("wheat", 2.5, 5, 2.5), plots, rotations=rng.uniform(0, 90, (81, 3)) * (0, 1, 0)
        ),
        p3d.instances(p3d.sphere("white", 0.8).move(4, 0.8, 4), plots),
        *(
            p3d.point_light(rng.integers(90, 256, 3).tolist(), 0.6).move(x, 1.5, z)
            for x in spots
            for z in spots
        ),
    ]


def camera_at(frame: int) -> p3d.Camera:
    return p3d.camera((4 + math.sin(frame / 9), 14, 34), (0, 0, 8))


def _race(side: int) -> tuple[int, float, float, float, str]:
    shapes = town(side)
    with p3d.Canvas(SIZE, "software") as software, p3d.Canvas(SIZE, "gl") as gl:
        same = agreement(software.draw(shapes, camera_at(0)), gl.draw(shapes, camera_at(0)))
        in_gl, in_software = interleaved(
            lambda k: gl.draw(shapes, camera_at(k)), lambda k: software.draw(shapes, camera_at(k))
        )
    return side**2, in_gl, in_software, in_gl / in_software, same


def main() -> None:
    rows = [_race(side) for side in (4, 8, 16)]
    print_table(["lamps", "gl ms", "software ms", "× as fast", "pixels within 2/255"], rows)
    print(f"\n256 lamps take {rows[2][2] / rows[0][2]:.2f}× the time of 16 in software")
