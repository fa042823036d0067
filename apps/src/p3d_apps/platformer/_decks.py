"""Ramps, see-saws and flying platforms, each with the middle of its top at the origin."""

import functools

import numpy as np

import p3d
from p3d_apps._mesh_builder import block, copies, lathe, shape
from p3d_apps._paint import Array, Rgb
from p3d_apps.platformer._models import AMBER, BRASS, DARK_WOOD, WOOD, metal
from p3d_apps.platformer._parts import DECK, Size
from p3d_apps.platformer._themes import Theme

IRON, TILE = (84, 96, 128), (226, 232, 242)


@functools.cache
def planks(size: Size, theme: Theme) -> p3d.Shape3d:
    (width, length), count = size, round(size[1] / 0.7)
    places = [(0, -0.2, length * ((k + 0.5) / count - 0.5)) for k in range(count)]
    tints = np.random.default_rng(1).uniform(0.86, 1.02, (count, 1))
    boards = copies(block(WOOD, (width - 0.3, 0.2, length / count - 0.05)), places, tints=tints)
    rail = block(DARK_WOOD, (0.22, DECK + 0.04, length), (0, -DECK, 0))
    rails = copies(rail, [(side * (width / 2 - 0.11), 0, 0) for side in (-1, 1)])
    beams = block(DARK_WOOD, (width - 0.3, 0.1, length - 0.1), (0, -0.32, 0))
    return shape(theme.lit(boards, rails, beams)).glowing()


@functools.cache
def seesaw(size: Size, theme: Theme) -> p3d.Shape3d:
    short, long = sorted(size)
    axle = metal(p3d.cylinder(BRASS, 0.24, short + 0.7, segments=14)).rotate_z(90).move_y(-0.2)
    ends = copies(block(AMBER, (short + 0.04, 0.2, 0.16)), [(0, -0.14, side * long / 2) for side in (-1, 1)])
    whole = p3d.cached3d([planks((short, long), theme), axle, shape(ends).glowing()])
    return whole.rotate_y(90 * (size[0] > size[1]))


@functools.cache
def hovering(size: Size, theme: Theme, light: Rgb) -> p3d.Shape3d:
    width, length = size
    counts = np.round(np.divide(size, 1.6)).astype(int)
    across, along = (np.subtract(size, 0.4) / counts).tolist()
    cells = np.indices(tuple(counts)).reshape(2, -1).T + 0.5 - counts / 2
    places = np.insert(cells * (across, along), 1, -0.1, axis=1)
    tiles = copies(block(TILE, (across - 0.08, 0.1, along - 0.08)), places)
    hull = block(IRON, (width, DECK - 0.03, length), (0, -DECK, 0))
    jet = lathe(IRON, [(0.3, -1.1), (0.5, -0.8), (1.1, -DECK)], 10)
    flame = lathe(light, [(0, -1.9), (0.28, -1.25), (0.26, -1.05)], 8)
    strip = block(light, (width + 0.06, 0.1, length + 0.06), (0, -0.23, 0))
    return shape(theme.lit(hull, tiles, jet), flame, strip).glowing()


def outline(size: Size) -> Array:
    """Dashes, where a bridge will be when it is up."""
    width, length = size
    places = [
        (x, -0.25, z)
        for x in (0.2 - width / 2, width / 2 - 0.2)
        for z in np.linspace(-0.45, 0.45, 9) * length
    ]
    return copies(block(AMBER, (0.1, 0.1, 0.5)), places)
