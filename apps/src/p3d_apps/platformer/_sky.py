"""The light of a level, and what lies far off: the sky, the clouds and other islands."""

import functools

import numpy as np
from numpy.random import Generator

import p3d
from p3d_apps._island.rings import rings
from p3d_apps._mesh_builder import copies
from p3d_apps._paint import Array, facets, mix, normals, unit
from p3d_apps.platformer._parts import Island
from p3d_apps.platformer._scenery import land, tree
from p3d_apps.platformer._themes import Theme

_MIDDLE = np.array((0, 0, -45))
"""Of every level, roughly."""


@functools.cache
def light_of(theme: Theme, shadows: bool) -> p3d.Shape3d:
    """The panorama is what metal reflects. It is brighter than the sky that is seen, to fill the shadows."""
    heights = np.linspace(1, -1, 32)
    colors = mix(_sky_color(theme, heights), theme.skylight, 0.75 - np.abs(heights - 0.6) / 3)
    radiance = (colors / 255) ** 2.2 * np.interp(heights, (-0.3, 0, 0.15, 1), (0.35, 0.9, 1.2, 0.8))[:, None]
    panorama = p3d.environment(radiance[:, None].repeat(64, axis=1), 0.72, show=False)
    return p3d.group3d([panorama, p3d.sun(theme.sun, theme.sunlight, 0.62, shadows=shadows)])


@functools.cache
def dome_of(theme: Theme) -> p3d.Shape3d:
    """It goes along with the eye."""
    up, turn = np.meshgrid(np.linspace(-1, 1, 25) ** 3 * np.pi / 2, np.arange(16) * np.pi / 8, indexing="ij")
    ways = np.stack([np.cos(up) * np.cos(turn), np.sin(up), np.cos(up) * np.sin(turn)], axis=-1).reshape(
        -1, 3
    )
    shapes = [p3d.mesh(p3d.white, 600 * ways, rings(*up.shape), colors=_sky_color(theme, ways[:, 1]))]
    if theme.night:
        random = np.random.default_rng(2)
        stars = unit(random.normal(size=(500, 3)) * (1, 0.3, 1))
        shapes.append(p3d.point_cloud((230, 230, 255), 550 * stars[stars[:, 1] > 0.02], size=2))
        shapes.append(p3d.sphere((255, 248, 220), 20, segments=24).move(-230, 55, -480))
    return p3d.cached3d(shapes).glowing()


@functools.cache
def distance_of(theme: Theme) -> p3d.Shape3d:
    """Light and haze are painted on, so these cost no shadows."""
    random = np.random.default_rng(4)
    clouds = [_cloud(theme, at, size, random) for at, size in _spots(random, 26, (18, 120), (-34, -18), 7)]
    clouds += [_cloud(theme, at, size, random) for at, size in _spots(random, 16, (170, 260), (-22, 14), 15)]
    islands = [
        _far_island(theme, at, size, random) for at, size in _spots(random, 12, (68, 110), (-8, 6), 10)
    ]
    return p3d.cached3d([clouds, islands]).glowing()


def _sky_color(theme: Theme, heights: Array) -> Array:
    """`heights` are the Y of unit directions."""
    ends = np.where(heights[:, None] > 0, theme.above, theme.below)
    return mix(theme.horizon, ends, 1 - np.exp(-np.abs(heights) * np.where(heights > 0, 7, 3.5)))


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


def _cloud(theme: Theme, at: Array, size: float, random: Generator) -> p3d.Shape3d:
    up, turn = np.meshgrid(np.linspace(1.57, -1.2, 7), np.arange(12) * np.pi / 6, indexing="ij")
    ways = np.stack([np.cos(up) * np.cos(turn), np.sin(up), np.cos(up) * np.sin(turn)], axis=-1).reshape(
        -1, 3
    )
    puff = ways * np.where(ways[:, 1:2] < 0, (1, 0.4, 1), (1, 0.85, 1))
    steps = np.array([0, -0.9, 0.95, -1.6, 1.65])
    puffs = [
        puff * (1 - 0.3 * abs(x)) * random.uniform(0.85, 1.1) + (x, 0, random.uniform(-0.4, 0.4))
        for x in steps
    ]
    points = np.concatenate(puffs)
    lit = mix(
        theme.cloud_shade, theme.cloud, 0.3 + 0.55 * points[:, 1] + 0.35 * np.tile(ways[:, 1], len(steps))
    )
    faces = np.concatenate([rings(*up.shape) + k * len(puff) for k in range(len(steps))])
    points = points * size + at
    return p3d.mesh(p3d.white, points, faces, colors=_hazy(theme, lit, points, 0.05))


def _far_island(theme: Theme, at: Array, size: float, random: Generator) -> p3d.Shape3d:
    ground = land(Island((0, 0, 0), (size, 0.8 * size)), theme, random, tile=3)
    trees = copies(tree(theme, random), random.uniform(-0.3, 0.3, (2, 3)) * (size, 0, size), sizes=1.3)
    model = copies(np.concatenate([ground, trees]), at, random.uniform(0, 6))
    sunny = (normals(model[:, :3]) @ np.array(p3d.Vec3(*theme.sun).normalized())).clip(0)[:, None]
    lit = model[:, 3] * (0.6 * np.array(theme.skylight) + 0.5 * sunny * theme.sunlight) / 255
    return facets(model[:, :3], _hazy(theme, lit, model[:, 0], 0.3))
