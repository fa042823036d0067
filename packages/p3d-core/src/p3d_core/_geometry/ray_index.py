"""Finding the few boxes and triangles that a ray meets, with a two-level bounding volume hierarchy.

A ray is a (3, 4) matrix that takes a point to (x, y, distance), and runs where x and y are 0. In that form it
goes into a shape's own space by a plain product, even where the shape is scaled flat and has no inverse.
"""

import numpy as np

from p3d_core._geometry.arrays import Array, Doubles, cross_rows

_CLUSTER = 64


class RayIndex:
    """Boxes (N, 2, 3), each a centre and half a size, in clusters of neighbours. Those with NaN are never met."""

    def __init__(self, boxes: Doubles) -> None:
        items = np.flatnonzero(np.isfinite(boxes).all(axis=(1, 2)))
        if len(items) > _CLUSTER:
            items = items[_morton_order(boxes[items, 0])]
            items = np.append(items, items[-1:].repeat(-len(items) % _CLUSTER))
        self._items = items.reshape(-1, min(len(items), _CLUSTER) or 1)
        # Coordinates come first, so that numpy works along long rows.
        self._boxes = np.ascontiguousarray(boxes[self._items].transpose(0, 2, 3, 1))
        centres, halves = self._boxes.swapaxes(0, 1)
        low, high = (centres - halves).min(axis=2), (centres + halves).max(axis=2)
        self._clusters = np.ascontiguousarray(np.stack([(low + high).T, (high - low).T]) / 2)
        self.box: Doubles = np.full((2, 3), np.nan)
        """Around them all."""
        if len(items):
            self.box = np.array([high.max(axis=0) + low.min(axis=0), high.max(axis=0) - low.min(axis=0)]) / 2

    def met(self, rays: Doubles, within: float) -> tuple[Array, Array, Array]:
        """Pairs of a ray and a box that it may meet, and a distance before which it does not."""
        which, clusters = np.nonzero(_entries(rays, *self._clusters) <= within)
        entries = _entries(rays[which], *self._boxes[clusters].swapaxes(0, 1))
        rows, slots = np.nonzero(entries <= within)
        return which[rows], self._items[clusters[rows], slots], entries[rows, slots]


def _morton_order(points: Doubles) -> Array:
    """The order along a Morton curve, in which neighbours are mostly near each other."""
    low = points.min(axis=0)
    cells = ((points - low) * (0x1FFFFF / ((points.max(axis=0) - low).max() or 1))).astype(np.int64)
    for shift, mask in (
        (32, 0x1F00000000FFFF), (16, 0x1F0000FF0000FF), (8, 0x100F00F00F00F00F),
        (4, 0x10C30C30C30C30C3), (2, 0x1249249249249249),
    ):  # fmt: skip
        cells = (cells | cells << shift) & mask
    return np.argsort(cells[:, 0] | cells[:, 1] << 1 | cells[:, 2] << 2)


def _entries(rays: Doubles, centres: Doubles, halves: Doubles) -> Doubles:
    """(rays, boxes): the least distance at which each ray may enter each box, or NaN if it misses."""
    x, y, ahead = (rays[..., :3] @ centres + rays[..., 3:]).swapaxes(0, 1)
    wide, high, deep = (np.abs(rays[..., :3]) @ halves).swapaxes(0, 1)
    rounding = 1e-12 * (np.abs(rays[..., 3]).sum(axis=1, keepdims=True) + np.abs(ahead) + wide + high)
    meets = (np.abs(x) <= wide + rounding) & (np.abs(y) <= high + rounding) & (ahead + deep + rounding >= 0)
    return np.where(meets, ahead - deep - rounding, np.nan)


def boxes_of(triangles: Array) -> Doubles:
    a, b, c = triangles.astype(np.float64, copy=False).swapaxes(0, 1)
    low, high = np.minimum(np.minimum(a, b), c), np.maximum(np.maximum(a, b), c)
    boxes: Doubles = np.stack([low + high, high - low], axis=1) / 2
    return boxes


def intersect(rays: Doubles, triangles: Array) -> tuple[Doubles, Doubles]:
    """For each ray and its triangle: the distance, or infinity; and a normal, in the ray's terms."""
    # The test is watertight: each corner is transformed alone,
    # and neighbours subtract the same two products, so no ray slips between them.
    columns = rays.swapaxes(1, 2)[:, None]
    seen = sum(triangles[..., k, None] * columns[:, :, k] for k in range(3)) + columns[:, :, 3]
    after, last = seen[:, [1, 2, 0]], seen[:, [2, 0, 1]]
    weights = after[..., 0] * last[..., 1] - after[..., 1] * last[..., 0]
    distances = (weights * seen[..., 2]).sum(axis=1) / weights.sum(axis=1)
    normals = cross_rows(seen[:, 1] - seen[:, 0], seen[:, 2] - seen[:, 0])
    # A face that is seen edge-on has weights of nothing but rounding errors.
    faces_it = np.abs(normals[:, 2]) > 1e-12 * np.abs(normals).max(axis=1)
    inside = (weights >= 0).all(axis=1) | (weights <= 0).all(axis=1)
    return np.where(inside & faces_it & (distances >= 0), distances, np.inf), normals
