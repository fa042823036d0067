"""Meshes with one colour to a triangle."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

import p3d

Array: TypeAlias = NDArray[Any]


def mix(a: ArrayLike, b: ArrayLike, share: Array) -> Array:
    """Colours (N, 3) that go from `a` to `b` as `share` (N,) goes from 0 to 1."""
    return np.asarray(a + np.subtract(b, a) * share.clip(0, 1)[:, None])


def unit(rows: Array) -> Array:
    return np.asarray(rows / np.sqrt(np.einsum("ij,ij->i", rows, rows) + 1e-20)[:, None])


def normals(triangles: Array) -> Array:
    return unit(np.cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0]))


def rings(count: int, spokes: int) -> Array:
    """The faces between `count` rings of `spokes` points each."""
    points = np.arange(count * spokes).reshape(count, spokes)
    beside = np.roll(points, -1, axis=1)
    corners = points[:-1], beside[:-1], points[1:], beside[:-1], beside[1:], points[1:]
    return np.stack(corners, axis=-1).reshape(-1, 3)


def disc(radii: Array, spokes: int) -> tuple[Array, Array]:
    """X and Z of rings of points, each ring turned half a step on, and a little out of true."""
    random = np.random.default_rng(3)
    steps = np.arange(spokes) + np.arange(len(radii))[:, None] / 2
    angles = (steps + random.uniform(-0.2, 0.2, steps.shape)) * 2 * np.pi / spokes
    reach = radii[:, None] + np.gradient(radii)[:, None] * random.uniform(-0.25, 0.25, steps.shape)
    return (reach * np.cos(angles)).ravel(), (reach * np.sin(angles)).ravel()


def facets(triangles: Array, colors: Array) -> p3d.Shape3d:
    """Triangles (N, 3, 3), each with a colour of its own."""
    faces = np.arange(3 * len(triangles)).reshape(-1, 3)
    corners = colors.clip(0, 255).repeat(3, axis=0)
    return p3d.mesh(p3d.white, triangles.reshape(-1, 3), faces, colors=corners, smooth=False)


def merged(*shapes: p3d.Shape3d) -> p3d.Shape3d:
    """Shapes of one colour each, as one faceted mesh."""
    parts = [shape.triangles() for shape in shapes]
    colors = np.array([shape.polygons()[0].color for shape in shapes])
    return facets(np.concatenate(parts), colors.repeat([len(part) for part in parts], axis=0))
