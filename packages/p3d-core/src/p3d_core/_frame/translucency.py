"""Translucent faces in back-to-front order.

Sorting by centres alone fails when faces differ much in size, such as a box on a glass floor. So large faces
whose planes cut no other face first divide the scene into cells (a partial BSP tree), whose order is exact from
every viewpoint. Centres decide only within a cell, and not even there if its faces are parallel, as a stack of
panes is. Billboards are all parallel, so they are sorted as instances, by distance alone.
"""

import heapq
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import count, pairwise

import numpy as np

from p3d_core._frame.batch import Batch, instances_of
from p3d_core._frame.expand_instances import look_key
from p3d_core._geometry.affine import multiply_rows, transform_points
from p3d_core._geometry.aligned import Aligned, aligned_of
from p3d_core._geometry.arrays import Array, Doubles, cross_rows, extent, sealed, unit_rows
from p3d_core._geometry.camera import Camera, camera_axes
from p3d_core._geometry.mesh import polygon_starts
from p3d_core._geometry.vec import Vec3

# Bounds on the search for dividing planes, which a moving scene pays for in every frame.
_MOST_TRIES, _TRIES_IN_A_CELL, _MOST_TRIANGLES_TESTED = 40, 4, 30_000


@dataclass(slots=True)
class _Cell:
    """Triangles; and once divided, those in the plane, and the cells on its two sides."""

    triangles: Array
    plane: Array | None = None
    behind: "_Cell | None" = None
    ahead: "_Cell | None" = None
    normal: Array | None = None
    """Given if the triangles are all parallel, so that the cell needs no dividing."""


class Translucent:
    """All translucent faces of a scene, ready to be ordered for any camera."""

    def __init__(self, batches: Sequence[Batch]) -> None:
        """Each batch has one instance."""
        self._batches = [batch for batch in batches if len(batch.mesh.faces)]
        corners, centres = [np.empty((0, 3, 3))], [np.empty((0, 3))]
        for batch in self._batches:
            own = transform_points(batch.matrices(), batch.mesh.positions)[0].take(batch.mesh.faces, axis=0)
            corners.append(own)
            centres.append(_polygon_centres(own, polygon_starts(batch.mesh)))
        sizes = [len(each) for each in centres]
        self._centres, self._firsts = np.concatenate(centres), np.cumsum(sizes)
        self._owners = np.arange(len(self._batches)).repeat(sizes[1:])
        with np.errstate(all="ignore"):
            self._root = _divide(np.concatenate(corners))

    def batches(self, camera: Camera) -> list[Batch]:
        """One batch for each run of faces that share a texture and a material."""
        forward = np.array(camera_axes(camera)[2])
        nearness = multiply_rows(self._centres, -forward[:, None])[:, 0]
        viewpoint = np.append(-forward, 0) if camera.ortho else np.append(camera.eye, 1)
        runs, waiting = [], [(self._root, False)]
        while waiting:
            cell, opened = waiting.pop()
            if cell.normal is not None:
                heights = multiply_rows(self._centres[cell.triangles], cell.normal[:, None])[:, 0]
                eye = cell.normal @ viewpoint[:3]
                gaps = -eye * heights if camera.ortho else np.abs(heights - eye)
                runs.append(cell.triangles[np.argsort(-gaps, kind="stable")])
            elif cell.plane is None:
                runs.append(cell.triangles[np.argsort(nearness[cell.triangles], kind="stable")])
            elif opened:
                runs.append(cell.triangles)
            else:
                assert cell.behind and cell.ahead
                near, far = (
                    (cell.ahead, cell.behind) if cell.plane @ viewpoint > 0 else (cell.behind, cell.ahead)
                )
                waiting += [(near, False), (cell, True), (far, False)]
        order = np.concatenate(runs)
        owners = self._owners[order]
        local = sealed(order - self._firsts[owners], np.uint32)
        edges = [*np.flatnonzero(np.diff(owners, prepend=-1)).tolist(), len(order)]
        return [
            replace(self._batches[owners[start]], order=local[start:end]) for start, end in pairwise(edges)
        ]


def _polygon_centres(corners: Array, starts: Array) -> Array:
    """For each triangle, the centre of its polygon."""
    counts = np.diff(starts, append=len(corners))
    sums = np.add.reduceat(corners[:, 0] + corners[:, 1] + corners[:, 2], starts)
    result: Array = (sums / (3 * counts[:, None])).repeat(counts, axis=0)
    return result


