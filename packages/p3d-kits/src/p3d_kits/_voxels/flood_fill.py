"""Light that spreads from cell to cell, a level dimmer at each step: a breadth-first flood fill in numpy."""

import numpy as np

from p3d_kits._voxels.blocks import BRIGHTEST, OPAQUE
from p3d_kits._voxels.sides import NORMALS, Array, steps_of

REACH = BRIGHTEST - 1
"""How many cells away a block can change the light."""


def flood_fill(optics: Array, open_sky: Array) -> Array:
    """For each cell, 16 × the level of the sky's light plus that of the lamps'. Nothing enters the outermost cells.

    `optics` has the `Palette.optics` of the cells, and `open_sky` says which have no roof.
    """
    inner: Array = np.zeros(optics.shape, bool)
    inner[1:-1, 1:-1, 1:-1] = True
    steps, inner, own = (NORMALS @ steps_of(optics)).tolist(), inner.ravel(), optics.ravel()
    clear = (own < OPAQUE) & inner
    sunlit = clear & open_sky.ravel()
    # Of the open sky, only what lies beside a roof has anywhere to spread.
    shaded, beside = clear & ~sunlit, np.zeros(own.size, bool)
    for step in (steps[0], 1):
        beside[step:] |= shaded[:-step]
        beside[:-step] |= shaded[step:]
    sky, edge = sunlit.view(np.uint8) * np.uint8(BRIGHTEST), np.flatnonzero(beside & sunlit)
    _spread(sky, shaded, edge, steps)
    lamps = own & BRIGHTEST
    _spread(lamps, clear, np.flatnonzero((lamps != 0) & inner), steps)
    levels: Array = (sky * np.uint8(BRIGHTEST + 1) + lamps).reshape(optics.shape)
    return levels


def _spread(levels: Array, unreached: Array, sources: Array, steps: list[int]) -> None:
    """Changes `levels` and `unreached`. The brightest cells go first, so each is reached only once."""
    if not len(sources):
        return
    strengths, front = levels[sources], sources[:0]
    for level in range(int(strengths.max()), 0, -1):
        joining = sources[strengths == level]
        unreached[joining] = False
        front = np.concatenate([front, joining])
        levels[front] = np.maximum(levels[front], level)
        if len(front) and level > 1:
            reached = []
            for step in steps:
                cells = front + step
                reached.append(cells := cells[unreached[cells]])
                unreached[cells] = False
            front = np.concatenate(reached)
