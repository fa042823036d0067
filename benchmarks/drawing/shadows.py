"""The raster scenes under a sun that casts shadows, in software against the GL backend."""

import math
import statistics

import p3d
from benchmarks.scenes import Array, Scene, all_scenes
from benchmarks.timing import SIZE, agreement, interleaved, print_table


def _race(scene: Scene) -> tuple[str, float, float, float, str]:
    shape = scene.shape()

    def draw(canvas: p3d.Canvas, frame: int) -> Array:
        # The sun moves, so that no shadow map is kept from one frame to the next.
        sun = p3d.sun((1 + 0.1 * math.sin(frame / 7), 1.3, 0.6))
        return canvas.draw([shape, sun], scene.camera_at(frame))

    with p3d.Canvas(SIZE, "software") as software, p3d.Canvas(SIZE, "gl") as gl:
        same = agreement(draw(software, 0), draw(gl, 0))
        in_gl, in_software = interleaved(lambda k: draw(gl, k), lambda k: draw(software, k))
    return scene.name, in_gl, in_software, in_gl / in_software, same


def main() -> None:
    rows = [_race(scene) for scene in all_scenes()]
    print_table(["scene", "gl ms", "software ms", "× as fast", "pixels within 2/255"], rows)
    print(f"\nGeometric mean: {statistics.geometric_mean(row[3] for row in rows):.2f}× as fast")
