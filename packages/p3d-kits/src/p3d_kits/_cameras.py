"""Cameras for games. `lens` stands for the keywords of `p3d.camera`, such as `fov` and `far`.

A yaw of 0 looks along −Z, and turns left as it grows, as `rotate(0, yaw, 0)` does. Pitch is up.
"""

import math
from typing import Any

import p3d
from p3d_core.checks import coordinates, describe, finite, instance, positive
from p3d_kits._camera_collision import kept_clear
from p3d_kits._collision import Obstacles
from p3d_kits._values import Point, vector

_LEAN = 1e-4


def heading(yaw: float, pitch: float = 0) -> p3d.Vec3:
    """The direction of a yaw and a pitch, in degrees.

    >>> round(heading(90).x)
    -1
    """
    turn, rise = math.radians(finite("heading", "yaw", yaw)), math.radians(finite("heading", "pitch", pitch))
    return p3d.Vec3(-math.sin(turn) * math.cos(rise), math.sin(rise), -math.cos(turn) * math.cos(rise))


def steering(camera: p3d.Camera, controls: p3d.Computer | p3d.Keyboard | p3d.Gamepad | Point) -> p3d.Vec3:
    """The level direction in which the controls point, as the camera sees it. It is at most 1 long.

    Up leads away from the camera, or to the top of the screen if the camera looks down. `controls` is a keyboard
    (the arrows or WASD), a gamepad (its left stick), a computer (its keyboard and first gamepad), or a pair (x, y).

    >>> steering(p3d.camera(eye=(5, 3, 0), target=(0, 0, 0)), (0, 1)) == (-1, 0, 0)
    True
    """
    instance("steering", "camera", camera, p3d.Camera, "a camera, such as p3d.camera(eye, target)")
    x, y = _tilt(controls)
    ahead = (camera.target - camera.eye).normalized()
    if abs(ahead.y) > 0.8:
        ahead = _right(ahead, camera.up).cross(ahead) * -ahead.y
    ahead = ahead._replace(y=0.0).normalized()
    return (ahead * y + p3d.Vec3(-ahead.z, 0.0, ahead.x) * x) / max(math.hypot(x, y), 1)


def _tilt(controls: Any) -> tuple[float, float]:
    match controls:
        case p3d.Computer(keyboard=keys, gamepads=pads):
            return keys.x + pads[0].left_stick.x, keys.y + pads[0].left_stick.y
        case p3d.Keyboard():
            return controls.x, controls.y
        case p3d.Gamepad():
            return controls.left_stick
    if not hasattr(controls, "__len__"):
        raise TypeError(
            f"steering: controls must be a computer, a keyboard, a gamepad or (x, y), got {describe(controls)}"
        )
    x, y = coordinates("steering", "controls", controls, "xy")
    return finite("steering", "x", x), finite("steering", "y", y)


def _right(ahead: p3d.Vec3, up: p3d.Vec3) -> p3d.Vec3:
    """If `up` is parallel to `ahead`, the same fallbacks are tried as in `p3d.camera`."""
    sides = (ahead.cross(each) for each in (up.normalized(), (0, 0, -1), (0, 1, 0)))
    return next(side for side in sides if side.length() > 1e-9).normalized()


def _up(yaw: float, pitch: float) -> p3d.Vec3:
    """The world's vertical, since a saved page turns the camera about its `up`.

    Looking straight up or down, it leans just enough to say which way the top of the screen lies.
    """
    top = heading(yaw, pitch + 90)
    vertical = p3d.Vec3(0, -1 if top.y < -_LEAN / 2 else 1, 0)
    return vertical + top * _LEAN if abs(top.y) < _LEAN else vertical


def first_person_camera(eye: Point, yaw: float, pitch: float = 0, **lens: Any) -> p3d.Camera:
    """Through someone's eyes. It stays steady when looking straight up or down.

    >>> camera = first_person_camera((0, 1.6, 5), yaw=20, pitch=-10, fov=75)
    """
    eye = vector("first_person_camera", "eye", eye)
    yaw, pitch = finite("first_person_camera", "yaw", yaw), finite("first_person_camera", "pitch", pitch)
    return p3d.camera(eye, eye + heading(yaw, pitch), up=_up(yaw, pitch), **lens)


def cockpit_camera(
    position: Point, forward: Point, up: Point = (0, 1, 0), seat: Point = (0, 0, 0), **lens: Any
) -> p3d.Camera:
    """Fixed in a vehicle, and rolling with it. `seat` is in the vehicle's own space, where −Z is forward.

    >>> camera = cockpit_camera((0, 50, 0), forward=(1, 0, 0), up=(0, 1, 0.3), seat=(0, 0.5, 0.2))
    """
    ahead = vector("cockpit_camera", "forward", forward).normalized()
    if not any(ahead):
        raise ValueError("cockpit_camera: forward must be a direction, got (0, 0, 0)")
    right = _right(ahead, vector("cockpit_camera", "up", up))
    x, y, z = vector("cockpit_camera", "seat", seat)
    eye = vector("cockpit_camera", "position", position) + right * x + right.cross(ahead) * y - ahead * z
    return p3d.camera(eye, eye + ahead, up=up, **lens)


def orbit_camera(
    target: Point, yaw: float, elevation: float, distance: float, world: Obstacles | None = None, **lens: Any
) -> p3d.Camera:
    """Looking at `target` from a distance, and from `elevation` degrees above it.

    It comes nearer if a wall of `world` would be in the way.

    >>> def view(time):
    ...     return orbit_camera((0, 0, 0), p3d.spin(8, time), 30, 5), p3d.cube(p3d.red, 1)
    >>> app = p3d.animation3d(view)
    """
    target = vector("orbit_camera", "target", target)
    yaw, elevation = finite("orbit_camera", "yaw", yaw), finite("orbit_camera", "elevation", elevation)
    distance = positive("orbit_camera", "distance", distance)
    camera = p3d.camera(target - heading(yaw, -elevation) * distance, target, up=_up(yaw, -elevation), **lens)
    return kept_clear("orbit_camera", camera, world, target)


def top_down_camera(target: Point, height: float, yaw: float = 0, **lens: Any) -> p3d.Camera:
    """From straight above, with the direction `yaw` at the top of the screen.

    >>> minimap = top_down_camera((0, 0, 0), 50, ortho=40)
    """
    target = vector("top_down_camera", "target", target)
    height = positive("top_down_camera", "height", height)
    return orbit_camera(target, finite("top_down_camera", "yaw", yaw), 90, height, **lens)
