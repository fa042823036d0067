"""Many polygons of any number of corners, in two arrays."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from p3d_core._geometry.arrays import Array, cross_rows
from p3d_core._geometry.triangulate import triangulate


@dataclass(frozen=True, eq=False)
class Loops:
    corners: Array
    """(M, 3 or more), polygon after polygon: x, y, z, and whatever else runs evenly across a polygon."""
    counts: Array
    origins: Array
    """A number for each polygon, which its pieces inherit."""

    def __len__(self) -> int:
        return len(self.counts)

    @cached_property
    def starts(self) -> Array:
        result: Array = np.cumsum(self.counts) - self.counts
        return result

    @cached_property
    def owners(self) -> Array:
        """The polygon of each corner."""
        return np.arange(len(self)).repeat(self.counts)

    @cached_property
    def following(self) -> Array:
        """The next corner round its polygon."""
        result = np.arange(1, len(self.corners) + 1)
        result[self.starts + self.counts - 1] = self.starts
        return result

    def total(self, values: Array, by: np.ufunc = np.add) -> Array:
        """From a value for each corner to one for each polygon."""
        return by.reduceat(values, self.starts) if len(self) else values

    def mean(self, values: Array) -> Array:
        result: Array = (self.total(values).T / self.counts).T
        return result

    def normals(self) -> Array:
        """Each as long as twice the area."""
        points = self.corners[:, :3] - self.corners[self.starts, :3].repeat(self.counts, axis=0)
        return self.total(cross_rows(points, points[self.following]))

    def heights(self, planes: Array) -> Array:
        """Of each corner over its polygon's plane (a, b, c, d)."""
        own = planes.repeat(self.counts, axis=0)
        result: Array = np.einsum("ni,ni->n", self.corners[:, :3], own[:, :3]) + own[:, 3]
        return result

    def take(self, which: Array) -> "Loops":
        counts = self.counts[which]
        rows = (self.starts[which] - np.cumsum(counts) + counts).repeat(counts) + np.arange(counts.sum())
        return Loops(self.corners[rows], counts, self.origins[which])

    def triangles(self) -> "Loops":
        faces, polygons = triangulate(self.corners[:, :3], np.arange(len(self.corners)), self.counts)
        return Loops(self.corners[faces.ravel()], np.full(len(faces), 3), self.origins[polygons])

    def above(self, heights: Array) -> "Loops":
        """The parts where a height, given at each corner, is positive, by Sutherland–Hodgman clipping."""
        crossings = self.total((heights > 0) != (heights[self.following] > 0))
        if not (tangled := crossings > 2).any():
            return self._above(heights)
        # A concave polygon that falls into several parts would stay joined by edges of no width.
        marked = Loops(np.column_stack([self.corners, heights]), self.counts, self.origins)
        simple = join([marked.take(~tangled), marked.take(tangled).triangles()])
        return Loops(simple.corners[:, :-1], simple.counts, simple.origins)._above(simple.corners[:, -1])

    def _above(self, heights: Array) -> "Loops":
        after = heights[self.following]
        kept = (heights > 0) | ((heights == 0) & self.total(heights > 0, np.logical_or).repeat(self.counts))
        crossed = np.sign(heights) * np.sign(after) < 0
        emitted = kept.astype(np.intp) + crossed
        corners = self.corners.repeat(emitted, axis=0)
        start, end = self.corners[crossed], self.corners[self.following[crossed]]
        share = heights[crossed] / (heights[crossed] - after[crossed])
        corners[np.cumsum(emitted)[crossed] - 1] = start + share[:, None] * (end - start)
        counts = self.total(emitted)
        return Loops(corners, counts[counts > 0], self.origins[counts > 0])


def join(parts: list[Loops]) -> Loops:
    return Loops(*map(np.concatenate, zip(*[(p.corners, p.counts, p.origins) for p in parts], strict=True)))
