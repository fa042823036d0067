"""Cutting the HUD's outlines down to the view, since viewers hold coordinates in 32 bits and fail on far ones."""

from collections.abc import Sequence
from itertools import pairwise

Point = tuple[float, float]


def clipped(points: Sequence[Point], low: Point, high: Point) -> tuple[Point, ...]:
    """A polyline, clipped to a box. What lay outside runs along the box's sides.

    This is Sutherland and Hodgman's algorithm. The line is open, unless it ends at its first point.
    """
    closed = points[0] == points[-1]
    for axis in (0, 1):
        for limit, sign in ((low[axis], 1), (high[axis], -1)):
            kept = [point for point in points[:1] if sign * (point[axis] - limit) >= 0]
            for a, b in pairwise(points):
                a_in, b_in = (sign * (point[axis] - limit) >= 0 for point in (a, b))
                if a_in != b_in:
                    kept.append(_crossing(a, b, axis, limit))
                if b_in:
                    kept.append(b)
            points = kept + kept[:1] if closed else kept
    return tuple(points)


def _crossing(a: Point, b: Point, axis: int, limit: float) -> Point:
    # From the nearer end, which loses fewer digits.
    a, b = sorted((a, b), key=lambda point: abs(point[axis] - limit))
    other = a[1 - axis] + (b[1 - axis] - a[1 - axis]) * (limit - a[axis]) / (b[axis] - a[axis])
    return (other, limit) if axis else (limit, other)