def _divide(corners: Array) -> _Cell:
    root = _Cell(np.arange(len(corners)))
    if not len(corners):
        return root
    normals = cross_rows(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    areas = np.einsum("ni,ni->n", normals, normals)
    low, high = extent(corners[:, 0])
    # Vertices were rounded to float32, so a face on a plane misses it by about this much.
    tolerance = 2e-6 * max((high - low).max(), min(np.abs(low).max(), 256 * (high - low).max()))
    tries, budget, serial = _MOST_TRIES, _MOST_TRIANGLES_TESTED + len(corners), count()
    waiting = [(0.0, next(serial), root)]
    while waiting:
        cell = heapq.heappop(waiting)[2]
        own, weights = corners[cell.triangles].reshape(-1, 3), areas[cell.triangles]
        for _ in range(_TRIES_IN_A_CELL):
            tries, budget = tries - 1, budget - len(weights)
            if tries < 0 or budget < 0:
                return root
            if not weights.any():
                break
            largest = cell.triangles[weights.argmax()]
            normal = unit_rows(normals[largest])
            plane = np.append(normal, -normal @ corners[largest, 0])
            a, b, c = (multiply_rows(own, normal[:, None]) + plane[3]).reshape(-1, 3).T
            behind = np.minimum(np.minimum(a, b), c) < -tolerance
            ahead = np.maximum(np.maximum(a, b), c) > tolerance
            if np.abs(a - b).max() <= tolerance and np.abs(a - c).max() <= tolerance:
                cell.normal = normal
                break
            if (behind & ahead).any():
                weights[~behind & ~ahead] = 0
                continue
            cell.plane, cell.behind, cell.ahead = (
                plane,
                _Cell(cell.triangles[behind]),
                _Cell(cell.triangles[ahead]),
            )
            cell.triangles = cell.triangles[~behind & ~ahead]
            for side in (cell.behind, cell.ahead):
                if len(side.triangles) > 1:
                    heapq.heappush(waiting, (-float(areas[side.triangles].max()), next(serial), side))
            break
    return root


def are_particles(batches: Sequence[Batch]) -> bool:
    """Whether all are billboards of one look, which can be a single draw call."""
    if not all(batch.billboard and batch.instances.aligned for batch in batches):
        return False
    return len({(batch.mesh.key, look_key(batch)) for batch in batches}) <= 1


def far_to_near(batches: Sequence[Batch], forward: Vec3) -> Batch:
    """All instances of batches that `are_particles` in one, for a camera that looks along `forward`."""
    instances = batches[0].instances
    if len(batches) > 1:
        colors = np.concatenate([batch.instances.colors for batch in batches])
        instances = instances_of(_joined([batch.instances.aligned for batch in batches]), colors)
    if len(instances.colors) == 1:
        return batches[0]
    assert instances.aligned
    with np.errstate(all="ignore"):
        distances = np.einsum("i,in->n", forward, instances.aligned.places)
        order = _falling_order(distances - distances.min())
    return replace(batches[0], instances=instances._rows(order))


def _joined(sets: list[Aligned | None]) -> Aligned:
    """Their axes point the same ways, and differ only in length."""
    found = list(filter(None, sets))
    lengths = np.linalg.norm([each.axes for each in found], axis=1)
    longest, axes = lengths.max(axis=0), np.array([each.axes for each in found])
    shares = lengths / np.where(longest > 0, longest, 1)
    return aligned_of(
        axes[lengths.argmax(axis=0), :, range(3)].T,
        np.hstack([each.scales * own[:, None] for each, own in zip(found, shares, strict=True)]),
        np.hstack([each.places for each in found]),
    )


def _falling_order(values: Doubles) -> Array:
    """The rows of numbers of 0 or more, largest first. Those that differ only in their last bits keep their order."""
    # Each carries its row in those bits, since a plain sort is several times quicker.
    row_bits = (1 << len(values).bit_length()) - 1
    keys = ~(values.view(np.int64) | row_bits)
    keys |= np.arange(len(values))
    keys.sort()
    keys &= row_bits
    return keys.astype(np.intp, copy=False)
