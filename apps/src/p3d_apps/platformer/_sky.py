"""The light of a level, and what lies far off: the sky, the clouds and other islands."""

import functools

import numpy as np
from numpy.random import Generator

import p3d
from p3d_apps._island.rings import rings
from p3d_apps._mesh_builder import copies, lathe, shape
from p3d_apps._paint import Array, facets, mix, unit
from p3d_apps.platformer._parts import Island
from p3d_apps.platformer._scenery import land, tree
from p3d_apps.platformer._themes import Theme

_MIDDLE = np.array((0, 0, -45))
"""Of every level, roughly."""
_DEEP = 0.36
_PUFF = (6, 11)
"""The rings and spokes of each ball in a cloud."""


@functools.cache
def light_of(theme: Theme) -> p3d.Shape3d:
    """The panorama is what metal reflects: the sky above, bright clouds all round, and grass below."""
    up, turn = np.meshgrid(np.linspace(1, -1, 32), np.arange(64) * np.pi / 32, indexing="ij")
    heights = up.ravel()
    clouds = np.exp(-(((heights - 0.12) / 0.3) ** 2)) * (0.7 + 0.3 * np.cos(5 * turn.ravel()))
    colors = mix(mix(theme.skylight, theme.grass, -1.2 * heights), theme.sunlight, 1.3 * clouds)
    radiance = (colors / 255) ** 2.2 * (np.interp(heights, (-0.4, 0.1), (0.4, 0.75)) + 0.9 * clouds)[:, None]
    panorama = p3d.environment(radiance.reshape(32, 64, 3), 1.3 if theme.night else 0.9, show=False)
    return p3d.group3d([panorama, p3d.sun(theme.sun, theme.sunlight, 0.6, shadows=False)])


@functools.cache
def dome_of(theme: Theme) -> p3d.Shape3d:
    """It goes along with the eye. Well below the horizon the sky has one colour, which the background paints."""
    ways = _globe(np.arcsin([*np.linspace(-_DEEP, 0, 7), 0.02, 0.05, 0.1, 0.17, 0.26, 0.4, 0.6, 1]), 16)
    shapes = [p3d.mesh(p3d.white, 600 * ways, rings(15, 16), colors=_sky_color(theme, ways[:, 1]))]
    if theme.night:
        random = np.random.default_rng(2)
        stars = unit(random.normal(size=(500, 3)) * (1, 0.3, 1))
        star = lathe((230, 230, 255), [(0, -1), (0.9, 0), (0, 1)], 3)
        shapes.append(shape(copies(star, 550 * stars[stars[:, 1] > 0.02])))
        shapes.append(p3d.sphere((255, 248, 220), 20, segments=24).move(260, 12, -470))
    return p3d.group3d([p3d.cached3d(shapes).glowing(), p3d.background(theme.below)])


@functools.cache
def distance_of(theme: Theme) -> p3d.Shape3d:
    """Clouds and other islands, with their light and haze painted on."""
    random = np.random.default_rng(4)
    spots = _spots(random, 21, (18, 110), (-34, -18), 7) + _spots(random, 11, (170, 260), (-22, 14), 15)
    points, colors = np.concatenate([_cloud(theme, at, size, random) for at, size in spots], axis=1)
    faces = rings(*_PUFF) + np.arange(0, len(points), np.prod(_PUFF))[:, None, None]
    clouds = p3d.mesh(p3d.white, points, faces.reshape(-1, 3), colors=_hazy(theme, colors, points, 0.05))
    spots = _spots(random, 9, (68, 110), (-8, 6), 10)
    isles = theme.lit(*(_far_island(theme, at, size, random) for at, size in spots))
    return p3d.cached3d([clouds, facets(isles[:, :3], _hazy(theme, isles[:, 3], isles[:, 0], 0.3))]).glowing()


def _sky_color(theme: Theme, heights: Array) -> Array:
    """`heights` are the Y of unit directions."""
    ends = np.where(heights[:, None] > 0, theme.above, theme.below)
    return mix(
        theme.horizon,
        ends,
        np.where(heights > 0, 1 - np.exp(-7 * heights), 1 - (1 + heights / _DEEP).clip(0) ** 2),
    )


def _spots(
    random: Generator, count: int, reach: tuple[float, float], heights: tuple[float, float], size: float
) -> list[tuple[Array, float]]:
    """Places all round the level, each with a size."""
    turns, radii = (
        (np.arange(count) + random.uniform(0, 0.7, count)) * 2 * np.pi / count,
        random.uniform(*reach, count),
    )
    places = np.column_stack(
        [radii * np.cos(turns), random.uniform(*heights, count), 1.3 * radii * np.sin(turns)]
    )
    return list(zip(places + _MIDDLE, random.uniform(0.7, 1.2, count) * size, strict=True))


def _hazy(theme: Theme, colors: Array, points: Array, least: float) -> Array:
    offsets = points - _MIDDLE
    return mix(colors, _sky_color(theme, unit(offsets)[:, 1]), least + np.linalg.norm(offsets, axis=1) / 800)


def _globe(ups: Array, spokes: int) -> Array:
    """Unit directions in rings, at these radians above the horizon."""
    up, turn = np.meshgrid(ups, np.arange(spokes) * 2 * np.pi / spokes, indexing="ij")
    return np.dstack([np.cos(up) * np.cos(turn), np.sin(up), np.cos(up) * np.sin(turn)]).reshape(-1, 3)


def _cloud(theme: Theme, at: Array, size: float, random: Generator) -> Array:
    """Its points, and their colours."""
    ways, row = _globe(np.array([1.57, 1.05, 0.55, 0.05, -0.6, -1.57]), _PUFF[1]), (0, -0.9, 0.95, -1.6, 1.65)
    puff = ways * np.where(ways[:, 1:2] < 0, (1, 0.4, 1), (1, 0.85, 1))
    points = np.concatenate(
        [
            puff * (1 - 0.3 * abs(x)) * random.uniform(0.85, 1.1) + (x, 0, random.uniform(-0.4, 0.4))
            for x in row
        ]
    )
    light = 0.3 + 0.55 * points[:, 1] + 0.35 * np.tile(ways[:, 1], len(row))
    return np.array([points * size + at, mix(theme.cloud_shade, theme.cloud, light)])


def _far_island(theme: Theme, at: Array, size: float, random: Generator) -> Array:
    ground = land(Island((0, 0, 0), (size, 0.8 * size)), theme, random, tile=4)
    trees = copies(tree(theme, random), random.uniform(-0.3, 0.3, 3) * (size, 0, size), sizes=1.5)
    return copies(np.concatenate([ground, trees]), at, random.uniform(0, 6))
