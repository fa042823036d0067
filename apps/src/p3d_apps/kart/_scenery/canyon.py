"""Sunset Canyon: red mesas and cacti under a low sun, and a viaduct over the first straight."""

from collections.abc import Iterator
from functools import cache

import numpy as np

import p3d
from p3d_apps._mesh_builder import block, copies, lathe, painted, shape, sheet
from p3d_apps._paint import Array, mix, normals
from p3d_apps.kart._courses import GAP, Course
from p3d_apps.kart._scenery.land import Land, ease, swell
from p3d_apps.kart._scenery.road import Palette, edge_of, pads, roadway
from p3d_apps.kart._scenery.sections import sections
from p3d_apps.kart._scenery.trackside import (
    BRIGHT,
    balloon,
    beside,
    clear_of_stands,
    clouds,
    furniture,
    piers,
    signs,
)

PALETTE = Palette(
    asphalt=(98, 90, 106),
    dashes=(255, 214, 90),
    kerb=(226, 56, 44),
    verge=(226, 170, 108),
    wall=(24, 160, 170),
    bank=(212, 140, 88),
    stone=(232, 186, 138),
)
_BRIDGE = (246, 474)
_SUN = p3d.Vec3(-0.8, 0.5, -0.42)
_STRATA = np.array(
    [
        (204, 116, 72),
        (176, 78, 54),
        (232, 160, 108),
        (198, 92, 58),
        (214, 112, 66),
        (244, 190, 136),
        (186, 84, 56),
        (222, 142, 88),
    ]
)


def still(course: Course) -> list[p3d.Shape3d]:
    land, jump = Land(course, _BRIDGE, _relief), course.jump
    high = clouds(land.centre, 18, (250, 150, 150), (255, 214, 150), (46, 7, 20))
    return [
        *sections(
            land.model(_paint),
            *roadway(course, PALETTE, _BRIDGE),
            *furniture(course, PALETTE),
            *piers(course, PALETTE, [_BRIDGE[0], 266, 286, 306, 326, 362, 381, 400, jump - 0.1]),
            *piers(course, PALETTE, [jump + GAP + 0.1, 452, _BRIDGE[1]]),
            *_mesas(land),
            *(beside(course, _arch(edge_of(course) + 10), distance) for distance in (96, 515, 632)),
            *_plants(course, land),
        ),
        shape(*pads(course), *signs(course, PALETTE), high, _sun(land)).glowing(),
        p3d.sun(_SUN, (255, 208, 146), 0.62, shadows=False),
        p3d.ambient(0.8, (240, 220, 255)),
        p3d.fog((252, 178, 130), 40, 820),
        p3d.background((255, 255, 130), top=(236, 132, 140)),
    ]


def moving(course: Course, time: float) -> list[p3d.Shape3d]:
    birds = _vultures().rotate(0, p3d.spin(16, time), 0)
    return [birds.move(-70, 36, -50), birds.move(40, 34, -110), _balloons().move_y(p3d.wave(-2, 2, 11, time))]


def _relief(x: Array, z: Array, level: Array, away: Array) -> Array:
    floor = level * ease(45, 4, away) - 0.6 * ease(4, 45, away) + ease(4, 40, away) * 2.5 * swell(x, z, 30)
    under_bridge = ease(50, 26, abs(z + 48)) * ease(84, 66, x) * ease(-128, -108, x)
    rim = ease(120, 330, away) * (30 + 10 * swell(z, x, 240))
    return np.asarray(floor - np.maximum(floor + 0.5, 0) * under_bridge + rim)


def _by_the_drop(x: Array, z: Array, way: float) -> Array:
    return np.asarray((abs(z + 48) < way) & (abs(x) < 110))


def _paint(triangles: Array) -> Array:
    x, _, z = triangles.mean(axis=1).T
    sand = mix((216, 140, 84), (240, 184, 116), 0.5 + 0.6 * swell(z, x, 26) * ease(300, 150, np.hypot(x, z)))
    return mix(sand, (186, 92, 62), ease(0.97, 0.8, normals(triangles)[:, 1]))


