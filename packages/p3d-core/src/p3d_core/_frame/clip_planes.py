"""Near and far planes for a camera that names none: as tight as is sure to cut off nothing."""

import math
from typing import Any, cast

import numpy as np

from p3d_core._geometry.arrays import Doubles
from p3d_core._geometry.camera import Camera, ClippedCamera, camera_axes, half_height

# Where the eye is inside a shape's box, the near plane is this share of the box's size away, which is about what
# float32 can resolve; and at most this share of the way to the target.
_OF_BOX, _OF_TARGET = 2e-6, 1e-3
# Up to this many are quicker in plain Python.
_FEW_BOXES = 16
# The squares of these still fit float32.
_LEAST, _MOST = 2.0**-60, 2.0**60


def with_clip_planes(camera: Camera, aspect: float, boxes: Doubles) -> ClippedCamera:
    """`boxes` (B, 2, 3) hold what is in view. The planes are powers of 2, so that they seldom change."""
    near, far = camera.near, camera.far
    if near is not None and far is not None:
        return cast(ClippedCamera, camera)
    (x, y, z), (fx, fy, fz) = camera.eye, camera_axes(camera)[2]
    target = math.dist(camera.eye, camera.target)
    # What is in view is at least this share of its distance ahead.
    cosine = 1 / math.hypot(1, half_height(camera) * math.hypot(1, aspect))

    def depths(box: Any, least: Any, most: Any) -> tuple[Any, Any]:
        """The nearest and farthest of one box as six floats, or of many as six arrays."""
        (a, b, c), (u, v, w) = (box[0] - x, box[1] - y, box[2] - z), box[3:]
        depth, reach = a * fx + b * fy + c * fz, u * abs(fx) + v * abs(fy) + w * abs(fz)
        gap = most(most(abs(a) - u, abs(b) - v), abs(c) - w) * cosine
        floor = least(_OF_TARGET * target, _OF_BOX * most(most(u, v), w))
        return most(floor, most(gap, depth - reach)), depth + reach

    few = boxes.reshape(-1, 6).tolist() if len(boxes) <= _FEW_BOXES else None
    if few is None or not math.isfinite(sum(map(sum, few))):
        with np.errstate(all="ignore"):
            nearer, farther = depths(boxes.reshape(-1, 6).T, np.fmin, np.fmax)
        nearest, farthest = float(np.fmin.reduce(nearer)), float(np.fmax.reduce(farther))
    else:
        found = [depths(box, min, max) for box in few] or [(target, target)]
        nearest, farthest = min([each[0] for each in found]), max([each[1] for each in found])
    if near is None:
        near = 0.0 if camera.ortho else _power_of_2(min(nearest, far or math.inf)) / 2
    if far is None:
        far = max(4 * _power_of_2(farthest), 2 * near)
    return camera._clipped(near, far)


def _power_of_2(distance: float) -> float:
    """The greatest that is no more than `distance`."""
    return math.ldexp(0.5, math.frexp(min(distance, _MOST) if distance > _LEAST else _LEAST)[1])
