"""Indexed triangle meshes."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from p3d_core._geometry.arrays import (
    Array,
    Doubles,
    Flags,
    Floats,
    Indices,
    content_key,
    cross_rows,
    extent,
    pair_keys,
    sealed,
    unit_rows,
)
from p3d_core._geometry.cached import cached_property
from p3d_core._geometry.deformer import Deformer

MESH_ATTRIBUTES = {"normals": 3, "uvs": 2, "colors": 4, "uvs2": 2}
"""What a vertex may have beside its position: the name of each field of `Mesh`, and how many floats it takes."""


class Deformation(NamedTuple):
    """How a posed mesh was made. It has N copies of the deformer's vertices, one after the other."""

    rest: "Mesh"
    """The same mesh in every frame, which differs only in its positions and normals."""
    deformer: Deformer
    matrices: Floats
    """float32 (N, J, 3, 4): where each joint takes a vertex."""
    weights: Floats
    """float32 (N, T): the weight of each morph target."""


@dataclass(frozen=True, eq=False)
class Mesh:
    """Triangles that share vertices. Every array is contiguous, read-only and finite."""

    positions: Floats
    """float32 (V, 3)."""
    faces: Indices
    """uint32 (F, 3), counter-clockwise seen from the front."""
    normals: Floats | None = None
    """float32 (V, 3), one long or zero. With `None`, each triangle is flat."""
    uvs: Floats | None = None
    """float32 (V, 2)."""
    colors: Floats | None = None
    """float32 (V, 4): red, green, blue and alpha from 0 to 1, which multiply the instance's."""
    polygons: Indices | None = None
    """uint32 (F,), never falling: triangles with equal numbers form one polygon. With `None`, none do."""
    _skipped: int = 0
    """How many triangles were left out for holding NaN or infinity."""
    uvs2: Floats | None = None
    """float32 (V, 2): a second set, for the maps whose `Sampler.uv_set` is 1."""
    _lathed: tuple[Any, ...] | None = None
    """What a round solid was made from, so that it can be made again with texture coordinates."""

    @property
    def attributes(self) -> dict[str, Floats]:
        """Those of `MESH_ATTRIBUTES` that it has, by name."""
        return {name: array for name in MESH_ATTRIBUTES if (array := getattr(self, name)) is not None}

    @cached_property
    def deformation(self) -> Deformation | None:
        """Set for the mesh of a pose. A backend may then keep all but the positions and normals under `rest.key`."""
        return None

    @cached_property
    def key(self) -> str:
        """Equal for meshes with equal arrays, in every process. For a pose, it is equal for equal deformations."""
        return content_key(
            self.positions, self.faces, *map(self.attributes.get, MESH_ATTRIBUTES), self.polygons
        )

    @cached_property
    def bounds(self) -> Doubles:
        """float64 (2, 3): the lowest and highest coordinates that the faces reach."""
        return extent(self._points) if len(self.faces) else np.zeros((2, 3))

    @cached_property
    def outline(self) -> Flags:
        """bool (F, 3): whether the edge from each corner to the next is one of its polygon's own."""
        if self.polygons is None:
            return np.ones(self.faces.shape, bool)
        starts, ends = self.faces.ravel(), self.faces[:, [1, 2, 0]].ravel()
        edge = pair_keys(np.minimum(starts, ends), np.maximum(starts, ends))
        polygon = np.repeat(self.polygons, 3)
        order = np.lexsort((edge, polygon))
        twin = (np.diff(edge[order]) == 0) & (np.diff(polygon[order]) == 0)
        own = np.ones(len(edge), bool)
        own[order[:-1][twin]] = own[order[1:][twin]] = False
        return own.reshape(-1, 3)

    @cached_property
    def _box(self) -> list[float]:
        """The centre of `bounds`, and half their size."""
        low, high = self.bounds / 2
        return [*(low + high).tolist(), *(high - low).tolist()]

    @cached_property
    def _points(self) -> Floats:
        """The positions that some face uses."""
        used = np.zeros(len(self.positions), bool)
        used[self.faces.ravel().astype(np.intp)] = True
        return self.positions if used.all() else self.positions[used]

    @cached_property
    def _translucent(self) -> bool:
        return self.colors is not None and bool((self.colors[:, 3] < 1).any())

    @cached_property
    def _uvs_overflow(self) -> bool:
        return self.uvs is not None and self.uvs.size > 0 and bool(overflowing(self.uvs).any())


def overflowing(uvs: Array) -> Flags:
    """Which texture coordinates leave 0..1 by more than a rounding error."""
    result: Flags = np.abs(uvs - 0.5) > 0.5 + 1e-5
    return result


def make_mesh(
    positions: Array,
    faces: Array,
    *,
    normals: Array | None = None,
    uvs: Array | None = None,
    colors: Array | None = None,
    polygons: Array | None = None,
    uvs2: Array | None = None,
) -> Mesh:
    """A mesh that takes over these arrays. Triangles that are not finite are left out."""
    positions, skipped = sealed(positions, np.float32), 0
    if not np.isfinite(positions).all():
        good = np.asarray(np.isfinite(positions).all(axis=1))
        kept = good[faces].all(axis=1)
        positions, faces, skipped = np.where(good[:, None], positions, 0), faces[kept], int((~kept).sum())
        polygons = None if polygons is None else polygons[kept]
    return Mesh(
        sealed(positions, np.float32),
        sealed(faces, np.uint32),
        None if normals is None else _finite(unit_rows(normals)),
        None if uvs is None else _finite(uvs),
        None if colors is None else _finite(colors),
        None if polygons is None else sealed(polygons, np.uint32),
        skipped,
        None if uvs2 is None else _finite(uvs2),
    )


def face_normals(positions: Array, faces: Array) -> Array:
    """The normal of each triangle, as long as twice its area."""
    a, b, c = (positions.take(faces[:, k], axis=0).astype(np.float64, copy=False) for k in range(3))
    with np.errstate(all="ignore"):
        return cross_rows(b - a, c - a)


def vertex_normals(positions: Array, faces: Array) -> Array:
    """At each vertex, the mean of the unit normals of its triangles."""
    normals = _finite(unit_rows(face_normals(positions, faces)))
    corners = faces.ravel().astype(np.intp)
    sums = [np.bincount(corners, np.repeat(normals[:, axis], 3), len(positions)) for axis in range(3)]
    return unit_rows(np.stack(sums, axis=1))


def polygon_starts(mesh: Mesh) -> Array:
    """The first triangle of each polygon."""
    if mesh.polygons is None:
        return np.arange(len(mesh.faces))
    return np.flatnonzero(np.diff(mesh.polygons.astype(np.int64), prepend=-1))


def polygon_loops(mesh: Mesh) -> list[list[int]]:
    """The vertices around each polygon. One whose edges form no simple loop comes as its triangles."""
    faces, outline, starts = mesh.faces.tolist(), mesh.outline.tolist(), polygon_starts(mesh).tolist()
    loops: list[list[int]] = []
    for start, end in zip(starts, [*starts[1:], len(faces)], strict=False):
        after = {
            faces[f][k]: faces[f][(k + 1) % 3] for f in range(start, end) for k in range(3) if outline[f][k]
        }
        loop, vertex = [], faces[start][0]
        while vertex in after:
            loop.append(vertex)
            vertex = after.pop(vertex)
        loops += [loop] if len(loop) == end - start + 2 and vertex == loop[0] else faces[start:end]
    return loops


def _finite(array: Array) -> Floats:
    result = sealed(array, np.float32)
    if np.isfinite(result).all():
        return result
    return sealed(np.nan_to_num(result, posinf=0, neginf=0), np.float32)
