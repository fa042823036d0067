"""Many rotations at once, as matrices (N, 3, 3)."""

import numpy as np

from p3d_apps._paint import Array


def standing(ups: Array, yaws: Array) -> Array:
    """The rotations of things that stand on slopes, and face their yaws as seen from above."""
    x, z = np.sin(np.radians(yaws)), np.cos(np.radians(yaws))
    backs = np.column_stack([x, -(ups[:, 0] * x + ups[:, 2] * z) / ups[:, 1], z])
    frames = np.dstack([np.cross(ups, backs), ups, backs])
    return np.asarray(frames / np.linalg.norm(frames, axis=1, keepdims=True))


def about(axis: int, degrees: Array) -> Array:
    """X is axis 0."""
    turns, a, b = np.zeros((len(degrees), 3, 3)), (axis + 1) % 3, (axis + 2) % 3
    cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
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
    x = np.arctan2(np.sin(z) * xz - np.cos(z) * yz, np.cos(z) * yy - np.sin(z) * xy)
    return np.asarray(np.degrees(np.column_stack([x, np.arctan2(-zx, np.hypot(xx, yx)), z])))


def carried(points: Array, places: Array, frames: Array) -> Array:
    """Each of the points of each kart, in the world."""
    return np.asarray(places[:, None] + points @ frames.transpose(0, 2, 1)).reshape(-1, 3)
