"""The tables for brute-force traversal of a small scene, and for sampling a few emitters 16 rays at a time."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from p3d_cpu.records import LANES
from p3d_raytrace._kernels import layout

# How far a fourth corner may lie off the plane, as a share of its coordinates: well within the step by which a ray
# leaves a face.
_FLAT = 2.0**-22
# A rarer triangle would get too few of float32's random numbers to be covered evenly.
_MOST_EMITTERS, _RAREST_EMITTER = 32, 1e-3

Array = NDArray[Any]


def facet_tables(
    corners: Array, planes: Array, owners: Array, faces: Array, instances: Array
) -> dict[str, Array]:
    """The `points`, `facets` and `triangles` of a `layout.View`, for triangles (T, 3, 3) in the order of drawing."""
    points, numbers = np.unique(corners.reshape(-1, 3), axis=0, return_inverse=True)
    numbers, normals, kinds = numbers.reshape(-1, 3), planes[:, :3].astype(float), instances["kind"][owners]
    triangles = np.zeros((len(corners), 4, 4), np.float32)
    triangles[:, :3, :3], triangles[:, 3, :3] = corners, normals
    triangles.view(np.int32)[:, :3, 3] = np.column_stack([owners, faces, kinds])

    a, b, c, d = *corners[:-1].astype(float).swapaxes(0, 1), corners[1:, 2].astype(float)

    def along_normal(vectors: Array) -> Array:
        return np.asarray(np.einsum("ni,ni->n", normals[:-1], vectors))

    joins = (owners[:-1] == owners[1:]) & (numbers[:-1, ::2] == numbers[1:, :2]).all(axis=1)
    joins &= np.abs(along_normal(d - a)) <= _FLAT * np.minimum(planes[:-1, 3], planes[1:, 3])
    for before, corner, after in ((b, c, d), (c, d, a), (d, a, b)):
        joins &= along_normal(np.cross(corner - before, after - corner)) > 0
    pairs, k = [], 0
    while k < len(corners):
        pairs.append((k, k + int(k < len(joins) and joins[k])))
        k = pairs[-1][1] + 1
    first, second = np.array(pairs, np.intp).reshape(-1, 2).T
    facets = np.zeros(len(first), layout.Facet.dtype())
    facets["normal"], facets["point"][:, :3] = triangles[first, 3], corners[first, 0]
    facets["kind"], facets["back"] = kinds[first], instances["back"][owners[first]]
    facets["corners"] = 2 * LANES * np.column_stack([numbers[first], numbers[second, 2]])
    facets["first"], facets["second"] = layout.TRIANGLE * first, layout.TRIANGLE * second
    return {"points": points, "facets": facets, "triangles": triangles}


def emitter_table(corners: Array, owners: Array, faces: Array, shares: Array) -> Array | None:
    """That field of a `layout.View`, if these triangles suit it. `shares` are their probabilities."""
    if len(shares) > _MOST_EMITTERS or not shares.min() >= _RAREST_EMITTER:
        return None
    table = np.zeros((len(shares), 4, 4), np.float32)
    table[:, 0, :3], table[:, 1:3, :3] = corners[:, 0], corners[:, 1:] - corners[:, :1]
    table.view(np.int32)[:, :2, 3] = np.column_stack([owners, faces])
    table[:, 2, 3], table[:, 3, 0] = shares.cumsum() - shares, 1 / shares
    return table
