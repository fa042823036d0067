"""A shape's geometry in world space: its bounds, triangles and polygons."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from p3d_core._geometry import affine
from p3d_core._geometry.arrays import Array, Doubles, cross_rows, extent, unit_rows
from p3d_core._geometry.mesh import Mesh, polygon_loops
from p3d_core._geometry.triangulate import triangulate
from p3d_core._geometry.vec import Vec3
from p3d_core._scene.appearance import unpack_color
from p3d_core._scene.nodes import Polygon, Surface
from p3d_core._scene.walk import Placed, walk
from p3d_core._surface.color import Color
from p3d_core._surface.material import Material
from p3d_core._surface.texture import Texture

if TYPE_CHECKING:
    from p3d_core._scene.shape3d import Shape3d

_POINTS_AT_ONCE = 1_000_000


@dataclass(frozen=True, slots=True)
class Polygon3d:
    """One face in world space. Its points run counter-clockwise from outside, each with a unit normal."""

    points: tuple[Vec3, ...]
    color: Color
    alpha: float
    material: Material
    texture: Texture | None
    uvs: tuple[tuple[float, float], ...] | None
    normals: tuple[Vec3, ...]


class _Vertices(NamedTuple):
    positions: Array
    normals: Array | None
    uvs: Array | None
    colors: Array | None
    texture: Texture | None


def bounds(shapes: Sequence[Shape3d]) -> tuple[Vec3, Vec3] | None:
    single: dict[Mesh, list[affine.Affine]] = defaultdict(list)
    loose: dict[tuple[affine.Affine, int], list[bytes]] = defaultdict(list)
    boxes: list[Doubles] = []
    for leaf in walk(shapes):
        body = leaf.body
        if leaf.copies is not None:
            points = body.mesh._points if isinstance(body, Surface) else _vertices(leaf).positions
            boxes += _boxes(leaf.matrices(), points)
        elif isinstance(body, Surface):
            single[body.mesh].append(leaf.m)
        elif isinstance(body, Polygon):
            loose[leaf.m, body.layout.width].append(body.data)
    for mesh, transforms in single.items():
        boxes += _boxes(affine.stack(transforms), mesh._points)
    for (m, width), data in loose.items():
        if not np.isfinite(np.frombuffer(b"".join(data))).all():
            data = [each for each in data if np.isfinite(np.frombuffer(each).reshape(-1, width)[:, :3]).all()]
        boxes += _boxes(affine.stack([m]), np.frombuffer(b"".join(data)).reshape(-1, width)[:, :3])
    if not boxes:
        return None
    low, high = (extent(np.concatenate(boxes)) + 0.0).tolist()
    return Vec3(*low), Vec3(*high)


def triangles(shapes: Sequence[Shape3d]) -> Doubles:
    found = [np.empty((0, 3, 3))]
    for leaf in walk(shapes):
        positions, matrices = _vertices(leaf).positions, leaf.matrices()
        if isinstance(leaf.body, Surface):
            faces = leaf.body.mesh.faces
        else:
            faces, _ = triangulate(positions, np.arange(len(positions)), np.array([len(positions)]))
        placed = affine.transform_points(matrices, positions)
        # One bad corner takes its whole leaf with it, as it does when drawn.
        placed[~np.isfinite(placed).all(axis=(1, 2))] = np.nan
        corners = placed[:, faces]
        inside_out = affine.mirrored(matrices)
        corners[inside_out] = corners[inside_out][:, :, [0, 2, 1]]
        found.append(corners.reshape(-1, 3, 3))
    result = np.concatenate(found)
    return result[np.isfinite(result).all(axis=(1, 2))]


def polygons(shapes: Sequence[Shape3d]) -> list[Polygon3d]:
    loops: dict[Mesh, list[list[int]]] = {}
    found: list[Polygon3d] = []
    for leaf in walk(shapes):
        body = leaf.body
        if isinstance(body, Surface) and body.mesh not in loops:
            loops[body.mesh] = polygon_loops(body.mesh)
        own = loops[body.mesh] if isinstance(body, Surface) else [list(range(body.triangles + 2))]
        with np.errstate(all="ignore"):
            found += _leaf_polygons(leaf, own)
    return found


def _vertices(leaf: Placed) -> _Vertices:
    body = leaf.body
    if isinstance(body, Surface):
        mesh = body.mesh
        uvs = None if body.texture is None and body.name != "mesh" else mesh.uvs
        return _Vertices(mesh.positions, mesh.normals, uvs, mesh.colors, body.texture)
    assert isinstance(body, Polygon)
    rows, texture = np.frombuffer(body.data).reshape(-1, body.layout.width), body.layout.texture
    extra = rows[:, 3:]
    return _Vertices(
        rows[:, :3], extra if body.layout.normals else None, extra if texture else None, None, texture
    )


def _boxes(matrices: Doubles, points: Array) -> list[Doubles]:
    """Boxes that together bound all copies of the points exactly."""
    matrices = matrices[np.isfinite(matrices).all(axis=(1, 2))]
    if not len(matrices) or not len(points) or not np.isfinite(points).all():
        return []
    if len(matrices) > 1:
        # A copy matters only if its loose box reaches further than a point that is known to be there.
        low, high = extent(points)
        linear, shift = matrices[..., :3], matrices[..., 3]
        centre, reach = linear @ ((low + high) / 2) + shift, np.abs(linear) @ ((high - low) / 2)
        known = extent(linear @ points[0].astype(np.float64) + shift)
        outer = ((centre - reach < known[0]) | (centre + reach > known[1])).any(axis=1)
        matrices, step = matrices[outer], max(1, _POINTS_AT_ONCE // len(points))
        parts = (matrices[start : start + step] for start in range(0, len(matrices), step))
        return [known, *(extent(affine.transform_points(part, points).reshape(-1, 3)) for part in parts)]
    return [extent(affine.transform_points(matrices, points)[0])]


def _leaf_polygons(leaf: Placed, loops: list[list[int]]) -> Iterator[Polygon3d]:
    vertices, matrices = _vertices(leaf), leaf.matrices()
    positions = affine.transform_points(matrices, vertices.positions)
    normals = None if vertices.normals is None else affine.transform_normals(matrices, vertices.normals)
    alphas = np.broadcast_to(1.0 if leaf.alpha is None else leaf.alpha, len(matrices)).tolist()
    for copy, inside_out in enumerate(affine.mirrored(matrices)):
        if not np.isfinite(positions[copy]).all():
            continue
        paint = unpack_color(leaf.color) if leaf.tints is None else _rounded(255 * leaf.tints[copy])
        for loop in loops:
            ring = [loop[0], *loop[:0:-1]] if inside_out else loop
            points, color, alpha = positions[copy, ring], paint, alphas[copy]
            if vertices.colors is not None:
                tint = vertices.colors[ring].mean(axis=0, dtype=np.float64)
                color, alpha = _rounded(tint[:3] * paint), alpha * float(tint[3])
            yield Polygon3d(
                _vectors(points),
                color,
                alpha,
                leaf.finish.material,
                vertices.texture,
                None if vertices.uvs is None else tuple(map(tuple, vertices.uvs[ring].tolist())),
                _vectors(_flat_normals(points) if normals is None else normals[copy, ring]),
            )


def _flat_normals(points: Doubles) -> Array:
    spokes = points - points[0]
    return np.broadcast_to(unit_rows(cross_rows(spokes[:-1], spokes[1:]).sum(axis=0)), points.shape)


def _vectors(rows: Array) -> tuple[Vec3, ...]:
    return tuple(map(Vec3._make, rows.tolist()))


def _rounded(channels: Array) -> Color:
    """Without the error that storing a colour as float32 left."""
    return Color._make(channels.astype(np.float64).round(4).tolist())
