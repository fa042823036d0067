"""The marks of a batch that a camera sees, for those who draw them one by one."""

from typing import NamedTuple

import numpy as np

from p3d_core._errors import MAX_UNROLLED_MARKS, LimitExceeded
from p3d_core._frame.batch import Batch
from p3d_core._geometry import affine
from p3d_core._geometry.area import Screen
from p3d_core._geometry.arrays import Array, Doubles
from p3d_core._geometry.camera import ClippedCamera, half_height, view_matrix
from p3d_core._geometry.marks import placed_pieces

# Of more opaque points than this, only the nearest is kept in each small cell of the screen.
_MOST_KEPT_WHOLE = 200_000
_CELLS_ACROSS_A_POINT = 3


class Viewport(NamedTuple):
    camera: ClippedCamera
    screen: Screen
    scale: float
    """The frame's pixels to a logical one."""

    @property
    def pixel(self) -> float:
        """The length of one of the frame's pixels: everywhere if orthographic, else one unit ahead."""
        return 2 * half_height(self.camera) / (self.screen.height * self.scale)

    def radius(self, size: float) -> float:
        """Of a mark, in the frame's pixels."""
        return max(size * self.scale, 1) / 2

    def w(self, places: Doubles) -> Doubles:
        """What perspective divides (..., 3) places in the camera's space by, as (..., 1)."""
        return np.ones_like(places[..., 2:]) if self.camera.ortho else -places[..., 2:]

    def planes(self, radius: float) -> Doubles:
        """(6, 4): what a mark must lie inside of to be seen, facing inwards."""
        camera, sides = self.camera, (self.screen.width, self.screen.height)
        x, y = ((side * self.scale / 2 + radius + 1) * self.pixel for side in sides)
        w = np.array((0, 0, 0, 1) if camera.ortho else (0, 0, -1, 0))
        across = [reach * w + sign * np.eye(4)[k] for k, reach in enumerate((x, y)) for sign in (1, -1)]
        return np.array([(0, 0, -1, -camera.near), (0, 0, 1, camera.far), *across])


class Placed(NamedTuple):
    """Marks, with all their instances written out."""

    places: Doubles
    """(M, ends, 3), in the camera's space."""
    colors: Array
    """(M, ends, 4), from 0 to 1."""

    def take(self, which: Array | slice) -> "Placed":
        return Placed(self.places[which], self.colors[which])


def visible_marks(batch: Batch, viewport: Viewport) -> Placed:
    """Clipped to the view, and lifted."""
    marks, camera = batch.marks, viewport.camera
    assert marks is not None
    radius = viewport.radius(marks.size)
    is_dense = marks.ends == 1 and batch.blend == "opaque" and batch.mark_count > _MOST_KEPT_WHOLE
    placed = placed_marks(
        batch, camera, viewport.planes(radius), _Cells(viewport, radius) if is_dense else None
    )
    lift = marks.lift(half_height(camera), bool(camera.ortho))
    places, distances = placed.places, -placed.places[..., 2]
    # The lift stops just short of the near plane, where rounding can't cut the mark off.
    if camera.ortho:
        places[..., 2] = -np.maximum(distances - lift, camera.near + lift / 64)
    else:
        places *= np.maximum(1 - lift, camera.near * (1 + lift / 64) / distances)[..., None]
    return placed


