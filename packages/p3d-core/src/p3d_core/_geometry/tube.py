"""A round tube along a path, for lines that are seen from every side."""

import numpy as np

from p3d_core._geometry.arrays import Array, cross_rows, unit_rows
from p3d_core._geometry.mesh import Mesh, make_mesh
from p3d_core._geometry.triangulate import triangulate

SIDES = 12
# The cosine of the sharpest turn that is mitred. A sharper mitre would be a long spike.
_SHARPEST_MITRE = -0.2


def tube_mesh(points: Array, radius: float) -> Mesh:
    """A closed tube through (N, 3) points. A point that is not finite breaks it, as in a plot."""
    steps = np.diff(np.where(np.isfinite(points), points, np.nan), axis=0)
    broken = np.isnan(steps).any(axis=1)
    kept = ~broken & steps.any(axis=1)
    skipped = int(broken.sum())
    if not kept.any():
        return Mesh(np.zeros((0, 3), np.float32), np.zeros((0, 3), np.uint32), _skipped=skipped)
    ends = np.stack([points[:-1][kept], points[1:][kept]], axis=1)
    along = unit_rows(steps[kept])
    spokes = _spokes(along)

    # Each segment has a ring at either end. At a mitre both slide onto the plane between the segments.
    joined = (ends[:-1, 1] == ends[1:, 0]).all(axis=1)
    mitred = joined & (_dot(along[:-1], along[1:]) > _SHARPEST_MITRE)
    cuts = np.stack([along, along], axis=1)
    cuts[:-1, 1][mitred] = cuts[1:, 0][mitred] = (along[:-1] + along[1:])[mitred]
    slide = np.einsum("nki,nei->nek", spokes, cuts) / np.einsum("ni,nei->ne", along, cuts)[..., None]
    offsets = spokes[:, None] - slide[..., None] * along[:, None, None]
    rings = (ends[:, :, None] + radius * offsets).reshape(-1, SIDES, 3)
    normals = offsets.reshape(-1, SIDES, 3)
    after_mitre = 2 * np.flatnonzero(mitred) + 2
    rings[after_mitre] = rings[after_mitre - 1]

    # Bands run along each segment and across each joint that is not mitred. Open ends get a disc.
    here = np.arange(SIDES)
    quad = np.stack([here, np.roll(here, -1), np.roll(here, -1) + SIDES, here + SIDES], axis=1).ravel()
    bands = np.concatenate([2 * np.arange(len(along)), 2 * np.flatnonzero(joined & ~mitred) + 1])
    firsts, lasts = np.flatnonzero(np.append(True, ~joined)), np.flatnonzero(np.append(~joined, True))
    discs = np.concatenate([rings[2 * firsts, ::-1], rings[2 * lasts + 1]])
    disc_normals = np.concatenate([-along[firsts], along[lasts]])[:, None].repeat(SIDES, axis=1)

    positions = np.concatenate([rings, discs]).reshape(-1, 3)
    corners = np.append(
        (SIDES * bands[:, None] + quad).ravel(), np.arange(SIDES * len(rings), len(positions))
    )
    counts = np.repeat([4, SIDES], [SIDES * len(bands), len(discs)])
    faces, polygons = triangulate(positions, corners, counts)
    all_normals = np.concatenate([normals, disc_normals]).reshape(-1, 3)
    mesh = make_mesh(positions, faces, normals=all_normals, polygons=polygons)
    return Mesh(
        mesh.positions, mesh.faces, mesh.normals, polygons=mesh.polygons, _skipped=skipped + mesh._skipped
    )


def _spokes(along: Array) -> Array:
    """(N, SIDES, 3) unit vectors around each segment, carried along with no twist (parallel transport)."""
    u = unit_rows(cross_rows(along, np.eye(3)[np.abs(along).argmin(axis=1)]))
    v = cross_rows(along, u)
    # Mirroring in the plane between two segments carries a spoke across their joint.
    mirror = unit_rows(along[:-1] + along[1:])
    carried = u[:-1] - 2 * _dot(u[:-1], mirror)[:, None] * mirror
    twist = np.append(0, np.cumsum(np.arctan2(_dot(carried, v[1:]), _dot(carried, u[1:]))))
    angles = (twist[:, None] + np.arange(SIDES) * (2 * np.pi / SIDES))[..., None]
    result: Array = np.cos(angles) * u[:, None] + np.sin(angles) * v[:, None]
    return result


def _dot(a: Array, b: Array) -> Array:
    result: Array = np.einsum("ni,ni->n", a, b)
    return result
