"""Terrain generation. A save holds only what the player changed, so a seed must keep its land for good."""

import numpy as np

from p3d_apps._paint import Array
from p3d_apps.minecraft import _blocks as b
from p3d_apps.minecraft._noise import value_noise, white_noise

Cell = tuple[int, int, int]
Column = tuple[int, int]

SIDE, HEIGHT = 16, 96
SEA = 24
"""The lowest level that is dry."""
_SNOW_LINE = 54
# How far leaves reach from their trunk.
_CROWN = 2


def heights(seed: int, xs: Array, zs: Array) -> Array:
    """The first free level over each column."""

    def waves(number: int, span: int) -> Array:
        # Shifted, so that the knots of different sizes do not line up.
        return value_noise(seed + number, (xs + 37 * number, zs + 61 * number), (span, span))

    land, rugged = waves(1, 110), (waves(2, 150) + 0.15).clip(0, 1)
    hills = waves(3, 38) + 0.45 * waves(4, 17) + 0.12 * waves(5, 7)
    level = SEA + 4 + 11 * land + hills * (4 + 10 * rugged) + 42 * rugged * rugged * (land + 0.5).clip(0, 1)
    # Near the sea the land is flatter, which makes beaches.
    level = SEA + (level - SEA) * (0.45 + np.abs(level - SEA) / 14).clip(0, 1)
    result: Array = level.clip(4, HEIGHT - 20).astype(np.int16)
    return result


def chunk(seed: int, column: Column) -> Array:
    """uint8 (SIDE, HEIGHT, SIDE)."""
    xs, zs = (np.arange(-_CROWN, SIDE + _CROWN) + SIDE * k for k in column)
    around, inner = heights(seed, xs, zs), slice(_CROWN, -_CROWN)
    ground = around[inner, None, inner]
    ys = np.arange(max(int(ground.max()), SEA), dtype=np.int16)
    depth, beach, peak = ground - ys[:, None], ground <= SEA + 1, ground >= _SNOW_LINE
    top = np.where(beach, b.SAND, np.where(peak, b.SNOW, b.GRASS)).astype(np.uint8)
    soil = np.where(beach, b.SAND, np.where(peak, b.STONE, b.DIRT)).astype(np.uint8)

    axes = xs[inner], ys.astype(int), zs[inner]
    rock = np.where(
        white_noise(seed + 6, *(axis // 2 for axis in axes)) > 0.985, np.uint8(b.GOLD), np.uint8(b.STONE)
    )
    blocks = np.zeros((SIDE, HEIGHT, SIDE), np.uint8)
    low = blocks[:, : len(ys)]
    low[:] = np.select(
        [depth > 4, depth > 1, depth == 1, ys[:, None] < SEA], [rock, soil, top, np.uint8(b.WATER)]
    )
    # Tunnels run where two fields are both near zero. They keep clear of the sea, and of the roots of trees.
    p = value_noise(seed + 7, axes, (34, 19, 34))
    q = value_noise(seed + 8, (axes[0] + 11, axes[1] + 5, axes[2] + 17), (29, 23, 29))
    trees = trunks(seed, xs, zs, around)
    roof = np.where(ground <= SEA + 3, 7, np.where(trees[inner, None, inner] > 0, 2, 0))
    low[(p * p + q * q < 0.012) & (depth > roof) & (ys[:, None] > 5)] = b.AIR
    blocks[:, 0] = b.BEDROCK
    for x, z in np.argwhere(trees).tolist():
        _plant(blocks, x - _CROWN, int(around[x, z]), z - _CROWN, int(trees[x, z]))
    return blocks


def trunks(seed: int, xs: Array, zs: Array, ground: Array) -> Array:
    """The height of the trunk on each column, or 0."""
    wooded, lot = value_noise(seed + 9, (xs, zs), (60, 60)).clip(0.07, 0.6), white_noise(seed + 10, xs, zs)
    spaced = (xs[:, None] % 3 == 0) & ((zs + xs[:, None] // 3) % 3 == 0)
    grows = spaced & (lot < 0.4 * wooded) & (ground > SEA + 1) & (ground < _SNOW_LINE - 3)
    return np.where(grows, 4 + (lot * 4096).astype(int) % 3, 0)


def _plant(blocks: Array, x: int, y: int, z: int, trunk: int) -> None:
    for level, across, along in ((-2, 2, 1), (-2, 1, 2), (0, 1, 0), (0, 0, 1)):
        rows = (
            slice(max(x - across, 0), max(x + across + 1, 0)),
            slice(max(z - along, 0), max(z + along + 1, 0)),
        )
        crown = blocks[rows[0], y + trunk + level : y + trunk + level + 2, rows[1]]
        crown[crown == b.AIR] = b.LEAVES
    if 0 <= x < SIDE and 0 <= z < SIDE:
        blocks[x, y : y + trunk, z] = b.LOG
