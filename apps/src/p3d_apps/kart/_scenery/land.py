"""The ground round a track: a grid of heights that meets the verges, and keeps below all that is driven on."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from p3d_apps._mesh_builder import copies, lathe, painted, sheet
from p3d_apps._paint import Array
from p3d_apps.kart._courses import GAP, Course
from p3d_apps.kart._scenery.road import edge_of, surface

_CELL, _MARGIN = 12, 45
_OUTSKIRTS = np.cumsum([16, 24, 34, 50, 80, 110])
_DROP = 8.5


def ease(low: float, high: float, values: Array) -> Array:
    share = ((values - low) / (high - low)).clip(0, 1)
    return np.asarray(share * share * (3 - 2 * share))


def swell(x: Array, z: Array, span: float) -> Array:
    """From about −1 to 1, with bumps about `span` wide."""
    u, v = x / span * 2, z / span * 2
    return np.asarray(
        (np.sin(u + 1.3 * np.sin(0.7 * v + 1)) + np.sin(1.1 * v + 1.7 * np.sin(0.6 * u + 2))) / 2
    )


class Land:
    """`relief(x, z, level, away)` gives heights, from the level of the road nearby and the distance to its walls."""

    def __init__(
        self,
        course: Course,
        bridge: tuple[float, float],
        relief: Callable[[Array, Array, Array, Array], Array],
    ) -> None:
        self.random, self._edge = np.random.default_rng(8), edge_of(course)
        distances = np.arange(0, course.track.length, 4)
        rims = surface(course, distances, [-self._edge, 0, self._edge])
        self._middles = rims[:, 1, ::2]
        low, high = self._middles.min(axis=0) - _MARGIN, self._middles.max(axis=0) + _MARGIN
        self.centre = (low + high) / 2
        inner = [np.arange(a, b, _CELL) for a, b in zip(low, high, strict=True)]
        self._xs, self._zs = (
            np.r_[each[0] - _OUTSKIRTS[::-1], each, each[-1] + _OUTSKIRTS] for each in inner
        )
        x, z = np.meshgrid(self._xs, self._zs, indexing="ij")
        grounded = rims[(distances < bridge[0]) | (distances > bridge[1])][::2, ::2].reshape(-1, 3)
        weights = 1 / ((x[..., None] - grounded[:, 0]) ** 2 + (z[..., None] - grounded[:, 2]) ** 2 + 9) ** 2
        self._heights = relief(x, z, weights @ grounded[:, 1] / weights.sum(axis=2) - 0.3, self.away(x, z))
        across = np.linspace(-1, 1, 15)
        self._keep_below(
            surface(course, np.arange(0, course.track.length, 2), across * (self._edge + 1), -0.4)
        )
        for start, end in ((course.jump, course.jump + GAP), *course.unfenced):
            self._keep_below(surface(course, np.linspace(start, end, 40), across * (self._edge + 8), -_DROP))

    def away(self, x: Array, z: Array) -> Array:
        """How far outside the nearest wall."""
        squares = (x[..., None] - self._middles[:, 0]) ** 2 + (z[..., None] - self._middles[:, 1]) ** 2
        return np.asarray(np.sqrt(squares.min(axis=-1)) - self._edge)

    def on(self, x: ArrayLike, z: ArrayLike, lift: float = 0) -> Array:
        """Points on the ground."""
        corners, shares = self._triangles_at(np.asarray(x), np.asarray(z))
        return np.stack(
            [np.asarray(x), (self._heights[corners] * shares).sum(axis=0) + lift, np.asarray(z)], -1
        )

    def scatter(self, count: int, near: float, far: float) -> Array:
        """Up to `count` points on the ground, between these distances from the walls."""
        turns = self.random.uniform(0, 2 * np.pi, 3 * count)
        reach = self._edge + self.random.uniform(near, far, 3 * count)
        x, z = self.random.choice(self._middles, 3 * count).T + reach * [np.cos(turns), np.sin(turns)]
        return np.asarray(self.on(x, z)[self.away(x, z) > near][:count])

    def plant(self, model: Array, at: Array, low: float = 0.8, high: float = 1.3) -> Array:
        """Copies that differ in turn, size and shade."""
        uniform, count = self.random.uniform, len(at)
        tints = uniform(0.88, 1.1, (count, 1)) * uniform((0.88, 0.97, 0.92), (1.12, 1.03, 1.05), (count, 3))
        return copies(model, at, uniform(0, 7, count), uniform(low, high, (count, 1)), tints)

    def shadows(self, color: ArrayLike, at: Array, radius: float) -> Array:
        corners = copies(lathe(color, [(radius, 0), (0, 0)], 6), at)[:, :3]
        return painted(color, self.on(corners[..., 0], corners[..., 2], 0.15))

    def model(self, paint: Callable[[Array], Array]) -> Array:
        """`paint` gives the colours of triangles (N, 3, 3)."""
        x, z = np.meshgrid(self._xs, self._zs, indexing="ij")
        triangles = sheet(0, np.dstack([x, self._heights, z]))[:, :3]
        return painted(paint(triangles) * self.random.uniform(0.975, 1.025, (len(triangles), 1)), triangles)

    def _triangles_at(self, x: Array, z: Array) -> tuple[tuple[Array, Array], Array]:
        """The indices of three corners for each point, and their barycentric weights."""
        (i, u), (j, v) = (
            np.divmod(np.interp(values, axis, np.arange(len(axis))).clip(0, len(axis) - 1.001), 1)
            for values, axis in ((x, self._xs), (z, self._zs))
        )
        corners = np.array([i, i + (u > v), i + 1], int), np.array([j, j + (u <= v), j + 1], int)
        return corners, np.array([1 - np.maximum(u, v), abs(u - v), np.minimum(u, v)])

    def _keep_below(self, points: Array) -> None:
        x, y, z = points.reshape(-1, 3).T
        corners, _ = self._triangles_at(x, z)
        cuts = np.zeros_like(self._heights)
        np.maximum.at(cuts, corners, np.tile(self.on(x, z)[:, 1] - y, (3, 1)))
        self._heights -= cuts
