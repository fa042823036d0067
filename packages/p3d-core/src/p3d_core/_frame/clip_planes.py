"""Near and far planes for a camera that names none: as tight as is sure to cut off nothing."""

import math
from dataclasses import replace
from typing import cast

import numpy as np

from p3d_core._geometry.arrays import Doubles
from p3d_core._geometry.camera import Camera, ClippedCamera, camera_axes, half_height

# Where the eye is inside a shape's box, the near plane is this share of the box's size away, which is about what
# float32 can resolve; and at most this share of the way to the target.
_OF_BOX, _OF_TARGET = 2e-6, 1e-3
# The squares of these still fit float32.
_LEAST, _MOST = 2.0**-60, 2.0**60


def with_clip_planes(camera: Camera, aspect: float, boxes: Doubles) -> ClippedCamera:
    """`boxes` (B, 2, 3) hold what is in view. The planes are powers of 2, so that they seldom change."""
    near, far = camera.near, camera.far
    if near is not None and far is not None:
        return cast(ClippedCamera, camera)
    target = math.dist(camera.eye, camera.target)
    nearest = farthest = target
    if len(boxes):
        centres, halves, forward = boxes[:, 0] - camera.eye, boxes[:, 1], np.array(camera_axes(camera)[2])
        with np.errstate(all="ignore"):
            depths, reach = centres @ forward, halves @ np.abs(forward)
            # What is in view is at least this share of its distance ahead.
            cosine = 1 / math.hypot(1, half_height(camera) * math.hypot(1, aspect))
            gaps = (np.abs(centres) - halves).max(axis=1) * cosine
            floors = np.minimum(_OF_BOX * halves.max(axis=1), _OF_TARGET * target)
            nearest = float(np.fmin.reduce(np.fmax(np.fmax(depths - reach, gaps), floors)))
            farthest = float(np.fmax.reduce(depths + reach))
    if near is None:
        near = 0.0 if camera.ortho else _power_of_2(min(nearest, far or math.inf)) / 2
    if far is None:
        far = max(4 * _power_of_2(farthest), 2 * near)
    return cast(ClippedCamera, replace(camera, near=near, far=far))


def _power_of_2(distance: float) -> float:
    """The greatest that is no more than `distance`."""
    return math.ldexp(0.5, math.frexp(min(distance, _MOST) if distance > _LEAST else _LEAST)[1])
