"""What stands still in a level: its islands with their plants, and its ramps."""

import functools
import math

import numpy as np
from numpy.random import Generator

import p3d
from p3d_apps._mesh_builder import copies, lathe, shape, sheet
from p3d_apps._paint import Array
from p3d_apps.platformer import _decks
from p3d_apps.platformer._models import CYAN, FLAGPOLE, SHADOW, halo
from p3d_apps.platformer._parts import Island, Level, Point
from p3d_apps.platformer._themes import Theme

_RIM = 0.3
_PETALS = ((255, 255, 255), (255, 220, 80), (255, 140, 170))
_CROWN = [(0, -0.8), (0.75, -0.6), (1, 0), (0.75, 0.6), (0, 0.9)]


@functools.cache
def scenery_of(level: Level) -> p3d.Shape3d:
    random, theme = np.random.default_rng(7), level.theme
    shapes = [ramp.laid(_decks.planks(ramp.size, theme)) for ramp in level.ramps]
    shapes += [FLAGPOLE.move(flag) for flag in level.flags]
    models, bare = [], [*level.springs, *(plate for bridge in level.bridges for plate in bridge.plates)]
    for island in level.islands:
        trees = [copies(tree(theme, random), at, random.uniform(0, 6)) for at in island.trees]
        models.append(theme.lit(land(island, theme, random), _plants(island, theme, bare, random), *trees))
        shapes += [SHADOW.scale(0.85, 1, 0.85).move(at) for at in island.trees]
        if theme.night:
            places = _along_the_sides(island, 4, random, 0.2)
            models.append(copies(_crystals(), places))
            shapes.append(p3d.instances(halo((30, 110, 140), 1.8).move_y(0.7), places))
    pivot = lathe(theme.rock, [(0, -4.4), (0.8, -2.8), (1.1, -2), (0.3, -0.4), (0, -0.4)], 6)
    models += [theme.lit(copies(pivot, seesaw.at)) for seesaw in level.seesaws]
    plate = lathe(
        [[_decks.IRON], [_decks.IRON], [_decks.TILE]], [(1.25, 0), (1.2, 0.05), (0.85, 0.05), (0, 0.07)], 20
    )
    for bridge in level.bridges:
        models += [theme.lit(copies(plate, bridge.plates)), copies(_decks.outline(bridge.size), bridge.at)]
    shapes += [SHADOW.scale(0.5, 1, 0.5).move(at) for at in level.flags]
    shapes += [SHADOW.move(at) for at in level.springs]
    return p3d.cached3d([shape(*models).glowing(), shapes])


def land(island: Island, theme: Theme, random: Generator, tile: float = 1.5) -> Array:
    """Chequered turf, which helps to judge distances, on a rock that tapers away."""
    xs, zs = (np.linspace(_RIM - side / 2, side / 2 - _RIM, round(side / tile) + 1) for side in island.size)
    x, z = np.meshgrid(xs, zs[::-1])
    chequer = 1 - 0.07 * (np.indices((len(zs) - 1, len(xs) - 1)).sum(axis=0) % 2)
    turf = sheet(chequer[..., None] * theme.grass, np.dstack([x, 0 * x, z]))

    # Points counter-clockwise round the turf, each with the way out. A corner has three.
    edges = [(xs[-1], zs[::-1]), (xs[::-1], zs[0]), (xs[0], zs), (xs, zs[-1])]
    points, ways = [], []
    for k, (along_x, along_z) in enumerate(edges):
        side = list(zip(*np.broadcast_arrays(along_x, 0, along_z), strict=True))
        points += [*side, side[-1]]
        ways += [p3d.Vec3(1, 0, 0).rotate(0, 90 * k + turn, 0) for turn in [0] * len(side) + [45]]
    count, cliff, root = len(points), island.cliff, 0.45 * min(island.size) + 0.8

    def ring(out: float, y: float, rough: float = 0, scale: float = 1) -> Array:
        jitter = random.uniform(-rough, rough, (2, count, 1))
        corners = scale * (points + np.multiply(ways, out + 0.4 * jitter[0])) + (y + jitter[1]) * (0, 1, 0)
        return np.vstack([corners, corners[:1]])

    strata = [ring(0.22, y, 0.2) for y in np.linspace(-cliff, -0.3, round(cliff / 1.1) + 1)[:-1]]
    roots = [
        ring(0, -cliff - root, 0, 0),
        ring(0, -cliff - 0.7 * root, 0.4, 0.42),
        ring(0, -cliff - 0.3 * root, 0.4, 0.8),
    ]
    rings = np.array([*roots, *strata, ring(0.2, -0.25)])
    shades = np.linspace(0.8, 1, len(rings) - 1)[:, None] * random.uniform(0.9, 1.06, (len(rings) - 1, count))
    rock = sheet(shades[..., None] * theme.rock, rings)
    fringe = np.array([ring(0.36, -0.45, 0.13), ring(0.38, -0.12), ring(_RIM - 0.04, 0), ring(0, 0)])
    lip = sheet(np.multiply.outer([[0.86], [1.04], [1.08]], theme.grass), fringe)
    return copies(np.concatenate([turf, rock, lip]), island.at)


