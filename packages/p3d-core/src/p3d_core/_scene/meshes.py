"""Shapes from arrays of vertices and faces."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from p3d_core import checks
from p3d_core._geometry.affine import IDENTITY, Affine
from p3d_core._geometry.arrays import Array, Flags, extent
from p3d_core._geometry.doubled_faces import first_copies, may_have_doubles
from p3d_core._geometry.mesh import face_normals, make_mesh, vertex_normals
from p3d_core._geometry.triangulate import triangulate
from p3d_core._geometry.winding import backward_faces
from p3d_core._scene.appearance import appearance_of
from p3d_core._scene.groups import group3d
from p3d_core._scene.nodes import Surface
from p3d_core._scene.shape3d import Shape3d, assemble
from p3d_core._surface.color import Color, ColorLike, color_table, parse_color
from p3d_core._surface.texture import Texture, TextureLike, to_texture

# A mesh this many times its own size from the origin would lose its detail in float32.
_FAR = 256


@checks.color_first
def mesh(
    color: ColorLike,
    vertices: ArrayLike,
    faces: ArrayLike,
    *,
    normals: ArrayLike | None = None,
    uvs: ArrayLike | None = None,
    colors: ArrayLike | None = None,
    texture: TextureLike | None = None,
    smooth: bool = True,
) -> Shape3d:
    """A shape from (V, 3) vertices, and (N, 3) or (N, 4) indices that run counter-clockwise from outside.

    `normals`, `uvs` and `colors` have a row per vertex; `colors` and `texture` multiply `color`.
    Without normals, `smooth` averages those of the triangles at each vertex. The arrays are copied.
    A face is left out if one of its vertices has a masked value. A face that is given twice counts once, and
    two that lie back to back are one with two sides.

    >>> corners = [(0, 0, 1), (1, 0, -1), (-1, 0, -1), (0, 1, 0)]
    >>> tent = mesh(p3d.orange, corners, [(0, 1, 3), (1, 2, 3), (2, 0, 3)])
    """
    paint, alpha = parse_color("mesh", color)
    positions = checks.table("mesh", "vertices", vertices, 3)
    count = len(positions)
    corners, present = _indices(faces, count)
    if texture is not None and uvs is None:
        raise ValueError("mesh: a texture needs uvs, one (u, v) for each vertex")
    averaged = checks.flag("mesh", "smooth", smooth) and normals is None
    tints, unpainted = (None, None) if colors is None else color_table("mesh", colors, count, "vertex")
    if tints is not None and tints.shape[1] == 3:
        tints = np.column_stack([tints, np.ones(count, np.float32)])
    own_normals, own_uvs = _rows("normals", normals, positions, 3), _rows("uvs", uvs, positions, 2)
    missing = checks.masked_rows(count, vertices, normals, uvs)
    if unpainted is not None:
        missing |= unpainted
    triangles, polygons = _triangles(positions, corners, present, missing)
    paired = None
    if may_have_doubles(corners) and len(triangles):
        triangles, polygons, paired = _without_doubles(positions, triangles, polygons, own_normals)
    shading = vertex_normals(positions.astype(np.float64, copy=False), triangles) if averaged else own_normals
    image = None if texture is None else to_texture("mesh", texture, "texture")

    def surface(which: Array | slice) -> Shape3d:
        return mesh_shape(
            paint,
            positions.astype(np.result_type(positions, np.float32)),
            triangles[which],
            normals=shading,
            uvs=own_uvs,
            colors=tints,
            polygons=None if polygons is None else polygons[which],
            texture=image,
        )

    if paired is None or not paired.any():
        shape = surface(slice(None))
    else:
        shape = surface(paired).material(two_sided=True)
        shape = shape if paired.all() else group3d([surface(~paired), shape])
    return shape if alpha is None else shape.fade(alpha)


def mesh_shape(
    color: Color,
    positions: Array,
    faces: Array,
    *,
    normals: Array | None = None,
    uvs: Array | None = None,
    uvs2: Array | None = None,
    colors: Array | None = None,
    polygons: Array | None = None,
    texture: Texture | None = None,
) -> Shape3d:
    """A shape that takes over arrays which are already checked."""
    positions, shift = recentred(positions)
    made = make_mesh(positions, faces, normals=normals, uvs=uvs, colors=colors, polygons=polygons, uvs2=uvs2)
    return assemble(Surface("mesh", made, texture), shift, appearance_of("mesh", color))


def recentred(positions: Array) -> tuple[Array, Affine]:
    """Doubles that lie far out, as map coordinates do, brought to the origin; and the move that undoes it."""
    if positions.dtype == np.float64 and len(positions):
        # Two points nearly always show that it is near, which is much quicker than its extent.
        first, other = positions[0].tolist(), positions[len(positions) // 2].tolist()
        size = max([abs(a - b) for a, b in zip(first, other, strict=True)])
        if max(map(abs, first)) < (_FAR - 1) * size:
            return positions, IDENTITY
        low, high = extent(positions)
        if np.isnan(low).any() and (known := ~np.isnan(positions).any(axis=1)).any():
            low, high = extent(positions[known])
        if np.isfinite([low, high]).all() and np.abs(low).max() / _FAR > (high / 2 - low / 2).max() * 2:
            x, y, z = low.tolist()
            return positions - low, (1.0, 0.0, 0.0, x, 0.0, 1.0, 0.0, y, 0.0, 0.0, 1.0, z)
    return positions, IDENTITY


def _triangles(
    positions: Array, corners: Array, present: Flags | None, missing: Flags
) -> tuple[Array, Array | None]:
    """The faces that have no `missing` vertex, as triangles with the numbers of their polygons."""
    if present is None and not np.count_nonzero(missing):
        if corners.shape[1] == 3:
            return corners, None
        return triangulate(positions, corners.ravel(), np.full(len(corners), 4))
    present = np.ones(corners.shape, bool) if present is None else present
    kept = (present.sum(axis=1) >= 3) & ~(missing[corners] & present).any(axis=1)
    return triangulate(positions, corners[present & kept[:, None]], present[kept].sum(axis=1))


def _without_doubles(
    positions: Array, triangles: Array, polygons: Array | None, normals: Array | None
) -> tuple[Array, Array | None, Array]:
    """Each face once, and which were back to back. Those are wound as their neighbours are."""
    owners = np.arange(len(triangles)) if polygons is None else np.unique(polygons, return_inverse=True)[1]
    first, opposed = first_copies(triangles, owners)
    kept, paired = (first == np.arange(len(first)))[owners], np.isin(owners, first[opposed])
    if (used := kept & (triangles != triangles[:, [1, 2, 0]]).all(axis=1)).any() and paired.any():
        faces = triangles[used]
        with np.errstate(all="ignore"):
            given = np.zeros((len(faces), 3)) if normals is None else normals[faces].sum(axis=1)
            votes = np.nan_to_num(np.sign(np.einsum("fi,fi->f", given, face_normals(positions, faces))))
            backward, parts = backward_faces(positions, faces, votes)
        # Faces that are not doubled keep their winding, so they say which way their part goes.
        overruled = np.bincount(parts, (backward - 0.5) * ~paired[used]) > 0
        backward = (backward != overruled[parts]) & paired[used]
        triangles = triangles.copy()
        triangles[used] = np.where(backward[:, None], faces[:, ::-1], faces)
    return triangles[kept], None if polygons is None else polygons[kept], paired[kept]


def _indices(faces: Any, count: int) -> tuple[Array, Flags | None]:
    """With which of them are not masked, if any is. A quadrilateral with a masked corner is a triangle."""
    present = None
    if checks.is_masked(faces):
        present, faces = ~np.ma.getmaskarray(np.ma.asarray(faces)), np.ma.asarray(faces).filled(0)
    corners = checks.table("mesh", "faces", faces, 3, 4)
    if corners.size:
        if corners.dtype.kind == "f" and (corners != np.floor(corners)).any():
            raise TypeError("mesh: faces must be whole numbers, the indices of vertices, which come first")
        # The methods `min` and `max` cost a small mesh several times as much.
        low, high = corners.flat[corners.argmin()], corners.flat[corners.argmax()]
        if low < 0 or high >= count:
            raise ValueError(
                f"mesh: faces has the index {low if low < 0 else high}, but there are {count} vertices, "
                "counted from 0"
            )
    return corners.astype(np.uint32), present if corners.size else None


def _rows(name: str, value: object, positions: Array, width: int) -> Array | None:
    if value is None:
        return None
    rows = checks.rows("mesh", name, value, len(positions), "vertex", width)
    return rows.astype(np.result_type(rows, np.float32))
