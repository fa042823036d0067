"""Round shadows straight below things, which show how high they are."""

import itertools
import math
from collections.abc import Iterator

import p3d
from p3d_core.checks import finite, within
from p3d_kits._isometric.tiles import TileMap
from p3d_kits._values import Point, vector

Outline = list[tuple[float, float]]

_CIRCLE = [(math.sin(math.tau * k / 20), math.cos(math.tau * k / 20)) for k in range(20)]
# Above the ground by enough for a depth buffer to tell them apart.
_LIFT = 0.01


def drop_shadow(
    position: Point, radius: float, ground: TileMap | float = 0, *, alpha: float = 0.3
) -> p3d.Shape3d:
    """A dark disc on the ground below a point, fainter as the point rises. It shows on every backend.

    `ground` is the height of a level floor, or a `TileMap`: then each part of the disc lies on its own tile, and
    none hangs over an edge.

    >>> def view(time):
    ...     at = (0, p3d.wave(0.5, 2, 1, time), 0)
    ...     ball = p3d.sphere(p3d.red, 0.5).move(*at)
    ...     return p3d.camera((4, 4, 4), (0, 1, 0)), [p3d.plane(p3d.green, 4, 4), ball, drop_shadow(at, 0.5)]
    >>> app = p3d.animation3d(view)
    """
    x, y, z = vector("drop_shadow", "position", position)
    radius, alpha = within("drop_shadow", "radius", radius, 0), within("drop_shadow", "alpha", alpha, 0, 1)
    if not isinstance(ground, TileMap):
        ground = finite("drop_shadow", "ground", ground)
    disc = [(x + radius * dx, z + radius * dz) for dx, dz in _CIRCLE]
    parts = _on_tiles(disc, ground) if isinstance(ground, TileMap) else [(ground, disc)]
    return p3d.group3d(
        p3d.polygon3d(p3d.black, [(u, height + _LIFT, v) for u, v in part]).fade(
            alpha / (1 + max(0, y - height) / 2)
        )
        for height, part in parts
        if radius and height <= y + _LIFT
    )


def _on_tiles(outline: Outline, ground: TileMap) -> Iterator[tuple[float, Outline]]:
    columns, rows = (range(round(min(along)), round(max(along)) + 1) for along in zip(*outline, strict=True))
    for cell in itertools.product(columns, rows):
        if cell in ground:
            part = outline
            for axis, side in itertools.product((0, 1), (-1, 1)):
                part = _clip(part, [0.5 - side * (point[axis] - cell[axis]) for point in part])
            if len(part) >= 3:
                yield ground[cell].height, part


def _clip(outline: Outline, depths: list[float]) -> Outline:
    """Sutherland–Hodgman clipping of a convex outline by one line, given each point's signed distance."""
    kept = []
    for k, ((x, z), depth) in enumerate(zip(outline, depths, strict=True)):
        if depth * depths[k - 1] < 0:
            (last_x, last_z), share = outline[k - 1], depth / (depth - depths[k - 1])
            kept.append((x + (last_x - x) * share, z + (last_z - z) * share))
        if depth >= 0:
            kept.append((x, z))
    return kept
