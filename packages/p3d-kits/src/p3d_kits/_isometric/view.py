"""The isometric camera, the ground under the mouse, and the order of sprites."""

import math
from collections.abc import Callable, Iterable
from typing import Any, TypeVar

import p3d
from p3d_core.checks import finite, instance, positive
from p3d_kits._cameras import orbit_camera
from p3d_kits._values import Point, vector

Thing = TypeVar("Thing")

# From this high, in degrees, the three axes are shortened alike.
_TRUE_ELEVATION = math.degrees(math.atan(math.sqrt(0.5)))


def isometric_camera(
    target: Point, height: float, turns: float = 0, *, two_to_one: bool = False, **lens: Any
) -> p3d.Camera:
    """A view with no perspective, `height` world units high. +X runs down to the right, and +Z down to the left.

    `turns` counts quarter turns of the camera round the target, counter-clockwise from above; a fraction is on
    the way. With `two_to_one` a tile is twice as wide as it is high on the screen, as in pixel art. `lens` stands
    for the keywords of `p3d.camera`.

    >>> def view(time):
    ...     return isometric_camera((0, 0, 0), 3, turns=time), p3d.cube(p3d.red, 1)
    >>> app = p3d.animation3d(view)
    """
    height, turns = positive("isometric_camera", "height", height), finite("isometric_camera", "turns", turns)
    # Far enough back that the near plane cuts neither the ground nor a tower on it.
    distance = 100 + 4 * height
    return orbit_camera(
        vector("isometric_camera", "target", target),
        45 + 90 * (turns % 4),
        30 if two_to_one else _TRUE_ELEVATION,
        distance,
        **{"ortho": height, "far": 2 * distance, **lens},
    )


def ground_at(
    camera: p3d.Camera, screen: p3d.Screen, x: float, y: float, height: float = 0
) -> p3d.Vec3 | None:
    """The point of the level ground at Y = `height` that shows at (x, y), or `None` if the sky does.

    It undoes `p3d.project`, for any camera.

    >>> camera, screen = isometric_camera((0, 0, 0), 10), p3d.Screen(800, 600)
    >>> x, y = p3d.project(camera, screen, (3, 1, 2))
    >>> [round(value, 6) for value in ground_at(camera, screen, x, y, height=1)]
    [3.0, 1.0, 2.0]
    """
    height = finite("ground_at", "height", height)
    origin, way = p3d.ray_at(camera, screen, x, y)
    if not way.y or (distance := (height - origin.y) / way.y) < 0:
        return None
    return p3d.Vec3(origin.x + way.x * distance, height, origin.z + way.z * distance)


def back_to_front(
    camera: p3d.Camera, things: Iterable[Thing], key: Callable[[Thing], Any] | None = None
) -> list[Thing]:
    """Things in the order to paint them as upright 2D sprites. Each is a point, or `key` gives where it stands.

    The farthest along the ground comes first, so a jump brings nothing forward. Then the lower comes first.

    >>> camera, screen = isometric_camera((0, 0, 0), 10), p3d.Screen(800, 600)
    >>> places = back_to_front(camera, [(1, 0, 1), (0, 5, 0)])
    >>> places
    [(0, 5, 0), (1, 0, 1)]
    >>> sprites = [p3d.hud(p3d.circle(p3d.red, 40).move(*p3d.project(camera, screen, at))) for at in places]
    """
    instance("back_to_front", "camera", camera, p3d.Camera, "a p3d.camera(eye, target)")
    ahead = (camera.target - camera.eye).normalized()

    def order(thing: Thing) -> tuple[float, float]:
        x, y, z = vector("back_to_front", "the place of each thing", key(thing) if key else thing)
        # Rounded, so that things in one row across the screen tie.
        return -round(x * ahead.x + z * ahead.z, 9), y

    return sorted(things, key=order)
