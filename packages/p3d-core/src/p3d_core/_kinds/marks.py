"""Point clouds and line segments: unlit, and of one size on the screen at any distance."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from p3d_core import checks
from p3d_core._errors import MAX_MARK_ENDS, MAX_MARK_SIZE, LimitExceeded
from p3d_core._frame.batch import Batch
from p3d_core._frame.marks.ray_target import MarkTarget
from p3d_core._frame.view_dependent import BatchForView, Target, ViewDependent
from p3d_core._geometry.affine import IDENTITY
from p3d_core._geometry.arrays import Array, Bytes, Flags, sealed
from p3d_core._geometry.marks import Marks
from p3d_core._geometry.mesh import make_mesh
from p3d_core._scene.appearance import Appearance, appearance_of
from p3d_core._scene.meshes import recentred
from p3d_core._scene.nodes import Group, Vertices
from p3d_core._scene.shape3d import Shape3d, assemble
from p3d_core._surface.color import ColorLike, color_table
from p3d_core._surface.material import Material

_UNLIT = {additive: Material(glow=1, two_sided=True, additive=additive) for additive in (False, True)}
_NOWHERE = (*IDENTITY[:-1], np.nan)
_NO_FACES = sealed(np.empty((0, 3)), np.uint32)


class MarkNode(ViewDependent):
    """Its `mesh` is one triangle with no area, which spans the box of its `marks`. Each counts as a triangle."""

    __slots__ = ("marks", "numbers")

    def __init__(self, name: str, marks: Marks, numbers: Array | None, skipped: int) -> None:
        """`numbers` are the rows that the marks had in the user's array, if some were left out."""
        alpha = 1 if marks.colors is None else marks.colors[..., 3].min() / 255
        box = make_mesh(marks.bounds[[0, 1, 1]], np.array([(0, 1, 2)]), colors=np.full((3, 4), alpha))
        super().__init__(name, replace(box, _skipped=skipped))
        self.marks, self.numbers, self.triangles = marks, numbers, len(marks.positions)

    def vertices(self) -> Vertices:
        return Vertices(self.mesh.positions, None, None, None, None)

    def faces(self) -> Array:
        return _NO_FACES

    def loops(self) -> list[list[int]]:
        return []

    def points(self) -> Array:
        return self.marks.positions.reshape(-1, 3)

    def kind(self) -> object:
        return self.marks.key, self.marks.size, self.numbers is None or id(self.numbers)

    def prepare(self, batch: Batch) -> BatchForView:
        unlit = replace(batch, marks=self.marks, material=_UNLIT[batch.material.additive], material_maps=())
        return lambda camera, screen: unlit if self.marks.size else None

    def ray_target(self, triangles: Target) -> Target:
        return MarkTarget(self.marks, self.numbers)


@checks.color_first
def point_cloud(
    color: ColorLike, positions: ArrayLike, *, size: float = 3, colors: ArrayLike | None = None
) -> Shape3d:
    """Round, unlit dots at (N, 3) positions, each `size` logical pixels wide at any distance.

    `colors` has a row for each point, and multiplies `color`. The arrays are copied, and a point with a masked
    value is left out. Make a large cloud once, outside `view`.

    >>> stars = point_cloud(p3d.white, [(0, 5, -20), (3, 7, -20), (-4, 6, -20)], size=2)
    """
    function = "point_cloud"
    look = appearance_of(function, color)
    size = checks.within(function, "size", size, 0, MAX_MARK_SIZE)
    points = checks.table(function, "positions", positions, 3)
    check_mark_count(function, len(points))
    missing = checks.masked_rows(len(points), positions)
    levels = None if colors is None else _levels(function, colors, missing, 1, "position")
    return marks_shape(function, look, points[:, None], levels, size, missing)


@checks.color_first
def line_segments(
    color: ColorLike, segments: ArrayLike, *, width: float = 1, colors: ArrayLike | None = None
) -> Shape3d:
    """Straight, unlit lines between (N, 2, 3) pairs of ends, each `width` logical pixels wide at any distance.

    `colors` has a row for each segment, or is (N, 2, 3) or (N, 2, 4) to blend from end to end. It multiplies
    `color`. The arrays are copied, and a segment with a masked value is left out.

    >>> rungs = line_segments(p3d.black, [[(-1, y, 0), (1, y, 0)] for y in range(5)], width=2)
    """
    function = "line_segments"
    look = appearance_of(function, color)
    width = checks.within(function, "width", width, 0, MAX_MARK_SIZE)
    given = _segment_array(segments)
    check_mark_count(function, 2 * len(given))
    missing, levels = checks.masked_rows(len(given), given), None
    if colors is not None:
        colors, per_end = _end_colors(colors, len(given))
        levels = _levels(function, colors, missing, 1 + per_end, "end" if per_end else "segment")
    return marks_shape(function, look, checks.unmasked(given), levels, width, missing)


