"""Frustum culling: which batches a camera or a light can see at all."""

from collections.abc import Sequence
from itertools import compress
from operator import not_
from typing import TypeAlias

import numpy as np

from p3d_core._frame.batch import BOX, Batch
from p3d_core._geometry.arrays import Doubles, Flags
from p3d_core._geometry.camera import Camera, half_height

Planes: TypeAlias = list[tuple[float, float, float, float]]

# Up to this many are quicker in plain Python.
_FEW_BATCHES = 12


def boxes_of(batches: Sequence[Batch]) -> Doubles:
    """(B, 2, 3): the centre and the half size of a box around each."""
    return np.frombuffer(b"".join([batch._box for batch in batches])).reshape(-1, 2, 3)


def frustum(camera: Camera, aspect: float, to_camera: Doubles, margin: float = 0) -> Planes:
    """The planes (a, b, c, d) around what a camera sees. Inside, a x + b y + c z + d is not negative.

    `margin` is added on every side, as a share of half the view's height.
    """
    half, near, far = half_height(camera), camera.near or 0, camera.far
    half, aspect = half * (1 + margin), (aspect + margin) / (1 + margin)
    slope, offset = (0, half) if camera.ortho else (half, 0)
    # In the camera's space, where it looks along −Z.
    planes = [(side, 0, -aspect * slope, aspect * offset) for side in (1, -1)]
    planes += [(0, 1, -slope, offset), (0, -1, -slope, offset), (0, 0, -1, -near)]
    if far is not None:
        planes.append((0, 0, 1, far))
    (a, b, c, u), (d, e, f, v), (g, h, i, w), _ = to_camera.tolist()
    return [
        (x * a + y * d + z * g, x * b + y * e + z * h, x * c + y * f + z * i, x * u + y * v + z * w + shift)
        for x, y, z, shift in planes
    ]


def touching(boxes: Doubles, planes: Doubles) -> Flags:
    """False for the boxes that lie wholly outside one of the planes."""
    normals = planes[:, :3].T
    with np.errstate(all="ignore"):
        # Slightly wider, so that rounding culls nothing that lies on a plane.
        reach = (boxes[:, 1] + 1e-6 * (boxes[:, 1] + 1e-6 * np.abs(boxes[:, 0]))) @ np.abs(normals)
        return np.asarray(~(boxes[:, 0] @ normals + planes[:, 3] + reach < 0).any(axis=1))


def cull(batches: Sequence[Batch], planes: Planes) -> tuple[list[Batch], list[Batch]]:
    """Those that may be seen, and the others."""
    if not batches:
        return [], []
    if len(batches) > _FEW_BATCHES:
        seen = touching(boxes_of(batches), np.array(planes)).tolist()
    else:
        seen = [_touches(BOX.unpack(batch._box), planes) for batch in batches]
    return list(compress(batches, seen)), list(compress(batches, map(not_, seen)))


def _touches(box: Sequence[float], planes: Planes) -> bool:
    """`touching` for one box."""
    x, y, z, u, v, w = box
    u, v, w = u + 1e-6 * (u + 1e-6 * abs(x)), v + 1e-6 * (v + 1e-6 * abs(y)), w + 1e-6 * (w + 1e-6 * abs(z))
    for a, b, c, d in planes:  # noqa: SIM110 (a loop is faster)
        if a * x + b * y + c * z + d + (u * abs(a) + v * abs(b) + w * abs(c)) < 0:
            return False
    return True
