"""Points and lines as discs and ribbons that face the camera, for a backend without the feature `"marks"`."""

import math
from dataclasses import replace

import numpy as np

from p3d_core._errors import MAX_UNROLLED_TRIANGLES
from p3d_core._frame.batch import ONCE, Batch
from p3d_core._frame.marks.visible import Placed, Viewport, outlines, placed_marks, visible_marks
from p3d_core._geometry.affine import multiply_rows
from p3d_core._geometry.arrays import Array, Doubles, cross_rows, unit_rows
from p3d_core._geometry.camera import view_matrix
from p3d_core._geometry.mesh import make_mesh

# In the frame's pixels: how far an outline may stray from a circle.
_ROUGHNESS = 0.08
_MOST_SIDES = 64
# Past this many triangles, outlines get fewer sides.
_ENOUGH_TRIANGLES = MAX_UNROLLED_TRIANGLES // 4
_MOST_MIRRORED = 100_000
# A solid is thinner than its mark by this, so that perspective does not stretch it into sight.
_SLIMMING = 0.7
# Corners 0 to 3 ring its start, 4 to 7 its end, and 8 and 9 are its tips.
_SOLID = np.array(
    [
        face
        for a, b in ((0, 1), (1, 2), (2, 3), (3, 0))
        for face in ((8, b, a), (9, a + 4, b + 4), (a, b, b + 4), (a, b + 4, a + 4))
    ]
)


def mark_triangles(batch: Batch, viewport: Viewport) -> list[Batch]:
    """What the camera sees of a batch of marks: one batch, or none."""
    assert batch.marks is not None
    placed, radius = visible_marks(batch, viewport), viewport.radius(batch.marks.size)
    if not len(placed.places):
        return []
    if batch.blend == "opaque":
        # A depth test lets the first of equals show.
        placed = placed.take(slice(None, None, -1))
    sides = min(
        math.pi / math.acos(1 - _ROUGHNESS / radius), _MOST_SIDES, _ENOUGH_TRIANGLES / len(placed.places)
    )
    outline = _disc if batch.marks.ends == 1 else _capsule
    corners, ends, faces, polygons = outline(radius, max(math.ceil(sides / 2), 2))
    places = outlines(placed.places, viewport, corners, ends)
    return [_batch(batch, viewport, Placed(places, placed.colors[:, ends]), faces, polygons)]


def mirror_images(batch: Batch, viewport: Viewport) -> list[Batch]:
    """Small solids for mirrors to show, which would see a disc edge on. Each hides behind its mark."""
    marks, camera = batch.marks, viewport.camera
    assert marks is not None
    if batch.blend != "opaque" or batch.mark_count > _MOST_MIRRORED:
        return []
    halves = [placed_marks(batch, camera, np.array([(0, 0, side, 0)])) for side in (-1, 1)]
    places, colors = map(np.concatenate, zip(*halves, strict=True))
    ends = np.array([0, -1])
    places, colors = places[:, ends], colors[:, ends]
    radii = np.abs(viewport.w(places)) * (_SLIMMING * viewport.pixel * viewport.radius(marks.size))
    away = np.broadcast_to((0.0, 0, -1), places.shape) if camera.ortho else unit_rows(places)
    places = places + away * radii
    along = places[:, 1] - places[:, 0]
    along = unit_rows(np.where(along.any(axis=1, keepdims=True), along, (0, 1, 0)))
    left = unit_rows(cross_rows(along, np.eye(3)[np.abs(along).argmin(axis=1)]))
    up = cross_rows(along, left)
    spokes = np.stack([left, up, -left, -up] * 2 + [-along, along], axis=1)
    ends = np.array([0, 0, 0, 0, 1, 1, 1, 1, 0, 1])
    faces = _SOLID if marks.ends == 2 else _SOLID[_SOLID.max(axis=1) >= 8]
    solids = Placed(places[:, ends] + spokes * radii[:, ends], colors[:, ends])
    return [_batch(batch, viewport, solids, faces, np.arange(len(faces)))] if len(places) else []


def _disc(radius: float, half: int) -> tuple[Doubles, Array, Array, Array]:
    """Corners, the end that each belongs to, triangles, and their polygons. It has the area of the circle."""
    # The least point is a square, which covers one pixel wherever it lies.
    sides = 2 * half if radius > math.sqrt(0.5) else 4
    angles = (np.arange(sides) + 0.5) * (math.tau / sides)
    reach = max(radius * math.sqrt(math.tau / sides / math.sin(math.tau / sides)), math.sqrt(0.5))
    faces = _fan(np.arange(sides))
    return _arc(reach, angles), np.zeros(sides, int), faces, np.zeros(len(faces), int)


def _capsule(radius: float, half: int) -> tuple[Doubles, Array, Array, Array]:
    """As `_disc`: a cap at each end, and the ribbon between them."""
    angles = np.linspace(math.pi / 2, 3 * math.pi / 2, half + 1)
    start, end = np.arange(2 * half + 2).reshape(2, -1)
    rings = start, np.array([start[0], start[-1], end[0], end[-1]]), end
    return (
        _arc(radius, np.append(angles, angles + math.pi)),
        np.repeat([0, 1], half + 1),
        np.concatenate([_fan(ring) for ring in rings]),
        np.repeat([0, 1, 2], [len(ring) - 2 for ring in rings]),
    )


def _arc(radius: float, angles: Doubles) -> Doubles:
    return np.column_stack([radius * np.cos(angles), radius * np.sin(angles)])


def _fan(ring: Array) -> Array:
    return np.column_stack([ring[:1].repeat(len(ring) - 2), ring[1:-1], ring[2:]])


def _batch(batch: Batch, viewport: Viewport, corners: Placed, faces: Array, polygons: Array) -> Batch:
    """`corners` has a row for each mark. The mesh is measured from the eye, where float32 is finest."""
    count, each = corners.places.shape[:2]
    numbers = np.arange(count, dtype=np.uint32)[:, None]
    mesh = make_mesh(
        multiply_rows(corners.places.reshape(-1, 3), view_matrix(viewport.camera)[:3, :3]),
        (each * numbers[:, None] + faces.astype(np.uint32)).reshape(-1, 3),
        colors=corners.colors.reshape(-1, 4),
        polygons=(numbers * (polygons[-1] + 1) + polygons).ravel(),
    )
    transform = np.column_stack([np.eye(3), viewport.camera.eye])
    return replace(batch, mesh=mesh, marks=None, instances=ONCE, transform=transform)
