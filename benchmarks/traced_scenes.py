"""Scenes for ray tracers, as plain triangles that p3d and its peers can all be given."""

from dataclasses import dataclass

import numpy as np

import p3d
from benchmarks import scenes
from benchmarks.scenes import Array

BOX_CAMERA = p3d.camera((0, 1, 3.8), (0, 1, 0), fov=40)
_CHALK = (0.75, 0.75, 0.72)


@dataclass(frozen=True)
class Surface:
    triangles: Array
    """(T, 3, 3), shaded flat."""
    color: tuple[float, float, float]
    """0..1: the share of light that it scatters or, times `glow`, the light that it gives."""
    glow: float = 0

    def shape(self, *, linear: bool = False) -> p3d.Shape3d:
        """With `linear`, the colour is encoded as sRGB, for the path tracer to decode."""
        color = np.array(self.color)
        if linear:
            color = np.where(color > 0.0031308, 1.055 * color ** (1 / 2.4) - 0.055, 12.92 * color)
        points = self.triangles.reshape(-1, 3)
        mesh = p3d.mesh(255 * color, points, np.arange(len(points)).reshape(-1, 3), smooth=False)
        return mesh.glowing(self.glow) if self.glow else mesh


def on_a_floor(bunny: scenes.Scene) -> list[Surface]:
    floor = p3d.plane(p3d.white, 2, 2).move_y(bunny.positions[:, 1].min())
    return [
        Surface(bunny.positions[bunny.faces], (0.8, 0.7, 0.6)),
        Surface(floor.triangles(), (0.6, 0.6, 0.6)),
    ]


def cornell_box(bunny: scenes.Scene | None = None) -> list[Surface]:
    """It holds two blocks, or else the bunny. They hover a little, so that no two faces coincide."""
    if bunny is None:
        tall = p3d.box(p3d.white, 0.55, 1.2, 0.55).rotate(0, 22, 0).move(-0.38, 0.602, -0.35)
        short = p3d.cube(p3d.white, 0.55).rotate(0, -20, 0).move(0.4, 0.277, 0.3)
        contents = p3d.group3d([tall, short]).triangles()
    else:
        low, high = bunny.positions.min(axis=0), bunny.positions.max(axis=0)
        foot = np.array([(low[0] + high[0]) / 2, low[1] - 0.0003, (low[2] + high[2]) / 2])
        contents = 8 * (bunny.positions[bunny.faces] - foot)
    lamp = p3d.plane(p3d.white, 0.6, 0.5).rotate(180, 0, 0).move_y(1.98)
    return [
        Surface(np.concatenate([_wall(0, 0), _wall(90, 0), _wall(180, 0)]), _CHALK),
        Surface(_wall(0, -90), (0.62, 0.07, 0.05)),
        Surface(_wall(0, 90), (0.1, 0.45, 0.16)),
        Surface(lamp.triangles(), (1, 0.8, 0.55), glow=15),
        Surface(contents, _CHALK),
    ]


def furnished_room(boxes: int, balls: int) -> list[Surface]:
    """The box's walls and lamp, with things of 12 and of 224 triangles scattered in it."""
    random = np.random.default_rng(0)
    things = [p3d.box(p3d.white, *random.uniform(0.15, 0.5, 3)) for _ in range(boxes)]
    things += [p3d.sphere(p3d.white, random.uniform(0.1, 0.25), segments=16) for _ in range(balls)]
    placed = [
        each.rotate_y(random.uniform(0, 90)).move(random.uniform((-0.7, 0.3, -0.7), (0.7, 1.2, 0.7)))
        for each in things
    ]
    return [*cornell_box()[:-1], Surface(p3d.group3d(placed).triangles(), _CHALK)]


def _wall(about_x: float, about_z: float) -> Array:
    return p3d.plane(p3d.white, 2, 2).move_y(-1).rotate(about_x, 0, about_z).move_y(1).triangles()
