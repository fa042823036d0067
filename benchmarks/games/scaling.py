"""Ways to say the same thing, against each other; and how time and memory grow."""

import math
import os
from collections.abc import Callable
from pathlib import Path

import numpy as np

import p3d
from benchmarks.scenes import voxels
from benchmarks.timing import SIZE, interleaved, print_table

Drawing = Callable[[int], tuple[list[p3d.Shape3d], p3d.Camera]]

_COLORS = [p3d.red, p3d.orange, p3d.yellow, p3d.green, p3d.blue, p3d.purple, p3d.brown]


def _grid(count: int, make: Callable[[p3d.Color, float, float, float], p3d.Shape3d]) -> Drawing:
    side = math.ceil(math.sqrt(count))
    spots = [(1.5 * (i % side - side / 2), 1.5 * (i // side - side / 2)) for i in range(count)]
    camera = p3d.camera((0, 1.35 * side, 1.65 * side), (0, 0, 0), fov=45, near=1, far=10 * side)
    return lambda frame: (
        [make(_COLORS[i % 7], x, math.sin(frame / 30 + i) / 2, z) for i, (x, z) in enumerate(spots)],
        camera,
    )


def _cube(color: p3d.Color, x: float, y: float, z: float) -> p3d.Shape3d:
    return p3d.cube(color, 1).move(x, y, z)


def _quad(color: p3d.Color, x: float, y: float, z: float) -> p3d.Shape3d:
    return p3d.polygon3d(color, [(x, y, z), (x, y, z + 1), (x + 1, y, z + 1), (x + 1, y, z)])


def _world() -> tuple[Drawing, Drawing]:
    """The voxel hills, all in view: as 400 cached chunks under a HUD that changes, and as one mesh."""
    scene = voxels(160)
    assert scene.image is not None and scene.uvs is not None
    image = p3d.texture(scene.image, smooth=False, mipmaps=False)
    quads = np.column_stack([scene.positions, scene.normals, scene.uvs]).reshape(-1, 4, 8)
    chunk = (quads[..., [0, 2]].mean(axis=1) + 0.25) // 8 @ (20, 1)

    def mesh(own: np.typing.NDArray[np.float64]) -> p3d.Shape3d:
        positions, normals, uvs = np.split(own.reshape(-1, 8), [3, 6], axis=1)
        faces = np.arange(len(positions)).reshape(-1, 4)
        return p3d.mesh(p3d.white, positions, faces, normals=normals, uvs=uvs, texture=image)

    def drawing(shapes: list[p3d.Shape3d]) -> Drawing:
        return lambda frame: (
            [*shapes, p3d.hud(p3d.square(p3d.red, 9).move(frame % 99, 0))],
            p3d.camera((80 + math.sin(frame / 9), 150, 240), (80, 0, 90), fov=55),
        )

    chunks = [p3d.cached3d(mesh(quads[chunk == k])) for k in np.unique(chunk)]
    assert len(chunks) == 400
    return drawing(chunks), drawing([mesh(quads[np.argsort(chunk, kind="stable")])])


def _compare(name: str, first: Drawing, second: Drawing) -> tuple[str, float, float, float]:
    with p3d.Canvas(SIZE, "software") as one, p3d.Canvas(SIZE, "software") as other:
        a, b = interleaved(lambda k: one.draw(*first(k)), lambda k: other.draw(*second(k)))
    return name, a, b, a / b


def resident_megabytes() -> float:
    return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 1e6


def _memory() -> list[float]:
    """After every 500 frames that each show a new mesh, texture and text."""
    random, levels = np.random.default_rng(1), []
    camera = p3d.camera((0, 0, 4), (0, 0, 0))
    with p3d.Canvas(SIZE, "software") as canvas:
        for frame in range(1, 2001):
            points = (random.uniform(-1, 1, (1000, 1, 3)) + random.uniform(0, 0.1, (1000, 3, 3))).reshape(
                -1, 3
            )
            image = random.integers(0, 256, (128, 128, 3), np.uint8)
            mesh = p3d.mesh(
                p3d.white, points, np.arange(3000).reshape(-1, 3), uvs=points[:, :2], texture=image
            )
            canvas.draw([mesh, p3d.hud(p3d.words(p3d.black, f"Frame {frame}", size=60))], camera)
            if frame % 500 == 0:
                levels.append(resident_megabytes())
    return levels


def main() -> None:
    levels = _memory() if Path("/proc/self/statm").exists() else []
    rows = [
        _compare("5,000 loose quads, 5,000 cubes", _grid(5000, _quad), _grid(5000, _cube)),
        _compare("400 cached chunks, one mesh", *_world()),
        _compare("20,000 cubes, 2,000 cubes", _grid(20_000, _cube), _grid(2000, _cube)),
        _compare("100,000 cubes, 10,000 cubes", _grid(100_000, _cube), _grid(10_000, _cube)),
    ]
    print_table(["", "first, ms", "second, ms", "first / second"], rows)
    print("\nMB in memory after every 500 of 2,000 frames of new things:", *(f"{mb:.0f}" for mb in levels))
