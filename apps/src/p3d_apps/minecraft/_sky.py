"""Day and night: light, fog, sun, moon and stars."""

import math

import numpy as np

import p3d
from p3d_apps.minecraft._noise import lots

_SUN_HEIGHTS = (-0.25, -0.04, 0.1, 0.35)
_HAZE = np.array([(14, 18, 40), (120, 84, 104), (250, 184, 134), (176, 212, 248)])
_SUNLIGHT = np.array([(150, 170, 255), (200, 150, 160), (255, 200, 150), (255, 252, 240)])
_DEEP = p3d.Vec3(24, 72, 150)
# The sky is this many view distances away, behind all land.
DOME = 1.5


def _stars() -> p3d.Shape3d:
    places = lots(7, np.arange(260), np.arange(4)) * 2 - 1
    ways = places[:, :3] / np.linalg.norm(places[:, :3], axis=1, keepdims=True)
    return p3d.instances(p3d.cube((225, 230, 255), 1).glowing(), ways, scales=0.003 + 0.0012 * places[:, 3])


_STARS = _stars()


def atmosphere(day: float, eye: p3d.Vec3, distance: float, underwater: bool) -> list[p3d.Shape3d]:
    """`day` is 0 at sunrise, and 1 at the next."""
    angle = 2 * math.pi * day
    sun = p3d.Vec3(math.cos(angle), math.sin(angle), 0.35).normalized()
    haze, light = (
        p3d.Vec3(*(np.interp(sun.y, _SUN_HEIGHTS, each) for each in table.T)) for table in (_HAZE, _SUNLIGHT)
    )
    ambient = float(np.interp(sun.y, _SUN_HEIGHTS, (0.34, 0.42, 0.55, 0.62)))
    strength = float(np.interp(sun.y, (-0.3, 0, 0.3), (0.2, 0, 0.48)))
    shapes = [
        p3d.sun(sun if sun.y > 0 else -sun, light, strength, shadows=False),
        p3d.ambient(ambient, light),
    ]
    if underwater:
        return [*shapes, p3d.background(_DEEP * ambient * 1.5), p3d.fog(_DEEP * ambient * 1.5, 0, 22)]
    return [*shapes, p3d.background(haze), p3d.fog(haze, 0.6 * distance, distance)]