def marks_shape(
    name: str, look: Appearance, positions: Array, colors: Bytes | None, size: float, missing: Flags
) -> Shape3d:
    """A shape from checked arrays. It copies `positions`, and takes over `colors`, which are for marks or for ends."""
    kept, skipped = ~missing, 0
    with np.errstate(all="ignore"):
        if len(positions) and not _fits(np.array([positions.min(), positions.max()])).all():
            kept &= _fits(positions).all(axis=(1, 2))
            skipped = int(np.count_nonzero(~kept & ~missing))
    if not kept.any():
        if not skipped:
            return assemble(Group(()), IDENTITY, look)
        # A shape with no place is left out with the same warning.
        origin = Marks(sealed(np.zeros((1, 1, 3)), np.float32), None, size)
        return assemble(MarkNode(name, origin, None, 0), _NOWHERE, look)
    numbers = None if kept.all() else np.flatnonzero(kept)
    if numbers is not None:
        positions, colors = positions[numbers], None if colors is None else colors[numbers]
    rows, shift = recentred(positions.reshape(-1, 3))
    own = sealed(rows.astype(np.float32, order="C").reshape(positions.shape), np.float32)
    if colors is not None:
        colors = sealed(np.broadcast_to(colors, (*own.shape[:2], 4)), np.uint8)
    return assemble(MarkNode(name, Marks(own, colors, size), numbers, skipped), shift, look)


def _fits(values: Array) -> Array:
    result: Array = np.isfinite(values.astype(np.float32, copy=False))
    return result


def check_mark_count(function: str, ends: int) -> None:
    if ends > MAX_MARK_ENDS:
        raise LimitExceeded(f"{function}: there are {ends:,} positions; the limit is {MAX_MARK_ENDS:,}")


def _segment_array(segments: Any) -> Array:
    """(N, 2, 3), still masked if it was."""
    if not hasattr(segments, "__len__") and hasattr(segments, "__iter__"):
        segments = list(segments)
    demand = "line_segments: segments must be numbers of shape (N, 2, 3), a pair of ends for each"
    try:
        array: Array = np.ma.asarray(segments) if checks.is_masked(segments) else np.asarray(segments)
    except ValueError:
        raise ValueError(f"{demand}, but its rows differ in length") from None
    if array.dtype.kind not in "biuf" or not array.ndim:
        raise TypeError(f"{demand}, got {checks.describe(segments)}")
    if array.shape != (0,) and array.shape[1:] != (2, 3):
        fix = ": to join points in turn, pass list(zip(points, points[1:]))" * (array.shape[1:] == (3,))
        raise ValueError(f"{demand}, got {array.shape}{fix}")
    return array.reshape(-1, 2, 3)


def _end_colors(colors: Any, count: int) -> tuple[Any, bool]:
    """The colours as rows, and whether there is one for each end. No colour is made of two values."""
    if not hasattr(colors, "__len__") and hasattr(colors, "__iter__"):
        colors = list(colors)
    if isinstance(colors, np.ndarray) and colors.ndim == 3 and colors.shape[1] == 2:
        return colors.reshape(-1, colors.shape[2]), True
    if count and isinstance(colors, list | tuple):
        pairs = (isinstance(row, list | tuple | np.ndarray) and len(row) == 2 for row in colors)
        if all(pairs):
            return [end for row in colors for end in row], True
    return colors, False


def _levels(function: str, colors: Any, missing: Flags, ends: int, per: str) -> Bytes:
    """(N, ends, 4). Marks whose colour is masked are added to `missing`."""
    count = ends * len(missing)
    levels = np.full((count, 4), 255, np.uint8)
    if type(colors) is np.ndarray and colors.dtype == np.uint8:
        table = checks.rows(function, "colors", colors, count, per, 3, 4)
    else:
        table, unpainted = color_table(function, colors, count, per)
        table *= 255
        table += 0.5
        if unpainted is not None:
            missing |= unpainted.reshape(-1, ends).any(axis=1)
    # Numpy copies a long column far faster than many short rows.
    for channel in range(table.shape[1]):
        levels[:, channel] = table[:, channel]
    return levels.reshape(-1, ends, 4)
