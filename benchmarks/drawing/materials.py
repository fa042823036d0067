"""Physically based scenes under a panorama, in software against the GL backend."""

import math
from collections.abc import Iterator

import numpy as np

import p3d
from benchmarks.scenes import Array
from benchmarks.timing import SIZE, agreement, interleaved, print_table

_SUN = (1, 0.9, 0.6)


def _image(*channels: Array) -> p3d.Texture:
    return p3d.texture(np.rint(255 * np.dstack(np.broadcast_arrays(*channels))).astype(np.uint8), repeat=True)


def mapped_model(side: int = 2048) -> p3d.Shape3d:
    """Riveted plates with chipped paint, on 32,768 triangles. It has five separate maps of 2048×2048."""
    v, u = np.indices((side, side), np.float32) * np.float32(2 * np.pi / side)
    grain = np.random.default_rng(0).random((side, side), np.float32)
    plates = np.clip(12 * np.abs(np.sin(8 * u) * np.sin(4 * v)), 0, 1)
    height = plates + np.clip(10 * np.cos(48 * u) * np.cos(24 * v) - 9, 0, 1)
    paint = np.clip(
        8 * (np.sin(3 * u + 2 * np.sin(5 * v)) * np.sin(2 * v + np.sin(7 * u)) + 0.2 * grain), 0, 1
    )
    down, right = np.gradient(2 * height)
    length = 2 * np.sqrt(right**2 + down**2 + 1)
    v, u = np.indices((129, 129)).reshape(2, -1) / 128
    turn, roll = 2 * np.pi * u, 2 * np.pi * v
    normals = np.column_stack([np.cos(roll) * np.cos(turn), np.cos(roll) * np.sin(turn), np.sin(roll)])
    positions = 0.7 * normals + 1.2 * np.column_stack([np.cos(turn), np.sin(turn), 0 * turn])
    corners = np.arange(129 * 129).reshape(129, 129)[:-1, :-1].reshape(-1, 1)
    faces = (corners + np.array([0, 1, 130, 0, 130, 129])).reshape(-1, 3)
    color = _image(0.85 - 0.1 * paint, 0.8 - 0.55 * paint, 0.7 - 0.5 * paint + 0.1 * grain)
    ring = p3d.mesh("white", positions, faces, normals=normals, uvs=np.column_stack([u, v]), texture=color)
    return ring.material(
        metallic=1,
        roughness=1,
        normal_map=_image(0.5 - right / length, 0.5 + down / length, 0.5 + 1 / length),
        metal_rough_map=_image(grain, 0.2 + 0.3 * paint + 0.1 * grain, 1 - paint),
        occlusion_map=_image(*[0.3 + 0.7 * plates] * 3),
        emission_map=_image(0 * plates, 0.6 * (plates < 0.2), 0.9 * (plates < 0.2)),
    )


def scenes() -> Iterator[tuple[str, p3d.Camera, list[p3d.Shape3d]]]:
    model, studio = mapped_model().rotate_x(-25), p3d.environment(p3d.studio())
    yield "a mapped model", p3d.camera((1, 0.5, 5.2), (0, 0, 0)), [model, studio]
    yield "the same, filling the view", p3d.camera((1.6, 0.6, 1.7), (0.7, 0.2, 0)), [model, studio]
    balls = [
        p3d.sphere("goldenrod", 0.45)
        .material(metallic=x % 2, roughness=0.05 + z / 8, emission="orange" if (x + z) % 5 == 0 else None)
        .move(x - 3.5, 0.45, 3.5 - z)
        for x in range(8)
        for z in range(8)
    ]
    floor = p3d.plane("gray", 60, 60).material(metallic=0, roughness=0.5)
    yard = [p3d.cached3d([floor, balls]), p3d.environment(p3d.sky(_SUN)), p3d.sun(_SUN)]
    yield "64 balls and a floor, with a shadowed sun", p3d.camera((3, 2.5, 7), (0, 0.4, 0)), yard


def swayed(camera: p3d.Camera, frame: int) -> p3d.Camera:
    return p3d.camera(camera.eye + p3d.Vec3(0.05 * math.sin(frame / 9), 0, 0), camera.target)


def _race(name: str, camera: p3d.Camera, shapes: list[p3d.Shape3d]) -> tuple[str, float, float, float, str]:
    with p3d.Canvas(SIZE, "software") as software, p3d.Canvas(SIZE, "gl") as gl:
        same = agreement(software.draw(shapes, camera), gl.draw(shapes, camera))
        in_gl, in_software = interleaved(
            lambda k: gl.draw(shapes, swayed(camera, k)), lambda k: software.draw(shapes, swayed(camera, k))
        )
    return name, in_gl, in_software, in_gl / in_software, same


def main() -> None:
    rows = [_race(*scene) for scene in scenes()]
    print_table(["scene", "gl ms", "software ms", "× as fast", "pixels within 2/255"], rows)
