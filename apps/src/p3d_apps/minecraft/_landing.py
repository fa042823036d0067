"""Where a new player stands."""

import itertools

import numpy as np

import p3d
from p3d_apps._paint import Array
from p3d_apps.minecraft._terrain import SEA, SIDE, chunk, heights, trunks
from p3d_kits import Character, heading

_SIGHT = 72
# The morning sun is behind a player who faces one of these ways.
_YAWS = range(0, 181, 30)


def landing(seed: int) -> Character:
    """On open grass near the origin, facing the best view."""
    for first in itertools.count(-192, 192):
        axis = np.arange(first, first + 384)
        ground = heights(seed, axis, axis)
        trees = trunks(seed, axis, axis, ground)
        inner = ground[_SIGHT:-_SIGHT:4, _SIGHT:-_SIGHT:4]
        spots = np.argwhere((inner > SEA + 3) & (inner < SEA + 14)) * 4 + _SIGHT
        crowns = np.where(trees, ground + trees + 2, 0)
        around = [np.roll(crowns, way, (0, 1)) for way in itertools.product((-2, 0, 2), repeat=2)]
        tops = np.max([ground, *around], axis=0)
        scores = np.column_stack([_view_score(tops, spots, ground[tuple(spots.T)], yaw) for yaw in _YAWS])
        for best in np.argsort(-scores, axis=None, kind="stable")[:60].tolist():
            spot, way = divmod(best, len(_YAWS))
            x, z = (spots[spot] + first).tolist()
            blocks = chunk(seed, (x // SIDE, z // SIDE))
            y, pillar = ground.item(x - first, z - first), blocks[x % SIDE, :, z % SIDE]
            levels = ground[x - first - x % SIDE :, z - first - z % SIDE :][:SIDE, None, :SIDE]
            # No cave opens in this chunk, for the first step to fall into.
            if np.take_along_axis(blocks, levels - 1, axis=1).all() and not pillar[y:].any():
                return Character(p3d.Vec3(x + 0.5, y, z + 0.5), _YAWS[way], -6)
    raise AssertionError


def _view_score(tops: Array, spots: Array, levels: Array, yaw: float) -> Array:
    """For each spot: high if nothing near is in the way, and there are both water and hills beyond."""
    steps = np.arange(2, _SIGHT, 2)[:, None]
    ways = np.array([heading(yaw + turn)[::2] for turn in (-36, -18, 0, 18, 36)])
    seen = tops[*np.moveaxis(spots[:, None, None] + np.rint(ways[:, None] * steps).astype(int), -1, 0)]
    blocked = (seen[..., :9] > levels[:, None, None] - steps[:9, 0] // 6).any(axis=2).mean(axis=1)
    water = (seen[..., :24] < SEA).mean(axis=(1, 2))
    hills = (seen[..., 16:] - SEA).clip(0, 26).mean(axis=(1, 2)) / 26
    score: Array = 3 * water.clip(0, 0.3) + hills + (levels - SEA) / 30 - 2 * blocked
    return score
