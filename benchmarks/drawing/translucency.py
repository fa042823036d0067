"""Translucent shapes blended in each pixel's own order, in software against the GL backend."""

from collections.abc import Iterator

import numpy as np

import p3d
from benchmarks.timing import SIZE, agreement, interleaved, print_table


def scenes() -> Iterator[tuple[str, list[p3d.Shape3d]]]:
    points = np.random.default_rng(0).uniform(-1, 1, (600, 3))
    red, blue = (p3d.sphere(color, 0.12, segments=16).fade(0.5) for color in ("red", "blue"))
    for name, other in (("one material", blue), ("two materials", blue.glowing())):
        yield f"600 spheres of {name}", [p3d.instances(red, points[:300]), p3d.instances(other, points[300:])]
    panes = [p3d.plane((20 * k, 90, 255 - 20 * k), 3, 2).rotate(90, 9 * k - 50, 0) for k in range(12)]
    yield "12 panes that cross", [pane.fade(0.3) for pane in panes]
    yield "water", [p3d.instances(p3d.cube("tan", 0.2), points), p3d.plane("blue", 30, 30).fade(0.6)]


def _race(name: str, shapes: list[p3d.Shape3d]) -> tuple[str, float, float, float, str]:
    def camera(frame: int) -> p3d.Camera:
        return p3d.camera((0.2 * np.sin(frame / 9), 0.8, 3.2), (0, 0, 0))

    with p3d.Canvas(SIZE, "software") as software, p3d.Canvas(SIZE, "gl") as gl:
        same = agreement(software.draw(shapes, camera(0)), gl.draw(shapes, camera(0)))
        in_gl, in_software = interleaved(
            lambda k: gl.draw(shapes, camera(k)), lambda k: software.draw(shapes, camera(k))
        )
    return name, in_gl, in_software, in_gl / in_software, same


def main() -> None:
    rows = [_race(name, shapes) for name, shapes in scenes()]
    print_table(["scene", "gl ms", "software ms", "× as fast", "pixels within 2/255"], rows)
    print(f"\nTwo materials take {rows[1][2] / rows[0][2]:.2f}× the time of one in software")
