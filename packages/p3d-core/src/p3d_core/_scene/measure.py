"""A shape's geometry in world space: its bounds, triangles and polygons."""

import functools
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import cast

import numpy as np

from p3d_core._geometry import affine
from p3d_core._geometry.arrays import Array, Doubles, cross_rows, extent, unit_rows
from p3d_core._geometry.marks import in_pieces
from p3d_core._geometry.vec import Vec3
from p3d_core._scene.appearance import unpack_color
from p3d_core._scene.nodes import Geometry, LoosePolygon, Shape, Vertices
from p3d_core._scene.walk import PlacedNode, walk
from p3d_core._surface.color import Color
from p3d_core._surface.material import Material
from p3d_core._surface.texture import Texture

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


def bounds(shapes: Sequence[Shape]) -> tuple[Vec3, Vec3] | None:
    single: dict[Geometry, list[affine.Affine]] = defaultdict(list)
    # Loose polygons are many and small, so those under one transform are measured together.
    loose: dict[tuple[affine.Affine, int], list[bytes]] = defaultdict(list)
    boxes: list[Doubles] = []
    for node, leaf in _geometry(shapes):
        if leaf.copies is not None:
            boxes += _boxes(leaf.matrices(), node.points())
        elif type(node) is LoosePolygon:
            loose[leaf.m, node.layout.width].append(node.data)
        else:
            single[node].append(leaf.m)
    # Textured solids are each a node of their own, but share their points.
    shared: dict[int, tuple[Array, list[affine.Affine]]] = {}
    for node, transforms in single.items():
        shared.setdefault(id(points := node.points()), (points, []))[1].extend(transforms)
    for points, transforms in shared.values():
        boxes += _boxes(affine.stack(transforms), points)
    for (m, width), data in loose.items():
        if not np.isfinite(np.frombuffer(b"".join(data))).all():
            data = [each for each in data if np.isfinite(np.frombuffer(each).reshape(-1, width)[:, :3]).all()]
        boxes += _boxes(affine.stack([m]), np.frombuffer(b"".join(data)).reshape(-1, width)[:, :3])
    if not boxes:
        return None
    low, high = (extent(np.concatenate(boxes)) + 0.0).tolist()
    return Vec3(*low), Vec3(*high)


def triangles(shapes: Sequence[Shape]) -> Doubles:
    found = [np.empty((0, 3, 3))]
    for node, leaf in _geometry(shapes):
        positions, faces, matrices = node.vertices().positions, node.faces(), leaf.matrices()
        placed = affine.transform_points(matrices, positions)
        # One bad corner takes its whole leaf with it, as it does when drawn.
        placed[~np.isfinite(placed).all(axis=(1, 2))] = np.nan
        corners = placed[:, faces]
        inside_out = affine.mirrored(matrices)
        corners[inside_out] = corners[inside_out][:, :, [0, 2, 1]]
        found.append(corners.reshape(-1, 3, 3))
    result = np.concatenate(found)
    return result[np.isfinite(result).all(axis=(1, 2))]


def polygons(shapes: Sequence[Shape]) -> list[Polygon3d]:
    loops = functools.cache(lambda node: node.loops())
    with np.errstate(all="ignore"):
        return [
            face
            for node, leaf in _geometry(shapes)
            for face in _leaf_polygons(leaf, node.vertices(), loops(node))
        ]


def _geometry(shapes: Sequence[Shape]) -> Iterator[tuple[Geometry, PlacedNode]]:
    """Every leaf with triangles is `Geometry`."""
    return ((cast(Geometry, leaf.node), leaf) for leaf in walk(shapes))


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
    return [extent(affine.transform_points(matrices, some)[0]) for some in in_pieces(points)]


def _leaf_polygons(leaf: PlacedNode, vertices: Vertices, loops: list[list[int]]) -> Iterator[Polygon3d]:
    matrices = leaf.matrices()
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
