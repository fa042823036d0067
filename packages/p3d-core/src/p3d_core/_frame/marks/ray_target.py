"""Picking points and lines, by their distance from the mouse on the screen."""

import numpy as np

from p3d_core._frame.view_dependent import Found, Search
from p3d_core._geometry import affine
from p3d_core._geometry.arrays import Array, Doubles
from p3d_core._geometry.marks import Marks, placed_pieces

# In logical pixels. Nobody could hit a thinner line.
_LEAST_REACH = 1.5
# A segment that passes the eye is cut where it is this share of its other end's distance ahead.
_NEAREST = 1e-9


class MarkTarget:
    # How far a pixel reaches depends on the camera, so no box is sure to hold them.
    box = np.array([[0.0] * 3, [1e30] * 3])

    def __init__(self, marks: Marks, numbers: Array | None) -> None:
        self._marks, self._numbers = marks, numbers

    def nearest(self, rays: Doubles, search: Search) -> Found | None:
        marks, lens, best = self._marks, search.lens, None
        if not marks.size:
            return None
        reach, lift = max(marks.size / 2, _LEAST_REACH), marks.lift(lens.half_height, lens.ortho)
        for copies, rows, seen in placed_pieces(affine.compose_arrays(lens.rows, rays), marks.positions):
            bound = reach if lens.ortho else reach * seen[2]
            near = (seen[0] <= bound).any(axis=-1) & (seen[0] >= -bound).any(axis=-1)
            copy, row = np.nonzero(near)
            x, y, depth = _closest(seen[:, copy, row], lens.ortho)
            met = np.flatnonzero((depth > 0) & (np.hypot(x, y) <= reach * (1 if lens.ortho else depth)))
            if not len(met):
                continue
            k = met[::-1][depth[met[::-1]].argmin()]
            distance = float(depth[k] - lift if lens.ortho else depth[k] * (1 - lift)) / lens.rows[2, 2]
            if distance < search.within and (best is None or distance <= best.distance):
                number = rows.start + int(row[k])
                best = Found(
                    distance,
                    np.array([0.0, 0, -1]),
                    copies.start + int(copy[k]),
                    number if self._numbers is None else int(self._numbers[number]),
                    point=np.linalg.solve(lens.rows[:, :3], (x[k], y[k], depth[k])),
                )
        return best


def _closest(seen: Doubles, ortho: bool) -> Doubles:
    """From (3, N, ends) to the (3, N) places that show nearest to the mouse."""
    if seen.shape[2] == 1:
        return seen[..., 0]
    other = seen[..., ::-1]
    least = _NEAREST * np.abs(other[2])
    seen = seen + np.where(
        (seen[2] < least) & (other[2] > least), (least - seen[2]) / (other[2] - seen[2]), 0
    ) * (other - seen)
    w = np.ones_like(seen[2]) if ortho else seen[2]
    # Measured from the farther end, since the other may show very far off the screen.
    order = np.argsort(-seen[2], axis=1)
    seen, w = np.take_along_axis(seen, order[None], 2), np.take_along_axis(w, order, 1)
    start, step = seen[:2, :, 0] / w[:, 0], np.diff(seen[:2] / w)[..., 0]
    along = np.nan_to_num(-(start * step).sum(axis=0) / (step * step).sum(axis=0), nan=1).clip(0, 1)
    share = along * w[:, 0] / (along * w[:, 0] + (1 - along) * w[:, 1])
    result: Doubles = seen[..., 0] + share * (seen[..., 1] - seen[..., 0])
    return result
