"""Meshes whose points lie in rings."""

import numpy as np

from p3d_apps._paint import Array


def rings(count: int, spokes: int) -> Array:
    """The faces between `count` rings of `spokes` points each."""
    points = np.arange(count * spokes).reshape(count, spokes)
    beside = np.roll(points, -1, axis=1)
    corners = points[:-1], beside[:-1], points[1:], beside[:-1], beside[1:], points[1:]
    return np.stack(corners, axis=-1).reshape(-1, 3)


def disc(radii: Array, spokes: int) -> tuple[Array, Array]:
    """X and Z of rings of points, each ring turned half a step on, and jittered a little."""
    random = np.random.default_rng(3)
    steps = np.arange(spokes) + np.arange(len(radii))[:, None] / 2
    angles = (steps + random.uniform(-0.2, 0.2, steps.shape)) * 2 * np.pi / spokes
    reach = radii[:, None] + np.gradient(radii)[:, None] * random.uniform(-0.25, 0.25, steps.shape)
    return (reach * np.cos(angles)).ravel(), (reach * np.sin(angles)).ravel()
