"""Meshes that carry their own colours, so that many parts are drawn as one."""

from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

import p3d

Array: TypeAlias = NDArray[Any]
Rgb: TypeAlias = tuple[int, int, int]


def mix(a: ArrayLike, b: ArrayLike, share: Array) -> Array:
    """Colours (N, 3) that go from `a` to `b` as `share` (N,) goes from 0 to 1."""
    return np.asarray(a + np.subtract(b, a) * share.clip(0, 1)[:, None])


def unit(rows: Array) -> Array:
    return np.asarray(rows / np.sqrt(np.einsum("ij,ij->i", rows, rows) + 1e-20)[:, None])


def normals(triangles: Array) -> Array:
    return unit(np.cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0]))


def facets(triangles: Array, colors: Array) -> p3d.Shape3d:
    """Triangles (N, 3, 3), each with a colour of its own."""
    faces = np.arange(3 * len(triangles)).reshape(-1, 3)
    corners = colors.clip(0, 255).repeat(3, axis=0)
    return p3d.mesh(p3d.white, triangles.reshape(-1, 3), faces, colors=corners, smooth=False)


def merged(flat: Sequence[p3d.Shape3d], rounded: Sequence[p3d.Shape3d] = ()) -> p3d.Shape3d:
    """Parts of one colour each, as one mesh. Only the faces of a rounded part share corners, and so are smooth."""
    points, faces, colors, count = [], [], [], 0
    for k, part in enumerate((*flat, *rounded)):
        triangles = part.triangles()
        facing = normals(triangles) * (k < len(flat))
        keys = np.hstack([triangles.reshape(-1, 3), facing.repeat(3, axis=0)]).round(4)
        corners, index = np.unique(keys, axis=0, return_inverse=True)
        points.append(corners[:, :3])
        faces.append(index.reshape(-1, 3) + count)
        colors += [part.polygons()[0].color[:3]] * len(corners)
        count += len(corners)
    return p3d.mesh(p3d.white, np.vstack(points), np.vstack(faces), colors=colors)
