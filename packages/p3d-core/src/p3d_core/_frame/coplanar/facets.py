"""The flat polygons of a mesh, as a table."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from p3d_core._frame.coplanar.sweep import ranges
from p3d_core._geometry.arrays import Array, Doubles, Flags, cross_rows
from p3d_core._geometry.mesh import Mesh

MAX_FACETS = 20_000
"""Only this many facets of one mesh are searched: the largest."""
ROUNDING = 3e-7
"""How far a float32 vertex may miss its plane, as a share of its mesh's largest coordinate."""


class Facets(NamedTuple):
    """Each facet is a run of triangles. All but `corners` have a row for each facet."""

    corners: Doubles
    """(T, 3, 3)."""
    counts: Array
    errors: Doubles
    """How far each may miss its plane."""
    looks: Doubles
    """Equal for faces whose order cannot be seen. NaN equals none."""
    two_sided: Flags
    layers: Array


NO_FACETS = Facets(
    np.zeros((0, 3, 3)), *[np.zeros(0, kind) for kind in (np.intp, float, float, bool, np.intp)]
)


def joined(tables: Sequence[Facets]) -> Facets:
    return Facets(*map(np.concatenate, zip(NO_FACETS, *tables, strict=True)))


def rounding_of(mesh: Mesh) -> float:
    x, y, z, u, v, w = mesh._box
    return ROUNDING * max(abs(x) + u, abs(y) + v, abs(z) + w)


def facets_of(mesh: Mesh, look: float) -> Facets:
    corners, error = mesh.positions.take(mesh.faces, axis=0).astype(np.float64), rounding_of(mesh)
    normals = cross_rows(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    areas = np.sqrt(np.einsum("ti,ti->t", normals, normals))
    normals /= areas[:, None]
    heights = np.einsum("tki,ti->kt", corners[1:] - corners[:-1, :1], normals[:-1])
    continues = (np.abs(heights) <= error).all(axis=0) & (
        np.einsum("ti,ti->t", normals[1:], normals[:-1]) > 0
    )
    if mesh.polygons is not None:
        continues &= mesh.polygons[1:] == mesh.polygons[:-1]
    else:
        continues[1::2] = False  # A long run could bend by a rounding error at each step.
    starts = np.flatnonzero(np.append(True, ~continues))
    counts, sizes = np.diff(starts, append=len(corners)), np.add.reduceat(areas, starts)
    kept = sizes > 0
    if mesh.normals is not None:
        # Small facets that are lit as a curve stand for no plane. One is enough to find a twin of the mesh.
        lean = np.einsum("tki,ti->kt", mesh.normals.take(mesh.faces[starts], axis=0), normals[starts])
        curved = kept & (np.abs(lean) < 0.9999).all(axis=0) & (sizes < sizes.sum() / 16)
        curved[np.argmax(sizes * curved)] = False
        kept &= ~curved
    rows = np.flatnonzero(kept)
    if len(rows) > MAX_FACETS:
        rows = np.sort(rows[np.argsort(-sizes[rows], kind="stable")[:MAX_FACETS]])
    zeros: Array = np.zeros(len(rows), np.intp)
    own = corners[ranges(starts[rows], counts[rows])]
    return Facets(own, counts[rows], zeros + error, zeros + look, zeros > 0, zeros)
