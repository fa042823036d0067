"""From a shape to what it collides as."""

import math
from collections.abc import Hashable, Iterator
from weakref import WeakValueDictionary

import numpy as np

import p3d
from p3d_core.shape_parts import Part, geometry_key, surface_parts
from p3d_physics._engine import POSITION, Array, Collider, Convex, Numbers
from p3d_physics._poses import from_matrix

MAX_SOLIDS = 100_000
SMALLEST, LARGEST = 1e-3, 1e6
"""Of a body's shape, in metres."""

_SOLIDS = ("box", "plane", "sphere", "cylinder", "cone")
# With fewer sides a solid does not look round, so it does not roll as if it were.
_FEWEST_ROUND_SEGMENTS = 12
# More polygons than this in a moving body are taken for one mesh.
_MOST_SEPARATE_POLYGONS = 64
_MOST_TORUS_PIECES = 32
# What is flat gets this thickness behind its face, or this share of its width if that is less.
_SLAB, _SLAB_SHARE = 0.01, 0.05
_CORNERS = np.indices((2, 2, 2)).reshape(3, -1).T - 0.5

Measured = tuple[Convex, float]
"""With its least width."""

_known: WeakValueDictionary[Hashable, Collider] = WeakValueDictionary()


def collider_of(function: str, shape: p3d.Shape3d, *, hulls: bool) -> Collider:
    """With `hulls`, a mesh collides as its convex hull, and otherwise as its triangles."""
    key = geometry_key(shape), hulls
    collider = _known.get(key)
    if collider is None:
        collider = _known[key] = _collider(function, list(surface_parts(shape)), hulls)
    return collider


def _collider(function: str, parts: list[Part], hulls: bool) -> Collider:
    count = sum(len(part.matrices) for part in parts if part.kind in (*_SOLIDS, "torus"))
    if count > MAX_SOLIDS:
        raise p3d.LimitExceeded(f"{function}: the shape has {count:,} solids; the limit is {MAX_SOLIDS:,}")
    merged = hulls and sum(len(p.matrices) for p in parts if p.kind == "polygon") > _MOST_SEPARATE_POLYGONS
    solids: list[Measured | None] = []
    meshes: list[tuple[Array, Array]] = []
    reach = 0.0
    for part in parts:
        positions, faces = part.positions, part.faces
        if part.kind not in (*_SOLIDS, "torus"):
            used, faces = np.unique(faces, return_inverse=True)
            positions, faces = positions[used], faces.reshape(-1, 3)
        for matrix in part.matrices:
            with np.errstate(all="ignore"):
                points = positions @ matrix[:, :3].T + matrix[:, 3]
                furthest = float(np.linalg.norm(points, axis=1).max(initial=0))
            if not furthest <= LARGEST:
                raise ValueError(
                    f"{function}: the shape must be finite, and within {LARGEST:g} of its origin, "
                    f"but a {part.kind} in it reaches {furthest:g}"
                )
            reach = max(reach, furthest)
            if part.kind in _SOLIDS:
                solids.append(_solid(part, matrix, points))
            elif part.kind == "torus":
                solids += _ring(part, points)
            elif hulls and not (merged and part.kind == "polygon"):
                solids.append(_hull(points, faces))
            else:
                meshes.append((points, faces[:, ::-1] if np.linalg.det(matrix[:, :3]) < 0 else faces))
    mesh = _merged(meshes)
    if hulls and mesh is not None:
        solids, mesh = [*solids, _hull(*mesh)], None
    found = [each for each in solids if each]
    if not found and mesh is None:
        raise ValueError(f"{function}: the shape is empty: it has no surface to collide with")
    if 2 * reach < SMALLEST:
        raise ValueError(f"{function}: the shape must be at least {SMALLEST:g} across, got {2 * reach:g}")
    thickness = min((width for _, width in found), default=0.0)
    convexes = tuple(solid for solid, _ in found)
    # A round solid bulges a little between its vertices.
    return Collider(convexes, mesh, 1.05 * reach + _SLAB, thickness, _core(convexes) if hulls else None)


def _core(solids: tuple[Convex, ...]) -> Numbers | None:
    if all(solid.kind in ("ball", "cuboid") for solid in solids):
        return None
    kind, size, pose = max(
        solids, key=lambda s: np.ptp(s.size, axis=0).max() / 2 if s.kind == "hull" else max(s.size)
    )
    return tuple(size.mean(axis=0).tolist()) if kind == "hull" else pose[POSITION]