def placed_marks(
    batch: Batch, camera: ClippedCamera, planes: Doubles, cells: "_Cells | None" = None
) -> Placed:
    """The parts of the marks that lie inside some planes of the camera's space."""
    marks, pieces, count = batch.marks, [], 0
    assert marks is not None
    matrices = affine.compose_arrays(view_matrix(camera)[:3], batch.matrices())
    with np.errstate(all="ignore"):
        for copies, rows, seen in placed_pieces(matrices, marks.positions):
            inside = np.ones(seen.shape[1:3], bool)
            for a, b, c, d in planes:
                inside &= (a * seen[0] + b * seen[1] + c * seen[2] >= -d).any(axis=-1)
            copy, row = np.nonzero(inside)
            places = seen[:, copy, row].transpose(1, 2, 0)
            if cells:
                nearest = cells.nearest(places[:, 0])
                copy, row, places = copy[nearest], row[nearest], places[nearest]
            colors = batch.instances.colors[copies][copy, None].repeat(marks.ends, axis=1)
            if marks.colors is not None:
                colors *= marks.colors[rows][row] / np.float32(255)
            pieces.append(Placed(places, colors) if marks.ends == 1 else _clipped(places, colors, planes))
            if (count := count + len(places)) > MAX_UNROLLED_MARKS and cells:
                pieces = [cells.thinned(_joined(pieces))]
                count = len(pieces[0].places)
            if count > MAX_UNROLLED_MARKS:
                raise LimitExceeded(
                    f"more than {MAX_UNROLLED_MARKS:,} points or lines of one shape are in view, which is the "
                    "limit where they are drawn one by one: use the backend software, gl or web"
                )
    return cells.thinned(_joined(pieces)) if cells else _joined(pieces)


def _joined(pieces: list[Placed]) -> Placed:
    return Placed(*map(np.concatenate, zip(*pieces, strict=True)))


def _clipped(places: Doubles, colors: Array, planes: Doubles) -> Placed:
    """Segments, cut at each plane in turn."""
    ends = np.concatenate([places, colors], axis=2)
    for plane in planes:
        heights = ends[..., :3] @ plane[:3] + plane[3]
        kept = heights.max(axis=1) >= 0
        ends, heights = ends[kept], heights[kept]
        row, end = np.nonzero(heights < 0)
        outside, inside = heights[row, end, None], heights[row, 1 - end, None]
        ends[row, end] = (ends[row, end] * inside - ends[row, 1 - end] * outside) / (inside - outside)
    ends = ends[np.isfinite(ends).all(axis=(1, 2))]
    return Placed(ends[..., :3], ends[..., 3:])


class _Cells:
    """A coarse depth buffer, which thins a cloud to the points that can show."""

    def __init__(self, viewport: Viewport, radius: float) -> None:
        side = max(2 * radius / _CELLS_ACROSS_A_POINT, 1)
        self._viewport, self._side = viewport, side * viewport.pixel
        sides = np.array([viewport.screen.width, viewport.screen.height]) * viewport.scale / 2
        # A whole number of cells from the view's corner, so that cells of one pixel are its pixels.
        self._middle = sides / side + np.ceil((radius + 2) / side)
        self._columns, rows = (2 * self._middle + 2).astype(int)
        self._depths = np.full(self._columns * rows, -np.inf)

    def nearest(self, points: Doubles) -> Array:
        """Which of these are the nearest in their cells so far."""
        cells = self._cells(points)
        np.maximum.at(self._depths, cells, points[:, 2])
        return np.flatnonzero(points[:, 2] >= self._depths[cells])

    def thinned(self, placed: Placed) -> Placed:
        """Of those at one depth in a cell, the last stays."""
        rows = self.nearest(placed.places[:, 0])[::-1]
        return placed.take(
            np.sort(rows[np.unique(self._cells(placed.places[rows, 0]), return_index=True)[1]])
        )

    def _cells(self, points: Doubles) -> Array:
        x, y = (points[:, :2] / (self._viewport.w(points) * self._side) + self._middle).astype(np.intp).T
        result: Array = (y * self._columns + x).clip(0, len(self._depths) - 1)
        return result


def outlines(places: Doubles, viewport: Viewport, corners: Array, ends: Array) -> Doubles:
    """(M, C, 3) places around marks, at the depths of their `ends` (C,).

    The `corners` (C, 2) are in the frame's pixels: along each segment, and to its left.
    """
    w = viewport.w(places)
    step = (places[:, -1, :2] / w[:, -1] - places[:, 0, :2] / w[:, 0]) @ (1, 1j)
    along = np.exp(1j * np.angle(step)) * viewport.pixel
    offsets = along[:, None] * (corners @ (1, 1j)) * w[:, ends, 0]
    result = places[:, ends]
    result[..., 0] += offsets.real
    result[..., 1] += offsets.imag
    return result
