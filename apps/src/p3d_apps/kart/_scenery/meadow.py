"""Windmill Meadow: green hills at noon, with tulips, woods and a lake under the jump."""

import math
from collections.abc import Iterator
from functools import cache, partial

import numpy as np

import p3d
from p3d_apps._mesh_builder import ball, both_sides, copies, lathe, painted, shape, sheet
from p3d_apps._paint import Array, mix
from p3d_apps.kart._courses import GAP, Course
from p3d_apps.kart._scenery.land import Land, ease, swell
from p3d_apps.kart._scenery.road import WHITE, Palette, edge_of, pads, roadway, surface
from p3d_apps.kart._scenery.sections import sections
from p3d_apps.kart._scenery.trackside import BRIGHT, balloon, clear_of_stands, clouds, furniture, piers, signs
from p3d_apps.kart._scenery.windmill import Windmill

PALETTE = Palette(
    asphalt=(92, 96, 110),
    dashes=WHITE,
    kerb=(228, 48, 48),
    verge=(112, 184, 66),
    wall=(44, 116, 226),
    bank=(104, 176, 64),
    stone=(226, 212, 186),
)
_WATER, _BARK = -1.5, (120, 84, 54)
_POOLS = ((-8, -54, 36), (0, -22, 17), (0, 0, 15), (0, 22, 17), (0, 58, 40), (30, 84, 40))
"""How far beyond the gap, the offset, and the radius."""
_MILLS = ((112, 36), (205, -34), (318, 36), (392, 36), (540, -36), (590, 38))
"""Distances and offsets."""
_FIELDS = ((52, -1), (70, 1), (232, 1), (345, -1), (556, 1), (612, 1))
"""Where tulips begin, and on which side."""


def still(course: Course) -> list[p3d.Shape3d]:
    land, jump = _land(course), course.jump
    mills = [mill.tower() for mill in _mills(course)]
    fields = list(_tulips(course, land))
    taken = np.concatenate([each[::6, 0] for each in mills + fields])
    water = [
        copies(lathe((58, 160, 226), [(r + 14, 0), (0, 0)], 12), (x, _WATER - k / 100, z))
        for k, (x, z, r) in enumerate(_pools(course))
    ]
    return [
        *sections(
            land.model(partial(_paint, course)),
            *roadway(course, PALETTE, _bridge(course)),
            *furniture(course, PALETTE),
            *piers(course, PALETTE, [jump - 30, jump - 15, jump - 0.1]),
            *piers(course, PALETTE, [jump + GAP + each for each in (0.1, 15, 30)]),
            *_mountains(land),
            *mills,
            *fields,
            *_plants(course, land, taken),
            *_boats(course),
        ),
        shape(*water).shiny(0.3),
        shape(
            *pads(course),
            *signs(course, PALETTE),
            clouds(land.centre, 16, (255, 255, 255), (222, 232, 250), (24, 18, 18)),
        ).glowing(),
        p3d.sun((0.6, 0.8, 0.3), (255, 244, 214), 0.46, shadows=False),
        p3d.ambient(0.76, (236, 242, 255)),
        p3d.fog((176, 212, 248), 50, 850),
        p3d.background(p3d.white, top=(84, 160, 248)),
    ]


def moving(course: Course, time: float) -> list[p3d.Shape3d]:
    sails = [mill.sails(time) for mill in _mills(course)]
    return [*sails, _balloons().move_y(p3d.wave(-2, 2, 11, time))]


def _bridge(course: Course) -> tuple[float, float]:
    return course.jump - 30, course.jump + GAP + 30


def _pools(course: Course) -> list[tuple[float, float, float]]:
    middles = [course.track.point(course.jump + GAP / 2 + ahead, offset) for ahead, offset, _ in _POOLS]
    return [(x, z, pool[2]) for (x, _, z), pool in zip(middles, _POOLS, strict=True)]


def _shore(course: Course, x: Array, z: Array) -> Array:
    """How far from the lake."""
    return np.asarray(np.min([np.hypot(x - a, z - b) - radius for a, b, radius in _pools(course)], axis=0))


@cache
def _land(course: Course) -> Land:
    def relief(x: Array, z: Array, level: Array, away: Array) -> Array:
        hills = ease(2, 55, away) * (11 + 9 * swell(x, z, 55)) + ease(60, 170, away) * (
            14 + 14 * swell(z, x, 90)
        )
        shore = _shore(course, x, z)
        dry = level + hills * ease(0, 50, shore)
        return np.asarray(_WATER - 2 + (dry - _WATER + 2) * ease(-7, 14, shore))

    return Land(course, _bridge(course), relief)


def _paint(course: Course, triangles: Array) -> Array:
    x, y, z = triangles.mean(axis=1).T
    colors = mix((88, 168, 62), (158, 204, 76), 0.5 + 0.6 * swell(z, x, 34))
    colors = mix(colors, (62, 136, 88), ease(24, 55, y))
    return mix(colors, (232, 214, 156), ease(1.2, -0.6, y) * (_shore(course, x, z) < 12))


