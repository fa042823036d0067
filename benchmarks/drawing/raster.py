"""`Canvas.draw` with a moving camera, against the same scene in plain OpenGL."""

import statistics
from contextlib import closing

import p3d
from benchmarks.peers.plain_gl import PlainGL
from benchmarks.scenes import Scene, all_scenes
from benchmarks.timing import SIZE, agreement, interleaved, print_table


def _race(scene: Scene) -> tuple[str, float, float, float, str, float, float]:
    shape, camera = scene.shape(), scene.camera_at
    with closing(PlainGL(scene)) as peer, p3d.Canvas(SIZE, "software") as soft, p3d.Canvas(SIZE, "gl") as gl:
        same = agreement(soft.draw(shape, camera(0)), peer.draw(camera(0)))
        plain, in_software, in_gl = interleaved(
            lambda k: peer.draw(camera(k)),
            lambda k: soft.draw(shape, camera(k)),
            lambda k: gl.draw(shape, camera(k)),
        )
    return scene.name, plain, in_software, plain / in_software, same, in_gl, in_gl / plain


def main() -> None:
    rows = [_race(scene) for scene in all_scenes()]
    header = ["scene", "plain OpenGL ms", "software ms", "× as fast", "pixels within 2/255"]
    print_table([*header, "gl ms", "× the time"], rows)
    print(f"\nGeometric mean: software is {statistics.geometric_mean(row[3] for row in rows):.2f}× as fast")
