"""The items, as the HUD shows them."""

import functools

import numpy as np

import p3d
from p3d_apps.kart._karts import Item


@functools.cache
def item_icon(item: Item) -> p3d.Shape2d:
    """100 across."""
    if item == "boost":
        bolt = [(18, 50), (-34, -8), (-5, -8), (-18, -50), (34, 10), (5, 10)]
        return p3d.group([p3d.polygon((255, 120, 24), bolt), p3d.polygon((255, 232, 96), bolt).scale(0.62)])
    if item == "banana":
        turns = np.radians(np.linspace(-165, 15, 11))
        outer = np.column_stack([44 * np.cos(turns), 56 * np.sin(turns) + 22])
        inner = np.column_stack([38 * np.cos(turns), 22 * np.sin(turns) + 16])[::-1]
        stalk = p3d.polygon((130, 86, 40), [(43, 34), (36, 21), (30, 42), (39, 47)])
        return p3d.group([p3d.polygon((255, 222, 48), np.vstack([outer, inner]).tolist()), stalk])
    parts = [
        p3d.polygon((255, 190, 40), [(-10, -28), (0, -58), (10, -28)]),
        p3d.polygon((255, 70, 40), [(0, 10), (-29, -20), (-29, -38), (0, -22), (29, -38), (29, -20)]),
        p3d.polygon(p3d.white, [(-12, -30), (-18, 0), (-15, 28), (15, 28), (18, 0), (12, -30)]),
        p3d.polygon((255, 70, 40), [(-15, 28), (-9, 44), (0, 56), (9, 44), (15, 28)]),
        p3d.circle((48, 124, 246), 9).move_y(8),
    ]
    return p3d.group([p3d.group(parts).rotate(-40)])
