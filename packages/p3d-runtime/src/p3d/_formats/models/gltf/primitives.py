"""One primitive of a glTF mesh, as a submesh."""

import numpy as np

from p3d._formats.models.gltf import accessors
from p3d._formats.models.gltf.document import Document
from p3d._formats.models.gltf.json_object import JsonObject
from p3d._formats.models.gltf.materials import Materials
from p3d._formats.models.imported_mesh import BadModel, Indexed, Submesh
from p3d._formats.models.number_parser import not_finite
from p3d_core._errors import MAX_MARK_SIZE
from p3d_core._geometry.arrays import Array, unit_rows

_POINTS, _LINES, _LINE_LOOP, _LINE_STRIP, _TRIANGLES, _STRIP, _FAN = range(7)


class Vertices:
    """A primitive's vertex attributes. Of a shared accessor, it reads only the rows that the primitive uses."""

    def __init__(self, document: Document, primitive: JsonObject, weights: tuple[float, ...]) -> None:
        self._document, self.given = document, primitive.child("attributes")
        self._targets = list(zip(weights, primitive.children("targets"), strict=False))
        count = self._count = len(accessors.floats(document, self.given.whole("POSITION"), 3))
        indexed = "indices" in primitive
        self.corners = (
            accessors.indices(document, primitive.whole("indices")) if indexed else np.arange(count)
        )
        if (self.corners >= count).any():
            raise BadModel(
                f"{primitive.path} has the index {self.corners.max()}, out of range: there are {count} vertices"
            )
        document.reserve(3 * len(self.corners))
        self._rows: Array | slice = slice(None)
        if len(self.corners) < count:
            self._rows, self.corners = np.unique(self.corners, return_inverse=True)

    def read(self, name: str, *widths: int) -> Array:
        values = self.stored(self.given, name, widths)
        for weight, target in self._targets:
            if weight and name in target:
                values = values + weight * self.stored(target, name, values.shape[1:])
        return values

    def stored(self, source: JsonObject, name: str, widths: tuple[int, ...]) -> Array:
        values = accessors.floats(self._document, source.whole(name), *widths, finite=name != "NORMAL")
        if len(values) != self._count:
            raise BadModel(f"{source.path}.{name} has {len(values)} elements, but POSITION has {self._count}")
        return values[self._rows]


def read_primitive(
    document: Document,
    primitive: JsonObject,
    materials: Materials,
    weights: tuple[float, ...],
) -> Submesh | None:
    given, mode = primitive.child("attributes"), primitive.whole("mode", _TRIANGLES)
    if mode > _FAN:
        raise BadModel(f"{primitive.path} has the unknown mode {mode}")
    if "POSITION" not in given:
        return None
    vertices = Vertices(document, primitive, weights)
    if mode == _TRIANGLES and len(vertices.corners) % 3:
        raise BadModel(f"{primitive.path} has {len(vertices.corners)} corners, which make no whole triangles")
    if mode == _LINES and len(vertices.corners) % 2:
        raise BadModel(f"{primitive.path} has {len(vertices.corners)} ends, which make no whole lines")
    if len(vertices.corners) < (1 if mode == _POINTS else 2 if mode < _TRIANGLES else 3):
        return None
    faces = _faces(vertices.corners, mode)
    positions = vertices.read("POSITION", 3)
    facing = vertices.read("NORMAL", 3) if "NORMAL" in given else None
    if bad := not_finite(positions):
        raise BadModel(f"{primitive.path} is posed so that a vertex has {bad[1]}")
    normals = None
    if facing is not None and (np.abs(unit_rows(facing)).sum(axis=1) > 0.5)[faces].mean() > 0.5:
        normals = Indexed(facing, faces)
    material, *painted = materials.painted(primitive, vertices.read)
    uvs, uvs2, colors = (None if each is None else Indexed(each, faces) for each in painted)
    # Without normals, glTF's faces are flat.
    numbers, flat = np.arange(len(faces)), np.broadcast_to(0, len(faces))
    size = min(max(primitive.hints().number("size", 0), 0), MAX_MARK_SIZE)
    return Submesh(
        Indexed(positions, faces),
        numbers,
        normals,
        uvs,
        colors,
        material,
        uvs2=uvs2,
        smoothing=flat,
        mark_size=size or None,
    )


def _faces(corners: Array, mode: int) -> Array:
    """(N, 3) for triangles, (N, 2) for segments, and (N, 1) for points."""
    if mode in (_POINTS, _LINES, _TRIANGLES):
        return corners.reshape(-1, min(mode + 1, 3))
    if mode < _TRIANGLES:
        return np.column_stack([corners, np.roll(corners, -1)])[: None if mode == _LINE_LOOP else -1]
    k = np.arange(len(corners) - 2)
    places = (k, k + 1 + k % 2, k + 2 - k % 2) if mode == _STRIP else (k + 1, k + 2, 0 * k)
    faces: Array = corners[np.stack(places, axis=1)]
    return faces
