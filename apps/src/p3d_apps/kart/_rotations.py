"""Many rotations at once, as matrices (N, 3, 3)."""

import numpy as np

from p3d_apps._paint import Array


def standing(ups: Array, yaws: Array) -> Array:
    """The rotations of things that stand on slopes, and face their yaws as seen from above."""
    (a, b, c), radians = ups.T, np.radians(yaws)
    x, z = np.sin(radians), np.cos(radians)
    y = -(a * x + c * z) / b
    # For so few, numpy's `cross`, `norm` and stacking cost far more than the sums.
    frames = np.array([(b * z - c * y, a, x), (c * x - a * z, b, y), (a * y - b * x, c, z)])
    return np.asarray(frames / np.sqrt((frames * frames).sum(axis=0))).transpose(2, 0, 1)


def about(axis: int, degrees: Array) -> Array:
    """X is axis 0."""
    turns, a, b = np.zeros((len(degrees), 3, 3)), (axis + 1) % 3, (axis + 2) % 3
    radians = np.radians(degrees)
    cos, sin = np.cos(radians), np.sin(radians)
    turns[:, axis, axis] = 1
    turns[:, a, a] = cos
    turns[:, b, b] = cos
    turns[:, b, a] = sin
    turns[:, a, b] = -sin
    return turns


def angles_of(frames: Array) -> Array:
    """Euler angles, as `rotate` takes them. X is found after Z, so that it is right in gimbal lock too."""
    (xx, xy, xz), (yx, yy, yz), (zx, _, _) = frames.transpose(1, 2, 0)
    z = np.arctan2(yx, xx)
    sin, cos = np.sin(z), np.cos(z)
    x = np.arctan2(sin * xz - cos * yz, cos * yy - sin * xy)
    return np.asarray(np.degrees([x, np.arctan2(-zx, np.hypot(xx, yx)), z]).T)


def carried(points: Array, places: Array, frames: Array) -> Array:
    """Each of the points of each kart, in the world."""
    return np.asarray(places[:, None] + points @ frames.transpose(0, 2, 1)).reshape(-1, 3)
