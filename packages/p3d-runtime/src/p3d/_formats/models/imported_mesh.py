"""What the reader of a model format returns, and how that becomes a shape."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from p3d._formats.models.imported_material import Paint
from p3d_core._geometry.affine import compose
from p3d_core._geometry.arrays import Array, cross_rows
from p3d_core._geometry.crease_normals import creased_normals, weld
from p3d_core._geometry.lazy_transform import matrix_of
from p3d_core._geometry.mesh import vertex_normals
from p3d_core._scene.meshes import mesh_shape
from p3d_core._scene.shape3d import Shape3d, assemble
from p3d_core._surface.color import Color
from p3d_core._surface.texture import Texture

_TRIANGLES_SAMPLED = 2000
_WHITE = Color(255, 255, 255)


class BadModel(Exception):
    """A reader's complaint. `load_model` adds the name of the file."""

    def __init__(self, cause: str, line: int | None = None) -> None:
        super().__init__(cause if line is None else f"line {line}: {cause}")


class Indexed(NamedTuple):
    """Rows of values, and which of them each corner of each triangle has."""

    values: Array
    corners: Array
    """(F, 3)."""


@dataclass(frozen=True, slots=True, eq=False)
class Part:
    """Triangles with one material. Every value that they use is finite."""

    positions: Indexed
    polygons: Array
    """(F,): the polygon that each triangle was cut from."""
    normals: Indexed | None = None
    uvs: Indexed | None = None
    """From the image's top left."""
    colors: Indexed | None = None
    """RGBA, from 0 to 1."""
    paint: Paint = field(default_factory=Paint)
    places: Array | None = None
    """(N, 3, 4): where it stands, if not once as it is."""


def has_area(part: Part) -> bool:
    positions, triangles = part.positions
    # The first few nearly always settle it.
    for some in (triangles[:16], triangles):
        a, b, c = positions[some.T].astype(np.float64)
        if cross_rows(b - a, c - a).any():
            return part.places is None or bool(part.places[..., :3].any())
    return False


def is_sheet(parts: list[Part]) -> bool:
    """Whether their faces mostly point one way, as those of a closed shape never do."""
    step = sum(len(part.polygons) for part in parts) // _TRIANGLES_SAMPLED + 1
    some = [part.positions.values[part.positions.corners[::step].T] for part in parts]
    a, b, c = np.concatenate(some, axis=1).astype(np.float64)
    areas = cross_rows(b - a, c - a)
    return bool(np.linalg.norm(areas.sum(axis=0)) > 0.5 * np.linalg.norm(areas, axis=1).sum())


def part_shapes(
    part: Part, color: Color, smooth: bool | None, texture: Texture | None, tick: Callable[[float], None]
) -> list[Shape3d]:
    """One for each of its places, all of one mesh. `color` is used if nothing paints it."""
    paint = part.paint
    attributes = (part.normals or _missing_normals(part, smooth, tick), part.uvs, part.colors)
    faces, count = _vertices(part.positions, [item for item in attributes if item])
    normals, uvs, colors = (_per_vertex(item, faces, count) if item else None for item in attributes)
    if uvs is not None and paint.uv_matrix is not None:
        uvs = uvs @ paint.uv_matrix[:, :2].T + paint.uv_matrix[:, 2]
    if paint.color is not None:
        color = Color(*(255 * level for level in paint.color))
    elif colors is not None or texture is not None:
        color = _WHITE
    positions = _per_vertex(part.positions, faces, count)
    shape = mesh_shape(
        color,
        positions,
        faces,
        normals=normals,
        uvs=uvs,
        colors=colors,
        polygons=part.polygons,
        texture=texture,
    )
    if paint.alpha < 1:
        shape = shape.fade(paint.alpha)
    if paint.two_sided or paint.glow:
        shape = shape.material(two_sided=paint.two_sided, glow=paint.glow)
    if part.places is None:
        return [shape]
    return [
        assemble(shape._node, compose(tuple(m), matrix_of(shape._m)), shape._appearance)
        for m in part.places.reshape(-1, 12).tolist()
    ]


def _missing_normals(part: Part, smooth: bool | None, tick: Callable[[float], None]) -> Indexed | None:
    positions, faces = part.positions
    if smooth is None:
        creased = creased_normals(positions, faces, part.polygons, tick)
        return Indexed(*creased) if creased else None
    if smooth:
        welded = weld(positions)[faces]
        return Indexed(vertex_normals(positions, welded), welded)
    return None


def _vertices(positions: Indexed, others: list[Indexed]) -> tuple[Array, int]:
    """Faces, and a count of vertices: one for each used position, and more where its corners disagree."""
    used = np.zeros(len(positions.values), bool)
    used[positions.corners] = True
    faces, count = (used.cumsum(dtype=np.int32) - 1)[positions.corners], int(used.sum())
    for values, corners in others:
        if corners is positions.corners:
            continue
        differs = _row_numbers(corners, faces, count)[faces] != corners
        pairs, new = np.unique(
            faces[differs].astype(np.int64) * len(values) + corners[differs], return_inverse=True
        )
        faces[differs] = count + new
        count += len(pairs)
    return faces, count


def _row_numbers(corners: Array, faces: Array, count: int) -> Array:
    rows = np.zeros(count, np.int32)
    rows[faces] = corners
    return rows


def _per_vertex(attribute: Indexed, faces: Array, count: int) -> Array:
    return attribute.values.take(_row_numbers(attribute.corners, faces, count), axis=0)
