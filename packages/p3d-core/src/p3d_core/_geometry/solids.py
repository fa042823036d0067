"""The unit meshes that all boxes, spheres and the like share."""

import functools
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from p3d_core._geometry.arrays import Array
from p3d_core._geometry.mesh import Mesh, make_mesh
from p3d_core._geometry.triangulate import triangulate

# A point on the outline that is turned about Y: its radius and height, then the same of its normal.
Profile = Sequence[tuple[float, float, float, float]]

# The outward normal of each side, and what is right and up in an image on it.
_SIDES = [
    ((0, 0, 1), (1, 0, 0), (0, 1, 0)),
    ((1, 0, 0), (0, 0, -1), (0, 1, 0)),
    ((0, 0, -1), (-1, 0, 0), (0, 1, 0)),
    ((-1, 0, 0), (0, 0, 1), (0, 1, 0)),
    ((0, 1, 0), (1, 0, 0), (0, 0, -1)),
    ((0, -1, 0), (1, 0, 0), (0, 0, 1)),
]
_TOP, _FRONT = 4, 0
_CORNER_UVS = np.array([(0, 0), (0, 1), (1, 1), (1, 0)], float)


def unit_cube() -> Mesh:
    """One on a side."""
    return _squares(np.array(_SIDES, float), 0.5)


def unit_plane() -> Mesh:
    """One on a side, facing up."""
    return _squares(np.array([_SIDES[_TOP]], float), 0)


def unit_sheet() -> Mesh:
    """One on a side, facing +Z."""
    return _squares(np.array([_SIDES[_FRONT]], float), 0)


def unit_sphere(segments: int) -> Mesh:
    """Of radius 1. The number of bands is even, so that a ring lies on the equator."""
    cos, sin = _circle(4 * max(1, round(segments / 4)))
    half = len(cos) // 2 + 1
    return _lathe([(r, -y, r, -y) for r, y in zip(sin[:half], cos[:half], strict=True)], segments)


def unit_cylinder(segments: int) -> Mesh:
    """Of radius 1 and height 1."""
    return _lathe([(1, -0.5, 1, 0), (1, 0.5, 1, 0)], segments, caps=[(-0.5, -1), (0.5, 1)])


def unit_cone(segments: int) -> Mesh:
    """Of radius 1 and height 1."""
    return _lathe([(1, -0.5, 1, 1), (0, 0.5, 1, 1)], segments, caps=[(-0.5, -1)])


def torus_mesh(radius: float, tube: float, segments: int) -> Mesh:
    cos, sin = _circle(4 * max(1, round(segments / 8)))
    ring = [(radius + tube * c, tube * s, c, s) for c, s in zip(cos, sin, strict=True)]
    return _lathe([*ring, ring[0]], segments)


def _squares(sides: Array, offset: float) -> Mesh:
    normal, right, up = (sides[:, None, k] for k in range(3))
    u, v = (_CORNER_UVS - 0.5).T[..., None]
    positions = (offset * normal + u * right - v * up).reshape(-1, 3)
    faces, polygons = triangulate(positions, np.arange(len(positions)), np.full(len(sides), 4))
    normals, uvs = normal.repeat(4, axis=1).reshape(-1, 3), np.tile(_CORNER_UVS, (len(sides), 1))
    return make_mesh(positions, faces, normals=normals, uvs=uvs, polygons=polygons)


def _circle(count: int, offset: float = 0) -> tuple[Array, Array]:
    """Cosines and sines of even steps, exact on the axes."""
    angles = (np.arange(count) + offset) * (2 * np.pi / count)
    return np.cos(angles).round(15), np.sin(angles).round(15)


def _lathe(
    profile: Profile, segments: int, caps: Sequence[tuple[float, int]] = (), mapped: bool = False
) -> Mesh:
    """Turn an outline, listed from the bottom up, about Y. A cap is a unit disc: its height and facing."""
    here = np.arange(segments)
    # An image wraps around once, from a seam at the back where the vertices are doubled.
    steps, start = np.arange(segments + mapped), segments // 2 * mapped
    ahead = (here + 1) % len(steps)
    rings: list[Array] = []
    polygons: list[Array] = []

    def add_ring(radius: float, y: float, out: float, up: float, v: float | None = None) -> int:
        # A tip has one vertex for each triangle, with the normal of that triangle's middle.
        offset, ones = 0 if radius else 0.5, np.ones(len(steps))
        cos, sin = (each.take(steps + start, mode="wrap") for each in _circle(segments, offset))
        uv = (0.5 + sin / 2, 0.5 + up * cos / 2) if v is None else ((steps + offset) / segments, v * ones)
        rings.append(
            np.stack([radius * sin, y * ones, radius * cos, out * sin, up * ones, out * cos, *uv], axis=1)
        )
        return len(steps) * (len(rings) - 1)

    firsts = [add_ring(*point, 1 - k / (len(profile) - 1)) for k, point in enumerate(profile)]
    for k, (low, high) in enumerate(pairwise(firsts)):
        below = [low + here, low + ahead] if profile[k][0] else [low + here]
        above = [high + ahead, high + here] if profile[k + 1][0] else [high + here]
        polygons.append(np.stack(below + above, axis=1))
    polygons += [(add_ring(1, y, 0, side) + here[::side])[None] for y, side in caps]
    positions, normals, uvs = np.hsplit(np.concatenate(rings), [3, 6])
    counts = np.concatenate([np.full(len(band), band.shape[1]) for band in polygons])
    faces, numbers = triangulate(positions, np.concatenate([band.ravel() for band in polygons]), counts)
    if mapped:
        return make_mesh(positions, faces, normals=normals, uvs=uvs.clip(0, 1), polygons=numbers)
    mesh = make_mesh(positions, faces, normals=normals, polygons=numbers)
    return replace(mesh, _lathed=(tuple(map(tuple, np.array(profile).tolist())), segments, tuple(caps)))


_lathe_again = functools.lru_cache(64)(_lathe)


def with_uvs(mesh: Mesh) -> Mesh:
    """A round solid with texture coordinates, which it does without until it has maps. Any other mesh stays."""
    return mesh if mesh._lathed is None else _lathe_again(*mesh._lathed, True)
