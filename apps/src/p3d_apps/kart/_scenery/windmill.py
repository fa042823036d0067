"""A tower that stands still, and sails that turn."""

import math
from functools import cache
from typing import NamedTuple

import numpy as np

import p3d
from p3d_apps._mesh_builder import block, copies, lathe, painted, shape
from p3d_apps._paint import Array

_BRICK, _WOOD, _PLASTER, _ROOF = (190, 120, 92), (110, 74, 50), (252, 244, 226), (206, 62, 48)
_HUB = p3d.Vec3(0, 19, 4.9)


class Windmill(NamedTuple):
    position: p3d.Vec3
    turn: float
    """In radians. At 0 it faces +Z."""

    def tower(self) -> Array:
        profile = [
            (5.4, -5),
            (5.2, 5),
            (6, 5.2),
            (6, 5.8),
            (4.7, 5.8),
            (3.1, 17),
            (3.9, 17),
            (3.2, 20.5),
            (0, 23),
        ]
        colors = np.array([_BRICK, _WOOD, _WOOD, _WOOD, _PLASTER, _WOOD, _ROOF, _ROOF])[:, None]
        windows = [block((52, 84, 130), (1.2, 1.7, 1), (0, y, z)) for y, z in ((8, 3.95), (12.5, 3.3))]
        door, axle = block(_WOOD, (2, 5, 1), (0, -1.5, 5)), block(_WOOD, (0.8, 0.8, 3), _HUB - (0, 0.4, 1.2))
        return copies(
            np.concatenate([lathe(colors, profile, 8), *windows, door, axle]), self.position, self.turn
        )

    def sails(self, time: float) -> p3d.Shape3d:
        yaw = math.degrees(self.turn)
        return (
            _sails().rotate(0, 0, p3d.spin(9, time) + yaw).move(*_HUB).rotate(0, yaw, 0).move(*self.position)
        )


@cache
def _sails() -> p3d.Shape3d:
    cloths = [block(_PLASTER, (2.8, 2.1, 0.12), (1.6, 3 + 2.35 * k, 0)) for k in range(4)]
    arm = np.concatenate([block(_WOOD, (0.45, 12.5, 0.4)), *cloths])
    arms = [painted(arm[:, 3], shape(arm).rotate(0, 0, turn).triangles()) for turn in range(0, 360, 90)]
    # The sun shines through canvas.
    return shape(*arms).material(ambient=1.25)
