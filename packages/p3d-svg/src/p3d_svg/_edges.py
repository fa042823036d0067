"""The half-edges of flat polygons: their twins, and which lie on a mesh's outline."""

from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from p3d.backend import FlatPolygon

Array = NDArray[Any]

# Edges in one line are compared in pairs. Of very many, only the next few along the line are.
_MOST_IN_LINE = 32
# An outline is looked for no more than so many faces away.
_MOST_RINGS = 12
# And a vertex is near an outline edge through no more than so many others.
_MOST_STEPS = 3


class Edges:
    """The half-edges of some polygons, with points as complex numbers. `firsts` has each polygon's first edge."""

    def __init__(self, polygons: list[FlatPolygon]) -> None:
        self.counts = counts = np.array([len(polygon.points) for polygon in polygons])
        corners = chain.from_iterable(polygon.points for polygon in polygons)
        self.start = start = np.fromiter(chain.from_iterable(corners), float).view(complex)
        self.firsts, self.owners = np.cumsum(counts) - counts, np.arange(len(counts)).repeat(counts)
        following = np.arange(1, len(start) + 1)
        following[self.firsts + counts - 1] = self.firsts
        self.end = end = start[following]
        self.lengths = np.abs(end - start)
        self.areas = np.add.reduceat((start.conj() * end).imag, self.firsts) / 2
        self.clockwise = (self.areas > 0).repeat(counts)
        # The offset keeps round numbers away from where the rounding turns.
        places = np.rint(start.view(float) * 64 + 0.123).astype(np.int64)
        numbers = np.unique((places[0::2] << 32) + places[1::2], return_inverse=True)[1]
        self.vertices = np.stack([numbers, numbers[following]])
        self.twins = _twins(*np.where(self.clockwise, self.vertices, self.vertices[::-1]))

    def beyond(self, size: tuple[int, int]) -> Array:
        """Which are wholly outside a view of this size."""
        a, b = (each.view(float).reshape(-1, 2) for each in (self.start, self.end))
        result: Array = ((np.maximum(a, b) <= 0) | (np.minimum(a, b) >= size)).any(axis=1)
        return result

    def max_widths(self, across: Array, boundary: Array) -> Array:
        """For each edge, how wide a stroke may be and stay inside the mesh's outline, which is the `boundary` edges."""
        longest = np.maximum.reduceat(self.lengths, self.firsts)
        thickness = np.abs(self.areas) / longest * np.where(self.counts == 3, 2, 1)
        neighbours = self.owners[np.where(across < 0, np.arange(len(across)), across)]
        depth = np.full(len(thickness), np.inf)
        for _ in range(_MOST_RINGS):
            depth = thickness + np.minimum.reduceat(np.where(boundary, 0, depth[neighbours]), self.firsts)
        result: Array = 2 * np.minimum(depth[self.owners], depth[neighbours])
        return result

    def trims(self, boundary: Array, reach: float) -> Array:
        """(2, edges): how much to leave off each end of a stroke, whose corners would stick out of the outline.

        `reach` is half its width. Both outline edges at a vertex count, so one is traced from each of their ends.
        """
        result = np.zeros((2, len(boundary)))
        points, outline = np.stack([self.start, self.end]), np.flatnonzero(boundary & (self.lengths > 0))
        along = (self.end - self.start) / self.lengths.clip(1e-9)
        sources, targets, places = self.vertices.ravel(), self.vertices[::-1].ravel(), points[::-1].ravel()

        def distance(point: Array, edge: Array) -> Array:
            offset = (point - self.start[edge]) * along[edge].conj()
            gap: Array = np.abs(offset - offset.real.clip(0, self.lengths[edge]))
            return gap

        for ends in np.where(self.clockwise, self.vertices, self.vertices[::-1]):
            nearest, gaps = np.full(len(boundary), -1), np.full(len(boundary), reach)
            nearest[ends[outline]], gaps[ends[outline]] = outline, 0
            for _ in range(_MOST_STEPS):
                steps = np.flatnonzero(nearest[sources] >= 0)
                offered, to = nearest[sources[steps]], targets[steps]
                gap = distance(places[steps], offered)
                better = gap < gaps[to]
                np.minimum.at(gaps, to, gap)
                better &= gap == gaps[to]
                nearest[to[better]] = offered[better]
            side, edge = np.nonzero(nearest[self.vertices] >= 0)
            rim = nearest[self.vertices[side, edge]]
            point = points[side, edge]
            away = along[edge] * (1 - 2 * side)
            # In the outline edge's frame, with the mesh above the real axis.
            turn, inwards = away * along[rim].conj(), np.where(self.clockwise[rim], 1, -1)
            height = ((point - self.start[rim]) * along[rim].conj()).imag * inwards
            needed = (reach * np.abs(turn.real) - height) / (turn.imag * inwards).clip(1e-3)
            beside = ((points[:, rim] - point) * away.conj()).real.max(axis=0) + reach
            result[side, edge] = np.maximum(result[side, edge], np.minimum(needed, beside))
        return result


def _twins(a: Array, b: Array) -> Array:
    """For each edge from vertex `a` to `b`, the last one that runs the other way, or −1."""
    forth, back = a << 32 | b, b << 32 | a
    order = np.argsort(forth, kind="stable")
    nearest = order[np.searchsorted(forth[order], back, "right") - 1]
    return np.where(forth[nearest] == back, nearest, -1)


def overlapping_edges(start: Array, end: Array, clockwise: Array) -> list[tuple[int, int, float, float]]:
    """Edges, later ones that run along them with their faces on the other side, and from where to where."""
    if not len(start):
        return []
    along = (end - start) / np.abs(end - start)
    forwards = (along * np.exp(0.123j)).real > 0
    along = np.where(forwards, along, -along)
    first, last = start * along.conj(), end * along.conj()
    low, high = np.minimum(first.real, last.real), np.maximum(first.real, last.real)
    angles, offsets = np.rint(np.angle(along) * 500 + 0.123), np.rint(first.imag * 32 + 0.123)
    order = np.lexsort((low, offsets, angles))
    found: list[tuple[int, int, float, float]] = []
    for step in range(1, _MOST_IN_LINE):
        a, b = np.sort([order[:-step], order[step:]], axis=0)
        since, until = np.maximum(low[a], low[b]), np.minimum(high[a], high[b])
        in_line = (angles[a] == angles[b]) & (offsets[a] == offsets[b])
        if not in_line.any():
            break
        meet = (
            in_line & (until > since + 0.1) & ((forwards[a] == clockwise[a]) != (forwards[b] == clockwise[b]))
        )
        ends = np.sort(np.abs(np.stack([since, until])[:, meet] - first.real[a[meet]]), axis=0)
        found += zip(a[meet].tolist(), b[meet].tolist(), *ends.tolist(), strict=True)
    return found
