"""The island, what stands on it, and what goes round it."""

import math

import numpy as np
from numpy.typing import ArrayLike

import p3d
from p3d_apps._island.rings import disc, rings
from p3d_apps._island.sea import swell
from p3d_apps._mesh_builder import turned
from p3d_apps._paint import Array, Rgb, facets, merged, mix, normals

_CHALK, _RED, _IRON, _LAMP = (250, 244, 236), (226, 62, 58), (70, 64, 84), (255, 232, 160)
_TOWER = (0.6, 2.1, 0.0)
_LAMP_HEIGHT = 4.35


def _height(x: Array, z: Array) -> Array:
    reach = np.hypot(x, z) * (1 + 0.09 * np.sin(3 * np.arctan2(z, x) + 1) + 0.05 * np.sin(2.2 * x + z))
    return np.asarray(np.interp(reach, (0, 2, 3.4, 4.1, 5.2, 6.2), (2.2, 2.1, 1.6, 0.45, 0.05, -0.6)))


def _ground(random: np.random.Generator) -> p3d.Shape3d:
    x, z = disc(np.linspace(0, 6.6, 15), 38)
    triangles = np.stack([x, _height(x, z) + random.uniform(-0.08, 0.08, len(x)), z], axis=1)[rings(15, 38)]
    level = triangles[:, :, 1].mean(axis=1)
    colors = mix((240, 208, 160), (104, 164, 84), (level - 0.6) * 4)
    colors = mix(colors, (150, 126, 124), (0.82 - normals(triangles)[:, 1]) * 9)
    return facets(triangles, colors * random.uniform(0.94, 1.05, (len(colors), 1)))


def _nature(random: np.random.Generator) -> p3d.Shape3d:
    parts = []
    for turn in (*range(-15, 50, 16), *range(150, 345, 15)):
        x, z = random.uniform(2.3, 3.2) * np.array(
            [math.cos(math.radians(turn)), math.sin(math.radians(turn))]
        )
        needles, size = (52, random.uniform(112, 150), 88), random.uniform(0.6, 1.05)
        pine = [p3d.cone(needles, 0.55 - 0.13 * k, 0.85, segments=7).move_y(0.7 + 0.42 * k) for k in range(3)]
        pine.append(p3d.cylinder((110, 72, 52), 0.08, 0.8, segments=5))
        parts += [part.rotate(0, turn, 0).scale(size).move(x, float(_height(x, z)), z) for part in pine]
    for turn in random.uniform(0, 360, 20):
        rock = p3d.sphere((146, 128, 132), random.uniform(0.2, 0.6), segments=5).rotate(
            *random.uniform(0, 90, 3)
        )
        parts.append(rock.move_x(random.uniform(4.6, 6.6)).rotate(0, turn, 0))
    return merged(parts)


def _band(color: Rgb, low: float, high: float) -> p3d.Shape3d:
    """The part of the tapering tower between two heights."""
    return turned(color, [(0.74 - 0.075 * y, y) for y in (low, high)], 14)


def _lighthouse() -> p3d.Shape3d:
    walls = [
        *(_band((_CHALK, _RED)[k % 2], 0.78 * k, 0.78 * (k + 1)) for k in range(5)),
        p3d.cylinder(_IRON, 0.72, 0.12, segments=14).move_y(3.95),
        p3d.torus(_IRON, 0.68, 0.018, segments=14).move_y(4.25),
        *(p3d.box(_IRON, 0.03, 0.3, 0.03).move(0.68, 4.1, 0).rotate(0, 30 * k, 0) for k in range(12)),
        *(p3d.box(_IRON, 0.04, 0.7, 0.04).move(0.36, 4.35, 0).rotate(0, 60 * k, 0) for k in range(6)),
        p3d.cone(_RED, 0.56, 0.55, segments=14).move_y(4.95),
        p3d.sphere(_IRON, 0.08, segments=8).move_y(5.27),
        p3d.box(_CHALK, 1.5, 1.1, 1.1).move(-1.3, 0.3, 0.9),
        p3d.cone(_RED, 1.05, 0.6, segments=4).rotate(0, 45, 0).scale(1.2, 1, 0.95).move(-1.3, 1.15, 0.9),
        p3d.box(_CHALK, 0.2, 0.6, 0.2).move(-1.7, 1.35, 0.9),
        p3d.box(_IRON, 0.28, 0.58, 0.04).move(-1.3, 0.25, 1.45),
    ]
    lights = [
        p3d.cylinder(_LAMP, 0.34, 0.7).move_y(_LAMP_HEIGHT),
        *(p3d.box(_LAMP, 0.16, 0.26, 0.1).move(0, y, 0.71 - 0.075 * y) for y in (1.2, 2.75)),
        *(p3d.box(_LAMP, 0.24, 0.26, 0.04).move(x, 0.42, 1.45) for x in (-1.76, -0.84)),
    ]
    return p3d.group3d([merged(walls), p3d.group3d(lights).glowing()]).move(*_TOWER)