def _segments(part: Part) -> int:
    """Of a solid that was turned about Y, whose vertices go round in rings."""
    x, _, z = part.positions[np.hypot(part.positions[:, 0], part.positions[:, 2]) > 0][1]
    return round(math.tau / math.atan2(x, z))


def _solid(part: Part, matrix: Array, points: Array) -> Measured | None:
    """Exactly, unless it is sheared, squashed or has few sides. Then it is its hull."""
    axes, centre, kind = matrix[:, :3].copy(), matrix[:, 3], part.kind
    if kind == "plane":
        up = np.cross(axes[:, 2], axes[:, 0])
        if not up.any():
            return None
        width = min(np.linalg.norm(axes[:, 0]), np.linalg.norm(axes[:, 2]))
        depth = math.copysign(min(_SLAB, _SLAB_SHARE * float(width)), up @ axes[:, 1])
        axes[:, 1] = up / np.linalg.norm(up) * depth
        kind, centre = "box", centre - axes[:, 1] / 2
        points = _CORNERS @ axes.T + centre
    sizes = np.linalg.norm(axes, axis=0)
    x, y, z = sizes.tolist()
    if min(x, y, z) > 1e-5 and np.abs((turn := axes / sizes).T @ turn - np.eye(3)).max() < 1e-5:
        # All of these solids are their own mirror images across X.
        turn[:, 0] *= np.sign(np.linalg.det(turn))
        pose = (*from_matrix(turn), *centre.tolist())
        if kind == "box":
            return Convex("cuboid", (x / 2, y / 2, z / 2), pose), min(x, y, z)
        if _segments(part) >= _FEWEST_ROUND_SEGMENTS and math.isclose(x, z, rel_tol=1e-5):
            if kind != "sphere":
                return Convex("cone" if kind == "cone" else "cylinder", (y / 2, x), pose), min(2 * x, y)
            if math.isclose(x, y, rel_tol=1e-5):
                return Convex("ball", (x,), pose), 2 * x
    return _hull(points)


def _ring(part: Part, points: Array) -> Iterator[Measured | None]:
    """A torus as convex pieces, so that it keeps its hole."""
    segments = _segments(part)
    rings = points.reshape(-1, segments, 3)
    cuts = np.linspace(0, segments, min(segments, _MOST_TORUS_PIECES) + 1).round().astype(int)
    for k in range(len(cuts) - 1):
        yield _hull(rings[:, np.arange(cuts[k], cuts[k + 1] + 1) % segments].reshape(-1, 3))


def _hull(points: Array, faces: Array | None = None) -> Measured | None:
    """`None` for what is only a line or a point."""
    if len(points) < 3:
        return None
    spokes = points - points.mean(axis=0)
    axes = np.linalg.eigh(spokes.T @ spokes)[1]
    widths = np.ptp(spokes @ axes, axis=0)
    thickness, width, length = np.sort(widths).tolist()
    if width <= 1e-6 * length:
        return None
    if thickness < 1e-4 * width:
        thickness = min(_SLAB, _SLAB_SHARE * width)
        normal = axes[:, widths.argmin()]
        side = 1.0 if faces is None else _areas(points, faces).sum(axis=0) @ normal
        points = np.concatenate([points, points - normal * math.copysign(thickness, side)])
    return Convex("hull", np.ascontiguousarray(points, np.float32)), thickness


def _areas(points: Array, faces: Array) -> Array:
    a, b, c = (points[faces[:, k]].astype(np.float64) for k in range(3))
    return np.cross(b - a, c - a)


def _merged(meshes: list[tuple[Array, Array]]) -> tuple[Array, Array] | None:
    """One mesh, so that a ball does not catch on the seams. Faces with no area are left out."""
    if not meshes:
        return None
    firsts = np.cumsum([0, *(len(points) for points, _ in meshes)])
    vertices = np.concatenate([points for points, _ in meshes]).astype(np.float32)
    faces = np.concatenate([own + first for (_, own), first in zip(meshes, firsts, strict=False)])
    faces = faces[_areas(vertices, faces).any(axis=1)]
    return (vertices, np.ascontiguousarray(faces, np.uint32)) if len(faces) else None
