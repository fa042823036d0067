"""Scenes for ray tracers, as plain triangles that p3d and its peers can all be given."""

from dataclasses import dataclass

import numpy as np

import p3d
from benchmarks import scenes
from benchmarks.scenes import Array

BOX_CAMERA = p3d.camera((0, 1, 3.8), (0, 1, 0), fov=40)
DARK = [p3d.sun(strength=0), p3d.ambient(0), p3d.background(p3d.black)]
_CHALK = (0.75, 0.75, 0.72)


@dataclass(frozen=True)
class Finish:
    """A metallic-roughness material with three maps of bytes, on smooth triangles."""

    normals: Array
    """(T, 3, 3)."""
    uvs: Array
    """(T, 3, 2), with v going up."""
    color_map: Array
    metal_rough_map: Array
    normal_map: Array


@dataclass(frozen=True)
class Surface:
    triangles: Array
    """(T, 3, 3). Without a finish, they are matte and shaded flat."""
    color: tuple[float, float, float] = (1, 1, 1)
    """0..1: the share of light that it scatters or, times `glow`, the light that it gives."""
    glow: float = 0
    finish: Finish | None = None

    def shape(self, *, linear: bool = False) -> p3d.Shape3d:
        """With `linear`, the colour is encoded as sRGB, for the path tracer to decode."""
        points = self.triangles.reshape(-1, 3)
        faces = np.arange(len(points)).reshape(-1, 3)
        if finish := self.finish:
            maps = finish.color_map, finish.metal_rough_map, finish.normal_map
            paint, metal_rough, bumps = (p3d.texture(each, repeat=True, smooth=True) for each in maps)
            normals, uvs = finish.normals.reshape(-1, 3), finish.uvs.reshape(-1, 2)
            mesh = p3d.mesh(p3d.white, points, faces, normals=normals, uvs=uvs, texture=paint)
            return mesh.material(metallic=1, roughness=1, metal_rough_map=metal_rough, normal_map=bumps)
        color = np.array(self.color)
        if linear:
            color = np.where(color > 0.0031308, 1.055 * color ** (1 / 2.4) - 0.055, 12.92 * color)
        mesh = p3d.mesh(255 * color, points, faces, smooth=False)
        return mesh.glowing(self.glow) if self.glow else mesh


@dataclass(frozen=True)
class Room:
    """What `BOX_CAMERA` looks at."""

    parts: list[Surface]
    panorama: Array | None = None
    """Linear radiance, (height, width, 3)."""

    @property
    def triangles(self) -> int:
        return sum(len(part.triangles) for part in self.parts)


@dataclass(frozen=True)
class Job:
    """What a path tracer is asked for."""

    side: int = 128
    samples: int = 64
    bounces: int = 8
    threads: int = 2


def on_a_floor(bunny: scenes.Scene) -> list[Surface]:
    floor = p3d.plane(p3d.white, 2, 2).move_y(bunny.positions[:, 1].min())
    return [
        Surface(bunny.positions[bunny.faces], (0.8, 0.7, 0.6)),
        Surface(floor.triangles(), (0.6, 0.6, 0.6)),
    ]


def cornell_box(bunny: scenes.Scene | None = None) -> Room:
    """It holds two blocks, or else the bunny. They hover a little, so that no two faces coincide."""
    if bunny is None:
        tall = p3d.box(p3d.white, 0.55, 1.2, 0.55).rotate(0, 22, 0).move(-0.38, 0.602, -0.35)
        short = p3d.cube(p3d.white, 0.55).rotate(0, -20, 0).move(0.4, 0.277, 0.3)
        contents = p3d.group3d([tall, short]).triangles()
    else:
        low, high = bunny.positions.min(axis=0), bunny.positions.max(axis=0)
        foot = np.array([(low[0] + high[0]) / 2, low[1] - 0.0003, (low[2] + high[2]) / 2])
        contents = 8 * (bunny.positions[bunny.faces] - foot)
    return _in_the_box(contents)


def furnished_room(boxes: int, balls: int) -> Room:
    """The box's walls and lamp, with things of 12 and of 224 triangles scattered in it."""
    random = np.random.default_rng(0)
    things = [p3d.box(p3d.white, *random.uniform(0.15, 0.5, 3)) for _ in range(boxes)]
    things += [p3d.sphere(p3d.white, random.uniform(0.1, 0.25), segments=16) for _ in range(balls)]
    placed = [
        each.rotate_y(random.uniform(0, 90)).move(random.uniform((-0.7, 0.3, -0.7), (0.7, 1.2, 0.7)))
        for each in things
    ]
    return _in_the_box(p3d.group3d(placed).triangles())


def sculpture_room() -> Room:
    """The box's walls and lamp, with four knotted, rippled tubes of 250,000 triangles each."""
    places = [(-0.45, 0.45, 0.35), (0.45, 0.5, 0.1), (-0.35, 1.25, -0.35), (0.45, 1.35, -0.4)]
    knots = [0.13 * _knot(2, 3 + 2 * k, 1000, 125, ripple=0.1)[0] + place for k, place in enumerate(places)]
    return _in_the_box(np.concatenate(knots))