def _mesas(land: Land) -> Iterator[Array]:
    profile = np.array(
        [
            (1.45, -0.25),
            (1.02, 0.24),
            (0.95, 0.42),
            (0.98, 0.47),
            (0.88, 0.62),
            (0.86, 0.8),
            (0.91, 0.85),
            (0.84, 1),
            (0, 1.03),
        ]
    )
    random = land.random
    standing: list[tuple[float, float, float]] = []
    for count, near, far, radii, heights in (
        (40, 110, 260, (26, 50), (42, 78)),
        (40, 42, 100, (14, 23), (26, 48)),
        (46, 15, 44, (3.5, 7), (14, 32)),
    ):
        for x, y, z in land.scatter(count, near, far):
            radius = random.uniform(*radii)
            # The setting sun, the stands and the drop from the bridge are left in the open.
            hidden = (
                (x < -110 and abs(z - 0.52 * x - 15) < 60 + radius)
                or (abs(x) < 42 and abs(z) < 45)
                or _by_the_drop(x, z, 42)
            )
            if hidden or any(np.hypot(x - a, z - b) < 1.1 * (radius + r) for a, b, r in standing):
                continue
            standing.append((x, z, radius))
            sides = 6 if radius < 10 else 10
            reach = random.uniform(0.78, 1.15, sides) * random.uniform(0.96, 1.04, (len(profile), sides))
            mesa = lathe(_STRATA[:, None], profile * (radius, random.uniform(*heights)), sides, reach)
            yield copies(mesa, (x, y, z), x)


def _arch(span: float) -> Array:
    """Of rock, over the road."""
    random = np.random.default_rng(4)
    along, round_it = np.linspace(-0.7, np.pi + 0.7, 15)[:, None], np.arange(7) * np.pi / 3
    thick = (5.6 - 3 * np.sin(along).clip(0)) * random.uniform(0.85, 1.15, (15, 6))[:, [*range(6), 0]]
    out = thick * np.cos(round_it)
    x = (span + out) * np.cos(along.clip(0, np.pi))
    y = (21 + out) * np.sin(along)
    return sheet(
        _STRATA[abs(np.arange(14) - 6.5).astype(int), None],
        np.dstack([x, y, -1.3 * thick * np.sin(round_it)]),
    )


def _plants(course: Course, land: Land) -> Iterator[Array]:
    green = (74, 146, 84)
    limb = lathe(green, [(0.42, 0), (0.45, 2.2), (0, 2.7)], 4)
    cactus = np.concatenate(
        [
            lathe(green, [(0.7, -1), (0.7, 6.4), (0, 7.2)], 5),
            copies(limb, [(1.7, 2.4, 0), (-1.7, 3.5, 0)]),
            *(block(green, (1.9, 0.7, 0.6), (x, y, 0)) for x, y in ((1.1, 2.1), (-1.1, 3.2))),
        ]
    )
    rock = lathe((192, 108, 76), [(2, -1), (1.7, 1.1), (0, 1.9)], 5, [1, 0.7, 1.1, 0.8, 0.95])
    shrub = lathe((150, 150, 84), [(0.5, -0.3), (1.1, 0.7), (0, 1.2)], 4)
    cacti, rocks, shrubs = (
        clear_of_stands(course, land.scatter(*each)) for each in ((130, 4, 34), (150, 5, 50), (150, 3, 30))
    )
    cacti = cacti[~_by_the_drop(cacti[:, 0], cacti[:, 2], 28)]
    yield land.plant(cactus, cacti, 0.7, 1.35)
    yield land.shadows((184, 122, 92), cacti + np.array((0.9, 0, 0.5)), 1.5)
    yield land.plant(rock, rocks, 0.5, 1.8)
    yield land.plant(shrub, shrubs)


def _sun(land: Land) -> Array:
    disc = shape(lathe(0, [(40, 0), (0, 0)], 28)).rotate(-90, 0, 0).point_at((-_SUN.x, -0.2, -_SUN.z))
    x, z = land.centre + np.multiply((_SUN.x, _SUN.z), 480)
    return painted((255, 255, 226), disc.move(x, 78, z).triangles())


@cache
def _vultures() -> p3d.Shape3d:
    wing = np.array(
        [[(0, 0, -0.7), (0, 0, 0.6), (1.4, 0.5, 0)], [(1.4, 0.5, -0.4), (1.1, 0.4, 0.3), (2.8, 0.2, 0.4)]]
    )
    bird, turns = painted((60, 36, 52), np.concatenate([wing, wing * (-1, 1, 1)])), np.array([0, 1.9, 4])
    at = np.c_[16 * np.cos(turns), turns, -16 * np.sin(turns)]
    return shape(copies(bird, at, turns)).material(two_sided=True)


@cache
def _balloons() -> p3d.Shape3d:
    places = ((20, 52, -190), (-70, 40, 0), (-60, 50, 170))
    return shape(*(copies(balloon(BRIGHT[2 * k], BRIGHT[1]), at) for k, at in enumerate(places)))