def _mountains(land: Land) -> Iterator[Array]:
    profile = np.array([(1.2, -0.1), (0.72, 0.36), (0.45, 0.6), (0.27, 0.77), (0, 1)])
    colors = np.array([(66, 140, 92), (84, 134, 124), (132, 146, 172), (255, 255, 255)])
    uniform = land.random.uniform
    for k in range(24):
        size, turn = uniform(95, 135), k * np.pi / 12
        peak = lathe(
            colors[:, None], profile * (size, size * uniform(0.7, 1.25)), 8, uniform(0.8, 1.2, (5, 8))
        )
        peak[:, :3, 1] += 6 * swell(peak[:, :3, 0], peak[:, :3, 2], 14)
        x, z = land.centre + (380 + 60 * (k % 2)) * np.array([np.cos(turn), np.sin(turn)])
        yield copies(peak, (x, 0, z), turn)


@cache
def _mills(course: Course) -> list[Windmill]:
    """Each faces the drivers who come."""
    mills = []
    for distance, offset in _MILLS:
        (x, _, z), seen_from = course.track.point(distance, offset), course.track.point(distance - 55)
        mills.append(
            Windmill(p3d.Vec3(*_land(course).on(x, z).tolist()), math.atan2(seen_from.x - x, seen_from.z - z))
        )
    return mills


@cache
def _balloons() -> p3d.Shape3d:
    places = ((-34, 36, -190), (-110, 44, -20), (-262, 40, -40), (-40, 42, 150))
    return shape(*(copies(balloon(BRIGHT[k], BRIGHT[(1, 0, 3, 4)[k]]), at) for k, at in enumerate(places)))


def _tulips(course: Course, land: Land) -> Iterator[Array]:
    colors = [(240, 52, 64), (255, 214, 48), (255, 130, 190), (255, 250, 240), (170, 96, 226), (255, 140, 40)]
    for start, side in _FIELDS:
        for row, color in enumerate(colors):
            middle = side * (edge_of(course) + 7 + 3.2 * row)
            x, _, z = np.moveaxis(
                surface(course, start + np.arange(9) * 4.5, np.add(middle, [-1.3, 0, 1.3])), -1, 0
            )
            ridge = land.on(x, z)
            ridge[1:-1, 1, 1] += land.random.uniform(0.8, 1.2, 7)
            yield sheet(color * land.random.uniform(0.9, 1.05, (8, 2, 1)), ridge)


def _plants(course: Course, land: Land, taken: Array) -> Iterator[Array]:
    def spots(count: int, near: float, far: float) -> Array:
        at = clear_of_stands(course, land.scatter(count, near, far))
        free = np.linalg.norm(at[:, None, ::2] - taken[:, ::2], axis=2).min(axis=1) > 6
        return np.asarray(at[free & (_shore(course, at[:, 0], at[:, 2]) > 6)])

    trunk = lathe(_BARK, [(0.6, -1), (0.4, 4)], 3)
    tiers = [
        lathe((40, 128 + 10 * k, 76), [(3.3 - 0.8 * k, 2 + 2.6 * k), (0, 7 + 2.3 * k)], 6) for k in range(3)
    ]
    pine = np.concatenate([trunk, *tiers])
    kinds = [(pine, spots(110, 8, 70))]
    for leaves, count in (((76, 166, 58), 90), ((150, 196, 58), 35), ((255, 176, 204), 35)):
        crown = [ball(leaves, 3.3, (0, 6, 0)), ball(np.multiply(leaves, 0.92), 2.2, (2.2, 4.6, 0.6), 4)]
        kinds.append((np.concatenate([trunk, *crown]), spots(count, 6, 48)))
    for model, at in kinds:
        yield land.plant(model, at)
        yield land.shadows((78, 140, 62), at - (1.6, 0, 1.3), 3.2)
    yield land.plant(lathe((44, 124, 78), [(3.6, -1), (0, 12)], 5), spots(220, 70, 190), 0.9, 1.6)
    yield land.plant(lathe((66, 150, 60), [(1.7, -1), (1.5, 1.2), (0, 2)], 5), spots(90, 3, 12), 0.7, 1.4)
    edge, random = edge_of(course), land.random
    distances = [d for d in random.uniform(20, course.track.length - 40, 420) if abs(d - course.jump) > 14]
    offsets = random.choice([-1, 1], (len(distances), 1)) * random.uniform(
        edge - 3.4, edge - 0.4, (len(distances), 1)
    )
    daisies = surface(course, distances, offsets)[:, 0]
    yield copies(
        lathe(1, [(0.24, 0), (0, 0.16)], 3),
        daisies,
        distances,
        1,
        random.choice(BRIGHT[[1, 3, 3, 4]], len(daisies)),
    )


def _boats(course: Course) -> Iterator[Array]:
    sail = both_sides(
        painted(
            [WHITE, (240, 70, 60)],
            np.array(
                [[(0, 1.2, 0), (2.8, 1.2, 0.5), (0, 7, 0)], [(-0.2, 1.2, 0), (-2.4, 1.2, 0.4), (-0.2, 6, 0)]]
            ),
        )
    )
    hull = copies(lathe((170, 104, 60), [(0.6, -0.2), (1, 0.8), (0, 0.8)], 6), (0, 0, 0), 0, (3.2, 1, 1.2))
    for ahead, offset in ((4, -50), (16, -66), (0, 46), (20, 70)):
        x, _, z = course.track.point(course.jump + ahead, offset)
        yield copies(np.concatenate([sail, hull]), (x, _WATER, z), ahead / 9)
