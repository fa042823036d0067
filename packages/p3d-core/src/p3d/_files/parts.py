"""What the reader of a model format returns, and how that becomes a shape."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from p3d._geometry.arrays import Array
from p3d._geometry.creases import creased_normals, weld
from p3d._geometry.mesh import vertex_normals
from p3d._scene.color import Color
from p3d._scene.meshes import mesh_shape
from p3d._scene.shape3d import Shape3d
from p3d._scene.texture import Texture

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
    image: str | None = None
    """The file of the texture, as the model spells it."""


def part_shape(part: Part, color: Color, smooth: bool | None, texture: Texture | None) -> Shape3d:
    """`color` is used if the part has neither colours nor a texture."""
    attributes = (part.positions, part.normals or _missing_normals(part, smooth), part.uvs, part.colors)
    faces, count = _vertices(part.positions, [item for item in attributes[1:] if item])
    normals, uvs, colors = (_per_vertex(item, faces, count) if item else None for item in attributes[1:])
    return mesh_shape(
        color if colors is None and texture is None else _WHITE,
        _per_vertex(part.positions, faces, count),
        faces,
        normals=normals,
        uvs=uvs,
        colors=colors,
        polygons=part.polygons,
        texture=texture,
    )


def _missing_normals(part: Part, smooth: bool | None) -> Indexed | None:
    positions, faces = part.positions
    if smooth is None:
        creased = creased_normals(positions, faces, part.polygons)
        return Indexed(*creased) if creased else None
    if smooth:
        welded = weld(positions)[faces]
        return Indexed(vertex_normals(positions, welded), welded)
    return None


def _vertices(positions: Indexed, others: list[Indexed]) -> tuple[Array, int]:
    """Faces, and a count of vertices: one for each used position, and more where its corners disagree."""
    used = np.zeros(len(positions.values), bool)
    used[positions.corners] = True
    faces, count = (used.cumsum() - 1)[positions.corners], int(used.sum())
    for values, corners in others:
        differs = _row_numbers(corners, faces, count)[faces] != corners
        pairs, new = np.unique(faces[differs] * len(values) + corners[differs], return_inverse=True)
        faces[differs] = count + new
        count += len(pairs)
    return faces, count


def _row_numbers(corners: Array, faces: Array, count: int) -> Array:
    rows = np.zeros(count, np.intp)
    rows[faces] = corners
    return rows


def _per_vertex(attribute: Indexed, faces: Array, count: int) -> Array:
    return attribute.values.take(_row_numbers(attribute.corners, faces, count), axis=0)
