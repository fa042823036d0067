"""Normals for a mesh that has none: smooth over curves, and sharp along creases."""

import math

import numpy as np

from p3d._geometry.arrays import Array, cross_rows, unit_rows

# Degrees. Just under the 41.8 between the faces of an icosahedron, the roundest solid meant to look faceted.
_CREASE_ANGLE = 40
# On a scan or a sculpture, lesser bends are ridges that the triangles are too coarse to round off.
_FREE_FORM_CREASE_ANGLE = 80
_MIXER = np.uint64(0x9E3779B97F4A7C15)


def weld(positions: Array) -> Array:
    """For each point, the index of one that stands for all the points in the same place."""
    # Sorting one hash brings equal points together several times faster than sorting by three columns.
    # Adding zero turns −0 into 0.
    bits = np.add(positions.T, 0.0, dtype=np.float64, order="C").view(np.uint64)
    hashes = np.zeros(len(positions), np.uint64)
    for column in bits:
        hashes ^= column
        hashes = (hashes ^ (hashes >> 32)) * _MIXER
    order = hashes.argsort()
    x, y, z = bits.take(order, axis=1)
    first = np.concatenate([[True], (x[1:] != x[:-1]) | (y[1:] != y[:-1]) | (z[1:] != z[:-1])])
    result = np.empty_like(order)
    result[order] = order[first][first.cumsum() - 1]
    return result


def creased_normals(positions: Array, faces: Array, polygons: Array) -> tuple[Array, Array] | None:
    """Unit normals (N, 3), and (F, 3) indices into them for the corners of `faces`. `None` if all is flat.

    Around a vertex, triangles share a normal as far as they are joined by edges that bend less than the
    crease angle, or that lie inside one of the `polygons`.
    """
    facing, angles = _facing_and_angles(positions, faces)
    crease = math.radians(_FREE_FORM_CREASE_ANGLE if _is_free_form(facing) else _CREASE_ANGLE)
    corners = weld(positions)[faces]
    groups = corners.copy()
    normals = _average(facing, angles, groups, len(positions))

    # Triangles within half the angle of their mean have no crease between them, which settles most vertices.
    agreement = np.einsum("fci,fi->fc", normals.take(groups, axis=0), facing)
    bent = np.zeros(len(positions), bool)
    bent[corners[agreement < math.cos(crease / 2)]] = True
    face, corner = np.nonzero(bent[corners])
    if len(face):
        fans = _fans(corners, face, corner, facing, polygons, crease)
        groups[face, corner] = len(positions) + fans
        extra = _average(facing[face], angles[face, corner, None], fans[:, None], len(fans))
        normals = np.concatenate([normals, extra])
        agreement[face, corner] = np.einsum("ci,ci->c", extra[fans], facing[face])
    if ((agreement > 1 - 1e-7) | (agreement == 0)).all():
        return None
    return normals, groups


def _facing_and_angles(positions: Array, faces: Array) -> tuple[Array, Array]:
    """The unit normal (F, 3) of each triangle, and the angles (F, 3) at its corners."""
    a, b, c = (positions.take(column, axis=0).astype(np.float64, copy=False) for column in faces.T)
    ab, bc, ca = b - a, c - b, a - c
    across = cross_rows(ab, bc)
    area = np.sqrt(np.einsum("fi,fi->f", across, across))
    angles = [np.arctan2(area, -np.einsum("fi,fi->f", u, v)) for u, v in ((ca, ab), (ab, bc), (bc, ca))]
    return unit_rows(across), np.stack(angles, axis=1)


def _is_free_form(facing: Array) -> bool:
    """A designed object has flat parts, so many of its triangles face exactly as another does."""
    if len(facing) < 500:
        return False
    repeats = weld(np.rint(facing * 1e4)) != np.arange(len(facing))
    return bool(repeats.mean() < 0.05)


def _average(facing: Array, angles: Array, groups: Array, count: int) -> Array:
    """Weighting by angle makes the result the same however a surface was cut into triangles."""
    sums = [np.bincount(groups.ravel(), (angles * axis[:, None]).ravel(), count) for axis in facing.T]
    return unit_rows(np.stack(sums, axis=1))


def _fans(corners: Array, face: Array, corner: Array, facing: Array, polygons: Array, crease: float) -> Array:
    """A label for each listed corner, equal for those that are smoothly joined around their vertex."""
    vertex = corners[face, corner].astype(np.int64) << 32
    leaving, arriving = vertex | corners[face, (corner + 1) % 3], vertex | corners[face, corner - 1]
    order = arriving.argsort()
    neighbour = order.take(np.searchsorted(arriving[order], leaving), mode="clip")
    bend = np.einsum("ci,ci->c", facing[face], facing[face[neighbour]])
    gentle = (bend > math.cos(crease)) | (polygons[face] == polygons[face[neighbour]])
    joined = np.flatnonzero(gentle & (arriving[neighbour] == leaving))
    return _components(len(face), joined, neighbour[joined])


def _components(count: int, a: Array, b: Array) -> Array:
    """The lowest member of each item's connected part, where `a[i]` is linked to `b[i]`."""
    labels = np.arange(count)
    while (labels[a] != labels[b]).any():
        np.minimum.at(labels, np.maximum(labels[a], labels[b]), np.minimum(labels[a], labels[b]))
        while (labels[labels] != labels).any():
            labels = labels[labels]
    return labels