def tree(theme: Theme, random: Generator) -> Array:
    trunk = lathe((140, 96, 66), [(0.34, 0), (0.2, 0.5), (0.15, 2.2)], 6)
    crown = lathe(theme.leaves * random.uniform(0.92, 1.06, (4, 7, 1)), _CROWN, 7)
    places = [(0, 2.9, 0), (0.7, 2.3, 0.2), (-0.55, 2.35, -0.35)]
    return np.concatenate([trunk, copies(crown, places, [0, 1, 2], [[1.05], [0.68], [0.72]])])


def _along_the_sides(island: Island, count: int, random: Generator, band: float) -> Array:
    """Places within `band` of its left and right edges, which leaves the way clear."""
    width, depth = island.size
    x = random.choice((-1, 1), count) * (width / 2 - 0.35 - random.uniform(0, band, count))
    return np.column_stack([x, 0 * x, random.uniform(-1, 1, count) * (depth / 2 - 0.4)]) + island.at


def _plants(island: Island, theme: Theme, bare: list[Point], random: Generator) -> Array:
    """None grows near the `bare` places."""

    def scattered(model: Array, area: float, band: float) -> Array:
        places = _along_the_sides(island, round(math.prod(island.size) / area), random, band)
        places = places[[all(math.dist(place, at) > 1.6 for at in bare) for place in places]]
        return copies(
            model, places, random.uniform(0, 6, len(places)), random.uniform(0.7, 1.2, (len(places), 1))
        )

    blade = lathe(np.multiply(theme.grass, 1.05), [(0.06, 0), (0, 0.3)], 3)
    tuft = copies(blade, [(0, 0, 0), (0.1, 0, 0.04), (-0.08, 0, 0.06)], sizes=[[1.2], [0.8], [0.9]])
    blooms = [lathe(color, [(0, 0), (0.12, 0.05), (0, 0.09)], 5) for color in _PETALS]
    bush, band = copies(lathe(theme.leaves, _CROWN, 7), (0, 0.2, 0), sizes=0.42), island.size[0] / 4
    flowers = [scattered(bloom, 26, band) for bloom in blooms]
    return np.concatenate([scattered(tuft, 10, band), scattered(bush, 40, 0.2), *flowers])


def _crystals() -> Array:
    spike = lathe(np.multiply.outer([1, 0.75, 0.9, 0.65, 0.85], CYAN), [(0.1, 0), (0.17, 0.55), (0, 0.85)], 5)
    return copies(spike, [(0, 0, 0), (0.22, 0, 0.1), (-0.16, 0, 0.16)], sizes=[[1.0], [0.6], [0.5]])
