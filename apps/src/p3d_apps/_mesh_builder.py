"""Models as arrays (N, 4, 3): three corners and a colour for each triangle. Thousands can be merged at once."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

import p3d
from p3d_apps._paint import Array, Rgb, facets


def painted(color: ArrayLike, triangles: Array) -> Array:
    model = np.empty((len(triangles), 4, 3))
    model[:, :3], model[:, 3] = triangles, color
    return model


def quads(color: ArrayLike, corners: ArrayLike) -> Array:
    """From corners (..., 4, 3) that run counter-clockwise. `color` is one, or one for each."""
    points = np.asarray(corners, float)
    colors = np.broadcast_to(color, (*points.shape[:-2], 3)).reshape(-1, 3).repeat(2, axis=0)
    return painted(colors, points[..., [0, 1, 2, 0, 2, 3], :].reshape(-1, 3, 3))


def sheet(color: ArrayLike, grid: Array) -> Array:
    """Seen from above when its rows go away from the viewer, and its columns to the right."""
    return quads(color, np.stack([grid[:-1, :-1], grid[:-1, 1:], grid[1:, 1:], grid[1:, :-1]], axis=2))


def both_sides(model: Array) -> Array:
    return np.concatenate([model, model[:, [0, 2, 1, 3]]])


def block(color: ArrayLike, size: Sequence[float], at: ArrayLike = (0, 0, 0)) -> Array:
    """A box, with the middle of its base at `at`."""
    return painted(color, _CUBE * size + np.asarray(at))


def lathe(color: ArrayLike, profile: ArrayLike, sides: int, reach: ArrayLike = 1) -> Array:
    """(radius, height) from the bottom up, turned about Y.

    `color` may be (bands, 1, 3) or (sides, 3), and `reach` scales the radius at each side.
    """
    radii, heights = np.asarray(profile, float).T[..., None]
    angles, radii = np.arange(sides) * 2 * np.pi / sides, radii * reach
    rings = np.dstack(np.broadcast_arrays(radii * np.cos(angles), heights, -radii * np.sin(angles)))
    model = sheet(color, np.concatenate([rings, rings[:, :1]], axis=1))
    return np.asarray(model[(model[:, :3] != model[:, [1, 2, 0]]).any(axis=2).all(axis=1)])


def turned(color: Rgb, profile: ArrayLike, sides: int) -> p3d.Shape3d:
    """A `lathe` of one colour, as a shape."""
    points = lathe(color, profile, sides)[:, :3].reshape(-1, 3)
    return p3d.mesh(color, points, np.arange(len(points)).reshape(-1, 3))


def ball(color: ArrayLike, radius: float, at: ArrayLike = (0, 0, 0), sides: int = 6) -> Array:
    profile = np.multiply([(0, -0.85), (0.95, -0.4), (0.85, 0.5), (0, 1)], radius)
    return copies(lathe(color, profile, sides), at)


def copies(
    model: Array, at: ArrayLike, yaws: ArrayLike = 0, sizes: ArrayLike = 1, tints: ArrayLike = 1
) -> Array:
    """One at each place, turned by radians. `sizes` and `tints` broadcast to (N, 3)."""
    places = np.asarray(at, float).reshape(-1, 3)
    turns = np.broadcast_to(yaws, len(places))[:, None, None]
    x, y, z = np.moveaxis(model[:, :3] * np.broadcast_to(sizes, places.shape)[:, None, None], -1, 0)
    cos, sin = np.cos(turns), np.sin(turns)
    corners = np.stack([x * cos + z * sin, y, z * cos - x * sin], axis=-1) + places[:, None, None]
    colors = model[:, 3] * np.broadcast_to(tints, places.shape)[:, None]
    return painted(colors.reshape(-1, 3), corners.reshape(-1, 3, 3))


def shape(*models: Array) -> p3d.Shape3d:
    model = np.concatenate(models)
    return facets(model[:, :3], model[:, 3])


_CUBE = p3d.cube(p3d.white, 1).move_y(0.5).triangles()
