"""Many transforms that share their axes, as those of particles do. They take a third of the room of matrices."""

from typing import NamedTuple

import numpy as np

from p3d_core._geometry.affine import box_between, compose_pairs, multiply_rows
from p3d_core._geometry.arrays import Array, Doubles, sealed

FEWEST_ALIGNED = 512
"""Fewer transforms are as quick to handle as matrices."""


class Aligned(NamedTuple):
    """N transforms. Each scales, then applies the shared `axes`, then moves to its place."""

    axes: Doubles
    """float64 (3, 3): its columns are where X, Y and Z go."""
    scales: Doubles
    """float64 (3, N); or (1, N), where each has one factor for all axes."""
    places: Doubles
    """float64 (3, N)."""

    def matrices(self) -> Doubles:
        """float64 (N, 3, 4): the same transforms."""
        if (count := self.places.shape[1]) < FEWEST_ALIGNED:
            few = np.empty((count, 3, 4))
            with np.errstate(all="ignore"):
                few[..., :3], few[..., 3] = self.axes * self.scales.T[:, None], self.places.T
            return sealed(few, np.float64)
        # Each entry is linear in the scales and the place, and a product is the quickest way to write such rows.
        weights = np.zeros((len(self.scales) + 3, 3, 4))
        for column in range(3):
            weights[column % len(self.scales), :, column] = self.axes[:, column]
        weights[-3:, :, 3] = np.eye(3)
        rows = multiply_rows(np.concatenate([self.scales, self.places]).T, weights.reshape(-1, 12))
        return sealed(rows.reshape(-1, 3, 4), np.float64)


def aligned_of(axes: Array, scales: Array, places: Array) -> Aligned:
    """It takes over the arrays."""
    return Aligned(sealed(axes, np.float64), sealed(scales, np.float64), sealed(places, np.float64))


def chosen(copies: Aligned, rows: Array) -> Aligned:
    """Those with these numbers, in this order."""
    return aligned_of(copies.axes, copies.scales.take(rows, axis=1), copies.places.take(rows, axis=1))


def after(copies: Aligned, inner: Doubles) -> Aligned | Doubles:
    """As `affine.compose_pairs`. They stay aligned if `inner` is one transform that only stretches along the axes."""
    if len(inner) != 1 or np.count_nonzero(inner[0]) > np.count_nonzero(inner[0].diagonal()):
        return compose_pairs(copies.matrices(), inner)
    with np.errstate(all="ignore"):
        return aligned_of(copies.axes * inner[0].diagonal(), copies.scales, copies.places)


def then(copies: Aligned, outer: Doubles) -> Aligned:
    """Each, followed by a (3, 4) transform."""
    with np.errstate(all="ignore"):
        # Not a matrix product, for which BLAS would start threads.
        places = np.einsum("ij,jn->in", outer[:, :3], copies.places)
        places += outer[:, 3:]
        return aligned_of(outer[:, :3] @ copies.axes, copies.scales, places)


def box_around(copies: Aligned, box: list[float]) -> list[float]:
    """As `affine.box_of_copies`. It is finite only if all the transforms are."""
    centre, half = np.reshape(box, (2, 3))
    with np.errstate(all="ignore"):
        scales = np.array([copies.scales.min(axis=1), copies.scales.max(axis=1)])
        ends = (scales[:, None] * [centre - half, centre + half]).reshape(4, 1, 3) * copies.axes
        low = copies.places.min(axis=1) + ends.min(axis=0).sum(axis=1)
        high = copies.places.max(axis=1) + ends.max(axis=0).sum(axis=1)
    return box_between(low.tolist(), high.tolist())
