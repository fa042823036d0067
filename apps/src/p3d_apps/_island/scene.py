"""The whole scene, and the camera that drifts in front of it."""

import math

import p3d
from p3d_apps._island.land import LAND, beams, boat, gulls
from p3d_apps._island.sea import sea
from p3d_apps._island.sky import SKY


def view(time: float, aside: float = 1.5) -> tuple[p3d.Camera, list[p3d.Shape3d]]:
    """The camera looks `aside` to the left of the island."""
    angle = 0.3 * math.sin(time / 7)
    eye = p3d.Vec3(21 * math.sin(angle), 4.2 + 0.8 * math.sin(time / 5), 21 * math.cos(angle))
    camera = p3d.camera(eye, target=(-aside, 3.3, 0), fov=42, near=1)
    return camera, [LAND, boat(time), gulls(time), sea(eye, time), SKY, beams(time)]
