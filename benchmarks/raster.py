"""`Canvas.draw` with a moving camera, against the same scene in plain OpenGL."""

import statistics
from contextlib import closing

import numpy as np

import p3d
from benchmarks.plain_gl import PlainGL
from benchmarks.scenes import Scene, all_scenes
from benchmarks.timing import SIZE, interleaved, print_table


def _race(scene: Scene) -> tuple[str, float, float, float, str]:
    shape, camera = scene.shape(), scene.camera_at
    with closing(PlainGL(scene)) as peer, p3d.Canvas(SIZE, "software") as canvas:
        gap = np.abs(canvas.draw(shape, camera(0)).astype(int) - peer.draw(camera(0))).max(axis=2)
        theirs, ours = interleaved(lambda k: peer.draw(camera(k)), lambda k: canvas.draw(shape, camera(k)))
    return scene.name, theirs, ours, theirs / ours, f"{(gap <= 2).mean():.3%}"


def main() -> None:
    rows = [_race(scene) for scene in all_scenes()]
    print_table(["scene", "OpenGL ms", "software ms", "× as fast", "pixels within 2/255"], rows)
    print(f"\nGeometric mean: {statistics.geometric_mean(row[3] for row in rows):.2f}× as fast")
