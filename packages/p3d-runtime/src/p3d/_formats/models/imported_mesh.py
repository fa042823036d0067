"""What the reader of a model format returns, and how that becomes a shape."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from p3d._formats.models.imported_material import ImportedMaterial
from p3d_core._geometry.affine import compose
from p3d_core._geometry.arrays import Array, cross_rows, pair_keys
from p3d_core._geometry.crease_normals import creased_normals, weld
from p3d_core._geometry.lazy_transform import matrix_of
from p3d_core._geometry.mesh import vertex_normals
from p3d_core._scene.appearance import appearance_of
from p3d_core._scene.meshes import mesh_shape
from p3d_core._scene.shape3d import Shape3d, assemble
from p3d_core._surface.color import Color

_TRIANGLES_SAMPLED = 2000
_WHITE = Color(255, 255, 255)


class BadModel(Exception):
    """A fault in a model's file. `load_model` adds the name of the file."""

    def __init__(self, cause: str, line: int | None = None) -> None:
        super().__init__(cause if line is None else f"line {line}: {cause}")


class Indexed(NamedTuple):
    """A vertex attribute with its own index buffer."""

    values: Array
    corners: Array
    """(F, 3)."""


@dataclass(frozen=True, slots=True, eq=False)
class Submesh:
    """Triangles with one material. Every value that they use is finite.

    With one or two corners to a face, it is points or segments instead: see `imported_marks`.
    """

    positions: Indexed
    polygons: Array
    """(F,): the polygon that each triangle was cut from."""
    normals: Indexed | None = None
    uvs: Indexed | None = None
    """From the image's top left."""
    colors: Indexed | None = None
    """RGBA, from 0 to 1."""
    material: ImportedMaterial = field(default_factory=ImportedMaterial)
    instances: Array | None = None
    """(N, 3, 4): the transform of each instance. `None` is one instance, untransformed."""
    uvs2: Indexed | None = None
    smoothing: Array | None = None
    """(F,): each triangle's smoothing group, where 0 is flat. It counts if there are no normals."""

    mark_size: float | None = None
    """The size of its points or the width of its lines, if the file gives one."""

    @property
    def is_marks(self) -> bool:
        return bool(self.positions.corners.shape[1] < 3)


def has_area(submesh: Submesh) -> bool:
    """Marks have one on the screen."""
    positions, triangles = submesh.positions
    if submesh.is_marks:
        return not np.isnan(positions.sum(axis=1)).all()
    # The first few nearly always settle it.
    for some in (triangles[:16], triangles):
        a, b, c = positions[some.T].astype(np.float64)
        if cross_rows(b - a, c - a).any():
            return submesh.instances is None or bool(submesh.instances[..., :3].any())
    return False


def is_sheet(submeshes: list[Submesh]) -> bool:
    """Whether the faces mostly point one way, which those of a closed mesh never do."""
    step = sum(len(submesh.polygons) for submesh in submeshes) // _TRIANGLES_SAMPLED + 1
    some = [
        values.take(corners[::step].T, axis=0) for values, corners in (each.positions for each in submeshes)
    ]
    a, b, c = np.concatenate(some, axis=1).astype(np.float64)
    areas = cross_rows(b - a, c - a)
    return bool(np.linalg.norm(areas.sum(axis=0)) > 0.5 * np.linalg.norm(areas, axis=1).sum())


def submesh_shapes(
    submesh: Submesh,
    color: Color,
    smooth: bool | None,
    tick: Callable[[float], None],
) -> list[Shape3d]:
    """A shape for each instance, all sharing one mesh. `color` is used if the file gives none."""
    material = submesh.material
    shading = submesh.normals or _missing_normals(submesh, smooth, tick)
    attributes = (shading, submesh.uvs, submesh.uvs2, submesh.colors)
    faces, rows = _vertices(submesh.positions, [item for item in attributes if item])
    positions = submesh.positions.values.take(rows.pop(0), axis=0)
    normals, uvs, uvs2, colors = (
        item.values.take(rows.pop(0), axis=0) if item else None for item in attributes
    )
    texture = None if uvs is None else material.texture
    if material.color is not None:
        color = Color(*(255 * level for level in material.color))
    elif colors is not None or texture is not None:
        color = _WHITE
    shape = mesh_shape(
        color,
        positions,
        faces,
        normals=normals,
        uvs=uvs,
        uvs2=uvs2,
        colors=colors,
        polygons=submesh.polygons,
        texture=texture,
    )
    if material.alpha < 1:
        shape = shape.fade(material.alpha)
    if material.two_sided or material.fields:
        shape = shape.material(two_sided=material.two_sided, **material.fields)
    if submesh.instances is None:
        return [shape]
    return [
        assemble(shape._node, compose(tuple(m), matrix_of(shape._m)), shape._appearance)
        for m in submesh.instances.reshape(-1, 12).tolist()
    ]


def recolored(shape: Shape3d, color: tuple[float, float, float]) -> Shape3d:
    """A submesh's shape, with another `ImportedMaterial.color`."""
    paint = appearance_of("load_model", Color(*(255 * level for level in color)))[0]
    return assemble(shape._node, shape._m, (paint, *shape._appearance[1:]))


def _missing_normals(submesh: Submesh, smooth: bool | None, tick: Callable[[float], None]) -> Indexed | None:
    positions, faces = submesh.positions
    if smooth is None and submesh.smoothing is None:
        creased = creased_normals(positions, faces, submesh.polygons, tick)
        return Indexed(*creased) if creased else None
    if smooth:
        welded = weld(positions)[faces]
        return Indexed(vertex_normals(positions, welded), welded)
    return None


def _vertices(positions: Indexed, others: list[Indexed]) -> tuple[Array, list[Array]]:
    """Faces, and each vertex's row in `positions` and in each of the others.

    There is a vertex for each used position, and more where its corners disagree.
    """
    faces = positions.corners.astype(np.intp, order="C").ravel()
    used = np.zeros(len(positions.values), bool)
    used[faces] = True
    rows = [np.flatnonzero(used).astype(np.int32)]
    if not used.all():
        # With this mode, numpy writes straight into `out`.
        (used.cumsum(dtype=np.intp) - 1).take(faces, out=faces, mode="clip")
    for _, corners in others:
        if corners is positions.corners:
            rows.append(rows[0])
            continue
        own, wanted = np.zeros(len(rows[0]), np.int32), corners.astype(np.int32, copy=False).ravel()
        own[faces] = wanted
        differs = np.flatnonzero(own.take(faces) != wanted)
        pairs, new = np.unique(pair_keys(faces[differs], wanted[differs]), return_inverse=True)
        faces[differs] = len(own) + new
        rows = [np.concatenate([each, each[pairs >> 32]]) for each in rows]
        rows.append(np.concatenate([own, pairs & 0xFFFFFFFF], dtype=np.int32))
    return faces.astype(np.uint32).reshape(-1, 3), rows