def courtyard() -> Room:
    """The box with no roof or lamp, under a sunny sky. It is tiled, and holds a knot of chipped, painted metal."""
    v, u = np.indices((1024, 1024)) * (2 * np.pi / 1024)
    grain = np.random.default_rng(0).random(u.shape)
    plates = np.clip(12 * np.abs(np.sin(4 * u) * np.sin(4 * v)), 0, 1)
    paint = np.clip(8 * np.sin(3 * u + 2 * np.sin(5 * v)) * np.sin(2 * v + np.sin(7 * u)) + grain, 0, 1)
    down, right = np.gradient(2 * plates)
    length = 2 * np.sqrt(right**2 + down**2 + 1)
    bumps = _bytes(0.5 - right / length, 0.5 + down / length, 0.5 + 1 / length)

    corners = np.array([[(0, 0), (1, 0), (1, 1)], [(0, 0), (1, 1), (0, 1)]], float)
    sides = np.array(
        [[(2, 0, 0), (0, 0, -2)], [(2, 0, 0), (0, 2, 0)], [(0, 0, -2), (0, 2, 0)], [(0, 0, 2), (0, 2, 0)]]
    )
    origins = [(-1, 0, 1), (-1, 0, -1), (-1, 0, 1), (1, 0, -1)]
    walls = np.concatenate([origin + corners @ axes for origin, axes in zip(origins, sides, strict=True)])
    inward = np.repeat(np.cross(sides[:, 0], sides[:, 1]) / 4, 6, axis=0).reshape(-1, 3, 3)
    glaze = _bytes(0.45 + 0.4 * plates, 0.4 + 0.35 * plates + 0.1 * grain, 0.4 + 0.25 * plates)
    tiles = Finish(inward, np.tile(corners, (4, 1, 1)), glaze, _bytes(0, 0.9 - 0.5 * plates, 0), bumps)

    knot, normals, uvs = _knot(2, 3, 400, 40, ripple=0)
    enamel = _bytes(0.9 - 0.2 * paint, 0.8 - 0.55 * paint, 0.6 - 0.4 * paint)
    chipped = Finish(normals, uvs * (6, 1), enamel, _bytes(0, 0.25 + 0.3 * paint, 1 - paint), bumps)

    down, around = np.indices((256, 512)) * (np.pi / 256)
    sun = 400 * np.exp(-((down - 0.7) ** 2 + (around - 0.5) ** 2) / 0.004)
    sky = np.where(down < np.pi / 2, 0.6 + 0.4 * np.sin(down), 0.2)
    panorama = np.dstack([0.5 * sky + sun, 0.7 * sky + 0.9 * sun, sky + 0.7 * sun]).astype(np.float32)
    return Room([Surface(walls, finish=tiles), Surface(0.22 * knot + (0, 0.8, 0), finish=chipped)], panorama)


def _in_the_box(contents: Array) -> Room:
    lamp = p3d.plane(p3d.white, 0.6, 0.5).rotate(180, 0, 0).move_y(1.98)
    return Room(
        [
            Surface(np.concatenate([_wall(0, 0), _wall(90, 0), _wall(180, 0)]), _CHALK),
            Surface(_wall(0, -90), (0.62, 0.07, 0.05)),
            Surface(_wall(0, 90), (0.1, 0.45, 0.16)),
            Surface(lamp.triangles(), (1, 0.8, 0.55), glow=15),
            Surface(contents, _CHALK),
        ]
    )


def _knot(p: int, q: int, along: int, around: int, *, ripple: float) -> tuple[Array, Array, Array]:
    """A tube round the (p, q) torus knot: its triangles, and their normals and texture coordinates."""
    uvs = np.indices((along + 1, around + 1)).transpose(1, 2, 0) / (along, around)
    turn, roll = np.split(2 * np.pi * uvs, 2, axis=2)

    def centre(t: Array) -> Array:
        radius = 2 + np.cos(q * t)
        return np.dstack([radius * np.cos(p * t), radius * np.sin(p * t), np.sin(q * t)])

    def unit(vectors: Array) -> Array:
        result: Array = vectors / np.linalg.norm(vectors, axis=2, keepdims=True)
        return result

    ahead = unit(centre(turn + 1e-4) - centre(turn - 1e-4))
    side = unit(np.cross(ahead, (0, 0, 1)))
    normals = np.cos(roll) * side - np.sin(roll) * np.cross(ahead, side)
    points = centre(turn) + 0.42 * (1 + ripple * np.sin(90 * turn) * np.sin(8 * roll)) * normals
    first = np.arange(uvs.size // 2).reshape(along + 1, -1)[:-1, :-1].reshape(-1, 1)
    faces = (first + np.array([0, around + 1, around + 2, 0, around + 2, 1])).reshape(-1, 3)
    return points.reshape(-1, 3)[faces], normals.reshape(-1, 3)[faces], uvs.reshape(-1, 2)[faces]


def _bytes(*channels: Array | float) -> Array:
    return np.array(np.rint(255 * np.dstack(np.broadcast_arrays(*channels))), np.uint8)


def _wall(about_x: float, about_z: float) -> Array:
    return p3d.plane(p3d.white, 2, 2).move_y(-1).rotate(about_x, 0, about_z).move_y(1).triangles()
