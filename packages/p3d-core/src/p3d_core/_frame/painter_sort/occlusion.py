"""Which polygons cover part of which others."""

from typing import NamedTuple

import numpy as np

from p3d_core._errors import MAX_FLAT_CUTS, MAX_FLAT_OVERLAPS, LimitExceeded
from p3d_core._frame.batch import Batch
from p3d_core._frame.painter_sort.broad_phase import overlapping
from p3d_core._frame.painter_sort.faces import Faces
from p3d_core._frame.painter_sort.loops import Loops
from p3d_core._frame.painter_sort.projection import Projection
from p3d_core._geometry.affine import multiply_rows
from p3d_core._geometry.arrays import Array, pair_keys

# In pixels. Neighbours that only touch overlap by this much once they are rounded.
_TOUCH = 0.004
_MOST_POINTS, _MOST_SEGMENTS, _MOST_MARKS = 1000, 100, 5000


class _Triangles(NamedTuple):
    """Each array has the triangles along its last axis."""

    corners: Array
    """(3 axes, 3 corners), in the camera's space."""
    seen: Array
    """(2 axes, 3 corners), in pixels."""
    edges: Array
    """(3 edges, 3): a x + b y + c is the distance inside the edge, less `_TOUCH`."""
    planes: Array
    tolerances: Array
    faces: Array
    loops: Array


def occlusions(loops: Loops, new: Array, faces: Faces, projection: Projection) -> Array:
    """(2, E), sorted: the second loop is in front of the first somewhere. One of the two is `new`.

    Loops that pass through each other are listed both ways round.
    """
    triangles = _triangles(loops, faces, projection)
    batch = faces.batch[triangles.faces]
    crowd = _crowds(faces.batches)[batch]
    is_mark = np.array([each.marks is not None for each in faces.batches], bool)[batch]
    wanted = new[triangles.loops]
    if new.all() and crowd.any():
        wanted = crowd != np.bincount(crowd)[1:].argmax() + 1
    found, total, crossings = [np.empty(0, np.int64)], 0, 0
    for a, b in overlapping(triangles.seen.min(axis=1), triangles.seen.max(axis=1), wanted):
        apart = (triangles.faces[a] != triangles.faces[b]) & ((crowd[a] != crowd[b]) | (crowd[a] == 0))
        a, b = _meeting(triangles, *_meeting(triangles, a[apart], b[apart]))
        over, under = _sides(triangles, a, b, faces, projection)
        # Marks that pass through each other, as lines do where they join, are left whole.
        joined = over & under & is_mark[a] & is_mark[b]
        a, b, over, under = triangles.loops[a], triangles.loops[b], over & ~joined, under & ~joined
        found.append(_distinct(np.concatenate([pair_keys(b[over], a[over]), pair_keys(a[under], b[under])])))
        if (total := total + len(found[-1])) > MAX_FLAT_OVERLAPS:
            raise LimitExceeded(
                f"more than {MAX_FLAT_OVERLAPS:,} pairs of faces overlap, which is the limit for a vector picture"
            )
        if (crossings := crossings + int((over & under).sum())) > MAX_FLAT_CUTS:
            raise LimitExceeded(
                f"faces cross in more than {MAX_FLAT_CUTS:,} places, which is the limit for a vector picture"
            )
    pairs = _distinct(np.concatenate(found))
    return np.stack([pairs >> 32, pairs & 0xFFFFFFFF]).astype(np.intp)


def _crowds(batches: list[Batch]) -> Array:
    """For each batch, 0, or the number of a crowd whose members need no order among themselves.

    Light adds up in any order, so a cloud of sparks needs none. Very many marks are left to their centres.
    """
    counts = [sum([b.mark_count for b in batches if b.marks and b.marks.ends == ends]) for ends in (1, 2)]
    kinds = [2 * (counts[0] > _MOST_POINTS), 3 * (counts[1] > _MOST_SEGMENTS)]
    if sum(counts) > _MOST_MARKS:
        kinds = [2, 2]
    return np.array(
        [1 if b.blend == "add" else kinds[b.marks.ends - 1] if b.marks else 0 for b in batches], int
    )


def _distinct(numbers: Array) -> Array:
    numbers = np.sort(numbers)
    result: Array = numbers[np.diff(numbers, prepend=-1) > 0]
    return result


def _triangles(loops: Loops, faces: Faces, projection: Projection) -> _Triangles:
    parts = Loops(loops.corners[:, :3], loops.counts, np.arange(len(loops))).triangles()
    corners, seen = (each.reshape(-1, 3, 3).T for each in (parts.corners, projection.seen(parts.corners)))
    x, y = seen[:2]
    dx, dy = x[[1, 2, 0]] - x, y[[1, 2, 0]] - y
    area = dx[0] * dy[1] - dy[0] * dx[1]
    scale = np.sign(area) / np.hypot(dx, dy)
    edges = np.stack([-dy * scale, dx * scale, (dy * x - dx * y) * scale - _TOUCH], axis=1)
    own = loops.origins[parts.origins]
    columns = corners, seen[:2], edges, faces.planes[own].T, faces.tolerances[own], own, parts.origins
    return _Triangles(*(each.compress(np.abs(area) > _TOUCH**2, axis=-1) for each in columns))


def _meeting(triangles: _Triangles, a: Array, b: Array) -> tuple[Array, Array]:
    """The pairs, swapped, in which no edge of `a` is a separating axis, with all of `b` outside it."""
    x, y = triangles.seen.take(b, axis=2)
    meets = np.ones(len(a), bool)
    for across, down, offset in triangles.edges.take(a, axis=2):
        meets &= (across * x + down * y).max(axis=0) > -offset
    return b[meets], a[meets]


def _sides(
    triangles: _Triangles, a: Array, b: Array, faces: Faces, projection: Projection
) -> tuple[Array, Array]:
    """For triangles that overlap: whether `a` is somewhere in front of `b`, and whether it is somewhere behind."""
    tolerance = triangles.tolerances[a] + triangles.tolerances[b]

    def sides(points: Array, planes: Array) -> tuple[Array, Array]:
        (x, y, z), plane = triangles.corners.take(points, axis=2), triangles.planes.take(planes, axis=1)
        heights = plane[0] * x + plane[1] * y + plane[2] * z + plane[3]
        return heights.max(axis=0) > tolerance, heights.min(axis=0) < -tolerance

    (over, under), (b_over, b_under) = sides(a, b), sides(b, a)
    level = ~(over | under) | ~(b_over | b_under)
    over, under = over & b_under, under & b_over
    if len(unsure := np.flatnonzero(over & under)):
        shared = _overlap(triangles, a[unsure], b[unsure], projection)
        which = unsure[shared.origins]
        heights = shared.heights(triangles.planes[:, b[which]].T)
        over[unsure] = under[unsure] = False
        over[which] = shared.total(heights, np.maximum) > tolerance[which]
        under[which] = shared.total(heights, np.minimum) < -tolerance[which]
    decal = faces.precedence[triangles.faces[a]] > faces.precedence[triangles.faces[b]]
    return np.where(level, decal, over), np.where(level, ~decal, under)


def _overlap(triangles: _Triangles, a: Array, b: Array, projection: Projection) -> Loops:
    """The part of each `a` that is in line with its `b`."""
    shared = Loops(triangles.corners[..., a].T.reshape(-1, 3), np.full(len(a), 3), np.arange(len(a)))
    for edge in triangles.edges:
        shared = shared.above(shared.heights(multiply_rows(edge[:, b[shared.origins]].T, projection.rows)))
    return shared