def _beam() -> p3d.Shape3d:
    """Nested cones of light, which add up to a soft edge."""
    turn, x = np.meshgrid(np.linspace(0, 2 * np.pi, 12, False), (0.3, 4, 13))
    colors = mix((34, 28, 14), (0, 0, 0), np.sqrt(x.ravel() / 13))
    points = np.stack([x, (0.18 + x / 11) * np.cos(turn), (0.18 + x / 11) * np.sin(turn)], axis=-1)
    cone = p3d.mesh(p3d.white, points.reshape(-1, 3), rings(3, 12), colors=colors)
    cones = [cone.scale(side, width, width) for side in (-1, 1) for width in (1, 0.7, 0.4)]
    return p3d.cached3d(cones).glowing().material(additive=True)


def _sheet(color: Rgb, corners: ArrayLike) -> p3d.Shape3d:
    """A glowing triangle with two fronts: in the path tracer, only the front of a face gives light."""
    points = np.asarray(corners, float)
    # A hair apart, or a ray could not tell which of the two it meets first.
    lift = 0.002 * normals(points[None])
    return p3d.mesh(color, np.vstack([points + lift, points - lift]), [(0, 1, 2), (5, 4, 3)]).glowing()


def _boat() -> p3d.Shape3d:
    deck = [(0, 0.32, -1.15), (0.36, 0.24, -0.1), (0.28, 0.24, 0.8), (-0.28, 0.24, 0.8), (-0.36, 0.24, -0.1)]
    keel = [(0.5 * x, -0.15, 0.75 * z) for x, _, z in deck]
    sails = [
        [(0, 2.2, -0.15), (0, 0.48, -0.15), (0.2, 0.48, 0.9)],
        [(0, 1.95, -0.2), (0, 0.4, -1.1), (0.2, 0.45, -0.25)],
    ]
    hull = [
        p3d.mesh(_RED, deck + keel, rings(2, 5)),
        p3d.polygon3d((220, 170, 120), deck[::-1]),
        p3d.line3d(_IRON, [(0, 0.2, -0.17), (0, 2.3, -0.17)], 0.04),
    ]
    return p3d.cached3d([merged(hull), *map(_sheet, [(255, 226, 200), (240, 176, 160)], sails)])


_RANDOM = np.random.default_rng(7)
LAND = p3d.cached3d([_ground(_RANDOM), _nature(_RANDOM), _lighthouse()])
_BEAM, _BOAT = _beam(), _boat()
_WING = _sheet((255, 236, 226), [(0, 0, 0.1), (0.42, 0.06, 0.06), (0, 0.05, -0.12)])


def beams(time: float) -> p3d.Shape3d:
    return _BEAM.rotate(0, p3d.spin(12, time) - 15, 0).move(*_TOWER).move_y(_LAMP_HEIGHT)


def boat(time: float) -> p3d.Shape3d:
    angle = p3d.spin(60, time) + 232
    x, z = 8.4 * math.cos(math.radians(angle)), -8.4 * math.sin(math.radians(angle))
    rocking = _BOAT.rotate(p3d.wave(-3, 3, 3, time), 0, p3d.wave(-8, 0, 4, time))
    return rocking.rotate(0, angle, 0).move(x, float(swell(np.array(x), np.array(z), time)), z)


def gulls(time: float) -> p3d.Shape3d:
    wings = []
    for k in range(4):
        wing = _WING.rotate(0, 0, p3d.wave(-15, 40, 0.9, time + 0.37 * k))
        gull = p3d.group3d([wing, wing.scale(-1, 1, 1)]).rotate(0, 0, 15)
        wings.append(
            gull.move(3.2 + 0.5 * k, 5 + 0.9 * k % 2.6, 0).rotate(0, p3d.spin(15 + k, time) + 67 * k, 0)
        )
    return p3d.group3d(wings)
