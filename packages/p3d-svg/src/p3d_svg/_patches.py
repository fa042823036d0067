"""Subdividing a textured face until affine mapping, which is all that SVG has, looks perspective-correct.

A corner is a row (x, y, 1 / w, u / w, v / w), all of which are linear in screen space.
"""

import math
from itertools import pairwise

import numpy as np

from p3d_svg._edges import Array


def texture_points(rows: Array) -> Array:
    result: Array = rows[..., 3:] / rows[..., 2:3]
    return result


def minification(rows: Array, size: tuple[int, ...]) -> float:
    """How many texels lie across a pixel, on average, where one unit of u and v has `size` of them."""
    pixels, texels = (
        abs(x @ np.roll(y, 1) - y @ np.roll(x, 1))
        for x, y in (rows[:, :2].T, (texture_points(rows) * size).T)
    )
    return math.sqrt(texels / max(pixels, 1e-9))


def cut(rows: Array, axis: int, lines: list[int]) -> list[Array]:
    """The parts of a polygon between the places where u (axis 0) or v (axis 1) is one of the rising `lines`."""
    parts = []
    for line in lines:
        heights = rows[:, 3 + axis] - line * rows[:, 2]
        if heights.min() < 0 < heights.max():
            parts.append(_above(rows, -heights))
            rows = _above(rows, heights)
    return [*parts, rows]


def _above(rows: Array, heights: Array) -> Array:
    kept = []
    for k in range(len(rows)):
        if heights[k - 1] * heights[k] < 0:
            kept.append(rows[k] + heights[k] / (heights[k] - heights[k - 1]) * (rows[k - 1] - rows[k]))
        if heights[k] >= 0:
            kept.append(rows[k])
    return np.array(kept)


def patches(rows: Array, tolerance: float) -> list[Array]:
    """Polygons that cover this one, along whose edges no texel is more than `tolerance` pixels from its place.

    Whether an edge is halved depends on that edge alone, so neighbours agree and lines stay unbroken.
    """
    if _affine_errors(rows[:, None], rows[None]).max() <= tolerance / 2:
        return [rows]
    triangles, done = np.array([rows[[0, k, k + 1]] for k in range(1, len(rows) - 1)]), []
    while len(triangles):
        errors = _affine_errors(triangles, triangles[:, [1, 2, 0]])
        good = errors.max(axis=1) <= tolerance
        done += list(triangles[good])
        turned = (errors[~good].argmax(axis=1)[:, None] + np.arange(3)) % 3
        a, b, c = np.take_along_axis(triangles[~good], turned[..., None], axis=1).swapaxes(0, 1)
        # Splitting here gives both halves the same error.
        middle = a + (b - a) / (1 + (b[:, 2:3] / a[:, 2:3]) ** 0.25)
        triangles = np.concatenate([np.stack([a, middle, c], axis=1), np.stack([middle, b, c], axis=1)])
    return done


def dilated(points: Array, by: float = 0.5) -> list[tuple[float, float]]:
    """A convex polygon with its edges moved out by `by` pixels, and its corners cut off."""
    corners = [complex(x, y) for x, y in points.tolist()]
    edges = list(pairwise([*corners, corners[0]]))
    out = -1j * math.copysign(by, sum([(start.conjugate() * end).imag for start, end in edges]))
    moved = [each + out * (b - a) / abs(b - a) for a, b in edges if a != b for each in (a, b)]
    return [(each.real, each.imag) for each in moved]


def _affine_errors(a: Array, b: Array) -> Array:
    """The most, in pixels, that a texel between two corners moves if perspective is left out."""
    p, q = np.sqrt(a[..., 2]), np.sqrt(b[..., 2])
    result: Array = np.hypot(a[..., 0] - b[..., 0], a[..., 1] - b[..., 1]) * np.abs(p - q) / (p + q)
    return result
