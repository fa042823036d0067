"""Flat polygons to triangles: a fan for a convex one, and ear clipping for a concave one."""

import numpy as np

from p3d_core._geometry.arrays import Array, cross_rows


def triangulate(positions: Array, corners: Array, counts: Array) -> tuple[Array, Array]:
    """Triangles (F, 3) that wind as their polygon does, and the polygon (F,) that each came from.

    `corners` lists the vertices of all polygons in a row, `counts` (each 3 or more) for each. A polygon of n
    corners gives n − 2 triangles, or fewer if it is concave and has corners that add no area.
    """
    counts = np.asarray(counts, np.intp)
    starts = np.cumsum(counts) - counts
    sizes = np.flatnonzero(np.bincount(counts)).tolist()
    faces, polygons = [np.empty((0, 3), corners.dtype)], [np.empty(0, np.intp)]
    for size in sizes:
        which = np.flatnonzero(counts == size)
        rings = (
            corners.reshape(-1, size) if len(sizes) == 1 else corners[starts[which, None] + np.arange(size)]
        )
        with np.errstate(all="ignore"):
            triangles, ring = _triangulate_rings(positions, rings)
        faces.append(triangles)
        polygons.append(which[ring])
    all_faces, numbers = np.concatenate(faces), np.concatenate(polygons)
    if (np.diff(numbers) < 0).any():
        order = np.argsort(numbers, kind="stable")
        return all_faces[order], numbers[order]
    return all_faces, numbers


def _triangulate_rings(positions: Array, rings: Array) -> tuple[Array, Array]:
    """The same for (N, n) polygons of one size."""
    count, size = rings.shape
    if size == 3:
        return rings, np.arange(count)
    if size == 4:
        first, *others = positions.take(rings.T, axis=0).astype(np.float64, copy=False)
        b, c, d = (corner - first for corner in others)
        # The halves face opposite ways when the diagonal from the first corner lies outside.
        halves = cross_rows(b, c), cross_rows(c, d)
        outside = np.einsum("ni,ni->n", *halves) < 0
        if outside.any():
            rings = np.where(outside[:, None], np.roll(rings, -1, axis=1), rings)
        return _fans(rings), np.arange(count).repeat(2)
    points = positions.take(rings, axis=0).astype(np.float64, copy=False)
    points = points - points[:, :1]
    edges = np.roll(points, -1, axis=1) - points
    normals = cross_rows(points, edges).sum(axis=1)
    turns = np.einsum("nki,ni->nk", cross_rows(np.roll(edges, 1, axis=1), edges), normals)
    # A repeated corner hides the turn there, so only a turn above zero proves it convex.
    concave = (turns <= 0).any(axis=1) & np.isfinite(turns).all(axis=1) & normals.any(axis=1)
    faces, ring = [_fans(rings[~concave])], [np.flatnonzero(~concave).repeat(size - 2)]
    for i in np.flatnonzero(concave):
        faces.append(rings[i][_cut_ears(points[i], normals[i])])
        ring.append(np.full(len(faces[-1]), i))
    return np.concatenate(faces), np.concatenate(ring)


def _fans(rings: Array) -> Array:
    fan = [corner for k in range(1, rings.shape[1] - 1) for corner in (0, k, k + 1)]
    return rings.take(fan, axis=1).reshape(-1, 3)


def _cut_ears(points: Array, normal: Array) -> Array:
    axis = int(np.abs(normal).argmax())
    flat = np.ascontiguousarray(points[:, [(axis + 1) % 3, (axis + 2) % 3]])
    faces = _earcut(flat).reshape(-1, 3)
    u, v = flat[faces[:, 1]] - flat[faces[:, 0]], flat[faces[:, 2]] - flat[faces[:, 0]]
    area = (u[:, 0] * v[:, 1] - u[:, 1] * v[:, 0]).sum()
    return faces[:, ::-1] if area * normal[axis] < 0 else faces


def _earcut(points: Array) -> Array:
    """Ear clipping. Where the C++ library has no wheel, as in a browser, its port to Python is installed."""
    try:
        from mapbox_earcut import triangulate_float64
    except ImportError:
        from earcut import earcut

        return np.array(earcut(points.ravel().tolist()), np.uint32)
    return np.asarray(triangulate_float64(points, np.array([len(points)], np.uint32)))
