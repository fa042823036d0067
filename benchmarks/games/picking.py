"""A pick beside drawing the same frame in software."""

import time
from functools import partial

import numpy as np

import p3d
from benchmarks import scenes
from benchmarks.timing import SIZE, interleaved, print_table


def main() -> None:
    places = np.indices((130, 1, 130)).reshape(3, -1).T - (65, 0, 65) + (0.0, 0, 0)
    places[:, 1] = np.rint(3 * np.sin(places[:, 0] / 9) * np.cos(places[:, 2] / 11))
    cube, above = p3d.cube(p3d.green, 1), p3d.camera((0, 12, 40), (0, 0, 0))
    quads = [p3d.polygon3d(p3d.green, face.points) for face in cube.polygons()]
    worlds = {
        "16,900 tagged cubes, cached": (
            p3d.cached3d(cube.move(*at).tag(k) for k, at in enumerate(places)),
            above,
        ),
        "16,900 instances": (p3d.instances(cube, places), above),
        "101,400 loose squares, cached": (
            p3d.cached3d(quad.move(*at) for at in places for quad in quads),
            above,
        ),
    }
    if scenes.BUNNY.exists():
        worlds["Stanford bunny"] = p3d.load_model(scenes.BUNNY), scenes.bunny().camera
    rows = [(name, *_measure(*world)) for name, world in worlds.items()]
    print_table(["Scene", "First pick, ms", "Pick, ms", "Frame, ms", "Pick / frame"], rows)


def _measure(world: p3d.Shape3d, camera: p3d.Camera) -> tuple[object, ...]:
    pick = partial(p3d.pick, camera, p3d.Screen(*SIZE), world)
    started = time.perf_counter()
    assert pick(0, 0) is not None
    first = time.perf_counter() - started
    with p3d.Canvas(SIZE, "software") as canvas:
        ours, frame = interleaved(
            lambda k: pick(k * 37 % 300 - 150, k * 53 % 200 - 150),
            lambda k: canvas.draw(world, camera),
            seconds=1,
        )
    return round(1000 * first), ours, frame, ours / frame
