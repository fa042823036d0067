"""Marks: points and line segments, whose size is measured on the screen."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from p3d_core._geometry.arrays import Array, Bytes, Doubles, Floats, content_key, extent
from p3d_core._geometry.cached import cached_property

# Work on a large cloud goes in pieces, which bounds its memory.
PIECE = 1 << 17


@dataclass(frozen=True, eq=False)
class Marks:
    """Points, or line segments. Every array is contiguous, read-only and finite.

    A mark covers what lies within half its `size` of it on the screen, so points and the ends of lines are round.
    None is drawn smaller than one of the frame's pixels. Each part has the depth of the nearest place on the mark
    itself, less its `lift`. Of two at one depth, the later shows.
    """

    positions: Floats
    """float32 (N, 1, 3) for points, or (N, 2, 3) for the ends of segments. N > 0."""
    colors: Bytes | None
    """uint8 (N, 1, 4) or (N, 2, 4): red, green, blue and alpha, which multiply the instance's."""
    size: float
    """The diameter of a point or the width of a line, in logical pixels."""

    LIFT: ClassVar[float] = 1 / 400
    """The `lift` of a line, as a share of the view's height at its distance."""
    MOST_LIFT: ClassVar[float] = 0.01
    """In perspective it is at most this share of the distance."""
    POINT_LIFT: ClassVar[float] = 1.25
    """A point is lifted this many times as far, so that it covers the lines that meet in it."""

    @property
    def ends(self) -> int:
        """1 for points, and 2 for segments."""
        return int(self.positions.shape[1])

    @cached_property
    def key(self) -> str:
        """Equal for marks with equal arrays, in every process."""
        return content_key(self.positions, self.colors)

    @cached_property
    def bounds(self) -> Doubles:
        """float64 (2, 3): their lowest and highest coordinates."""
        return extent(np.concatenate([extent(each) for each in in_pieces(self.positions.reshape(-1, 3))]))

    def lift(self, half_height: float, ortho: bool) -> float:
        """How much nearer than its place a mark is drawn, so that one on a surface does not sink into it.

        It is a length if the camera is orthographic, and else a share of the distance. `half_height` is 1 over
        the projection matrix's scale of y.
        """
        lift = 2 * half_height * self.LIFT
        return (lift if ortho else min(lift, self.MOST_LIFT)) * (self.POINT_LIFT if self.ends == 1 else 1)


def in_pieces(rows: Array) -> Iterator[Array]:
    return (rows[start : start + PIECE] for start in range(0, len(rows), PIECE))


def placed_pieces(matrices: Doubles, positions: Array) -> Iterator[tuple[slice, slice, Doubles]]:
    """Some of the (K, 3, 4) matrices, some of the marks, and their coordinates as (3, copies, marks, ends)."""
    count, ends = positions.shape[:2]
    step = max(PIECE // count, 1)
    for first in range(0, len(matrices), step):
        copies = slice(first, first + step)
        m = matrices[copies].transpose(2, 1, 0)[..., None]
        for start in range(0, count, PIECE):
            rows = slice(start, start + PIECE)
            x, y, z = positions[rows].reshape(-1, 3).T.astype(np.float64, order="C")
            yield copies, rows, (m[0] * x + m[1] * y + m[2] * z + m[3]).reshape(3, m.shape[2], -1, ends)
